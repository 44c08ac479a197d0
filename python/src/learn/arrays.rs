//! NumPy arrays, on the way in and out.

use hemalens_learn::Data;
use numpy::{PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

/// An array coming in.
pub(super) type Matrix<'py> = PyReadonlyArray2<'py, f64>;

/// An array going out.
pub(super) type Table<'py> = Bound<'py, PyArray2<f64>>;

/// Features, class numbers, the number of classes, and weights.
#[derive(FromPyObject)]
pub(super) struct Rows<'py>(
    Matrix<'py>,
    PyReadonlyArray1<'py, u32>,
    usize,
    Option<PyReadonlyArray1<'py, f64>>,
);

impl Rows<'_> {
    pub(super) fn view(&self) -> PyResult<Data<'_>> {
        let weights = self.3.as_ref().map(|weights| weights.as_slice()).transpose()?;
        Ok(Data::new(self.0.as_array(), self.1.as_slice()?, self.2).with_weights(weights))
    }
}
