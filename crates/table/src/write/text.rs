//! Cells as the text of CSV and JSON.

use super::number;
use crate::Cell;

#[inline(always)]
pub(super) fn write_delimited(cell: &Cell<'_>, separator: u8, out: &mut Vec<u8>) {
    match cell {
        Cell::Text(text) => write_delimited_text(text, separator, out),
        other => write_plain(other, b"", out),
    }
}

#[inline(always)]
pub(super) fn write_json(cell: &Cell<'_>, out: &mut Vec<u8>) {
    match cell {
        Cell::Text(text) if !text.is_empty() => write_json_text(text, out),
        other => write_plain(other, b"null", out),
    }
}

#[inline(always)]
fn write_plain(cell: &Cell<'_>, empty: &[u8], out: &mut Vec<u8>) {
    match *cell {
        Cell::Number(value) if value.is_finite() => number::write(value, out),
        Cell::Bool(true) => out.extend_from_slice(b"true"),
        Cell::Bool(false) => out.extend_from_slice(b"false"),
        _ => out.extend_from_slice(empty),
    }
}

/// Whether any byte is special. Chunks of a fixed size, the last overlapping, compile to vector instructions.
#[inline(always)]
fn contains(text: &str, special: impl Fn(u8) -> bool + Copy) -> bool {
    #[inline(always)]
    fn by_chunks<const N: usize>(bytes: &[u8], special: impl Fn(u8) -> bool) -> Option<bool> {
        let has = |chunk: &[u8; N]| chunk.iter().fold(false, |found, &byte| found | special(byte));
        Some(has(bytes.last_chunk()?) || bytes.as_chunks().0.iter().any(has))
    }
    let bytes = text.as_bytes();
    by_chunks::<16>(bytes, special)
        .or_else(|| by_chunks::<8>(bytes, special))
        .unwrap_or_else(|| text.bytes().any(special))
}

pub(super) fn write_json_text(text: &str, out: &mut Vec<u8>) {
    if contains(text, |byte| (byte < b' ') | (byte == b'"') | (byte == b'\\')) {
        // Writing to memory cannot fail.
        let _ = serde_json::to_writer(out, text);
    } else {
        out.push(b'"');
        out.extend_from_slice(text.as_bytes());
        out.push(b'"');
    }
}

fn write_delimited_text(text: &str, separator: u8, out: &mut Vec<u8>) {
    // Semicolons are quoted too: spreadsheets in much of Europe split on them.
    let quoted = contains(text, |byte| (byte < b' ') | (byte == b'"') | (byte == separator) | (byte == b';'));
    if quoted {
        out.push(b'"');
    }
    if looks_like_formula(text) {
        out.push(b'\'');
    }
    if quoted && contains(text, |byte| byte == b'"') {
        out.extend_from_slice(text.replace('"', "\"\"").as_bytes());
    } else {
        out.extend_from_slice(text.as_bytes());
    }
    if quoted {
        out.push(b'"');
    }
}

/// A spreadsheet would run such text, unless an apostrophe precedes it.
fn looks_like_formula(text: &str) -> bool {
    match text.as_bytes() {
        [b'=' | b'@' | b'\t' | b'\r', ..] => true,
        [b'+' | b'-', rest @ ..] => !rest.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.'),
        _ => false,
    }
}
