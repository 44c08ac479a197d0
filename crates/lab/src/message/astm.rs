//! ASTM E1394 (LIS2-A2) records, plain or in E1381 (LIS1-A) frames. One O record is one report.
//!
//! The standard counts the record's type as field 1, so its numbers are one more than the positions here.

use std::io::{Cursor, Read};

use hemalens_table::Bytes;
use hemalens_table::parse::{self, NumberStyle, Span, WORDS, compact_moment};
use hemalens_table::text::{LINE_LIMIT, too_long};
use hemalens_wording::{Message as Warning, message};

use super::segment::{Delimiters, Lines, Segment, trim_line};
use crate::dictionary::{Dictionary, Meaning};
use crate::field::Field;
use crate::record::Event;
use crate::report::Report;
use crate::revision::Status;
use crate::{Flag, Result};

const STX: u8 = 0x02;
const ETX: u8 = 0x03;
const ETB: u8 = 0x17;
/// Marks the records of a frame that failed its check.
const DAMAGED: u8 = 0x15;

pub(crate) fn is_framed(start: &[u8]) -> bool {
    start.windows(4).any(|bytes| matches!(bytes, [STX, b'0'..=b'7', b'H' | b'h', separator] if separator.is_ascii_punctuation()))
}

pub(crate) fn is_header(line: &str) -> bool {
    delimiters(line).is_some()
}

/// A capture may have lost its control characters and kept the frame numbers.
fn record_text(line: &str) -> &str {
    let line = trim_line(line);
    line.strip_prefix(|c: char| c.is_ascii_digit()).unwrap_or(line)
}

