//! A block's cells as Arrow arrays.

use std::sync::{Arc, LazyLock};

use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, LargeStringArray, RecordBatch, StringViewArray,
    UInt32Array, new_null_array,
};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, SchemaRef};
use arrow_select::take::take;

use super::slots::{Dictionary, EMPTY, FALSE, Stage, TRUE};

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

    pub fn extend(&mut self, stage: &Stage) {
        for ((column, field), slots) in self.columns.iter_mut().zip(self.schema.fields()).zip(stage.columns())
        {
            let halves = slots.iter().map(|slot| slot.halves());
            let is_blank = || halves.clone().fold(0, |seen, (high, entry)| seen | high | entry) == EMPTY;
            if column.numbers.is_empty() && column.entries.is_empty() && is_blank() {
                continue;
            }
            if field.data_type().is_numeric() {
                start(&mut column.numbers, self.rows, self.expected_rows, f64::NAN);
                column.numbers.extend(slots.iter().map(|slot| slot.number()));
                column.has_misfit |=
                    halves.fold(0, |seen, (high, entry)| seen | if high == 0 { entry } else { 0 }) != EMPTY;
            } else {
                start(&mut column.entries, self.rows, self.expected_rows, EMPTY);
                column.entries.extend(halves.clone().map(|(_, entry)| entry));
                column.has_misfit |= halves.fold(0, |seen, (high, _)| seen | high) != 0;
            }
        }
        self.rows += stage.row_count();
    }

    pub fn finish(&mut self, dictionary: Dictionary) -> Result<RecordBatch, ArrowError> {
        let offsets = OffsetBuffer::new(dictionary.offsets.into());
        let texts = LargeStringArray::try_new(offsets, dictionary.bytes.into(), None)?;
        let views = std::cell::LazyCell::new(|| StringViewArray::from(&texts));
        let array = |(column, field): (Gathered, &Arc<arrow_schema::Field>)| -> Result<ArrayRef, ArrowError> {
            let Gathered { numbers, entries, has_misfit } = column;
            let mixes_flags_and_text = match field.data_type() {
                DataType::Boolean => any(&entries, |entry| entry > TRUE),
                _ => any(&entries, |entry| entry == FALSE || entry == TRUE),
            };
            if has_misfit || mixes_flags_and_text {
                return Err(ArrowError::SchemaError(format!(
                    "a cell of {} is of another type",
                    field.name()
                )));
            } else if numbers.is_empty() && entries.is_empty() {
                return Ok(blank(field.data_type(), self.rows));
            }
            let nulls = nulls(&numbers, f64::is_nan).or_else(|| nulls(&entries, |entry| entry == EMPTY));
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

/// It does not stop early, and so compiles to vector instructions.
fn any<T: Copy>(values: &[T], is: impl Fn(T) -> bool) -> bool {
    values.iter().fold(false, |found, &value| found | is(value))
}

fn nulls<T: Copy>(values: &[T], is_empty: impl Fn(T) -> bool + Copy) -> Option<NullBuffer> {
    any(values, is_empty).then(|| bits(values, |value| !is_empty(value)).into())
}

fn bits<T: Copy>(values: &[T], is_set: impl Fn(T) -> bool) -> BooleanBuffer {
    let mut flags: Vec<u8> = values.iter().map(|&value| u8::from(is_set(value))).collect();
    flags.resize(values.len().next_multiple_of(8), 0);
    // The product gathers the low bit of each of eight bytes into the top byte.
    let byte = |eight: &[u8; 8]| (u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    BooleanBuffer::new(Vec::from_iter(flags.as_chunks().0.iter().map(byte)).into(), 0, values.len())
}
