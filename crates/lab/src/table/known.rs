//! A whole table as the catalog knows it: its columns, and its rows as samples.

use std::ops::Range;

use super::late::Late;
use super::mapping::{self, Mapping};
use super::summary::column_summaries;
use super::wide::{Plan, SLICE};
use crate::field::Field;
use crate::{ColumnSummary, Needs, ReadOptions, Result, Sample, Table};

/// Reads any row of a table as a stream of its samples would, whether or not it holds a blood count.
pub struct TableSamples<'a> {
    table: &'a Table,
    plan: Plan,
    pub columns: Vec<ColumnSummary>,
}

impl<'a> TableSamples<'a> {
    pub fn new(table: &'a Table, options: &ReadOptions) -> Result<Self> {
        let (layout, first) = (table.layout(), table.first_rows());
        let planned = Mapping::new(layout, &first, options).and_then(|mut mapping| {
            mapping.ignore(&options.needs.ignored);
            let mut late =
                (first.len() < table.row_count()).then(|| Late::new(&mapping, &first, options)).flatten();
            late.as_mut().map(|late| late.scan(table.rows(), first.len()));
            let evidence = late.as_ref().map_or(&first, |late| &late.evidence);
            let plan = Plan::new(&mapping, layout, evidence, options, &mut Vec::new())?;
            Ok(Self { table, columns: column_summaries(layout, &mapping, &plan.results, &[]), plan })
        });
        planned.map_err(|error| error.in_file(table.name()))
    }

    /// Visits each of these rows in order, with its number.
    #[inline]
    pub fn for_each(&self, rows: Range<usize>, mut visit: impl FnMut(usize, &Sample)) {
        let mut samples = Vec::new();
        for first in rows.clone().step_by(SLICE) {
            samples.resize_with(SLICE.min(rows.end - first), Sample::default);
            self.plan.fill(self.table.rows(), first, 0, &mut samples);
            (first..).zip(&samples).for_each(|(row, sample)| visit(row, sample));
        }
    }
}

pub trait KnownColumns {
    /// The column that holds a field, by its key in [`field_keys`](crate::field_keys).
    /// A serial number serves as `id` where there is no other.
    fn field(&self, key: &str, options: &ReadOptions) -> Result<Option<usize>>;

    /// The columns that hold analytes, in the table's order.
    fn analytes(&self, options: &ReadOptions) -> Result<Vec<ColumnSummary>>;
}

impl KnownColumns for Table {
    fn field(&self, key: &str, options: &ReadOptions) -> Result<Option<usize>> {
        mapping::find_field(self.layout(), self.rows(), key, options)
            .map_err(|error| error.in_file(self.name()))
    }

    fn analytes(&self, options: &ReadOptions) -> Result<Vec<ColumnSummary>> {
        let needs =
            Needs { ignored: Field::ALL.iter().map(|field| field.key()).collect(), ..Needs::default() };
        let columns = TableSamples::new(self, &ReadOptions { needs, ..options.clone() })?.columns;
        Ok(columns.into_iter().filter(|column| column.field.is_some()).collect())
    }
}
