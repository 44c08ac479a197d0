//! ASTM E1394 (LIS2-A2) records, plain or in E1381 (LIS1-A) frames. One O record is one report.
//!
//! The standard counts the record's type as field 1, so its numbers are one more than the positions here.

mod frames;
mod reader;
mod records;

pub(crate) use frames::{is_framed, unframe};
pub(crate) use reader::{is_header, read};
