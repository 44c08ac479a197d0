//! Comments and clinical information, until they are handed to a report.

use hemalens_wording::{Message, message};

use super::coded::Coded;
use crate::dictionary::Dictionary;
use crate::quoted;
use crate::report::Report;
use crate::unread::{Strictness, is_alarming};

#[derive(Clone, Default)]
pub(super) struct Remarks {
    texts: Vec<String>,
    /// Those that say nothing of hemoglobin, and that only a work-up reads.
    asides: Vec<String>,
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

    /// Says whether its code shows it to be another disorder than ours.
    pub fn add_diagnosis(&mut self, coded: &Coded<'_>) -> bool {
        let words = coded.words().ok().filter(|_| coded.is_of_another_disorder());
        match &words {
            Some(words) => self.add_aside(words),
            None => self.add_coded(coded),
        }
        words.is_some()
    }

    /// Adds a text that is known to be about something else, so that only its alarming words count.
    pub fn add_aside(&mut self, text: &str) {
        match is_alarming(text, Strictness::Patterns) {
            true => self.add(text),
            false => self.asides.extend(Some(text.trim()).filter(|text| !text.is_empty()).map(str::to_owned)),
        }
    }

    pub fn doubt(&mut self, doubt: Message) {
        self.doubts.push(doubt);
    }

    pub fn append(&mut self, mut other: Self) {
        self.texts.append(&mut other.texts);
        self.asides.append(&mut other.asides);
        self.doubts.append(&mut other.doubts);
    }

    pub fn tell(self, report: &mut Report, dictionary: &Dictionary) {
        let asides = self.asides.iter().filter(|_| dictionary.reads_workups());
        self.texts.iter().chain(asides).for_each(|text| report.comment(text, dictionary));
        report.sample.doubts.extend(self.doubts);
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty() && self.asides.is_empty() && self.doubts.is_empty()
    }

    /// In lines of text, roughly.
    pub fn size(&self) -> usize {
        self.texts.iter().chain(&self.asides).map(|text| 1 + text.len() / 100).sum::<usize>()
            + self.doubts.len()
    }
}
