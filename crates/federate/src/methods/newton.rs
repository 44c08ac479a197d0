//! Newton's method on exact sums, which reaches the coefficients that pooling the rows would give.

use hemalens_learn::sums::Loss;
use nalgebra::DVector;

use super::triangle::symmetric;
use super::{Ask, Fit, Sum};
use crate::protocol::{Head, Statistic};
use crate::{Error, Result};

const MOST_ROUNDS: usize = 60;

/// A fit's coefficients are the best so far. Each round tries some strides along its step.
struct Search<'a> {
    fit: &'a mut Fit,
    objective: f64,
    step: DVector<f64>,
    strides: Vec<f64>,
}

pub(crate) fn newton(fits: &mut [Fit], sites: &mut dyn Ask) -> Result<()> {
    let mut open: Vec<Search> = fits.iter_mut().map(Search::new).collect();
    for _ in 0..MOST_ROUNDS {
        let queries = open.iter().flat_map(|search| {
            search.strides.iter().map(|&stride| search.fit.query(0.0, Statistic::Newton(search.at(stride))))
        });
        let mut sums = sites.ask("Loss, gradient and Hessian", queries.collect())?.into_iter();
        let mut unfinished = Vec::new();
        for mut search in open {
            let own: Vec<Sum> = sums.by_ref().take(search.strides.len()).collect();
            if !search.advance(&own)? {
                unfinished.push(search);
            }
        }
        open = unfinished;
        if open.is_empty() {
            return Ok(());
        }
    }
    Err(Error::Invalid(format!("training did not converge in {MOST_ROUNDS} rounds; no model was written")))
}

impl<'a> Search<'a> {
    fn new(fit: &'a mut Fit) -> Self {
        let step = DVector::zeros(fit.head.coefficients.len());
        Self { fit, objective: f64::INFINITY, step, strides: vec![1.0] }
    }

    fn at(&self, stride: f64) -> Head {
        let moved =
            self.fit.head.coefficients.iter().zip(&self.step).map(|(value, step)| value - stride * step);
        Head { coefficients: moved.collect(), ..self.fit.head }
    }

    /// Takes the best stride, given the sums for each, and says whether the fit is finished.
    fn advance(&mut self, sums: &[Sum]) -> Result<bool> {
        let tried = self.strides.iter().zip(sums).map(|(&stride, sum)| {
            let head = self.at(stride);
            (sum.values[0] + head.penalty(self.fit.ridge), head, sum)
        });
        let best = tried.min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((objective, head, sum)) = best.filter(|best| best.0 <= self.objective * (1.0 + 1e-10))
        else {
            self.fit.trace.push(self.objective);
            self.strides = vec![self.strides[0] / 4.0, self.strides[0] / 2.0];
            return Ok(false);
        };
        (self.objective, self.fit.head) = (objective, head);
        self.fit.trace.push(objective);
        self.step = newton_step(self.fit, &sum.values[1..])?;

        // Far out, both losses flatten along the step, so that a longer one often saves a round.
        self.strides = if self.step.amax() > 0.05 { vec![1.0, 1.5] } else { vec![1.0] };
        // Near the logistic optimum the error is about the square of the last step. The hinge's optimum is
        // met exactly, once no row crosses the margin.
        let is_last = self.step.amax() < if self.fit.head.loss == Loss::Logistic { 3e-4 } else { 1e-7 };
        if is_last {
            self.fit.head = self.at(1.0);
        }
        Ok(is_last)
    }
}

fn newton_step(fit: &Fit, gradient_and_hessian: &[f64]) -> Result<DVector<f64>> {
    let size = fit.head.coefficients.len();
    let mut gradient = DVector::from_column_slice(&gradient_and_hessian[..size]);
    let mut hessian = symmetric(&gradient_and_hessian[size..], size, 1.0);
    for (index, slope) in fit.head.slopes().iter().enumerate() {
        gradient[index] += fit.ridge * slope;
        hessian[(index, index)] += fit.ridge;
    }
    // The intercept has no curvature when every row is beyond the margin.
    hessian[(size - 1, size - 1)] += 1e-10;
    let factors = hessian
        .cholesky()
        .ok_or_else(|| Error::Invalid("the sites' sums cannot come from any rows".into()))?;
    Ok(factors.solve(&gradient))
}
