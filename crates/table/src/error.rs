//! Why a file could not be read, and where.

use std::{fmt, io};

use crate::remedy::{Note, Remedy};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The file could not be opened or read.
    Io(io::ErrorKind),
    /// Its content, or an option about it, is wrong or ambiguous.
    Invalid,
    /// It is past a stated limit.
    TooLarge,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub file: Option<Box<str>>,
    /// The row as a spreadsheet or an editor numbers it.
    pub row: Option<usize>,
    pub column: Option<Box<str>>,
    /// The fault and its remedies.
    pub message: Note,
}

impl Error {
    pub fn invalid(message: impl Into<Note>) -> Self {
        Self { kind: ErrorKind::Invalid, file: None, row: None, column: None, message: message.into() }
    }

    pub fn too_large(message: impl Into<Note>) -> Self {
        Self { kind: ErrorKind::TooLarge, ..Self::invalid(message) }
    }

    /// Adds a way out.
    pub fn or_else(self, remedy: Remedy) -> Self {
        Self { message: self.message.or_else(remedy), ..self }
    }

    pub fn in_file(self, file: &str) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    pub fn at_row(self, row: usize) -> Self {
        Self { row: Some(row), ..self }
    }

    pub fn in_column(self, column: &str) -> Self {
        Self { column: Some(column.into()), ..self }
    }

    /// The place, the fault and its remedies.
    pub fn note(&self) -> Note {
        let row = self.row.map(|row| format!("row {row}"));
        let column = self.column.as_deref().map(|column| format!("column {}", quoted(column)));
        let place: Vec<_> =
            [self.file.as_deref().map(String::from), row, column].into_iter().flatten().collect();
        if place.is_empty() { self.message.clone() } else { self.message.within(place.join(", ")) }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.downcast::<Self>() {
            Ok(ours) => ours,
            Err(error) => Self { kind: ErrorKind::Io(error.kind()), ..Self::invalid(error.to_string()) },
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.note().fmt(f)
    }
}

impl std::error::Error for Error {}

/// A user's text for a message: in quotes, short, and without control characters.
pub fn quoted(text: &str) -> String {
    const SHOWN: usize = 60;
    let shown: String = text.chars().take(SHOWN).map(|c| if c.is_control() { ' ' } else { c }).collect();
    let more = if text.chars().nth(SHOWN).is_some() { "…" } else { "" };
    format!("\"{shown}{more}\"")
}
