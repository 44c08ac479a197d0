//! The sheets of xlsx, xls and ods files, as typed cells.

use std::io::{self, Cursor, Read};

use calamine::{Data, Reader, SheetVisible, Sheets, Xlsx};

use super::header::{self, Catalog};
use super::rows::Rows;
use crate::input::Bytes;
use crate::parse::{Moment, name_key};
use crate::{Cell, Error, Note, Parameter, Result, quoted};

const UNPACKED_LIMIT: u64 = 1 << 30;

type File<'a> = Cursor<&'a [u8]>;

pub(super) struct Workbook {
    pub rows: Rows,
    pub sheet: String,
    pub sheets: Vec<String>,
    pub notes: Vec<Note>,
}

pub(super) fn is_workbook(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04") || start.starts_with(b"\xd0\xcf\x11\xe0")
}

/// Reads the named sheet, else the visible one that looks most like results.
pub(super) fn read(bytes: Bytes, sheet: Option<&str>, catalog: &dyn Catalog) -> Result<Workbook> {
    let mut packed = Vec::new();
    bytes.take(UNPACKED_LIMIT + 1).read_to_end(&mut packed)?;
    check_size(&packed)?;
    let mut book = calamine::open_workbook_auto_from_rs(Cursor::new(packed.as_slice())).map_err(damaged)?;
    let sheets = book.sheet_names();
    let list = |names: &[String]| names.iter().map(|name| quoted(name)).collect::<Vec<_>>().join(", ");

    let wanted: Vec<String> = match sheet {
        Some(name) => {
            let found = sheets
                .iter()
                .find(|sheet| *sheet == name)
                .or_else(|| sheets.iter().find(|sheet| name_key(sheet) == name_key(name)));
            let missing =
                || Error::invalid(format!("there is no sheet {}; it has {}", quoted(name), list(&sheets)));
            vec![found.ok_or_else(missing)?.clone()]
        }
        None => {
            let shown = book.sheets_metadata().iter().filter(|sheet| {
                sheet.visible == SheetVisible::Visible && sheet.typ == calamine::SheetType::WorkSheet
            });
            shown.map(|sheet| sheet.name.clone()).collect()
        }
    };
    let mut tables = Vec::new();
    for name in wanted {
        let rows = rows_of(&mut book, &name)?;
        if !rows.is_empty() {
            tables.push((header::holds_results(&rows, catalog), rows, name));
        }
    }
    let size = |rows: &Rows| rows.iter().map(|row| row.cell_count()).sum::<usize>();
    let best = (0..tables.len()).rev().max_by_key(|&at| (tables[at].0, size(&tables[at].1)));
    let best = best.ok_or_else(|| Error::invalid("the workbook has no visible sheet with anything in it"))?;
    // Reading one of several sheets of results would lose the people on the others.
    let rivals = tables.iter().filter(|(holds_results, rows, _)| {
        *holds_results || header::is_continued_by(&tables[best].1, rows, catalog)
    });
    let rivals: Vec<_> = rivals.map(|(.., name)| name.clone()).collect();
    if rivals.len() > 1 {
        return Err(Error::invalid(format!("the sheets {} all hold results", list(&rivals)))
            .or_else(Parameter::Sheet.to("choose one")));
    }
    let has_others = tables.len() > 1;
    let (_, rows, sheet) = tables.swap_remove(best);
    let note = has_others.then(|| {
        Note::new(format!("read the sheet {}", quoted(&sheet))).or_else(Parameter::Sheet.to("choose another"))
    });
    Ok(Workbook { rows, sheet, sheets, notes: note.into_iter().collect() })
}

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::invalid(format!(
        "cannot be opened as a workbook ({error}); remove any password, or save it again as xlsx or CSV"
    ))
}

