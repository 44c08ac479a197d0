//! A cohort before any model: its data quality, its variables by class with tests, and their
//! correlations.
//!
//! A [`Description`] holds summaries and binned counts only. It points to doubtful cells by row number.

mod correlation;
mod description;
mod overview;
mod quality;
mod shifts;
mod variable;

pub use correlation::Correlations;
pub use description::Description;
pub use overview::{ClassRows, FlawCount, Overview};
pub use quality::{Quality, RowList};
pub use variable::{
    Comparison, Histogram, LEAST_SHOWN_ROWS, LevelCounts, Summary, Variable, leading_measurements,
};
