//! What the name of an unread column or test is about.

use hemalens_table::parse::Span;

use super::vocabulary::{Token, VOCABULARY, tokens};
use crate::field::Field;
use crate::peak::Window;
use crate::unit::Unit;
use crate::{Analyte, Standing, naming};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Subject {
    /// A window of an HPLC or capillary trace that has no analyte of its own.
    Window(&'static Window),
    /// A deciding result among words that we do not know, as in `HbA2 repeat`.
    Result(Analyte),
    /// Some test of hemoglobin, or of its genes. Only a plain negative is negative.
    Hemoglobin,
    /// A transfusion or a transplant. Only a plain no is no.
    History,
    Remarks,
    /// The person's own, which is never quoted.
    Name,
    Unrelated,
    /// Nothing is known but, perhaps, that its numbers are a span of time.
    Unknown(Option<Span>),
}

impl Subject {
    /// `names` are a column's header, or all the names and codes of a test.
    pub fn of(names: &[&str], unit: &str) -> Self {
        if let Some(window) =
            names.iter().find_map(|name| Window::named(name)).filter(|_| !is_of_another_kind(unit))
        {
            return Self::Window(window);
        }
        if naming::is_look_alike(names)
            && !names.iter().any(|name| VOCABULARY.histories.any_in(&tokens(name)))
        {
            return Self::Unrelated;
        }
        let subjects: Vec<_> = names.iter().map(|name| Self::of_name(name, unit)).collect();
        let weight = |subject: &Self| match subject {
            Self::Window(_) | Self::Result(_) => 4,
            Self::Hemoglobin | Self::History => 3,
            Self::Remarks => 2,
            Self::Unrelated | Self::Name => 1,
            Self::Unknown(_) => 0,
        };
        subjects.into_iter().max_by_key(weight).unwrap_or(Self::Unknown(None))
    }

    fn of_name(name: &str, unit: &str) -> Self {
        let spaced = spaced(&name[..name.floor_char_boundary(200)]);
        let (words, vocabulary) = (tokens(&spaced), &*VOCABULARY);
        let (unrelated, is_aside) = (vocabulary.unrelated.any_in(&words), vocabulary.asides.any_in(&words));
        // Alone, BT is as often the bleeding time.
        let is_history =
            vocabulary.histories.any_in(&words) && !matches!(&words[..], [only] if only.is("bt"));
        let is_alarming = vocabulary.alarms.any_in(&words) || vocabulary.analyses.any_in(&words);
        let is_of_another = vocabulary.relatives.any_in(&words);
        let has_other_sense = vocabulary.harmless.any_in(&words) || vocabulary.other_genes.any_in(&words);
        let is_field = Field::recognize(name).is_some_and(|heading| {
            !matches!(heading.field, Field::Value | Field::Test | Field::Status | Field::Genotype)
        });
        let mentioned = naming::mentioned(name)
            .or_else(|| naming::recognize(name, unit).map(|named| named.analyte).filter(|it| it.decides()));
        match mentioned {
            _ if is_of_another
                || name.ends_with("/M")
                || has_other_sense
                || (is_aside && !is_history && (is_alarming || mentioned.is_some())) =>
            {
                Self::Unrelated
            }
            _ if is_history => Self::History,
            Some(analyte) if !is_of_another_kind(unit) || Unit::parse(analyte, unit).is_some() => {
                Self::Result(analyte)
            }
            _ if vocabulary.remarks.any_in(&words) && !is_alarming => Self::Remarks,
            _ if is_alarming => Self::Hemoglobin,
            _ if matches!(&words[..], [hb, letter, ..] if hb.is("hb") && letter.folded.len() == 1)
                && !is_of_another_kind(unit) =>
            {
                Self::Hemoglobin
            }
            _ if unrelated
                || is_field
                || naming::recognize(name, unit).is_some_and(|named| named.rank >= naming::Rank::Name) =>
            {
                Self::Unrelated
            }
            _ if names_a_hemoglobin(&words) && !is_of_another_kind(unit) => Self::Hemoglobin,
            _ if is_of_another_kind(unit) => Self::Unrelated,
            _ => Self::Unknown(
                words
                    .iter()
                    .filter(|word| word.folded.len() > 2)
                    .find_map(|word| Span::named(word.written))
                    .or(Span::named(unit)),
            ),
        }
    }

    /// A name such as `P2` or `Zone 1` is a window only beside hemoglobin fractions.
    pub fn beside(self, has_fractions: bool) -> Self {
        match self {
            Self::Window(window) if !has_fractions && !window.is_unmistakable => Self::Unknown(None),
            subject => subject,
        }
    }

    pub fn window(self) -> Option<&'static Window> {
        if let Self::Window(window) = self { Some(window) } else { None }
    }

    pub fn standing(self) -> Standing {
        match self {
            Self::Window(_) | Self::Remarks | Self::Name => Standing::Read,
            Self::Unrelated => Standing::Irrelevant,
            Self::Result(_) | Self::Hemoglobin | Self::History | Self::Unknown(_) => Standing::Unread,
        }
    }

    /// What the account says that it was read as.
    pub fn key(self) -> Option<&'static str> {
        match self {
            Self::Window(_) => Some("peak"),
            Self::Remarks => Some(Field::Comment.key()),
            _ => None,
        }
    }
}

