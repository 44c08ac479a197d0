//! A cell's value in the product's unit, or why it cannot be used.

use hemalens_table::Cell;
use hemalens_table::parse::Value;
use hemalens_wording::{Message, message};

use super::convert::Unit;
use super::infer::Verdict;
use crate::{Analyte, Bound, Flag, Panel, Reading, Sample, Unusable, quoted};

#[inline]
fn is_possible(analyte: Analyte, value: f64) -> bool {
    // No method reports HbA2 this finely: it is a fraction among percentages, and 0.05 would hide a carrier.
    let stray_fraction = analyte == Analyte::Hba2 && value > 0.0 && value < 0.1;
    analyte.possible().contains(&value) && !stray_fraction
}

/// A result in the product's unit, or why there is none, and what to warn of.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Checked {
    pub outcome: Result<Reading, Unusable>,
    pub warning: Option<Message>,
    /// A zero that stands for words, such as "not detected", and that nobody measured.
    pub is_absent: bool,
}

impl Checked {
    pub const NO_RESULT: Self = Self::new(Err(Unusable::NoResult), None);
    pub const ABSENT: Self = Self {
        outcome: Ok(Reading { value: 0.0, bound: Bound::Exact, flag: None }),
        warning: None,
        is_absent: true,
    };

    pub const fn new(outcome: Result<Reading, Unusable>, warning: Option<Message>) -> Self {
        Self { outcome, warning, is_absent: false }
    }

    /// Sets the result, unless the sample has one that says as much.
    pub fn apply(self, analyte: Analyte, sample: &mut Sample) {
        let known = sample.reading(analyte).map(Ok).or(sample.unusable(analyte).map(Err));
        if known.is_some_and(|known| !self.outweighs(analyte, known)) {
            return;
        }
        match self.outcome {
            Ok(reading) => sample.set(analyte, reading),
            Err(why) => sample.set_unusable(analyte, why),
        }
        sample.results.absent.set(analyte, self.is_absent);
        sample.warnings.extend(self.warning);
    }

    /// Whether this says more than another report of the same hemoglobin, such as another peak or a pattern.
    pub fn outweighs(&self, analyte: Analyte, known: Result<Reading, Unusable>) -> bool {
        let weight = |outcome: Result<Reading, Unusable>| match outcome {
            Err(Unusable::NoResult) => (0, 0.0),
            Ok(reading) if reading.value == 0.0 || matches!(reading.bound, Bound::Below | Bound::AtMost) => {
                (1, 0.0)
            }
            // A small unnamed peak is normal, and must not hide one that could not be read.
            Err(_) if analyte == Analyte::HbUnknown => (5, 0.0),
            Err(Unusable::Unreadable) => (2, 0.0),
            Err(Unusable::Present) => (3, 0.0),
            Ok(reading) => (4, reading.value),
        };
        weight(self.outcome) > weight(known)
    }
}

/// Converts and checks the `value` of a cell. A unit in the cell comes before the `verdict` on its column.
pub(crate) fn check(analyte: Analyte, value: Value, cell: &Cell<'_>, verdict: &Verdict) -> Option<Checked> {
    let set_aside = |why, warning| Some(Checked::new(Err(why), Some(warning)));
    let text = || quoted(&cell.text());
    let is_fraction = analyte.panel() == Panel::Fraction;
    let (mut reading, in_cell) = match value {
        Value::Missing => return None,
        Value::Number(reading, in_cell) => (reading, in_cell),
        Value::Absent if is_fraction => return Some(Checked::ABSENT),
        Value::Unusable(Unusable::NoResult) if analyte.panel() == Panel::Other => return None,
        // Instruments write dashes where there is no peak.
        Value::Unusable(Unusable::NoResult) if is_fraction && matches!(&*cell.text(), "--" | "---") => {
            return None;
        }
        Value::Unusable(why @ Unusable::NoResult) => {
            return set_aside(why, message!(value.no_result, analyte, text = text()));
        }
        Value::Unusable(why @ Unusable::Present) => {
            return set_aside(why, message!(value.no_amount, analyte, text = text()));
        }
        Value::Absent | Value::Unusable(_) => {
            return set_aside(Unusable::Unreadable, message!(value.not_a_number, analyte, text = text()));
        }
    };
    let mut warning = None;
    let unit = match verdict {
        _ if !in_cell.is_empty() => match Unit::parse(analyte, &in_cell) {
            Some(unit) => unit,
            None => {
                return set_aside(
                    Unusable::Unreadable,
                    message!(value.unknown_unit_in_cell, analyte, text = text()),
                );
            }
        },
        Verdict::Stated(unit) | Verdict::Inferred(unit) => *unit,
        Verdict::Corrected { unit, label } => {
            warning =
                Some(message!(value.mislabeled, analyte, label = quoted(label), unit = unit.to_string()));
            *unit
        }
        Verdict::Undecided => {
            return set_aside(Unusable::Unreadable, message!(value.no_unit, analyte, text = text()));
        }
        Verdict::Unknown(label) => {
            return set_aside(
                Unusable::Unreadable,
                message!(value.unknown_unit, analyte, text = text(), label = quoted(label)),
            );
        }
    };
    reading.value = unit.convert(reading.value);
    let is_exact = reading.bound == Bound::Exact;
    if reading.value < 0.0 || (is_exact && !is_possible(analyte, reading.value)) {
        return set_aside(
            Unusable::Unreadable,
            message!(value.impossible, analyte, text = text(), unit = unit.to_string()),
        );
    }
    if reading.flag == Some(Flag::Suspect) && analyte.panel() != Panel::Other {
        warning = Some(message!(value.doubtful, analyte));
    } else if !is_exact && !is_fraction {
        warning = Some(message!(value.bound, analyte, bound = reading.to_string(), unit = analyte.unit()));
    }
    Some(Checked::new(Ok(reading), warning))
}
