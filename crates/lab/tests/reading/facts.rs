//! Facts of a person that stand apart from their results.

use hemalens_lab::Transfusion;

use super::*;

fn ages(samples: &[Sample]) -> Vec<Option<f64>> {
    samples.iter().map(|sample| sample.age_years).collect()
}

#[test]
fn a_row_without_results_tells_of_the_rows_with_its_id() {
    let samples = read("record_id,age,MCV\nA,0.5,\nA,,85\nA,,86\nB,,90\nB,41,\nC,22,\n");
    assert_eq!(ids(&samples), ["A", "A", "B", "C"]);
    assert_eq!(ages(&samples), [0.5, 0.5, 41.0, 22.0].map(Some));
}

#[test]
fn a_file_of_people_tells_of_each_count_on_its_day() {
    let counts = "patient,date,MCV\nP,2019-07-01,85\nP,2024-01-01,86\n";
    let samples = read_all(&[counts, "patient,dob,transfused\nP,2019-01-01,yes\n"]);
    assert_eq!(ages(&samples), [Some(0.497), Some(5.0)]);
    assert!(samples.iter().all(|sample| sample.transfusion == Transfusion::Undated));
}

#[test]
fn an_infants_age_that_is_not_joined_holds_whom_it_may_be_of() {
    let counts = "id,age,MCV\nA,,85\nB,30,85\n";
    let samples = read_all(&[counts, "patient,age\nP,0.4\n"]);
    assert_doubts(&samples[0], "an infant's age was joined to no results");
    assert_doubts(&samples[1], "");
    assert_doubts(&read_all(&[counts, "patient,age\nP,40\n"])[0], "");
    assert_doubts(&read_all(&[counts, "id,age\nB,0.4\n"])[1], "was not joined");
}
