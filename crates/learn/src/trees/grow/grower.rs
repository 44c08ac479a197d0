//! The grower's memory, and the work on one node: searching, dividing and parting it.

use std::ops::Range;

use super::shoot::Shoot;
use crate::trees::best_split::BestSplit;
use crate::trees::binned::Binned;
use crate::trees::bins::BinnedFeature;
use crate::trees::histogram::{Histogram, Source, fill, subtract};
use crate::trees::node::{Node, Run, Split, runs};
use crate::trees::partition::partition;
use crate::trees::random_split::RandomSplit;
use crate::trees::sampling::{Generator, choose_first};
use crate::trees::settings::{Limits, Splitter};
use crate::trees::targets::{Objective, Targets};

/// Below this many rows, filling a histogram is faster than keeping and subtracting others.
const SUBTRACT_FROM_ROWS: usize = 128;
/// The most histograms, of 2 kB each, that one node may keep.
const MOST_KEPT: usize = 4096;
/// XGBoost makes no split that gains less.
const LEAST_NEWTON_GAIN: f64 = 1e-6;

/// A node that is still to be searched.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Open {
    pub shoot: u32,
    pub depth: u32,
    /// Its place in the pool, if it has histograms.
    pub histograms: Option<u32>,
}

/// The smaller child's histograms are filled from its rows, and taken from its parent's, which leaves
/// those of the larger child. Both are places in the pool.
pub(super) struct Subtraction {
    whole: usize,
    pub part: usize,
    pub rows: Range<usize>,
    part_is_kept: bool,
}

impl Subtraction {
    pub(super) fn sets<'a>(&self, pool: &'a mut [Vec<Histogram>]) -> [&'a mut Vec<Histogram>; 2] {
        pool.get_disjoint_mut([self.whole, self.part]).expect("a place in the pool has one user")
    }

    /// The place that is free once the work is done.
    pub(super) fn leftover(&self) -> Option<u32> {
        (!self.part_is_kept).then_some(self.part as u32)
    }
}

/// The limits of one tree, in the units of its targets.
pub(super) struct Bounds {
    min_weight: i32,
    min_gain: f64,
    pub leaf_price: f64,
}

/// Grows one tree after another, reusing its memory.
pub struct Grower<'a> {
    /// The ascending rows of the next tree. Growing reorders them.
    pub rows: Vec<u32>,
    pub(super) table: &'a Binned,
    pub(super) limits: &'a Limits,
    splitter: Splitter,
    pub(super) features: Vec<u32>,
    pub(super) columns: Vec<&'a BinnedFeature>,
    /// Positions in `columns`, in the order in which they are tried.
    order: Vec<u32>,
    pub(super) shoots: Vec<Shoot>,
    sums: Vec<i64>,
    pub(super) spare_rows: Vec<u32>,
    /// Sets of histograms of every plane and column, and the places of those not in use.
    pub(super) pool: Vec<Vec<Histogram>>,
    pub(super) unused: Vec<u32>,
    runs: Vec<Run>,
    split: Split,
    best: Box<BestSplit>,
    random: RandomSplit,
    /// The shoots that remain after pruning, level by level.
    pub(super) kept: Vec<usize>,
}

impl<'a> Grower<'a> {
    pub fn new(table: &'a Binned, limits: &'a Limits, splitter: Splitter) -> Self {
        Self {
            rows: Vec::new(),
            table,
            limits,
            splitter,
            features: (0..table.columns.len() as u32).collect(),
            columns: table.columns.iter().collect(),
            order: Vec::new(),
            shoots: Vec::new(),
            sums: Vec::new(),
            spare_rows: vec![0; table.rows()],
            pool: Vec::new(),
            unused: Vec::new(),
            runs: Vec::new(),
            split: Split::default(),
            best: Box::new(BestSplit::new()),
            random: RandomSplit::default(),
            kept: Vec::new(),
        }
    }

    /// Confines the next trees to a random choice of features. `count` must not change between calls.
    pub fn choose_features(&mut self, count: usize, rng: &mut Generator) {
        self.features = (0..self.table.columns.len() as u32).collect();
        choose_first(rng, &mut self.features, count);
        self.features.truncate(count);
        self.features.sort_unstable();
        self.columns = self.features.iter().map(|&feature| &self.table.columns[feature as usize]).collect();
    }

    pub(super) fn grow_depth_first(
        &mut self,
        targets: &Targets,
        bounds: &Bounds,
        open: &mut Vec<Open>,
        rng: &mut Generator,
    ) {
        while let Some(mut node) = open.pop() {
            if self.divide(targets, bounds, &mut node, rng) {
                self.part(targets, bounds, node, open);
            }
        }
    }

