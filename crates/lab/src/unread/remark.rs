//! Free text. It never clears anybody: it is routine, or it raises a doubt.

use hemalens_table::parse::{self, NumberStyle, Value, WORDS};
use hemalens_wording::{Message, message};

use super::number::would_decide;
use super::vocabulary::{Token, VOCABULARY, tokens};
use crate::{Analyte, Profile, Sample, Unusable, Word, naming, quoted};

/// Capital letters that are a hemoglobin pattern, where they are no initials.
const PATTERNS: [&str; 16] =
    ["AS", "SS", "SC", "AC", "AE", "EE", "EA", "EF", "SE", "SD", "FAS", "FAC", "FAE", "FS", "FSC", "SEA"];

/// What a short answer says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    /// Blank, or not done.
    Nothing,
    /// Pending or failed.
    Awaited,
    No,
    Yes,
    Other,
}

impl Answer {
    pub fn of(text: &str, profile: &Profile) -> Self {
        match profile.word(text) {
            Some(Word::Yes) => return Self::Yes,
            Some(Word::No) => return Self::No,
            Some(Word::Routine) => return Self::Nothing,
            None => {}
        }
        let words = tokens(text);
        let is_whole = |length: Option<usize>| length == Some(words.len());
        let has_sign =
            |sign| text.trim_start_matches('(').starts_with(sign) && words.iter().all(|word| word.is("ve"));
        match (NumberStyle::POINT.value(text), parse::yes_no(text)) {
            (Value::Missing, _) => Self::Nothing,
            // It is HbF as well as false.
            _ if text == "F" => Self::Other,
            (Value::Unusable(Unusable::NoResult), _) if words.is_empty() => Self::Nothing,
            (Value::Unusable(Unusable::NoResult), _) => Self::Awaited,
            (Value::Unusable(Unusable::Present), _) | (_, Some(true)) => Self::Yes,
            (Value::Absent, _) | (_, Some(false)) => Self::No,
            _ if has_sign('+') => Self::Yes,
            _ if has_sign('-')
                || WORDS.never.has(text)
                || is_whole(VOCABULARY.negatives.starting(&words)) =>
            {
                Self::No
            }
            _ if words.first().is_some_and(is_positive) => Self::Yes,
            _ => Self::Other,
        }
    }
}

fn is_positive(word: &Token<'_>) -> bool {
    ["posit", "pozit", "polozhit"].iter().any(|stem| word.folded.starts_with(stem.as_bytes()))
        && !word.folded.starts_with(b"position")
        || WORDS.present.has_folded(&word.folded)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strictness {
    /// Among names, places and initials, only unmistakable words count.
    Words,
    /// So does a bare pattern, such as AS.
    Patterns,
    /// The text must be understood, too.
    Understood,
}

/// The doubt that a comment raises about this sample, if any.
pub(crate) fn doubt_in_remark(text: &str, strictness: Strictness, sample: &Sample) -> Option<Message> {
    if let Some(clause) = clauses(text).find(|clause| Clause::new(clause).is_alarming(strictness, sample)) {
        return Some(message!(doubt.remark, text = quoted(clause.trim())));
    }
    (strictness == Strictness::Understood && !is_understood(&tokens(text)))
        .then(|| message!(doubt.remark_not_understood, text = quoted(text)))
}

/// Whether it would raise a doubt about somebody of whom nothing else is known.
pub(crate) fn is_alarming(text: &str, strictness: Strictness) -> bool {
    doubt_in_remark(text, strictness, &Sample::default()).is_some()
}

/// A comma parts clauses, except within a number or in a denied list, as in "no HbS, HbC or HbE".
fn clauses(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let bytes = rest.as_bytes();
        let parts = |&(at, c): &(usize, char)| match c {
            '.' | ','
                if bytes.get(at + 1).is_some_and(u8::is_ascii_digit)
                    && at > 0
                    && bytes[at - 1].is_ascii_digit() =>
            {
                false
            }
            ',' => !is_denied_list(&rest[..at], &rest[at..]),
            '.' => !rest[..at].rsplit(' ').next().is_some_and(|word| word.eq_ignore_ascii_case("dr")),
            _ => matches!(c, ';' | '\n' | '\r' | '!' | '|' | '。' | '，' | '；'),
        };
        let (end, next) = rest
            .char_indices()
            .find(parts)
            .map_or((rest.len(), rest.len()), |(at, c)| (at, at + c.len_utf8()));
        let clause = (!rest.is_empty()).then_some(&rest[..end]);
        rest = &rest[next..];
        clause
    })
}

