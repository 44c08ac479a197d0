//! Which topic a header, a test's name or a code stands for.

use hemalens_table::parse::{is_number, name_key, words};

use super::bearing::Bearing;
use super::kinship::{Kinship, is_another_measure};
use super::prose::names_a_drug;
use super::topic::{Group, Topic, columns, lists};
use crate::field::Field;
use crate::naming::{self, Rank};
use crate::profile::Settled;
use crate::{Analyte, ReadOptions};

/// A name of no more letters, such as `AT` or `LA`, may be another test's local code.
const ABBREVIATION: usize = 4;

/// A column, or a test of a long table or a message.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Test {
    pub name: String,
    /// Empty if none is stated.
    pub unit: String,
    /// `None` if no rule reads it.
    pub topic: Option<Topic>,
    pub kinship: Kinship,
    /// If no rule reads it.
    pub bearing: Bearing,
    /// Whether it is named for an anticoagulant, as its level is.
    pub is_of_drug: bool,
}

impl Test {
    /// `texts` are all the codes and names of one test, and `unit` is one given apart from them.
    pub fn identify(texts: &[&str], unit: &str, options: &ReadOptions) -> Self {
        let chosen = options.columns.iter().find_map(|(key, name)| {
            let text = texts.iter().find(|text| !name.is_empty() && name_key(text) == name_key(name))?;
            Some(Topic::named(key).map(|topic| (topic, split_unit(text).1.unwrap_or("").to_owned())))
        });
        // A local code stands beside the LOINC code, since files may come from two laboratories.
        let is_free = |topic: Topic| {
            let is_coded = || topic.question().loinc.iter().any(|code| texts.contains(&&**code));
            options
                .columns
                .iter()
                .all(|(key, name)| Topic::named(key) != Some(topic) || (!name.is_empty() && is_coded()))
        };
        let kinship = match texts.iter().map(|text| Kinship::of(text)).max().unwrap_or(Kinship::None) {
            Kinship::Alike if texts.iter().any(|text| lists().other_loinc.has(text)) => Kinship::Beside,
            kinship => kinship,
        };
        let settled = texts.iter().find_map(|text| Some((text, options.profile.topic(text)?)));
        let by_profile =
            settled.map(|(text, topic)| Some((topic?, split_unit(text).1.unwrap_or("").to_owned())));
        let recognized = by_code_or_name(texts);
        let found =
            chosen.or(by_profile).unwrap_or_else(|| recognized.clone().filter(|(topic, _)| is_free(*topic)));
        let name = texts.iter().max_by_key(|text| letters(text)).map_or("", |text| text);
        let (topic, in_name) = found.unzip();
        let in_name = || in_name.unwrap_or_else(|| split_unit(name).1.unwrap_or("").to_owned());
        let unit = if unit.is_empty() { in_name() } else { unit.to_owned() };
        let is_left_out = |topic| {
            options.columns.iter().any(|(key, name)| name.is_empty() && Topic::named(key) == Some(topic))
        };
        let bearing = match (settled.and_then(|(text, _)| options.profile.settled(text)), recognized) {
            _ if topic.is_some() => Bearing::Unrelated,
            (Some(Settled::As(key)), _) if key == Field::Comment.key() => Bearing::Remarks,
            (Some(_), _) => Bearing::Ignored,
            (_, Some((topic, _))) if is_left_out(topic) => Bearing::Ignored,
            // Another column was chosen for its topic, and the two may differ.
            (_, Some((topic, _))) if !topic.is_general() && topic != Topic::Id => Bearing::Alike,
            _ => Bearing::of(texts, &unit, kinship),
        };
        Self {
            name: name.to_owned(),
            unit,
            topic: topic.filter(|topic| *topic != Topic::Id),
            kinship,
            bearing,
            is_of_drug: topic.is_none() && texts.iter().any(|text| names_a_drug(text)),
        }
    }

    /// As a test that no rule reads, if it is named for lupus anticoagulant and for a ratio.
    pub fn as_ratio(&self) -> Option<Self> {
        let is_ratio = || words(&self.name).chain(words(&self.unit)).any(|word| word == "ratio");
        (self.topic == Some(Topic::LupusAnticoagulant) && is_ratio()).then(|| Self {
            topic: None,
            bearing: Bearing::of(&["ratio"], "", Kinship::Beside),
            ..self.clone()
        })
    }

