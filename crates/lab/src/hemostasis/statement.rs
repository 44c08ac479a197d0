//! A result of a work-up as a message states it.

use std::sync::Arc;

use jiff::civil::Date;

use super::names::Test;
use super::range::Mark;
use crate::revision::Status;
use crate::{Flag, Moment};

#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub test: Arc<Test>,
    pub text: String,
    pub mark: Mark,
    pub status: Status,
    /// Tells it from another result of the same test in its order. Often empty.
    pub part: String,
    pub date: Option<Date>,
}

impl Statement {
    /// Takes its flags as they were written, since one for normal is no [`Flag`].
    pub fn flagged(&mut self, flags: impl IntoIterator<Item = impl AsRef<str>>) -> &mut Self {
        self.mark = flags.into_iter().fold(self.mark, |mark, flag| mark.flagged(flag.as_ref()));
        self
    }

    /// Adds its part, its own date, its reference range, and all the texts of its value.
    pub fn qualify(
        &mut self,
        part: &str,
        date: Option<Moment>,
        range: &str,
        texts: impl Iterator<Item = impl AsRef<str>>,
    ) {
        (self.part, self.date) = (part.to_owned(), date.map(|moment| moment.date));
        self.mark = self.mark.ranged(&self.text, range);
        for text in texts.filter(|text| !text.as_ref().is_empty()) {
            if self.text.is_empty() {
                // Such as a document in place of a value.
                text.as_ref().clone_into(&mut self.text);
            } else if text.as_ref() != self.text && self.test.is_abnormal_by(text.as_ref()) {
                self.mark.flag = self.mark.flag.max(Some(Flag::Abnormal));
            }
        }
    }
}
