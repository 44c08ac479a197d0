//! What fitting one step gave.

use super::Transform;
use crate::Dataset;

#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    Transform(Transform),
    /// The new training rows, and what the user should know about them.
    Rows(Dataset, Vec<String>),
}
