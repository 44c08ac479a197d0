//! Tables whose rows name their own tests, in pairs of columns such as `Fraction name 2` and `Fraction % 2`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::header::{Catalog, DEPTH, Subject};
use super::layout::Layout;
use super::rows::{Row, Rows};
use super::sheet::check_size;
use super::transposed::MOST_ROWS;
use crate::parse::{is_missing, is_number};
use crate::{Cell, Error, Result};

pub(super) struct NamedValues {
    pairs: Vec<Pair>,
}

struct Pair {
    name: usize,
    value: usize,
    unit: Option<usize>,
}

/// The columns whose headers differ only by a number, with what they have in common.
fn series(headers: &[String]) -> Vec<(String, Vec<usize>)> {
    let mut found = FxHashMap::<String, Vec<usize>>::default();
    for (at, header) in headers.iter().enumerate() {
        let stem = header.to_lowercase().replace(|c: char| !c.is_alphabetic() && !"%/".contains(c), "");
        found.entry(stem).or_default().push(at);
    }
    let mut found: Vec<_> = found.into_iter().filter(|(_, columns)| columns.len() > 1).collect();
    found.sort_by_key(|(_, columns)| columns[0]);
    found
}

impl NamedValues {
    /// The columns are known by their cells: one series names results, and one as long holds numbers.
    pub fn of<'a>(
        headers: &[String],
        top: impl Iterator<Item = Row<'a>>,
        catalog: &dyn Catalog,
    ) -> Option<Self> {
        let series = Some(series(headers)).filter(|series| series.len() > 1)?;
        let top = Vec::from_iter(top.take(DEPTH));
        let cells = |columns: &[usize]| -> Vec<&str> {
            let all = top.iter().flat_map(|row| columns.iter().take(DEPTH).map(|column| row.text(*column)));
            all.filter(|cell| !is_missing(cell)).collect()
        };
        let holds_numbers = |columns: &[usize]| {
            let cells = cells(columns);
            2 * cells.iter().filter(|cell| is_number(**cell)).count() > cells.len()
        };
        let (_, names) = series.iter().take(DEPTH).find(|(_, columns)| {
            let distinct = FxHashSet::from_iter(cells(columns));
            let is_result = |name: &&str| catalog.subject(name) == Some(Subject::Result);
            !holds_numbers(columns) && distinct.iter().any(is_result) && distinct.len() > 1
        })?;
        let beside = || series.iter().filter(|(_, columns)| columns.len() == names.len() && columns != names);
        let numeric: Vec<_> = beside().filter(|(_, columns)| holds_numbers(columns)).collect();
        let is = |stem: &str, subject| catalog.subject(stem) == Some(subject);
        let (_, values) = (numeric.iter().find(|(stem, _)| stem.contains('%') || stem.contains("percent")))
            .or_else(|| numeric.iter().find(|(stem, _)| is(stem, Subject::Value)))
            .or(numeric.first().filter(|_| numeric.len() == 1))?;
        let units = beside().find(|(stem, _)| is(stem, Subject::Unit));
        let pair =
            |at: usize| Pair { name: names[at], value: values[at], unit: units.map(|(_, units)| units[at]) };
        Some(Self { pairs: (0..names.len()).map(pair).collect() })
    }

    /// The rows with a column for each test in place of the pairs.
    pub fn spread(&self, rows: &Rows, layout: &mut Layout) -> Result<Rows> {
        let paired: FxHashSet<_> = self
            .pairs
            .iter()
            .flat_map(|pair| [Some(pair.name), Some(pair.value), pair.unit])
            .flatten()
            .collect();
        let kept: Vec<_> = (0..layout.headers.len()).filter(|column| !paired.contains(column)).collect();
        let mut columns: Vec<_> =
            kept.iter().map(|at| (layout.headers[*at].clone(), layout.unit(*at).to_owned())).collect();
        let (mut places, mut spread) = (FxHashMap::default(), Rows::default());
        for row in rows.iter() {
            let mut cells: Vec<_> = kept.iter().map(|column| row.cell(*column)).collect();
            let mut counts = FxHashMap::<String, usize>::default();
            for pair in &self.pairs {
                let (name, value) = match (row.text(pair.name), row.cell(pair.value)) {
                    (name, value) if is_missing(name) && value.is_missing() => continue,
                    (name, value) if is_missing(name) => ("Unknown peak", value),
                    (name, value) if value.is_empty() => (name, "present".into()),
                    both => both,
                };
                let unit = match pair.unit {
                    Some(column) => row.text(column),
                    None if layout.headers[pair.value].contains('%') => "%",
                    None => layout.unit(pair.value),
                };
                // A name that a row has twice is of two peaks.
                let key = format!("{name}\n{unit}").to_lowercase().replace(' ', "");
                let count = *counts.entry(key.clone()).and_modify(|count| *count += 1).or_default();
                let place = *places.entry((key, count)).or_insert_with(|| {
                    columns.push((name.to_owned(), unit.to_owned()));
                    columns.len() - 1
                });
                cells.resize(cells.len().max(place + 1), Cell::Empty);
                cells[place] = value;
            }
            if places.len() > MOST_ROWS {
                let problem = format!("its pairs of columns name more tests than the limit of {MOST_ROWS}");
                return Err(Error::too_large(problem).at_row(row.line));
            }
            spread.push(row.line, cells);
            check_size(&spread)?;
        }
        (layout.headers, layout.units) = columns.into_iter().unzip();
        layout.notes.push("each pair of columns was read as a test and its result".into());
        Ok(spread)
    }
}
