//! Reading settings from TOML, with faults that name the key and the nearest choice.

use serde::de::DeserializeOwned;

use crate::error::nearest;
use crate::{Error, Result};

/// Reads a learner or a step. `other_keys` are those that the recipe also allows beside its settings.
pub(super) fn read_table<T: DeserializeOwned>(table: toml::Table, other_keys: &[&str]) -> Result<T> {
    let read = |table: toml::Table| table.try_into::<T>().map_err(|error| error.message().to_owned());
    read(table.clone()).map_err(|fault| {
        // Serde does not say whose value is wrong, but the fault goes away with that key.
        let is_at_fault = |key: &&String| {
            let others = table.clone().into_iter().filter(|(other, _)| other != *key).collect();
            read(others).err().is_none_or(|left| left != fault)
        };
        let key = table.keys().filter(|key| !matches!(key.as_str(), "learner" | "step")).find(is_at_fault);
        Error::invalid(match key.filter(|_| !fault.starts_with("unknown field")) {
            Some(key) => format!("`{key}`: {}", with_nearest(&fault, &[])),
            None => with_nearest(&fault, other_keys),
        })
    })
}

/// Rewords serde's "unknown field `x`, expected one of `a`, `b`" to name the nearest.
pub(super) fn with_nearest(message: &str, other_keys: &[&str]) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    let (what, others) = match message.split(' ').take(2).collect::<Vec<_>>()[..] {
        ["unknown", "field"] => ("key", other_keys),
        ["unknown", "variant"] => ("choice", &[][..]),
        _ => return message.trim().to_owned(),
    };
    let typed = names.next().unwrap_or_default();
    let known: Vec<&str> = names.chain(others.iter().copied()).collect();
    match nearest(typed, known.iter().copied()) {
        Some(near) => {
            format!("unknown {what} `{typed}`; the nearest is `{near}` (there are {})", known.join(", "))
        }
        None => format!("unknown {what} `{typed}`"),
    }
}
