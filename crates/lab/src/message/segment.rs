//! Lines of delimited fields, which HL7 v2 calls segments and ASTM records.

use std::borrow::Cow;
use std::io::{BufRead, BufReader};

use hemalens_table::Bytes;
use smallvec::SmallVec;

use crate::Result;

/// Lines that end in CR, LF or MLLP's end of block.
pub(super) struct Lines {
    text: BufReader<Bytes>,
    /// The number of the last line given, not counting empty ones.
    pub number: usize,
}

impl Lines {
    pub fn new(text: Bytes) -> Self {
        Self { text: BufReader::with_capacity(1 << 16, text), number: 0 }
    }

    /// Replaces `line` with the next that is not empty, if there is one.
    pub fn read(&mut self, line: &mut Vec<u8>) -> Result<bool> {
        line.clear();
        loop {
            let buffer = self.text.fill_buf()?;
            let end = memchr::memchr3(b'\r', b'\n', 0x1c, buffer);
            line.extend_from_slice(&buffer[..end.unwrap_or(buffer.len())]);
            let used = end.map_or(buffer.len(), |end| end + 1);
            self.text.consume(used);
            if used == 0 || (end.is_some() && !line.is_empty()) {
                self.number += 1;
                return Ok(!line.is_empty());
            }
        }
    }
}

/// Takes off what transport and concatenation leave at the start of a line.
pub(super) fn trim_line(line: &str) -> &str {
    line.trim_start_matches(|c: char| c <= ' ' || c == '\u{feff}')
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Delimiters {
    pub field: char,
    pub repeat: char,
    pub component: char,
    pub subcomponent: Option<char>,
    pub escape: char,
}

impl Delimiters {
    /// The field separator and the characters that follow it, if all are punctuation.
    pub fn declared(text: &str) -> Option<(char, SmallVec<[char; 5]>)> {
        let field = text.chars().next().filter(char::is_ascii_punctuation)?;
        let others: SmallVec<[char; 5]> = text[1..].chars().take_while(|c| *c != field).take(6).collect();
        ((2..=5).contains(&others.len()) && others.iter().all(|c| !c.is_alphanumeric() && !c.is_whitespace()))
            .then_some((field, others))
    }

    fn unescape(self, text: &str) -> Cow<'_, str> {
        if !text.chars().any(|c| c == self.escape) {
            return text.into();
        }
        let (mut plain, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once(self.escape) {
            let Some((code, after)) = after.split_once(self.escape) else { break };
            plain.push_str(before);
            match code {
                "F" => plain.push(self.field),
                "S" => plain.push(self.component),
                "R" => plain.push(self.repeat),
                "E" => plain.push(self.escape),
                "T" => plain.extend(self.subcomponent),
                ".br" => plain.push('\n'),
                // Highlighting on and off.
                "H" | "N" => {}
                _ => match code.strip_prefix('X').and_then(from_hex) {
                    Some(text) => plain.push_str(&text),
                    None => plain.extend([self.escape].into_iter().chain(code.chars()).chain([self.escape])),
                },
            }
            rest = after;
        }
        (plain + rest).into()
    }
}

fn from_hex(hex: &str) -> Option<String> {
    let bytes = hex.as_bytes().chunks(2).map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok());
    Some(String::from_utf8_lossy(&bytes.collect::<Option<Vec<_>>>()?).into_owned())
}

/// Fields count from the name, which is 0. Components count from 1.
///
/// Text is split on arrays of one character: for pieces this short, that is faster than a search.
pub(super) struct Segment<'a> {
    fields: SmallVec<[&'a str; 32]>,
    delimiters: Delimiters,
}

impl<'a> Segment<'a> {
    pub fn new(line: &'a str, delimiters: Delimiters) -> Self {
        Self { fields: line.split([delimiters.field]).take(32).collect(), delimiters }
    }

    /// The number of its last field.
    pub fn last(&self) -> usize {
        self.fields.len() - 1
    }

    /// A field as written. HL7's explicit null, `""`, is empty.
    pub fn raw(&self, field: usize) -> &'a str {
        self.fields.get(field).map(|text| text.trim()).filter(|text| *text != "\"\"").unwrap_or("")
    }

    /// A field's text, delimiters and all.
    pub fn whole(&self, field: usize) -> Cow<'a, str> {
        self.delimiters.unescape(self.raw(field))
    }

    /// A text field, whose repetitions are its lines.
    pub fn lines(&self, field: usize) -> String {
        self.raw(field)
            .split(self.delimiters.repeat)
            .map(|line| self.delimiters.unescape(line))
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn repeats(&self, field: usize) -> impl Iterator<Item = &'a str> + use<'a> {
        let Delimiters { repeat, component, .. } = self.delimiters;
        self.raw(field).split([repeat]).filter_map(move |text| text.split([component]).next())
    }

    /// The first repetition of a field that has this component, as a segment whose field 0 it is.
    pub fn repeat_with(&self, field: usize, component: usize, wanted: &str) -> Option<Self> {
        let mut repeats =
            self.raw(field).split([self.delimiters.repeat]).map(|text| Self::new(text, self.delimiters));
        repeats.find(|repeat| repeat.component(0, component) == wanted)
    }

    /// The components of a field's first repetition, each cut to its first subcomponent.
    pub fn components(&self, field: usize) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        let delimiters = self.delimiters;
        let first = |text: &'a str, delimiter: Option<char>| {
            delimiter.and_then(|at| text.split([at]).next()).unwrap_or(text)
        };
        let components =
            first(self.raw(field), Some(delimiters.repeat)).split([delimiters.component]).take(16);
        components.map(move |text| delimiters.unescape(first(text, delimiters.subcomponent).trim()))
    }

    pub fn component(&self, field: usize, component: usize) -> Cow<'a, str> {
        self.components(field).nth(component - 1).unwrap_or_default()
    }

    pub fn text(&self, field: usize) -> Cow<'a, str> {
        self.component(field, 1)
    }

    /// The last of these fields that holds a date.
    pub fn last_moment(&self, fields: std::ops::RangeInclusive<usize>) -> Option<&'a str> {
        fields
            .rev()
            .map(|field| self.raw(field))
            .find(|text| hemalens_table::parse::compact_moment(text).is_some())
    }

    /// A field's first few components as words.
    pub fn words(&self, field: usize, count: usize) -> String {
        self.components(field).take(count).collect::<Vec<_>>().join(" ")
    }
}
