//! What every rules file shares: a format version, limits within reason, and a title for reports.

use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;

#[derive(Debug, thiserror::Error)]
pub enum RulesError {
    #[error("{0}")]
    Syntax(#[from] toml::de::Error),
    #[error("these rules have format version {found}, and this hemalens reads version {known}; upgrade it")]
    Version { found: i64, known: i64 },
    #[error("`{key}` is {value}, and must lie between {} and {}", range.start(), range.end())]
    Range { key: &'static str, value: f64, range: RangeInclusive<f64> },
    #[error("`{key}` {problem}")]
    Invalid { key: &'static str, problem: &'static str },
}

/// Looks at the format version first: a later file's unknown keys are not the user's mistake.
pub(crate) fn parse<T: DeserializeOwned>(text: &str, known: i64) -> Result<T, RulesError> {
    let version = text.parse::<toml::Table>()?.get("format_version").and_then(toml::Value::as_integer);
    match version {
        Some(found) if found > known => Err(RulesError::Version { found, known }),
        _ => Ok(toml::from_str(text)?),
    }
}

pub(crate) fn in_range(key: &'static str, value: f64, range: RangeInclusive<f64>) -> Result<(), RulesError> {
    if range.contains(&value) { Ok(()) } else { Err(RulesError::Range { key, value, range }) }
}

/// Gives a set of rules its built-in file and the ways to read and name one. The type has the fields `name` and
/// `version`, and a method `check`. A trait could not hold each type's own static.
macro_rules! from_file {
    ($rules:ident, $built_in:expr, format_version = $known:expr) => {
        impl $rules {
            /// The text of the built-in rules file.
            pub const BUILT_IN: &str = $built_in;

            pub fn built_in() -> &'static Self {
                static RULES: std::sync::LazyLock<$rules> =
                    std::sync::LazyLock::new(|| toml::from_str($rules::BUILT_IN).expect("a test checks it"));
                &RULES
            }

            pub fn from_toml(text: &str) -> Result<Self, $crate::rules_file::RulesError> {
                let rules: Self = $crate::rules_file::parse(text, $known)?;
                rules.check()?;
                Ok(rules)
            }

            /// The name and version for a report. Edited rules cannot pass for the built-in ones.
            pub fn title(&self) -> hemalens_wording::Message {
                let (Self { name, version, .. }, built_in) = (self, Self::built_in());
                let edited = self != built_in && (name, version) == (&built_in.name, &built_in.version);
                let (name, version) = (name.clone(), version.clone());
                match edited {
                    true => hemalens_wording::message!(page.edited_rules, name, version),
                    false => hemalens_wording::message!(page.rules, name, version),
                }
            }
        }
    };
}
pub(crate) use from_file;
