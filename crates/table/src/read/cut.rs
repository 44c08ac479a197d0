//! A file of text that may have been cut short in its last row.

use super::rows::{Row, Rows};
use crate::{Cell, Error, Result};

/// Stands for a number that lost its end. That is not an empty cell.
const CUT: &str = "#CUT";

/// The last cell of a file that stops without a line end, or within quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpenEnd {
    pub column: usize,
    pub sign: Sign,
}

/// What speaks for a cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// An open quote, missing cells or a bare decimal mark. A number there is already set aside.
    Certain,
    /// A number with fewer decimals than the others of its column.
    FewDecimals,
    /// Nothing, unless the column mixes several kinds of numbers.
    None,
}

/// Judges the last of the `rows`, in a table of `width` columns that starts with the rows `above`.
pub(super) fn mark<'a>(
    rows: &mut Rows,
    above: impl Iterator<Item = Row<'a>>,
    width: usize,
    is_in_quotes: bool,
) {
    let Some(last) = rows.last() else { return };
    let column = last.cell_count().saturating_sub(1);
    let (text, first_line) = (last.text(column), rows.row(0).line);
    let above: Vec<_> = above.filter(|row| row.line < first_line).collect();
    let others = || rows.iter().take(rows.len() - 1).chain(above.iter().copied());
    // Some programs leave out the empty cells at the end of every row.
    let lacks_cells = last.cell_count() < width
        && 20 * others().filter(|row| row.cell_count() < width).count() <= others().count();
    let sign = if is_in_quotes || lacks_cells || ends_in_mark(text) {
        Sign::Certain
    } else if has_few_decimals(text, others().map(|row| row.text(column))) == Some(true) {
        Sign::FewDecimals
    } else {
        Sign::None
    };
    if sign == Sign::Certain {
        let mut cells: Vec<_> = last.texts().map(|text| Cell::from(text.to_owned())).collect();
        if column > 0 && text.starts_with(|c: char| c.is_ascii_digit()) {
            cells[column] = CUT.into();
        }
        cells.resize(width.max(cells.len()), Cell::Empty);
        let line = last.line;
        rows.pop();
        rows.push(line, cells);
    }
    rows.open_end = Some(OpenEnd { column, sign });
}

/// A table with a column for each sample loses something of all of them to a cut.
pub(super) fn refuse(rows: &Rows, is_in_quotes: bool) -> Result<()> {
    let Some(last) = rows.last() else { return Ok(()) };
    let lacks_cells = rows.iter().any(|row| row.width() > last.cell_count());
    let is_cut = is_in_quotes || lacks_cells || ends_in_mark(last.text(last.cell_count().saturating_sub(1)));
    if is_cut { Err(cut_off(last.line)) } else { Ok(()) }
}

/// For a cut that may have taken results of people other than the last.
pub fn cut_off(line: usize) -> Error {
    Error::invalid("the file seems cut off here; export it again or, if it is whole, end this line")
        .at_row(line)
}

fn ends_in_mark(text: &str) -> bool {
    text.strip_suffix(['.', ',']).is_some_and(|digits| decimals(digits) == Some(0))
}

/// Whether hardly any of the `others` is as short after its decimal mark. None without numbers to compare.
pub fn has_few_decimals<'a>(number: &str, others: impl Iterator<Item = &'a str>) -> Option<bool> {
    let own = decimals(number)?;
    let others: Vec<_> = others.filter_map(decimals).collect();
    // A spreadsheet drops the last zero of one number in ten.
    (!others.is_empty()).then(|| 25 * others.iter().filter(|other| **other <= own).count() < others.len())
}

fn decimals(number: &str) -> Option<usize> {
    let (whole, fraction) = number.split_once(['.', ',']).unwrap_or((number, ""));
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    (!whole.is_empty() && is_digits(whole) && is_digits(fraction)).then_some(fraction.len())
}
