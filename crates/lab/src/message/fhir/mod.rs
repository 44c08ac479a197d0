//! FHIR R4 in JSON. A DiagnosticReport is one report; Observations that none refers to are grouped by
//! patient, specimen and time.

mod records;
mod resource;
mod store;

pub(crate) use store::Store;

/// The code system of our own interpretations, which are not read back as results.
pub(super) const INTERPRETATIONS: &str = "urn:hemalens:interpretation";
pub(super) const LOCAL_CODES: &str = "urn:hemalens:code";
/// FHIR has no time without a zone, and no mark for a control run.
pub(super) const LOCAL_TIME: &str = "urn:hemalens:collected-local-time";
pub(super) const CONTROL_RUN: &str = "urn:hemalens:control-run";
