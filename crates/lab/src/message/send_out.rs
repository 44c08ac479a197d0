//! Orders such as "Miscellaneous", in which one value names the test and another gives its result.

use hemalens_table::parse::words;
use hemalens_wording::{Message, message};

use super::kinds::{names_hemoglobin_analysis, speaks_of_hemoglobin};
use crate::dictionary::Meaning;
use crate::gap::Name;
use crate::qualitative::is_plainly_normal;
use crate::revision::Status;
use crate::unread::{Answer, Subject};
use crate::{Doubts, Flag, Profile, quoted};

/// No such order has more values, and no test's name more words.
const MOST_VALUES: usize = 100;
const MOST_WORDS: usize = 12;

#[derive(Default)]
pub(super) struct SendOut {
    test: Option<String>,
    /// Each with whether it is flagged.
    values: Vec<(String, bool)>,
}

impl SendOut {
    /// Takes an observation that is known as no result of ours.
    pub fn add(&mut self, meaning: &Meaning, name: &str, text: &str, flag: Option<Flag>, status: Status) {
        let is_aside = match meaning {
            Meaning::Unread(unread) => {
                unread.subject == Subject::Unrelated && !name.to_lowercase().contains("result")
            }
            Meaning::Fact(heading) => !heading.field.is_of_a_test(),
            _ => true,
        };
        if self.test.is_none() && flag.is_none() && names_a_test(text) {
            self.test = Some(text.to_owned());
        } else if (!is_aside || flag.is_some())
            && status != Status::Withdrawn
            && self.values.len() < MOST_VALUES
        {
            self.values.push((text.to_owned(), flag.is_some()));
        }
    }

    /// The test of hemoglobin that it names, with the doubt about it if it has no result yet. Any result but a plain
    /// normal goes into `doubts`.
    pub fn test(&self, profile: &Profile, doubts: &mut Doubts) -> Option<(Name, Option<Message>)> {
        let (test, mut has_result) = (self.test.as_deref()?, false);
        for (text, is_flagged) in &self.values {
            let is_normal = match Answer::of(text, profile) {
                Answer::Nothing | Answer::Awaited if !is_flagged => continue,
                answer => !is_flagged && (answer == Answer::No || is_plainly_normal(text)),
            };
            has_result = true;
            doubts.extend(
                (!is_normal).then(|| message!(doubt.unread, name = quoted(test), text = quoted(text))),
            );
        }
        Some((Name::of(test), (!has_result).then(|| message!(doubt.no_test_result, name = quoted(test)))))
    }
}

fn names_a_test(text: &str) -> bool {
    let is_of_genes = || words(text).any(|word| matches!(&*word, "globin" | "hbb"));
    text.contains(char::is_alphabetic)
        && words(text).nth(MOST_WORDS).is_none()
        && speaks_of_hemoglobin(text)
        && (is_of_genes() || names_hemoglobin_analysis(text))
        && !is_plainly_normal(text)
}
