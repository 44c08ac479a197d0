//! The nodes of a tree that is being grown, and cutting them back.

use std::ops::Range;

use crate::trees::bins::Cut;

#[derive(Debug, Clone)]
pub(super) struct Shoot {
    pub rows: Range<usize>,
    /// The left child, which the right one follows; 0 for a leaf.
    pub left: usize,
    /// Its feature is a position in the grower's columns.
    pub cut: Cut,
    pub gain: f64,
}

impl Shoot {
    pub(super) fn leaf(rows: Range<usize>) -> Self {
        Self { rows, left: 0, cut: Cut::default(), gain: 0.0 }
    }
}

/// Minimal cost-complexity pruning: keeps the subtrees that gain more than `price` per added leaf.
pub(super) fn prune(shoots: &mut [Shoot], price: f64) {
    let mut profits = vec![0.0; shoots.len()];
    for (index, shoot) in shoots.iter_mut().enumerate().rev().filter(|(_, shoot)| shoot.left != 0) {
        let profit = shoot.gain - price + profits[shoot.left] + profits[shoot.left + 1];
        if profit > 0.0 {
            profits[index] = profit;
        } else {
            shoot.left = 0;
        }
    }
}
