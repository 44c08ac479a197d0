//! What a table's columns mean (`mapping`), and the samples in its rows (`wide` and `long`).

pub(crate) mod doubts;
mod known;
pub(crate) mod long;
pub(crate) mod mapping;
mod names;
mod people;
mod results;
pub(crate) mod wide;

pub use known::KnownColumns;
pub(crate) use names::Names;
pub use results::AnalyteColumn;
