//! The parts of FHIR R4 resources that are read.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::filing::{self, Issuer};
use crate::message::coded::{Coded, Told};

/// Any resource, as far as is needed to tell its type and to find those within it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Envelope<'a> {
    pub resource_type: String,
    #[serde(default, borrow)]
    pub entry: Vec<BundleEntry<'a>>,
    #[serde(default, borrow)]
    pub contained: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BundleEntry<'a> {
    #[serde(default)]
    pub full_url: String,
    #[serde(borrow)]
    pub resource: Option<&'a RawValue>,
}

/// Its `type` is a list, and so clashes with a Specimen's.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Encounter {
    id: String,
    status: String,
    subject: Reference,
    reason_code: OneOrMany<Concept>,
}

impl From<Encounter> for Resource {
    fn from(Encounter { id, status, subject, reason_code }: Encounter) -> Self {
        Self { resource_type: "Encounter".into(), id, status, subject, reason_code, ..Self::default() }
    }
}

/// A resource of one of the types that are stored, or an Observation's component. Their fields do not clash.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Resource {
    pub resource_type: String,
    pub id: String,
    pub identifier: Vec<Identifier>,
    pub extension: Vec<Extension>,
    pub modifier_extension: Vec<Extension>,
    pub implicit_rules: String,
    pub meta: Meta,
    pub status: String,
    pub verification_status: Option<Box<Concept>>,
    pub based_on: Vec<Reference>,
    pub focus: Vec<Reference>,
    pub link: Vec<Link>,
    pub note: OneOrMany<Note>,
    pub comment: String,
    pub conclusion_code: OneOrMany<Concept>,
    pub reason_code: OneOrMany<Concept>,
    pub condition: OneOrMany<Concept>,
    pub presented_form: Vec<Attachment>,
    pub performed_date_time: String,
    pub performed_period: Period,
    #[serde(rename = "_effectiveDateTime")]
    pub effective_extensions: Element,
    pub code: Concept,
    pub subject: Reference,
    pub specimen: OneOrMany<Reference>,
    pub effective_date_time: String,
    pub effective_instant: String,
    pub effective_period: Period,
    pub issued: String,
    pub conclusion: String,
    pub result: Vec<Reference>,
    pub has_member: Vec<Reference>,
    pub component: Vec<Resource>,
    pub value_quantity: Option<Quantity>,
    pub value_string: Option<String>,
    pub value_codeable_concept: Option<Concept>,
    pub value_boolean: Option<bool>,
    pub value_integer: Option<i64>,
    pub value_date_time: Option<String>,
    pub value_decimal: Option<f64>,
    pub value_time: Option<String>,
    pub value_period: Option<Box<Period>>,
    pub value_range: Option<Box<Range>>,
    pub value_ratio: Option<Box<Ratio>>,
    pub value_sampled_data: Option<IgnoredAny>,
    pub value_attachment: Option<IgnoredAny>,
    pub data_absent_reason: Option<Concept>,
    pub interpretation: OneOrMany<Concept>,
    pub reference_range: OneOrMany<Range>,
    pub medication_codeable_concept: Option<Box<Concept>>,
    pub medication_reference: Option<Box<Reference>>,
    pub gender: String,
    pub birth_date: String,
    pub name: Vec<Name>,
    pub accession_identifier: Identifier,
    #[serde(rename = "type")]
    pub kind: Concept,
    pub collection: Collection,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum OneOrMany<T> {
    Many(Vec<T>),
    One(Box<T>),
}

impl<T> Default for OneOrMany<T> {
    fn default() -> Self {
        Self::Many(Vec::new())
    }
}

impl<T> OneOrMany<T> {
    pub fn all(&self) -> &[T] {
        match self {
            Self::Many(many) => many,
            Self::One(one) => std::slice::from_ref(one),
        }
    }
}

