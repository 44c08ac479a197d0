//! The columns of a table that hold reference ranges.

use hemalens_table::parse::{name_key, words};
use rustc_hash::FxHashMap;

use crate::hemostasis::ranged_test;
use crate::naming::split_brackets;
use crate::table::mapping::Mapping;
use crate::{ReadOptions, Table};

#[derive(Default)]
pub(super) struct Ranges {
    /// Of a long table's results: the whole range, or its lower and upper limits.
    whole: Option<usize>,
    limits: [Option<usize>; 2],
    /// From a column, such as `INR`, to that of its ranges, such as `INR range`.
    by_column: FxHashMap<usize, usize>,
    all: Vec<usize>,
}

impl Ranges {
    pub fn of(table: &Table, mapping: &Mapping, options: &ReadOptions) -> Self {
        let (mut ranges, headers) = (Self::default(), table.headers());
        let stems: FxHashMap<_, _> = headers
            .iter()
            .enumerate()
            .map(|(column, header)| (name_key(&split_brackets(header).0), column))
            .collect();
        let is_free = |column: &usize| {
            mapping.fields.iter().all(|found| found.column != *column)
                && !options.profile.ignores(&headers[*column])
        };
        for column in (0..headers.len()).filter(is_free) {
            let says = |sides: &[&str]| words(&headers[column]).any(|word| sides.contains(&word.as_str()));
            let side = [says(&["low", "lower", "min", "lln"]), says(&["high", "upper", "max", "uln"])];
            let Some(test) = ranged_test(&headers[column]) else { continue };
            let is_new = match (
                stems.get(&name_key(&test)).filter(|_| !test.is_empty()),
                side.iter().position(|is| *is),
            ) {
                (Some(&ranged), _) => ranges.by_column.insert(ranged, column).is_none(),
                _ if !mapping.is_long => false,
                (_, Some(side)) => *ranges.limits[side].get_or_insert(column) == column,
                (_, None) => *ranges.whole.get_or_insert(column) == column,
            };
            ranges.all.extend(is_new.then_some(column));
        }
        ranges
    }

    pub fn has(&self, column: usize) -> bool {
        self.all.contains(&column)
    }

    pub fn of_column(&self, column: usize) -> Option<usize> {
        self.by_column.get(&column).copied()
    }

    pub fn of_row(&self, table: &Table, row: usize) -> Option<String> {
        let text =
            |column: Option<usize>| column.map(|at| table.text(row, at)).filter(|text| !text.is_empty());
        match self.limits.map(text) {
            [None, None] => text(self.whole).map(str::to_owned),
            [low, high] => Some(format!("{}-{}", low.unwrap_or(""), high.unwrap_or(""))),
        }
    }
}