    /// Parts the rows of a divided node, and opens its children.
    #[inline(always)]
    pub(super) fn part(&mut self, targets: &Targets, bounds: &Bounds, node: Open, open: &mut Vec<Open>) {
        let Shoot { rows, cut, .. } = self.shoots[node.shoot as usize].clone();
        let column = self.columns[cut.feature as usize];
        let left_rows = partition(&mut self.rows[rows], &mut self.spare_rows, column, cut);
        if let Some(job) = self.open_children(targets, bounds, node, left_rows, open) {
            let [whole, part] = job.sets(&mut self.pool);
            fill_planes(part, self.table, &self.columns, targets, &self.rows[job.rows.clone()]);
            subtract(whole, part, &self.columns);
            self.unused.extend(job.leftover());
        }
    }

    /// Makes the root.
    pub(super) fn plant(&mut self, targets: &Targets, rng: &mut Generator) -> Bounds {
        self.shoots.clear();
        self.shoots.push(Shoot::leaf(0..self.rows.len()));
        self.sums.clear();
        for run in runs(targets, &self.rows) {
            self.sums.push(targets.sum(&self.rows[run.range]));
        }
        self.order.clear();
        self.order.extend(0..self.columns.len() as u32);

        let limits = self.limits;
        let weight = f64::from(targets.weight(&self.sums));
        let real_weight = weight * targets.units[0];
        let (min_weight, min_gain) = if let Objective::Newton(penalties) = targets.objective {
            (penalties.min_child_weight / targets.units[0], penalties.gamma.max(LEAST_NEWTON_GAIN))
        } else {
            // Ties between features go to a random one, as in scikit-learn; in XGBoost, to the first.
            choose_first(rng, &mut self.order, self.columns.len());
            (limits.min_leaf_share * weight, (limits.min_decrease - f64::EPSILON) * real_weight)
        };
        let rows_weigh = limits.min_leaf_rows as f64 * f64::from(targets.weight_bounds[0]);
        Bounds {
            min_weight: min_weight.max(rows_weigh).ceil() as i32,
            min_gain,
            leaf_price: limits.pruning * real_weight,
        }
    }

    pub(super) fn sums_of(&self, targets: &Targets, shoot: usize) -> &[i64] {
        &self.sums[shoot * targets.planes()..][..targets.planes()]
    }

    pub(super) fn rows_of(&self, shoot: usize) -> &[u32] {
        &self.rows[self.shoots[shoot].rows.clone()]
    }

    pub(super) fn can_split(&self, targets: &Targets, bounds: &Bounds, shoot: usize, depth: usize) -> bool {
        let (rows, sums) = (self.rows_of(shoot), self.sums_of(targets, shoot));
        depth < self.limits.max_depth
            && rows.len() >= self.limits.min_split_rows
            && targets.weight(sums) / 2 >= bounds.min_weight
            && !targets.is_pure(sums, rows)
            && targets.may_gain(bounds.leaf_price, sums, rows)
    }

    /// Whether nodes try so many features that it pays to fill the histograms of all, and subtract.
    pub(super) fn subtracts(&self, targets: &Targets) -> bool {
        self.splitter == Splitter::Best
            && 2 * self.limits.features_per_node > self.columns.len()
            && targets.planes() * self.columns.len() <= MOST_KEPT
    }

    pub(super) fn place_in_pool(&mut self, targets: &Targets) -> u32 {
        self.unused.pop().unwrap_or_else(|| {
            self.pool.push(vec![Histogram::EMPTY; targets.planes() * self.columns.len()]);
            self.pool.len() as u32 - 1
        })
    }

    /// Sets `self.split`. As in scikit-learn, more features are tried only while all have been constant.
    fn search(&mut self, targets: &Targets, bounds: &Bounds, open: &Open, rng: &mut Generator) -> bool {
        let rows = &self.rows[self.shoots[open.shoot as usize].rows.clone()];
        let sums = &self.sums[open.shoot as usize * targets.planes()..][..targets.planes()];
        self.runs.clear();
        self.runs.extend(runs(targets, rows).filter(|run| !run.range.is_empty()));
        let node = Node {
            targets,
            rows,
            runs: &self.runs,
            sums,
            weight: targets.weight(sums),
            min_weight: bounds.min_weight,
            min_rows: self.limits.min_leaf_rows,
        };
        let kept = open.histograms.map(|place| &self.pool[place as usize][..]);
        let mut untried = &mut self.order[..];
        let mut count = self.limits.features_per_node.min(untried.len());
        while !untried.is_empty() {
            if count < untried.len() {
                choose_first(rng, untried, count);
            }
            let tried;
            (tried, untried) = untried.split_at_mut(count);
            let (columns, split) = (&self.columns, &mut self.split);
            let found = match self.splitter {
                Splitter::Best => self.best.search(&node, columns, tried, kept, split),
                Splitter::Random => self.random.search(&node, columns, tried, rng, split),
            };
            if found || tried.iter().any(|&column| columns[column as usize].varies(rows)) {
                return found;
            }
            count = 1;
        }
        false
    }

