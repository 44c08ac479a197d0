//! The parts of FHIR R4 resources that are read.

use serde::Deserialize;
use serde_json::value::RawValue;

/// The code system of our own interpretations, which are not read back as results.
pub(crate) const INTERPRETATIONS: &str = "urn:hemalens:interpretation";
pub(crate) const LOCAL_CODES: &str = "urn:hemalens:code";
/// FHIR has no time without a zone, and no mark for a control run.
pub(crate) const LOCAL_TIME: &str = "urn:hemalens:collected-local-time";
pub(crate) const CONTROL_RUN: &str = "urn:hemalens:control-run";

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

/// A DiagnosticReport, Observation, Patient or Specimen, or an Observation's component. Their fields do not clash.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Resource {
    pub resource_type: String,
    pub id: String,
    pub identifier: Vec<Identifier>,
    pub extension: Vec<Extension>,
    pub status: String,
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
    pub value_range: Option<serde::de::IgnoredAny>,
    pub value_ratio: Option<serde::de::IgnoredAny>,
    pub data_absent_reason: Option<Concept>,
    pub interpretation: OneOrMany<Concept>,
    pub reference_range: OneOrMany<Range>,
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
    Identifier { system: String, value: String, #[serde(rename = "type")] kind: Concept }
    Extension { url: String, value_string: String, value_boolean: bool }
    Concept { coding: Vec<Coding>, text: String }
    Coding { system: String, code: String, display: String }
    Reference { reference: String, identifier: Option<Box<Identifier>> }
    Period { start: String }
    Range { low: Quantity, high: Quantity, text: String }
    Collection { collected_date_time: String }
    Name { family: String, given: Vec<Option<String>> }
    Quantity { value: serde_json::Value, comparator: String, unit: String, code: String }
}

impl Concept {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let coded = self.coding.iter().flat_map(|coding| [&coding.display, &coding.code]);
        [&self.text].into_iter().chain(coded).map(String::as_str).filter(|text| !text.is_empty())
    }
}

impl Reference {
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
        self.identifier.iter().find(|identifier| {
            identifier.kind.coding.iter().any(|coding| kinds.contains(&coding.code.as_str()))
        })
    }

    /// The reference range as HL7 would write it. Of several, it is not known which is the patient's.
    pub fn range(&self) -> String {
        match self.reference_range.all() {
            [Range { low, high, text }] if low.value.is_null() && high.value.is_null() => text.clone(),
            [Range { low, high, .. }] => format!("{}-{}", low.value, high.value),
            _ => String::new(),
        }
    }

    /// The value as a table's cell would have it.
    pub fn value(&self) -> String {
        if let Some(quantity) = self.value_quantity.as_ref().filter(|quantity| !quantity.value.is_null()) {
            let number = quantity.value.as_str().map_or_else(|| quantity.value.to_string(), str::to_owned);
            return format!("{}{number}", quantity.comparator);
        }
        let concept = self.value_codeable_concept.as_ref().and_then(|concept| concept.texts().next());
        let is_inexact = self.value_range.is_some() || self.value_ratio.is_some();
        let words = self.value_string.as_deref().or(concept).or(self.value_date_time.as_deref());
        let words = words
            .or(is_inexact.then_some("a range or ratio"))
            .or(self.data_absent_reason.as_ref().map(|_| "no result"));
        let other = self
            .value_boolean
            .map(|flag| flag.to_string())
            .or(self.value_integer.map(|number| number.to_string()));
        words.map(str::to_owned).or(other).unwrap_or_default()
    }
}
