//! The page of `hemalens describe`.

mod differences;
mod document;
mod plots;
mod quality;

pub use document::{page, summary};
