//! What the user says about a file, where it cannot be inferred.

use std::sync::Arc;

use hemalens_table::parse::Span;
use hemalens_table::read::suggestion;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::field::{Field, field_keys};
use crate::unit::Unit;
use crate::{Analyte, DateOrder, Error, Needs, Profile, Result, Sex, naming, quoted};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    /// From a field's key (`hb`, `id`, `test`) to its column's header or its test's name. An empty header
    /// means that the field is not read.
    pub columns: IndexMap<String, String>,
    /// From an analyte's key, or `age_years`, to the unit that it is written in.
    pub units: IndexMap<String, String>,
    /// Headers of columns whose text goes into [`Sample::kept`](crate::Sample::kept).
    pub keep: Vec<String>,
    /// More such headers, which may be absent. Their text follows in `kept`, and is not written out.
    pub keep_if_present: Vec<String>,
    /// The name of a workbook's sheet.
    pub sheet: Option<String>,
    /// How to read a date such as 02/03/2026.
    pub dates: Option<DateOrder>,
    /// The meaning of codes for sex, such as 0 and 1.
    pub sex_codes: IndexMap<String, Sex>,
    #[serde(skip)]
    pub profile: Arc<Profile>,
    /// Set by a model, not by the user.
    #[serde(skip)]
    pub needs: Needs,
}

impl ReadOptions {
    pub(crate) fn kept(&self) -> impl Iterator<Item = &String> {
        self.keep.iter().chain(&self.keep_if_present)
    }

    /// The header that the user gave for a key. It is empty if the field is not to be read.
    pub(crate) fn chosen(&self, key: &str) -> Option<&str> {
        given_for(&self.columns, key)
    }

    pub(crate) fn span(&self, field: Field) -> Option<Span> {
        Span::named(given_for(&self.units, field.key())?)
    }

    pub(crate) fn unit(&self, analyte: Analyte) -> Result<Option<Unit>> {
        let Some(text) = given_for(&self.units, analyte.key()) else { return Ok(None) };
        let units = || analyte.unit_names().collect::<Vec<_>>().join(", ");
        let unknown = || {
            Error::invalid(format!("{} is not a unit of {analyte}; choose from {}", quoted(text), units()))
        };
        Unit::parse(analyte, text).ok_or_else(unknown).map(Some)
    }

    pub(crate) fn check_keys(&self) -> Result<()> {
        if let Some(key) = self.columns.keys().chain(self.units.keys()).find(|key| own_key(key).is_none()) {
            return Err(unknown_key(key));
        }
        let takes_span = |key: &str| {
            [Field::AgeYears, Field::GestationWeeks].iter().any(|field| own_key(key) == Some(field.key()))
        };
        let is_sound = |(key, unit): &(&String, &String)| {
            own_key(key).and_then(Analyte::from_key).is_some()
                || (takes_span(key) && Span::named(unit).is_some())
        };
        match self.units.iter().find(|pair| !is_sound(pair)) {
            Some((key, unit)) => {
                Err(Error::invalid(format!("{} is not a unit of {}", quoted(unit), quoted(key))))
            }
            None => Ok(()),
        }
    }
}

fn given_for<'a>(choices: &'a IndexMap<String, String>, key: &str) -> Option<&'a str> {
    choices.iter().find(|(given, _)| own_key(given) == Some(key)).map(|(_, choice)| choice.as_str())
}

/// The product's key for one that a user typed, such as `age` or `HGB`.
pub(crate) fn own_key(key: &str) -> Option<&'static str> {
    let analyte = || naming::recognize(key, "").map(|named| named.analyte.key());
    Field::from_key(key).map(Field::key).or_else(analyte).or_else(|| Some(Field::recognize(key)?.field.key()))
}

pub(crate) fn unknown_key(key: &str) -> Error {
    let keys = field_keys().collect::<Vec<_>>().join(", ");
    Error::invalid(format!(
        "{} is not a field{}; the fields are {keys}",
        quoted(key),
        suggestion(key, field_keys())
    ))
}
