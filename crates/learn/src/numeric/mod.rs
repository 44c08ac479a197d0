//! The arithmetic that the learners share.
//!
//! Vectors have one fixed width (8 doubles or 16 singles) whatever the instruction set, and work is
//! cut into parts by its size alone, so sums are always added in the same order.

mod aligned;
mod cholesky;
mod eigen;
pub mod lanes;
mod lists;
mod moments;
pub mod parallel;
mod points;
mod table;
pub mod tile;

pub use aligned::Aligned;
pub use cholesky::Cholesky;
pub use eigen::{fix_sign, leading_eigenpairs};
pub use hemalens_stats::calibration::sigmoid;
pub use lists::{all_finite, argmax, matrix, normalize};
pub use moments::{Moments, quantiles};
pub use points::{PANEL, Points};
pub use table::{Frame, Table};