fn is_denied_list(before: &str, after: &str) -> bool {
    let list = after[..after.floor_char_boundary(80)].split(['.', ';']).next().unwrap_or("");
    before.len() < 120
        && before.trim_start().get(..3).is_some_and(|start| start.eq_ignore_ascii_case("no "))
        && list.contains(" or ")
}

struct Clause<'a> {
    text: &'a str,
    words: smallvec::SmallVec<[Token<'a>; 8]>,
}

impl<'a> Clause<'a> {
    fn new(text: &'a str) -> Self {
        // No comment has such a clause, and the checks below look at every word again for each alarm.
        let mut words = tokens(text);
        if words.len() > 300 {
            words = tokens("unknown variant");
        }
        Self { text, words }
    }

    fn is_alarming(&self, strictness: Strictness, sample: &Sample) -> bool {
        (0..self.words.len()).any(|at| {
            let infancy = || {
                let length =
                    VOCABULARY.infancy.starting(&self.words[at..]).or_else(|| self.infants_age_at(at));
                length.filter(|_| sample.age_years.is_none())
            };
            let pattern = || (strictness > Strictness::Words && self.is_pattern(at)).then_some(1);
            match self.result_at(at, strictness) {
                Some((analyte, length)) => self.result_decides(analyte, at, length, sample),
                None => self
                    .alarm_at(at)
                    .or_else(infancy)
                    .or_else(pattern)
                    .is_some_and(|length| self.stands(at, length)),
            }
        })
    }

    fn alarm_at(&self, at: usize) -> Option<usize> {
        let word = &self.words[at];
        let is_within = || {
            let has = |stem: &str| word.folded.windows(stem.len()).any(|part| part == stem.as_bytes());
            word.folded.len() > 10 && VOCABULARY.alarms_within.split(' ').any(has)
        };
        let with_hb = || {
            let pattern = word.written.get(2..).filter(|_| word.folded.starts_with(b"hb"))?;
            PATTERNS.iter().any(|known| known.eq_ignore_ascii_case(pattern)).then_some(1)
        };
        let after_hb = || (word.is("hb") && PATTERNS.contains(&self.words.get(at + 1)?.written)).then_some(2);
        VOCABULARY
            .alarms
            .starting(&self.words[at..])
            .or(is_within().then_some(1))
            .or_else(with_hb)
            .or_else(after_hb)
    }

    /// As in "aged 4 months".
    fn infants_age_at(&self, at: usize) -> Option<usize> {
        let rest =
            self.words.get(at + 1..).filter(|_| self.words[at].is("age") || self.words[at].is("aged"))?;
        let from = rest.iter().take(2).position(Token::has_digit)?;
        let age = |length| {
            parse::age_years(
                &Vec::from_iter(rest[from..].iter().take(length).map(|word| word.written)).join(" "),
            )
        };
        let is_gestation = at > 0 && self.words[at - 1].folded.starts_with(b"gest");
        age(2).or_else(|| age(1)).filter(|years| *years < 1.0 && !is_gestation).map(|_| 1)
    }

    /// In capitals throughout, AS is as often the word; it is a pattern at the end of the clause.
    fn is_pattern(&self, at: usize) -> bool {
        let is_shouted = || !self.text.bytes().any(|byte| byte.is_ascii_lowercase());
        let is_initials = at > 0 && VOCABULARY.titles.has(&self.words[at - 1]);
        PATTERNS.contains(&self.words[at].written)
            && !is_initials
            && (at + 1 == self.words.len() || !is_shouted())
    }

    /// The result that is named here, as in `HbA2`, `Hb F` or `MCV`, and the length of its name.
    fn result_at(&self, at: usize, strictness: Strictness) -> Option<(Analyte, usize)> {
        let (first, next) = (&self.words[at], self.words.get(at + 1));
        let is_letter_with_amount = || {
            strictness > Strictness::Words
                && matches!(first.written, "S" | "C" | "D" | "E" | "F" | "A2")
                && next.is_some_and(|next| parse::is_number(next.written))
                && (first.is("a2") || self.text.contains('%'))
        };
        if !matches!(first.folded[..], [b'h' | b'm', _, ..]) && !first.is("fetal") && !first.is("foetal") {
            let is_named =
                is_letter_with_amount() || (first.is("a2") && VOCABULARY.raised.any_in(&self.words));
            return is_named
                .then(|| naming::deciding(&format!("hb{}", first.written)))
                .flatten()
                .map(|analyte| (analyte, 1));
        }
        let whole = next.filter(|next| {
            !parse::is_number(next.written) && !matches!(next.written, "a" | "in" | "of" | "by" | "or")
        });
        let pair = whole.and_then(|next| naming::deciding(&[first.written, next.written].join(" ")));
        let alone = naming::deciding(first.written);
        pair.filter(|_| pair != alone).map(|analyte| (analyte, 2)).or(alone.map(|analyte| (analyte, 1)))
    }

