//! Where a sample ends up. Nobody is cleared without the proof that nothing was in doubt.

use hemalens_lab::{Doubts, Undoubted};

use super::finding::Finding;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Outcome {
    #[default]
    NotScreened,
    Referred(Finding),
    /// It would have been cleared.
    Held,
    Cleared(Finding, Undoubted),
}

impl Outcome {
    /// For a finding that refers nobody.
    #[inline]
    pub fn clear_unless(doubts: &Doubts, finding: Finding) -> Self {
        doubts.none().map_or(Self::Held, |proof| Self::Cleared(finding, proof))
    }

    #[inline]
    pub fn finding(self) -> Option<Finding> {
        match self {
            Self::NotScreened => None,
            Self::Held => Some(Finding::Incomplete),
            Self::Referred(finding) | Self::Cleared(finding, _) => Some(finding),
        }
    }

    #[inline]
    pub fn refer(self) -> Option<bool> {
        (self != Self::NotScreened).then_some(!matches!(self, Self::Cleared(..)))
    }
}
