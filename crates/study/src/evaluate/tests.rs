use hemalens_lab::Table;
use hemalens_stats::calibration::sigmoid;
use ndarray::Array2;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::{
    Cohort, CohortOptions, FoldPredictions, HeldOut, Insights, ModelPredictions, Role, SELECTED, Split,
};

/// A cohort whose one feature is the true log odds of its label.
fn cohort(rows: usize) -> Cohort {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let cells = (0..rows).map(|_| {
        let log_odds: f64 = rng.random_range(-4.0..3.0);
        [log_odds.to_string(), u8::from(rng.random_bool(sigmoid(log_odds))).to_string()]
    });
    let table = Table::from_rows("cohort", &["signal", "label"], cells.collect::<Vec<_>>()).unwrap();
    Cohort::new(&table, &CohortOptions { target: "label".into(), ..CohortOptions::default() }).unwrap()
}

/// Evaluates the true probabilities beside a constant that differs from fold to fold.
fn results(cohort: &Cohort, splits: Vec<Split>) -> Results {
    let model = |name: &str, role, probability: &dyn Fn(&Split, usize) -> f64| {
        let fold = |split: &Split| {
            let p: Vec<f64> = split.test.iter().map(|&row| probability(split, row)).collect();
            FoldPredictions {
                probabilities: Array2::from_shape_fn((p.len(), 2), |(row, class)| {
                    [1.0 - p[row], p[row]][class]
                }),
                predicted: p.iter().map(|&p| u32::from(p >= 0.5)).collect(),
                threshold: Some(0.5),
                choice: String::new(),
            }
        };
        ModelPredictions { name: name.into(), role, folds: splits.iter().map(fold).collect() }
    };
    let models = vec![
        model(SELECTED, Role::Selected, &|_, row| sigmoid(cohort.x[[row, 0]])),
        model(CONSTANT, Role::Baseline, &|split, _| 0.4 + 0.001 * split.fold as f64),
    ];
    Results::new(cohort, &HeldOut { splits, models }, &Insights::default(), About::default())
}

fn fifths(rows: usize, places: impl Iterator<Item = (usize, usize, usize)>) -> Vec<Split> {
    places
        .map(|(repeat, fold, fifth)| Split { repeat, fold, test: (fifth..rows).step_by(5).collect() })
        .collect()
}

fn folds(rows: usize, repeats: usize) -> Vec<Split> {
    fifths(rows, (0..5 * repeats).map(|split| (split / 5 + 1, split % 5 + 1, split % 5)))
}

fn width(results: &Results, metric: Metric) -> f64 {
    metric.of(&results.selected().metrics).map(|interval| interval.high - interval.low).unwrap()
}

#[test]
fn repeats_do_not_narrow_intervals_or_sharpen_tests() {
    let cohort = cohort(400);
    let [once, often] = [1, 8].map(|repeats| results(&cohort, folds(400, repeats)));
    for &metric in once.selected().metrics.keys() {
        assert!((width(&once, metric) - width(&often, metric)).abs() < 1e-12, "{metric:?}");
    }
    let p = |results: &Results| results.models[1].selected_minus_this[&Metric::Specificity].p;
    assert!((p(&once) / p(&often) - 1.0).abs() < 1e-9);
    assert_eq!(once.selected().confusion, often.selected().confusion);
    assert_eq!(once.selected().curves.as_ref().unwrap().roc, often.selected().curves.as_ref().unwrap().roc);
}

#[test]
fn many_random_splits_are_as_sure_as_one_pass_over_the_cohort() {
    let cohort = cohort(2000);
    let splits = results(&cohort, fifths(2000, (0..50).map(|split| (split + 1, 1, split % 5))));
    let ratio = width(&splits, Metric::Auc) / width(&results(&cohort, folds(2000, 1)), Metric::Auc);
    assert!((0.97..1.03).contains(&ratio), "{ratio}");
}

#[test]
fn related_rows_widen_intervals() {
    let mut cohort = cohort(600);
    let alone = width(&results(&cohort, folds(600, 1)), Metric::Accuracy);
    // Families in which the model is either always right or always wrong.
    let is_right = |row: usize| (cohort.x[[row, 0]] >= 0.0) == (cohort.y[row] == 1);
    cohort.groups = Some((0..600).map(|row| 2 * (row as u32 / 20) + u32::from(is_right(row))).collect());
    assert!(width(&results(&cohort, folds(600, 1)), Metric::Accuracy) > 2.0 * alone);
}

#[test]
fn the_constant_baseline_ranks_nobody_and_has_no_precision() {
    let results = results(&cohort(200), folds(200, 1));
    let constant = &results.models[1].metrics;
    assert_eq!(Metric::Auc.of(constant).map(|auc| (auc.low, auc.high)), Some((0.5, 0.5)));
    assert_eq!((constant[&Metric::Precision], constant[&Metric::CalibrationSlope]), (None, None));
}

#[test]
fn a_cohort_without_cases_leaves_their_figures_undefined() {
    let mut cohort = cohort(100);
    cohort.y.fill(0);
    let results = results(&cohort, folds(100, 1));
    assert_eq!(
        [Metric::Auc, Metric::Sensitivity].map(|metric| metric.of(&results.selected().metrics)),
        [None; 2]
    );
    assert!(Metric::Specificity.of(&results.selected().metrics).is_some() && results.triage.is_none());
}

#[test]
fn results_read_back_from_json_and_do_not_grow_with_the_cohort() {
    let [small, large] = [2000, 20_000].map(|rows| {
        let results = results(&cohort(rows), folds(rows, 1));
        let json = serde_json::to_string(&results).unwrap();
        assert_eq!(serde_json::from_str::<Results>(&json).unwrap(), results);
        json.len()
    });
    assert!(large < small * 3 / 2, "{small} then {large} bytes");
}
