//! Units: what a spelling means for an analyte, which one a column is in, and values converted and checked.

mod check;
mod convert;
mod infer;

pub(crate) use check::{Checked, check};
pub(crate) use convert::{Unit, note_inferred};
pub(crate) use infer::{Series, Stated, Verdict, settle, undecided};
