//! What one order, diagnosis or visit may do to a patient's other results.

use serde_json::json;

use super::*;

fn order(sample: &str, service: &str, status: &str, observations: &[&str]) -> String {
    oru("P", &format!("{sample}|{service}{}{status}", "|".repeat(21)), observations)
}

fn count() -> String {
    order("A", "FBC", "F", &["MCV 91 fL F"])
}

#[test]
fn only_its_own_correction_replaces_an_abnormal_result() {
    let both = |first: &str, sample, service, second: &str| {
        only(read(count() + &order("B", "ONE", "F", &[first]) + &order(sample, service, "F", &[second])))
    };
    for (sample, service, status) in
        [("C", "ONE", "F"), ("C", "ONE", "C"), ("B", "ONE", "F"), ("B", "TWO", "C")]
    {
        let found = both("HbS positive  F", sample, service, &format!("HbS negative  {status}"));
        assert_eq!(results(&found), "mcv=91 hbs=present");
        assert_doubts(&found, "neither corrects the other");
    }
    assert_doubts(&both("HbS negative  F", "B", "ONE", "HbS positive  F"), "neither corrects");
    assert_doubts(&both("HbA2 5.1 % F", "B", "ONE", "HbA2 2.4 % F"), "5.1 and as 2.4");
    assert_doubts(&both("HbA2 5.1 % P", "C", "ONE", "HbA2 2.4 % F"), "5.1 and as 2.4");
    assert_doubts(&both("HbA2 5.1 % P", "B", "ONE", "HbA2 2.4 % F"), "");
    let corrected = both("HbS positive  F", "B", "ONE", "HbS negative  C");
    assert_eq!((results(&corrected).as_str(), doubted(&corrected).as_str()), ("mcv=91 hbs=0", ""));
}

#[test]
fn a_cancellation_withdraws_only_its_own_order() {
    let analysis = order("A", "HPLC", "F", &["HbS 37 % F"]);
    for sample in ["A", "B"] {
        for cancelled in [order(sample, "ESR", "X", &[]), order(sample, "SICKLE", "X", &["HbS  % X"])] {
            let found = only(read(count() + &analysis + &cancelled));
            assert_eq!(results(&found), "mcv=91 hbs=37");
            assert!(!warnings(&found).contains("withdrawn"));
        }
    }
    assert_eq!(
        results(&only(read(count() + &analysis + &order("A", "HPLC", "X", &[])))),
        "mcv=91 hbs=no result"
    );
}

#[test]
fn a_value_may_name_the_test() {
    let sent = |test: &str, result: &str| {
        let values = format!("OBX|1|ST|T^Test name||{test}||||||F\rOBX|2|ST|R^Result||{result}||||||F\r");
        only(read(count() + &order("B", "REF^Referral", "F", &[]) + &values))
    };
    for test in ["Beta globin sequencing", "Hemoglobin electrophoresis"] {
        ["Abnormal", "Report to follow", ""]
            .iter()
            .for_each(|result| assert_doubts(&sent(test, result), test));
    }
    assert_doubts(&sent("Hemoglobin electrophoresis", "Normal"), "");
    assert_doubts(&sent("Celiac antibodies", "Abnormal"), "");
}

#[test]
fn a_ward_a_specimen_and_a_diagnosis_hold_only_if_they_bear() {
    let with = |segment: &str| only(read(count().replace("OBR", &format!("{segment}\rOBR"))));
    for newborn in ["PV1|1|I|SCBU^2", "PV1|1|I|W4|N", "SPM|1|A||CBLD"] {
        assert_doubts(&with(newborn), "a newborn's");
    }
    for other in ["PV1|1|O|W4|R", "DG1|1||M54.50^Lumbago, unspecified^I10", "DG1|1||564.1^Irritable colon^I9"]
    {
        assert_doubts(&with(other), "");
    }
    for diagnosis in
        ["D56.3^Zorbosis^I10", "M54.50^Lumbago, transfused^I10", "M54^Zorbosis^L", "D58.8^Zorbosis^I10"]
    {
        assert!(with(&format!("DG1|1||{diagnosis}")).doubts.any(), "{diagnosis}");
    }
}

#[test]
fn drugs_visits_and_conditions_are_history() {
    let with = |mut resource: serde_json::Value| {
        resource["subject"] = json!({"reference": "Patient/ann"});
        only(read_all(&[fhir::example(), resource.to_string()]))
    };
    let given = |drug| {
        let drug = json!({"text": drug});
        with(json!({"resourceType": "MedicationAdministration", "medicationCodeableConcept": drug}))
            .transfusion
    };
    assert_eq!(given("Red blood cells, leukoreduced"), hemalens_lab::Transfusion::Undated);
    assert_eq!(given("Folic acid"), hemalens_lab::Transfusion::No);
    let visit =
        |reason| with(json!({"resourceType": "Encounter", "type": [{}], "reasonCode": [{"text": reason}]}));
    assert_doubts(&visit("HbE trait"), "HbE trait");
    assert_doubts(&visit("Sprained ankle"), "");
    let code =
        json!({"system": "http://snomed.info/sct", "code": "37796009", "display": "Migraine (disorder)"});
    assert_doubts(&with(json!({"resourceType": "Condition", "code": {"coding": [code]}})), "");
}