macro_rules! parts {
    ($($name:ident { $($(#[$attribute:meta])? $field:ident: $kind:ty),* })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name { $($(#[$attribute])? pub $field: $kind),* }
    )*};
}

parts! {
    Identifier { system: String, value: String, #[serde(rename = "type")] kind: Concept, assigner: Assigner }
    Assigner { display: String }
    Element { extension: Vec<Extension> }
    Meta { security: Vec<Coding> }
    Link { #[serde(rename = "type")] kind: String }
    Note { text: String }
    Attachment { title: String }
    Ratio { numerator: Quantity, denominator: Quantity }
    Extension { url: String, value_string: String, value_boolean: bool }
    Concept { coding: Vec<Coding>, text: String }
    Coding { system: String, code: String, display: String }
    Reference { reference: String, display: String, identifier: Option<Box<Identifier>> }
    Period { start: String, end: String }
    Range { low: Quantity, high: Quantity, text: String }
    Collection { collected_date_time: String }
    Name { family: String, given: Vec<Option<String>> }
    Quantity { value: serde_json::Value, comparator: String, unit: String, code: String }
}

impl Identifier {
    pub fn filed(&self) -> filing::Identifier {
        let is_social_security = self.kind.text.to_lowercase().contains("social security");
        let mut kinds = self.kind.coding.iter().map(|coding| coding.code.as_str());
        let kind = kinds.clone().find(|kind| matches!(*kind, "MR" | "SS")).or(kinds.next()).unwrap_or("");
        filing::Identifier {
            value: self.value.trim().to_owned(),
            issuer: Issuer::of_system(&self.assigner.display, &self.system),
            kind: if is_social_security { "SS" } else { kind }.to_owned(),
        }
    }
}

impl Quantity {
    fn text(&self) -> Option<String> {
        let number = self.value.as_str().map_or_else(|| self.value.to_string(), str::to_owned);
        (!self.value.is_null()).then(|| format!("{}{number}", self.comparator))
    }
}

impl Period {
    pub fn latest(&self) -> &str {
        if self.end.is_empty() { &self.start } else { &self.end }
    }
}

impl Concept {
    pub fn coded(&self) -> Coded<'_> {
        let texts = [&self.text].into_iter().chain(self.coding.iter().map(|coding| &coding.display));
        Coded::new(texts.map(Into::into), self.coding.iter().map(|coding| (&coding.code).into()))
            .in_systems(self.coding.iter().map(|coding| &coding.system))
    }

    pub fn has_code(&self, codes: &[&str]) -> bool {
        self.coding.iter().any(|coding| codes.contains(&coding.code.as_str()))
    }

    /// All its texts and codes.
    pub fn prose(&self) -> String {
        Vec::from_iter(self.texts().take(16)).join(" ")
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let coded = self.coding.iter().flat_map(|coding| [&coding.display, &coding.code]);
        [&self.text].into_iter().chain(coded).map(String::as_str).filter(|text| !text.is_empty())
    }
}

impl Reference {
    /// Its URL, unless that means something only within its own bundle.
    pub fn on_server(&self) -> Option<String> {
        self.reference.contains('/').then(|| self.reference.clone())
    }

    /// Whatever tells its target from others.
    pub fn key(&self) -> &str {
        self.identifier
            .as_ref()
            .filter(|_| self.reference.is_empty())
            .map_or(&self.reference, |identifier| &identifier.value)
    }
}

impl Resource {
    pub fn effective(&self) -> &str {
        let times = [
            &self.effective_date_time,
            &self.effective_instant,
            &self.effective_period.start,
            &self.collection.collected_date_time,
        ];
        times.into_iter().find(|time| !time.is_empty()).map_or("", String::as_str)
    }

    /// The first identifier of one of these types, from HL7's table 0203.
    pub fn identifier_of(&self, kinds: &[&str]) -> Option<&Identifier> {
        self.identifier.iter().find(|identifier| identifier.kind.has_code(kinds))
    }

    /// The reference range as HL7 would write it. Of several, it is not known which is the patient's.
    pub fn range(&self) -> String {
        match self.reference_range.all() {
            [Range { low, high, text }] if low.value.is_null() && high.value.is_null() => text.clone(),
            [Range { low, high, .. }] => format!("{}-{}", low.value, high.value),
            _ => String::new(),
        }
    }

    /// The quantity that has the value's unit.
    pub fn quantity(&self) -> Option<&Quantity> {
        let limit = self
            .value_range
            .as_deref()
            .map(|Range { low, high, .. }| if low.value.is_null() { high } else { low });
        self.value_quantity.as_ref().or(limit)
    }

    /// Each value as a table's cell would have it. A sound resource has no more than one.
    pub fn values(&self) -> impl Iterator<Item = Told<'_>> {
        let range = self.value_range.as_ref().map(|range| match (range.low.text(), range.high.text()) {
            (Some(low), Some(high)) => format!("from {low} to {high}"),
            (Some(low), None) => format!(">={low}"),
            (None, high) => format!("<={}", high.unwrap_or_default()),
        });
        let ratio = self.value_ratio.as_ref().map(|ratio| {
            let [above, below] =
                [&ratio.numerator, &ratio.denominator].map(|part| part.text().unwrap_or_default());
            format!("ratio {above}:{below}")
        });
        let period = self.value_period.as_ref().map(|period| period.latest().to_owned());
        let texts = [
            self.value_quantity.as_ref().and_then(Quantity::text),
            self.value_string.clone(),
            self.value_date_time.clone().or(self.value_time.clone()).or(period),
            self.value_boolean.map(|flag| flag.to_string()),
            self.value_integer.map(|number| number.to_string()),
            self.value_decimal.map(|number| number.to_string()),
            range.or(ratio),
        ];
        let concept = self.value_codeable_concept.as_ref().map(|concept| concept.coded().value());
        texts.into_iter().flatten().map(Told::plain).chain(concept)
    }

    /// The elements that change its meaning in ways that are not known.
    pub fn modifiers(&self) -> impl Iterator<Item = &str> {
        let others = [
            (!self.implicit_rules.is_empty(), "implicitRules"),
            // The result is then of a fetus, a donor or a spouse.
            (self.focus.iter().any(|focus| focus.key() != self.subject.key()), "focus"),
            (self.link.iter().any(|link| link.kind == "replaced-by"), "link (replaced-by)"),
        ];
        let extensions = self.modifier_extension.iter().map(|extension| extension.url.as_str());
        extensions.chain(others.into_iter().filter_map(|(is_there, name)| is_there.then_some(name)))
    }

    pub fn notes(&self) -> impl Iterator<Item = &str> {
        self.note.all().iter().map(|note| note.text.as_str()).chain([self.comment.as_str()])
    }
}
