//! One ORU^R01 message for each sample.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, Write};

use super::lines::{Answer, Content, Line, Mark, System, lines};
use super::numbers::Numbers;
use super::writer::MessageWriter;
use crate::filing::{Identifier, Issuer, Purpose, Route};
use crate::message::own::{self, SYSTEMS};
use crate::revision::Status;
use crate::{Bound, Moment, Sample, Sex};

impl<W: Write> MessageWriter<W> {
    pub(super) fn write_hl7(&mut self, sample: &Sample, answer: &Answer<'_>) -> io::Result<()> {
        self.ids += 1;
        let (out, now) = (&mut self.out, self.now.strftime("%Y%m%d%H%M%S+0000"));
        let control_id = self.now.as_nanosecond() + i128::from(self.ids);
        let Numbers { filing, patient, filler } = Numbers::of(sample);
        let (route, purpose) =
            (turned_around(filing.route.as_deref()), filing.purpose.map_or("P", Purpose::code));
        write!(
            out,
            "MSH|^~\\&|{route}|{now}||ORU^R01^ORU_R01|{control_id:X}|{purpose}|2.5.1||||||UNICODE UTF-8\r"
        )?;
        if let Some(Identifier { value, issuer, kind }) = &patient {
            let sex = sample.sex.map_or("U", |sex| if sex == Sex::Female { "F" } else { "M" });
            let (value, issuer, kind) = (escaped(value), parts(designator(issuer), "&"), escaped(kind));
            // The name is required, and is given as unspecified.
            write!(out, "PID|1||{value}^^^{issuer}^{kind}||^^^^^^U|||{sex}\r")?;
        }
        let (placer, filler) =
            (filing.placer.as_ref().map(|it| entity(it, "^")).unwrap_or_default(), entity(&filler, "^"));
        if !placer.is_empty() {
            write!(out, "ORC|RE|{placer}|{filler}\r")?;
        }
        let collected = sample.collected_at.map(|moment| compact(&moment)).unwrap_or_default();
        let (status, (code, label)) = (letter(answer.report_status(sample)), own::SERVICE);
        write!(
            out,
            "OBR|1|{placer}|{filler}|{code}^{label}^L|||{collected}|||||||||||||||{now}|||{status}\r"
        )?;
        for (at, line) in lines(sample, answer).into_iter().enumerate() {
            write_observation(out, at + 1, line)?;
        }
        if sample.control || filing.specimen.is_some() || filing.specimen_type.is_some() {
            let id = filing.specimen.as_ref().map(|number| entity(number, "&")).unwrap_or_default();
            let kind = filing.specimen_type.as_ref().map_or(
                "BLD^Whole blood^HL70487".into(),
                |[code, text, system]| {
                    let known = SYSTEMS.iter().find(|(_, url)| url == system).map(|(name, _)| *name);
                    parts([code, text, known.unwrap_or(if system.contains(':') { "L" } else { system })], "^")
                },
            );
            let role = if sample.control { "|||||||Q^^HL70369" } else { "" };
            write!(out, "SPM|1|{id}||{kind}{role}\r")?;
        }
        Ok(())
    }
}

fn write_observation(out: &mut impl Write, number: usize, line: Line<'_>) -> io::Result<()> {
    let system = match line.system {
        System::Loinc => "LN",
        System::Local => "L",
        System::Interpretation => own::HL7_INTERPRETATIONS,
    };
    let mut unit = String::new();
    let (kind, value) = match line.content {
        Content::Quantity(reading, ucum) => {
            unit = if ucum.is_empty() { unit } else { format!("{ucum}^^UCUM") };
            match reading.bound {
                Bound::Exact => ("NM", reading.value.to_string()),
                bound => ("SN", format!("{}^{}", bound.sign(), reading.value)),
            }
        }
        Content::Text(text) => ("TX", wrapped(&text)),
        Content::Answer(answer) => ("CE", if answer { "Y^Yes^HL70136" } else { "N^No^HL70136" }.to_owned()),
        Content::Coded((code, word)) => ("CE", format!("{code}^{word}^SCT")),
        Content::NoResult => ("NM", String::new()),
    };
    let (code, label) = (escaped(line.code), escaped(line.label));
    let (flag, status) = (line.mark.map_or("", Mark::code), letter(line.status));
    write!(out, "OBX|{number}|{kind}|{code}^{label}^{system}||{value}|{unit}||{flag}|||{status}\r")
}

fn letter(status: Status) -> char {
    match status {
        Status::Pending => 'I',
        Status::Preliminary => 'P',
        Status::Confirmed | Status::Final => 'F',
        Status::Corrected => 'C',
        Status::Withdrawn => 'X',
    }
}

/// MSH-3 to MSH-6.
fn turned_around(route: Option<&Route>) -> String {
    let Some(Route { from, to }) = route else { return "hemalens|||".into() };
    let mut ends = [&to[0], &to[1], &from[0], &from[1]].map(|end| parts(designator(end), "^"));
    if ends[0].is_empty() {
        ends[0] = "hemalens".into();
    }
    ends.join("|")
}

fn designator(issuer: &Issuer) -> [&str; 3] {
    [&issuer.name, &issuer.universal, &issuer.scheme]
}

fn entity(number: &Identifier, between: &str) -> String {
    let [name, universal, scheme] = designator(&number.issuer);
    parts([&number.value, name, universal, scheme], between)
}

fn parts<const N: usize>(parts: [&str; N], between: &str) -> String {
    parts.map(escaped).join(between).trim_end_matches(between).to_owned()
}

fn compact(moment: &Moment) -> String {
    let iso = moment.to_string();
    let (stamp, zone) = iso.split_at(iso.len().min(19));
    stamp.replace(['-', 'T', ':'], "") + &zone.replace(':', "")
}

/// Text as repetitions, which are its lines. Some receivers take no more than 199 characters in one.
fn wrapped(text: &str) -> String {
    let (mut lines, mut length) = (String::new(), 0);
    for (at, word) in text.split(' ').map(escaped).enumerate() {
        if at > 0 {
            let fits = length + 1 + word.len() <= 199;
            lines.push(if fits { ' ' } else { '~' });
            length = if fits { length + 1 } else { 0 };
        }
        lines.push_str(&word);
        length += word.len();
    }
    lines
}

fn escaped(text: &str) -> Cow<'_, str> {
    if !text.bytes().fold(false, |found, byte| found | byte.is_ascii_control() | b"|^~&\\\"".contains(&byte))
    {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '|' => escaped.push_str("\\F\\"),
            '^' => escaped.push_str("\\S\\"),
            '~' => escaped.push_str("\\R\\"),
            '&' => escaped.push_str("\\T\\"),
            '\\' => escaped.push_str("\\E\\"),
            // Two quotation marks would tell the receiver to delete the field.
            _ if c.is_ascii_control() || text == "\"\"" => _ = write!(escaped, "\\X{:02X}\\", c as u8),
            _ => escaped.push(c),
        }
    }
    escaped.into()
}
