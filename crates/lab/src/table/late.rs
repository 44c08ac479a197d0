//! What a long file's first rows leave unsettled, and the later rows that settle it.
//!
//! Units, decimal marks and the order of dates are inferred from the evidence: the first rows, and each later row
//! that shows something new. Only unsettled columns are watched, so a clean file costs next to nothing.

use hemalens_table::Cell;
use hemalens_table::parse::{DateStyle, NumberStyle};
use hemalens_table::read::{Row, Rows};

use super::mapping::Mapping;
use super::people::dated_columns;
use crate::field::Field;
use crate::{Analyte, Panel, ReadOptions};

/// This many values settle a column. Among the first rows they would be over one in a hundred.
const ENOUGH: usize = 64;

#[derive(Clone)]
pub(crate) struct Late {
    pub evidence: Rows,
    /// What the evidence shows.
    pub dates: DateStyle,
    /// Whether some value is read in a way that a later row may overturn.
    pub is_at_risk: bool,
    dated: Vec<usize>,
    watches: Vec<Watch>,
}

#[derive(Clone)]
struct Watch {
    column: usize,
    wanted: Wanted,
    left: usize,
}

#[derive(Clone, Copy)]
enum Wanted {
    /// A number above this.
    Above(f64),
    DecimalMark,
}

impl Wanted {
    #[inline]
    fn is_in(self, cell: Cell<'_>) -> bool {
        match (self, &cell) {
            (Self::Above(least), Cell::Number(number)) => *number > least,
            (Self::Above(least), Cell::Text(text)) => {
                !text.starts_with(|c: char| c.is_ascii_alphabetic())
                    && NumberStyle::POINT.value(&cell).bare_number() > least
            }
            (Self::DecimalMark, Cell::Text(text)) => has_mark(text) && shows_mark([&cell]),
            _ => false,
        }
    }
}

fn has_mark(text: &str) -> bool {
    text.bytes().any(|byte| matches!(byte, b'.' | b','))
}

fn shows_mark<'a>(cells: impl IntoIterator<Item = impl Into<Cell<'a>>>) -> bool {
    NumberStyle::of(cells) != NumberStyle::default()
}

impl Late {
    /// None if the `first` rows leave nothing to watch.
    pub fn new(mapping: &Mapping, first: &Rows, options: &ReadOptions) -> Option<Self> {
        let count = |column, wanted: Wanted| {
            first.cells(column).filter(|cell| wanted.is_in(cell.clone())).take(ENOUGH).count()
        };
        let is_fraction = |analyte: Analyte| analyte.panel() == Panel::Fraction;
        // HbA2 and HbA tell whether all fractions are percentages.
        let leading = || {
            mapping.analytes.iter().filter(|(_, named)| matches!(named.analyte, Analyte::Hba2 | Analyte::Hba))
        };
        let are_percentages = leading().next().is_none()
            || leading().any(|(column, _)| count(*column, Wanted::Above(1.0)) == ENOUGH);

        let (mut watches, mut is_at_risk) = (Vec::new(), false);
        let mut watch = |column, wanted, has_values| {
            let left = ENOUGH - count(column, wanted);
            is_at_risk |= left > 0 && has_values;
            watches.extend((left > 0).then_some(Watch { column, wanted, left }));
        };
        for (column, named) in &mapping.analytes {
            let is_stated = matches!(options.unit_under(named.analyte, &named.unit), Ok(Some(_)));
            if is_stated || (is_fraction(named.analyte) && are_percentages) {
                continue;
            }
            let has_values = count(*column, Wanted::Above(0.0)) > 0;
            watch(*column, Wanted::Above(0.0), has_values);
            if is_fraction(named.analyte) {
                watch(*column, Wanted::Above(1.0), has_values);
            }
        }
        let numeric = mapping.analytes.iter().map(|(column, _)| *column).chain(mapping.columns(Field::Value));
        let written: Vec<_> = numeric.filter(|column| first.numbers(*column).is_none()).collect();
        let shown = |column: usize| first.cells(column).any(|cell| Wanted::DecimalMark.is_in(cell));
        let unshown: Vec<_> = written.iter().copied().filter(|column| !shown(*column)).collect();
        for &column in &unshown {
            // A column of whole numbers follows the table.
            let has_doubtful =
                first.cells(column).any(|cell| matches!(&cell, Cell::Text(text) if has_mark(text)));
            if has_doubtful || unshown.len() == written.len() {
                watch(column, Wanted::DecimalMark, has_doubtful);
            }
        }

        let dated: Vec<_> =
            dated_columns(mapping).filter(|column| first.numbers(*column).is_none()).collect();
        let dates = DateStyle::of(dated.iter().flat_map(|column| first.cells(*column)));
        let is_open = |text: &str| matches!(DateStyle::default().moment(text), Err(error) if error != hemalens_table::parse::DateError::Unreadable);
        let depends_on_order = || {
            dates != DateStyle::default()
                || dated.iter().any(|column| first.texts(*column).take(200).any(is_open))
        };
        is_at_risk |= options.dates.is_none() && depends_on_order();
        (!watches.is_empty() || !dated.is_empty()).then(|| Self {
            evidence: first.clone(),
            dates,
            is_at_risk,
            dated,
            watches,
        })
    }

    /// Takes in the rows after the first `seen`, and says whether any showed something new.
    pub fn scan(&mut self, rows: &Rows, seen: usize) -> bool {
        let (mut telling, mut empty) = (Vec::new(), None);
        for Watch { column, wanted, left } in &mut self.watches {
            if empty == Some(*column) && matches!(wanted, Wanted::Above(_)) {
                continue;
            }
            let before = telling.len();
            match (rows.numbers(*column), *wanted) {
                (Some(numbers), Wanted::Above(least)) => {
                    telling.extend((seen..numbers.len()).filter(|at| numbers[*at] > least).take(*left))
                }
                _ => telling.extend(
                    (seen..rows.len()).filter(|at| wanted.is_in(rows.row(*at).cell(*column))).take(*left),
                ),
            }
            *left -= telling.len() - before;
            empty = (telling.len() == before && matches!(wanted, Wanted::Above(0.0))).then_some(*column);
        }
        self.watches.retain(|watch| watch.left > 0);
        for &column in &self.dated {
            for at in seen..rows.len() {
                let before = self.dates;
                self.dates.see(rows.row(at).text(column));
                telling.extend((self.dates != before).then_some(at));
            }
        }
        telling.sort_unstable();
        telling.dedup();
        self.is_at_risk |= !telling.is_empty();
        telling.iter().for_each(|at| self.evidence.append(rows.row(*at)));
        !telling.is_empty()
    }

    pub fn is_settled(&self) -> bool {
        self.watches.is_empty() && self.dated.is_empty()
    }

    /// Whether a row up to this line has a number in the column.
    pub fn has_value(&self, column: usize, line: usize) -> bool {
        let has = |row: Row<'_>| row.line <= line && Wanted::Above(0.0).is_in(row.cell(column));
        self.evidence.iter().any(has)
    }
}
