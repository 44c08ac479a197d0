//! Results as HL7 or FHIR messages, for a laboratory's own systems.

use std::io::Write;

use hemalens_lab::{Interpretation, MessageFormat, MessageWriter, Reader};
use hemalens_wording::Message;

use super::error::Result;
use super::reasons::Memory;
use super::screener::Screener;
use super::tally::Tally;

impl Screener {
    /// Writes each sample with the values that its row would have.
    pub fn write_messages(
        &self,
        reader: &mut Reader,
        format: MessageFormat,
        out: impl Write,
    ) -> Result<Tally> {
        let mut messages = MessageWriter::new(out, format);
        let mut memory = Memory::default();
        let label = |key| match self.shown_formulas().iter().find(|formula| formula.key == key) {
            Some(formula) => formula.name.clone(),
            None => self.wording().say(&Message::new("column", key)),
        };
        let columns: Vec<_> = self.added_columns().map(|(key, _)| (key, label(key))).collect();
        let tally = self.in_order(reader, |sample, screening| {
            let mut values = Vec::new();
            self.put_added(&sample, &screening, &mut memory, &mut values);
            let results = columns.iter().zip(values).map(|((code, label), value)| Interpretation {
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
