//! A patient's Conditions, Procedures and transfusions, and the reasons for their care, which bear on all their reports.

use hemalens_wording::message;

use super::resource::Resource;
use super::store::Stored;
use crate::dictionary::Dictionary;
use crate::field::Field;
use crate::message::draft::Draft;
use crate::message::remarks::Remarks;
use crate::unread::{Strictness, is_alarming};

/// Each report gets all of its patient's history, which must not grow quadratic.
const MOST_ENTRIES: usize = 2000;

pub(super) struct History<'a> {
    /// A resource whose subject is the patient.
    pub about: &'a Stored,
    /// Whether a resource that may be theirs could not be read.
    pub is_damaged: bool,
    remarks: Remarks,
    /// The date of each, or "yes".
    transfusions: Vec<&'a str>,
    entries: usize,
}

impl<'a> History<'a> {
    pub fn of(about: &'a Stored) -> Self {
        Self { about, is_damaged: false, remarks: Remarks::default(), transfusions: Vec::new(), entries: 0 }
    }

    pub fn is_part(resource: &Resource) -> bool {
        matches!(&*resource.resource_type, "Condition" | "Procedure")
            || alarming_reasons(resource).next().is_some()
    }

    pub fn add(&mut self, resource: &'a Resource, is_transfusion: bool) {
        let is_denied = matches!(&*resource.status, "not-done" | "entered-in-error")
            || resource
                .verification_status
                .iter()
                .any(|status| status.has_code(&["refuted", "entered-in-error"]));
        if is_denied || !(is_transfusion || Self::is_part(resource)) {
            return;
        }
        self.entries += 1;
        if self.entries > MOST_ENTRIES {
            return if self.entries == MOST_ENTRIES + 1 {
                self.remarks.doubt(message!(doubt.many_comments))
            };
        }
        alarming_reasons(resource).for_each(|reason| self.remarks.add(&reason));
        let coded = resource.code.coded();
        let field =
            coded.words().ok().and_then(|words| Field::recognize(&words)).map(|heading| heading.field);
        if is_transfusion || (resource.resource_type == "Procedure" && field == Some(Field::TransfusedOn)) {
            let dates = [
                &resource.performed_date_time,
                resource.performed_period.latest(),
                resource.effective_period.latest(),
                &resource.effective_date_time,
            ];
            self.transfusions.push(dates.into_iter().find(|date| !date.is_empty()).unwrap_or("yes"));
        } else if resource.resource_type == "Condition" {
            self.remarks.add_diagnosis(&coded);
            resource.notes().for_each(|note| self.remarks.add(note));
        } else if resource.resource_type == "Procedure" {
            self.remarks.add_coded(&coded);
            resource.notes().for_each(|note| self.remarks.add(note));
        }
    }

    pub fn tell(&self, draft: &mut Draft, dictionary: &Dictionary) {
        draft.remarks.append(self.remarks.clone());
        // Only the latest date is kept, which must hide neither an undated transfusion nor one before the sample.
        let collected = draft.report.sample.collected_at.map(|moment| moment.date.to_string());
        let is_undated = |date: &&&str| date.len() < 10;
        let is_before = |date: &&&str| collected.as_deref().is_none_or(|day| date.get(..10) <= Some(day));
        let dates = || self.transfusions.iter();
        if let Some(date) = dates().find(is_undated).or_else(|| dates().filter(is_before).max()) {
            draft.report.read(Field::TransfusedOn, date, dictionary);
        }
    }
}

/// Why a visit was made, a drug given or a procedure done. An order's reasons go with its report.
fn alarming_reasons(resource: &Resource) -> impl Iterator<Item = String> {
    let reasons = resource.reason_code.all().iter().filter(|_| resource.resource_type != "ServiceRequest");
    reasons
        .filter_map(|reason| reason.coded().words().ok())
        .filter(|words| is_alarming(words, Strictness::Patterns))
}
