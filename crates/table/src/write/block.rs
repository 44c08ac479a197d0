//! A run of rows, encoded on whichever thread made them.

use std::io;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use rustc_hash::FxHashMap;

use super::builder::Builder;
use super::schema::Schema;
use super::text::{write_delimited, write_json, write_json_text};
use crate::Cell;

/// Takes cells in the order of a [`Schema`]. A row ends with its last column.
pub trait Cells {
    fn put<'a>(&mut self, cell: impl Into<Cell<'a>>);

    /// Puts text that many rows share. Within a column, the same `key` must always mean the same text, so
    /// `write` may be called only the first time.
    fn put_shared(&mut self, _key: u64, write: impl FnOnce(&mut String)) {
        let mut text = String::new();
        write(&mut text);
        self.put(text);
    }

    /// Puts one of a few fixed words.
    #[inline(always)]
    fn put_word(&mut self, word: Option<&'static str>) {
        match word {
            Some(word) => {
                self.put_shared(word.as_ptr().addr() as u64 ^ (word.len() as u64) << 56, |text| *text += word)
            }
            None => self.put(Cell::Empty),
        }
    }
}

impl Cells for Vec<Cell<'static>> {
    fn put<'a>(&mut self, cell: impl Into<Cell<'a>>) {
        self.push(cell.into().into_owned());
    }
}

/// Where rows go: a file in some format, a terminal or a data frame.
pub trait RowWriter {
    /// An empty block in this writer's encoding. Clone it for each worker.
    fn block(&self) -> Block;

    fn append(&mut self, block: Block) -> io::Result<()>;

    /// Appends rows, a few thousand to a block, on this thread.
    fn extend(&mut self, rows: &mut dyn Iterator<Item = Vec<Cell<'_>>>) -> io::Result<()> {
        let mut rows = rows.peekable();
        while rows.peek().is_some() {
            let mut block = self.block();
            rows.by_ref().take(4096).flatten().for_each(|cell| block.put(cell));
            self.append(block)?;
        }
        Ok(())
    }
}

#[derive(Clone, Debug)]
enum Encoding {
    Delimited(u8),
    /// The text that precedes each column's value.
    Json(Arc<[Vec<u8>]>),
    /// With a schema, they become a batch.
    Columns(Vec<Builder>, Option<SchemaRef>),
    Batch(RecordBatch),
}

#[derive(Clone, Debug)]
pub struct Block {
    encoding: Encoding,
    width: usize,
    column: usize,
    /// For each column, its shared texts: an entry of its builder, or a range of `bytes`.
    shared: Vec<FxHashMap<u64, (u32, u32)>>,
    /// A column that was given a cell of another kind than its schema says.
    misfit: Option<usize>,
    pub(super) bytes: Vec<u8>,
}

impl Block {
    /// A block that keeps its cells as they are, for [`Block::cells`].
    pub fn of_cells(schema: &Schema) -> Self {
        Self::of_columns(schema, None)
    }

    pub(super) fn of_arrow(schema: &Schema, arrow: SchemaRef) -> Self {
        Self::of_columns(schema, Some(arrow))
    }

    fn of_columns(schema: &Schema, arrow: Option<SchemaRef>) -> Self {
        let builders = schema.fields.iter().map(|field| Builder::new(field.kind)).collect();
        Self::new(Encoding::Columns(builders, arrow), schema)
    }

    pub(super) fn delimited(separator: u8, schema: &Schema) -> Self {
        Self::new(Encoding::Delimited(separator), schema)
    }

    /// Every object is preceded by a comma, which the writer drops from the first.
    pub(super) fn json(schema: &Schema) -> Self {
        let keys = schema.names().enumerate().map(|(index, name)| {
            let mut key = if index == 0 { b",\n{".to_vec() } else { b",".to_vec() };
            write_json_text(name, &mut key);
            key.push(b':');
            key
        });
        Self::new(Encoding::Json(keys.collect()), schema)
    }

    fn new(encoding: Encoding, schema: &Schema) -> Self {
        let width = schema.fields.len();
        Self {
            encoding,
            width,
            column: 0,
            shared: vec![FxHashMap::default(); width],
            misfit: None,
            bytes: Vec::new(),
        }
    }

    /// Makes room for this many more rows of the usual size.
    pub fn reserve(&mut self, rows: usize) {
        match &mut self.encoding {
            Encoding::Delimited(_) => self.bytes.reserve(rows * self.width * 14),
            Encoding::Json(_) => self.bytes.reserve(rows * self.width * 28),
            Encoding::Columns(builders, _) => builders.iter_mut().for_each(|builder| builder.reserve(rows)),
            Encoding::Batch(_) => {}
        }
    }

