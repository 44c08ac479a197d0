//! Small operations on lists of numbers.

/// The position of the first of the highest values.
pub fn argmax(values: impl IntoIterator<Item = f64>) -> usize {
    let higher = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    values.into_iter().enumerate().fold((0, f64::NEG_INFINITY), higher).0
}

pub fn all_finite<'a>(values: impl IntoIterator<Item = &'a f64>) -> bool {
    values.into_iter().all(|value| value.is_finite())
}

/// Scales values that are not negative to sum to 1; zeros become equal shares.
pub fn normalize(values: &mut [f64]) {
    let (total, equal) = (values.iter().sum::<f64>(), 1.0 / values.len() as f64);
    for value in values {
        *value = if total > 0.0 { *value / total } else { equal };
    }
}

/// A matrix of known shape from its rows laid end to end.
pub fn matrix(rows: usize, columns: usize, values: Vec<f64>) -> ndarray::Array2<f64> {
    ndarray::Array2::from_shape_vec((rows, columns), values).expect("one value per cell")
}
