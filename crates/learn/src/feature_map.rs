//! Explicit feature maps: a linear model on the mapped rows acts like a kernel machine.
//!
//! No map holds a patient's row. Sites that share a map can therefore train one model from sums.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use rand_distr::{Distribution, StandardNormal};
use serde::{Deserialize, Serialize};

use crate::numeric::lanes::*;
use crate::numeric::{Table, all_finite, leading_eigenpairs, matrix, parallel};
use crate::{Context, Missing, Result, check_input, check_model, check_setting, check_values, vectorized};

/// The most columns that a map may produce.
pub const MOST_TERMS: usize = 5000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FeatureMap {
    /// All products of 1 to `degree` features, in the order of scikit-learn's `PolynomialFeatures`.
    Polynomial { features: usize, degree: usize },
    /// RBF kernel values against the landmarks, times the inverse square root of their own kernel
    /// matrix. Mapped rows have a norm of at most 1.
    Nystroem { gamma: f64, landmarks: Array2<f64>, whitening: Array2<f64> },
}

impl FeatureMap {
    pub fn polynomial(features: usize, degree: usize) -> Result<Self> {
        let expected =
            format!("at least 1, and low enough for {features} features to give at most {MOST_TERMS} terms");
        check_setting(
            (1..=MOST_TERMS).contains(&count_terms(features, degree)),
            "degree",
            degree,
            &expected,
        )?;
        Ok(Self::Polynomial { features, degree })
    }

    pub fn nystroem(gamma: f64, landmarks: Array2<f64>) -> Result<Self> {
        let count = landmarks.nrows();
        check_setting(gamma >= 0.0 && gamma.is_finite(), "gamma", gamma, "finite and not negative")?;
        let valid = count <= MOST_TERMS && !landmarks.is_empty();
        check_setting(valid, "n_components", count, &format!("from 1 to {MOST_TERMS}"))?;
        check_values(landmarks.view(), Missing::Refused)?;
        let (values, vectors) = leading_eigenpairs(rbf(landmarks.view(), landmarks.view(), gamma)?, count);
        // Directions lost in rounding are dropped rather than magnified.
        let inverse_root = |&value: &f64| if value > 1e-11 * values[0] { value.sqrt().recip() } else { 0.0 };
        let roots: Vec<f64> = values.iter().map(inverse_root).collect();
        Ok(Self::Nystroem { gamma, landmarks, whitening: crate::sums::gram(vectors.view(), Some(&roots))? })
    }

    /// Standard normal draws, to serve as landmarks for standardized features.
    pub fn synthetic_landmarks(count: usize, features: usize, context: &Context) -> Array2<f64> {
        let mut rng = context.rng();
        Array2::from_shape_simple_fn((count, features), || StandardNormal.sample(&mut rng))
    }

    /// Columns going in.
    pub fn features(&self) -> usize {
        match self {
            Self::Polynomial { features, .. } => *features,
            Self::Nystroem { landmarks, .. } => landmarks.ncols(),
        }
    }

    /// Columns coming out.
    pub fn width(&self) -> usize {
        match self {
            Self::Polynomial { features, degree } => count_terms(*features, *degree),
            Self::Nystroem { landmarks, .. } => landmarks.nrows(),
        }
    }

    pub fn validate(&self) -> Result<()> {
        let sound = match self {
            Self::Polynomial { .. } => self.width() <= MOST_TERMS,
            Self::Nystroem { gamma, landmarks, whitening } => {
                *gamma >= 0.0
                    && whitening.dim() == (self.width(), self.width())
                    && all_finite(landmarks.iter().chain(whitening).chain([gamma]))
            }
        };
        check_model(sound && self.features() > 0 && self.width() > 0, "its feature map is malformed")
    }

    pub fn map(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        check_input(x, self.features(), Missing::Refused)?;
        match self {
            Self::Polynomial { degree, .. } => Ok(products(x, *degree, self.width())),
            Self::Nystroem { gamma, landmarks, whitening } => {
                let kernel = rbf(x, landmarks.view(), *gamma)?;
                Table::new(kernel.view()).project(whitening.view(), &vec![0.0; self.width()])
            }
        }
    }
}

/// `(features + degree) choose degree`, less the constant, or some number above [`MOST_TERMS`].
fn count_terms(features: usize, degree: usize) -> usize {
    let mut count = 1usize;
    for step in 1..=degree.min(MOST_TERMS + 1) {
        count = count.saturating_mul(features.saturating_add(step)) / step;
        if count > MOST_TERMS + 1 {
            break;
        }
    }
    count - 1
}

fn products(x: ArrayView2<f64>, degree: usize, width: usize) -> Array2<f64> {
    let (features, x) = (x.ncols(), x.as_standard_layout());
    // Each term is a feature times a term of the degree before that has no earlier feature.
    let (mut factors, mut starts) = (Vec::new(), Vec::from_iter(0..features));
    for _ in 1..degree {
        let end = features + factors.len();
        for (feature, start) in starts.iter_mut().enumerate() {
            let lower = std::mem::replace(start, features + factors.len())..end;
            factors.extend(lower.map(|term| (feature, term)));
        }
    }
    let (values, mut terms) = (x.as_slice().unwrap_or_default(), vec![0.0; x.nrows() * width]);
    parallel::fill(&mut terms, width, 2 * x.nrows() * width, &|first, terms| {
        for (terms, row) in terms.chunks_mut(width).zip(values[first * features..].chunks(features)) {
            terms[..features].copy_from_slice(row);
            for (at, &(feature, lower)) in (features..).zip(&factors) {
                terms[at] = row[feature] * terms[lower];
            }
        }
    });
    matrix(x.nrows(), width, terms)
}

fn rbf(x: ArrayView2<f64>, landmarks: ArrayView2<f64>, gamma: f64) -> Result<Array2<f64>> {
    // Measured from a landmark, the expansion of the distance into products keeps its digits.
    let (x, landmarks) = (&x - &landmarks.row(0), &landmarks - &landmarks.row(0));
    let squares =
        |rows: &Array2<f64>| -> Array1<f64> { rows.map_axis(Axis(1), |row| -gamma * row.dot(&row)) };
    let doubled = &landmarks * (2.0 * gamma);
    let mut kernel = Table::new(x.view()).project(doubled.view(), &squares(&landmarks).to_vec())?;
    kernel += &squares(&x).insert_axis(Axis(1));
    let cells = kernel.as_slice_mut().expect("projections are row-major");
    vectorized!(simd => for cells in cells.chunks_mut(8) {
        let mut line = [0.0; 8];
        line.iter_mut().zip(&*cells).for_each(|(target, cell)| *target = *cell);
        let values = exp(simd, doubles(simd, &line).min(0.0));
        cells.iter_mut().zip(*values).for_each(|(cell, value)| *cell = value);
    });
    Ok(kernel)
}
