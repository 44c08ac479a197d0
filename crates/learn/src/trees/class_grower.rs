//! Classification trees, which forests and AdaBoost share.

use super::binned::Binned;
use super::grow::Grower;
use super::sampling::Generator;
use super::settings::{Criterion, Limits, Splitter};
use super::targets::{Objective, Targets, pack, scale_for, unpack};

pub struct ClassGrower<'a> {
    pub grower: Grower<'a>,
    pub targets: Targets,
    table: &'a Binned,
    /// Whether the whole numbers in `targets` are the weights, without rounding.
    exact: bool,
}

impl<'a> ClassGrower<'a> {
    pub fn new(table: &'a Binned, limits: &'a Limits, criterion: Criterion, splitter: Splitter) -> Self {
        let classes = table.classes();
        let two = classes == 2 && criterion == Criterion::Gini;
        let objective = if two { Objective::TwoClasses } else { Objective::Classes(criterion) };
        let ends =
            (1..=classes.div_ceil(2)).map(|plane| table.class_starts[classes.min(2 * plane)]).collect();
        let targets = Targets::new(objective, table.rows(), ends);
        Self { grower: Grower::new(table, limits, splitter), targets, table, exact: true }
    }

    pub fn set_weights(&mut self, weights: &[f64]) {
        let scale = scale_for(weights.iter().sum());
        let whole: Vec<i32> = weights.iter().map(|weight| ((weight * scale + 0.5) as i32).max(1)).collect();
        self.set_counts(&whole);
        self.targets.units = [1.0 / scale; 2];
        self.exact = whole.iter().zip(weights).all(|(&whole, weight)| f64::from(whole) == weight * scale);
    }

    /// Weighs each row by how often it was drawn.
    pub fn set_counts(&mut self, counts: &[i32]) {
        for class in 0..self.table.classes() {
            let once = match (self.targets.objective, class % 2) {
                (Objective::TwoClasses, 1) => pack(1, 1),
                (_, 1) => pack(0, 1),
                _ => pack(1, 0),
            };
            let rows = self.table.rows_of(class);
            for (value, &count) in self.targets.values[rows.clone()].iter_mut().zip(&counts[rows]) {
                *value = once * i64::from(count);
            }
        }
        let widen = |[least, most]: [i32; 2], &count: &i32| [least.min(count), most.max(count)];
        self.targets.weight_bounds = counts.iter().fold([i32::MAX, 1], widen).map(|bound| bound.max(1));
    }

    /// Grows a tree on the rows that have weight.
    pub fn grow(&mut self, rng: &mut Generator) {
        let rows = &mut self.grower.rows;
        rows.resize(self.table.rows(), 0);
        let mut count = 0;
        for (row, &value) in self.targets.values.iter().enumerate() {
            rows[count] = row as u32;
            count += usize::from(value != 0);
        }
        rows.truncate(count);
        self.grower.grow(&self.targets, rng);
    }

    /// Sets each class's weight in a leaf, on any scale. `weights` are those last set.
    pub fn weigh_classes(&self, sums: &[i64], rows: &[u32], weights: &[f64], out: &mut [f64]) {
        if !self.exact {
            out.fill(0.0);
            rows.iter().for_each(|&row| out[self.table.class_of(row)] += weights[row as usize]);
        } else if self.targets.objective == Objective::TwoClasses {
            let [all, second] = unpack(sums[0]).map(f64::from);
            out.copy_from_slice(&[all - second, second]);
        } else {
            out.iter_mut()
                .zip(sums.iter().flat_map(|&sum| unpack(sum)))
                .for_each(|(out, sum)| *out = sum.into());
        }
    }
}
