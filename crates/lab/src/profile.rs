//! What a laboratory has settled about its own files.

use hemalens_table::parse::name_key;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::options::own_key;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    /// From a column's header, or a test's name or code, to a field's key or to `ignore`.
    pub names: IndexMap<String, String>,
    /// From a whole answer or comment to what it means.
    pub words: IndexMap<String, Word>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Settled {
    /// The field or analyte with this key.
    As(&'static str),
    /// It has no bearing on any result, whatever it holds.
    Ignored,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Word {
    #[serde(alias = "positive")]
    Yes,
    #[serde(alias = "negative")]
    No,
    /// A comment that holds nobody back.
    Routine,
}

impl Profile {
    pub(crate) fn settled(&self, name: &str) -> Option<Settled> {
        let key = find(&self.names, name)?;
        Some(own_key(key).map_or(Settled::Ignored, Settled::As))
    }

    #[inline]
    pub(crate) fn word(&self, text: &str) -> Option<Word> {
        find(&self.words, text).copied()
    }
}

fn find<'a, T>(entries: &'a IndexMap<String, T>, text: &str) -> Option<&'a T> {
    if entries.is_empty() {
        return None;
    }
    let key = name_key(text);
    let alike = || entries.iter().find(|(name, _)| !key.is_empty() && name_key(name) == key);
    entries.get(text).or_else(|| Some(alike()?.1))
}
