//! A value held against a limit. A censored value such as `<5` meets a test only if all that it allows does.

use hemalens_lab::{Analyte, Bound, Sample};
use hemalens_table::rounded;

/// What is known of one quantity. Where nothing is, it holds NaN and meets no test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Level {
    pub name: Quantity,
    pub value: f64,
    pub bound: Bound,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    Measured(Analyte),
    Calculated(Analyte),
    /// Of the hemoglobin fractions.
    Total,
}

/// A test that a level met.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    pub level: Level,
    pub relation: Relation,
    pub limit: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// A whole word leaves no padding, whose copying stalls the processor.
#[repr(u64)]
pub enum Relation {
    Below,
    Above,
    AtLeast,
}

impl Level {
    /// The reported value, or else the one that the other indices imply.
    #[inline(always)]
    pub(super) fn of(sample: &Sample, analyte: Analyte) -> Self {
        match sample.reading(analyte) {
            Some(reading) => {
                Self { name: Quantity::Measured(analyte), value: reading.value, bound: reading.bound }
            }
            None => Self::calculated(analyte, sample.derived(analyte).unwrap_or(f64::NAN)),
        }
    }

    pub(super) fn calculated(analyte: Analyte, value: f64) -> Self {
        let value = if value.is_nan() { value } else { rounded(value, 2) };
        Self { name: Quantity::Calculated(analyte), value, bound: Bound::Exact }
    }

    pub(super) fn total(value: f64) -> Self {
        Self { name: Quantity::Total, value: rounded(value, 4), bound: Bound::Exact }
    }

    pub(super) fn is_known(self) -> bool {
        !self.value.is_nan()
    }

    pub(super) fn least(self) -> f64 {
        match self.bound {
            Bound::Exact | Bound::AtLeast => self.value,
            Bound::Above => self.value.next_up(),
            Bound::Below | Bound::AtMost => 0.0,
        }
    }

    pub(super) fn most(self) -> f64 {
        match self.bound {
            Bound::Exact | Bound::AtMost => self.value,
            Bound::Below => self.value.next_down(),
            Bound::Above | Bound::AtLeast => f64::INFINITY,
        }
    }

    pub(super) fn below(self, limit: f64) -> Option<Comparison> {
        self.compared(self.most() < limit, Relation::Below, limit)
    }

    pub(super) fn above(self, limit: f64) -> Option<Comparison> {
        self.compared(self.least() > limit, Relation::Above, limit)
    }

    pub(super) fn at_least(self, limit: f64) -> Option<Comparison> {
        self.compared(self.least() >= limit, Relation::AtLeast, limit)
    }

    /// Whether a bound leaves open on which side of the limit the value lies.
    pub(super) fn straddles(self, limit: f64) -> bool {
        self.least() < limit && limit <= self.most()
    }

    fn compared(self, holds: bool, relation: Relation, limit: f64) -> Option<Comparison> {
        holds.then_some(Comparison { level: self, relation, limit })
    }
}
