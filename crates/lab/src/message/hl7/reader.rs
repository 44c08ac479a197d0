//! Lines as messages, and the signs that one is damaged.

use std::collections::VecDeque;

use hemalens_table::Bytes;
use hemalens_table::text::{LINE_LIMIT, too_long};
use hemalens_wording::{Message as Warning, message};

use super::header::{self, USUAL, delimiters, is_header};
use super::orders::Orders;
use crate::Result;
use crate::dictionary::Dictionary;
use crate::message::draft::Loss;
use crate::message::patient::{Heading, Section};
use crate::message::segment::{Delimiters, Lines, Segment, trim_line};
use crate::record::Event;

pub(crate) struct Hl7Reader {
    lines: Lines,
    line: Vec<u8>,
    dictionary: Dictionary,
    message: Message,
    events: VecDeque<Event>,
    /// Messages that hold no results, such as admissions and acknowledgments.
    others: usize,
    /// Whether the latest OBX of any message went on to its status.
    had_status: bool,
}

struct Message {
    number: usize,
    bytes: usize,
    delimiters: Delimiters,
    holds_results: bool,
    heading: Heading,
    orders: Orders,
    loss: Option<Loss>,
    /// A line that is no segment. It is harmless unless results follow it.
    stray_line: Option<usize>,
    in_free_text: bool,
    had_status: bool,
    /// Whether its latest segment cannot be its last.
    stops_short: bool,
    /// How many MLLP blocks had ended before its own began.
    block: Option<usize>,
}

impl Message {
    fn new(number: usize, delimiters: Delimiters, heading: Heading, dictionary: &Dictionary) -> Self {
        Self {
            number,
            bytes: 0,
            delimiters,
            holds_results: true,
            orders: Orders::of(Section::of(heading.about(Vec::new(), [""; 3], dictionary), false), false),
            heading,
            loss: None,
            stray_line: None,
            in_free_text: false,
            had_status: false,
            stops_short: false,
            block: None,
        }
    }
}

impl Hl7Reader {
    pub fn new(text: Bytes, dictionary: Dictionary) -> Self {
        Self {
            lines: Lines::new(text),
            line: Vec::new(),
            message: Message::new(0, USUAL, Heading::default(), &dictionary),
            dictionary,
            events: VecDeque::new(),
            others: 0,
            had_status: false,
        }
    }

    fn take_line(&mut self, line: &str) {
        let mut rest = trim_line(line);
        // A message that was cut off runs into the next.
        while let Some(at) = memchr::memmem::find(rest.as_bytes().get(1..).unwrap_or_default(), b"MSH|^~") {
            let (before, after) = rest.split_at(at + 1);
            if before.contains(self.message.delimiters.field) {
                self.take_segment(before);
                if !before.ends_with('\x0b') {
                    self.damage(message!(damage.cut_off));
                }
            }
            rest = after;
        }
        if !rest.is_empty() {
            self.take_segment(rest);
        }
        if line.starts_with("\x0bMSH") {
            self.message.block = Some(self.lines.blocks_before);
        }
    }

    fn take_segment(&mut self, line: &str) {
        if line.starts_with("MSH") || (line.contains("^~\\&|") && !is_header(line)) {
            return self.start_message(line);
        }
        if !self.message.holds_results || is_header(line) {
            return;
        }
        let segment = Segment::new(line, self.message.delimiters);
        let name = segment.raw(0);
        let is_name = name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
        if name.len() != 3 || !is_name || segment.last() == 0 {
            return self.take_stray(line, &segment);
        }
        self.check(&segment);
        if name == "PID" {
            self.end_section();
            let patient = header::patient(&segment, &self.message.heading, &self.dictionary);
            let earlier = &mut self.message.orders;
            let mut section = Section::of(patient, true);
            section.remarks = std::mem::take(&mut earlier.section.remarks);
            *earlier = Orders::of(section, earlier.specimen_first);
            return;
        }
        self.message.orders.take(line, &segment, &mut self.dictionary);
        self.spoil();
    }

    /// A line that is no segment.
    fn take_stray(&mut self, line: &str, segment: &Segment<'_>) {
        let message = &mut self.message;
        let starts_segment =
            ["OBX", "OBR", "ORC", "NTE", "SPM", "PID", "DG1"].iter().any(|name| name.starts_with(line));
        if starts_segment && !self.lines.is_ended {
            self.damage(message!(damage.cut_off));
        } else if message.in_free_text {
            // The lines of an encoded document are no words.
            if line.contains(' ') || line.len() < 60 {
                message.orders.section.remarks().continue_with(line);
            }
        } else if segment.last() > 1 || line.starts_with("OB") {
            self.damage(message!(damage.not_a_segment));
        } else if message.number > 0 {
            message.stray_line = message.stray_line.or(Some(self.lines.number));
        }
    }

