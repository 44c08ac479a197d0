//! Rows in which values seem to have slipped by a column, or to have changed places with a neighbor.
//!
//! One odd value is just an outlier. A row is marked only when two of its cells are far out of place in
//! their own columns, and one move explains both.

use hemalens_lab::Table;
use hemalens_lab::parse::{self, NumberStyle};
use hemalens_stats::summary::{quantile, sorted};
use rayon::prelude::*;

/// What columns usually hold is learned from about this many rows.
const SAMPLED_ROWS: usize = 5000;

#[derive(Clone, Copy)]
enum Cell {
    Empty,
    Number(f64),
    Text,
}

struct Column {
    style: NumberStyle,
    usual: Usual,
}

#[derive(Clone, Copy)]
enum Usual {
    /// The first and ninth decile.
    Numbers(f64, f64),
    Text,
    /// Empty or mixed, so that no cell stands out in it.
    Anything,
}

impl Column {
    fn new(table: &Table, column: usize) -> Self {
        let rows = (0..table.row_count()).step_by(table.row_count() / SAMPLED_ROWS + 1);
        let sample = rows.map(|row| table.text(row, column));
        let has_marks = sample
            .clone()
            .any(|text| text.starts_with(|c: char| c.is_ascii_digit()) && text.contains(['.', ',']));
        let style = if has_marks { table.number_style(column) } else { NumberStyle::default() };
        let unknown = Self { style, usual: Usual::Anything };
        let cells: Vec<Cell> = sample.map(|text| unknown.read(text)).collect();
        let numbers =
            sorted(cells.iter().filter_map(|cell| if let Cell::Number(x) = cell { Some(*x) } else { None }));
        let texts = cells.iter().filter(|cell| matches!(cell, Cell::Text)).count();
        let usual = match quantile(&numbers, 0.1).zip(quantile(&numbers, 0.9)) {
            Some((low, high)) if numbers.len() > 4 * texts => Usual::Numbers(low, high),
            _ if texts > 4 * numbers.len() => Usual::Text,
            _ => Usual::Anything,
        };
        Self { usual, ..unknown }
    }

    fn read(&self, text: &str) -> Cell {
        if parse::is_missing(text) {
            return Cell::Empty;
        }
        let number = if text.starts_with(char::is_alphabetic) { None } else { self.style.reading(text) };
        number.map_or(Cell::Text, |found| Cell::Number(found.value))
    }

    /// How far a cell lies outside the usual range, in widths of that range.
    fn distance(&self, cell: Cell) -> f64 {
        match (self.usual, cell) {
            (Usual::Numbers(low, high), Cell::Number(x)) => {
                (low - x).max(x - high).max(0.0) / (high - low).max(1e-9)
            }
            (Usual::Numbers(..), Cell::Text) | (Usual::Text, Cell::Number(_)) => f64::INFINITY,
            _ => 0.0,
        }
    }
}

/// The table's rows that look shifted, in order.
pub(super) fn find(table: &Table) -> Vec<usize> {
    let columns: Vec<Column> =
        (0..table.headers().len()).into_par_iter().map(|column| Column::new(table, column)).collect();
    let shifted = |cells: &mut Vec<Cell>, row: usize| {
        cells.clear();
        cells.extend((0..).zip(&columns).map(|(index, column)| column.read(table.text(row, index))));
        looks_shifted(&columns, cells).then_some(row)
    };
    (0..table.row_count()).into_par_iter().map_init(Vec::new, shifted).flatten_iter().collect()
}

fn looks_shifted(columns: &[Column], cells: &[Cell]) -> bool {
    let is_odd = |at: usize| columns[at].distance(cells[at]) > 2.0;
    let fits = |at: usize, step: isize| {
        let other = at.checked_add_signed(step).and_then(|other| columns.get(other));
        other.is_some_and(|other| !matches!(other.usual, Usual::Anything) && other.distance(cells[at]) < 1.0)
    };
    let slipped = |step: isize| {
        let mut odd_in_run = 0;
        (0..cells.len()).any(|at| {
            odd_in_run = if fits(at, step) { odd_in_run + usize::from(is_odd(at)) } else { 0 };
            odd_in_run >= 2
        })
    };
    let swapped = |at: usize| is_odd(at - 1) && is_odd(at) && fits(at - 1, 1) && fits(at, -1);
    (0..cells.len()).any(is_odd) && (slipped(1) || slipped(-1) || (1..cells.len()).any(swapped))
}
