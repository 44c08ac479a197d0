//! Lines as messages, and the signs that one is damaged.

use hemalens_table::Bytes;
use hemalens_table::text::{LINE_LIMIT, too_long};
use hemalens_wording::{Message as Warning, message};

use super::frames::DAMAGED;
use super::records;
use crate::Result;
use crate::dictionary::Dictionary;
use crate::message::draft::Loss;
use crate::message::hl7::{self, Orders};
use crate::message::patient::{Heading, Section};
use crate::message::segment::{Delimiters, Lines, Segment, trim_line};
use crate::record::Event;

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
    // E1238, from which both standards come, has HL7's delimiters and its OBR and OBX.
    if others[..] == ['^', '~', '\\', '&'] {
        return Some(Delimiters { field, ..hl7::USUAL });
    }
    let [repeat, .., component, escape] = others[..] else { return None };
    Some(Delimiters { field, repeat, component, subcomponent: None, escape })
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
    reader.end_message(false);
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
    heading: Heading,
    orders: Orders,
    loss: Option<Loss>,
    /// The number of fields in the two latest results, counted from the value, if nothing has followed them.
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
        message.result_lengths = match kind.as_str() {
            "R" => [message.result_lengths[1], record.last().saturating_sub(2)],
            "OBX" => [message.result_lengths[1], record.last().saturating_sub(4)],
            _ => [0; 2],
        };
        let section = &mut message.orders.section;
        match kind.as_str() {
            "P" => self.patient(&record),
            "O" => section.orders.push(records::order(&record, &section.patient, &self.dictionary)),
            "R" | "OBX" if message.result_lengths[1] == 0 => self.damage(message!(damage.incomplete_record)),
            "R" => records::result(&record, section.order(), &mut self.dictionary),
            "OBR" | "OBX" => message.orders.take(record_text(line), &record, &mut self.dictionary),
            "C" => section.remarks().add(&record.prose(3)),
            "H" | "M" | "Q" | "S" | "L" => {}
            _ if kind.starts_with('#') => {}
            _ if record.last() > 1 => self.damage(message!(damage.not_a_record)),
            // A line break within a comment.
            _ => section.remarks().continue_with(line),
        }
        if is_damaged {
            self.damage(message!(damage.bad_frame));
        }
        if let Some(Message { orders, loss: Some(loss), .. }) = &mut self.message {
            orders.section.spoil(self.count, loss);
        }
        if kind == "L" {
            // These codes say that the sender or the receiver gave up.
            self.end_message(!matches!(record.raw(2), "T" | "R" | "E"));
        }
        Ok(())
    }

    fn damage(&mut self, problem: Warning) {
        if let Some(message) = self.message.as_mut().filter(|message| message.loss.is_none()) {
            let (number, line) = (self.count, self.line);
            self.events.push(Event::Problem(format!("message {number} (line {line}) is damaged: {problem}")));
            message.loss = Some(Loss(problem));
        }
    }

    fn start_message(&mut self, header: &Segment<'_>, delimiters: Delimiters) {
        self.end_message(false);
        self.count += 1;
        let heading = records::heading(header);
        let section = Section::of(heading.about(Vec::new(), [""; 3], &self.dictionary), false);
        let orders = Orders::of(section, false);
        self.message =
            Some(Message { delimiters, bytes: 0, heading, orders, loss: None, result_lengths: [0; 2] });
    }

    /// `is_whole` says that its L record came, and reports no error.
    fn end_message(&mut self, is_whole: bool) {
        if !is_whole {
            self.damage(message!(damage.cut_off));
        }
        let Some(mut message) = self.message.take() else { return };
        message.orders.end_order(&mut self.dictionary);
        let Message { orders: Orders { mut section, .. }, loss, result_lengths: [before, last], .. } =
            message;
        // A last result that stops at its value or unit may have lost digits. Those before a cut are sound.
        if let Some(loss) = loss.as_ref().filter(|_| last == 1 || (last == 2 && before != 2)) {
            section.spoil(self.count, loss);
        }
        section.finish(self.count, loss.as_ref(), &self.dictionary, &mut self.events);
    }

    fn patient(&mut self, record: &Segment<'_>) {
        let Some(Message { orders, heading, loss, .. }) = &mut self.message else { return };
        orders.end_order(&mut self.dictionary);
        let next = records::patient(record, heading, &self.dictionary);
        let earlier = std::mem::replace(orders, Orders::of(next, false)).section;
        match earlier.is_named || !earlier.orders.is_empty() {
            true => earlier.finish(self.count, loss.as_ref(), &self.dictionary, &mut self.events),
            false => orders.section.remarks.append(earlier.remarks),
        }
    }
}
