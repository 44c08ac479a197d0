//! What each column was read as.

use hemalens_table::read::Layout;

use super::mapping::Mapping;
use super::results::ResultColumn;
use crate::unit::Verdict;
use crate::{ColumnSummary, Standing};

pub(crate) fn column_summaries(
    layout: &Layout,
    mapping: &Mapping,
    results: &[ResultColumn],
) -> Vec<ColumnSummary> {
    let unread = |header: &String| ColumnSummary {
        header: header.clone(),
        standing: Standing::Unread,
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
        .iter_mut()
        .filter(|column| column.field.is_some())
        .for_each(|column| column.standing = Standing::Read);
    columns
}
