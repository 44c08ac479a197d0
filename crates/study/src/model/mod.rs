//! `model.json`: a fitted model with what is needed to feed, trust and explain it. It is data only.

mod card;
mod file;
mod score;

pub use card::{Card, Figure};
pub use file::ModelFile;
pub(crate) use file::check_prevalence;
pub use score::{Explainer, Explanation, Scores};
pub(crate) use score::{at_threshold, decide};
