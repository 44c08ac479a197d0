//! The blank work-up.

use std::io;

use hemalens_table::{Cell, Kind, RowWriter, Schema};

use super::topic::columns;

pub struct Template;

impl Template {
    pub fn schema() -> Schema {
        columns().iter().map(|column| (column.key.as_str(), Kind::Text)).collect()
    }

    /// Writes the one row that explains each column. The reader passes over it.
    pub fn write(out: &mut dyn RowWriter) -> io::Result<()> {
        out.extend(&mut std::iter::once(
            columns().iter().map(|column| Cell::from(column.explanation())).collect(),
        ))
    }

    /// Whether a cell is from that row, whichever of its columns were kept.
    pub(crate) fn explains(text: &str) -> bool {
        text.contains(": ") && columns().iter().any(|column| text.ends_with(&column.help))
    }
}
