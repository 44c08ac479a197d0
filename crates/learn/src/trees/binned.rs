//! Training rows as the grower wants them: binned, in order of class, and without those of no weight.

use std::ops::Range;
use std::sync::OnceLock;

use super::bins::{BinnedFeature, bin_columns};
use super::histogram::Records;
use crate::{ClassWeight, Data, Error, Result};

/// Sums are kept in 31 bits, and every row needs a few of them.
const MOST_ROWS: usize = 50_000_000;
/// Lighter rows would weigh nothing in 32 bits.
const LIGHTEST: f64 = 1e-24;
const CACHED_CELLS: usize = 1 << 20;

pub struct Binned {
    pub columns: Vec<BinnedFeature>,
    /// Where each class begins, and where the last one ends.
    pub class_starts: Vec<u32>,
    /// The weights, divided by `weight_unit`.
    pub weights: Vec<f64>,
    /// 1, unless the weights are too large or too small to work with in 32 bits.
    pub weight_unit: f64,
    records: OnceLock<Records>,
}

impl Binned {
    pub fn new(data: &Data, class_weight: &ClassWeight) -> Result<Self> {
        if data.rows() > MOST_ROWS {
            let rows = data.rows();
            return Err(Error::Data(format!("there are {rows} rows; tree learners take up to 50 million")));
        }
        let weights = class_weight.row_weights(data)?;
        let weighted = Data { weights: weights.as_deref(), ..data.with_x(data.x.view()) };
        weighted.check_classes()?;
        let mut by_class = vec![Vec::new(); data.classes];
        for row in (0..data.rows()).filter(|&row| weighted.weight(row) > 0.0) {
            by_class[data.y[row] as usize].push(row as u32);
        }
        let mut class_starts = vec![0];
        let mut rows = Vec::with_capacity(data.rows());
        for class in by_class {
            rows.extend(class);
            class_starts.push(rows.len() as u32);
        }
        let columns = bin_columns(data.x, &rows);
        let heaviest = rows.iter().map(|&row| weighted.weight(row as usize)).fold(0.0, f64::max);
        let weight_unit = if (1e-6..=1e6).contains(&heaviest) { 1.0 } else { heaviest };
        let weights =
            rows.iter().map(|&row| (weighted.weight(row as usize) / weight_unit).max(LIGHTEST)).collect();
        Ok(Self { columns, class_starts, weights, weight_unit, records: OnceLock::new() })
    }

    /// The table by row, if it is too large for the cache.
    pub fn records(&self) -> Option<&Records> {
        let large = self.rows() * self.columns.len() > CACHED_CELLS;
        large.then(|| self.records.get_or_init(|| Records::new(&self.columns)))
    }

    pub fn rows(&self) -> usize {
        self.weights.len()
    }

    pub fn classes(&self) -> usize {
        self.class_starts.len() - 1
    }

    pub fn rows_of(&self, class: usize) -> Range<usize> {
        self.class_starts[class] as usize..self.class_starts[class + 1] as usize
    }

    pub fn class_of(&self, row: u32) -> usize {
        self.class_starts.partition_point(|&start| start <= row) - 1
    }
}
