//! A run of rows, encoded on whichever thread made them.

use std::io;

use arrow_array::RecordBatch;

use super::arrays::Arrays;
use super::schema::Schema;
use super::slots::{Dictionary, EMPTY, FALSE, Slot, TRUE};
use super::text::Lines;
use crate::Cell;

/// Cells wait to be encoded until there are about this many, which stay in the processor's cache.
const WAITING_CELLS: usize = 2048;

/// Takes cells in the order of a [`Schema`]. A row ends with its last column.
pub trait Cells {
    fn put<'a>(&mut self, cell: impl Into<Cell<'a>>);

    /// Puts the UTF-8 text that `write` appends.
    fn put_written(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let mut text = Vec::new();
        write(&mut text);
        self.put(&*String::from_utf8_lossy(&text));
    }

    /// Puts text that many rows share. The same `topic` and `key` must always mean the same text, so `write` may be
    /// called only the first time.
    fn put_shared(&mut self, _topic: &'static str, _key: u64, write: impl FnOnce(&mut Vec<u8>)) {
        self.put_written(write);
    }

    /// Puts one of a few fixed words.
    #[inline(always)]
    fn put_word(&mut self, word: Option<&'static str>) {
        match word {
            Some(word) => self.put_shared(word, 0, |text| text.extend(word.as_bytes())),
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
pub(super) enum Encoding {
    Cells,
    Lines(Lines),
    Arrays(Arrays),
    Batch(RecordBatch),
}

#[derive(Clone, Debug)]
pub struct Block {
    waiting: Vec<Slot>,
    /// A whole number of rows.
    most_waiting: usize,
    dictionary: Dictionary,
    encoding: Encoding,
}

impl Block {
    /// A block that keeps its cells as they are, for [`Block::cells`].
    pub fn of_cells(schema: &Schema) -> Self {
        Self { most_waiting: usize::MAX, ..Self::new(Encoding::Cells, schema) }
    }

    pub(super) fn new(encoding: Encoding, schema: &Schema) -> Self {
        let most_waiting = WAITING_CELLS.next_multiple_of(schema.fields.len().max(1));
        Self { waiting: Vec::new(), most_waiting, dictionary: Dictionary::default(), encoding }
    }

    /// Makes room for this many more rows of the usual size.
    pub fn reserve(&mut self, rows: usize) {
        self.dictionary.bytes.reserve(rows * 96);
        self.dictionary.offsets.reserve(rows * 2);
        match &mut self.encoding {
            Encoding::Lines(lines) => lines.expect(rows),
            Encoding::Arrays(arrays) => arrays.expect(rows),
            Encoding::Cells | Encoding::Batch(_) => {}
        }
    }

    /// The cells of a block made by [`Block::of_cells`], row after row.
    pub fn cells(&self) -> io::Result<impl Iterator<Item = Cell<'_>>> {
        let Encoding::Cells = self.encoding else { return Err(foreign()) };
        Ok(self.waiting.iter().map(|&slot| self.dictionary.cell(slot)))
    }

    #[inline(always)]
    fn push(&mut self, slot: Slot) {
        if self.waiting.len() == self.most_waiting {
            self.encode();
        }
        self.waiting.push(slot);
    }

    #[inline(never)]
    fn encode(&mut self) {
        match &mut self.encoding {
            Encoding::Lines(lines) => lines.extend(&self.waiting, &self.dictionary),
            Encoding::Arrays(arrays) => arrays.extend(&self.waiting),
            Encoding::Cells | Encoding::Batch(_) => return,
        }
        self.waiting.clear();
    }

    /// Does what is left of the encoding, so that the writing thread need not.
    pub(crate) fn seal(&mut self) -> io::Result<()> {
        self.encode();
        if let Encoding::Arrays(arrays) = &mut self.encoding {
            let batch = arrays.finish(std::mem::take(&mut self.dictionary));
            self.encoding = Encoding::Batch(batch.map_err(io::Error::other)?);
        }
        Ok(())
    }

    pub(super) fn into_batch(mut self) -> io::Result<RecordBatch> {
        self.seal()?;
        if let Encoding::Batch(batch) = self.encoding { Ok(batch) } else { Err(foreign()) }
    }

    pub(super) fn into_bytes(mut self) -> io::Result<Vec<u8>> {
        self.seal()?;
        if let Encoding::Lines(lines) = self.encoding { Ok(lines.bytes) } else { Err(foreign()) }
    }
}

fn foreign() -> io::Error {
    io::Error::other("the block is another writer's")
}

impl Cells for Block {
    #[inline(always)]
    fn put<'a>(&mut self, cell: impl Into<Cell<'a>>) {
        match cell.into() {
            Cell::Empty => self.push(Slot::of_entry(EMPTY)),
            Cell::Number(number) => self.push(Slot::of_number(number)),
            Cell::Bool(flag) => self.push(Slot::of_entry(if flag { TRUE } else { FALSE })),
            Cell::Text(words) => self.put_written(|text| text.extend_from_slice(words.as_bytes())),
        }
    }

    #[inline(always)]
    fn put_written(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let entry = self.dictionary.add(write);
        self.push(Slot::of_entry(entry));
    }

    #[inline(always)]
    fn put_shared(&mut self, topic: &'static str, key: u64, write: impl FnOnce(&mut Vec<u8>)) {
        // Text that lives for ever is known by its address and length.
        let entry = self.dictionary.share((topic.as_ptr().addr() ^ topic.len().rotate_right(10), key), write);
        self.push(Slot::of_entry(entry));
    }
}
