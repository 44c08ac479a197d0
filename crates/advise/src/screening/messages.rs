//! Results as HL7 or FHIR messages, for a laboratory's own systems.

use std::io::Write;

use hemalens_lab::{Interpretation, MessageFormat, MessageWriter, Reader};

use super::{Result, Screener, Tally};

impl Screener {
    /// Writes each sample with the values that its row would have.
    pub fn write_messages(
        &self,
        reader: &mut Reader,
        format: MessageFormat,
        out: impl Write,
    ) -> Result<Tally> {
        let mut messages = MessageWriter::new(out, format);
        let mut text = String::new();
        let tally = self.in_order(reader, |sample, screening| {
            let mut values = Vec::new();
            self.put_added(&sample, &screening, &mut text, &mut values);
            let results = self.added_columns().zip(values).map(|((code, label, _), value)| Interpretation {
                code,
                label,
                value,
            });
            Ok(messages.write(&sample, &results.collect::<Vec<_>>())?)
        })?;
        messages.finish()?;
        Ok(tally)
    }
}
