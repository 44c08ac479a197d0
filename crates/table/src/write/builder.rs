//! One column of a block, packed so that a cell costs no allocation, and repeated text is stored once.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, LargeStringArray, StringViewArray, UInt32Array,
};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType};

use super::schema::Kind;
use crate::cell::Cell;

/// The entry of an empty cell, in a column of text or flags.
pub(super) const EMPTY: u32 = 0;
const FALSE: u32 = 1;
const TRUE: u32 = 2;

#[derive(Clone, Debug)]
pub(super) struct Builder {
    kind: Kind,
    /// NaN for an empty cell.
    numbers: Vec<f64>,
    /// For each row of text, its entry in the dictionary; or its flag.
    entries: Vec<u32>,
    dictionary: String,
    /// Where each entry starts, and then where the last one ends.
    offsets: Vec<i64>,
}

impl Builder {
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            numbers: Vec::new(),
            entries: Vec::new(),
            dictionary: String::new(),
            offsets: vec![0, 0],
        }
    }

    fn has_numbers(&self) -> bool {
        matches!(self.kind, Kind::Number | Kind::Count)
    }

    pub fn reserve(&mut self, rows: usize) {
        if self.has_numbers() { self.numbers.reserve(rows) } else { self.entries.reserve(rows) }
    }

    /// Says whether the cell is of the column's kind.
    #[inline(always)]
    pub fn push(&mut self, cell: &Cell<'_>) -> bool {
        match (cell, self.kind) {
            (Cell::Empty, Kind::Number | Kind::Count) => self.numbers.push(f64::NAN),
            (Cell::Empty, _) => self.entries.push(EMPTY),
            (Cell::Number(number), Kind::Number | Kind::Count) => self.numbers.push(*number),
            (Cell::Bool(flag), Kind::Flag) => self.entries.push(if *flag { TRUE } else { FALSE }),
            (Cell::Text(text), Kind::Text | Kind::Prose) => _ = self.push_text(text),
            _ => return false,
        }
        true
    }

    /// Gives the text's entry, for [`Self::repeat`].
    #[inline(always)]
    pub fn push_text(&mut self, text: &str) -> u32 {
        let entry = if text.is_empty() {
            EMPTY
        } else {
            self.dictionary.push_str(text);
            self.offsets.push(self.dictionary.len() as i64);
            self.offsets.len() as u32 - 2
        };
        self.repeat(entry);
        entry
    }

    #[inline(always)]
    pub fn repeat(&mut self, entry: u32) {
        self.entries.push(entry);
    }

    pub fn cell(&self, row: usize) -> Option<Cell<'_>> {
        Some(match self.kind {
            Kind::Number | Kind::Count => (*self.numbers.get(row)?).into(),
            Kind::Flag => {
                self.entries.get(row).map(|&entry| (entry != EMPTY).then_some(entry == TRUE))?.into()
            }
            Kind::Text | Kind::Prose => {
                let entry = *self.entries.get(row)? as usize;
                self.dictionary[self.offsets[entry] as usize..self.offsets[entry + 1] as usize].into()
            }
        })
    }

    pub fn finish(self, wanted: &DataType) -> Result<ArrayRef, ArrowError> {
        let filled = match self.has_numbers() {
            true => bits(&self.numbers, |number| !number.is_nan()),
            false => bits(&self.entries, |entry| entry != EMPTY),
        };
        let nulls = Some(NullBuffer::new(filled)).filter(|nulls| nulls.null_count() > 0);
        Ok(match self.kind {
            Kind::Number => Arc::new(Float64Array::new(self.numbers.into(), nulls)),
            Kind::Count => Arc::new(Int64Array::new(self.numbers.iter().map(|&n| n as i64).collect(), nulls)),
            Kind::Flag => Arc::new(BooleanArray::new(bits(&self.entries, |entry| entry == TRUE), nulls)),
            Kind::Text | Kind::Prose => {
                let offsets = OffsetBuffer::new(self.offsets.into());
                let texts = LargeStringArray::try_new(offsets, self.dictionary.into_bytes().into(), None)?;
                let entries = UInt32Array::new(self.entries.into(), nulls);
                match wanted {
                    DataType::Utf8View => {
                        arrow_select::take::take(&StringViewArray::from(&texts), &entries, None)?
                    }
                    _ => arrow_select::take::take(&texts, &entries, None)?,
                }
            }
        })
    }
}

fn bits<T: Copy>(values: &[T], is_set: impl Fn(T) -> bool) -> BooleanBuffer {
    BooleanBuffer::collect_bool(values.len(), |at| is_set(values[at]))
}
