//! Tables in HTML and in Excel 2003's XML, which many programs save under the name of a workbook.

mod document;
mod grid;
mod html;
mod spreadsheet;

pub use document::{is_markup, open_markup};
