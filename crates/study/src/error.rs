//! Why a study, a prediction or a validation could not run.

use std::io;
use std::path::{Path, PathBuf};

use hemalens_table::{Note, quoted};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Each message names the cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] hemalens_lab::Error),
    /// The cohort, the options or the recipe cannot give a sound result.
    #[error("{0}")]
    Invalid(Note),
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("cannot write the rows")]
    Write(#[from] io::Error),
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub fn invalid(cause: impl Into<Note>) -> Self {
        Self::Invalid(cause.into())
    }

    /// The cause, with its remedies.
    pub fn note(&self) -> Note {
        match self {
            Self::Read(error) => error.note(),
            Self::Invalid(note) => note.clone(),
            other => other.to_string().into(),
        }
    }

    pub(crate) fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }

    /// Says where a fault lies, such as in which file or model.
    pub(crate) fn within(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Invalid(message) => Self::Invalid(message.within(place)),
            other => other,
        }
    }
}

impl From<hemalens_learn::Error> for Error {
    fn from(error: hemalens_learn::Error) -> Self {
        match error {
            hemalens_learn::Error::Cancelled => Self::Cancelled,
            other => Self::invalid(other.to_string()),
        }
    }
}

/// Returns [`Error::Invalid`] unless a condition holds: a formatted cause, and after a semicolon any remedies.
macro_rules! require {
    ($holds:expr, $cause:literal $(, $part:expr)* $(; $($remedy:expr),+)?) => {
        let holds: bool = $holds;
        if !holds {
            let note = hemalens_table::Note::new(format!($cause $(, $part)*));
            return Err($crate::Error::Invalid(note$($(.or_else($remedy))+)?));
        }
    };
}
pub(crate) use require;

/// Names in quotes, cut short after twenty.
pub(crate) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const SHOWN: usize = 20;
    let mut names = names.into_iter();
    let shown: Vec<String> = names.by_ref().take(SHOWN).map(|name| quoted(name.as_ref())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The known name that is most like a mistyped one.
pub(crate) fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let likeness = |name: &str| strsim::normalized_damerau_levenshtein(&typed, &name.to_lowercase());
    known.into_iter().min_by(|a, b| likeness(b).total_cmp(&likeness(a)))
}

/// The error for a name that is not among the known ones.
pub(crate) fn unknown(what: &str, typed: &str, known: &[impl AsRef<str>]) -> Error {
    let start = format!("there is no {what} {}", quoted(typed));
    Error::invalid(match nearest(typed, known.iter().map(AsRef::as_ref)) {
        Some(near) => format!("{start}; the nearest is {} (there are {})", quoted(near), listed(known)),
        None => start,
    })
}
