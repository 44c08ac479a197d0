//! One cell of text as one feature's columns.

use hemalens_lab::parse::{self, NumberStyle};
use hemalens_lab::{Bound, Reading};
use hemalens_learn::LARGEST_VALUE;
use ndarray::ArrayView1;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::levels::{folded, items};
use crate::{Feature, Kind};

/// Why a cell that is not empty gave no exact value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flaw {
    /// Words, or a number that nobody can have.
    Unusable,
    /// A bound such as `<5`. Its limit is used, since imputing would make it normal.
    Bound,
    /// A category that training had in too few rows, or never.
    Unseen,
}

impl Flaw {
    /// Completes a sentence that starts with the column and the value.
    pub fn consequence(self) -> &'static str {
        match self {
            Self::Unusable => "is not a possible value and counts as missing",
            Self::Bound => "is only a bound, and its limit is used",
            Self::Unseen => "is a category that is unknown to the model and counts as missing",
        }
    }
}

/// Statistics packages have no empty cell, so their users type a row of nines.
fn is_nines(value: f64) -> bool {
    value == -9.0 || [99.0, 999.0, 9999.0, 99_999.0, 999_999.0].contains(&value.abs())
}

fn stands_for_missing(value: f64, [low, high]: [f64; 2]) -> bool {
    let reach = 2.0 * (high - low);
    is_nines(value)
        && high > low
        && (value > high + reach || value < if low < 0.0 { low - reach } else { 0.0 })
}

/// The range of a column's other values, if it has a code for missing that lies far outside them.
pub(super) fn range_without_codes(values: ArrayView1<f64>) -> Option<[f64; 2]> {
    let others = values.iter().filter(|&&value| !is_nines(value));
    let range = others.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], &x| [low.min(x), high.max(x)]);
    values.iter().any(|&value| stands_for_missing(value, range)).then_some(range)
}

/// Reads the cells of a feature that is found by name.
pub(crate) struct CellReader<'a> {
    feature: &'a Feature,
    style: NumberStyle,
    positions: FxHashMap<String, usize>,
}

impl<'a> CellReader<'a> {
    pub fn new(feature: &'a Feature, style: NumberStyle) -> Self {
        let positions = feature.levels().into_iter().map(folded).zip(0..).collect();
        Self { feature, style, positions }
    }

    /// Fills `out`, which starts as missing.
    pub fn read(&self, cell: &str, out: &mut [f64]) -> Option<Flaw> {
        if parse::is_missing(cell) {
            return None;
        }
        let position = |text| self.positions.get(&folded(text)).copied();
        match self.feature.kind {
            Kind::YesNo => {
                let Some(answer) = parse::yes_no(cell) else { return Some(Flaw::Unseen) };
                out[0] = f64::from(answer);
            }
            Kind::Codes { .. } => {
                let Some(level) = position(cell) else { return Some(Flaw::Unseen) };
                out[0] = level as f64;
            }
            Kind::Category { .. } => {
                let Some(level) = position(cell) else { return Some(Flaw::Unseen) };
                out.fill(0.0);
                out[level] = 1.0;
            }
            Kind::List { .. } => {
                let known: Vec<usize> = items(cell).filter_map(position).collect();
                if !known.is_empty() {
                    out.fill(0.0);
                    known.iter().for_each(|&level| out[level] = 1.0);
                }
                return (known.len() < items(cell).count()).then_some(Flaw::Unseen);
            }
            _ => {
                let is_code =
                    |value| self.feature.range.is_some_and(|usual| stands_for_missing(value, usual));
                let is_possible =
                    |found: &Reading| found.value.abs() <= LARGEST_VALUE && !is_code(found.value);
                let Some(reading) = self.style.reading(cell).filter(is_possible) else {
                    return Some(Flaw::Unusable);
                };
                out[0] = reading.value;
                return (reading.bound != Bound::Exact).then_some(Flaw::Bound);
            }
        }
        None
    }
}
