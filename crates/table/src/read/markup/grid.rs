//! Cells that span columns and rows, laid out as rows.

use crate::read::rows::Rows;
use crate::read::size::Room;
use crate::{Cell, Error, Result};

const MOST_COLUMNS: usize = 16_384;

#[derive(Default)]
pub(super) struct Grid {
    rows: Rows,
    /// The number of the row being filled, from 1.
    line: usize,
    /// Each column's cell, and the last row that it holds for.
    cells: Vec<(Cell<'static>, usize)>,
    column: usize,
    /// How many cells with something in them start in this row, and whether any starts in each column.
    filled: usize,
    has_own: Vec<bool>,
}

impl Grid {
    pub fn line(&self) -> usize {
        self.line
    }

    /// The first column that is free, from the place of the last cell on.
    pub fn column(&mut self) -> usize {
        while self.cells.get(self.column).is_some_and(|(_, last)| *last >= self.line) {
            self.column += 1;
        }
        self.column
    }

    pub fn skip_to(&mut self, column: usize) {
        self.column = self.column.max(column);
    }

    pub fn place(&mut self, cell: Cell<'static>, across: usize, down: usize, room: &mut Room) -> Result<()> {
        let (start, end) = (self.column(), self.column.saturating_add(across));
        if end > MOST_COLUMNS {
            return Err(Error::too_large(format!("a row has more cells than the limit of {MOST_COLUMNS}")));
        }
        room.take(across.saturating_mul(size(&cell)))?;
        self.filled += usize::from(!cell.is_empty());
        self.has_own.resize(self.has_own.len().max(end), false);
        self.has_own[start] |= !cell.is_empty();
        self.cells.resize(self.cells.len().max(end), (Cell::Empty, 0));
        self.cells[start..end].fill((cell, self.line.saturating_add(down.max(1) - 1)));
        self.column = end;
        Ok(())
    }

    /// Ends the row being filled, and starts the one of this number.
    pub fn start_row(&mut self, line: usize, room: &mut Room) -> Result<()> {
        while self.cells.pop_if(|(_, last)| *last < self.line).is_some() {}
        let held = self.cells.iter().map(|(cell, last)| if *last >= self.line { cell } else { &Cell::Empty });
        room.take(held.clone().map(size).sum())?;
        let mut said = held.clone().filter(|cell| !cell.is_empty());
        if let Some(first) = said.next().filter(|_| self.filled > 0) {
            // A title across the table is said once, or it would pass for a header.
            let is_title = self.filled == 1 && held.len() > 1 && held.clone().all(|cell| cell == first);
            self.rows.push(self.line, held.take(if is_title { 1 } else { MOST_COLUMNS }));
        }
        (self.line, self.column, self.filled) = (line.max(self.line.saturating_add(1)), 0, 0);
        Ok(())
    }

    /// No cell reaches from one group of rows, such as the head, into the next.
    pub fn end_group(&mut self, room: &mut Room) -> Result<()> {
        if !self.cells.is_empty() {
            self.start_row(0, room)?;
            self.line -= 1;
        }
        self.cells.clear();
        Ok(())
    }

    /// A report's fine grid has columns and rows that only widen the cells before them, and say nothing twice.
    pub fn finish(mut self, room: &mut Room) -> Result<Rows> {
        self.end_group(room)?;
        if !self.has_own.contains(&false) {
            return Ok(self.rows);
        }
        let mut rows = Rows::default();
        for row in self.rows.iter() {
            let own =
                (0..row.cell_count()).map(|at| if self.has_own[at] { row.cell(at) } else { Cell::Empty });
            rows.push(row.line, own);
        }
        Ok(rows)
    }
}

fn size(cell: &Cell<'_>) -> usize {
    if let Cell::Text(text) = cell { 4 + text.len() } else { 4 }
}

pub(super) fn cut_short() -> Error {
    Error::invalid("the file ends within a table, so it is cut short; save or copy it again")
}
