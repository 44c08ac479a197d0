//! Cells as the text of CSV and JSON.

use std::ops::Range;
use std::sync::Arc;

use super::number;
use super::schema::Schema;
use super::slots::{Dictionary, EMPTY, FALSE, Slot, Stage, TRUE};

#[derive(Clone, Debug)]
pub(super) struct Lines {
    syntax: Syntax,
    width: usize,
    pub bytes: Vec<u8>,
    /// For each entry of the dictionary, where it was written before: shared text is quoted only once.
    written: Vec<Range<usize>>,
}

#[derive(Clone, Debug)]
enum Syntax {
    Delimited(u8),
    /// The text that precedes each column's value.
    Json(Arc<[Vec<u8>]>),
}

impl Lines {
    pub fn delimited(separator: u8, schema: &Schema) -> Self {
        Self::new(Syntax::Delimited(separator), schema)
    }

    /// Every object is preceded by a comma, which the writer drops from the first.
    pub fn json(schema: &Schema) -> Self {
        let keys = schema.names().enumerate().map(|(index, name)| {
            let mut key = if index == 0 { b",\n{".to_vec() } else { b",".to_vec() };
            write_json_text(name.as_bytes(), &mut key);
            key.push(b':');
            key
        });
        Self::new(Syntax::Json(keys.collect()), schema)
    }

    fn new(syntax: Syntax, schema: &Schema) -> Self {
        Self { syntax, width: schema.fields.len().max(1), bytes: Vec::new(), written: Vec::new() }
    }

    pub fn expect(&mut self, rows: usize) {
        self.bytes.reserve(rows * self.width * if let Syntax::Json(_) = self.syntax { 28 } else { 14 });
    }

    pub fn extend(&mut self, stage: &Stage, dictionary: &Dictionary) {
        let Self { syntax, bytes: out, written, .. } = self;
        written.resize(dictionary.offsets.len(), 0..0);
        for row in stage.rows() {
            match syntax {
                Syntax::Delimited(separator) => {
                    for slot in row {
                        write(slot, b"", written, out, |entry, out| {
                            write_delimited_text(dictionary.text(entry), *separator, out)
                        });
                        out.push(*separator);
                    }
                    out.pop();
                    out.push(b'\n');
                }
                Syntax::Json(keys) => {
                    for (slot, key) in row.zip(keys.iter()) {
                        out.extend_from_slice(key);
                        write(slot, b"null", written, out, |entry, out| {
                            write_json_text(dictionary.text(entry), out)
                        });
                    }
                    out.push(b'}');
                }
            }
        }
    }
}

#[inline(always)]
fn write(
    slot: Slot,
    empty: &[u8],
    written: &mut [Range<usize>],
    out: &mut Vec<u8>,
    text: impl FnOnce(u32, &mut Vec<u8>),
) {
    match slot.entry() {
        None => number::write(slot.number(), out),
        Some(EMPTY) => out.extend_from_slice(empty),
        Some(TRUE) => out.extend_from_slice(b"true"),
        Some(FALSE) => out.extend_from_slice(b"false"),
        Some(entry) if written[entry as usize].is_empty() => {
            let start = out.len();
            text(entry, out);
            written[entry as usize] = start..out.len();
        }
        Some(entry) => out.extend_from_within(written[entry as usize].clone()),
    }
}

/// Whether any byte is special. Chunks of a fixed size, the last overlapping, compile to vector instructions.
#[inline(always)]
fn contains(text: &[u8], special: impl Fn(u8) -> bool + Copy) -> bool {
    #[inline(always)]
    fn by_chunks<const N: usize>(bytes: &[u8], special: impl Fn(u8) -> bool) -> Option<bool> {
        let has = |chunk: &[u8; N]| chunk.iter().fold(false, |found, &byte| found | special(byte));
        Some(has(bytes.last_chunk()?) || bytes.as_chunks().0.iter().any(has))
    }
    by_chunks::<16>(text, special)
        .or_else(|| by_chunks::<8>(text, special))
        .unwrap_or_else(|| text.iter().copied().any(special))
}

fn write_json_text(text: &[u8], out: &mut Vec<u8>) {
    if contains(text, |byte| (byte < b' ') | (byte == b'"') | (byte == b'\\')) {
        // Writing to memory cannot fail.
        let _ = serde_json::to_writer(out, &String::from_utf8_lossy(text));
    } else {
        out.push(b'"');
        out.extend_from_slice(text);
        out.push(b'"');
    }
}

fn write_delimited_text(text: &[u8], separator: u8, out: &mut Vec<u8>) {
    // Semicolons are quoted too: spreadsheets in much of Europe split on them.
    let quoted = contains(text, |byte| (byte < b' ') | (byte == b'"') | (byte == separator) | (byte == b';'));
    if quoted {
        out.push(b'"');
    }
    if looks_like_formula(text) {
        out.push(b'\'');
    }
    if quoted && contains(text, |byte| byte == b'"') {
        out.extend(text.iter().flat_map(|&byte| std::iter::repeat_n(byte, 1 + usize::from(byte == b'"'))));
    } else {
        out.extend_from_slice(text);
    }
    if quoted {
        out.push(b'"');
    }
}

/// A spreadsheet would run such text, unless an apostrophe precedes it.
fn looks_like_formula(text: &[u8]) -> bool {
    match text {
        [b'=' | b'@' | b'\t' | b'\r', ..] => true,
        [b'+' | b'-', rest @ ..] => !rest.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.'),
        _ => false,
    }
}
