//! ROC, precision–recall, calibration and decision curves, thinned to what a plot can show.

use hemalens_stats::{Confusion, Interval, Ranking, calibration, wilson};
use hemalens_table::rounded;
use serde::{Deserialize, Serialize};

use super::metric::AgainstRest;

/// How far a curve moves, along both axes together, before it gets another point.
const RESOLUTION: f64 = 0.008;

/// From the predictions of all repeats together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curves {
    /// False positive rate and sensitivity.
    pub roc: Vec<(f64, f64)>,
    /// Sensitivity and precision.
    pub precision_recall: Vec<(f64, f64)>,
    pub calibration: Vec<CalibrationPoint>,
    /// The risk at which one would act, and the net benefit of acting on the model there.
    pub decision: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CalibrationPoint {
    pub rows: usize,
    pub predicted: f64,
    pub observed: Interval,
}

impl Curves {
    /// `appearances` is how often a row is among the predictions, on average. `None` without both outcomes.
    pub(super) fn new(rows: &AgainstRest, appearances: f64) -> Option<Self> {
        if !rows.truth.contains(&true) || !rows.truth.contains(&false) {
            return None;
        }
        let ranking = rows.ranking();
        let outcomes = || ranking.cutoffs().map(|cutoff| cutoff.confusion);
        let roc = outcomes().filter_map(|counts| Some((1.0 - counts.specificity()?, counts.sensitivity()?)));
        // Steps, as the average precision counts them: a straight line would flatter a tied score.
        let precision_recall = outcomes()
            .filter_map(|counts| Some((counts.sensitivity()?, counts.precision()?)))
            .scan(0.0, |before, (recall, precision)| {
                Some([(std::mem::replace(before, recall), precision), (recall, precision)])
            })
            .flatten();
        let people = rows.truth.len() as f64 / appearances;
        let least_rows = (people / 100.0).clamp(10.0, 25.0) * appearances;
        let calibration =
            calibration::bins(&rows.truth, &rows.probability, least_rows).into_iter().filter_map(|bin| {
                Some(CalibrationPoint {
                    rows: (bin.rows / appearances).round() as usize,
                    predicted: bin.expected / bin.rows,
                    observed: wilson(bin.observed / appearances, bin.rows / appearances)?,
                })
            });
        Some(Self {
            roc: thin([(0.0, 0.0)].into_iter().chain(roc)),
            precision_recall: thin(precision_recall),
            calibration: calibration.collect(),
            decision: decision_curve(ranking, rows.truth.len()),
        })
    }
}

/// Keeps the ends, both sides of every long step, and enough points between.
fn thin(points: impl Iterator<Item = (f64, f64)>) -> Vec<(f64, f64)> {
    let is_far = |a: &(f64, f64), b: &(f64, f64)| (a.0 - b.0).abs() + (a.1 - b.1).abs() >= RESOLUTION;
    let (mut points, mut kept) = (points.peekable(), Vec::<(f64, f64)>::new());
    while let Some(point) = points.next() {
        if kept.last().is_none_or(|last| is_far(last, &point))
            || points.peek().is_none_or(|next| is_far(&point, next))
        {
            kept.push((rounded(point.0, 5), rounded(point.1, 5)));
        }
    }
    kept.dedup();
    kept
}

fn decision_curve(ranking: &Ranking, rows: usize) -> Vec<(f64, f64)> {
    let mut cutoffs = ranking.cutoffs().peekable();
    let mut counts = Confusion { true_negatives: rows as f64, ..Confusion::default() };
    let mut curve = Vec::new();
    for risk in (1..100).rev().map(|percent| f64::from(percent) / 100.0) {
        while let Some(cutoff) = cutoffs.next_if(|cutoff| cutoff.threshold >= risk) {
            counts = cutoff.confusion;
        }
        curve.extend(counts.net_benefit(risk).map(|benefit| (risk, rounded(benefit, 6))));
    }
    curve.reverse();
    curve
}
