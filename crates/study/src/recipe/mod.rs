//! Recipes: what a study tries and how it validates, as TOML that a user can print, edit and run.
//!
//! A [`Recipe`] is the file as written. [`candidates`] turns it into checked learners and steps.

pub(crate) mod candidates;
mod file;
mod grid;
mod load;
mod settings;

pub use file::{
    Calibrate, CardText, CohortRules, Decision, ModelEntry, Recipe, Score, Threshold, Validation, Variant,
};
