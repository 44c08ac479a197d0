//! What each kind of cohort implements, and the cells that it writes.

use hemalens_table::{Cell, rounded};

use super::draw::Dice;

/// Runs of columns of one kind, with their names apart by spaces.
pub type Columns = &'static [(hemalens_table::Kind, &'static str)];

pub type Row = Vec<Cell<'static>>;

pub trait Population {
    /// Appends one person's cells after the id.
    fn draw(&mut self, dice: &mut Dice, row: &mut Row, truth: &mut Row);
}

pub fn text(text: &'static str) -> Cell<'static> {
    text.into()
}

pub fn number(value: f64, decimals: i32) -> Cell<'static> {
    rounded(value, decimals).into()
}

/// A multi-valued cell: the items that apply, separated by commas.
pub fn list(items: &[(&str, bool)]) -> Cell<'static> {
    let present: Vec<_> = items.iter().filter(|(_, applies)| *applies).map(|(item, _)| *item).collect();
    if present.is_empty() { text("none") } else { present.join(", ").into() }
}

pub fn blank_at_times(cell: Cell<'static>, share: f64, dice: &mut Dice) -> Cell<'static> {
    if dice.chance(share) { Cell::Empty } else { cell }
}
