//! Each feature as one byte per row.
//!
//! A feature with up to 256 distinct values has a bin for each; others have quantile bins. Missing
//! values, if there are any, take the first bin.
//!
//! A histogram is scanned as `steps` vectors of 16 lanes, and consecutive bins lie in one lane, so
//! that running sums are plain vector additions. A bin's *code* is `16 * lane + step`, which keeps
//! the order of the values. Its *slot* in a histogram is `16 * step + lane`: the code with the halves
//! of the byte swapped. Columns hold slots, because filling histograms is the hottest loop.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};
use ndarray::{ArrayView2, Axis};

use super::lanes::{LANES, lane_numbers};
use crate::numeric::parallel::spread;
use crate::vectorized;

const MOST_BINS: usize = 256;
/// This many values at each end keep bins of their own, so that an outlier does not stretch a bin of
/// ordinary values.
const TAIL_VALUES: usize = 8;
/// Reading several columns of a few rows at a time uses more of each cache line of a row-major table.
const COLUMNS_PER_PASS: usize = 4;
const ROWS_PER_PASS: usize = 256;
const CYCLES_PER_VALUE: usize = 30;

/// Turns a slot into a code, and back.
#[inline(always)]
pub fn swap_halves(byte: u8) -> u8 {
    byte.rotate_left(4)
}

/// The codes of one vector of a histogram.
#[inline(always)]
pub fn codes_of_step<S: Simd>(simd: S, step: usize) -> i32x16<S> {
    (lane_numbers(simd) << 4) + step as i32
}

/// A split of one feature, for binned rows and for raw values.
#[derive(Debug, Clone, Copy, Default)]
pub struct Cut {
    pub feature: u32,
    /// The highest code that goes left.
    pub code: u8,
    pub missing_left: bool,
    /// The highest value that goes left.
    pub threshold: f32,
}

/// One feature's slot for each row, with the edges of its bins.
pub struct BinnedFeature {
    pub slots: Vec<u8>,
    pub steps: usize,
    pub has_missing: bool,
    edges: Box<Edges>,
}

/// The values in each bin, by code. Codes that are not in use hold infinity.
struct Edges {
    lowest: [f32; MOST_BINS],
    highest: [f32; MOST_BINS],
    /// The lowest value of the next bin.
    next: [f32; MOST_BINS],
    /// The highest value of each lane's first bin.
    first_in_lane: [f32; LANES],
}

/// Bins the given rows of each feature, in that order.
pub fn bin_columns(x: ArrayView2<f64>, rows: &[u32]) -> Vec<BinnedFeature> {
    let bin_group = |group: ArrayView2<f64>| {
        let mut columns = vec![vec![0.0; rows.len()]; group.ncols()];
        for (part, rows) in rows.chunks(ROWS_PER_PASS).enumerate() {
            for (column, values) in group.columns().into_iter().zip(&mut columns) {
                for (value, &row) in values[part * ROWS_PER_PASS..].iter_mut().zip(rows) {
                    // Adding zero turns -0 into 0.
                    *value = column[row as usize] as f32 + 0.0;
                }
            }
        }
        spread(columns, CYCLES_PER_VALUE * rows.len(), |values| BinnedFeature::new(&values))
    };
    let groups = x.axis_chunks_iter(Axis(1), COLUMNS_PER_PASS);
    spread(groups, CYCLES_PER_VALUE * rows.len() * x.ncols(), bin_group).into_iter().flatten().collect()
}

impl BinnedFeature {
    fn new(values: &[f32]) -> Self {
        let mut sorted: Vec<i32> = values.iter().filter(|v| !v.is_nan()).map(|&v| sort_key(v)).collect();
        sorted.sort_unstable();
        let has_missing = sorted.len() < values.len();
        let mut ranges = vec![(f32::NEG_INFINITY, f32::NEG_INFINITY); usize::from(has_missing)];
        let tail = |runs: &mut dyn Iterator<Item = &[i32]>| runs.take(TAIL_VALUES).map(<[i32]>::len).sum();
        let (low, rest) = sorted.split_at(tail(&mut sorted.chunk_by(i32::eq)));
        let (middle, high) = rest.split_at(rest.len() - tail(&mut rest.chunk_by(i32::eq).rev()));
        let middle_bins = MOST_BINS - 2 * TAIL_VALUES - ranges.len();
        for (values, bins) in [(low, TAIL_VALUES), (middle, middle_bins), (high, TAIL_VALUES)] {
            ranges.extend(quantile_ranges(values, bins));
        }

        let steps = ranges.len().div_ceil(LANES);
        let unused = [f32::INFINITY; MOST_BINS];
        let mut edges = Edges { lowest: unused, highest: unused, next: unused, first_in_lane: [0.0; LANES] };
        for (bin, &(lowest, highest)) in ranges.iter().enumerate() {
            let code = bin / steps * LANES + bin % steps;
            (edges.lowest[code], edges.highest[code]) = (lowest, highest);
            edges.next[code] = ranges.get(bin + 1).map_or(f32::INFINITY, |next| next.0);
        }
        edges.first_in_lane = std::array::from_fn(|lane| edges.highest[lane * LANES]);
        let mut slots = vec![0; values.len()];
        let first_in_lane = std::array::from_fn(|lane| edges.lowest[lane * LANES]);
        vectorized!(simd => for (slot, &value) in slots.iter_mut().zip(values) {
            *slot = swap_halves(last_at_most(simd, &first_in_lane, &edges.lowest, value));
        });
        Self { slots, steps, has_missing, edges: Box::new(edges) }
    }

