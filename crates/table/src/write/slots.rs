//! Cells packed into eight bytes each, so that putting one is a single store, whatever the format.

use rustc_hash::FxHashMap;

use crate::Cell;

/// A number's own bits or, within a NaN, an entry: [`EMPTY`], a flag, or a text of the [`Dictionary`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slot(u64);

const NAN: u64 = 0x7ff8 << 48;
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

    /// None for a number.
    #[inline(always)]
    pub fn entry(self) -> Option<u32> {
        u32::try_from(self.0 ^ NAN).ok()
    }
}

/// A block's texts, each of which many cells may share.
#[derive(Clone, Debug)]
pub(super) struct Dictionary {
    pub bytes: Vec<u8>,
    /// Where each entry starts, and then where the last one ends. Those that are no text are empty.
    pub offsets: Vec<i64>,
    shared: FxHashMap<(usize, u64), u32>,
}

impl Default for Dictionary {
    fn default() -> Self {
        Self { bytes: Vec::new(), offsets: vec![0; TRUE as usize + 2], shared: FxHashMap::default() }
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
    pub fn share(&mut self, key: (usize, u64), write: impl FnOnce(&mut Vec<u8>)) -> u32 {
        self.shared.get(&key).copied().unwrap_or_else(|| self.add_shared(key, write))
    }

    #[cold]
    fn add_shared(&mut self, key: (usize, u64), write: impl FnOnce(&mut Vec<u8>)) -> u32 {
        let entry = self.add(write);
        self.shared.insert(key, entry);
        entry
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
