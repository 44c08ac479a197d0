//! The fitted model of every tree learner: trees whose leaves add up to raw scores, and a link.

use ndarray::{Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

use super::link::Link;
use super::predict::{Block, block_rows};
use super::tree::Tree;
use crate::numeric::matrix;
use crate::numeric::parallel::spread;
use crate::{Missing, Result, check_model, check_values, check_width};

/// What it takes, roughly, to send one row down one tree.
const CYCLES_PER_VISIT: usize = 10;
/// Less work than this is not cut into more blocks for the sake of threads.
const ONE_THREAD_CYCLES: usize = 200_000;

/// How the gains of splits make up a feature's importance; each is its learner's usual way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Importance {
    ShareOfEachTree,
    DecreaseInImpurity,
    MeanGain,
}

/// A fitted tree, forest or boosted model. Call [`Self::validate`] on one that was loaded.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TreeModel {
    pub(super) features: usize,
    pub(super) classes: usize,
    pub(super) link: Link,
    pub(super) importance: Importance,
    /// Each raw score before any tree.
    pub(super) base: Vec<f64>,
    /// Round by round, so that the first trees are the model of fewer rounds.
    pub(super) trees: Vec<Tree>,
}

impl TreeModel {
    pub fn features(&self) -> usize {
        self.features
    }

    pub fn classes(&self) -> usize {
        self.classes
    }

    pub fn link(&self) -> Link {
        self.link
    }

    /// The number of raw scores.
    pub fn outputs(&self) -> usize {
        self.base.len()
    }

    /// Each raw score before any tree.
    pub fn base(&self) -> &[f64] {
        &self.base
    }

    pub fn trees(&self) -> &[Tree] {
        &self.trees
    }

    /// What each tree's leaf values are multiplied by.
    pub fn tree_factors(&self) -> Vec<f64> {
        let divisor = self.divisor(self.trees.len());
        self.trees.iter().map(|tree| tree.weight / divisor).collect()
    }

    fn divisor(&self, trees: usize) -> f64 {
        if self.link.averages() { self.trees[..trees].iter().map(|tree| tree.weight).sum() } else { 1.0 }
    }

    /// Refuses a model whose parts do not fit together. Each tree's own shape is checked as it is read.
    pub fn validate(&self) -> Result<()> {
        let ordered = if let Link::Ordinal { ordered } = self.link { ordered } else { 2 };
        let sizes = (1..1 << 24).contains(&self.features) && (2..=self.classes).contains(&ordered);
        let outputs = sizes && self.classes < 1 << 24 && self.outputs() == self.link.outputs(self.classes);
        check_model(outputs, "the numbers of features, classes and scores of a tree model disagree")?;
        check_model(self.base.iter().all(|base| base.abs() < 1e100), "a starting score is impossible")?;
        check_model(!self.trees.is_empty(), "a tree model has no trees")?;
        let fits = |tree: &Tree| {
            tree.outputs().end <= self.outputs() && tree.splits().all(|split| split.feature < self.features)
        };
        check_model(self.trees.iter().all(fits), "a tree uses a feature or a class that the model lacks")
    }

    pub fn predict_proba(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        Ok(self.staged_proba(x, &[self.rounds()])?.remove(0))
    }

    /// The scores before the link, one column per output. See [`Link`] for their meaning.
    pub fn raw_scores(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        let copy = |scores: &[f64], out: &mut [f64]| out.copy_from_slice(scores);
        Ok(self.staged(x, &[self.rounds()], self.outputs(), &copy)?.remove(0))
    }

    /// The likeliest class. A two-stage model decides stage by stage: first whether the class is one
    /// of the ordered ones, and then which.
    pub fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<u32>> {
        Ok(self.staged_classes(x, &[self.rounds()])?.remove(0))
    }

    /// Each feature's share of the gains of all splits. All zero if no tree has a split.
    pub fn importances(&self) -> Vec<f64> {
        let (mut gains, mut splits) = (vec![0.0; self.features], vec![0.0_f64; self.features]);
        for tree in &self.trees {
            let divisor = match self.importance {
                Importance::ShareOfEachTree => tree.splits().map(|split| f64::from(split.gain)).sum(),
                Importance::DecreaseInImpurity => f64::from(tree.cover(0)),
                Importance::MeanGain => 1.0,
            };
            for split in tree.splits().filter(|split| split.gain > 0.0) {
                gains[split.feature] += tree.weight * f64::from(split.gain) / divisor;
                splits[split.feature] += 1.0;
            }
        }
        if self.importance == Importance::MeanGain {
            gains.iter_mut().zip(splits).for_each(|(gain, splits)| *gain /= splits.max(1.0));
        }
        let total: f64 = gains.iter().sum();
        gains.iter().map(|gain| if total > 0.0 { gain / total } else { 0.0 }).collect()
    }

