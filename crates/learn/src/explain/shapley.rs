//! Shapley values of any model's outputs, with absent features taken from background rows.
//!
//! With few features every coalition is scored against every background row, which is exact. With
//! more, random orders of the features are walked forwards and backwards from one background row at a
//! time. That is exact for sums of pairwise interactions, and always adds up to the prediction.

use ndarray::{Array2, Array3, ArrayView1, ArrayView2, Axis};
use rand::seq::SliceRandom;

use super::Attributions;
use super::black_box::{Predict, check_background, predict_checked, same_value};
use crate::numeric::parallel::try_map;
use crate::{Context, Result, check_setting};

/// The model is called with about this many values at a time.
const CELLS_PER_CALL: usize = 1 << 16;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ShapleySettings {
    /// The most features for which all coalitions are scored; at most 20.
    pub exact_features: usize,
    /// The least number of random orders for more features. Each background row gets equally many.
    pub permutations: usize,
}

impl Default for ShapleySettings {
    fn default() -> Self {
        Self { exact_features: 8, permutations: 128 }
    }
}

/// Explains each row of `x`. Every column should be in a group; one that is not stays as in the background.
pub fn shapley(
    predict: &Predict,
    x: ArrayView2<f64>,
    background: ArrayView2<f64>,
    groups: &[Vec<usize>],
    settings: &ShapleySettings,
    context: &Context,
) -> Result<Attributions> {
    let ShapleySettings { exact_features, permutations } = *settings;
    check_setting(exact_features <= 20, "exact_features", exact_features, "at most 20")?;
    check_setting((1..=100_000).contains(&permutations), "permutations", permutations, "from 1 to 100,000")?;
    check_background(x, background, groups)?;
    let at_background = predict_checked(predict, background, None)?;
    let base = at_background.mean_axis(Axis(0)).expect("the background has rows").to_vec();

    let exact = groups.len() <= exact_features;
    let turns = if exact { 1 } else { permutations.div_ceil(background.nrows()) };
    let mut rng = context.rng();
    let mut order: Vec<usize> = (0..groups.len()).collect();
    let shuffled = |_| {
        order.shuffle(&mut rng);
        order.clone()
    };
    let orders: Vec<Vec<usize>> = (0..turns * background.nrows()).map(shuffled).collect();

    let explain = |row: usize| {
        let mut game = Game::new(predict, x.row(row), groups, base.len(), exact);
        for (order, reference) in orders.iter().zip((0..background.nrows()).cycle()) {
            context.check()?;
            game.play(background.row(reference), order)?;
        }
        game.settle()?;
        Ok(game.values / orders.len() as f64)
    };
    let rows = try_map(x.nrows(), &explain)?;
    let mut values = Array3::zeros((x.nrows(), groups.len(), base.len()));
    values.outer_iter_mut().zip(&rows).for_each(|(mut values, row)| values.assign(row));
    Ok(Attributions { base, values })
}

/// Collects mixtures of one row with background rows, and credits the features once they are scored.
struct Game<'a> {
    predict: &'a Predict<'a>,
    row: ArrayView1<'a, f64>,
    groups: &'a [Vec<usize>],
    exact: bool,
    mixtures: Vec<f64>,
    /// For each background row that waits to be scored, the features in which it differs.
    players: Vec<Vec<usize>>,
    values: Array2<f64>,
}

impl<'a> Game<'a> {
    fn new(
        predict: &'a Predict<'a>,
        row: ArrayView1<'a, f64>,
        groups: &'a [Vec<usize>],
        outputs: usize,
        exact: bool,
    ) -> Self {
        let values = Array2::zeros((groups.len(), outputs));
        Self { predict, row, groups, exact, mixtures: Vec::new(), players: Vec::new(), values }
    }

    fn play(&mut self, reference: ArrayView1<f64>, order: &[usize]) -> Result<()> {
        let differs = |&feature: &usize| {
            self.groups[feature].iter().any(|&column| !same_value(self.row[column], reference[column]))
        };
        let players: Vec<usize> = order.iter().copied().filter(differs).collect();
        let (width, start) = (self.row.len(), self.mixtures.len());
        self.mixtures.extend(reference);
        if self.exact {
            // Mixture m holds the row's own values for the players whose bits are set in m.
            for &player in &players {
                let end = self.mixtures.len();
                self.mixtures.extend_from_within(start..);
                for mixture in self.mixtures[end..].chunks_exact_mut(width) {
                    self.groups[player].iter().for_each(|&column| mixture[column] = self.row[column]);
                }
            }
        } else {
            // The players join in order, and then leave in the same order.
            for source in [self.row.view(), reference.view()] {
                for &player in &players {
                    let end = self.mixtures.len();
                    self.mixtures.extend_from_within(end - width..);
                    self.groups[player]
                        .iter()
                        .for_each(|&column| self.mixtures[end + column] = source[column]);
                }
            }
        }
        self.players.push(players);
        if self.mixtures.len() >= CELLS_PER_CALL { self.settle() } else { Ok(()) }
    }

    fn settle(&mut self) -> Result<()> {
        if self.mixtures.is_empty() {
            return Ok(());
        }
        let (width, outputs) = (self.row.len(), self.values.ncols());
        let mixtures = ArrayView2::from_shape((self.mixtures.len() / width, width), &self.mixtures);
        let scores = predict_checked(self.predict, mixtures.expect("made of whole rows"), Some(outputs))?;
        let mut start = 0;
        for players in self.players.drain(..) {
            let count = players.len();
            let weights = if self.exact { coalition_weights(count) } else { Vec::new() };
            for (place, &player) in players.iter().enumerate() {
                for (value, scores) in self.values.row_mut(player).iter_mut().zip(scores.columns()) {
                    let change = |without: usize, with: usize| scores[start + with] - scores[start + without];
                    *value += if self.exact {
                        let without = (0..1_usize << count).filter(|coalition| coalition >> place & 1 == 0);
                        without.map(|c| weights[c.count_ones() as usize] * change(c, c | 1 << place)).sum()
                    } else {
                        (change(place, place + 1) + change(count + place + 1, count + place)) / 2.0
                    };
                }
            }
            start += if self.exact { 1 << count } else { 2 * count + 1 };
        }
        self.mixtures.clear();
        Ok(())
    }
}

/// By size, the chance that a given coalition is the one that a player joins in a random order.
fn coalition_weights(players: usize) -> Vec<f64> {
    let mut weights = vec![1.0 / players as f64; players];
    for size in 1..players {
        weights[size] = weights[size - 1] * size as f64 / (players - size) as f64;
    }
    weights
}
