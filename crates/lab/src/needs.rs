//! What a model asks of the inputs, beside what the user says about them.

use hemalens_table::Cell;
use hemalens_table::parse::NumberStyle;
use smallvec::SmallVec;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Needs {
    /// Headers of columns whose cells go into [`Sample::extras`](crate::Sample::extras). They may be absent.
    pub extras: Vec<String>,
    /// A field's key, and a header to read as that field where no column is recognized as it.
    pub fallbacks: Vec<(&'static str, String)>,
    /// Keys of fields that a lone wide table need not give, so that their faults stop nothing.
    pub ignored: Vec<&'static str>,
    pub tables: Tables,
    /// The account is wanted, so files with no known test are not refused.
    pub is_survey: bool,
}

/// Which wide tables are taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tables {
    /// Those with blood results, and no column that may be an unread one.
    #[default]
    OfBlood,
    Any,
    /// Any, and no column is read as an analyte.
    WithoutResults,
}

/// A cell that outlives its row, with its column's way of writing numbers. Short text needs no allocation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExtraCell {
    number: Option<f64>,
    text: SmallVec<[u8; 24]>,
    pub style: NumberStyle,
}

impl ExtraCell {
    #[inline]
    pub(crate) fn new(cell: &Cell<'_>, style: NumberStyle) -> Self {
        match cell {
            Cell::Number(number) => Self { number: Some(*number), ..Self::default() },
            _ => Self { number: None, text: SmallVec::from_slice(cell.text().as_bytes()), style },
        }
    }

    #[inline]
    pub fn cell(&self) -> Cell<'_> {
        self.number.map_or_else(|| str::from_utf8(&self.text).ok().into(), Cell::Number)
    }
}