    /// Whether another wording of its result, such as a second coding, says that it is not normal.
    pub fn is_abnormal_by(&self, text: &str) -> bool {
        let is_code = text.len() < 3 && is_number(text);
        let question =
            self.topic.map(Topic::question).filter(|question| question.group == Group::Results && !is_code);
        question
            .and_then(|question| question.choice(text))
            .is_some_and(|choice| !matches!(choice, "negative" | "normal"))
    }
}

impl Topic {
    /// The topic that a header such as `Protein C (IU/mL)` stands for.
    pub fn of_header(header: &str) -> Option<Self> {
        recognize(header).map(|(topic, _)| topic)
    }
}

/// A LOINC code decides. Else the fullest name does, unless another of the texts speaks against it.
fn by_code_or_name(texts: &[&str]) -> Option<(Topic, String)> {
    if let Some(coded) =
        columns().iter().find(|column| column.loinc.iter().any(|code| texts.contains(&&**code)))
    {
        return Some((coded.topic, String::new()));
    }
    let (known, unknown): (Vec<_>, Vec<_>) =
        texts.iter().map(|text| (*text, recognize(text))).partition(|(_, found)| found.is_some());
    let (name, found) = known.into_iter().max_by_key(|(text, _)| letters(text))?;
    let is_platelets = matches!(found, Some((Topic::Plt, _)));
    let contradicts = |text: &str| {
        is_another_measure(text)
            || lists().other_loinc.has(text)
            || ((1..=ABBREVIATION).contains(&letters(name)) && letters(text) > ABBREVIATION && !is_platelets)
    };
    let is_sure = !unknown.iter().any(|(text, _)| contradicts(text)) && !naming::is_look_alike(texts);
    found.filter(|_| is_sure)
}

fn letters(text: &str) -> usize {
    text.chars().filter(|c| c.is_alphabetic()).count()
}

/// The topic, and the unit that the name states.
fn recognize(name: &str) -> Option<(Topic, String)> {
    if name.len() > 200 {
        return None;
    }
    let (stem, unit) = split_unit(name);
    // Brackets may be part of the name, as in "Protein S (free)".
    let whole = Topic::named(name).filter(|whole| Topic::named(&stem) != Some(*whole));
    if let Some(topic) = whole {
        return Some((topic, String::new()));
    }
    if unit.is_some_and(is_another_measure) {
        return None;
    }
    let own = Topic::named(&stem).or_else(|| test_among_neutral_words(&stem));
    own.map(|topic| (topic, unit.unwrap_or("").to_owned())).or_else(|| {
        let platelets = naming::recognize(name, "")
            .filter(|named| named.analyte == Analyte::Plt && named.rank >= Rank::Name);
        let is_pregnancy = || Field::recognize(name).is_some_and(|heading| heading.field == Field::Pregnant);
        platelets
            .map(|named| (Topic::Plt, named.unit))
            .or_else(|| is_pregnancy().then(|| (Topic::Pregnant, String::new())))
    })
}

/// A unit comes last: in brackets, or bare if it is one that some topic has.
fn split_unit(name: &str) -> (String, Option<&str>) {
    let is_unit = |unit: &str| columns().iter().any(|column| column.factor(unit).is_some());
    let (base, mut remarks) = naming::split_brackets(name);
    let is_ratio = |remark: &str| remark.eq_ignore_ascii_case("ratio");
    remarks.retain(|remark| {
        is_unit(remark) || is_ratio(remark) || is_another_measure(remark) || !naming::is_neutral(remark)
    });
    if let Some(unit) = remarks.pop() {
        return (format!("{base} {}", remarks.join(" ")), Some(unit));
    }
    let name = name.trim_end();
    let percent = name.strip_suffix('%').map(|stem| (stem, "%"));
    let bare = percent.or_else(|| name.rsplit_once([' ', '_']).filter(|(_, unit)| is_unit(unit)));
    bare.map_or((base, None), |(stem, unit)| (stem.to_owned(), Some(unit)))
}

/// As in "Protein C, plasma". A repeat in a column of its own, such as "LA 2", must not be passed over either.
fn test_among_neutral_words(name: &str) -> Option<Topic> {
    let words: Vec<String> = words(name).collect();
    let is_neutral = |word: &String| {
        lists().occasions.has(word) || (naming::is_neutral(word) && !is_another_measure(word))
    };
    let test = |name: &[String], rest: &[String]| {
        rest.iter().all(is_neutral).then(|| Topic::named(&name.concat()))?
    };
    let named = |at: usize| {
        let (before, after) = words.split_at(at);
        test(before, after).or_else(|| test(after, before))
    };
    (1..words.len().min(12)).rev().find_map(named).filter(|topic| topic.question().group == Group::Results)
}
