use hemalens_lab::Analyte::Mcv;
use serde_json::{Value, json};

use super::*;

fn observation(id: &str, patient: &str, loinc: &str, value: f64, unit: &str) -> Value {
    json!({
        "resourceType": "Observation", "id": id, "status": "final", "subject": {"reference": format!("Patient/{patient}")},
        "effectiveDateTime": "2026-03-02", "code": {"coding": [{"system": "http://loinc.org", "code": loinc}]},
        "valueQuantity": {"value": value, "unit": unit},
    })
}

fn resources(patient: &str, mcv: f64) -> [Value; 4] {
    let mut ferritin = observation("2", patient, "2276-4", 5.0, "ng/mL");
    ferritin["valueQuantity"]["comparator"] = "<".into();
    let report = json!({
        "resourceType": "DiagnosticReport", "id": format!("cbc-{patient}"), "status": "final",
        "subject": {"reference": format!("Patient/{patient}")},
        "result": [{"reference": "Observation/1"}, {"reference": "https://lab.example/fhir/Observation/2/_history/3"}],
    });
    let person =
        json!({"resourceType": "Patient", "id": patient, "gender": "female", "birthDate": "1999-03-02"});
    [report, observation("1", patient, "787-2", mcv, "fL"), ferritin, person]
}

fn bundle(resources: &[Value]) -> String {
    let entries: Vec<_> = resources.iter().map(|resource| json!({"resource": resource})).collect();
    format!("{:#}", json!({"resourceType": "Bundle", "entry": entries}))
}

fn lines(resources: &[Value]) -> String {
    resources.iter().map(|resource| format!("{resource}\n")).collect()
}

pub fn example() -> String {
    bundle(&resources("ann", 64.0))
}

#[test]
fn bundles_lines_and_bulk_exports_agree() {
    let all = resources("ann", 64.0);
    let sample = only(read(bundle(&all)));
    assert_eq!(
        (sample.id.as_str(), results(&sample).as_str(), sample.age_years),
        ("cbc-ann", "mcv=64 ferritin=<5", Some(27.0))
    );
    for files in [
        vec![lines(&all)],
        vec![json!(all).to_string()],
        vec![lines(&all[3..]), lines(&all[1..3]), lines(&all[..1])],
    ] {
        assert_eq!(only(read_all(&files)), sample);
    }
    assert_eq!(results(&only(read(lines(&all[1..])))), results(&sample));
}

#[test]
fn ids_that_two_bundles_share_do_not_mix_people() {
    for pack in [bundle, lines] {
        let samples = read_all(&[pack(&resources("ann", 64.0)), pack(&resources("bea", 88.0))]);
        assert_eq!(column(&samples, Mcv), [Some(64.0), Some(88.0)]);
    }
}

#[test]
fn contained_results_panels_and_components_are_followed() {
    let mut panel = observation("panel", "ann", "58410-2", 0.0, "");
    panel["hasMember"] = json!([{"reference": "#mcv"}, {"reference": "#panel"}]);
    panel["component"] = json!([{"code": {"text": "HbA2"}, "valueQuantity": {"value": 5.2, "code": "%"}}]);
    let contained = [panel, observation("mcv", "ann", "787-2", 64.0, "fL")];
    let report = json!({"resourceType": "DiagnosticReport", "id": "r", "contained": contained, "result": [{"reference": "#panel"}]});
    assert_eq!(results(&only(read(report.to_string()))), "mcv=64 hba2=5.2");
}

#[test]
fn a_later_version_corrects_or_withdraws() {
    for (status, value, expected) in [("corrected", 64.0, Some(64.0)), ("entered-in-error", 88.0, None)] {
        let mut later = observation("1", "ann", "787-2", value, "fL");
        later["status"] = status.into();
        let sample = only(read_all(&[bundle(&resources("ann", 88.0)), later.to_string()]));
        assert_eq!(sample.measured(Mcv), expected);
        assert_warns(&sample, "MCV 88 was");
    }
}

#[test]
fn a_damaged_line_is_reported_and_the_others_go_on() {
    let all = resources("ann", 64.0);
    let file = format!("{}{{\"resourceType\": \"Obs\n{}", lines(&all[..2]), lines(&all[3..]));
    let sample = only(read(&file));
    assert_eq!(results(&sample), "mcv=64");
    assert_warns(&sample, "missing or damaged");
    assert_has(&problems(&file), "line 3 is damaged");
    assert_has(&refusal(&example()[..200]), "the JSON is damaged");
    assert_has(&refusal("[{\"hb\": 11}]"), "not FHIR");
}

/// Ann's report, with a field set in one of its resources.
fn changed(at: usize, field: &str, value: Value) -> Sample {
    let mut all = resources("ann", 88.0);
    all[at][field] = value;
    only(read(bundle(&all)))
}

