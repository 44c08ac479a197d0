//! Logistic regression with scikit-learn's objective: `C Σ weight · log loss + penalty`.
//!
//! Two classes share one row of coefficients; more are multinomial. The intercept is never
//! penalized. [`objective`] evaluates the loss on the caller's table without copying it, [`solver`]
//! minimizes it, and settings that differ only in `C` are fitted as one warm-started path.

mod compact;
mod fit;
mod lasso;
mod model;
mod objective;
mod quasi_newton;
mod settings;
mod solver;
mod terms;

pub(crate) use self::fit::fit_grid;
pub use self::model::LogisticModel;
pub use self::settings::{Logistic, Terms};
