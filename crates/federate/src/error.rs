//! What can go wrong. An error at a site stays there: only a [`Refusal`] is ever sent.

use std::path::{Path, PathBuf};

use crate::refusal::Refusal;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Invalid(String),
    #[error("{}: {problem}", path.display())]
    File { path: PathBuf, problem: String },
    /// What each failing site did, as a sentence that starts with its name.
    #[error("{}; no model was written", .0.join("; "))]
    Sites(Vec<String>),
    #[error("{0}")]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Lab(#[from] hemalens_lab::Error),
    #[error(transparent)]
    Learn(#[from] hemalens_learn::Error),
    #[error(transparent)]
    Neural(#[from] hemalens_neural::Error),
    #[error(transparent)]
    Study(#[from] hemalens_study::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
}

impl Error {
    pub(crate) fn file(path: &Path, problem: impl ToString) -> Self {
        Self::File { path: path.to_owned(), problem: problem.to_string() }
    }
}

pub(crate) fn ensure(holds: bool, problem: impl Into<String>) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::Invalid(problem.into())) }
}
