//! What pandas writes of a frame outside its columns' values, and without which they would be misread.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array};
use arrow_cast::cast;
use arrow_schema::{DataType, Field, Schema};
use serde_json::Value;

use super::header::Catalog;
use super::levels;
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

/// A header of several levels is written as `('HPLC', 'HbA2', '%')`, and is read as a sheet's would be.
pub(super) fn headers<'a>(names: impl Iterator<Item = &'a str>, catalog: &dyn Catalog) -> Vec<String> {
    let names: Vec<_> = names.map(str::trim).collect();
    let stack = |name: &&'a str| -> Vec<&'a str> {
        let tuple = name.strip_prefix('(').and_then(|name| name.strip_suffix(')'));
        let Some(tuple) = tuple.filter(|it| it.starts_with(['\'', '"'])) else { return vec![name] };
        let levels = tuple.split(", ").map(|level| level.trim_matches(['\'', '"', ' ']));
        levels.filter(|level| !level.starts_with("Unnamed: ")).collect()
    };
    let stacks: Vec<_> = names.iter().map(stack).collect();
    if stacks.iter().zip(&names).all(|(stack, name)| *stack == [*name]) {
        return names.into_iter().map(str::to_owned).collect();
    }
    let header = |((name, unit), written): ((String, String), &str)| match (name.as_str(), unit.as_str()) {
        ("", _) => written.to_owned(),
        (_, "") => name,
        _ => format!("{name} ({unit})"),
    };
    levels::names(&stacks, catalog).into_iter().zip(names).map(header).collect()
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
