//! The result of every Shapley method.

use ndarray::{Array3, Axis};

/// Shapley values. For each row and output, the base and the features' values add up to the prediction.
#[derive(Debug, Clone, PartialEq)]
pub struct Attributions {
    /// The mean of each output.
    pub base: Vec<f64>,
    /// By row, feature and output.
    pub values: Array3<f64>,
}

impl Attributions {
    /// Sums the values of each group of columns.
    pub fn grouped(&self, groups: &[Vec<usize>]) -> Self {
        let (rows, _, outputs) = self.values.dim();
        let mut values = Array3::zeros((rows, groups.len(), outputs));
        for (mut sums, group) in values.axis_iter_mut(Axis(1)).zip(groups) {
            group.iter().for_each(|&column| sums += &self.values.index_axis(Axis(1), column));
        }
        Self { base: self.base.clone(), values }
    }
}