/// Ann's report, with these fields in one more resource about her.
fn beside(kind: &str, mut resource: Value) -> Sample {
    (resource["resourceType"], resource["subject"]) = (kind.into(), json!({"reference": "Patient/ann"}));
    only(read(lines(&resources("ann", 88.0)) + &resource.to_string()))
}

#[test]
fn every_kind_of_value_is_read() {
    let snomed = |code| json!({"coding": [{"system": "http://snomed.info/sct", "code": code}]});
    let cases = [
        ("6864-3", "valueCodeableConcept", snomed("10828004"), "hbs=present", ""),
        ("6864-3", "valueCodeableConcept", snomed("260385009"), "mcv=88 ferritin=<5", ""),
        ("6864-3", "valueBoolean", true.into(), "hbs=present", ""),
        ("4551-8", "valueRange", json!({"low": {"value": 5, "code": "%"}}), "hba2=>=5", ""),
        ("4551-8", "valueRange", json!({"low": {"value": 2}, "high": {"value": 6}}), "hba2=unreadable", ""),
        ("4625-0", "valueRatio", json!({"numerator": {"value": 0}}), "hbs=unreadable", ""),
        ("4576-5", "dataAbsentReason", json!({"coding": [{"code": "masked"}]}), "hbf=no result", "masked"),
        ("6864-3", "dataAbsentReason", json!({"text": "clotted"}), "", "masked"),
        ("12710-0", "valueAttachment", json!({}), "", "document"),
    ];
    for (code, field, value, shown, doubt) in cases {
        let sample = changed(1, "component", json!([{"code": {"coding": [{"code": code}]}, field: value}]));
        assert_has(&results(&sample), shown);
        assert_doubts(&sample, doubt);
    }
}

#[test]
fn modifiers_and_words_are_never_passed_over() {
    for at in [0, 1, 3] {
        assert_doubts(
            &changed(at, "modifierExtension", json!([{"url": "http://example.org/x"}])),
            "example.org/x",
        );
        assert_doubts(&changed(at, "implicitRules", "http://example.org/x".into()), "implicitRules");
    }
    assert_doubts(&changed(1, "focus", json!([{"reference": "Patient/fetus"}])), "focus");
    assert_doubts(&changed(1, "note", json!([{"text": "Known HbE trait"}])), "HbE trait");
    assert_doubts(&changed(0, "conclusion", "Known HbE trait".into()), "HbE trait");
    assert_doubts(&changed(0, "conclusionCode", json!([{"coding": [{"code": "16402000"}]}])), "sickle");
    assert_doubts(&changed(0, "conclusion", "Normal blood count".into()), "");
    assert!(changed(1, "status", "unknown".into()).preliminary);

    let condition = |code| json!({"code": {"coding": [{"code": code}]}});
    assert_doubts(&beside("Condition", condition("D56.3")), "thalassemia");
    assert_doubts(&beside("Condition", condition("J45.9")), "");
    let mut transfusion =
        json!({"code": {"text": "Transfusion of packed cells"}, "performedDateTime": "2026-02-10"});
    assert_eq!(format!("{:?}", beside("Procedure", transfusion.clone()).transfusion), "On(2026-02-10)");
    transfusion["status"] = "not-done".into();
    assert_eq!(beside("Procedure", transfusion).transfusion, Default::default());
    let elsewhere = json!({"resourceType": "Condition", "subject": {"reference": "Patient/ann"}, "code": {"text": "Sickle trait"}});
    assert_doubts(&only(read_all(&["patient,MCV\nann,88\n", &elsewhere.to_string()])), "Sickle trait");
}

#[test]
fn a_cut_line_holds_its_patient_and_no_other() {
    let whole =
        lines(&[observation("1", "bea", "787-2", 90.0, "fL"), observation("2", "ann", "787-2", 88.0, "fL")]);
    let last = observation("3", "ann", "4551-8", 5.5, "%").to_string();
    for end in 1..last.len() {
        let samples = read(format!("{whole}{}", &last[..end]));
        assert_doubts(&samples[0], "");
        assert_doubts(&samples[1], "is damaged");
    }
}

#[test]
fn each_observation_goes_by_its_own_specimen() {
    let mut all = Vec::from(resources("ann", 88.0));
    all[0]["specimen"] = json!([{"reference": "Specimen/u"}, {"reference": "Specimen/b"}]);
    all[2]["specimen"] = json!({"reference": "Specimen/u"});
    all.extend(
        [("u", "Urine"), ("b", "Blood")]
            .map(|(id, kind)| json!({"resourceType": "Specimen", "id": id, "type": {"text": kind}})),
    );
    assert_eq!(results(&only(read(bundle(&all)))), "mcv=88");
}
