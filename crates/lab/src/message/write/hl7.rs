//! One ORU^R01 message for each sample.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, Write};

use super::lines::{Content, Line, ORDER, System, flag_code};
use super::writer::MessageWriter;
use crate::message::hl7;
use crate::{Bound, Moment, Sample, Sex};

impl<W: Write> MessageWriter<W> {
    pub(super) fn write_hl7<'a>(
        &mut self,
        sample: &Sample,
        lines: impl Iterator<Item = Line<'a>>,
    ) -> io::Result<()> {
        self.ids += 1;
        let (out, now) = (&mut self.out, self.now.strftime("%Y%m%d%H%M%S+0000"));
        let control_id = self.now.as_nanosecond() + i128::from(self.ids);
        write!(
            out,
            "MSH|^~\\&|hemalens||||{now}||ORU^R01^ORU_R01|{control_id:X}|P|2.5.1||||||UNICODE UTF-8\r"
        )?;
        if let Some(patient) = &sample.patient_id {
            let sex = sample.sex.map_or("U", |sex| if sex == Sex::Female { "F" } else { "M" });
            // The name is required, and is given as unspecified.
            write!(out, "PID|1||{}||^^^^^^U|||{sex}\r", escaped(patient))?;
        }
        let status = if sample.preliminary { 'P' } else { 'F' };
        let collected = sample.collected_at.map(|moment| compact(&moment)).unwrap_or_default();
        let (id, (code, label)) = (escaped(&sample.id), ORDER);
        write!(out, "OBR|1||{id}|{code}^{label}^L|||{collected}|||||||||||||||{now}|||{status}\r")?;
        for (at, Line { system, code, label, content }) in lines.enumerate() {
            let system = match system {
                System::Loinc => "LN",
                System::Local => "L",
                System::Interpretation => hl7::INTERPRETATIONS,
            };
            let (mut unit, mut flag) = (String::new(), "");
            let (kind, value) = match content {
                Content::Quantity(reading, ucum) => {
                    unit = if ucum.is_empty() { unit } else { format!("{ucum}^^UCUM") };
                    flag = reading.flag.map_or("", flag_code);
                    match reading.bound {
                        Bound::Exact => ("NM", reading.value.to_string()),
                        bound => ("SN", format!("{}^{}", bound.sign(), reading.value)),
                    }
                }
                Content::Text(text) => ("TX", wrapped(&text)),
                Content::Answer(answer) => {
                    ("CE", if answer { "Y^Yes^HL70136" } else { "N^No^HL70136" }.to_owned())
                }
            };
            let (code, label) = (escaped(code), escaped(label));
            write!(
                out,
                "OBX|{}|{kind}|{code}^{label}^{system}||{value}|{unit}||{flag}|||{status}\r",
                at + 1
            )?;
        }
        if sample.control {
            write!(out, "SPM|1|||BLD^Whole blood^HL70487|||||||Q^^HL70369\r")?;
        }
        Ok(())
    }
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
