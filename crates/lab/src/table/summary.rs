//! What each column was read as.

use hemalens_table::read::Layout;

use super::mapping::Mapping;
use super::results::ResultColumn;
use super::watch::Other;
use crate::unit::Verdict;
use crate::{ColumnSummary, Standing};

pub(crate) fn column_summaries(
    layout: &Layout,
    mapping: &Mapping,
    results: &[ResultColumn],
    others: &[Other],
) -> Vec<ColumnSummary> {
    let mut columns: Vec<_> =
        layout.headers.iter().map(|header| ColumnSummary::new(header, Standing::Unread, None)).collect();
    let mut settle = |column: usize, standing, field| {
        (columns[column].standing, columns[column].field) = (standing, field)
    };
    for other in others {
        match other {
            Other::Watched(watched) => {
                settle(watched.column, watched.standing(mapping), watched.unread.subject.key())
            }
            Other::Ignored(column) => settle(*column, Standing::Irrelevant, None),
            Other::Used(column) => settle(*column, Standing::Read, None),
        }
    }
    mapping.fields.iter().for_each(|found| settle(found.column, Standing::Read, Some(found.field.key())));
    results.iter().for_each(|result| settle(result.column, Standing::Read, Some(result.analyte.key())));
    for result in results {
        let column = &mut columns[result.column];
        column.unit = result.verdict.unit().map(|unit| unit.to_string());
        column.unit_inferred = !matches!(result.verdict, Verdict::Stated(_));
    }
    columns
}
