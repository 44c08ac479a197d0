//! The account of what a cohort leaves out.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::error::listed;

/// What became of the table's rows and columns.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Flow {
    pub rows_read: usize,
    /// In the order in which they were left out. Reasons that applied to no row are absent.
    pub rows_left_out: Vec<LeftOutRows>,
    pub columns_left_out: Vec<LeftOutColumn>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOutRows {
    pub reason: String,
    pub rows: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOutColumn {
    pub name: String,
    pub reason: String,
}

impl Flow {
    /// The columns left out, in a line for each reason.
    pub fn column_lines(&self) -> Vec<String> {
        let mut by_reason = IndexMap::<&str, Vec<&str>>::new();
        for column in &self.columns_left_out {
            by_reason.entry(&column.reason).or_default().push(&column.name);
        }
        let line = |(reason, names)| format!("Columns left out, {reason}: {}.", listed(names));
        by_reason.into_iter().map(line).collect()
    }

    /// Keeps the rows that pass, and counts the others.
    pub(super) fn keep(
        &mut self,
        rows: &mut Vec<usize>,
        reason: &str,
        mut passes: impl FnMut(usize) -> bool,
    ) {
        let before = rows.len();
        rows.retain(|&row| passes(row));
        if rows.len() < before {
            self.rows_left_out.push(LeftOutRows { reason: reason.to_owned(), rows: before - rows.len() });
        }
    }
}
