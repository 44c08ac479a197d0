//! HL7 v2 results (ORU, OUL and ORF), plain, in batches or in MLLP blocks. One OBR is one report.

mod header;
mod observation;
mod orders;
mod reader;

pub(super) use header::USUAL;
pub(crate) use header::is_header;
pub(super) use orders::Orders;
pub(crate) use reader::Hl7Reader;
