//! Thrombophilia work-ups with the features and class sizes of the Bonn cohort of 496.
//!
//! The paper does not give its grading criteria, so each true grade has a plausible, made-up profile.
//! A known share of diagnoses is recorded wrongly, in the pattern of the errors that the paper found.
//! Treatment follows the recorded diagnosis, as it would in a clinic, so no column gives the truth away.

mod cohort;
mod history;
mod laboratory;

pub use cohort::{CLASS_SIZES, COLUMNS, TRUTH_COLUMNS, Thrombophilia};
