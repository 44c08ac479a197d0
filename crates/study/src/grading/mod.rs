//! What a study of an ordinal target adds: figures by grade, SHAP values by stage, and an audit.
//!
//! The engine calls [`explain`] on each split while it holds that split's model, and [`Grading::of`] at the
//! end. A [`Grading`] holds no patient's row and goes into the report; the [`Audit`] names patients and
//! gets a file of its own.

mod audit;
mod figures;
mod results;
mod shap;
#[cfg(test)]
mod tests;

pub use audit::{AUDIT_SHARE, Audit, AuditSummary, reason};
pub use figures::{Agreement, ClassFigures, GradeFigures, Spread};
pub use results::Grading;
pub use shap::{FeatureShap, SplitShap, StageShap, effects, explain, strongest};
