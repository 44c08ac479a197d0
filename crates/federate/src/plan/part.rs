//! The folds of a site's rows.

use serde::{Deserialize, Serialize};

/// Every row is in one fold: the held-out one, or one of the inner folds that make up the training rows.
pub(crate) const HELD_OUT: usize = 0;
pub(crate) const INNER_FOLDS: usize = 3;
pub(crate) const FOLDS: usize = 1 + INNER_FOLDS;

/// A set of folds. Inner folds are numbered from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    All,
    HeldOut,
    Training,
    Inner(usize),
    TrainingWithout(usize),
}

impl Part {
    pub(crate) fn contains(self, fold: usize) -> bool {
        match self {
            Self::All => true,
            Self::HeldOut => fold == HELD_OUT,
            Self::Training => fold != HELD_OUT,
            Self::Inner(inner) => fold == inner,
            Self::TrainingWithout(inner) => fold != HELD_OUT && fold != inner,
        }
    }
}
