//! The words of one code, split at their placeholders once, so that saying them is a few copies.

use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Phrase {
    /// Each placeholder's name, after the words that precede it.
    parts: Vec<(String, String)>,
    end: String,
}

impl Phrase {
    /// None if a brace has no partner.
    pub(crate) fn parse(mut text: &str) -> Option<Self> {
        let mut parts = Vec::new();
        while let Some((words, rest)) = text.split_once('{') {
            let name;
            (name, text) = rest.split_once('}').filter(|_| !words.contains('}'))?;
            parts.push((words.to_owned(), name.trim().to_owned()));
        }
        (!text.contains('}')).then(|| Self { parts, end: text.to_owned() })
    }

    pub fn placeholders(&self) -> BTreeSet<&str> {
        self.parts.iter().map(|(_, name)| name.as_str()).collect()
    }

    /// Appends the words. `fill` appends the value of each placeholder.
    #[inline]
    pub fn append(&self, text: &mut String, mut fill: impl FnMut(&str, &mut String)) {
        for (words, name) in &self.parts {
            text.push_str(words);
            fill(name, text);
        }
        text.push_str(&self.end);
    }
}
