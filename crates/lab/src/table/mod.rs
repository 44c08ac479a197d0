//! What a table's columns mean (`mapping`), and the samples in its rows (`wide` and `long`).

pub(crate) mod doubts;
mod known;
pub(crate) mod long;
pub(crate) mod mapping;
mod names;
pub(crate) mod people;
mod results;
pub(crate) mod summary;
pub(crate) mod wide;

pub use known::{KnownColumns, TableSamples};
pub(crate) use names::Names;
