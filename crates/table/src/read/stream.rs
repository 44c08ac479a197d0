//! A table opened as far as its header, whose data rows are read in batches.

use super::arrow::ArrowSource;
use super::delimited::Delimited;
use super::header::{self, Catalog, Likeness, most_common};
use super::rows::{Row, Rows};
use super::{pandas, workbook};
use crate::parse::is_number;
use crate::{Bytes, Error, Note, Result};

/// Units and styles are inferred from this many rows.
pub(super) const BATCH_ROWS: usize = 4096;
const BATCH_BYTES: usize = 4 << 20;

/// What is known of a table apart from its rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    pub headers: Vec<String>,
    /// The row of units below the header, or empty.
    pub units: Vec<String>,
    /// The number of cells in a sound row, where a stray separator can shift them.
    pub cells: Option<usize>,
    pub sheet: Option<String>,
    pub sheets: Vec<String>,
    pub notes: Vec<Note>,
}

impl Layout {
    pub fn unit(&self, column: usize) -> &str {
        let unit = self.units.get(column).map_or("", String::as_str);
        let is_bracketed = unit.starts_with(['(', '[']) && unit.ends_with([')', ']']);
        Some(if is_bracketed { &unit[1..unit.len() - 1] } else { unit })
            .filter(|unit| !crate::parse::is_missing(unit))
            .unwrap_or("")
    }
}

pub struct RowStream {
    pub layout: Layout,
    source: Source,
}

enum Source {
    /// Its rows are all data, and its header is certain.
    Arrow(ArrowSource),
    Written(Box<Written>),
}

/// A table as people lay it out, with titles, repeated headers and totals among its rows.
struct Written {
    /// Rows that are in memory, and the next to give. They come before those of `source`.
    held: (Rows, usize),
    source: Option<Delimited>,
    /// As written, to know it when it comes again.
    header: Vec<String>,
    catalog: &'static dyn Catalog,
}

impl RowStream {
    pub(super) fn of_arrow(mut source: ArrowSource, catalog: &'static dyn Catalog) -> Result<Self> {
        let headers: Vec<String> = source.names().map(|name| pandas::header(name, catalog)).collect();
        let first = source.peek(BATCH_ROWS)?;
        if !header::is_laid_out(&headers, &first, catalog) {
            return Ok(Self {
                layout: Layout { headers, ..Layout::default() },
                source: Source::Arrow(source),
            });
        }
        let mut sheet = Rows::default();
        sheet.push(1, &headers);
        for row in source.read(usize::MAX)?.iter() {
            sheet.push(row.line, (0..headers.len()).map(|column| row.cell(column)));
        }
        Self::of_sheet(sheet, catalog)
    }

    pub(super) fn of_workbook(
        bytes: Bytes,
        sheet: Option<&str>,
        catalog: &'static dyn Catalog,
    ) -> Result<Self> {
        let book = workbook::read(bytes, sheet, catalog)?;
        let layout =
            Layout { sheet: Some(book.sheet), sheets: book.sheets, notes: book.notes, ..Layout::default() };
        Self::below_header(book.rows, None, layout, catalog)
    }

    /// From rows as people lay them out, with any titles above the header.
    pub(super) fn of_sheet(rows: Rows, catalog: &'static dyn Catalog) -> Result<Self> {
        Self::below_header(rows, None, Layout::default(), catalog)
    }

    /// From CSV and its kin, in UTF-8.
    pub fn of_text(text: Bytes, catalog: &'static dyn Catalog) -> Result<Self> {
        let (mut source, mut top) = (Delimited::open(text)?, Rows::default());
        while top.len() < header::DEPTH && top.bytes() < 8 * BATCH_BYTES && source.read(&mut top)? {
            if top.last().is_some_and(|row| row.width() == 0) {
                top.pop();
            }
        }
        Self::below_header(top, Some(source), Layout::default(), catalog)
    }

    fn below_header(
        top: Rows,
        source: Option<Delimited>,
        mut layout: Layout,
        catalog: &'static dyn Catalog,
    ) -> Result<Self> {
        let at = header::find(&top, catalog).ok_or_else(|| Error::invalid("the file is empty"))?;
        let row = top.row(at);
        let mut below =
            top.iter().enumerate().skip(at + 1).filter(|(_, row)| !header::is_decoration(*row)).peekable();
        let units = below.next_if(|(_, row)| header::is_unit_row(*row, catalog));
        layout.units = units.iter().flat_map(|(_, row)| row.texts()).map(str::to_owned).collect();

        let references = below.next_if(|(_, row)| header::is_reference_row(*row));

        let widths: Vec<_> = below.map(|(_, row)| row.width()).collect();
        let mut width = widths.iter().copied().fold(row.width(), usize::max);
        if source.is_some() {
            if let Some(usual) = most_common(widths.iter().copied())
                .filter(|usual| *usual > row.cell_count() && widths.len() > 2)
            {
                let problem = format!(
                    "the header has {} cells but the rows have {usual}; name every column, and put quotes around \
                     cells that hold the separator, such as numbers with a decimal comma",
                    row.cell_count()
                );
                return Err(Error::invalid(problem).at_row(row.line));
            }
            width = width.min(row.cell_count());
            layout.cells = Some(row.cell_count());
        }
        // A header cell merged with the one above it has its text there.
        let above = at.checked_sub(1).map(|above| top.row(above)).filter(|above| above.filled().count() > 1);
        let name = |column| {
            let mut names = [row.text(column), above.map_or("", |above| above.text(column))].into_iter();
            names
                .find(|name| !name.is_empty())
                .map_or_else(|| format!("column {}", column + 1), str::to_owned)
        };
        layout.headers = (0..width).map(name).collect();
        let header = header::names(row);
        let next = references.or(units).map_or(at, |(last, _)| last) + 1;
        Ok(Self {
            layout,
            source: Source::Written(Written { held: (top, next), source, header, catalog }.into()),
        })
    }