fn delimiters(line: &str) -> Option<Delimiters> {
    let (field, others) = Delimiters::declared(record_text(line).strip_prefix(['H', 'h'])?)?;
    let [repeat, .., component, escape] = others[..] else { return None };
    Some(Delimiters { field, repeat, component, subcomponent: None, escape })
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

/// Checks and strips the frames, and joins the records that were split across them.
pub(crate) fn unframe(mut bytes: Bytes) -> Result<Bytes> {
    let mut framed = Vec::new();
    bytes.read_to_end(&mut framed)?;
    let mut frames = framed.split(|byte| *byte == STX).skip(1).filter_map(Frame::parse).peekable();
    let (mut text, mut previous) = (Vec::with_capacity(framed.len()), None);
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
        let follows = previous.is_none_or(|previous: u8| {
            [b'1', previous, b'0' + (previous % 8 + 1) % 8].contains(&frame.number)
        });
        previous = Some(frame.number);
        if !follows {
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

pub(crate) fn read(text: Bytes, dictionary: Dictionary) -> Result<Vec<Event>> {
    let (mut lines, mut line) = (Lines::new(text), Vec::new());
    let mut reader = AstmReader { dictionary, events: Vec::new(), message: None, count: 0, line: 0 };
    while lines.read(&mut line)? {
        reader.line = lines.number;
        let is_damaged = line.contains(&DAMAGED);
        line.retain(|byte| *byte != DAMAGED);
        reader.take(&String::from_utf8_lossy(&line), is_damaged)?;
    }
    reader.end_message();
    Ok(reader.events)
}

struct AstmReader {
    dictionary: Dictionary,
    events: Vec<Event>,
    message: Option<Message>,
    count: usize,
    line: usize,
}

struct Message {
    delimiters: Delimiters,
    bytes: usize,
    blank: Report,
    patient: Report,
    order: Option<Report>,
    not_blood: bool,
    ends_at_patient: bool,
    damage: Option<Warning>,
    /// The number of fields in the two latest results, if nothing has followed them.
    result_lengths: [usize; 2],
}

impl AstmReader {
    fn take(&mut self, line: &str, is_damaged: bool) -> Result<()> {
        if let Some(delimiters) = delimiters(line) {
            self.start_message(&Segment::new(record_text(line), delimiters), delimiters);
        }
        let Some(message) = &mut self.message else {
            if self.count > 0 && record_text(line).starts_with("O|") {
                self.events.push(Event::Problem(format!(
                    "the order on line {} is damaged: its message has no H header",
                    self.line
                )));
            }
            return Ok(());
        };
        message.bytes += line.len();
        if message.bytes > LINE_LIMIT {
            return Err(too_long(&format!("message {}", self.count)));
        }
        let record = Segment::new(record_text(line), message.delimiters);
        let kind = record.raw(0).to_ascii_uppercase();
        message.ends_at_patient = kind == "P" || (kind.is_empty() && message.ends_at_patient);
        message.result_lengths =
            if kind == "R" { [message.result_lengths[1], record.last()] } else { [0; 2] };
        match kind.as_str() {
            "P" => self.patient(&record),
            "O" => self.order(&record),
            "R" if record.last() < 3 => self.damage(message!(damage.incomplete_record)),
            "R" => self.result(&record),
            "H" | "C" | "M" | "Q" | "S" | "L" => {}
            _ if record.last() > 1 && !kind.starts_with('#') => self.damage(message!(damage.not_a_record)),
            _ => {}
        }
        if is_damaged {
            self.damage(message!(damage.bad_frame));
        }
        if kind == "L" {
            self.end_message();
        }
        Ok(())
    }

    fn damage(&mut self, problem: Warning) {
        if let Some(message) = self.message.as_mut().filter(|message| message.damage.is_none()) {
            self.events.push(Event::Problem(format!(
                "message {} (line {}) is damaged: {problem}",
                self.count, self.line
            )));
            message.damage = Some(message!(source.damaged, number = self.count, damage = problem));
        }
    }

    fn start_message(&mut self, header: &Segment<'_>, delimiters: Delimiters) {
        self.end_message();
        self.count += 1;
        let mut blank = Report::about("", "", "", "", &self.dictionary);
        blank.issued = header.last_moment(11..=13).and_then(compact_moment);
        blank.sample.control = header.raw(11) == "Q";
        let patient = blank.clone();
        self.message = Some(Message {
            delimiters,
            bytes: 0,
            blank,
            patient,
            order: None,
            not_blood: false,
            ends_at_patient: false,
            damage: None,
            result_lengths: [0; 2],
        });
    }

    fn end_message(&mut self) {
        if let Some(message) =
            self.message.as_mut().filter(|it| it.ends_at_patient && self.dictionary.reads_workups())
        {
            message.order.insert(message.patient.clone()).offer_service("", "", true, &self.dictionary);
        }
        // With no L record, a last result that stops at its value or unit may have lost digits.
        if self
            .message
            .as_ref()
            .is_some_and(|message| matches!(message.result_lengths, [before, last @ 1..=4] if last < before))
        {
            self.damage(message!(damage.cut_off));
        }
        self.end_order();
        self.message = None;
    }

    fn patient(&mut self, record: &Segment<'_>) {
        self.end_order();
        let Some(message) = &mut self.message else { return };
        let id = [2, 3, 4]
            .map(|field| record.text(field))
            .into_iter()
            .find(|id| !id.is_empty())
            .unwrap_or_default();
        // Some analyzers swap the birth date and sex, or send them one field early.
        let birth =
            [7, 8, 6].into_iter().find(|field| compact_moment(&record.text(*field)).is_some()).unwrap_or(7);
        let sex = [8, 7, 6]
            .map(|field| record.raw(field))
            .into_iter()
            .find(|sex| matches!(*sex, "M" | "F"))
            .unwrap_or("");
        let date = Some(record.text(birth)).filter(|date| date != sex).unwrap_or_default();
        let mut patient = Report::about(&id, &record.words(5, 3), &date, sex, &self.dictionary);
        let span = Span::named(&record.component(birth, 3));
        patient.person.read(
            Field::AgeYears,
            &record.component(birth, 2),
            span,
            &self.dictionary.conventions,
            &mut patient.sample,
        );
        (patient.issued, patient.sample.control) = (message.blank.issued, message.blank.sample.control);
        message.patient = patient;
    }

    fn order(&mut self, record: &Segment<'_>) {
        self.end_order();
        let Some(message) = &mut self.message else { return };
        let mut report = message.patient.clone();
        for field in [2, 3] {
            let parts: Vec<_> = record.components(field).collect();
            match &parts[..] {
                // Sysmex: rack, position, sample id, and a letter for how the id was entered.
                [_, _, id, how] if how.len() == 1 && !id.is_empty() => report.offer_id(id),
                _ => report.offer_id(parts.iter().find(|part| !part.is_empty()).map_or("", |id| id)),
            }
        }
        report.offer_service(
            record.raw(4),
            record.raw(4),
            matches!(record.raw(25), "P" | "I"),
            &self.dictionary,
        );
        report.read(Field::CollectedAt, record.raw(7), &self.dictionary);
        report.read(Field::Specimen, record.raw(15), &self.dictionary);
        report.sample.control |= record.raw(11) == "Q";
        report.cancelled = record.raw(25) == "X";
        report.issued = compact_moment(record.raw(22)).or(report.issued);
        message.not_blood = WORDS.not_blood.has_a_word_of(record.raw(15));
        message.order = Some(report);
    }

    fn result(&mut self, record: &Segment<'_>) {
        let Some(message) = &mut self.message else { return };
        let code: Vec<_> = record.components(2).filter(|part| !part.is_empty()).collect();
        // An HPLC peak comes twice: as its area and as its retention time.
        if code.iter().any(|part| ["time", "rt", "height"].contains(&part.to_lowercase().as_str())) {
            return;
        }
        let texts: Vec<&str> = code.iter().map(|part| &**part).collect();
        let Some(meaning) = self.dictionary.meaning(&texts, &record.whole(4)) else { return };
        let beside_value = record.component(3, 2);
        // Beckman Coulter adds a field after the unit, which puts the status where a date belongs.
        let shift = usize::from(record.raw(9).len() == 1 && record.raw(8).is_empty());
        let mut flag = record
            .repeats(6 + shift)
            .filter_map(|flag| self.dictionary.flag(flag))
            .chain(beside_value.split_whitespace().filter_map(parse::flag))
            .max();
        let status = match record.raw(8 + shift) {
            "W" => {
                flag = Some(Flag::Suspect);
                Status::Final
            }
            letter @ ("C" | "P" | "S" | "I" | "X") => Status::parse(letter),
            _ => Status::Final,
        };
        let report = message.order.get_or_insert_with(|| message.patient.clone());
        if let Some(analyzed) = record.last_moment(11..=13) {
            report.offer_date(analyzed, &self.dictionary);
            report.issued = report.issued.or(compact_moment(analyzed));
        }
        let is_repeated = matches!(meaning, Meaning::Workup(_)) && record.repeats(3).nth(1).is_some();
        let value = if is_repeated { record.lines(3).into() } else { record.text(3) };
        if let Some(statement) = report.observe(meaning, &*value, flag, status, &self.dictionary) {
            statement.qualify("", None, &record.whole(5 + shift).replace(" to ", "-"), record.components(3));
        }
    }

    fn end_order(&mut self) {
        let Some(message) = &mut self.message else { return };
        let not_blood = std::mem::take(&mut message.not_blood);
        if let Some(mut report) = message.order.take().filter(|_| !not_blood) {
            report.damage = message.damage.clone();
            self.events.push(Event::Record(
                report.finish(self.count, NumberStyle::default(), &self.dictionary).into(),
            ));
        }
    }
}