/// Goes by the declared sizes first, which is quick, and then by the true ones.
fn check_size(packed: &[u8]) -> Result<()> {
    let mut sizes = [packed.len() as u64, 0];
    if let Ok(mut archive) = zip::ZipArchive::new(Cursor::new(packed)) {
        sizes[0] = (0..archive.len())
            .filter_map(|at| Some(archive.by_index_raw(at).ok()?.size()))
            .fold(0, u64::saturating_add);
        // Deflate packs at most 1,032 to 1, so a small file cannot hide a large one.
        let may_hide_more = sizes[0] <= UNPACKED_LIMIT && packed.len() as u64 > UNPACKED_LIMIT / 1032;
        for at in (0..archive.len()).filter(|_| may_hide_more) {
            let left = (UNPACKED_LIMIT + 1).saturating_sub(sizes[1]);
            sizes[1] += io::copy(&mut archive.by_index(at).map_err(damaged)?.take(left), &mut io::sink())
                .map_err(damaged)?;
        }
    }
    if sizes.iter().any(|size| *size > UNPACKED_LIMIT) {
        return Err(Error::too_large("the workbook unpacks to more than the limit of 1 GB; save it as CSV"));
    }
    Ok(())
}

fn rows_of(book: &mut Sheets<File<'_>>, name: &str) -> Result<Rows> {
    if let Sheets::Xlsx(book) = book {
        return xlsx_rows(book, name);
    }
    let range = book.worksheet_range(name).map_err(damaged)?;
    let first = range.start().map_or(0, |(row, _)| row as usize);
    let mut rows = Rows::default();
    for (at, cells) in range.rows().enumerate() {
        if let Some(last) = cells.iter().rposition(|cell| *cell != Data::Empty) {
            rows.push(first + at + 1, cells[..=last].iter().map(typed));
        }
    }
    Ok(rows)
}

/// Cell by cell, so that memory follows the content and not the farthest cell.
fn xlsx_rows(book: &mut Xlsx<File<'_>>, name: &str) -> Result<Rows> {
    const COLUMNS: u32 = 16_384;
    let mut reader = book.worksheet_cells_reader(name).map_err(damaged)?;
    let (mut rows, mut cells, mut line) = (Rows::default(), Vec::new(), 0);
    while let Some(cell) = reader.next_cell_with_formula().map_err(damaged)? {
        let (row, column) = (cell.pos.0 as usize + 1, cell.pos.1.min(COLUMNS) as usize);
        let content = match (Data::from(cell.value), cell.formula) {
            // A program wrote the formula and nothing has calculated it: that is not an empty cell.
            (Data::Empty, Some(_)) => "#UNCALCULATED".into(),
            (Data::Empty, None) => continue,
            (value, _) => typed(&value),
        };
        if row != line && !cells.is_empty() {
            rows.push(line, cells.drain(..));
            if rows.bytes() as u64 > UNPACKED_LIMIT {
                return Err(Error::too_large(
                    "the sheet unpacks to more than the limit of 1 GB; save it as CSV",
                ));
            }
        }
        line = row;
        cells.resize(cells.len().max(column + 1), Cell::Empty);
        cells[column] = content;
    }
    if !cells.is_empty() {
        rows.push(line, cells);
    }
    Ok(rows)
}

fn typed(cell: &Data) -> Cell<'static> {
    match *cell {
        // Spreadsheets show fifteen digits; the rest is the noise of binary fractions.
        Data::Float(number)
            if number.is_finite() && crate::rounded(number, 6) != number && number.fract() != 0.0 =>
        {
            format!("{number:.14e}").parse().unwrap_or(number).into()
        }
        Data::Float(number) if number.is_finite() => number.into(),
        Data::Int(number) if number.unsigned_abs() < 1 << 53 => (number as f64).into(),
        _ => text(cell).into(),
    }
}

fn text(cell: &Data) -> String {
    match cell {
        Data::DateTime(stamp) if (0.0..3e6).contains(&stamp.as_f64()) => {
            let (year, month, day, hour, minute, second, _) = stamp.to_ymd_hms_milli();
            let time = jiff::civil::Time::new(hour as i8, minute as i8, second as i8, 0).ok();
            match (jiff::civil::Date::new(year as i16, month as i8, day as i8), time) {
                (_, Some(time)) if stamp.as_f64() < 1.0 => time.to_string(),
                (Ok(date), _) => {
                    Moment { date, time: time.filter(|_| stamp.as_f64().fract() > 0.0), offset_minutes: None }
                        .to_string()
                }
                _ => cell.to_string(),
            }
        }
        Data::DateTimeIso(stamp) => stamp.trim_end_matches("T00:00:00").to_owned(),
        _ => cell.to_string(),
    }
}
