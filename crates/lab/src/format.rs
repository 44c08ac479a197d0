//! What a file is, by its content.

use hemalens_table::Bytes;
use hemalens_table::parse::DateStyle;
use hemalens_table::read::{Opened, RowStream};
use hemalens_table::text::{decode, peek};

use crate::message::{astm, hl7};
use crate::table::Names;
use crate::{Error, FileFormat, Input, ReadOptions, Result, Table};

pub(crate) enum Content {
    Table(Box<RowStream>),
    /// As UTF-8 text.
    Messages(FileFormat, Bytes),
}

/// Reads a table of any format whole, and refuses one of more than `most_rows`.
pub fn read_table(input: &Input, options: &ReadOptions, most_rows: usize) -> Result<Table> {
    let table = open(input, options).and_then(|content| match content {
        Content::Table(stream) => collect(input, *stream, options, most_rows),
        Content::Messages(..) => {
            Err(Error::invalid("this holds messages, not a table; convert it to one first"))
        }
    });
    table.map_err(|error| input.blame(error))
}

pub(crate) fn collect(
    input: &Input,
    stream: RowStream,
    options: &ReadOptions,
    most_rows: usize,
) -> Result<Table> {
    Table::collect(input.name(), stream, most_rows, options.dates.map(DateStyle::from).unwrap_or_default())
}

pub(crate) fn open(input: &Input, options: &ReadOptions) -> Result<Content> {
    open_by(&Names::OF_SAMPLES, input, options)
}

/// `names` find a table's header and sheet.
pub(crate) fn open_by(names: &'static Names, input: &Input, options: &ReadOptions) -> Result<Content> {
    let (start, mut bytes) = match RowStream::open(input, options.sheet.as_deref(), names)? {
        Opened::Table(stream) => return Ok(Content::Table(stream)),
        Opened::Text(start, bytes) => (start, bytes),
    };
    // Checksums are of bytes, so frames come off before the text is decoded.
    if astm::is_framed(&start) {
        bytes = astm::unframe(bytes)?;
    }
    let (start, text) = peek(decode(bytes)?)?;
    let start = String::from_utf8_lossy(&start);
    let opening = start.trim_start();
    let lines = || opening.split(['\r', '\n', '\x0b']).map(str::trim_start).take(200);
    let format = if opening.trim_start_matches(['[', ' ', '\t', '\r', '\n']).starts_with('{') {
        FileFormat::Fhir
    } else if lines().any(hl7::is_header) {
        FileFormat::Hl7
    } else if lines().any(astm::is_header) {
        FileFormat::Astm
    } else if ["<?xml", "<!doctype", "<html", "<table"]
        .iter()
        .any(|tag| opening.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag)))
    {
        return Err(Error::invalid(
            "XML and HTML are not read; save a table as CSV or xlsx, and FHIR as JSON",
        ));
    } else {
        return Ok(Content::Table(RowStream::of_text(text, names)?.into()));
    };
    Ok(Content::Messages(format, text))
}
