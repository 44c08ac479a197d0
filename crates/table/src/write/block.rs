//! A run of rows, encoded on whichever thread made them.

use std::io;

use arrow_array::RecordBatch;
use rustc_hash::FxHashMap;

use super::arrays::Arrays;
use super::schema::Schema;
use super::slots::{Dictionary, Slot, Stage};
use super::text::Lines;
use crate::Cell;

/// Takes cells in the order of a [`Schema`]. A row ends with its last column.
pub trait Cells {
    /// A cell that is ready to be put in many rows.
    type Shared;

    fn put<'a>(&mut self, cell: impl Into<Cell<'a>>);

    /// Puts a cell for each number; an empty one for NaN.
    fn put_numbers(&mut self, numbers: impl Iterator<Item = f64>) {
        numbers.for_each(|number| self.put(number));
    }

    /// Puts the UTF-8 text that `write` appends.
    fn put_written(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let mut text = Vec::new();
        write(&mut text);
        self.put(&*String::from_utf8_lossy(&text));
    }

    /// The same `topic` and `key` must always mean the same cells, so `cells` may be called only the first time.
    fn share<const N: usize>(
        &mut self,
        topic: &'static str,
        key: [u64; 3],
        cells: impl FnOnce() -> [Cell<'static>; N],
    ) -> [Self::Shared; N];

    fn put_shared(&mut self, cell: Self::Shared);

    /// Puts one of a few fixed words.
    #[inline(always)]
    fn put_word(&mut self, word: Option<&'static str>) {
        let word = word.unwrap_or("");
        let [cell] = self.share(word, [0; 3], || [word.into()]);
        self.put_shared(cell);
    }
}

impl Cells for Vec<Cell<'static>> {
    type Shared = Cell<'static>;

    fn share<const N: usize>(
        &mut self,
        _: &'static str,
        _: [u64; 3],
        cells: impl FnOnce() -> [Cell<'static>; N],
    ) -> [Cell<'static>; N] {
        cells()
    }

    fn put_shared(&mut self, cell: Cell<'static>) {
        self.push(cell);
    }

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
    Cells(Vec<Slot>),
    Lines(Lines),
    Arrays(Arrays),
    Batch(RecordBatch),
}

type Key = (usize, u64, u64, u64);

#[derive(Clone, Debug)]
pub struct Block {
    stage: Stage,
    /// Where each run of shared cells starts in `shared`. Text that lives for ever is known by its address and length.
    starts: FxHashMap<Key, usize>,
    shared: Vec<Slot>,
    dictionary: Dictionary,
    encoding: Encoding,
}

impl Block {
    /// A block that keeps its cells as they are, for [`Block::cells`].
    pub fn of_cells(schema: &Schema) -> Self {
        Self::new(Encoding::Cells(Vec::new()), schema)
    }

    pub(super) fn new(encoding: Encoding, schema: &Schema) -> Self {
        let (starts, shared, dictionary) = Default::default();
        Self { stage: Stage::new(schema.fields.len()), starts, shared, dictionary, encoding }
    }

    /// Makes room for this many more rows of the usual size.
    pub fn reserve(&mut self, rows: usize) {
        self.dictionary.bytes.reserve(rows * 96);
        self.dictionary.offsets.reserve(rows * 2);
        match &mut self.encoding {
            Encoding::Lines(lines) => lines.expect(rows),
            Encoding::Arrays(arrays) => arrays.expect(rows),
            Encoding::Cells(_) | Encoding::Batch(_) => {}
        }
    }

    /// The cells of a block made by [`Block::of_cells`], row after row.
    pub fn cells(&self) -> io::Result<impl Iterator<Item = Cell<'_>>> {
        let Encoding::Cells(slots) = &self.encoding else { return Err(foreign()) };
        Ok(slots.iter().copied().chain(self.stage.rows().flatten()).map(|slot| self.dictionary.cell(slot)))
    }

    #[inline(always)]
    fn push(&mut self, slot: Slot) {
        if !self.stage.push(slot) {
            self.start_row(slot);
        }
    }

    #[inline(never)]
    fn start_row(&mut self, first: Slot) {
        if !self.stage.next_row() {
            self.encode();
        }
        self.stage.push(first);
    }

    #[inline(never)]
    fn encode(&mut self) {
        match &mut self.encoding {
            Encoding::Cells(slots) => slots.extend(self.stage.rows().flatten()),
            Encoding::Lines(lines) => lines.extend(&self.stage, &self.dictionary),
            Encoding::Arrays(arrays) => arrays.extend(&self.stage),
            Encoding::Batch(_) => {}
        }
        self.stage.clear();
    }

    #[cold]
    fn remember(&mut self, key: Key, cells: Vec<Cell<'_>>) -> usize {
        let start = self.shared.len();
        self.shared.extend(cells.into_iter().map(|cell| self.dictionary.slot(cell)));
        self.starts.insert(key, start);
        start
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
    type Shared = Slot;

    #[inline(always)]
    fn put<'a>(&mut self, cell: impl Into<Cell<'a>>) {
        let slot = self.dictionary.slot(cell.into());
        self.push(slot);
    }

    #[inline(always)]
    fn put_numbers(&mut self, numbers: impl Iterator<Item = f64>) {
        let mut slots = numbers.map(Slot::of_number);
        while let Some(left) = self.stage.push_all(&mut slots) {
            self.start_row(left);
        }
    }

    #[inline(always)]
    fn put_written(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let entry = self.dictionary.add(write);
        self.push(Slot::of_entry(entry));
    }

    #[inline(always)]
    fn share<const N: usize>(
        &mut self,
        topic: &'static str,
        key: [u64; 3],
        cells: impl FnOnce() -> [Cell<'static>; N],
    ) -> [Slot; N] {
        let key = (topic.as_ptr().addr() ^ topic.len().rotate_right(10), key[0], key[1], key[2]);
        let start = self.starts.get(&key).copied().unwrap_or_else(|| self.remember(key, cells().into()));
        *self.shared[start..].first_chunk().expect("a topic always has as many cells")
    }

    #[inline(always)]
    fn put_shared(&mut self, cell: Slot) {
        self.push(cell);
    }
}
