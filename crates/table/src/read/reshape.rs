//! Tables that are rewritten whole, to have a row for each sample and a column for each test.

use super::cut::{Sign, cut_off};
use super::header::Catalog;
use super::layout::Layout;
use super::named_values::NamedValues;
use super::rows::{Row, Rows};
use super::spouses::Spouses;
use crate::Result;

pub(super) enum Shape {
    Spouses(Spouses),
    NamedValues(NamedValues),
}

pub(super) fn is_reshaped<'a>(
    layout: &Layout,
    top: impl Iterator<Item = Row<'a>>,
    catalog: &dyn Catalog,
) -> bool {
    Shape::of(layout, top, catalog).is_some()
}

impl Shape {
    pub fn of<'a>(
        layout: &Layout,
        top: impl Iterator<Item = Row<'a>>,
        catalog: &dyn Catalog,
    ) -> Option<Self> {
        let pairs = || NamedValues::of(&layout.headers, top, catalog).map(Self::NamedValues);
        Spouses::of(layout, catalog).map(Self::Spouses).or_else(pairs)
    }

    /// `name` is the table's.
    pub fn rewrite(&self, rows: &Rows, layout: &mut Layout, name: &str) -> Result<Rows> {
        // Once cells have moved, nothing shows which of them a cut or a stray separator spoiled.
        if let Some(last) = rows.last().filter(|_| rows.open_end().is_some_and(|end| end.sign != Sign::None))
        {
            return Err(cut_off(last.line));
        }
        layout.check_widths(rows)?;
        layout.cells = None;
        match self {
            Self::Spouses(spouses) => spouses.parted(rows, layout, name),
            Self::NamedValues(pairs) => pairs.spread(rows, layout),
        }
    }
}
