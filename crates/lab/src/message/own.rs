//! The codes of our own answers, which writing and reading share.

/// The coding system of our interpretations in HL7, and in FHIR. They are not read back as results.
pub(super) const HL7_INTERPRETATIONS: &str = "99HEMALENS";
pub(super) const FHIR_INTERPRETATIONS: &str = "urn:hemalens:interpretation";
pub(super) const FHIR_CODES: &str = "urn:hemalens:code";

/// The code and name of what we report.
pub(super) const SERVICE: (&str, &str) = ("thalassemia-screen", "Thalassemia carrier screening");
/// The interpretation that holds the doubts.
pub(super) const DOUBTS: &str = "doubts";
/// The interpretation that says that the values were final, and that only our answer is not.
pub(super) const FINAL_VALUES: &str = "final_values";
/// Those that say that a hemoglobin pattern was reported, and that it had no HbA.
pub(super) const PATTERN: &str = "pattern_reported";
pub(super) const NO_HBA: &str = "pattern_without_hba";

/// FHIR has no time without a zone, so this extension of the date holds it.
pub(super) const ORIGINAL_TEXT: &str = "http://hl7.org/fhir/StructureDefinition/originalText";
/// Extensions that stored answers may have.
pub(super) const LOCAL_TIME: &str = "urn:hemalens:collected-local-time";
pub(super) const CONTROL_RUN: &str = "urn:hemalens:control-run";
/// The security label of test data.
pub(super) const TEST_DATA: &str = "HTEST";

/// SNOMED CT's codes.
pub(super) const PRESENT: (&str, &str) = ("52101004", "Present");
pub(super) const ABSENT: (&str, &str) = ("2667000", "Absent");
/// The coding systems of specimens, as HL7 and FHIR name them.
pub(super) const SYSTEMS: [(&str, &str); 2] =
    [("SCT", SNOMED), ("HL70487", "http://terminology.hl7.org/CodeSystem/v2-0487")];
pub(super) const SNOMED: &str = "http://snomed.info/sct";
