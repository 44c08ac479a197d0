//! The library as the server and Python call it.

use std::sync::Mutex;
use std::sync::atomic::Ordering;

use hemalens_lab::{Analyte, Sample, Table};
use hemalens_study::{
    Baselines, CohortOptions, Control, Error, ModelFile, Progress, Recipe, Study, StudyOptions,
};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

const SAVED_RECIPE: &str = include_str!("saved/recipe-1.toml");
const SAVED_MODEL: &str = include_str!("saved/model-1.json");
const SAVED_SCORE: f64 = 0.916_350_983_613_802_5;

fn study() -> Study {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let rows = (0..150).map(|row| {
        let carrier = row % 3 == 0;
        let mcv = rng.random_range(60.0..85.0) + if carrier { 0.0 } else { 12.0 };
        let rbc: f64 = rng.random_range(4.0..6.0);
        [format!("{rbc:.2}"), format!("{:.1}", mcv * rbc * 0.033), format!("{mcv:.1}"), carrier.to_string()]
    });
    let table = Table::from_rows("counts", &["RBC", "HGB", "MCV", "carrier"], rows).unwrap();
    let cohort = CohortOptions { target: "carrier".into(), ..CohortOptions::default() };
    let recipe = Recipe::from_toml(SAVED_RECIPE).unwrap();
    let baselines = Baselines { low_mch: 27.0, low_mcv: 80.0, formulas: Vec::new() };
    Study::new(&table, &StudyOptions { cohort, recipe, ..StudyOptions::new(baselines) }).unwrap()
}

fn count(rbc: f64, hb: f64, mcv: f64) -> Sample {
    Sample::default().with(Analyte::Rbc, rbc).with(Analyte::Hb, hb).with(Analyte::Mcv, mcv)
}

#[test]
fn a_study_in_memory_reports_progress_and_its_model_survives_saving() {
    let events = Mutex::new(Vec::new());
    let listen = |event: Progress| events.lock().unwrap().push(event);
    let outcome = study().run(&Control { progress: Some(&listen), ..Control::default() }, None).unwrap();
    let last = *events.lock().unwrap().last().unwrap();
    assert_eq!((last.splits_done, last.splits, last.share), (6, 6, 1.0));

    let model = outcome.model.unwrap();
    assert_eq!(ModelFile::from_json(model.to_json().as_bytes()).unwrap(), model);
    assert!(
        model
            .background
            .iter()
            .all(|made| (0..outcome.cohort.len()).all(|row| made != outcome.cohort.row(row)))
    );
    let as_run = &outcome.results.about.recipe;
    assert_eq!(Recipe::from_toml(as_run).unwrap(), Recipe::from_toml(SAVED_RECIPE).unwrap());
}

#[test]
fn a_study_can_be_cancelled_midway() {
    let cancel = Control::default().cancel;
    let listen = |event: Progress| cancel.store(event.splits_done > 0, Ordering::Relaxed);
    let outcome = study().run(&Control { progress: Some(&listen), cancel: cancel.clone() }, None);
    assert!(matches!(outcome, Err(Error::Cancelled)));
}

#[test]
fn a_model_of_format_1_predicts_as_when_it_was_saved() {
    let model = ModelFile::from_json(SAVED_MODEL.as_bytes()).unwrap();
    let by_hematocrit =
        Sample::default().with(Analyte::Rbc, 5.0).with(Analyte::Hb, 11.0).with(Analyte::Hct, 34.0);
    let without_mcv = Sample::default().with(Analyte::Rbc, 5.0).with(Analyte::Hb, 11.0);
    let scores = model.probabilities(&[count(5.0, 11.0, 68.0), by_hematocrit, without_mcv]).unwrap();
    assert!((scores[0].unwrap() - SAVED_SCORE).abs() < 1e-9, "{scores:?}");
    assert_eq!(scores[1..], [scores[0], None]);
}

/// The JSON pointer of every value in a document.
fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter().zip(0..).for_each(|(item, i)| pointers(item, format!("{at}/{i}"), all))
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(key, item)| pointers(item, format!("{at}/{key}"), all))
        }
        _ => {}
    }
    all.push(at);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_damaged_model_is_refused_or_scores_without_a_panic(place: prop::sample::Index, damage in 0..7usize) {
        let mut file: Value = serde_json::from_str(SAVED_MODEL).unwrap();
        let mut all = Vec::new();
        pointers(&file, String::new(), &mut all);
        let replacement = ["null", "0", "-1", "4000000000", "1e300", "[]", "\"x\""][damage];
        *file.pointer_mut(place.get::<String>(&all)).unwrap() = serde_json::from_str(replacement).unwrap();
        if let Ok(model) = ModelFile::from_json(file.to_string().as_bytes())
            && let Ok(scores) = model.probabilities(&[count(5.0, 11.0, 68.0)])
        {
            prop_assert!(scores.iter().flatten().all(|score| (0.0..=1.0).contains(score)), "{scores:?}");
        }
    }
}