    fn result_decides(&self, analyte: Analyte, at: usize, length: usize, sample: &Sample) -> bool {
        let after = &self.words[at + length..];
        let number =
            after.iter().take(4).take_while(|word| naming::deciding(word.written).is_none()).find_map(
                |word| {
                    let digits = word.written.trim_end_matches(char::is_alphabetic);
                    NumberStyle::POINT.number(digits.replace(',', "."))
                },
            );
        let is_variant = analyte.is_variant() || analyte == Analyte::HbUnknown;
        let direction = if matches!(analyte, Analyte::Hba2 | Analyte::Hbf) {
            &VOCABULARY.raised
        } else {
            &VOCABULARY.lowered
        };
        let is_far = |word: &Token<'_>| word.is("severe") || word.is("critical") || word.is("panic");
        match number {
            Some(number) if is_variant => number > 0.0 && !self.has_other_sense(at, length),
            Some(number) => would_decide(analyte, number, sample),
            None if is_variant => self.stands(at, length),
            None if analyte == Analyte::Hb => {
                sample.value(analyte).is_none() && self.words.iter().any(is_far)
            }
            None => direction.any_in(&self.words) && !VOCABULARY.denials.any_in(&self.words),
        }
    }

    fn has_other_sense(&self, at: usize, length: usize) -> bool {
        let neighbors = [at.checked_sub(1), Some(at + length)].into_iter().flatten();
        neighbors.filter_map(|at| self.words.get(at)).any(|word| VOCABULARY.other_senses.has(word))
    }

    /// Whether the alarm at this place is neither denied, nor the name of a test or of something else.
    fn stands(&self, at: usize, length: usize) -> bool {
        let (words, vocabulary) = (&self.words[..], &*VOCABULARY);
        if self.has_other_sense(at, length) {
            return false;
        }
        if vocabulary.hedges.any_in(words) {
            // Every normal report says this, and so do ours.
            let is_caveat = words.iter().any(|word| word.is("alpha") || word.is("silent"));
            return !is_caveat || vocabulary.found.any_in(words);
        }
        let is_passed = |at: &usize| {
            let word = &words[*at];
            vocabulary.links.has(word)
                || self.alarm_at(*at).is_some()
                || (*at > 0 && self.alarm_at(*at - 1) == Some(2))
                || naming::deciding(word.written).is_some()
                || matches!(word.written, "S" | "C" | "D" | "E")
        };
        let before = (0..at).rev().find(|at| !is_passed(at));
        let is_denied = before.is_some_and(|at| vocabulary.denials.has(&words[at]));
        let is_named_test = |at: &usize| is_passed(at) || vocabulary.services.has(&words[*at]);
        let after = (at + length..words.len()).find(|at| !is_named_test(at));
        // In "trait no other abnormality", the denial is of something else.
        let is_absent = after.is_some_and(|at| {
            let is_last = |length| {
                words[at + length..].iter().all(|word| vocabulary.found.has(word) || word.is("done"))
            };
            vocabulary.absences.starting(&words[at..]).is_some_and(is_last)
        });
        !(is_denied || is_absent || self.only_names_a_test(at, length))
    }

    /// As in "thalassemia screening" and "screening for sickle cell", but not "sickle trait on screening" or
    /// "thalassemia screen: HbE".
    fn only_names_a_test(&self, at: usize, length: usize) -> bool {
        let (before, after, vocabulary) = (&self.words[..at], &self.words[at + length..], &*VOCABULARY);
        let is_service = |word: &Token<'_>| vocabulary.services.has(word);
        let is_any = |word: &Token<'_>, list: &str| list.split(' ').any(|it| word.is(it));
        let follows = after.iter().take(4).take_while(|word| !is_any(word, "on by at in")).any(is_service);
        let leads =
            before.windows(2).any(|pair| is_service(&pair[0]) && is_any(&pair[1], "for out de du of"))
                || before.last().is_some_and(|word| is_any(word, "exclude depistage"));
        let is_history =
            ["transfu", "transpl"].iter().any(|stem| self.words[at].folded.starts_with(stem.as_bytes()));
        let is_strange = |word: &Token<'_>| {
            !vocabulary.plain.has(word)
                && !is_service(word)
                && !vocabulary.unrelated.has(word)
                && word.folded.len() > 2
        };
        let gives_result = vocabulary.found.any_in(&self.words)
            || self.words.iter().any(|word| is_any(word, "yes has is was showed shows"))
            || (follows && after.iter().skip_while(|word| !is_service(word)).any(is_strange));
        (follows || leads) && !is_history && !gives_result
    }
}

