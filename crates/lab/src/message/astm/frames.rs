//! The frames of E1381, with their numbers and checksums.

use std::io::{Cursor, Read};

use hemalens_table::Bytes;

use crate::Result;

const STX: u8 = 0x02;
const ETX: u8 = 0x03;
const ETB: u8 = 0x17;
/// Marks the records of a frame that failed its check.
pub(super) const DAMAGED: u8 = 0x15;

pub(crate) fn is_framed(start: &[u8]) -> bool {
    start.windows(4).any(|bytes| matches!(bytes, [STX, b'0'..=b'7', b'H' | b'h', separator] if separator.is_ascii_punctuation()))
}

struct Frame<'a> {
    number: u8,
    text: &'a [u8],
    is_last_of_record: bool,
    is_sound: bool,
}

impl<'a> Frame<'a> {
    /// From the bytes between one STX and the next.
    fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (&number, rest) = bytes.split_first()?;
        let Some(end) = memchr::memchr2(ETX, ETB, rest) else {
            return Some(Self { number, text: rest, is_last_of_record: true, is_sound: false });
        };
        let sum = bytes[..end + 2].iter().fold(0u8, |sum, byte| sum.wrapping_add(*byte));
        // An editor or a transfer may have made each CR an LF, or added one.
        let feeds = rest[..end].iter().filter(|byte| **byte == b'\n').count() as u8;
        let sums = [
            sum,
            sum.wrapping_add(feeds.wrapping_mul(b'\r' - b'\n')),
            sum.wrapping_sub(feeds.wrapping_mul(b'\n')),
        ];
        let stated = rest.get(end + 1..end + 3).filter(|digits| digits.iter().any(u8::is_ascii_graphic));
        let is_sound = stated.is_none_or(|digits| {
            sums.iter().any(|sum| digits.eq_ignore_ascii_case(format!("{sum:02X}").as_bytes()))
        });
        Some(Self { number, text: &rest[..end], is_last_of_record: rest[end] == ETX, is_sound })
    }
}

/// Tells from their numbers whether frames are missing.
#[derive(Default)]
struct Numbering {
    previous: Option<u8>,
    /// Horiba numbers the frames of its M records apart, and then goes on from this.
    before_curves: Option<u8>,
    /// Whether the previous frame left its record unfinished.
    is_within_record: bool,
}

impl Numbering {
    fn admits(&mut self, frame: &Frame<'_>) -> bool {
        let next = |number: u8| b'0' + (number % 8 + 1) % 8;
        let mut resumed = None;
        if !self.is_within_record {
            match frame.text {
                [b'M', ..] => self.before_curves = self.before_curves.or(self.previous),
                _ => resumed = self.before_curves.take().map(next),
            }
        }
        self.is_within_record = !frame.is_last_of_record && !frame.text.ends_with(b"\r");
        self.previous.replace(frame.number).is_none_or(|previous| {
            [b'1', previous, next(previous)].contains(&frame.number) || resumed == Some(frame.number)
        })
    }
}

/// Checks and strips the frames, and joins the records that were split across them.
pub(crate) fn unframe(mut bytes: Bytes) -> Result<Bytes> {
    let mut framed = Vec::new();
    bytes.read_to_end(&mut framed)?;
    let mut frames = framed.split(|byte| *byte == STX).skip(1).filter_map(Frame::parse).peekable();
    let (mut text, mut numbering) = (Vec::with_capacity(framed.len()), Numbering::default());
    while let Some(frame) = frames.next() {
        // A frame that is refused, or whose acknowledgment is lost, is sent again under the same number.
        let is_resent = |next: &Frame<'_>| {
            next.number == frame.number
                && (next.text == frame.text
                    || (!frame.is_sound
                        && next.text.len() >= frame.text.len()
                        && next.text.first() == frame.text.first()
                        && frame.number != b'1'))
        };
        if frames.peek().is_some_and(is_resent) {
            continue;
        }
        if !numbering.admits(&frame) {
            text.extend([DAMAGED, b'\r']);
        }
        for &byte in frame.text {
            if !frame.is_sound && matches!(byte, b'\r' | b'\n') && !matches!(text.last(), Some(b'\r' | b'\n'))
            {
                text.push(DAMAGED);
            }
            text.push(byte);
        }
        if !frame.is_sound && !matches!(text.last(), Some(b'\r' | b'\n')) {
            text.push(DAMAGED);
        }
        text.extend(frame.is_last_of_record.then_some(b'\r'));
    }
    Ok(Box::new(Cursor::new(text)))
}
