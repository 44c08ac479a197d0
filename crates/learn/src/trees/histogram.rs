//! Sums of row values by bin.

use super::bins::BinnedFeature;
use super::lanes::LANES;
use crate::numeric::lanes::prefetch;
use crate::vectorized;

/// Rows whose values stay in the cache while every feature visits them.
const ROWS_PER_PASS: usize = 2048;
const RECORDS_PER_PASS: usize = 64;
const WORD: usize = 8;

/// One feature's packed sums, by slot.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Histogram {
    slots: [i64; 256],
    /// Keeps the first slots of neighbors from competing for the same cache sets.
    padding: [i64; 8],
}

impl Histogram {
    pub const EMPTY: Self = Self { slots: [0; 256], padding: [0; 8] };

    #[inline(always)]
    pub fn steps(&self, steps: usize) -> &[[i64; LANES]] {
        &self.slots.as_chunks().0[..steps]
    }

    /// The sums of the first bin, which holds the missing values if the feature has any.
    #[inline(always)]
    pub fn first(&self) -> i64 {
        self.slots[0]
    }
}

/// The slots of a large table again, row by row, in words of 8 columns. The few rows of a deep node
/// lie in as few cache lines here, but are spread over every line of every column.
pub struct Records {
    words: Vec<[u8; WORD]>,
    per_row: usize,
}

impl Records {
    pub fn new(columns: &[BinnedFeature]) -> Self {
        let per_row = columns.len().div_ceil(WORD);
        let mut words = vec![[0; WORD]; per_row * columns[0].slots.len()];
        for (part, words) in words.chunks_mut(per_row * ROWS_PER_PASS).enumerate() {
            for (place, column) in columns.iter().enumerate() {
                for (record, &slot) in
                    words.chunks_exact_mut(per_row).zip(&column.slots[part * ROWS_PER_PASS..])
                {
                    record[place / WORD][place % WORD] = slot;
                }
            }
        }
        Self { words, per_row }
    }
}

/// What histograms are filled from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub columns: &'a [&'a BinnedFeature],
    /// The same columns, if they are also kept by row.
    pub records: Option<&'a Records>,
    pub values: &'a [i64],
}

pub fn add(sum: &mut [Histogram], part: &[Histogram], columns: &[&BinnedFeature]) {
    combine(sum, part, columns, |sum, part| sum + part);
}

/// Leaves in `whole` the sums of the rows that are not in `part`.
pub fn subtract(whole: &mut [Histogram], part: &[Histogram], columns: &[&BinnedFeature]) {
    combine(whole, part, columns, |sum, part| sum - part);
}

fn combine(
    whole: &mut [Histogram],
    part: &[Histogram],
    columns: &[&BinnedFeature],
    with: impl Fn(i64, i64) -> i64,
) {
    vectorized!(_simd => for ((whole, part), column) in whole.iter_mut().zip(part).zip(columns.iter().cycle()) {
        for (whole, &part) in whole.slots.iter_mut().zip(&part.slots[..column.steps * LANES]) {
            *whole = with(*whole, part);
        }
    })
}

/// Calls the version of a function that is unrolled for this many columns.
macro_rules! unrolled {
    ($function:ident $arguments:tt, $columns:expr) => {
        match $columns {
            1 => $function::<1> $arguments,
            2 => $function::<2> $arguments,
            3 => $function::<3> $arguments,
            4 => $function::<4> $arguments,
            5 => $function::<5> $arguments,
            6 => $function::<6> $arguments,
            7 => $function::<7> $arguments,
            _ => $function::<WORD> $arguments,
        }
    };
}

/// Sets one histogram per column to the sums of the values of `rows`.
pub fn fill(histograms: &mut [Histogram], source: Source, rows: &[u32]) {
    let Source { columns, records, values } = source;
    for (histogram, column) in histograms.iter_mut().zip(columns) {
        histogram.slots[..column.steps * LANES].fill(0);
    }
    if let Some(Records { words, per_row }) = records {
        for (pass, these) in rows.chunks(RECORDS_PER_PASS).enumerate() {
            let next = &rows[((pass + 1) * RECORDS_PER_PASS).min(rows.len() - these.len())..];
            for (word, histograms) in histograms.chunks_mut(WORD).enumerate() {
                unrolled!(
                    add_words(histograms, &words[word..], *per_row, [these, next], values),
                    histograms.len()
                );
            }
        }
        return;
    }
    // More than 7 columns at a time would not fit in the registers.
    let together = columns.len().div_ceil(columns.len().div_ceil(7));
    for rows in rows.chunks(ROWS_PER_PASS) {
        for (histograms, columns) in histograms.chunks_mut(together).zip(columns.chunks(together)) {
            unrolled!(add_rows(histograms, columns, rows, values), columns.len());
        }
    }
}

/// Fills `N` histograms in one pass, which loads each row's value once and hides the wait for a slot
/// that the previous row has just changed.
#[inline(never)]
fn add_rows<const N: usize>(
    histograms: &mut [Histogram],
    columns: &[&BinnedFeature],
    rows: &[u32],
    values: &[i64],
) {
    // Slices of one length share one bounds check.
    let length = columns[0].slots.len().min(values.len());
    let slots: [&[u8]; N] = std::array::from_fn(|column| &columns[column].slots[..length]);
    let (histograms, values) = (&mut histograms[..N], &values[..length]);
    for &row in rows {
        let value = values[row as usize];
        for (histogram, slots) in histograms.iter_mut().zip(slots) {
            histogram.slots[usize::from(slots[row as usize])] += value;
        }
    }
}

/// Like [`add_rows`], for one word of each record. It asks for the next pass's rows as it goes.
#[inline(never)]
fn add_words<const N: usize>(
    histograms: &mut [Histogram],
    words: &[[u8; WORD]],
    per_row: usize,
    rows: [&[u32]; 2],
    values: &[i64],
) {
    let ([rows, next_rows], histograms) = (rows, &mut histograms[..N]);
    for (&row, &next_row) in rows.iter().zip(next_rows) {
        prefetch(words, next_row as usize * per_row);
        prefetch(values, next_row as usize);
        let value = values[row as usize];
        for (histogram, &slot) in histograms.iter_mut().zip(&words[row as usize * per_row]) {
            histogram.slots[usize::from(slot)] += value;
        }
    }
}
