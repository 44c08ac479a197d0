//! Parquet, Arrow files and streams, and data frames, as batches of a chosen size.

use std::io::{Cursor, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{ArrowError, SchemaRef};
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;

use super::rows::Rows;
use crate::input::Bytes;
use crate::{Error, Result};

const SIZE_LIMIT: u64 = 1 << 30;
const PARQUET: &[u8] = b"PAR1";
const ARROW_FILE: &[u8] = b"ARROW1";
/// Each message of a stream starts with this mark.
const ARROW_STREAM: &[u8] = b"\xff\xff\xff\xff";

pub(super) fn is_arrow(start: &[u8]) -> bool {
    // The bytes after the marks tell them from a CSV whose first header is PAR1.
    let is_binary = start.iter().take(12).any(|byte| matches!(byte, 0..=8 | 0x15));
    is_binary && [PARQUET, ARROW_FILE, ARROW_STREAM].iter().any(|mark| start.starts_with(mark))
}

pub(super) struct ArrowSource {
    reader: Box<dyn RecordBatchReader + Send>,
    pub schema: SchemaRef,
    /// What is left of the batch that was read last.
    rest: Option<RecordBatch>,
    given: usize,
    /// How many rows to give at a time, after the first.
    pub later_rows: usize,
}

impl ArrowSource {
    pub fn new(reader: Box<dyn RecordBatchReader + Send>, later_rows: usize) -> Self {
        Self { schema: reader.schema(), reader, rest: None, given: 0, later_rows }
    }

    /// Two of the formats have their index at the end, so the file is held in memory, still compressed.
    pub fn open(bytes: Bytes, batch_rows: usize) -> Result<Self> {
        let mut file = Vec::new();
        if bytes.take(SIZE_LIMIT + 1).read_to_end(&mut file)? as u64 > SIZE_LIMIT {
            return Err(Error::too_large(
                "the file is larger than the limit of 1 GB; split it, or save it as CSV",
            ));
        }
        let reader = guarded(|| -> Result<Box<dyn RecordBatchReader + Send>, ArrowError> {
            Ok(if file.starts_with(PARQUET) {
                Box::new(ParquetRecordBatchReader::try_new(bytes::Bytes::from(file), batch_rows)?)
            } else if file.starts_with(ARROW_FILE) {
                Box::new(FileReader::try_new(Cursor::new(file), None)?)
            } else {
                Box::new(StreamReader::try_new(Cursor::new(file), None)?)
            })
        })?;
        Ok(Self::new(reader, batch_rows))
    }

    pub fn has_started(&self) -> bool {
        self.given > 0
    }

    /// The next rows, as many as `wanted` however the source was cut into batches; none at the end.
    pub fn read(&mut self, wanted: usize) -> Result<Rows> {
        let (mut parts, mut count) = (Vec::new(), 0);
        while count < wanted {
            let next = || self.rest.take().map(Ok).or_else(|| self.reader.next()).transpose();
            let Some(batch) = guarded(next)? else { break };
            let taken = batch.num_rows().min(wanted - count);
            self.rest = (taken < batch.num_rows()).then(|| batch.slice(taken, batch.num_rows() - taken));
            parts.push(batch.slice(0, taken));
            count += taken;
        }
        let batch = arrow_select::concat::concat_batches(&self.schema, &parts).map_err(damaged)?;
        // Rows are numbered as in a spreadsheet, below the header.
        let first_line = self.given + 2;
        self.given += count;
        Ok(Rows::of_batch(&batch, first_line))
    }
}

/// Arrow's readers panic at some damage, such as a negative length in a file's index.
fn guarded<T>(read: impl FnOnce() -> Result<T, ArrowError>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(read)).map_err(|_| damaged("it is damaged"))?.map_err(damaged)
}

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::invalid(format!("cannot be read as Parquet or Arrow ({error}); write it again, or save it as CSV"))
}
