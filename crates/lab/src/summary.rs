//! How the inputs were understood, for the user to check and correct.

use hemalens_table::Note;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FileSummary {
    pub name: String,
    pub format: FileFormat,
    /// The sheet that was read, and all that the workbook has.
    pub sheet: Option<String>,
    pub sheets: Vec<String>,
    /// Every column of a table; none for messages.
    pub columns: Vec<ColumnSummary>,
    /// What was inferred or left out on purpose.
    pub notes: Vec<Note>,
    /// Damaged messages, where results may be lost. Always show these.
    pub problems: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FileFormat {
    /// One row per sample.
    WideTable,
    /// One row per test.
    LongTable,
    Hl7,
    Astm,
    Fhir,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnSummary {
    pub header: String,
    /// The key of the field that it was read as, as in [`ReadOptions::columns`](crate::ReadOptions::columns).
    pub field: Option<&'static str>,
    /// The unit that its numbers were taken to be in.
    pub unit: Option<String>,
    pub unit_inferred: bool,
}
