//! Newton-like steps under differential privacy.
//!
//! A noisy Hessian in every round would waste the budget. One Gram matrix bounds the curvature everywhere
//! instead, and the rest goes to a few gradients. Stopping early regularizes, so there is nothing to tune.

use nalgebra::DVector;

use super::triangle::symmetric;
use super::{Ask, Fit, most_curvature};
use crate::Result;
use crate::protocol::{INTERCEPT_COLUMN, Statistic};

/// The shares of a training row's budget.
pub(crate) const COUNTS_SHARE: f64 = 0.05;
const GRAM_SHARE: f64 = 0.25;
const GRADIENTS_SHARE: f64 = 0.55;
pub(crate) const SCORES_SHARE: f64 = 0.15;

const STEPS: usize = 5;
const RIDGE: f64 = 0.1;

pub(crate) fn private(fits: &mut [Fit], sites: &mut dyn Ask) -> Result<()> {
    let count = fits.len() as f64;
    let gram =
        |fit: &Fit| fit.query(GRAM_SHARE / count, Statistic::Gram { class_weights: fit.head.class_weights });
    let grams = sites.ask("Gram matrix", fits.iter().map(gram).collect())?;
    let mut curvatures = Vec::new();
    for (fit, gram) in fits.iter().zip(grams) {
        let size = fit.head.coefficients.len();
        let mut eigen = symmetric(&gram.values, size, std::f64::consts::SQRT_2).symmetric_eigen();
        // Noise moves the eigenvalues by about its SD times √size. Directions weaker than that are damped.
        let damping = 2.0 * (gram.noise_variance * size as f64).sqrt();
        let bound = most_curvature(fit.head.loss);
        eigen.eigenvalues.apply(|value| *value = bound * (value.max(0.0) + damping) + RIDGE);
        curvatures.push(eigen);
    }
    for _ in 0..STEPS {
        let share = GRADIENTS_SHARE / (STEPS as f64 * count);
        let queries = fits.iter().map(|fit| fit.query(share, Statistic::Gradient(fit.head.clone())));
        let gradients = sites.ask("Gradient", queries.collect())?;
        for ((fit, sum), curvature) in fits.iter_mut().zip(gradients).zip(&curvatures) {
            let mut gradient = DVector::from_vec(sum.values);
            fit.head
                .slopes()
                .iter()
                .zip(&mut gradient)
                .for_each(|(slope, gradient)| *gradient += RIDGE * slope);
            let along = curvature.eigenvectors.tr_mul(&gradient);
            let lengths = along.component_div(&curvature.eigenvalues);
            fit.trace.push(along.dot(&lengths) / 2.0);
            let mut step = &curvature.eigenvectors * lengths;
            step[fit.head.slopes().len()] *= INTERCEPT_COLUMN;
            fit.head.coefficients.iter_mut().zip(&step).for_each(|(value, step)| *value -= step);
        }
    }
    Ok(())
}
