//! Cells packed into eight bytes each, so that putting one is a single store, whatever the format.

use crate::Cell;

/// A number's own bits or, within a NaN, an entry: [`EMPTY`], a flag, or a text of the [`Dictionary`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(u64);

const NAN: u64 = 0x7ff8 << 48;
/// The rows of a [`Stage`], which then stays in the processor's cache.
const STAGED_ROWS: usize = 64;
pub(super) const EMPTY: u32 = 0;
pub(super) const FALSE: u32 = 1;
pub(super) const TRUE: u32 = 2;

impl Slot {
    #[inline(always)]
    pub fn of_entry(entry: u32) -> Self {
        Self(NAN | u64::from(entry))
    }

    #[inline(always)]
    pub fn of_number(number: f64) -> Self {
        if number.is_finite() { Self(number.to_bits()) } else { Self::of_entry(EMPTY) }
    }

    /// NaN unless it is one.
    #[inline(always)]
    pub fn number(self) -> f64 {
        f64::from_bits(self.0)
    }

    /// Its high half is zero for an entry, which is then the low half. Loops over these compile to vector instructions.
    #[inline(always)]
    pub fn halves(self) -> (u32, u32) {
        (((self.0 ^ NAN) >> 32) as u32, self.0 as u32)
    }

    /// None for a number.
    #[inline(always)]
    pub fn entry(self) -> Option<u32> {
        u32::try_from(self.0 ^ NAN).ok()
    }
}

/// A few rows of slots, put row by row and kept column by column.
#[derive(Clone, Debug)]
pub(super) struct Stage {
    slots: Box<[Slot]>,
    /// The place of the next cell. It is past the end when a row is complete.
    next: usize,
}

impl Stage {
    pub fn new(width: usize) -> Self {
        Self { slots: vec![Slot::of_entry(EMPTY); width.max(1) * STAGED_ROWS].into(), next: 0 }
    }

    /// Does nothing, and says so, until a complete row is followed by [`Self::next_row`].
    #[inline(always)]
    pub fn push(&mut self, slot: Slot) -> bool {
        let Some(place) = self.slots.get_mut(self.next) else { return false };
        *place = slot;
        self.next += STAGED_ROWS;
        true
    }

    /// Pushes until the row is complete, and gives the slot that found no place.
    #[inline(always)]
    pub fn push_all(&mut self, slots: &mut impl Iterator<Item = Slot>) -> Option<Slot> {
        let (places, mut next) = (&mut *self.slots, self.next);
        let left = slots.find(|&slot| {
            let Some(place) = places.get_mut(next) else { return true };
            (*place, next) = (slot, next + STAGED_ROWS);
            false
        });
        self.next = next;
        left
    }

    /// Says whether there is room for it.
    #[inline(always)]
    pub fn next_row(&mut self) -> bool {
        let row = self.next % STAGED_ROWS + 1;
        if row < STAGED_ROWS {
            self.next = row;
        }
        row < STAGED_ROWS
    }

    pub fn clear(&mut self) {
        self.next = 0;
    }

    /// Those that are complete.
    pub fn row_count(&self) -> usize {
        self.next % STAGED_ROWS + usize::from(self.next >= self.slots.len())
    }

    pub fn columns(&self) -> impl Iterator<Item = &[Slot]> {
        self.slots.as_chunks::<STAGED_ROWS>().0.iter().map(|column| &column[..self.row_count()])
    }

    pub fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = Slot>> {
        let columns = self.slots.as_chunks::<STAGED_ROWS>().0;
        (0..self.row_count()).map(move |row| columns.iter().map(move |column| column[row % STAGED_ROWS]))
    }
}

/// A block's texts, each of which many cells may share.
#[derive(Clone, Debug)]
pub(super) struct Dictionary {
    pub bytes: Vec<u8>,
    /// Where each entry starts, and then where the last one ends. Those that are no text are empty.
    pub offsets: Vec<i64>,
}

impl Default for Dictionary {
    fn default() -> Self {
        Self { bytes: Vec::new(), offsets: vec![0; TRUE as usize + 2] }
    }
}

impl Dictionary {
    /// The entry of what `write` appends.
    #[inline(always)]
    pub fn add(&mut self, write: impl FnOnce(&mut Vec<u8>)) -> u32 {
        let start = self.bytes.len();
        write(&mut self.bytes);
        if self.bytes.len() == start {
            return EMPTY;
        }
        self.offsets.push(self.bytes.len() as i64);
        self.offsets.len() as u32 - 2
    }

    #[inline(always)]
    pub fn slot(&mut self, cell: Cell<'_>) -> Slot {
        match cell {
            Cell::Empty => Slot::of_entry(EMPTY),
            Cell::Number(number) => Slot::of_number(number),
            Cell::Bool(flag) => Slot::of_entry(if flag { TRUE } else { FALSE }),
            Cell::Text(words) => Slot::of_entry(self.add(|text| text.extend_from_slice(words.as_bytes()))),
        }
    }

    #[inline(always)]
    pub fn text(&self, entry: u32) -> &[u8] {
        &self.bytes[self.offsets[entry as usize] as usize..self.offsets[entry as usize + 1] as usize]
    }

    pub fn cell(&self, slot: Slot) -> Cell<'_> {
        match slot.entry() {
            None => Cell::Number(slot.number()),
            Some(EMPTY) => Cell::Empty,
            Some(flag @ (FALSE | TRUE)) => Cell::Bool(flag == TRUE),
            Some(entry) => Cell::Text(String::from_utf8_lossy(self.text(entry))),
        }
    }
}