    /// Gives a node its best split and two children, if that gains enough. Its rows are yet to be parted.
    #[inline(always)]
    pub(super) fn divide(
        &mut self,
        targets: &Targets,
        bounds: &Bounds,
        node: &mut Open,
        rng: &mut Generator,
    ) -> bool {
        let shoot = node.shoot as usize;
        let rows = self.shoots[shoot].rows.clone();
        let has_use_for_them =
            node.depth as usize + 1 < self.limits.max_depth && rows.len() > SUBTRACT_FROM_ROWS;
        if self.subtracts(targets) && node.histograms.is_none() && has_use_for_them {
            let place = self.place_in_pool(targets);
            fill_planes(
                &mut self.pool[place as usize],
                self.table,
                &self.columns,
                targets,
                &self.rows[rows.clone()],
            );
            node.histograms = Some(place);
        }
        let found = self.search(targets, bounds, node, rng);
        let gain = found.then(|| targets.gain(&self.split.left, self.sums_of(targets, shoot)));
        let Some(gain) = gain.filter(|&gain| gain >= bounds.min_gain) else {
            self.unused.extend(node.histograms);
            return false;
        };
        self.shoots[shoot] = Shoot { rows: rows.clone(), left: self.shoots.len(), cut: self.split.cut, gain };
        self.shoots.push(Shoot::leaf(rows.clone()));
        self.shoots.push(Shoot::leaf(rows));
        self.split.left.iter().for_each(|&left| self.sums.push(left));
        for (plane, left) in self.split.left.iter().enumerate() {
            self.sums.push(self.sums[shoot * targets.planes() + plane] - left);
        }
        true
    }

    /// Gives the children their rows, and adds those that can be split to `open`. If they are to have
    /// histograms, returns the work of making them.
    ///
    /// The lighter child is searched first, so that few histograms wait at a time. Going by weight, not
    /// by rows, gives a row of weight 2 the same random draws as two copies of it.
    #[inline(always)]
    pub(super) fn open_children(
        &mut self,
        targets: &Targets,
        bounds: &Bounds,
        parent: Open,
        left_rows: usize,
        open: &mut Vec<Open>,
    ) -> Option<Subtraction> {
        let (left, depth) = (self.shoots[parent.shoot as usize].left, parent.depth + 1);
        let middle = self.shoots[left].rows.start + left_rows;
        (self.shoots[left].rows.end, self.shoots[left + 1].rows.start) = (middle, middle);
        let splits = [0, 1].map(|side| self.can_split(targets, bounds, left + side, depth as usize));
        let (mut histograms, mut job) = ([None; 2], None);
        if let Some(whole) = parent.histograms {
            let larger = usize::from(left_rows < self.rows_of(left + 1).len());
            if splits[larger] && self.rows_of(left + larger).len() > SUBTRACT_FROM_ROWS {
                let (part, rows) = (self.place_in_pool(targets), self.shoots[left + 1 - larger].rows.clone());
                (histograms[larger], histograms[1 - larger]) = (Some(whole), Some(part));
                job = Some(Subtraction {
                    whole: whole as usize,
                    part: part as usize,
                    rows,
                    part_is_kept: splits[1 - larger],
                });
            } else {
                self.unused.push(whole);
            }
        }
        let weight = |side| targets.weight(self.sums_of(targets, left + side));
        let heavier = usize::from(weight(0) <= weight(1));
        for side in [heavier, 1 - heavier] {
            if splits[side] {
                open.push(Open { shoot: (left + side) as u32, depth, histograms: histograms[side] });
            }
        }
        job
    }
}

/// Fills the histograms of every plane and column.
pub(super) fn fill_planes(
    histograms: &mut [Histogram],
    table: &Binned,
    columns: &[&BinnedFeature],
    targets: &Targets,
    rows: &[u32],
) {
    let records = if columns.len() == table.columns.len() { table.records() } else { None };
    let source = Source { columns, records, values: &targets.values };
    for (run, histograms) in runs(targets, rows).zip(histograms.chunks_mut(columns.len())) {
        fill(histograms, source, &rows[run.range]);
    }
}
