//! Samples and their interpretation as HL7 ORU^R01 messages or a FHIR bundle, which read back the same.

mod fhir;
mod hl7;
mod lines;
mod numbers;
mod writer;

pub use lines::{Answer, Interpretation, Mark};
pub use writer::{MessageFormat, MessageWriter};