    /// Looks for signs of a cut, since a value that was cut short would still look like a number.
    fn check(&mut self, segment: &Segment<'_>) {
        let (message, name, last) = (&mut self.message, segment.raw(0), segment.last());
        let is_open_ended = !self.lines.is_ended;
        message.in_free_text =
            name == "NTE" || (name == "OBX" && matches!(segment.raw(2), "TX" | "FT" | "ED"));
        let has_status = last > 11 || !segment.raw(11).is_empty();
        message.stops_short = match name {
            "OBX" if is_open_ended => !has_status && (last == 5 || self.had_status),
            "OBX" => last == 5 && self.had_status && !message.in_free_text,
            "OBR" if message.orders.is_cancelling() => false,
            "OBR" => {
                segment.raw(25).is_empty() || (is_open_ended && matches!(segment.raw(25), "F" | "C" | "P"))
            }
            "ORC" => is_open_ended || segment.raw(1) == "RE",
            "NTE" | "DG1" => is_open_ended && segment.raw(3).is_empty() && last <= 3,
            _ => false,
        };
        if name != "OBX" {
            return;
        }
        let is_incomplete = last < 5 || (last < 7 && message.had_status && !message.in_free_text);
        (message.had_status, self.had_status) = (last >= 11, has_status);
        if message.stray_line.is_some() {
            self.damage(message!(damage.not_a_segment));
        } else if is_incomplete {
            self.damage(message!(damage.incomplete_obx));
        }
    }

    fn damage(&mut self, problem: Warning) {
        if self.message.loss.is_none() && self.message.holds_results {
            let (number, line) =
                (self.message.number.max(1), self.message.stray_line.unwrap_or(self.lines.number));
            self.events
                .push_back(Event::Problem(format!("message {number} (line {line}) is damaged: {problem}")));
            self.message.loss = Some(Loss(problem));
            self.spoil();
        }
    }

    /// Sets aside the order that is being read, once its message is damaged.
    fn spoil(&mut self) {
        if let Some(loss) = &self.message.loss {
            self.message.orders.section.spoil(self.message.number.max(1), loss);
        }
    }

    /// Comments that come before any patient stay, for the first.
    fn end_section(&mut self) {
        let Message { orders, number, loss, .. } = &mut self.message;
        orders.end_order(&mut self.dictionary);
        if orders.section.is_named || !orders.section.orders.is_empty() {
            std::mem::take(&mut orders.section).finish(
                *number,
                loss.as_ref(),
                &self.dictionary,
                &mut self.events,
            );
        }
    }

    fn end_message(&mut self, is_last: bool) {
        let Message { block, number, stops_short, orders, .. } = &self.message;
        // Some captures keep the start of each block and none of the ends.
        let ends_blocks = self.lines.blocks > 0 || (is_last && *number == 1);
        let ended = if is_last { self.lines.blocks } else { self.lines.blocks_before };
        if *stops_short || orders.section.is_bare() || (ends_blocks && *block == Some(ended)) {
            self.damage(message!(damage.cut_off));
        }
        self.end_section();
        let Message { number, stray_line, loss, holds_results, .. } = &mut self.message;
        *holds_results = false;
        if let Some(line) = stray_line.take().filter(|_| loss.is_none()) {
            let problem = format!("line {line}, after message {number}, is not HL7 and was skipped");
            self.events.push_back(Event::Problem(problem));
        }
    }

    fn start_message(&mut self, line: &str) {
        self.end_message(false);
        let declared = line.strip_prefix("MSH").and_then(delimiters);
        let header = Segment::new(line, declared.unwrap_or(USUAL));
        let number = self.message.number + 1;
        self.message = Message::new(number, header.delimiters, header::heading(&header), &self.dictionary);
        let kind = header.text(8);
        if declared.is_none() || header.last() < 8 {
            self.damage(message!(damage.incomplete_msh));
        } else if kind.len() == 3
            && kind.bytes().all(|byte| byte.is_ascii_uppercase())
            && !matches!(&*kind, "ORU" | "OUL" | "ORF")
        {
            self.message.holds_results = false;
            self.others += 1;
        }
        self.message.stops_short = true;
        self.message.orders.specimen_first = kind == "OUL" && header.component(8, 2) != "R21";
    }
}

impl Iterator for Hl7Reader {
    type Item = Result<Event>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut line = std::mem::take(&mut self.line);
        while self.events.is_empty() {
            match self.lines.read(&mut line) {
                Ok(true) if self.message.bytes > LINE_LIMIT => {
                    return Some(Err(too_long(&format!("message {}", self.message.number))));
                }
                Ok(true) => {
                    self.message.bytes += line.len();
                    self.take_line(&String::from_utf8_lossy(&line));
                }
                Ok(false) => {
                    self.end_message(true);
                    let others = std::mem::take(&mut self.others);
                    self.events.extend((others > 0).then(|| {
                        Event::Note(format!("messages that are not results were skipped: {others}"))
                    }));
                    break;
                }
                Err(error) => return Some(Err(error)),
            }
        }
        self.line = line;
        self.events.pop_front().map(Ok)
    }
}