    /// The next data rows; none at the end.
    pub fn batch(&mut self) -> Result<Rows> {
        match &mut self.source {
            Source::Arrow(source) => {
                source.read(if source.has_started() { source.later_rows } else { BATCH_ROWS })
            }
            Source::Written(_) => self.rest(0),
        }
    }

    /// The rows that are left or, if they are more than `most`, at least one more than that.
    pub(super) fn rest(&mut self, most: usize) -> Result<Rows> {
        match &mut self.source {
            Source::Arrow(source) => source.read(most.saturating_add(1)),
            Source::Written(source) => {
                let mut rows = Rows::default();
                while source.append(&mut rows, &mut self.layout)? && rows.len() <= most {}
                Ok(rows)
            }
        }
    }
}

impl Written {
    /// Appends a batch, and says whether there may be more.
    fn append(&mut self, rows: &mut Rows, layout: &mut Layout) -> Result<bool> {
        let (count, bytes) = (rows.len(), rows.bytes());
        let is_full = |rows: &Rows| rows.len() >= count + BATCH_ROWS || rows.bytes() >= bytes + BATCH_BYTES;
        let mut is_below_header = false;
        // Rows that may sum up the table wait until it is known whether they are its last.
        while !is_full(rows) || (rows.len() < count + 2 * BATCH_ROWS && header::summary_rows(rows) > 0) {
            if !self.read(rows)? {
                self.end(rows, layout);
                return Ok(false);
            }
            let (header, Some(row)) = (&self.header, rows.last()) else { continue };
            let likeness = header::likeness(row, header);
            let is_units = std::mem::replace(&mut is_below_header, likeness == Likeness::Same)
                && header::is_unit_row(row, self.catalog);
            if likeness == Likeness::Other || (is_units && !row.texts().eq(&layout.units)) {
                let problem =
                    "a second table starts here, with other columns or units; save each as a file of its own";
                return Err(Error::invalid(problem).at_row(row.line));
            }
            let is_aside = header.len() > 1 && row.text(1).is_empty() && header::is_footer(row);
            if likeness == Likeness::Same || is_units || is_aside || header::is_decoration(row) {
                rows.pop();
            } else if let Some(source) = &self.source {
                check_quotes(row, source.separator, header.len())?;
            }
        }
        Ok(true)
    }

    fn end(&mut self, rows: &mut Rows, layout: &mut Layout) {
        let summaries = header::final_summary_rows(rows);
        if summaries > 0 {
            let label = crate::quoted(rows.row(rows.len() - summaries).text(0));
            layout
                .notes
                .push(format!("the totals at the end, from the row {label} on, were left out").into());
            (0..summaries).for_each(|_| rows.pop());
        }
        // A run may have thousands of small files open.
        self.source = None;
    }

    #[inline]
    fn read(&mut self, rows: &mut Rows) -> Result<bool> {
        let (held, next) = &mut self.held;
        if *next < held.len() {
            rows.push_row(held.row(*next));
            *next += 1;
            return Ok(true);
        }
        self.source.as_mut().map_or(Ok(false), |source| source.read(rows))
    }
}

/// A quotation mark that is never closed swallows the rows after it.
#[inline]
fn check_quotes(row: Row<'_>, separator: u8, width: usize) -> Result<()> {
    if memchr::memchr2(b'\n', b'\r', row.packed().as_bytes()).is_none() {
        return Ok(());
    }
    let is_row = |line: &str| {
        let cells = line.split(char::from(separator));
        width > 1 && cells.clone().count() >= width && cells.clone().any(|cell| is_number(cell.trim()))
    };
    let Some(cell) = row.texts().find(|cell| cell.split(['\n', '\r']).skip(1).any(is_row)) else {
        return Ok(());
    };
    let problem =
        format!("the quotation mark before {} is not closed; close or remove it", crate::quoted(cell));
    Err(Error::invalid(problem).at_row(row.line.saturating_sub(cell.matches('\n').count()).max(1)))
}
