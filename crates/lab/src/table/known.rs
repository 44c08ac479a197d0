//! The columns of a whole table that the catalog knows.

use super::mapping::{self, Mapping};
use super::people::PeopleColumns;
use super::results::{AnalyteColumn, ResultColumn};
use crate::field::Field;
use crate::{ReadOptions, Result, Sample, Sex, Table};

pub trait KnownColumns {
    /// The column that holds a field, by its key in [`field_keys`](crate::field_keys).
    /// A serial number serves as `id` where there is no other.
    fn field(&self, key: &str, options: &ReadOptions) -> Result<Option<usize>>;

    /// The columns that hold analytes, in the table's order.
    fn analytes(&self, options: &ReadOptions) -> Result<Vec<AnalyteColumn>>;

    /// The column of ages, and each row's age in years.
    fn ages(&self, options: &ReadOptions) -> Result<Option<(usize, Vec<Option<f64>>)>>;

    /// The column of sex, and each row's sex.
    fn sexes(&self, options: &ReadOptions) -> Result<Option<(usize, Vec<Option<Sex>>)>>;
}

impl KnownColumns for Table {
    fn field(&self, key: &str, options: &ReadOptions) -> Result<Option<usize>> {
        mapping::find_field(self.layout(), self.rows(), key, options)
            .map_err(|error| error.in_file(self.name()))
    }

    fn analytes(&self, options: &ReadOptions) -> Result<Vec<AnalyteColumn>> {
        let first = self.first_rows();
        let columns = Mapping::new(self.layout(), &first, options)
            .and_then(|mapping| ResultColumn::all(&mapping, self.layout(), &first, options));
        let columns = columns.map_err(|error| error.in_file(self.name()))?;
        let mut columns: Vec<_> = columns.iter().map(|column| column.convert(self.rows())).collect();
        // Of several peaks, the first stands for the analyte.
        columns.dedup_by_key(|column| column.analyte);
        columns.sort_by_key(|column| column.column);
        Ok(columns)
    }

    fn ages(&self, options: &ReadOptions) -> Result<Option<(usize, Vec<Option<f64>>)>> {
        personal(self, Field::AgeYears, options, |sample| sample.age_years)
    }

    fn sexes(&self, options: &ReadOptions) -> Result<Option<(usize, Vec<Option<Sex>>)>> {
        personal(self, Field::Sex, options, |sample| sample.sex)
    }
}

fn personal<T>(
    table: &Table,
    field: Field,
    options: &ReadOptions,
    get: fn(&Sample) -> T,
) -> Result<Option<(usize, Vec<T>)>> {
    let Some(column) = table.field(field.key(), options)? else { return Ok(None) };
    let mut fields = mapping::field_columns(table.layout(), options);
    fields.retain(|found| found.field == field || found.field == Field::AgeUnit);
    let mapping = Mapping { fields, analytes: Vec::new(), is_long: false };
    let people = PeopleColumns::new(&mapping, table.layout(), table.rows(), options, &mut Vec::new())?;
    let read = |row| {
        let mut sample = Sample::default();
        people.read(row, &mut sample);
        get(&sample)
    };
    Ok(Some((column, table.rows().iter().map(read).collect())))
}
