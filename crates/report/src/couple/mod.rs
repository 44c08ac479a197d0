//! The counseling page: a couple's risks, and how a child would inherit them.

mod diagram;
mod document;

pub use document::page;
