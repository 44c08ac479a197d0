//! The functions and classes that Python sees.

use pyo3::prelude::*;

use super::{explain, labels, model, steps};

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(labels::encode_labels, module)?)?;
    model::register(module)?;
    steps::register(module)?;
    explain::register(module)
}
