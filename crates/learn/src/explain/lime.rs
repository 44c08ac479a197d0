//! LIME: a weighted linear model of the predictions around one row.
//!
//! Neighbors take each feature from a random background row. A feature of a neighbor *matches* if it
//! lies in the same quartile of the background as the explained row's; for a feature of few values or
//! several columns, if it is the same. Neighbors with more matches weigh more, and a ridge regression
//! on the matches gives each feature's weight. The neighbors are the same for all rows, so the model
//! scores them once.

use ndarray::{Array2, Array3, ArrayView1, ArrayView2, Axis, s};
use rand::RngExt;

use super::black_box::{Predict, check_background, predict_checked, same_value};
use crate::numeric::parallel::try_map;
use crate::numeric::{Cholesky, Frame, Table};
use crate::{Context, Result, check_setting};

/// A column with at most this many distinct values is matched by equality.
const FEW_VALUES: usize = 4;
const RIDGE: f64 = 1.0;

#[derive(Debug, Clone, PartialEq)]
pub struct LimeSettings {
    /// Neighbors, including the row itself.
    pub samples: usize,
    /// Unless given, 0.75 times the square root of the number of features.
    pub kernel_width: Option<f64>,
}

impl Default for LimeSettings {
    fn default() -> Self {
        Self { samples: 5000, kernel_width: None }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Lime {
    /// By row, feature and output: how much being in the row's range, not elsewhere, adds.
    pub weights: Array3<f64>,
    /// By row and output.
    pub intercepts: Array2<f64>,
    /// By row and output: the share of the model's local variation that the weights account for (R²).
    pub fit: Array2<f64>,
    /// By row and feature: the quartile `low < value <= high`, whose ends may be infinite. `None`
    /// where the feature is matched by equality, as a missing value is.
    pub ranges: Array2<Option<(f64, f64)>>,
}

/// Explains each row of `x`.
pub fn lime(
    predict: &Predict,
    x: ArrayView2<f64>,
    background: ArrayView2<f64>,
    groups: &[Vec<usize>],
    settings: &LimeSettings,
    context: &Context,
) -> Result<Lime> {
    check_background(x, background, groups)?;
    let (samples, features) = (settings.samples, groups.len());
    check_setting((10..=1_000_000).contains(&samples), "samples", samples, "from 10 to 1,000,000")?;
    let width = settings.kernel_width.unwrap_or(0.75 * (features as f64).sqrt());
    check_setting(width >= 1e-6 && width.is_finite(), "kernel_width", width, "a finite number above 0")?;

    let mut rng = context.rng();
    let mut neighbors = Array2::zeros((samples - 1, x.ncols()));
    for mut neighbor in neighbors.rows_mut() {
        let mut donor = || background.row(rng.random_range(0..background.nrows()));
        neighbor.assign(&donor());
        for group in groups {
            let donor = donor();
            group.iter().for_each(|&column| neighbor[column] = donor[column]);
        }
    }
    let nearby = predict_checked(predict, neighbors.view(), None)?;
    let outputs = nearby.ncols();
    let own = if x.nrows() == 0 { nearby.clone() } else { predict_checked(predict, x, Some(outputs))? };

    let quartile_of = |group: &Vec<usize>| {
        if let [column] = group[..] { quartiles(background.column(column)) } else { None }
    };
    let quartiles: Vec<_> = groups.iter().map(quartile_of).collect();
    let ranges = Array2::from_shape_fn((x.nrows(), features), |(row, feature)| {
        let (edges, value) = (quartiles[feature]?, x[[row, groups[feature][0]]]);
        edges.windows(2).map(|pair| (pair[0], pair[1])).find(|&(low, high)| low < value && value <= high)
    });
    let closeness: Vec<f64> =
        (0..=features).map(|away| (-(away as f64) / (2.0 * width * width)).exp()).collect();
    let fits = try_map(x.nrows(), &|row| {
        context.check()?;
        // The row itself comes first, and matches in every feature.
        let (mut table, mut away) = (Array2::ones((samples, features + outputs)), vec![0; samples]);
        table.slice_mut(s![0, features..]).assign(&own.row(row));
        table.slice_mut(s![1.., features..]).assign(&nearby);
        for (feature, group) in groups.iter().enumerate() {
            let (range, values) = (ranges[[row, feature]], neighbors.column(group[0]));
            let cells = table.slice_mut(s![1.., feature]).into_iter().zip(&mut away[1..]);
            for (neighbor, (cell, away)) in cells.enumerate() {
                let matches = match range {
                    Some((low, high)) => (low < values[neighbor]) & (values[neighbor] <= high),
                    None => group.iter().all(|&at| same_value(neighbors[[neighbor, at]], x[[row, at]])),
                };
                (*cell, *away) = (f64::from(matches), *away + usize::from(!matches));
            }
        }
        Ok(regress(&Table::new(table.view()), features, &crate::pick(&closeness, &away)))
    })?;
    let mut all = Array3::zeros((x.nrows(), features + 2, outputs));
    all.outer_iter_mut().zip(&fits).for_each(|(mut place, fit)| place.assign(fit));
    Ok(Lime {
        weights: all.slice(s![.., ..features, ..]).to_owned(),
        intercepts: all.index_axis(Axis(1), features).to_owned(),
        fit: all.index_axis(Axis(1), features + 1).to_owned(),
        ranges,
    })
}

/// The edges of a column's quartiles; `None` if it has few values.
fn quartiles(column: ArrayView1<f64>) -> Option<[f64; 5]> {
    let mut values: Vec<f64> = column.iter().copied().filter(|value| !value.is_nan()).collect();
    values.sort_unstable_by(f64::total_cmp);
    let at = |share| hemalens_stats::summary::quantile(&values, share).unwrap_or(f64::NAN);
    let many = values.chunk_by(f64::eq).count() > FEW_VALUES;
    many.then(|| [f64::NEG_INFINITY, at(0.25), at(0.5), at(0.75), f64::INFINITY])
}

/// A ridge regression of each of the table's last columns on its first `features`. A column of the
/// result holds the weights, then the intercept, then R².
fn regress(table: &Table, features: usize, weights: &[f64]) -> Array2<f64> {
    let (intercept, stride) = (table.width(), table.stride());
    let outputs = features..intercept;
    let gram = table.gram(&Frame::raw(table), Some(weights));
    let mut system = gram.clone();
    system[features * stride..intercept * stride].fill(0.0);
    system.chunks_mut(stride).for_each(|row| row[outputs.clone()].fill(0.0));
    system.iter_mut().step_by(stride + 1).take(features).for_each(|cell| *cell += RIDGE);
    let cholesky = Cholesky::new(system, stride);
    let mut fits = Array2::zeros((features + 2, outputs.len()));
    for (output, fit) in outputs.clone().zip(fits.columns_mut()) {
        let sums = &gram[output * stride..][..stride];
        let mut solution = sums.to_vec();
        solution[outputs.clone()].fill(0.0);
        cholesky.solve(&mut solution);
        let penalty = RIDGE * solution[..features].iter().map(|weight| weight * weight).sum::<f64>();
        let error = sums[output] - solution.iter().zip(sums).map(|(a, b)| a * b).sum::<f64>() - penalty;
        let spread = sums[output] - sums[intercept].powi(2) / gram[intercept * stride + intercept];
        let explained =
            if spread > 1e-12 * sums[output] { (1.0 - error / spread).clamp(0.0, 1.0) } else { 1.0 };
        let values = solution[..features].iter().copied().chain([solution[intercept], explained]);
        fit.into_iter().zip(values).for_each(|(cell, value)| *cell = value);
    }
    fits
}