/// Most words must be known, and what is said to be found must have a known name.
pub(crate) fn is_understood(words: &[Token<'_>]) -> bool {
    let vocabulary = &*VOCABULARY;
    let lists = [
        &vocabulary.alarms,
        &vocabulary.services,
        &vocabulary.found,
        &vocabulary.raised,
        &vocabulary.lowered,
    ];
    let others = [&vocabulary.denials, &vocabulary.links, &vocabulary.absences, &vocabulary.negatives];
    let more = [
        &vocabulary.remarks,
        &vocabulary.analyses,
        &vocabulary.other_senses,
        &vocabulary.infancy,
        &vocabulary.titles,
    ];
    let is_disease = |word: &Token<'_>| {
        ["itis", "ectomy", "algia", "oma", "scopy"]
            .iter()
            .any(|ending| word.folded.ends_with(ending.as_bytes()))
    };
    let is_known = |word: &Token<'_>| {
        vocabulary.plain.has(word)
            || vocabulary.unrelated.has(word)
            || lists.iter().chain(&others).chain(&more).any(|list| list.has(word))
            || is_disease(word)
            || naming::speaks_of_hemoglobin(word.written)
    };
    let is_name = |at: usize| {
        let is_capital = words[at].written.starts_with(char::is_uppercase);
        is_capital && words[at.saturating_sub(2)..at].iter().any(|word| vocabulary.titles.has(word))
    };
    let counted =
        (0..words.len()).filter(|&at| words[at].folded.len() > 2 && !words[at].has_digit() && !is_name(at));
    let (known, unknown): (Vec<_>, Vec<_>) = counted.partition(|&at| is_known(&words[at]));
    let is_finding = || {
        let says_found = |word: &Token<'_>| {
            is_positive(word) && !word.is("seen") && !word.is("present") || word.is("abnormal")
        };
        let is_diagnosis = words
            .iter()
            .any(|word| ["known", "diagnosed", "suggestive", "consistent"].iter().any(|it| word.is(it)));
        let has_subject = vocabulary.unrelated.any_in(words) || vocabulary.denials.any_in(words);
        !has_subject && (words.iter().any(says_found) || (is_diagnosis && !unknown.is_empty()))
    };
    unknown.len() <= known.len() && !is_finding()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(text: &str) -> bool {
        is_alarming(text, Strictness::Understood)
    }

    #[test]
    fn what_could_overturn_a_result_raises_a_doubt() {
        let comments = "transfused 3 weeks ago | Hb Constant Spring trait | known AS | HbAS | Hb S 38% | A2 5.1 on repeat | \
            HbA2 raised | MCV 68 on rerun | Hb 6.2 | S 39% | received 2 units PRBC | received blood last month | \
            sickle screen positive | beta thal trait cannot be excluded | not transfused since March | \
            HbS trait no other abnormality | no anemia, HbE present | Not fasting transfused yesterday | \
            non-transfusion dependent thalassaemia | Bluttransfusion am 3.2. | porteur du trait drépanocytaire | \
            地中海贫血携带者 | ได้รับเลือดเมื่อเดือนก่อน | ameongezewa damu wiki iliyopita | 3 month old | aged 4 months | HbA 58% | POSITIVE | \
            known case of Zorbosis | PATIENT IS SS | abnormal peak at 4.4 min | test shows sickle trait | post BMT | \
            sickle trait on screening | Thalassemia screening: HbE trait | wrong blood in tube? | HbF 12,5 | --SEA/aa";
        comments.split(" | ").for_each(|text| assert!(holds(text), "{text}"));
    }

    #[test]
    fn routine_comments_hold_nobody() {
        let comments = "Sample slightly hemolysed | fasting | Checked by AS | Results phoned to Dr. Okafor | \
            repeat in 3 months | Routine antenatal booking | No history of transfusion | never transfused | \
            Normal pattern. No variant seen | No evidence of beta thalassaemia or hemoglobin variant | \
            No HbS, HbC or HbE detected | Sickle test negative | HbS not detected | Thalassemia screening | \
            screening for sickle cell and thalassaemia | Run on Bio-Rad Variant II | HBsAg negative | HBs Ag positive | \
            HbA2 2.6% is within normal limits | Hb 12.1 last year | HbA1c 6.8 | SAME AS BEFORE | Rh positive | \
            Alpha thalassemia cannot be excluded | platelet clumps seen | échantillon à jeun | 12 weeks pregnant | gestational age 12 weeks | \
            Normocytic normochromic picture | Hypothyroidism | appendicitis | Please correlate clinically. | OK | 空腹";
        comments.split(" | ").for_each(|text| assert!(!holds(text), "{text}"));
    }
}