/// As in `HbX` and `Hb Setif`, but not `Hb status`.
fn names_a_hemoglobin(words: &[Token<'_>]) -> bool {
    let is_hb = |word: &Token<'_>| naming::speaks_of_hemoglobin(word.written);
    let is_strange = |word: &Token<'_>| !is_hb(word) && !VOCABULARY.plain.has(word);
    matches!(words, [word] if is_hb(word)) || (words.iter().any(is_hb) && words.iter().any(is_strange))
}

/// Whether no result of ours that decides anything comes in this unit.
fn is_of_another_kind(unit: &str) -> bool {
    let is_ours = || {
        [Analyte::Hba2, Analyte::Mcv, Analyte::Mch]
            .iter()
            .any(|analyte| Unit::parse(*analyte, unit).is_some())
            || Unit::parse(Analyte::Hb, unit).is_some_and(|unit| unit.factor <= 1.0)
    };
    super::weigh::is_measure(unit) && !unit.contains('%') && Span::named(unit).is_none() && !is_ours()
}

/// Parts `PatientWeight` into words, and leaves `HbS` whole.
fn spaced(name: &str) -> String {
    let chars: Vec<_> = name.chars().collect();
    let starts_word =
        |at: usize| at > 2 && chars[at].is_uppercase() && chars[at - 2..at].iter().all(|c| c.is_lowercase());
    chars
        .iter()
        .enumerate()
        .flat_map(|(at, &c)| starts_word(at).then_some(' ').into_iter().chain([c]))
        .collect()
}

/// Whether a name is known to have nothing to do with hemoglobin.
pub(crate) fn is_unrelated(name: &str) -> bool {
    Subject::of(&[name], "") == Subject::Unrelated
}

/// Whether a column of a long table may hold a further result of each row's test.
pub(crate) fn names_a_repeat(name: &str) -> bool {
    let (name, vocabulary) = (spaced(name), &*VOCABULARY);
    let words = tokens(&name);
    vocabulary.repeats.any_in(&words)
        && !vocabulary.asides.any_in(&words)
        && !vocabulary.remarks.any_in(&words)
}

/// Whether a column's words are about no hemoglobin of the person's, whatever they are: reference ranges, or other genes.
pub(crate) fn is_beside_the_point(name: &str) -> bool {
    let name = spaced(name);
    let is_range =
        |word: &Token<'_>| ["range", "ranges", "interval", "intervals"].iter().any(|it| word.is(it));
    let words = tokens(&name);
    words.iter().any(is_range) || VOCABULARY.other_genes.any_in(&words)
}
