//! What each column was read as.

use hemalens_table::read::Layout;

use super::mapping::Mapping;
use super::results::ResultColumn;
use crate::ColumnSummary;
use crate::unit::Verdict;

pub(crate) fn column_summaries(
    layout: &Layout,
    mapping: &Mapping,
    results: &[ResultColumn],
) -> Vec<ColumnSummary> {
    let unread = |header: &String| ColumnSummary {
        header: header.clone(),
        field: None,
        unit: None,
        unit_inferred: false,
    };
    let mut columns: Vec<_> = layout.headers.iter().map(unread).collect();
    mapping.fields.iter().for_each(|found| columns[found.column].field = Some(found.field.key()));
    for result in results {
        let column = &mut columns[result.column];
        column.field = Some(result.analyte.key());
        column.unit = result.verdict.unit().map(|unit| unit.to_string());
        column.unit_inferred = !matches!(result.verdict, Verdict::Stated(_));
    }
    columns
}
