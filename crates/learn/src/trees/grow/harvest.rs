//! Reads the tree that was grown last.

use super::Grower;
use super::shoot::Shoot;
use crate::trees::partition::partition;
use crate::trees::targets::Targets;
use crate::trees::tree::{Tree, TreeBuilder};

impl Grower<'_> {
    pub(super) fn list_kept(&mut self) {
        self.kept.clear();
        self.kept.resize(self.shoots.len() + 2, 0);
        let (mut next, mut count) = (0, 1);
        while next < count {
            let left = self.shoots[self.kept[next]].left;
            self.kept[count..count + 2].copy_from_slice(&[left, left + 1]);
            count += 2 * usize::from(left != 0);
            next += 1;
        }
        self.kept.truncate(count);
    }

    /// The tree that was grown last. `leaf` gets each leaf's sums and rows, and sets its `width` values.
    pub fn tree<'t>(
        &'t self,
        targets: &Targets,
        width: usize,
        mut leaf: impl FnMut(&[i64], &'t [u32], &mut [f32]),
    ) -> Tree {
        let mut builder = TreeBuilder::new(self.kept.len(), width);
        for &index in &self.kept {
            let Shoot { left, cut, gain, .. } = self.shoots[index];
            if left == 0 {
                let sums = self.sums_of(targets, index);
                let cover = f64::from(targets.weight(sums)) * targets.units[0];
                leaf(sums, self.rows_of(index), builder.leaf(cover as f32));
            } else {
                builder.split(
                    self.features[cut.feature as usize],
                    cut.threshold,
                    cut.missing_left,
                    (gain as f32).min(f32::MAX),
                );
            }
        }
        builder.finish()
    }

    /// Whether each leaf's rows are ascending. Pruning joins lists that have been parted.
    pub fn leaves_ascend(&self) -> bool {
        self.kept.len() == self.shoots.len()
    }

    /// Sends rows that took no part in growing the last tree down it. `visit` gets each leaf's place
    /// in the tree, and the rows that reach it.
    pub fn route(&mut self, rows: &mut [u32], mut visit: impl FnMut(usize, &[u32])) {
        let mut ranges = Vec::with_capacity(self.kept.len());
        ranges.push(0..rows.len());
        for (node, &index) in self.kept.iter().enumerate() {
            let (Shoot { left, cut, .. }, range) = (&self.shoots[index], ranges[node].clone());
            let rows = &mut rows[range.clone()];
            if *left == 0 {
                visit(node, rows);
            } else {
                let column = self.columns[cut.feature as usize];
                let middle = range.start + partition(rows, &mut self.spare_rows, column, *cut);
                ranges.extend([range.start..middle, middle..range.end]);
            }
        }
    }
}
