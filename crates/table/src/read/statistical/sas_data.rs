//! SAS's own files, sas7bdat.

use std::ops::ControlFlow;

use sas7bdat::{CellValue, ColumnMeta, TemporalDecodeOptions};

use super::dataset::{Dataset, Variable, check_rows, damaged};
use super::fields::Fields;
use super::sas;
use crate::Result;
use crate::read::size::Room;

pub(super) fn read(file: Vec<u8>) -> Result<Dataset> {
    let (length, header_length) = (file.len(), header_length(&file)?);
    let file = sas7bdat::Dataset::from_bytes(file).map_err(damaged)?;
    let (about, columns) = (file.metadata(), file.columns());
    // The library passes over a last page that is cut.
    let pages = about.page_count.saturating_mul(about.page_size.into());
    if pages.saturating_add(header_length) > length as u64 {
        return Err(damaged("it ends too soon"));
    }
    let mut room = Room::for_file(length);
    room.take(about.row_len as usize)?;
    let variable = |column: &ColumnMeta| Variable {
        name: column.name.clone().into(),
        label: column.label.clone().unwrap_or_default().into(),
        written: column.format.as_deref().and_then(sas::written),
        ..Variable::default()
    };
    let mut dataset = Dataset::new(columns.iter().map(variable).collect(), Some(encoding_rs::UTF_8), room)?;

    let as_numbers =
        TemporalDecodeOptions::builder().decode_dates(false).decode_datetimes(false).decode_times(false);
    let (mut rows, mut added) = (0, Ok(()));
    let scan = file.scan().with_temporal_options(as_numbers.build()).visit_rows(|row| {
        rows += 1;
        added = row.iter().zip(columns).enumerate().try_for_each(|(at, (cell, column))| {
            let number = match (cell, column.logical_type.is_numeric()) {
                (CellValue::Str(text), false) => return dataset.push_text(at, text.as_bytes()),
                (CellValue::Null, false) => return dataset.push_text(at, b""),
                (CellValue::Null, true) => f64::NAN,
                (&CellValue::Int32(number), true) => number.into(),
                (&CellValue::Int64(number), true) => number as f64,
                (&CellValue::Float64(number), true) => sas::restored(number, column.physical_width as usize),
                _ => return Err(damaged("a variable is of no known type")),
            };
            dataset.push_number(at, number)
        });
        Ok(if added.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    });
    scan.map_err(damaged)?;
    added?;
    check_rows(rows, about.row_count.saturating_sub(about.deleted_row_count))?;
    Ok(dataset)
}

fn header_length(file: &[u8]) -> Result<u64> {
    let mut header = Fields { rest: file, is_big_endian: file.get(37) == Some(&0) };
    // One byte says whether the fields after the first few are moved on by four.
    header.take(if file.get(35) == Some(&0x33) { 200 } else { 196 })?;
    header.unsigned(4)
}
