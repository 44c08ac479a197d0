//! The libraries' errors as Python's: `OSError` for a file that cannot be used, else `ValueError`.

use std::fmt::Display;
use std::io;

use hemalens_app::ErrorKind;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pythonize::PythonizeError;

use crate::remedies::Worded;

pub type Result<T> = std::result::Result<T, Error>;

pub enum Error {
    Python(PyErr),
    Job(hemalens_app::Error),
}

impl Error {
    pub fn value(message: impl Display) -> Self {
        hemalens_app::Error::invalid(message.to_string()).into()
    }
}

/// The exception's `remedies` has the ways out as data.
impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        let error = match error {
            Error::Python(error) => return error,
            Error::Job(error) => error,
        };
        let Worded { message, remedies } = Worded::from(&error.note);
        let exception = match error.kind {
            ErrorKind::Io(kind) => io::Error::new(kind, message).into(),
            _ => PyValueError::new_err(message),
        };
        Python::attach(|py| exception.value(py).setattr("remedies", remedies)).err().unwrap_or(exception)
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self::Python(error)
    }
}

impl From<hemalens_app::Error> for Error {
    fn from(error: hemalens_app::Error) -> Self {
        Self::Job(error)
    }
}

impl From<hemalens_study::Error> for Error {
    fn from(error: hemalens_study::Error) -> Self {
        Self::Job(error.into())
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Job(error.into())
    }
}

impl From<hemalens_learn::Error> for Error {
    fn from(error: hemalens_learn::Error) -> Self {
        Self::value(error)
    }
}

impl From<PythonizeError> for Error {
    fn from(error: PythonizeError) -> Self {
        Self::value(error)
    }
}
