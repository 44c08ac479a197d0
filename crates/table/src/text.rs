//! Bytes as text, and the limit on a line or message.

use std::io::{self, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, Result};

pub type Bytes = Box<dyn Read + Send>;

pub const LINE_LIMIT: usize = 16 << 20;

pub fn too_long(what: &str) -> Error {
    Error::too_large(format!("{what} is longer than the limit of {} MB", LINE_LIMIT >> 20))
}

/// The start of a stream, and the whole stream again.
pub fn peek(mut bytes: Bytes) -> Result<(Vec<u8>, Bytes)> {
    let mut start = Vec::new();
    bytes.by_ref().take(1 << 16).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(bytes))))
}

/// The stream in UTF-8.
pub fn decode(bytes: Bytes) -> Result<Bytes> {
    let (start, bytes) = peek(bytes)?;
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&start, false);
    let guess = detector.guess(None, Utf8Detection::Allow);
    // Text that is sound as UTF-8 is seldom anything else, whatever it says.
    let encoding = declared(&start).filter(|_| guess != UTF_8 || start.is_ascii()).unwrap_or(guess);
    Ok(Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).bom_override(true).build(bytes)))
}

/// The encoding that a page or an XML document names at its top, unless that is UTF-8, as many wrongly say.
fn declared(start: &[u8]) -> Option<&'static Encoding> {
    let top = start.trim_ascii_start().strip_prefix(b"<")?;
    let top = String::from_utf8_lossy(&top[..top.len().min(2048)]).to_ascii_lowercase();
    let (_, rest) = top.split_once("charset=").or_else(|| top.split_once("encoding="))?;
    let label = rest.trim_start_matches(['"', '\'']).split(['"', '\'', '>', '/', ';', ' ']).next()?;
    Encoding::for_label(label.as_bytes()).filter(|it| it.is_ascii_compatible() && *it != UTF_8)
}

/// The start of a table without what its quoted cells of several lines hold, which may be a message or another table.
pub fn without_quotations(start: &[u8]) -> Vec<u8> {
    let (mut kept, mut opening) = (Vec::with_capacity(start.len()), None);
    let mut pieces = start.split_inclusive(|byte| *byte == b'"').peekable();
    while let Some(piece) = pieces.next() {
        kept.extend(piece);
        let Some(from) = opening else {
            let opens_cell =
                matches!(kept[..], [b'"'] | [.., b',' | b';' | b'\t' | b'|' | b'\r' | b'\n', b'"']);
            opening = opens_cell.then_some(kept.len());
            continue;
        };
        // A doubled mark stands for one.
        if pieces.next_if_eq(&&b"\""[..]).is_none() {
            if memchr::memchr3(b'\r', b'\n', 0x0b, &kept[from..]).is_some() {
                kept.truncate(from);
                kept.push(b'"');
            }
            opening = None;
        }
    }
    kept
}

/// Stops a line that never ends before it fills the memory.
pub fn limit_lines(bytes: Bytes) -> Bytes {
    Box::new(Limited { bytes, length: 0, end: b'\n', what: "a line" })
}

/// The same for JSON, which programs write as one line: there the end of an object counts as a line's.
pub fn limit_json(bytes: Bytes) -> Bytes {
    Box::new(Limited { bytes, length: 0, end: b'}', what: "a value" })
}

struct Limited {
    bytes: Bytes,
    /// Since the last line break or `end`.
    length: usize,
    end: u8,
    what: &'static str,
}

impl Read for Limited {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = buffer.len().min(1 << 16);
        let count = self.bytes.read(&mut buffer[..most])?;
        let mut ends = memchr::memchr3_iter(b'\r', b'\n', self.end, &buffer[..count]);
        if self.length + ends.clone().next().unwrap_or(count) > LINE_LIMIT {
            return Err(io::Error::other(too_long(self.what)));
        }
        self.length = ends.next_back().map_or(self.length + count, |end| count - end - 1);
        Ok(count)
    }
}
