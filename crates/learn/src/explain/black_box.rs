//! What the methods that see only a prediction function share.

use ndarray::{Array2, ArrayView2};

use crate::{Error, Result, check_width};

/// A model: one row of outputs, such as the probabilities of the classes, for each row of features.
pub type Predict<'a> = dyn Fn(ArrayView2<f64>) -> Result<Array2<f64>> + Sync + 'a;

/// Groups of one column each.
pub fn single_columns(columns: usize) -> Vec<Vec<usize>> {
    (0..columns).map(|column| vec![column]).collect()
}

pub(super) fn check_groups(groups: &[Vec<usize>], columns: usize) -> Result<()> {
    let mut used = vec![false; columns];
    for &column in groups.iter().flatten() {
        if used.get_mut(column).is_none_or(|used| std::mem::replace(used, true)) {
            let column = column + 1;
            return Err(Error::Data(format!("column {column} is in two groups, or not among the {columns}")));
        }
    }
    Ok(())
}

pub(super) fn check_background(
    x: ArrayView2<f64>,
    background: ArrayView2<f64>,
    groups: &[Vec<usize>],
) -> Result<()> {
    if background.is_empty() || groups.is_empty() {
        return Err(Error::Data("an explanation needs at least one feature and one background row".into()));
    }
    check_width(x, background.ncols())?;
    check_groups(groups, x.ncols())
}

/// Calls the model, and checks that it answered every row, with as many outputs as before if given.
pub(super) fn predict_checked(
    predict: &Predict,
    x: ArrayView2<f64>,
    outputs: Option<usize>,
) -> Result<Array2<f64>> {
    let predictions = predict(x)?;
    let (rows, found) = predictions.dim();
    if rows != x.nrows() || found == 0 || outputs.is_some_and(|outputs| outputs != found) {
        return Err(Error::Data(format!("the model gave {rows} by {found} outputs for {} rows", x.nrows())));
    }
    Ok(predictions)
}

/// Equality in which a missing value equals another.
pub(super) fn same_value(first: f64, second: f64) -> bool {
    first == second || (first.is_nan() && second.is_nan())
}
