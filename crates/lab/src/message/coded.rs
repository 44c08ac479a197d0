//! Values that come as codes, as words, or as both.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use hemalens_table::parse::WORDS;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Codes {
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
}

impl<'a> Coded<'a> {
    pub fn new(texts: impl Iterator<Item = Cow<'a, str>>, codes: impl Iterator<Item = Cow<'a, str>>) -> Self {
        let is_given = |text: &Cow<'_, str>| !text.trim().is_empty();
        Self {
            texts: texts.filter(is_given).take(16).collect(),
            codes: codes.filter(is_given).take(16).collect(),
        }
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
