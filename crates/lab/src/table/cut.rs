//! The last sample of a file that may have been cut short.

use hemalens_table::read::{Rows, Sign, cut_off, has_few_decimals};
use hemalens_wording::message;

use super::mapping::Mapping;
use super::results::ResultColumn;
use crate::dictionary::Meaning;
use crate::field::Field;
use crate::{Analyte, Panel, Result, Sample, quoted};

/// `samples` are those of the rows from the `first`.
#[inline]
pub(super) fn doubt_wide(rows: &Rows, first: usize, results: &[ResultColumn], samples: &mut [Sample]) {
    let Some(end) = rows.open_end().filter(|_| first + samples.len() == rows.len()) else { return };
    let is_short = end.sign == Sign::FewDecimals
        && results.iter().any(|result| result.column == end.column && result.analyte.panel() != Panel::Other);
    samples.last_mut().into_iter().for_each(|sample| doubt(rows, is_short, sample));
}

/// Refuses a cut table whose lost rows may be of people who have other rows, here or in another file.
pub(crate) fn refuse(rows: &Rows) -> Result<()> {
    match rows.open_end() {
        Some(end) if end.sign == Sign::Certain => Err(cut_off(rows.row(rows.len() - 1).line)),
        _ => Ok(()),
    }
}

/// `meaning` is that of the last row's test.
pub(super) fn doubt_long(rows: &Rows, mapping: &Mapping, meaning: Option<&Meaning>, sample: &mut Sample) {
    let Some(end) = rows.open_end() else { return };
    let last = rows.row(rows.len() - 1);
    let number = last.text(end.column);
    let is_short = |analyte: Analyte| {
        let same_test = rows
            .iter()
            .take(rows.len() - 1)
            .filter(|row| mapping.columns(Field::Test).all(|column| row.text(column) == last.text(column)));
        // Alone of its kind: these have a decimal, unless they are nothing or in a smaller unit.
        let lacks_decimal = || {
            let has_one = analyte.panel() == Panel::Fraction || matches!(analyte, Analyte::Hb | Analyte::Rbc);
            has_one && number.parse::<u8>().is_ok_and(|whole| (1..26).contains(&whole))
        };
        has_few_decimals(number, same_test.map(|row| row.text(end.column))).unwrap_or_else(lacks_decimal)
    };
    let is_value = mapping.columns(Field::Value).any(|column| column == end.column);
    let is_short = is_value
        && matches!(meaning, Some(Meaning::Result(named)) if named.analyte.panel() != Panel::Other && is_short(named.analyte));
    doubt(rows, is_short, sample);
}

/// `is_short` is whether the last number is a result with too few decimals.
pub(crate) fn doubt(rows: &Rows, is_short: bool, sample: &mut Sample) {
    match rows.open_end() {
        Some(end) if end.sign == Sign::Certain => sample.doubts.raise(message!(doubt.cut_row)),
        Some(end) if is_short => {
            let text = quoted(rows.row(rows.len() - 1).text(end.column));
            sample.doubts.raise(message!(doubt.cut_number, text));
        }
        _ => {}
    }
}
