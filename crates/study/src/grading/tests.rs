use hemalens_lab::Table;
use hemalens_learn::trees::Link;
use ndarray::{Array1, Array2};

use super::shap::Stages;
use super::*;
use crate::{Cohort, CohortOptions, FoldPredictions, HeldOut, ModelPredictions, Role, Split};

/// Grades a, b and c, and x outside the order.
const LABELS: [&str; 6] = ["a", "b", "b", "c", "c", "x"];

fn graded(predictions: &[[u32; 6]]) -> (Grading, Audit) {
    let columns = [("size", ["1.5", "2.5", "2.7", "4.1", "3.9", "9.2"]), ("grade", LABELS)];
    let table = Table::from_columns("test", columns.map(|(name, cells)| (name.to_owned(), cells))).unwrap();
    let order = ["a", "b", "c"].map(String::from).into();
    let cohort =
        Cohort::new(&table, &CohortOptions { target: "grade".into(), order, ..Default::default() }).unwrap();
    let fold = |predicted: &[u32; 6]| FoldPredictions {
        probabilities: Array2::from_shape_fn((6, 4), |(row, class)| {
            f64::from(predicted[row] as usize == class)
        }),
        predicted: predicted.into(),
        threshold: None,
        choice: String::new(),
    };
    let held_out = HeldOut {
        splits: (1..=predictions.len())
            .map(|repeat| Split { repeat, fold: 1, test: (0..6).collect() })
            .collect(),
        models: vec![ModelPredictions {
            name: "selected".into(),
            role: Role::Selected,
            folds: predictions.iter().map(fold).collect(),
        }],
    };
    Grading::of(&cohort, &held_out, &[]).unwrap()
}

fn sensitivities(agreement: &Agreement) -> Vec<f64> {
    agreement.by_class.iter().map(|class| class.sensitivity.unwrap().mean).collect()
}

#[test]
fn one_grade_is_forgiven_only_inside_the_order() {
    let (grading, _) = graded(&[[2, 0, 1, 1, 3, 2]]);
    assert_eq!(sensitivities(&grading.model.exact), [0.0, 0.5, 0.0, 0.0]);
    assert_eq!(sensitivities(&grading.model.within_one), [0.0, 1.0, 0.5, 0.0]);
    assert_eq!(grading.model.mae.unwrap().mean, (2.0 + 1.0 + 0.0 + 1.0) / 4.0);
    assert_eq!(grading.constant_class, "b");
    assert_eq!(grading.constant.within_one.mean.sensitivity.unwrap().mean, 0.75);
    assert_eq!(grading.constant.exact.by_class[0].precision, None);
    assert_eq!(grading.confusion_sd, None);
}

#[test]
fn the_audit_lists_from_one_disagreement_in_five() {
    let (right, wrong) = ([0, 1, 1, 2, 2, 1], [0, 3, 1, 2, 2, 1]);
    let (grading, audit) = graded(&[wrong, right, right, right, right]);
    let listed: Vec<_> = audit
        .entries
        .iter()
        .map(|entry| (entry.row, entry.predicted.as_str(), entry.disagreements))
        .collect();
    assert_eq!(listed, [(6, "b", 5), (2, "x", 1)]);
    assert_eq!((grading.audit.unanimous, grading.audit.flows[1][3], grading.audit.flows[3][1]), (1, 1, 1));
    assert_eq!(grading.confusion_mean[1], [0.0, 1.8, 0.0, 0.2]);
    assert_eq!(graded(&[wrong, right, right, right, right, right]).0.audit.listed, 1);
}

#[test]
fn values_in_probability_add_up_to_each_stages_change() {
    for (classes, base, scores) in [
        (3, vec![1.0, -1.0], vec![3.0, 0.5]),
        (4, vec![-2.0, 1.0, -1.0], vec![4.0, 1.0, -3.0]),
        (5, vec![1.0, -1.0, -2.0, 1.0, -1.0], vec![-2.0, 3.0, 0.0, 0.0, -3.0]),
    ] {
        let by_stage = |scores: &[f64]| {
            let (gate, thresholds) = scores.split_at(scores.len() - 2);
            let (mut first, mut second) =
                (vec![0.0; if classes > 3 { classes - 2 } else { 0 }], vec![0.0; 3]);
            if !gate.is_empty() {
                Link::Logit.probabilities(gate, &mut first);
            }
            Link::Ordinal { ordered: 3 }.probabilities(thresholds, &mut second);
            Array1::from([first, second].concat())
        };
        let moved = Array1::from(scores.clone()) - Array1::from(base.clone());
        let error = moved.dot(&Stages::new(classes, 3).slopes(&base, &scores))
            - (by_stage(&scores) - by_stage(&base));
        assert!(error.iter().all(|error| error.abs() < 1e-4), "{classes} classes: {error}");
    }
}
