//! A value held against a limit. A censored value such as `<5` meets a test only if all that it allows does.

use hemalens_lab::{Analyte, Bound, Sample};
use hemalens_table::{Decimal, rounded};

/// What is known of one quantity. Where nothing is, it holds NaN and meets no test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Level {
    name: Name,
    pub value: f64,
    pub bound: Bound,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Name {
    Measured(Analyte),
    Calculated(Analyte),
    Total,
}

/// A test that a level met.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Comparison {
    level: Level,
    relation: &'static str,
    limit: f64,
}

impl Level {
    /// The reported value, or else the one that the other indices imply.
    pub fn of(sample: &Sample, analyte: Analyte) -> Self {
        match sample.reading(analyte) {
            Some(reading) => {
                Self { name: Name::Measured(analyte), value: reading.value, bound: reading.bound }
            }
            None => Self::calculated(analyte, sample.derived(analyte).unwrap_or(f64::NAN)),
        }
    }

    pub fn calculated(analyte: Analyte, value: f64) -> Self {
        let value = if value.is_nan() { value } else { rounded(value, 2) };
        Self { name: Name::Calculated(analyte), value, bound: Bound::Exact }
    }

    pub fn total(value: f64) -> Self {
        Self { name: Name::Total, value: rounded(value, 4), bound: Bound::Exact }
    }

    pub fn is_known(self) -> bool {
        !self.value.is_nan()
    }

    pub fn least(self) -> f64 {
        match self.bound {
            Bound::Exact | Bound::AtLeast => self.value,
            Bound::Above => self.value.next_up(),
            Bound::Below | Bound::AtMost => 0.0,
        }
    }

    pub fn most(self) -> f64 {
        match self.bound {
            Bound::Exact | Bound::AtMost => self.value,
            Bound::Below => self.value.next_down(),
            Bound::Above | Bound::AtLeast => f64::INFINITY,
        }
    }

    pub fn below(self, limit: f64) -> Option<Comparison> {
        self.compared(self.most() < limit, " is below ", limit)
    }

    pub fn above(self, limit: f64) -> Option<Comparison> {
        self.compared(self.least() > limit, " is above ", limit)
    }

    pub fn at_least(self, limit: f64) -> Option<Comparison> {
        self.compared(self.least() >= limit, " is at least ", limit)
    }

    /// Whether a bound leaves open on which side of the limit the value lies.
    pub fn straddles(self, limit: f64) -> bool {
        self.least() < limit && limit <= self.most()
    }

    fn compared(self, holds: bool, relation: &'static str, limit: f64) -> Option<Comparison> {
        holds.then_some(Comparison { level: self, relation, limit })
    }
}

impl Comparison {
    /// As in `calculated MCH 19.6 is below 27`.
    pub fn append_to(&self, text: &mut String) {
        if let Name::Calculated(_) = self.level.name {
            text.push_str("calculated ");
        }
        text.push_str(match self.level.name {
            Name::Measured(analyte) | Name::Calculated(analyte) => analyte.label(),
            Name::Total => "total",
        });
        text.push(' ');
        if self.level.bound != Bound::Exact {
            text.push_str(self.level.bound.sign());
        }
        Decimal(self.level.value).append_to(text);
        text.push_str(self.relation);
        Decimal(self.limit).append_to(text);
    }
}
