//! HL7 v2 results (ORU, OUL and ORF), plain, in batches or in MLLP blocks. One OBR is one report.

use std::borrow::Cow;
use std::collections::VecDeque;

use hemalens_table::Bytes;
use hemalens_table::parse::{NumberStyle, WORDS, compact_moment, is_identifier};
use hemalens_table::text::{LINE_LIMIT, too_long};
use hemalens_wording::{Message as Warning, message};
use smallvec::SmallVec;

use super::segment::{Delimiters, Lines, Segment, trim_line};
use crate::Result;
use crate::dictionary::{Dictionary, Meaning};
use crate::field::Field;
use crate::record::Event;
use crate::report::Report;
use crate::revision::Status;

/// The coding system of our own interpretations, which are not read back as results.
pub(super) const INTERPRETATIONS: &str = "99HEMALENS";

const USUAL: Delimiters =
    Delimiters { field: '|', repeat: '~', component: '^', subcomponent: Some('&'), escape: '\\' };

pub(crate) fn is_header(line: &str) -> bool {
    ["MSH", "FHS", "BHS"].iter().any(|name| trim_line(line).strip_prefix(name).and_then(delimiters).is_some())
}

fn delimiters(text: &str) -> Option<Delimiters> {
    let (field, others) = Delimiters::declared(text)?;
    let escape = others.get(2).copied().unwrap_or(USUAL.escape);
    Some(Delimiters {
        field,
        component: others[0],
        repeat: others[1],
        escape,
        subcomponent: others.get(3).copied(),
    })
}

pub(crate) struct Hl7Reader {
    lines: Lines,
    line: Vec<u8>,
    dictionary: Dictionary,
    message: Message,
    events: VecDeque<Event>,
    /// Messages that hold no results, such as admissions and acknowledgments.
    others: usize,
}

struct Message {
    number: usize,
    bytes: usize,
    delimiters: Delimiters,
    holds_results: bool,
    /// OUL gives the specimen before its orders.
    specimen_first: bool,
    /// What the message, and then the patient and specimen, give each of their reports.
    blank: Report,
    patient: Report,
    common_order: Option<CommonOrder>,
    order: Option<Order>,
    damage: Option<Warning>,
    /// A line that is no segment. It is harmless unless results follow it.
    stray_line: Option<usize>,
    in_free_text: bool,
    had_status: bool,
    awaits_order: bool,
}

struct CommonOrder {
    cancelled: bool,
    placer: String,
    filler: String,
}

#[derive(Default)]
struct Order {
    report: Report,
    placer: String,
    status: Option<Status>,
    not_blood: bool,
}

impl Message {
    fn new(number: usize, delimiters: Delimiters, blank: Report) -> Self {
        Self {
            number,
            bytes: 0,
            delimiters,
            holds_results: true,
            specimen_first: false,
            patient: blank.clone(),
            blank,
            common_order: None,
            order: None,
            damage: None,
            stray_line: None,
            in_free_text: false,
            had_status: false,
            awaits_order: false,
        }
    }
}

