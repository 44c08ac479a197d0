//! FHIR R4 in JSON. A DiagnosticReport is one report; Observations that none refers to are grouped by
//! patient, specimen and time.

mod history;
mod medication;
mod observation;
mod records;
mod report;
mod resource;
mod store;

pub(crate) use store::Store;
