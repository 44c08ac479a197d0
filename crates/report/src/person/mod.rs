//! A person's screening report: one printed page, with what was measured apart from what is concluded.

mod document;
mod measured;
mod score;

pub use document::page;
