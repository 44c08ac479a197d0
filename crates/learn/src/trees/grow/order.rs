//! Growing a whole tree: choosing the order of its splits, and pruning it.

use std::collections::BinaryHeap;

use super::grower::{Bounds, Grower, Open};
use super::shoot::prune;
use crate::trees::sampling::Generator;
use crate::trees::targets::Targets;

/// The most nodes that keep their histograms while they wait to be the best.
const MOST_WAITING: usize = 64;

impl Grower<'_> {
    pub fn grow(&mut self, targets: &Targets, rng: &mut Generator) {
        let bounds = self.plant(targets, rng);
        let mut open = Vec::with_capacity(16);
        if self.can_split(targets, &bounds, 0, 0) {
            open.push(Open { shoot: 0, depth: 0, histograms: None });
        }
        let in_waves = self.grows_in_waves(targets);
        if let (true, Some(root)) = (in_waves, open.first_mut()) {
            self.fill_root(targets, root);
        }
        match self.limits.max_leaves {
            Some(leaves) => self.grow_best_first(targets, &bounds, open, leaves, rng),
            None if in_waves => self.grow_in_waves(targets, &bounds, open, rng),
            None => self.grow_depth_first(targets, &bounds, &mut open, rng),
        }
        if bounds.leaf_price > 0.0 {
            prune(&mut self.shoots, bounds.leaf_price);
        }
        self.list_kept();
    }

    fn grow_best_first(
        &mut self,
        targets: &Targets,
        bounds: &Bounds,
        mut open: Vec<Open>,
        leaves: usize,
        rng: &mut Generator,
    ) {
        let mut waiting = BinaryHeap::new();
        for _ in 1..leaves {
            while let Some(mut node) = open.pop() {
                if self.divide(targets, bounds, &mut node, rng) {
                    self.unused.extend(node.histograms.take_if(|_| waiting.len() >= MOST_WAITING));
                    // Numbers that are not negative sort as their bits do.
                    waiting.push((self.shoots[node.shoot as usize].gain.to_bits(), node));
                }
            }
            let Some((_, node)) = waiting.pop() else { break };
            if self.grows_in_waves(targets) && self.is_large(&node) {
                self.part_wave(targets, bounds, vec![node], &mut open);
            } else {
                self.part(targets, bounds, node, &mut open);
            }
        }
        for node in waiting.into_iter().map(|(_, node)| node).chain(open) {
            self.shoots[node.shoot as usize].left = 0;
            self.unused.extend(node.histograms);
        }
    }
}
