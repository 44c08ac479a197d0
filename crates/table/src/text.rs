//! Bytes as text, and the limit on a line or message.

use std::io::{self, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::input::Bytes;
use crate::{Error, Result};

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
    let encoding = detector.guess(None, Utf8Detection::Allow);
    Ok(Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).bom_override(true).build(bytes)))
}

/// Stops a line that never ends before it fills the memory.
pub fn limit_lines(bytes: Bytes) -> Bytes {
    struct Limited(Bytes, usize);
    impl Read for Limited {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let Self(bytes, length) = self;
            let most = buffer.len().min(1 << 16);
            let count = bytes.read(&mut buffer[..most])?;
            let read = &buffer[..count];
            if *length + memchr::memchr2(b'\r', b'\n', read).unwrap_or(count) > LINE_LIMIT {
                return Err(io::Error::other(too_long("a line")));
            }
            *length = memchr::memrchr2(b'\r', b'\n', read).map_or(*length + count, |end| count - end - 1);
            Ok(count)
        }
    }
    Box::new(Limited(bytes, 0))
}
