//! The account of an input: each column, test and comment is read, known to be irrelevant, or unread.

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
    /// Every kind of test in a long table or in messages, with its name as the header.
    pub tests: Vec<ColumnSummary>,
    pub comments: Comments,
    /// What was inferred or left out on purpose.
    pub notes: Vec<Note>,
    /// Damaged messages, where results may be lost. Always show these.
    pub problems: Vec<String>,
}

impl FileSummary {
    /// With nothing in it yet.
    pub fn new(name: &str, format: FileFormat) -> Self {
        let (sheet, sheets, columns, tests, comments, notes, problems) = Default::default();
        Self { name: name.to_owned(), format, sheet, sheets, columns, tests, comments, notes, problems }
    }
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
    pub standing: Standing,
    /// The key of the field that it was read as, as in [`ReadOptions::columns`](crate::ReadOptions::columns).
    pub field: Option<&'static str>,
    /// The unit that its numbers were taken to be in.
    pub unit: Option<String>,
    pub unit_inferred: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// As a field, or as comments.
    Read,
    /// Known to have no bearing on the result, or settled as such.
    Irrelevant,
    /// Not understood. It holds back each sample whose result it could change.
    Unread,
}

/// How many comments there were.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Comments {
    pub routine: usize,
    /// Each of these raised a doubt on its sample.
    pub doubtful: usize,
}

impl ColumnSummary {
    pub fn new(header: &str, standing: Standing, field: Option<&'static str>) -> Self {
        Self { header: header.to_owned(), standing, field, unit: None, unit_inferred: false }
    }
}

/// What one report adds to its file's account.
#[derive(Clone, Debug, Default)]
pub(crate) struct Entries {
    /// Those that no report before it had.
    pub tests: Vec<ColumnSummary>,
    pub comments: Comments,
}

impl FileSummary {
    pub(crate) fn enter(&mut self, entries: &Entries) {
        self.tests.extend_from_slice(&entries.tests);
        self.comments.routine += entries.comments.routine;
        self.comments.doubtful += entries.comments.doubtful;
    }
}