    pub fn varies(&self, rows: &[u32]) -> bool {
        rows.iter().any(|&row| self.slots[row as usize] != self.slots[rows[0] as usize])
    }

    /// The code and threshold halfway across the gap between two occupied bins.
    #[inline(always)]
    pub fn cut_halfway<S: Simd>(&self, simd: S, below: u8, above: u8) -> (u8, f32) {
        let threshold =
            halfway(self.edges.highest[usize::from(below)], self.edges.lowest[usize::from(above)]);
        let code = self.last_code_within(simd, threshold);
        (code, self.threshold_after(code, threshold))
    }

    /// The value at `share` of the way from the start of one bin to the end of a later one, and the
    /// code of a bin there that is not the later one.
    #[inline(always)]
    pub fn cut_at_share<S: Simd>(&self, simd: S, first: u8, last: u8, share: f32) -> (u8, f32) {
        let (start, end) = (self.edges.lowest[usize::from(first)], self.edges.highest[usize::from(last)]);
        let value = start * (1.0 - share) + end * share;
        // Rounding can reach the end when the two are neighboring numbers.
        let value = if value < end { value } else { start };
        (self.last_code_within(simd, value).max(first), value)
    }

    /// The last bin whose values are all at most `value`.
    #[inline(always)]
    fn last_code_within<S: Simd>(&self, simd: S, value: f32) -> u8 {
        last_at_most(simd, &self.edges.first_in_lane, &self.edges.highest, value)
    }

    /// `wanted` if it lies in the gap after this bin, and otherwise the middle of that gap: binned and
    /// raw rows must always go the same way.
    #[inline(always)]
    pub fn threshold_after(&self, code: u8, wanted: f32) -> f32 {
        let (start, end) = (self.edges.highest[usize::from(code)], self.edges.next[usize::from(code)]);
        select_unpredictable((start <= wanted) & (wanted < end), wanted, halfway(start, end))
    }
}

/// Rounds down, so that `value <= threshold` has the same answer as in 64 bits.
#[inline(always)]
fn halfway(low: f32, high: f32) -> f32 {
    let exact = (f64::from(low) + f64::from(high)) / 2.0;
    let rounded = exact as f32;
    from_sort_key(sort_key(rounded) - i32::from(f64::from(rounded) > exact))
}

/// The last code whose edge is at most `value`, found by two comparisons; 0 if none, as for NaN.
#[inline(always)]
fn last_at_most<S: Simd>(simd: S, first_in_lane: &[f32; LANES], edges: &[f32; MOST_BINS], value: f32) -> u8 {
    let lane = last_lane_at_most(simd, first_in_lane, value);
    (lane * LANES + last_lane_at_most(simd, &edges.as_chunks().0[lane], value)) as u8
}

#[inline(always)]
fn last_lane_at_most<S: Simd>(simd: S, edges: &[f32; LANES], value: f32) -> usize {
    (f32x16::load_array_ref(simd, edges).simd_le(value).to_bitmask() as u16 | 1).ilog2() as usize
}

/// An integer that sorts as the number does.
fn sort_key(value: f32) -> i32 {
    flip_negative(value.to_bits().cast_signed())
}

fn from_sort_key(key: i32) -> f32 {
    f32::from_bits(flip_negative(key).cast_unsigned())
}

fn flip_negative(bits: i32) -> i32 {
    bits ^ ((bits >> 31) & i32::MAX)
}

/// The lowest and highest value of at most `bins` bins of about equal size. No value is in two bins.
fn quantile_ranges(sorted: &[i32], bins: usize) -> Vec<(f32, f32)> {
    let mut distinct = sorted.chunk_by(i32::eq).count();
    let mut ranges = Vec::new();
    let mut runs = sorted.chunk_by(i32::eq).peekable();
    let mut rows_left = sorted.len();
    while let Some(first) = runs.next() {
        let bins_left = bins - ranges.len();
        let (mut last, mut size) = (first[0], first.len());
        distinct -= 1;
        while let Some(run) = runs.next_if(|run| {
            let nearer_to_even = (2 * size + run.len()) * bins_left <= 2 * rows_left;
            distinct >= bins_left && nearer_to_even
        }) {
            (last, size, distinct) = (run[0], size + run.len(), distinct - 1);
        }
        rows_left -= size;
        ranges.push((from_sort_key(first[0]), from_sort_key(last)));
    }
    ranges
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn cuts_send_binned_and_raw_values_the_same_way(
            values in prop::collection::vec(prop_oneof![
                4 => -1e3..1e3_f64, 2 => (-3..3).prop_map(f64::from), 1 => Just(f64::NAN), 1 => Just(-0.0),
            ], 2..1500),
            share in 0.0..1.0_f32,
        ) {
            let column = BinnedFeature::new(&values.iter().map(|&value: &f64| value as f32 + 0.0).collect::<Vec<_>>());
            let mut codes: Vec<u8> = column.slots.iter().map(|&slot| swap_halves(slot)).collect();
            codes.sort_unstable();
            codes.dedup();
            prop_assert!(codes.len() == MOST_BINS || column.edges.lowest == column.edges.highest);
            let codes = &codes[usize::from(column.has_missing)..];
            prop_assume!(codes.len() >= 2);
            let (code, value) = vectorized!(simd => column.cut_at_share(simd, codes[0], codes[codes.len() - 1], share));
            let threshold = column.threshold_after(code, value);
            for (&value, &slot) in values.iter().zip(&column.slots) {
                prop_assert_eq!(value.is_nan(), column.has_missing && slot == 0);
                prop_assert_eq!(value as f32 > threshold, swap_halves(slot) > code);
            }
        }
    }
}
