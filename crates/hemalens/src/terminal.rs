//! Text for people at a terminal.

use std::io::{self, Write};

use comfy_table::{Attribute, CellAlignment, Color, ColumnConstraint, ContentArrangement, Table, presets};
use hemalens_table::{Block, Cell, RowWriter, Schema, rounded};

/// Rows laid out together, which bounds the memory of a long listing.
const PAGE_ROWS: usize = 1000;
/// Columns of words no longer than this are never wrapped.
const UNBROKEN_WIDTH: usize = 24;

/// `text` without control characters, with which a file's contents could steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

/// Prints a line on standard error, where a closed pipe is no reason to stop.
pub fn tell(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&message.to_string()));
}

pub struct TerminalTable<'a> {
    out: &'a mut dyn Write,
    columns: Vec<String>,
    empty: Block,
    shown: Vec<usize>,
    on_terminal: bool,
    pending: Vec<Cell<'static>>,
}

impl<'a> TerminalTable<'a> {
    pub fn new(out: &'a mut dyn Write, schema: &Schema, brief: &[&str], on_terminal: bool) -> Self {
        let columns: Vec<String> = schema.names().map(printable).collect();
        let shown = match brief {
            [] => (0..columns.len()).collect(),
            _ => brief.iter().filter_map(|name| columns.iter().position(|column| column == name)).collect(),
        };
        Self { out, empty: Block::of_cells(schema), shown, columns, on_terminal, pending: Vec::new() }
    }

    pub fn finish(mut self) -> io::Result<()> {
        let rest = std::mem::take(&mut self.pending);
        self.print_page(&rest)
    }

    fn print_page(&mut self, cells: &[Cell<'_>]) -> io::Result<()> {
        let rows = || cells.chunks(self.columns.len().max(1));
        let all: Vec<usize> = (0..self.columns.len()).collect();
        let shown = if cells.len() == all.len() { &all } else { &self.shown };
        // That a sample was screened goes without saying.
        let says_something = |cell: &Cell<'_>| *cell != Cell::Empty && *cell != "screened".into();
        let mut filled: Vec<usize> =
            shown.iter().copied().filter(|&i| rows().any(|row| says_something(&row[i]))).collect();
        if filled.is_empty() {
            return Ok(());
        }
        let mut table = Table::new();
        table.load_style(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic);
        if !self.on_terminal {
            table.force_no_tty();
        } else if std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) {
            let width = table.width();
            table.force_no_tty().set_width(width.unwrap_or(120));
        }
        let heading = |i: usize| comfy_table::Cell::new(&self.columns[i]).add_attribute(Attribute::Bold);
        if cells.len() == self.columns.len() {
            // A single row reads better down the screen.
            table.add_rows(filled.iter().map(|&i| [heading(i), styled(&cells[i])]));
            table.set_constraints([ColumnConstraint::ContentWidth]);
        } else {
            // Two columns of prose would each be too narrow to read, so warnings go below the advice.
            let is_named = |at: usize, name: &str| self.columns[at] == name;
            let has_advice = filled.iter().any(|&i| is_named(i, "next_step"));
            let warnings = filled.pop_if(|&mut i| has_advice && is_named(i, "warnings"));
            let cell = |row: &[Cell<'_>], i: usize| match warnings.map(|at| &row[at]) {
                Some(Cell::Text(warning)) if is_named(i, "next_step") => {
                    styled(&format!("{}\nWarning: {warning}", row[i]).into())
                }
                _ => styled(&row[i]),
            };
            table.set_header(filled.iter().map(|&i| heading(i)));
            table.add_rows(rows().map(|row| filled.iter().map(|&i| cell(row, i)).collect::<Vec<_>>()));
            for (column, &i) in table.column_iter_mut().zip(&filled) {
                if rows().all(|row| !matches!(row[i], Cell::Text(_) | Cell::Bool(_))) {
                    column.set_cell_alignment(CellAlignment::Right);
                }
                if rows().all(|row| !matches!(&row[i], Cell::Text(text) if text.len() > UNBROKEN_WIDTH)) {
                    column.set_constraint(ColumnConstraint::ContentWidth);
                }
            }
        }
        table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 1)));
        writeln!(self.out, "{}\n", table.trim_fmt())
    }
}

fn styled(cell: &Cell<'_>) -> comfy_table::Cell {
    match cell {
        Cell::Number(number) if *number > 0.0 && *number < 1e-4 => comfy_table::Cell::new("<0.0001"),
        Cell::Number(number) => comfy_table::Cell::new(rounded(*number, 4)),
        Cell::Bool(true) => comfy_table::Cell::new("yes").add_attribute(Attribute::Bold),
        Cell::Bool(false) => comfy_table::Cell::new("no"),
        Cell::Text(text) if text == "urgent" => comfy_table::Cell::new(text).fg(Color::Red),
        other => comfy_table::Cell::new(printable(&other.to_string())),
    }
}

impl RowWriter for TerminalTable<'_> {
    fn block(&self) -> Block {
        self.empty.clone()
    }

    fn append(&mut self, block: Block) -> io::Result<()> {
        self.pending.extend(block.cells()?.map(Cell::into_owned));
        let page = PAGE_ROWS * self.columns.len().max(1);
        while self.pending.len() >= page {
            let cells: Vec<_> = self.pending.drain(..page).collect();
            self.print_page(&cells)?;
        }
        Ok(())
    }
}
