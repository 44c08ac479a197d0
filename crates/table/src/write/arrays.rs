//! A block's cells as Arrow arrays.

use std::sync::{Arc, LazyLock};

use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, LargeStringArray, RecordBatch, StringViewArray,
    UInt32Array, new_null_array,
};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, SchemaRef};
use arrow_select::take::take;

use super::slots::{Dictionary, EMPTY, Slot, TRUE};

const SHARED_BLANK_ROWS: usize = 1 << 14;

#[derive(Clone, Debug)]
pub(super) struct Arrays {
    schema: SchemaRef,
    columns: Vec<Gathered>,
    rows: usize,
    expected_rows: usize,
}

/// It holds nothing until a cell is filled, and many columns of a result never are.
#[derive(Clone, Debug, Default)]
struct Gathered {
    numbers: Vec<f64>,
    /// Of flags or text.
    entries: Vec<u32>,
    has_misfit: bool,
}

impl Arrays {
    pub fn new(schema: SchemaRef) -> Self {
        Self { columns: vec![Gathered::default(); schema.fields().len()], schema, rows: 0, expected_rows: 0 }
    }

    pub fn expect(&mut self, rows: usize) {
        self.expected_rows = self.rows + rows;
    }

    /// Takes whole rows.
    pub fn extend(&mut self, slots: &[Slot]) {
        let width = self.columns.len().max(1);
        for (at, (column, field)) in self.columns.iter_mut().zip(self.schema.fields()).enumerate() {
            let cells = slots.chunks_exact(width).map(|row| row[at]);
            if column.numbers.is_empty()
                && column.entries.is_empty()
                && cells.clone().all(|slot| slot.entry() == Some(EMPTY))
            {
                continue;
            }
            let mut has_misfit = false;
            if field.data_type().is_numeric() {
                start(&mut column.numbers, self.rows, self.expected_rows, f64::NAN);
                column.numbers.extend(cells.map(|slot| {
                    has_misfit |= slot.entry().is_some_and(|entry| entry != EMPTY);
                    slot.number()
                }));
            } else {
                let holds_flags = *field.data_type() == DataType::Boolean;
                start(&mut column.entries, self.rows, self.expected_rows, EMPTY);
                column.entries.extend(cells.map(|slot| {
                    let entry = slot.entry().unwrap_or(if holds_flags { u32::MAX } else { TRUE });
                    has_misfit |= (entry != EMPTY) & ((entry <= TRUE) != holds_flags);
                    entry
                }));
            }
            column.has_misfit |= has_misfit;
        }
        self.rows += slots.len() / width;
    }

    pub fn finish(&mut self, dictionary: Dictionary) -> Result<RecordBatch, ArrowError> {
        let offsets = OffsetBuffer::new(dictionary.offsets.into());
        let texts = LargeStringArray::try_new(offsets, dictionary.bytes.into(), None)?;
        let views = std::cell::LazyCell::new(|| StringViewArray::from(&texts));
        let array = |(column, field): (Gathered, &Arc<arrow_schema::Field>)| -> Result<ArrayRef, ArrowError> {
            let Gathered { numbers, entries, has_misfit } = column;
            let filled = match (numbers.is_empty(), entries.is_empty()) {
                _ if has_misfit => {
                    return Err(ArrowError::SchemaError(format!(
                        "a cell of {} is of another type",
                        field.name()
                    )));
                }
                (true, true) => return Ok(blank(field.data_type(), self.rows)),
                (false, _) => bits(&numbers, |number| !number.is_nan()),
                (_, false) => bits(&entries, |entry| entry != EMPTY),
            };
            let nulls = Some(NullBuffer::new(filled)).filter(|nulls| nulls.null_count() > 0);
            match field.data_type() {
                DataType::Float64 => Ok(Arc::new(Float64Array::new(numbers.into(), nulls))),
                DataType::Int64 => {
                    Ok(Arc::new(Int64Array::new(numbers.iter().map(|&n| n as i64).collect(), nulls)))
                }
                DataType::Boolean => {
                    Ok(Arc::new(BooleanArray::new(bits(&entries, |entry| entry == TRUE), nulls)))
                }
                DataType::Utf8View => take(&*views, &UInt32Array::new(entries.into(), nulls), None),
                _ => take(&texts, &UInt32Array::new(entries.into(), nulls), None),
            }
        };
        let arrays = self.columns.drain(..).zip(self.schema.fields()).map(array).collect::<Result<_, _>>()?;
        RecordBatch::try_new(self.schema.clone(), arrays)
    }
}

/// Before a column's first filled cell, makes room and puts in the empty ones.
fn start<T: Copy>(values: &mut Vec<T>, rows: usize, expected_rows: usize, empty: T) {
    if values.is_empty() {
        values.reserve(expected_rows);
        values.resize(rows, empty);
    }
}

/// A column of empty cells. The usual kinds share their memory.
fn blank(kind: &DataType, rows: usize) -> ArrayRef {
    static SHARED: LazyLock<[ArrayRef; 3]> = LazyLock::new(|| {
        [DataType::Float64, DataType::Utf8View, DataType::LargeUtf8]
            .map(|kind| new_null_array(&kind, SHARED_BLANK_ROWS))
    });
    let shared = (100..=SHARED_BLANK_ROWS)
        .contains(&rows)
        .then(|| SHARED.iter().find(|array| array.data_type() == kind));
    shared.flatten().map_or_else(|| new_null_array(kind, rows), |array| array.slice(0, rows))
}

fn bits<T: Copy>(values: &[T], is_set: impl Fn(T) -> bool) -> BooleanBuffer {
    let word = |chunk: &[T]| {
        chunk.iter().enumerate().fold(0, |word, (at, &value)| word | u64::from(is_set(value)) << at)
    };
    let (whole, rest) = values.as_chunks::<64>();
    let words: Vec<u64> = whole.iter().map(|chunk| word(chunk)).chain([word(rest)]).map(u64::to_le).collect();
    BooleanBuffer::new(words.into(), 0, values.len())
}
