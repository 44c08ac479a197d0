//! CSV and its kin, with the separator that the file shows.

use std::cmp::Reverse;
use std::io::{self, Read};

use super::fixed::{self, Tabbed};
use super::header::most_common;
use super::rows::Rows;
use crate::input::Bytes;
use crate::text::{LINE_LIMIT, peek, too_long, without_quotations};
use crate::{Error, Result};

const BUFFER: usize = 1 << 16;

pub(super) struct Delimited {
    reader: csv::Reader<Metered>,
    record: csv::StringRecord,
    pub separator: u8,
    ends_with_crlf: bool,
    line: usize,
    /// The last row's line, if the file stops within that row, and whether within quotes.
    pub open_end: Option<(usize, bool)>,
}

impl Delimited {
    pub fn open(text: Bytes) -> Result<Self> {
        let (start, text) = peek(text)?;
        if start.iter().filter(|byte| matches!(byte, 0..=8)).count() * 50 > start.len().max(200)
            || start.starts_with(b"%PDF")
        {
            return Err(Error::invalid("this is not a table or a message; save it as CSV (UTF-8) or xlsx"));
        }
        let (separator, text): (_, Bytes) = match fixed::columns(&start) {
            Some(columns) => (b'\t', Box::new(Tabbed::new(text, columns))),
            None => (separator(&without_quotations(&start)), text),
        };
        Ok(Self {
            reader: builder(separator).buffer_capacity(BUFFER).from_reader(Metered {
                text,
                unparsed: 0,
                last: b'\n',
                stage: Stage::Text,
            }),
            record: csv::StringRecord::new(),
            separator,
            ends_with_crlf: start.windows(2).any(|pair| pair == b"\r\n"),
            line: 0,
            open_end: None,
        })
    }

    /// Appends the next row, if there is one.
    #[inline]
    pub fn read(&mut self, rows: &mut Rows) -> Result<bool> {
        self.reader.get_mut().unparsed = 0;
        match self.reader.read_record(&mut self.record) {
            Ok(true) => {}
            Ok(false) => return Ok(false),
            Err(error) => return Err(self.explain(error)),
        }
        // The parser counts line feeds, and has yet to see the one after a carriage return.
        let counted = self.reader.position().line() as usize - usize::from(!self.ends_with_crlf);
        self.line = counted.max(self.line + 1);
        let Metered { stage, last, .. } = *self.reader.get_ref();
        if stage != Stage::Text && (stage == Stage::Ended || !matches!(last, b'\n' | b'\r' | 0x1a)) {
            self.open_end = Some((self.line, stage == Stage::Ended));
        }
        let record = self.record.as_byte_record();
        let ends = (0..record.len()).map(|cell| record.range(cell).map_or(0, |range| range.end as u32));
        rows.push_packed(self.line, self.record.as_slice(), ends);
        Ok(true)
    }

    fn explain(&self, error: csv::Error) -> Error {
        let message = error.to_string();
        match error.into_kind() {
            csv::ErrorKind::Io(error) => Error::from(error),
            _ => Error::invalid(message),
        }
        .at_row(self.line + 1)
    }
}

fn builder(separator: u8) -> csv::ReaderBuilder {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    builder
}

/// The separator that splits the earliest rows as it does most others. Decimal commas split no header.
fn separator(start: &[u8]) -> u8 {
    // Setting up a parser costs more than screening a one-row file, so try only where there is a choice.
    let present: Vec<u8> = b",|;\t".iter().copied().filter(|separator| start.contains(separator)).collect();
    if let [] | [b','] = present[..] {
        return b',';
    }
    let merit = |&separator: &u8| {
        let records = builder(separator).from_reader(start).into_byte_records().map_while(Result::ok);
        let widths: Vec<_> = records.take(120).map(|record| record.len()).collect();
        let usual = most_common(widths.iter().copied().filter(|width| *width > 1))?;
        let is_full = |width: &usize| *width >= (usual * 3 / 4).max(2);
        let first =
            (0..widths.len()).find(|&at| is_full(&widths[at]) && widths.get(at + 1).is_none_or(is_full));
        let full = widths.iter().filter(|width| is_full(width)).count();
        // A few title lines with commas in them do not outweigh the table below.
        Some((3 * full >= widths.len(), Reverse(first.unwrap_or(usize::MAX)), full * usual))
    };
    let candidates = present.into_iter().filter_map(|separator| Some((merit(&separator)?, separator)));
    let ranked: Vec<_> = candidates.collect();
    let most = ranked.iter().map(|((.., cells), _)| *cells).max().unwrap_or(0);
    ranked
        .into_iter()
        .filter(|((.., cells), _)| 3 * cells >= most)
        .max_by_key(|(merit, _)| *merit)
        .map_or(b',', |best| best.1)
}

/// Stops a quotation that never ends before it fills the memory.
struct Metered {
    text: Bytes,
    unparsed: usize,
    last: u8,
    stage: Stage,
}

/// A line feed is added at the end. A row that needs it had no line end, and one that outlasts it is within quotes.
#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Text,
    LineFeed,
    Ended,
}

impl Read for Metered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unparsed > LINE_LIMIT {
            return Err(io::Error::other(too_long("this row, or a quotation that opens in it,")));
        }
        if self.stage != Stage::Text {
            self.stage = Stage::Ended;
            return Ok(0);
        }
        let count = self.text.read(buffer)?;
        self.unparsed += count;
        let Some(last) = buffer[..count].last() else {
            self.stage = Stage::LineFeed;
            return b"\n".as_slice().read(buffer);
        };
        self.last = *last;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_separator_is_the_one_that_splits_the_header() {
        assert_eq!(separator(b"Report, March\nhb;mcv\n11,2;64,1\n12,0;80,5\n"), b';');
        assert_eq!(separator(b"id,drugs\n1,a;b;c\n2,a;b;d\n"), b',');
        assert_eq!(separator(b"id\tnote\n1\ta, b\n"), b'\t');
        assert_eq!(separator(b"sep=|\nid|hb\n1|11,2\n"), b'|');
        assert_eq!(separator(b"hb\n11.2\n"), b',');
    }
}
