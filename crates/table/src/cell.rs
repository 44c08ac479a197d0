//! The value of one cell, on its way in or out.

use std::borrow::Cow;
use std::fmt;

/// Empty text and a number that is not finite count as empty.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    Empty,
    Text(Cow<'a, str>),
    Number(f64),
    Bool(bool),
}

impl Cell<'_> {
    /// As a file of text would have it.
    #[inline]
    pub fn text(&self) -> Cow<'_, str> {
        if let Self::Text(text) = self { Cow::Borrowed(text) } else { self.to_string().into() }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Empty)
    }

    /// Whether it is empty or says so, as `NA` does.
    #[inline]
    pub fn is_missing(&self) -> bool {
        if let Self::Text(text) = self { crate::parse::is_missing(text) } else { self.is_empty() }
    }

    pub fn into_owned(self) -> Cell<'static> {
        match self {
            Self::Empty => Cell::Empty,
            Self::Text(text) => Cell::from(text.into_owned()),
            Self::Number(number) => Cell::from(number),
            Self::Bool(flag) => Cell::Bool(flag),
        }
    }
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Text(text) => text.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Bool(flag) => flag.fmt(f),
        }
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    #[inline]
    fn from(text: &'a str) -> Self {
        if text.is_empty() { Self::Empty } else { Self::Text(text.into()) }
    }
}

impl<'a> From<&'a String> for Cell<'a> {
    #[inline]
    fn from(text: &'a String) -> Self {
        text.as_str().into()
    }
}

impl<'a> From<&'a Cell<'_>> for Cell<'a> {
    #[inline]
    fn from(cell: &'a Cell<'_>) -> Self {
        if let Cell::Text(text) = cell { Self::Text(Cow::Borrowed(text)) } else { cell.clone() }
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        if text.is_empty() { Self::Empty } else { Self::Text(text.into()) }
    }
}

impl From<f64> for Cell<'_> {
    #[inline]
    fn from(number: f64) -> Self {
        if number.is_finite() { Self::Number(number) } else { Self::Empty }
    }
}

impl From<usize> for Cell<'_> {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl From<bool> for Cell<'_> {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    #[inline]
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}
