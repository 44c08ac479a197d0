//! Settings from dictionaries, and models to and from the JSON in a pickle.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::depythonize;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

/// The version of what a pickle holds.
pub(super) const FORMAT: u32 = 1;

/// Reads a learner's or a step's settings, whose first entry says which it is.
pub(super) fn settings<T: DeserializeOwned>(given: &Bound<'_, PyDict>) -> Result<T> {
    let whole = match depythonize(given) {
        Ok(settings) => return Ok(settings),
        Err(error) => error,
    };
    // Serde does not say which entry is at fault, so they are added one by one.
    let so_far = PyDict::new(given.py());
    for (name, value) in given {
        so_far.set_item(&name, &value)?;
        if let Err(error) = depythonize::<T>(&so_far) {
            return Err(Error::value(format!("{name}={value:?} is not supported: {error}")));
        }
    }
    Err(Error::value(whole))
}

pub(super) fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::value)
}

pub(super) fn from_json<T: DeserializeOwned>(
    format: u32,
    json: &str,
    validate: fn(&T) -> hemalens_learn::Result<()>,
) -> Result<T> {
    if format > FORMAT {
        return Err(Error::value(format!(
            "this model has format version {format}, from a later release of hemalens; update hemalens"
        )));
    }
    let value =
        serde_json::from_str(json).map_err(|error| Error::value(format!("the model is damaged: {error}")))?;
    validate(&value)?;
    Ok(value)
}
