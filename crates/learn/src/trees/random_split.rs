//! The search of extremely randomized trees: one random threshold per feature, and the best of those.

use std::hint::select_unpredictable;

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use rand::RngExt;

use super::bins::{BinnedFeature, codes_of_step};
use super::histogram::Histogram;
use super::lanes::{LANES, unpack_lanes};
use super::node::{Gathered, Node, Split};
use super::partition::count_left;
use super::sampling::Generator;
use super::targets::pack;
use crate::vectorized;

/// Columns that go through each stage together, so that the processor overlaps their waits.
const BATCH: usize = 4;
/// Up to this many rows per plane, reading them is faster than filling and reading a histogram.
const FEW_ROWS: usize = 160;

/// Scratch space, reused from node to node.
#[derive(Default)]
pub struct RandomSplit {
    gathered: Gathered,
    codes: [Vec<i32>; BATCH],
    histograms: Vec<Histogram>,
    trials: [Trial; BATCH],
}

/// The random split of one column.
#[derive(Default)]
struct Trial {
    split: Split,
    /// The lowest and highest code of a value that is not missing.
    extent: (u8, u8),
    any_missing: bool,
}

/// Codes with their sums: rows, or the bins of a histogram. Entries of no weight mean nothing.
trait Entries {
    /// The codes, low halves and high halves of one run in one column of the batch.
    fn of<S: Simd>(
        &self,
        simd: S,
        column: &BinnedFeature,
        place: usize,
        run: usize,
    ) -> impl Iterator<Item = [i32x16<S>; 3]>;
}

impl Entries for (&Gathered, &[Vec<i32>; BATCH]) {
    #[inline(always)]
    fn of<S: Simd>(
        &self,
        simd: S,
        _: &BinnedFeature,
        place: usize,
        run: usize,
    ) -> impl Iterator<Item = [i32x16<S>; 3]> {
        let (Gathered { halves: [lows, highs], runs, .. }, codes) = *self;
        let range = runs[run].range.start..runs[run].range.end.next_multiple_of(LANES);
        let codes = codes[place][range.clone()].as_chunks().0;
        let halves = lows[range.clone()].as_chunks().0.iter().zip(highs[range].as_chunks().0);
        codes.iter().zip(halves).map(
            #[inline(always)]
            move |(codes, (lows, highs))| {
                [
                    i32x16::load_array_ref(simd, codes),
                    i32x16::load_array_ref(simd, lows),
                    i32x16::load_array_ref(simd, highs),
                ]
            },
        )
    }
}

impl Entries for Vec<Histogram> {
    #[inline(always)]
    fn of<S: Simd>(
        &self,
        simd: S,
        column: &BinnedFeature,
        place: usize,
        run: usize,
    ) -> impl Iterator<Item = [i32x16<S>; 3]> {
        self[run * BATCH + place].steps(column.steps).iter().enumerate().map(
            #[inline(always)]
            move |(step, packed)| {
                let (lows, highs) = unpack_lanes(simd, packed);
                [codes_of_step(simd, step), lows, highs]
            },
        )
    }
}

impl RandomSplit {
    /// Writes the best of one random split for each of the `tried` columns, if any is allowed.
    pub fn search(
        &mut self,
        node: &Node,
        columns: &[&BinnedFeature],
        tried: &[u32],
        rng: &mut Generator,
        split: &mut Split,
    ) -> bool {
        let mut contest = Contest { node, columns, rng, split, best: f64::NEG_INFINITY };
        if node.rows.len() <= FEW_ROWS * node.runs.len() {
            vectorized!(simd => {
                self.gathered.set::<LANES>(node);
                for batch in tried.chunks(BATCH) {
                    for (codes, &column) in self.codes.iter_mut().zip(batch) {
                        codes.resize(self.gathered.halves[0].len(), 0);
                        self.gathered.codes(columns[column as usize], codes);
                    }
                    contest.enter(simd, &(&self.gathered, &self.codes), batch, &mut self.trials);
                }
            });
        } else {
            self.histograms.resize(node.sums.len() * BATCH, Histogram::EMPTY);
            for batch in tried.chunks(BATCH) {
                node.fill::<BATCH>(&mut self.histograms, columns, batch);
                vectorized!(simd => contest.enter(simd, &self.histograms, batch, &mut self.trials));
            }
        }
        contest.best > f64::NEG_INFINITY
    }
}

/// The best split of a node so far.
struct Contest<'a> {
    node: &'a Node<'a>,
    columns: &'a [&'a BinnedFeature],
    rng: &'a mut Generator,
    split: &'a mut Split,
    best: f64,
}

