//! Names that resemble those of a work-up's tests.

use hemalens_table::parse::words;

use super::topic::lists;

/// How near a name comes to those of the tests that the rules read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kinship {
    None,
    /// A test that is done beside them, such as the dRVVT or total protein S.
    Beside,
    /// It may be one of them.
    Alike,
}

impl Kinship {
    pub fn of(name: &str) -> Self {
        let spaced = words(name).take(60).fold(" ".to_owned(), |all, word| all + &word + " ");
        let has = |starts: &[String]| starts.iter().any(|start| spaced.contains(&format!(" {start}")));
        let is_another = || is_another_measure(name) || has(&lists().beside) || spaced.contains(" ratio ");
        match has(&lists().alike) && !spaced.contains(" reactive ") {
            true if !is_another() => Self::Alike,
            is_alike if is_alike || has(&lists().beside) => Self::Beside,
            _ => Self::None,
        }
    }
}

pub(super) fn is_another_measure(text: &str) -> bool {
    words(text).any(|word| lists().not_ours.has(&word))
}
