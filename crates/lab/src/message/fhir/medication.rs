//! A patient's medications, which bear on a work-up, and on screening if one is blood.

use super::resource::{Concept, Resource};
use super::store::{Store, Stored};
use crate::dictionary::Dictionary;
use crate::message::draft::Draft;
use crate::message::kinds::is_blood_product;
use crate::record::Record;

impl Store {
    /// A record for each drug that a patient may have taken, with the number of its file.
    pub fn medications(&self, dictionary: &Dictionary) -> impl Iterator<Item = (usize, Record)> {
        self.resources.iter().filter(|stored| may_be_taken(&stored.resource)).map(|stored| {
            let mut draft = Draft::new(self.about(stored, dictionary));
            draft.report.order.get_or_insert_default().medication = Some(self.drug_names(stored));
            (stored.file, draft.finish(0, None, None, dictionary))
        })
    }

    pub(super) fn is_transfusion(&self, stored: &Stored) -> bool {
        may_be_taken(&stored.resource) && self.drug_names(stored).iter().any(|name| is_blood_product(name))
    }

    /// Its names, and then its codes.
    fn drug_names(&self, stored: &Stored) -> Vec<String> {
        let Resource { medication_codeable_concept: own, medication_reference: reference, .. } =
            &stored.resource;
        let listed = reference.iter().filter_map(|reference| self.resolve(stored, reference));
        let concepts: Vec<&Concept> =
            own.as_deref().into_iter().chain(listed.map(|at| &self.resources[at].resource.code)).collect();
        let codings = || concepts.iter().flat_map(|concept| &concept.coding);
        let texts =
            concepts.iter().map(|concept| &concept.text).chain(codings().map(|coding| &coding.display));
        let all =
            texts.chain(reference.iter().map(|it| &it.display)).chain(codings().map(|coding| &coding.code));
        all.filter(|text| !text.trim().is_empty()).take(32).cloned().collect()
    }
}

fn may_be_taken(resource: &Resource) -> bool {
    let kind = resource.resource_type.strip_prefix("Medication");
    matches!(kind, Some("Statement" | "Request" | "Administration" | "Dispense"))
        && !matches!(
            &*resource.status,
            "entered-in-error" | "not-taken" | "not-done" | "cancelled" | "declined"
        )
}
