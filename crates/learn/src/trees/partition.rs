//! Sends rows to the two sides of a split, keeping their order.

use fearless_simd::prelude::*;
use fearless_simd::u8x16;

use super::bins::{BinnedFeature, Cut, swap_halves};
use super::lanes::LANES;
use crate::vectorized;

const ROWS_PER_PASS: usize = 256;

/// Moves the rows that go left to the front, and returns how many they are.
pub fn partition(rows: &mut [u32], spare: &mut [u32], column: &BinnedFeature, cut: Cut) -> usize {
    let left = separate(rows, spare, column, cut);
    let right = &mut rows[left..];
    right.copy_from_slice(&spare[..right.len()]);
    left
}

pub fn count_left(rows: &[u32], column: &BinnedFeature, cut: Cut) -> usize {
    let test = Test::new(column, cut);
    rows.iter().filter(|&&row| test.goes_left(row)).count()
}

/// Packs the rows that go left at the start of `rows`, and the others at the start of `right`.
pub fn separate(rows: &mut [u32], right: &mut [u32], column: &BinnedFeature, cut: Cut) -> usize {
    let test = Test::new(column, cut);
    let whole = rows.len() / LANES * LANES;
    let mut left = 0;
    if whole > 0 {
        left = vectorized!(simd => separate_vectors(simd, &mut rows[..whole], right, test));
    }
    for position in whole..rows.len() {
        let row = rows[position];
        rows[left] = row;
        right[position - left] = row;
        left += usize::from(test.goes_left(row));
    }
    left
}

#[derive(Clone, Copy)]
struct Test<'a> {
    slots: &'a [u8],
    shift: u8,
    highest_left: u8,
}

impl<'a> Test<'a> {
    fn new(column: &'a BinnedFeature, cut: Cut) -> Self {
        // Subtracting 1 wraps the code of missing values around to the highest.
        let shift = u8::from(column.has_missing && !cut.missing_left);
        Self { slots: &column.slots, shift, highest_left: cut.code - shift }
    }

    fn goes_left(self, row: u32) -> bool {
        swap_halves(self.slots[row as usize]).wrapping_sub(self.shift) <= self.highest_left
    }
}

#[inline(always)]
fn separate_vectors<S: Simd>(simd: S, rows: &mut [u32], right: &mut [u32], test: Test) -> usize {
    let lanes = S::u32s::LEN;
    let mut slots = [[0; LANES]; ROWS_PER_PASS / LANES];
    let (mut left, mut position) = (0, 0);
    while position < rows.len() {
        // Reading many slots before the first is needed lets their loads overlap.
        let blocks = rows[position..rows.len().min(position + ROWS_PER_PASS)].as_chunks::<LANES>().0;
        for (slots, rows) in slots.iter_mut().zip(blocks) {
            for (slot, &row) in slots.iter_mut().zip(rows) {
                *slot = test.slots[row as usize];
            }
        }
        for slots in &slots[..blocks.len()] {
            let slots = u8x16::load_array_ref(simd, slots);
            let bits = ((slots << 4 | slots >> 4) - test.shift).simd_le(test.highest_left).to_bitmask();
            for part in 0..LANES / lanes {
                let bits = bits >> (part * lanes) & ((1 << lanes) - 1);
                let goes_left = S::mask32s::from_bitmask(simd, bits);
                let block = S::u32s::from_slice(simd, &rows[position..position + lanes]);
                block.compress(goes_left).store_slice(&mut rows[left..left + lanes]);
                block.compress(!goes_left).store_slice(&mut right[position - left..][..lanes]);
                left += bits.count_ones() as usize;
                position += lanes;
            }
        }
    }
    left
}
