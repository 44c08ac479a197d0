//! What pandas writes of a frame outside its columns' values, and without which they would be misread.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array};
use arrow_cast::cast;
use arrow_schema::{DataType, Field, Schema};
use serde_json::Value;

use super::header::Catalog;
use super::values::unreadable;

/// A named index of evenly spaced numbers, such as sample ids, which is saved as its two ends.
pub(super) struct RangeIndex {
    pub name: String,
    start: i64,
    step: i64,
    stop: i64,
}

impl RangeIndex {
    pub fn of(schema: &Schema) -> Option<Self> {
        let about: Value = serde_json::from_str(schema.metadata().get("pandas")?).ok()?;
        let index = &about["index_columns"][0];
        let [start, step, stop] = ["start", "step", "stop"].map(|key| index[key].as_i64());
        let name = index["name"].as_str().filter(|name| schema.index_of(name).is_err())?.to_owned();
        Some(Self { name, start: start?, step: step?, stop: stop? })
    }

    fn at(&self, row: usize) -> i64 {
        self.start.saturating_add(self.step.saturating_mul(row as i64))
    }

    /// A program that drops rows may leave the index as it was.
    pub fn fits(&self, rows: usize) -> bool {
        let is_within = |row| self.stop.cmp(&self.at(row)) == self.step.cmp(&0);
        !is_within(rows) && (rows == 0 || is_within(rows - 1))
    }

    pub fn values(&self, rows: std::ops::Range<usize>) -> ArrayRef {
        Arc::new(Int64Array::from_iter_values(rows.map(|row| self.at(row))))
    }
}

/// A header of several levels is written as `('HPLC', 'HbA2', '%')`. The level that is best known names the column.
pub(super) fn header(name: &str, catalog: &dyn Catalog) -> String {
    let Some(levels) = name
        .strip_prefix('(')
        .and_then(|name| name.strip_suffix(')'))
        .filter(|it| it.starts_with(['\'', '"']))
    else {
        return name.trim().to_owned();
    };
    let (units, names): (Vec<_>, Vec<_>) = levels
        .split(", ")
        .map(|level| level.trim_matches(['\'', '"', ' ']))
        .filter(|level| !level.is_empty() && !level.starts_with("Unnamed: "))
        .partition(|level| catalog.weight(level) == 0 && catalog.looks_like_unit(level));
    // A group's heading, such as Patient, must not outweigh the name below it.
    let is_result = |level: &&&str| catalog.names_results(&[level]);
    match (names.iter().rfind(is_result).or(names.last()), units.last()) {
        (Some(name), Some(unit)) => format!("{name} ({unit})"),
        (Some(name), None) => (*name).to_owned(),
        (None, _) => name.to_owned(),
    }
}

/// The numbers under an extension type do not mean themselves: those of a period count from 1970.
pub(super) fn plain(field: &Field, array: &ArrayRef) -> ArrayRef {
    let Some(name) = field.extension_type_name().filter(|_| field.data_type().is_numeric()) else {
        return Arc::clone(array);
    };
    let is_days =
        name == "pandas.period" && field.extension_type_metadata().is_some_and(|it| it.contains("\"D\""));
    let days = is_days.then(|| cast(&cast(array, &DataType::Int32).ok()?, &DataType::Date32).ok()).flatten();
    days.unwrap_or_else(|| Arc::new(unreadable(array)))
}