impl Contest<'_> {
    #[inline(always)]
    fn enter<S: Simd>(&mut self, simd: S, entries: &impl Entries, batch: &[u32], trials: &mut [Trial]) {
        let trials = &mut trials[..batch.len()];
        for (place, (trial, &column)) in trials.iter_mut().zip(batch).enumerate() {
            trial.split.cut.feature = column;
            self.find_extent(simd, entries, place, trial);
        }
        for trial in trials.iter_mut() {
            self.draw(simd, trial);
        }
        let mut leader = BATCH;
        for (place, trial) in trials.iter_mut().enumerate() {
            self.sum_left(simd, entries, place, trial);
            let gain = self.gain(trial);
            leader = select_unpredictable(gain > self.best, place, leader);
            self.best = if gain > self.best { gain } else { self.best };
        }
        if let Some(Trial { split, extent, .. }) = trials.get_mut(leader) {
            if extent.0 < extent.1 {
                let cut = &mut split.cut;
                cut.threshold = self.columns[cut.feature as usize].threshold_after(cut.code, cut.threshold);
            }
            self.split.cut = split.cut;
            std::mem::swap(&mut self.split.left, &mut split.left);
        }
    }

    #[inline(always)]
    fn find_extent<S: Simd>(&self, simd: S, entries: &impl Entries, place: usize, trial: &mut Trial) {
        let column = self.columns[trial.split.cut.feature as usize];
        // Subtracting 1 wraps the code of missing values around to the highest.
        let shift = i32::from(column.has_missing);
        let (top, zero) = (i32x16::splat(simd, u8::MAX.into()), i32x16::splat(simd, 0));
        let (mut lowest, mut highest, mut highest_shifted) = (top, zero, zero);
        for run in 0..self.node.runs.len() {
            for [codes, lows, highs] in entries.of(simd, column, place, run) {
                let (empty, shifted) = ((lows | highs).simd_eq(0), (codes - shift) & top);
                lowest = empty.select(lowest, lowest.min(shifted));
                highest = empty.select(highest, highest.max(codes));
                highest_shifted = empty.select(highest_shifted, highest_shifted.max(shifted));
            }
        }
        trial.extent = ((lowest.reduce_min() + shift).min(u8::MAX.into()) as u8, highest.reduce_max() as u8);
        trial.any_missing = column.has_missing && highest_shifted.simd_eq(top).any_true();
    }

    #[inline(always)]
    fn draw<S: Simd>(&mut self, simd: S, trial: &mut Trial) {
        let ((first, last), cut) = (trial.extent, &mut trial.split.cut);
        if first < last {
            let column = self.columns[cut.feature as usize];
            (cut.code, cut.threshold) = column.cut_at_share(simd, first, last, self.rng.random());
            cut.missing_left = trial.any_missing && self.rng.random();
        } else {
            // Without missing values, or with nothing else, this leaves one side empty.
            trial.split.set_apart_missing();
        }
    }

    #[inline(always)]
    fn sum_left<S: Simd>(&self, simd: S, entries: &impl Entries, place: usize, trial: &mut Trial) {
        let Split { cut, left } = &mut trial.split;
        let lowest_left = i32::from(trial.any_missing && !cut.missing_left);
        self.node.clear_sums(left);
        let zero = i32x16::splat(simd, 0);
        for (position, run) in self.node.runs.iter().enumerate() {
            let (mut low_sum, mut high_sum) = (zero, zero);
            for [codes, lows, highs] in entries.of(simd, self.columns[cut.feature as usize], place, position)
            {
                let goes_right = codes.simd_gt(i32::from(cut.code)) | codes.simd_lt(lowest_left);
                low_sum += goes_right.select(zero, lows);
                high_sum += goes_right.select(zero, highs);
            }
            left[run.plane] = pack(low_sum.reduce_sum(), high_sum.reduce_sum());
        }
    }

    /// Minus infinity if the split is not allowed.
    #[inline(always)]
    fn gain(&self, trial: &mut Trial) -> f64 {
        let (node, Split { cut, left }) = (self.node, &mut trial.split);
        let left_weight = node.targets.weight(left);
        if !trial.any_missing {
            cut.missing_left = left_weight > node.weight - left_weight;
        }
        let allowed = left_weight.min(node.weight - left_weight) >= node.min_weight
            && (node.surely_has_rows(left_weight) || {
                let left_rows = count_left(node.rows, self.columns[cut.feature as usize], *cut);
                left_rows.min(node.rows.len() - left_rows) >= node.min_rows
            });
        if allowed { node.targets.gain(left, node.sums) } else { f64::NEG_INFINITY }
    }
}
