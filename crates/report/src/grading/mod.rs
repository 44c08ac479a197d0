//! The part of a study's report that is about grades: agreement, SHAP values by stage, and the audit.

mod agreement;
mod alluvial;
mod audit;

pub use agreement::{section, summary};