    /// The rounds that were fitted, or the trees of a forest.
    pub fn rounds(&self) -> usize {
        self.trees.len().div_ceil(self.trees_per_round())
    }

    fn trees_per_round(&self) -> usize {
        if self.link.averages() { 1 } else { self.outputs() }
    }

    fn trees_in(&self, rounds: usize) -> usize {
        self.trees.len().min(rounds.max(1).saturating_mul(self.trees_per_round()))
    }

    /// The model that fitting only this many rounds would have given.
    pub(super) fn first_rounds(&self, rounds: usize) -> Self {
        Self { base: self.base.clone(), trees: self.trees[..self.trees_in(rounds)].to_vec(), ..*self }
    }

    /// The probabilities after each of these ascending numbers of rounds.
    pub fn staged_proba(&self, x: ArrayView2<f64>, rounds: &[usize]) -> Result<Vec<Array2<f64>>> {
        self.staged(x, rounds, self.classes, &|scores, out| self.link.of_rows(self.classes, scores, out))
    }

    /// The predicted classes after each of these ascending numbers of rounds.
    pub fn staged_classes(&self, x: ArrayView2<f64>, rounds: &[usize]) -> Result<Vec<Vec<u32>>> {
        let stages = self.staged(x, rounds, 1, &|scores, out| {
            let mut chances = vec![0.0; self.classes];
            for (scores, class) in scores.chunks(self.outputs()).zip(out) {
                *class = self.link.decide(scores, &mut chances) as f64;
            }
        })?;
        Ok(stages.iter().map(|stage| stage.iter().map(|&class| class as u32).collect()).collect())
    }

    /// `link` turns the raw scores of some rows into `width` values for each.
    fn staged(
        &self,
        x: ArrayView2<f64>,
        rounds: &[usize],
        width: usize,
        link: &(dyn Fn(&[f64], &mut [f64]) + Sync),
    ) -> Result<Vec<Array2<f64>>> {
        check_width(x, self.features)?;
        let stops: Vec<usize> = rounds.iter().map(|&rounds| self.trees_in(rounds)).collect();
        let divisors: Vec<f64> = stops.iter().map(|&trees| self.divisor(trees)).collect();
        let mut results = vec![vec![0.0; x.nrows() * width]; stops.len()];
        let cycles = CYCLES_PER_VISIT * x.nrows() * (self.trees.len() + 4);
        let threads = if cycles < ONE_THREAD_CYCLES { 1 } else { rayon::current_num_threads() };
        let rows = block_rows(x.nrows(), self.features, threads);
        let mut blocks: Vec<_> = x.axis_chunks_iter(Axis(0), rows).map(|x| (x, Vec::new())).collect();
        for result in &mut results {
            blocks.iter_mut().zip(result.chunks_mut(rows * width)).for_each(|(block, out)| block.1.push(out));
        }
        let score = |(x, outs): (ArrayView2<f64>, Vec<&mut [f64]>)| {
            let mut block = Block::default();
            let usable = block.set(x);
            let mut sums = vec![0.0; self.outputs() * x.nrows()];
            let mut scores = sums.clone();
            let mut done = 0;
            for ((out, &stop), divisor) in outs.into_iter().zip(&stops).zip(&divisors) {
                block.add_trees(&self.trees[done..stop], &mut sums);
                done = stop;
                for (output, (sums, base)) in sums.chunks_exact(x.nrows()).zip(&self.base).enumerate() {
                    let scores = scores.chunks_exact_mut(self.outputs()).zip(sums);
                    scores.for_each(|(scores, sum)| scores[output] = base + sum / divisor);
                }
                link(&scores, out);
            }
            usable
        };
        if spread(blocks, cycles, score).contains(&false) {
            check_values(x, Missing::Allowed)?;
        }
        Ok(results.into_iter().map(|values| matrix(x.nrows(), width, values)).collect())
    }
}