    /// The cells of a block made by [`Block::of_cells`], row after row.
    pub fn cells(&self) -> io::Result<impl Iterator<Item = Cell<'_>>> {
        self.check()?;
        let builders = if let Encoding::Columns(builders, _) = &self.encoding { &builders[..] } else { &[] };
        let places = (0..).flat_map(move |row| builders.iter().map(move |builder| (row, builder)));
        Ok(places
            .take(if builders.is_empty() { 0 } else { usize::MAX })
            .map_while(|(row, builder)| builder.cell(row)))
    }

    fn check(&self) -> io::Result<()> {
        let misfit =
            |column| Err(io::Error::other(format!("a cell of column {} is not of its type", column + 1)));
        self.misfit.map_or(Ok(()), misfit)
    }

    /// Does what is left of the encoding, so that the writing thread need not.
    pub(crate) fn seal(&mut self) -> io::Result<()> {
        self.check()?;
        if let Encoding::Columns(builders, Some(schema)) = &mut self.encoding {
            let arrays = builders
                .drain(..)
                .zip(schema.fields())
                .map(|(builder, field)| builder.finish(field.data_type()));
            let batch = arrays
                .collect::<Result<_, _>>()
                .and_then(|arrays| RecordBatch::try_new(schema.clone(), arrays));
            self.encoding = Encoding::Batch(batch.map_err(io::Error::other)?);
        }
        Ok(())
    }

    pub(super) fn into_batch(mut self) -> io::Result<RecordBatch> {
        self.seal()?;
        let Encoding::Batch(batch) = self.encoding else {
            return Err(io::Error::other("the block is another writer's"));
        };
        Ok(batch)
    }

    /// The column whose turn it is, and whether it ends its row.
    #[inline(always)]
    fn advance(&mut self) -> (usize, bool) {
        let column = self.column;
        let last = column + 1 == self.width;
        self.column = if last { 0 } else { column + 1 };
        (column, last)
    }

    /// Writes a value of a text format, with what goes before and after it.
    #[inline(always)]
    fn write_value(&mut self, column: usize, last: bool, value: impl FnOnce(Option<u8>, &mut Vec<u8>)) {
        let out = &mut self.bytes;
        match &self.encoding {
            Encoding::Delimited(separator) => {
                value(Some(*separator), out);
                out.push(if last { b'\n' } else { *separator });
            }
            Encoding::Json(keys) => {
                out.extend_from_slice(&keys[column]);
                value(None, out);
                out.extend(last.then_some(b'}'));
            }
            Encoding::Columns(..) | Encoding::Batch(_) => self.misfit = Some(column),
        }
    }

    #[inline(never)]
    fn share(&mut self, key: u64, text: &str) {
        let (column, last) = self.advance();
        let mut place = (0, 0);
        if let Encoding::Columns(builders, _) = &mut self.encoding {
            place.0 = builders[column].push_text(text);
        } else {
            self.write_value(column, last, |separator, out| {
                let start = out.len() as u32;
                encode(&text.into(), separator, out);
                place = (start, out.len() as u32);
            });
        }
        if u32::try_from(self.bytes.len()).is_ok() {
            self.shared[column].insert(key, place);
        }
    }
}

#[inline(always)]
fn encode(cell: &Cell<'_>, separator: Option<u8>, out: &mut Vec<u8>) {
    match separator {
        Some(separator) => write_delimited(cell, separator, out),
        None => write_json(cell, out),
    }
}

impl Cells for Block {
    #[inline(always)]
    fn put<'a>(&mut self, cell: impl Into<Cell<'a>>) {
        let (cell, (column, last)) = (cell.into(), self.advance());
        match &mut self.encoding {
            Encoding::Columns(builders, _) => {
                if !builders[column].push(&cell) {
                    self.misfit = Some(column);
                }
            }
            _ => self.write_value(column, last, |separator, out| encode(&cell, separator, out)),
        }
    }

    #[inline(always)]
    fn put_shared(&mut self, key: u64, write: impl FnOnce(&mut String)) {
        let Some(&(start, end)) = self.shared[self.column].get(&key) else {
            let mut text = String::new();
            write(&mut text);
            return self.share(key, &text);
        };
        let (column, last) = self.advance();
        match &mut self.encoding {
            Encoding::Columns(builders, _) => builders[column].repeat(start),
            _ => {
                self.write_value(column, last, |_, out| out.extend_from_within(start as usize..end as usize))
            }
        }
    }
}
