//! Samples and their interpretation as HL7 ORU^R01 messages or a FHIR bundle, which read back the same.

mod fhir;
mod hl7;
mod lines;
mod writer;

pub use lines::Interpretation;
pub use writer::{MessageFormat, MessageWriter};
