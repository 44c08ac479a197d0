//! Three-valued logic. What was not tested, not recorded or not readable is `Maybe`, never `No`.

use std::ops::{BitAnd, BitOr, Not};

use hemalens_lab::hemostasis::Value;
use hemalens_lab::{Bound, Reading};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Known {
    No,
    Maybe,
    Yes,
}

impl Known {
    pub fn key(self) -> &'static str {
        match self {
            Self::No => "no",
            Self::Maybe => "maybe",
            Self::Yes => "yes",
        }
    }

    /// The answer of a yes/no column.
    pub(super) fn of_answer(value: &Value) -> Self {
        if let Value::Choice(choice) = value { (*choice == "yes").into() } else { Self::Maybe }
    }

    pub(super) fn any(values: impl IntoIterator<Item = Self>) -> Self {
        values.into_iter().max().unwrap_or(Self::No)
    }

    /// What two readings of the same question, both possible, agree on.
    pub(super) fn agreed(self, other: Self) -> Self {
        if self == other { self } else { Self::Maybe }
    }

    pub(super) fn above(reading: Reading, limit: f64) -> Self {
        match reading.bound {
            Bound::Exact => (reading.value > limit).into(),
            Bound::Above if reading.value >= limit => Self::Yes,
            Bound::AtLeast if reading.value > limit => Self::Yes,
            Bound::Below | Bound::AtMost if reading.value <= limit => Self::No,
            _ => Self::Maybe,
        }
    }

    pub(super) fn below(reading: Reading, limit: f64) -> Self {
        match reading.bound {
            Bound::Exact => (reading.value < limit).into(),
            Bound::Below if reading.value <= limit => Self::Yes,
            Bound::AtMost if reading.value < limit => Self::Yes,
            Bound::Above | Bound::AtLeast if reading.value >= limit => Self::No,
            _ => Self::Maybe,
        }
    }
}

impl From<bool> for Known {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl BitAnd for Known {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.min(other)
    }
}

impl BitOr for Known {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.max(other)
    }
}

impl Not for Known {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::No => Self::Yes,
            Self::Maybe => Self::Maybe,
            Self::Yes => Self::No,
        }
    }
}
