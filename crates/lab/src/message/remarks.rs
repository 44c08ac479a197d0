//! Comments and clinical information, until they are handed to a report.

use hemalens_wording::{Message, message};

use super::coded::Coded;
use crate::dictionary::Dictionary;
use crate::quoted;
use crate::report::Report;

#[derive(Clone, Default)]
pub(super) struct Remarks {
    texts: Vec<String>,
    doubts: Vec<Message>,
}

impl Remarks {
    pub fn add(&mut self, text: &str) {
        self.texts.extend(Some(text.trim()).filter(|text| !text.is_empty()).map(str::to_owned));
    }

    /// Adds a line to the last comment, which a line break has split.
    pub fn continue_with(&mut self, line: &str) {
        match self.texts.last_mut() {
            Some(last) => last.extend([" ", line]),
            None => self.add(line),
        }
    }

    pub fn add_coded(&mut self, coded: &Coded<'_>) {
        match coded.words() {
            Ok(words) => self.add(&words),
            Err(code) => self.doubts.push(message!(doubt.bare_code, code = quoted(code))),
        }
    }

    pub fn doubt(&mut self, doubt: Message) {
        self.doubts.push(doubt);
    }

    pub fn append(&mut self, mut other: Self) {
        self.texts.append(&mut other.texts);
        self.doubts.append(&mut other.doubts);
    }

    pub fn tell(self, report: &mut Report, dictionary: &Dictionary) {
        self.texts.iter().for_each(|text| report.comment(text, dictionary));
        report.sample.doubts.extend(self.doubts);
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty() && self.doubts.is_empty()
    }

    /// In lines of text, roughly.
    pub fn size(&self) -> usize {
        self.texts.iter().map(|text| 1 + text.len() / 100).sum::<usize>() + self.doubts.len()
    }
}
