//! The patients on whom the model and the record disagree. Either may be the one that is wrong.

use std::collections::HashMap;
use std::io;

use hemalens_table::{Cell, Kind, RowWriter, Schema, rounded};
use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::figures::grades_apart;
use super::shap::{Disagreement, SplitShap, strongest};
use crate::{Cohort, FoldPredictions, Split};

/// A patient is listed when at least this share of their held-out predictions differs from the record.
pub const AUDIT_SHARE: f64 = 0.2;
const SHOWN_REASONS: usize = 4;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AuditSummary {
    /// Patients in at least one test part.
    pub tested: usize,
    pub listed: usize,
    /// Listed patients for whom no prediction matched the record.
    pub unanimous: usize,
    /// Listed patients by recorded class, then by the other class predicted most often.
    pub flows: Vec<Vec<usize>>,
}

/// The rows of `audit.csv`, the firmest disagreement first.
#[derive(Debug, Clone, PartialEq)]
pub struct Audit {
    pub(super) summary: AuditSummary,
    pub(super) entries: Vec<Entry>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Entry {
    pub row: usize,
    pub id: Option<String>,
    pub recorded: String,
    pub predicted: String,
    pub grades_apart: Option<u32>,
    pub appearances: usize,
    pub disagreements: usize,
    pub p_recorded: f64,
    pub p_predicted: f64,
    pub reasons: String,
}

impl Entry {
    fn share(&self) -> f64 {
        self.disagreements as f64 / self.appearances as f64
    }
}

impl Audit {
    pub fn schema() -> Schema {
        Schema::default()
            .with(Kind::Count, ["row"])
            .with(Kind::Text, ["id", "recorded", "predicted"])
            .with(Kind::Count, ["grades_apart", "appearances", "disagreements"])
            .with(Kind::Number, ["share", "p_recorded", "p_predicted"])
            .with(Kind::Prose, ["reasons"])
    }

    pub(super) fn new(
        cohort: &Cohort,
        splits: &[Split],
        folds: &[FoldPredictions],
        shap: &[Option<SplitShap>],
    ) -> Self {
        let classes = cohort.classes.count();
        let mut votes = Array2::<usize>::zeros((cohort.len(), classes));
        let mut probabilities = Array2::<f64>::zeros((cohort.len(), classes));
        for (split, fold) in splits.iter().zip(folds) {
            for ((&row, &predicted), held_out) in
                split.test.iter().zip(&fold.predicted).zip(fold.probabilities.rows())
            {
                votes[[row, predicted as usize]] += 1;
                probabilities.row_mut(row).scaled_add(1.0, &held_out);
            }
        }
        let mut explained: HashMap<(usize, usize), Vec<&Disagreement>> = HashMap::new();
        for found in shap.iter().flatten().flat_map(|split| &split.disagreements) {
            explained.entry((found.row, found.predicted as usize)).or_default().push(found);
        }

        let mut summary =
            AuditSummary { tested: 0, listed: 0, unanimous: 0, flows: vec![vec![0; classes]; classes] };
        let mut entries = Vec::new();
        for (row, votes) in votes.rows().into_iter().enumerate().filter(|(_, votes)| votes.sum() > 0) {
            let (recorded, appearances) = (cohort.y[row] as usize, votes.sum());
            let disagreements = appearances - votes[recorded];
            summary.tested += 1;
            let others = (0..classes).filter(|&class| class != recorded);
            let support = |class: usize| (votes[class], probabilities[[row, class]]);
            let likeliest =
                others.reduce(|best, class| if support(class) > support(best) { class } else { best });
            let Some(predicted) =
                likeliest.filter(|_| disagreements as f64 / appearances as f64 >= AUDIT_SHARE)
            else {
                continue;
            };
            summary.listed += 1;
            summary.unanimous += usize::from(disagreements == appearances);
            summary.flows[recorded][predicted] += 1;
            entries.push(Entry {
                row: cohort.rows[row],
                id: cohort.ids.as_ref().map(|ids| ids[row].clone()),
                recorded: cohort.classes.names[recorded].clone(),
                predicted: cohort.classes.names[predicted].clone(),
                grades_apart: grades_apart(recorded as u32, predicted as u32, &cohort.classes),
                appearances,
                disagreements,
                p_recorded: probabilities[[row, recorded]] / appearances as f64,
                p_predicted: probabilities[[row, predicted]] / appearances as f64,
                reasons: explained
                    .get(&(row, predicted))
                    .map(|each| reasons(cohort, row, each))
                    .unwrap_or_default(),
            });
        }
        entries.sort_by(|a, b| b.share().total_cmp(&a.share()).then(a.p_recorded.total_cmp(&b.p_recorded)));
        Self { summary, entries }
    }

    /// Writes the rows, under [`Self::schema`].
    pub fn write(&self, out: &mut dyn RowWriter) -> io::Result<()> {
        out.extend(&mut self.entries.iter().map(|entry| {
            vec![
                Cell::from(entry.row),
                entry.id.as_deref().into(),
                entry.recorded.as_str().into(),
                entry.predicted.as_str().into(),
                entry.grades_apart.map(f64::from).into(),
                entry.appearances.into(),
                entry.disagreements.into(),
                rounded(entry.share(), 3).into(),
                rounded(entry.p_recorded, 4).into(),
                rounded(entry.p_predicted, 4).into(),
                entry.reasons.as_str().into(),
            ]
        }))
    }
}

/// The features that favored the predicted class most, on average over the splits that chose it.
fn reasons(cohort: &Cohort, row: usize, by_split: &[&Disagreement]) -> String {
    let mut pushes = vec![0.0; cohort.features.len()];
    for &(feature, push) in by_split.iter().flat_map(|found| &found.reasons) {
        pushes[feature] += push / by_split.len() as f64;
    }
    let spans = cohort.spans();
    let reasons = strongest(pushes.into_iter(), SHOWN_REASONS).into_iter();
    let reason = |(index, push): (usize, f64)| {
        reason(&cohort.features[index], &cohort.row(row)[spans[index].clone()], push)
    };
    reasons.map(reason).collect::<Vec<_>>().join("; ")
}

/// As in `apl_index = 2 (+0.41)`, from a feature's columns of a row and its effect on a probability.
pub fn reason(feature: &crate::Feature, encoded: &[f64], effect: f64) -> String {
    match feature.text(encoded) {
        value if value.is_empty() => format!("{} is blank ({effect:+.2})", feature.label()),
        value => format!("{} = {value} ({effect:+.2})", feature.label()),
    }
}