impl Hl7Reader {
    pub fn new(text: Bytes, dictionary: Dictionary) -> Self {
        let message = Message::new(0, USUAL, Report::about("", "", "", "", &dictionary));
        Self {
            lines: Lines::new(text),
            line: Vec::new(),
            dictionary,
            message,
            events: VecDeque::new(),
            others: 0,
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
    }

    fn take_segment(&mut self, line: &str) {
        if line.starts_with("MSH") || (line.contains("^~\\&|") && !is_header(line)) {
            return self.start_message(line);
        }
        let message = &mut self.message;
        let segment = Segment::new(line, message.delimiters);
        let name = segment.raw(0);
        if !message.holds_results || is_header(line) {
            return;
        }
        if name.len() != 3
            || !name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
            || segment.last() == 0
        {
            if !message.in_free_text && (segment.last() > 1 || line.starts_with("OB")) {
                self.damage(message!(damage.not_a_segment));
            } else if !message.in_free_text && message.number > 0 {
                message.stray_line = message.stray_line.or(Some(self.lines.number));
            }
            return;
        }
        message.in_free_text =
            name == "NTE" || (name == "OBX" && matches!(segment.raw(2), "TX" | "FT" | "ED"));
        if name == "OBX" && message.stray_line.is_some() {
            self.damage(message!(damage.not_a_segment));
        }
        match name {
            "PID" => self.patient(&segment),
            "ORC" => {
                let cancelled = matches!(segment.raw(1), "CA" | "OC" | "CR") || segment.raw(5) == "CA";
                self.message.common_order = Some(CommonOrder {
                    cancelled,
                    placer: segment.text(2).into(),
                    filler: segment.text(3).into(),
                });
            }
            "OBR" => self.order(&segment),
            "OBX" => self.observation(&segment),
            "SPM" => self.specimen(&segment),
            _ => {}
        }
    }

    fn damage(&mut self, problem: Warning) {
        if self.message.damage.is_none() && self.message.holds_results {
            let (number, line) =
                (self.message.number.max(1), self.message.stray_line.unwrap_or(self.lines.number));
            self.events
                .push_back(Event::Problem(format!("message {number} (line {line}) is damaged: {problem}")));
            self.message.damage = Some(message!(source.damaged, number, damage = problem));
        }
    }

    fn end_message(&mut self) {
        if self.message.awaits_order && self.message.order.is_none() && self.dictionary.reads_workups() {
            let mut report = self.message.patient.clone();
            report.offer_service("", "", true, &self.dictionary);
            self.message.order = Some(Order { report, ..Order::default() });
        }
        self.end_order();
        if let Some(line) = self.message.stray_line.filter(|_| self.message.damage.is_none()) {
            self.events.push_back(Event::Problem(format!(
                "line {line}, after message {}, is not HL7 and was skipped",
                self.message.number
            )));
        }
    }

    fn start_message(&mut self, line: &str) {
        self.end_message();
        let declared = line.strip_prefix("MSH").and_then(delimiters);
        // MSH-1 is the separator itself, so these positions are one less than the standard's numbers.
        let header = Segment::new(line, declared.unwrap_or(USUAL));
        let mut blank = Report::about("", "", "", "", &self.dictionary);
        blank.issued = compact_moment(&header.text(6));
        blank.sample.control = header.text(10) == "Q";
        self.message = Message::new(self.message.number + 1, declared.unwrap_or(USUAL), blank);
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
        self.message.specimen_first = kind == "OUL" && header.component(8, 2) != "R21";
    }

    fn patient(&mut self, segment: &Segment<'_>) {
        self.end_order();
        let id = [3, 2, 4].into_iter().find(|field| !segment.text(*field).is_empty()).unwrap_or(3);
        // A work-up gathers many messages, which may list a patient's numbers in any order.
        let record_number = segment.repeat_with(id, 5, "MR").filter(|_| self.dictionary.reads_workups());
        let (number, id) = record_number.as_ref().map_or((segment, id), |number| (number, 0));
        let mut patient = Report::about(
            &number.text(id),
            &segment.words(5, 2),
            &segment.text(7),
            &segment.text(8),
            &self.dictionary,
        );
        patient.identity.authority =
            Some(number.component(id, 4).into_owned()).filter(|authority| !authority.is_empty());
        (patient.issued, patient.sample.control) =
            (self.message.blank.issued, self.message.blank.sample.control);
        self.message.blank = patient.clone();
        (self.message.patient, self.message.awaits_order) = (patient, true);
    }

    fn order(&mut self, segment: &Segment<'_>) {
        self.end_order();
        let common = self.message.common_order.take();
        let mut report = self.message.patient.clone();
        report.offer_id(&segment.text(3));
        let is_unfinished = !matches!(segment.raw(25), "" | "F" | "C") || segment.last() < 3;
        report.offer_service(&segment.text(4), &segment.whole(4), is_unfinished, &self.dictionary);
        let mut placer = segment.text(2).into_owned();
        if let Some(common) = common {
            report.offer_id(&common.filler);
            report.cancelled = common.cancelled;
            placer = if placer.is_empty() { common.placer } else { placer };
        }
        report.read(Field::CollectedAt, &segment.text(7), &self.dictionary);
        report.issued = compact_moment(&segment.text(22)).or(report.issued);
        report.cancelled |= segment.raw(25) == "X";
        report.sample.control |= segment.component(15, 7) == "Q";
        let not_blood = WORDS.not_blood.has_a_word_of(&segment.component(4, 2))
            || WORDS.not_blood.has_a_word_of(&segment.text(15));
        let status = matches!(segment.raw(25), "P" | "C").then(|| Status::parse(segment.raw(25)));
        self.message.order = Some(Order { report, placer, status, not_blood });
    }

    fn specimen(&mut self, segment: &Segment<'_>) {
        if self.message.specimen_first {
            self.end_order();
            self.message.patient = self.message.blank.clone();
        }
        let kind = segment.words(4, 2);
        let report = match &mut self.message.order {
            Some(order) => {
                order.not_blood |= WORDS.not_blood.has_a_word_of(&kind);
                &mut order.report
            }
            None => &mut self.message.patient,
        };
        report.identity.specimen = segment.components(2).find(|id| is_identifier(id)).map(Cow::into_owned);
        report.sample.control |= segment.text(11) == "Q" || WORDS.control.has_a_word_of(&kind);
        report.offer_date(&segment.text(17), &self.dictionary);
    }

    fn observation(&mut self, segment: &Segment<'_>) {
        // A value that was cut short would still look like a number.
        if segment.last() < 5 || (segment.last() < 7 && self.message.had_status && !self.message.in_free_text)
        {
            self.damage(message!(damage.incomplete_obx));
        }
        self.message.had_status = segment.last() >= 11;
        let code: SmallVec<[_; 9]> = segment.components(3).collect();
        if code.get(2).is_some_and(|system| system == INTERPRETATIONS) {
            return;
        }
        let texts: SmallVec<[_; 5]> = [0, 1, 3, 4, 8]
            .iter()
            .filter_map(|at| code.get(*at))
            .map(|text| &**text)
            .filter(|text| !text.is_empty())
            .collect();
        let Some(meaning) = self.dictionary.meaning(&texts, &unit(segment)) else { return };
        let value = match segment.raw(2) {
            // A second drug, or a second answer, must not be lost.
            _ if matches!(meaning, Meaning::Workup(_)) && segment.repeats(5).nth(1).is_some() => {
                segment.lines(5).into()
            }
            "SN" => segment.words(5, 4).into(),
            "TX" | "FT" => segment.lines(5).into(),
            "CE" | "CWE" | "CNE" => Some(segment.component(5, 2))
                .filter(|text| !text.is_empty())
                .unwrap_or_else(|| segment.text(5)),
            _ if segment.raw(5).starts_with(['<', '>', '=']) => segment.words(5, 2).into(),
            _ => segment.text(5),
        };
        let flag = segment.repeats(8).filter_map(|flag| self.dictionary.flag(flag)).max();

        let Message { order, patient, .. } = &mut self.message;
        let is_fact = matches!(&meaning, Meaning::Fact(heading) if !heading.field.is_qualitative());
        if order.is_none() && is_fact {
            patient.observe(meaning, &*value, flag, Status::parse(segment.raw(11)), &self.dictionary);
            return;
        }
        let order = order.get_or_insert_with(|| Order { report: patient.clone(), ..Order::default() });
        let status = order
            .status
            .filter(|_| segment.raw(11).is_empty())
            .unwrap_or_else(|| self.dictionary.status(segment.raw(11)));
        order.report.offer_date(&segment.text(14), &self.dictionary);
        if let Some(statement) = order.report.observe(meaning, &*value, flag, status, &self.dictionary) {
            statement.qualify(
                segment.raw(4),
                compact_moment(&segment.text(14)),
                &segment.whole(7),
                segment.components(5),
            );
        }
    }

    fn end_order(&mut self) {
        self.message.awaits_order &= self.message.order.is_none();
        let Some(Order { mut report, placer, not_blood: false, .. }) = self.message.order.take() else {
            return;
        };
        if let Some(specimen) = report.identity.specimen.clone() {
            report.offer_id(&specimen);
        }
        report.offer_id(&placer);
        report.damage = self.message.damage.clone();
        self.events.push_back(Event::Record(
            report.finish(self.message.number, NumberStyle::default(), &self.dictionary).into(),
        ));
    }
}

/// OBX-6. Many senders leave the caret of `10^9/L` unescaped.
fn unit<'a>(segment: &Segment<'a>) -> Cow<'a, str> {
    match (segment.text(6), segment.component(6, 2)) {
        (code, text) if code.is_empty() => text,
        (code, power) if code.ends_with("10") && power.starts_with(|c: char| c.is_ascii_digit()) => {
            format!("{code}^{power}").into()
        }
        (code, _) => code,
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
                    self.end_message();
                    self.message.stray_line = None;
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
