//! Values that come as codes, as words, or as both.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use hemalens_table::parse::WORDS;
use serde::Deserialize;

use super::kinds::{is_blood_product, speaks_of_hemoglobin};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Codes {
    icd_of_some_bearing: Vec<String>,
    snomed: BTreeMap<String, String>,
    icd: BTreeMap<String, String>,
}

static CODES: LazyLock<Codes> =
    LazyLock::new(|| toml::from_str(include_str!("codes.toml")).expect("codes.toml is valid"));

/// One repetition of a value.
#[derive(Default)]
pub(super) struct Told<'a> {
    pub text: Cow<'a, str>,
    /// Whatever else it holds, which may say more.
    pub beside: Vec<String>,
}

impl<'a> Told<'a> {
    pub fn plain(text: impl Into<Cow<'a, str>>) -> Self {
        Self { text: text.into(), beside: Vec::new() }
    }
}

/// All the texts and codes of one concept, without the empty ones.
pub(super) struct Coded<'a> {
    texts: Vec<Cow<'a, str>>,
    codes: Vec<Cow<'a, str>>,
    /// Of its codes, in lower case.
    systems: Vec<String>,
}

impl<'a> Coded<'a> {
    pub fn new(texts: impl Iterator<Item = Cow<'a, str>>, codes: impl Iterator<Item = Cow<'a, str>>) -> Self {
        let is_given = |text: &Cow<'_, str>| !text.trim().is_empty();
        Self {
            texts: texts.filter(is_given).take(16).collect(),
            codes: codes.filter(is_given).take(16).collect(),
            systems: Vec::new(),
        }
    }

    pub fn in_systems(self, systems: impl Iterator<Item = impl AsRef<str>>) -> Self {
        let systems = systems.take(16).filter(|it| !it.as_ref().is_empty());
        Self { systems: systems.map(|it| it.as_ref().to_lowercase()).collect(), ..self }
    }

    /// Whether it is a diagnosis of ICD or SNOMED CT, and none of hemoglobin, a transfusion, a transplant or a newborn.
    pub fn is_of_another_disorder(&self) -> bool {
        let is_in = |marks: &[&str]| self.systems.iter().any(|it| marks.iter().any(|mark| it.contains(mark)));
        let is_icd = |code: &&Cow<'_, str>| match code.as_bytes() {
            [b'A'..=b'Z', b'0'..=b'9', _, b'.', ..] if self.systems.is_empty() => true,
            [_, b'0'..=b'9', _, rest @ ..] => {
                rest.len() <= 5 && is_in(&["icd", "i9", "i10", "cim", "2.16.840.1.113883.6.90"])
            }
            _ => false,
        };
        let has_bearing = |code: &Cow<'_, str>| {
            let code = code.replace('.', "").to_ascii_uppercase();
            CODES.icd.keys().chain(&CODES.icd_of_some_bearing).any(|start| code.starts_with(start))
        };
        let mut icd = self.codes.iter().filter(is_icd).peekable();
        let is_another = match icd.peek() {
            Some(_) => !icd.any(has_bearing),
            // Its codes tell nothing by their form, but its terms are standard.
            None => is_in(&["snomed", "sct"]) && !self.texts.is_empty() && !self.codes.is_empty(),
        };
        let is_of_blood = |text: &Cow<'_, str>| speaks_of_hemoglobin(text) || is_blood_product(text);
        is_another && !self.is_known() && !self.texts.iter().any(is_of_blood)
    }

    fn snomed(&self) -> impl Iterator<Item = &'static str> {
        self.codes.iter().filter_map(|code| CODES.snomed.get(&**code).map(String::as_str))
    }

    pub fn is_known(&self) -> bool {
        self.snomed().next().is_some()
    }

    /// As a result. A known code outweighs the sender's words, and parts that contradict each other are all kept.
    pub fn value(&self) -> Told<'static> {
        let mut parts: Vec<&str> = self.snomed().map(|word| -> &str { word }).collect();
        parts.extend(self.texts.iter().chain(&self.codes).map(|part| &**part));
        let Some((&first, rest)) = parts.split_first() else { return Told::default() };
        let (absent, present) = (&WORDS.absent, &WORDS.present);
        let contradicts = |part: &&&str| {
            (absent.has(first) && present.has(part)) || (present.has(first) && absent.has(part))
        };
        let says_more = |part: &&&str| {
            **part != first && part.contains(char::is_alphabetic) && !absent.has(part) && !present.has(part)
        };
        Told {
            text: rest
                .iter()
                .find(contradicts)
                .map_or(first.to_owned(), |other| format!("{first} or {other}"))
                .into(),
            beside: rest.iter().filter(says_more).map(|part| (*part).to_owned()).collect(),
        }
    }

    /// As a diagnosis, a procedure or a reason: its texts, and the words for its codes. `Err` gives a code that
    /// comes with no words and could mean anything.
    pub fn words(&self) -> Result<String, &str> {
        let icd = self.codes.iter().filter(|code| code.len() <= 8).filter_map(|code| {
            // Only its point or its brevity tells an ICD-9 code from one of SNOMED CT.
            let is_icd = code.len() <= 5 || !code.bytes().all(|byte| byte.is_ascii_digit());
            let code = code.replace('.', "").to_ascii_uppercase();
            CODES
                .icd
                .iter()
                .find(|(start, _)| is_icd && code.starts_with(*start))
                .map(|(_, words)| words.as_str())
        });
        let mut words: Vec<&str> = self.texts.iter().map(|text| &**text).collect();
        for known in self.snomed().chain(icd) {
            words.push(known);
        }
        words.dedup();
        let is_opaque =
            |code: &&Cow<'_, str>| code.len() > 5 && code.bytes().all(|byte| byte.is_ascii_digit());
        match self.codes.iter().find(is_opaque) {
            _ if !words.is_empty() => Ok(words.join("; ")),
            Some(code) => Err(code),
            None => Ok(self.codes.join("; ")),
        }
    }
}
