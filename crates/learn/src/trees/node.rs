//! The rows of the node that is being split, in the forms that the searches read.

use std::ops::Range;

use super::bins::{BinnedFeature, Cut, swap_halves};
use super::histogram::{Histogram, Source, fill};
use super::targets::{Targets, unpack};

/// Gathered rows are read in blocks of this many.
pub const BLOCK: usize = 4;

/// What both searches need to know about a node.
pub struct Node<'a> {
    pub targets: &'a Targets,
    /// Ascending, and so grouped by plane.
    pub rows: &'a [u32],
    pub runs: &'a [Run],
    /// One per plane.
    pub sums: &'a [i64],
    pub weight: i32,
    /// The least that each side of a split must have.
    pub min_weight: i32,
    pub min_rows: usize,
}

impl Node<'_> {
    /// Whether the weights alone show that both sides of a split have enough rows.
    #[inline(always)]
    pub fn surely_has_rows(&self, left_weight: i32) -> bool {
        let too_few_weigh = (self.min_rows - 1) as i64 * i64::from(self.targets.weight_bounds[1]);
        i64::from(left_weight.min(self.weight - left_weight)) > too_few_weigh
    }

    /// Readies one sum per plane, of which the caller sets those of the runs.
    #[inline(always)]
    pub fn clear_sums(&self, sums: &mut Vec<i64>) {
        if sums.len() != self.runs.len() || sums.len() != self.sums.len() {
            sums.clear();
            sums.resize(self.sums.len(), 0);
        }
    }

    /// Fills the histograms of a batch of columns. Those of each run are `BATCH` after the last run's.
    #[inline]
    pub fn fill<const BATCH: usize>(
        &self,
        histograms: &mut [Histogram],
        columns: &[&BinnedFeature],
        batch: &[u32],
    ) {
        let chosen: [&BinnedFeature; BATCH] =
            std::array::from_fn(|place| columns[batch[place.min(batch.len() - 1)] as usize]);
        let source = Source { columns: &chosen[..batch.len()], records: None, values: &self.targets.values };
        for (run, histograms) in self.runs.iter().zip(histograms.chunks_mut(BATCH)) {
            fill(&mut histograms[..batch.len()], source, &self.rows[run.range.clone()]);
        }
    }
}

/// The positions, among some rows, of those of one plane.
#[derive(Debug, Clone)]
pub struct Run {
    pub plane: usize,
    pub range: Range<usize>,
}

/// The runs of ascending rows, including empty ones.
pub fn runs<'a>(targets: &'a Targets, rows: &'a [u32]) -> impl Iterator<Item = Run> + 'a {
    let mut start = 0;
    targets.plane_ends.iter().enumerate().map(move |(plane, &end)| {
        let rest = &rows[start..];
        let last = plane + 1 == targets.planes();
        let range = start..start + if last { rest.len() } else { rest.partition_point(|&row| row < end) };
        start = range.end;
        Run { plane, range }
    })
}

/// The outcome of a search.
#[derive(Debug, Clone, Default)]
pub struct Split {
    pub cut: Cut,
    /// The sums of the left side, one per plane.
    pub left: Vec<i64>,
}

impl Split {
    /// Makes this the split of missing values, on the right, from all others.
    pub fn set_apart_missing(&mut self) {
        self.cut = Cut { code: u8::MAX, missing_left: false, threshold: f32::MAX, ..self.cut };
    }
}

/// The rows and values of a small node, side by side. Each run is padded with weightless copies of a
/// row, so that vector loops need no remainder and their lengths are easy to predict.
#[derive(Default)]
pub struct Gathered {
    rows: Vec<u32>,
    pub halves: [Vec<i32>; 2],
    /// In whole blocks.
    pub runs: Vec<Run>,
    /// How much of `halves` is in use.
    pub length: usize,
}

impl Gathered {
    pub fn length_for(node: &Node, align: usize) -> usize {
        node.runs.iter().map(|run| run.range.len().next_multiple_of(align)).sum()
    }

    /// Each run starts at a multiple of `ALIGN`, and zeros fill the gaps.
    #[inline(always)]
    pub fn set<const ALIGN: usize>(&mut self, node: &Node) {
        let room = Self::length_for(node, ALIGN) + ALIGN;
        let [low, high] = &mut self.halves;
        if self.rows.len() < room {
            self.rows.resize(room, 0);
            low.resize(room, 0);
            high.resize(room, 0);
        }
        let (places, low, high) = (&mut self.rows[..room], &mut low[..room], &mut high[..room]);
        let values = node.targets.values.as_slice();
        self.runs.clear();
        self.length = 0;
        for run in node.runs {
            let rows = &node.rows[run.range.clone()];
            let (start, end) = (self.length, self.length + rows.len());
            let halves = low[start..end].iter_mut().zip(&mut high[start..end]);
            for ((place, (low, high)), &row) in places[start..end].iter_mut().zip(halves).zip(rows) {
                *place = row;
                [*low, *high] = unpack(values[row as usize]);
            }
            places[end..end + BLOCK].fill(rows[0]);
            low[end..end + ALIGN].fill(0);
            high[end..end + ALIGN].fill(0);
            self.length += rows.len().next_multiple_of(ALIGN);
            self.runs.push(Run { plane: run.plane, range: start..end.next_multiple_of(BLOCK) });
        }
    }

    /// Writes the code of each row of each run.
    #[inline(always)]
    pub fn codes(&self, column: &BinnedFeature, codes: &mut [i32]) {
        let slots = column.slots.as_slice();
        for run in &self.runs {
            let blocks = self.rows[run.range.clone()].as_chunks::<BLOCK>().0;
            for (codes, rows) in codes[run.range.clone()].as_chunks_mut::<BLOCK>().0.iter_mut().zip(blocks) {
                for (code, &row) in codes.iter_mut().zip(rows) {
                    *code = i32::from(swap_halves(slots[row as usize]));
                }
            }
        }
    }
}
