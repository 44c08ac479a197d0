//! What the user says about a file, where it cannot be inferred.

use std::sync::Arc;

use hemalens_table::Parameter;
use hemalens_table::parse::{Span, name_key};
use hemalens_table::read::{SheetName, suggestion};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::field::{Field, field_keys};
use crate::hemostasis::Topic;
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
    /// What the laboratory has settled. [`Self::under`] sets it, so that the options above win.
    pub profile: Arc<Profile>,
    /// Set by a model, not by the user.
    #[serde(skip)]
    pub needs: Needs,
}

impl ReadOptions {
    /// With a profile for what these options leave open, and more names that have no bearing.
    pub fn under(mut self, mut profile: Arc<Profile>, ignored: &[String]) -> Result<Self> {
        check_distinct("columns", &self.columns)?;
        check_distinct("units", &self.units)?;
        for (key, name) in &self.columns {
            let own = Arc::make_mut(&mut profile);
            own.forget_name(name);
            own.forget_names_of(any_key(key).unwrap_or(key));
        }
        for name in ignored.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
            if let Some((key, _)) = self.columns.iter().find(|(_, chosen)| chosen.eq_ignore_ascii_case(name))
            {
                return Err(Error::invalid(format!("{} is both ignored and given for {key}", quoted(name))));
            }
            Arc::make_mut(&mut profile).ignore(name);
        }
        self.dates = self.dates.or(profile.dates);
        // Half of one set of codes and half of another would be neither.
        if self.sex_codes.is_empty() {
            self.sex_codes.clone_from(&profile.sex_codes);
        }
        Ok(Self { profile, ..self })
    }

    /// A column that another option asks for by name is not ignored.
    pub fn heeding<'a>(mut self, names: impl IntoIterator<Item = &'a String>) -> Self {
        for name in names {
            if self.profile.ignores(name) {
                Arc::make_mut(&mut self.profile).forget_name(name);
            }
        }
        self
    }

    pub(crate) fn sheet_name(&self) -> Option<SheetName<'_>> {
        self.sheet.as_deref().map(SheetName::Required).or(self.profile.sheet.as_deref().map(SheetName::Usual))
    }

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

    /// The profile's, which yields to one that the file states.
    pub(crate) fn usual_span(&self, field: Field) -> Option<Span> {
        Span::named(self.profile.units.get(field.key())?)
    }

    /// The unit of numbers that state none.
    pub(crate) fn unit(&self, analyte: Analyte) -> Result<Option<Unit>> {
        self.unit_under(analyte, "")
    }

    /// The unit of a column with this label. An option overrules a known label, and the profile does not.
    pub(crate) fn unit_under(&self, analyte: Analyte, label: &str) -> Result<Option<Unit>> {
        let usual = || {
            let usual = self.profile.units.get(analyte.key())?;
            (label.is_empty() || Unit::parse(analyte, label).is_none()).then_some(usual.as_str())
        };
        let Some(text) = given_for(&self.units, analyte.key()).or_else(usual) else { return Ok(None) };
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

/// As [`own_key`], with the topics of a work-up too. A key as the product writes it is never another's spelling.
pub(crate) fn any_key(typed: &str) -> Option<&'static str> {
    let topic = Topic::named(typed).map(Topic::key);
    let exact = field_keys().chain(topic).find(|key| name_key(key) == name_key(typed));
    exact.or(topic).or_else(|| own_key(typed))
}

/// `key` is the product's own.
pub(crate) fn check_unit(key: &str, unit: &str) -> Result<()> {
    let question = Topic::named(key).map(Topic::question);
    let (is_known, units) = match Analyte::from_key(key) {
        Some(analyte) => (Unit::parse(analyte, unit).is_some(), analyte.unit_names().collect()),
        None if [Field::AgeYears, Field::GestationWeeks].iter().any(|field| field.key() == key) => {
            (Span::named(unit).is_some(), vec!["years", "months", "weeks", "days"])
        }
        None => question.map_or((false, Vec::new()), |question| {
            (question.factor(unit).is_some(), question.units().into_iter().map(|(name, _)| name).collect())
        }),
    };
    let nearest = suggestion(unit, units.iter().copied());
    Err(Error::invalid(match units[..] {
        _ if is_known => return Ok(()),
        [] => format!("{key} takes no unit"),
        _ => format!("{} is not a unit of {key}{nearest}; choose from {}", quoted(unit), units.join(", ")),
    }))
}

/// Refuses two `kinds` for one field, however its key is spelled: keeping the last would drop a result.
pub fn check_distinct<'a>(
    kinds: &str,
    pairs: impl IntoIterator<Item = (&'a String, &'a String)>,
) -> Result<()> {
    let mut seen = IndexMap::new();
    for (key, value) in pairs {
        let key = any_key(key).unwrap_or(key);
        if let Some(first) = seen.insert(key, value).filter(|first| *first != value) {
            let [first, second] = [first, value].map(|text| quoted(text));
            let error = Error::invalid(format!("{key} is given two {kinds}, {first} and {second}; keep one"));
            let is_named = kinds == "columns";
            return Err(if is_named {
                error.or_else(Parameter::Profile.to("give a field several names"))
            } else {
                error
            });
        }
    }
    Ok(())
}

pub(crate) fn unknown_key(key: &str) -> Error {
    let keys = field_keys().collect::<Vec<_>>().join(", ");
    Error::invalid(format!(
        "{} is not a field{}; the fields are {keys}",
        quoted(key),
        suggestion(key, field_keys())
    ))
}
