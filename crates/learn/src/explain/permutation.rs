//! Permutation importance: how far a score falls when a feature's values are shuffled among the rows.

use ndarray::{ArrayView1, ArrayView2};
use rand::seq::SliceRandom;

use super::black_box::check_groups;
use crate::numeric::parallel::try_map;
use crate::{Context, Result, check_setting};

/// The fall in the score, over the repeats.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Importance {
    pub mean: f64,
    /// The population's standard deviation, as scikit-learn reports it.
    pub sd: f64,
}

/// The importance of each group of columns. `score` rates the model on the given rows; higher is better.
pub fn permutation_importance(
    score: &(dyn Fn(ArrayView2<f64>) -> Result<f64> + Sync),
    x: ArrayView2<f64>,
    groups: &[Vec<usize>],
    repeats: usize,
    context: &Context,
) -> Result<Vec<Importance>> {
    check_setting((1..=10_000).contains(&repeats), "repeats", repeats, "from 1 to 10,000")?;
    check_groups(groups, x.ncols())?;
    let unshuffled = score(x)?;
    try_map(groups.len(), &|feature| {
        let mut table = x.to_owned();
        let mut rng = context.at(feature).rng();
        let mut order: Vec<usize> = (0..x.nrows()).collect();
        let mut falls = Vec::with_capacity(repeats);
        for _ in 0..repeats {
            context.check()?;
            order.shuffle(&mut rng);
            for &column in &groups[feature] {
                table
                    .column_mut(column)
                    .iter_mut()
                    .zip(&order)
                    .for_each(|(cell, &row)| *cell = x[[row, column]]);
            }
            falls.push(unshuffled - score(table.view())?);
        }
        let falls = ArrayView1::from(&falls);
        Ok(Importance { mean: falls.sum() / repeats as f64, sd: falls.std(0.0) })
    })
}
