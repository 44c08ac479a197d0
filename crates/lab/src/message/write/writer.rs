//! A file of messages, written a sample at a time.

use std::io::{self, Write};

use jiff::Timestamp;

use super::lines::Answer;
use crate::Sample;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MessageFormat {
    /// One version 2.5.1 message for each sample.
    Hl7,
    /// One R4 collection, with a DiagnosticReport for each sample.
    Fhir,
}

pub struct MessageWriter<W> {
    pub(super) out: W,
    format: MessageFormat,
    pub(super) now: Timestamp,
    /// The number of ids given out.
    pub(super) ids: u64,
}

impl<W: Write> MessageWriter<W> {
    pub fn new(out: W, format: MessageFormat) -> Self {
        Self { out, format, now: Timestamp::now(), ids: 0 }
    }

    pub fn write(&mut self, sample: &Sample, answer: &Answer<'_>) -> io::Result<()> {
        match self.format {
            MessageFormat::Hl7 => self.write_hl7(sample, answer),
            MessageFormat::Fhir => self.write_fhir(sample, answer),
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        match (self.format, self.ids) {
            (MessageFormat::Hl7, _) => {}
            // FHIR allows no empty array.
            (MessageFormat::Fhir, 0) => {
                writeln!(self.out, r#"{{"resourceType":"Bundle","type":"collection"}}"#)?
            }
            (MessageFormat::Fhir, _) => writeln!(self.out, "\n]}}")?,
        }
        self.out.flush()
    }
}
