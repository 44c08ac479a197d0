//! The search for a node's best split.
//!
//! Every feature is scanned for its best score alone. Only the winner is scanned again, to find where
//! that score lies. Rows are counted only if the weights leave doubt that each side has enough.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use super::bins::{BinnedFeature, Cut, codes_of_step};
use super::histogram::{Histogram, Source, fill};
use super::lanes::{LANES, lane_numbers};
use super::node::{BLOCK, Gathered, Node, Split};
use super::scan::{Rule, Running, Scan};
use crate::vectorized;

/// Up to this many rows, comparing them pairwise is faster than a histogram.
pub const FEW_ROWS: usize = 32;
/// Features whose histograms are filled together and then scanned while in the cache.
const BATCH: usize = 7;
const NEVER: f32 = f32::NEG_INFINITY;

/// Where the sums of a node come from.
#[derive(Clone, Copy)]
enum Origin<'a> {
    /// Histograms of every plane and feature, which the grower keeps for subtraction.
    Kept(&'a [Histogram]),
    Bins,
    Rows,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Codes([i32; FEW_ROWS]);

/// Scratch space, reused from node to node.
pub struct BestSplit {
    rule: Rule,
    scan: Scan,
    best_scores: Vec<f32>,
    gathered: Gathered,
    codes: [Codes; BATCH],
    histograms: Vec<Histogram>,
    counts: Running,
    ones: Vec<i64>,
}

/// A threshold of the feature that was scanned last.
struct Candidate {
    code: u8,
    step: usize,
    lane: usize,
    left_weight: i32,
}

impl BestSplit {
    pub fn new() -> Self {
        Self {
            rule: Rule::default(),
            scan: Scan::default(),
            best_scores: Vec::new(),
            gathered: Gathered::default(),
            codes: [Codes([0; FEW_ROWS]); BATCH],
            histograms: Vec::new(),
            counts: Running::default(),
            ones: Vec::new(),
        }
    }

    /// Writes the best split among the `tried` columns, if any is allowed. Of equals, the first wins.
    pub fn search(
        &mut self,
        node: &Node,
        columns: &[&BinnedFeature],
        tried: &[u32],
        kept: Option<&[Histogram]>,
        split: &mut Split,
    ) -> bool {
        if self.scan.planes.len() < node.runs.len() {
            self.scan.planes.resize(node.runs.len(), Running::default());
            self.histograms.resize(node.runs.len() * BATCH, Histogram::EMPTY);
        }
        let origin = match kept {
            Some(histograms) => Origin::Kept(histograms),
            None if Gathered::length_for(node, BLOCK) <= FEW_ROWS => Origin::Rows,
            None => Origin::Bins,
        };
        self.rule.set(node);
        let search = Search { node, columns, tried, origin };
        vectorized!(simd => self.score_features(simd, &search));
        vectorized!(simd => self.choose(simd, &search, split))
    }

    #[inline(always)]
    fn score_features<S: Simd>(&mut self, simd: S, search: &Search) {
        if let Origin::Rows = search.origin {
            self.gathered.set::<BLOCK>(search.node);
        }
        self.best_scores.clear();
        for batch in search.tried.chunks(BATCH) {
            self.load(search, batch);
            for (place, &column) in batch.iter().enumerate() {
                let mut best = NEVER;
                for &missing_left in self.accumulate(simd, search, column, place) {
                    best = best.max(self.scan.score(simd, &self.rule, missing_left));
                }
                self.best_scores.push(best);
            }
        }
    }

    #[inline(always)]
    fn choose<S: Simd>(&mut self, simd: S, search: &Search, split: &mut Split) -> bool {
        let node = search.node;
        let mut loaded_from = (search.tried.len() - 1) / BATCH * BATCH;
        let mut best = NEVER;
        loop {
            let (mut leader, mut hope) = (0, NEVER);
            for (position, &score) in self.best_scores.iter().enumerate() {
                (leader, hope) =
                    std::hint::select_unpredictable(score > hope, (position, score), (leader, hope));
            }
            if hope <= best {
                return best > NEVER;
            }
            self.best_scores[leader] = NEVER;
            let column = search.tried[leader];
            let place = leader.checked_sub(loaded_from).unwrap_or_else(|| {
                self.load(search, &[column]);
                loaded_from = usize::MAX;
                0
            });
            for &missing_left in self.accumulate(simd, search, column, place) {
                let mut score = self.scan.score(simd, &self.rule, missing_left);
                if score <= best {
                    continue;
                }
                let mut candidate = self.locate(simd, search, place, score, missing_left);
                if !node.surely_has_rows(candidate.left_weight) {
                    self.count_rows(simd, search, column, place);
                    score = self.scan.require_rows(simd, node, &self.counts, missing_left);
                    if score <= best {
                        continue;
                    }
                    candidate = self.locate(simd, search, place, score, missing_left);
                }
                best = score;
                split.cut = Cut { feature: column, missing_left, ..Cut::default() };
                self.describe(simd, search, place, &candidate, split);
            }
        }
    }

    /// Reads the node's rows in a batch of columns.
    #[inline(always)]
    fn load(&mut self, search: &Search, batch: &[u32]) {
        let node = search.node;
        match search.origin {
            Origin::Kept(_) => {}
            Origin::Bins => node.fill::<BATCH>(&mut self.histograms, search.columns, batch),
            // Lanes past the last row keep older codes. Each splits the rows as some row's code does.
            Origin::Rows => {
                for (codes, &column) in self.codes.iter_mut().zip(batch) {
                    self.gathered.codes(search.columns[column as usize], &mut codes.0);
                }
            }
        }
    }

    /// Sums up one loaded column, and returns the sides that its missing values may take.
    #[inline(always)]
    fn accumulate<S: Simd>(
        &mut self,
        simd: S,
        search: &Search,
        column: u32,
        place: usize,
    ) -> &'static [bool] {
        let BinnedFeature { steps, has_missing, .. } = *search.columns[column as usize];
        let planes = &mut self.scan.planes[..search.node.runs.len()];
        if let Origin::Rows = search.origin {
            self.scan.steps = self.gathered.length.div_ceil(LANES);
            let codes = &self.codes[place].0;
            let candidates = &codes.as_chunks().0[..self.scan.steps];
            for (plane, run) in planes.iter_mut().zip(&self.gathered.runs) {
                let [low, high] = &self.gathered.halves;
                let halves = [&low[run.range.clone()], &high[run.range.clone()]];
                plane.set_from_rows(simd, candidates, &codes[run.range.clone()], halves, has_missing);
            }
        } else {
            self.scan.steps = steps;
            for (position, (plane, run)) in planes.iter_mut().zip(search.node.runs).enumerate() {
                let histogram = match search.origin {
                    Origin::Kept(all) => &all[run.plane * search.columns.len() + column as usize],
                    _ => &self.histograms[position * BATCH + place],
                };
                plane.set_from_bins(simd, histogram, steps, has_missing);
            }
        }
        if has_missing && planes.iter().any(Running::has_missing) { &[false, true] } else { &[true] }
    }

    #[inline(always)]
    fn count_rows<S: Simd>(&mut self, simd: S, search: &Search, column: u32, place: usize) {
        let column = search.columns[column as usize];
        if let Origin::Rows = search.origin {
            let (codes, length) = (&self.codes[place].0, self.gathered.length);
            let [low, high] = &self.gathered.halves;
            let mut ones = [0; FEW_ROWS];
            for ((one, low), high) in ones.iter_mut().zip(&low[..length]).zip(high) {
                *one = i32::from(low | high != 0);
            }
            let candidates = &codes.as_chunks().0[..self.scan.steps];
            self.counts.set_from_rows(simd, candidates, &codes[..length], [&ones; 2], column.has_missing);
        } else {
            self.ones.resize(column.slots.len(), 1);
            let mut histogram = [Histogram::EMPTY];
            fill(
                &mut histogram,
                Source { columns: &[column], records: None, values: &self.ones },
                search.node.rows,
            );
            self.counts.set_from_bins(simd, &histogram[0], column.steps, column.has_missing);
        }
    }

    /// The code of each candidate of one step.
    #[inline(always)]
    fn candidates<S: Simd>(&self, simd: S, search: &Search, place: usize, step: usize) -> i32x16<S> {
        match search.origin {
            Origin::Rows => i32x16::load_array_ref(simd, &self.codes[place].0.as_chunks().0[step]),
            _ => codes_of_step(simd, step),
        }
    }

    /// The lowest candidate with this score.
    #[inline(always)]
    fn locate<S: Simd>(
        &self,
        simd: S,
        search: &Search,
        place: usize,
        score: f32,
        missing_left: bool,
    ) -> Candidate {
        let none = i32x16::splat(simd, i32::MAX);
        let mut lowest = none;
        for (step, scores) in self.scan.scores[..self.scan.steps].iter().enumerate() {
            let position = lane_numbers(simd) + (step * LANES) as i32;
            let key = (self.candidates(simd, search, place, step) << 8) + position;
            lowest = lowest.min(scores.load(simd).simd_eq(score).select(key, none));
        }
        let [position, code, ..] = lowest.reduce_min().to_le_bytes();
        let (step, lane) = (usize::from(position) / LANES, usize::from(position) % LANES);
        let left_weight = self.scan.left_weight(simd, &self.rule, step, missing_left).to_array()[lane];
        Candidate { code, step, lane, left_weight }
    }

    /// Fills in the threshold and the sums of a split whose column and missing side are set.
    #[inline(always)]
    fn describe<S: Simd>(
        &self,
        simd: S,
        search: &Search,
        place: usize,
        chosen: &Candidate,
        split: &mut Split,
    ) {
        let (node, missing_left) = (search.node, split.cut.missing_left);
        let planes = &self.scan.planes[..node.runs.len()];
        node.clear_sums(&mut split.left);
        for (plane, run) in planes.iter().zip(node.runs) {
            split.left[run.plane] = plane.left_of(chosen.step, chosen.lane, missing_left);
        }
        let none = i32x16::splat(simd, i32::MAX);
        let mut next = none;
        for step in 0..self.scan.steps {
            let adds_rows =
                self.scan.left_weight(simd, &self.rule, step, missing_left).simd_gt(chosen.left_weight);
            next = next.min(adds_rows.select(self.candidates(simd, search, place, step), none));
        }
        let column = search.columns[split.cut.feature as usize];
        if column.has_missing && chosen.code == 0 {
            split.left.iter_mut().zip(node.sums).for_each(|(left, total)| *left = total - *left);
            return split.set_apart_missing();
        }
        let Ok(next) = u8::try_from(next.reduce_min()) else { return split.set_apart_missing() };
        (split.cut.code, split.cut.threshold) = column.cut_halfway(simd, chosen.code, next);
        if !planes.iter().any(Running::has_missing) {
            split.cut.missing_left = chosen.left_weight > node.weight - chosen.left_weight;
        }
    }
}

struct Search<'a> {
    node: &'a Node<'a>,
    columns: &'a [&'a BinnedFeature],
    tried: &'a [u32],
    origin: Origin<'a>,
}
