//! What a model file keeps of its training rows: ranges and averages, never a patient's own values.

use hemalens_stats::summary::mean;
use hemalens_table::rounded;
use ndarray::ArrayView2;

use crate::evaluate::Results;
use crate::{Cohort, Feature, Figure, Kind};

const MOST_BACKGROUND_ROWS: usize = 16;
const LEAST_ROWS_AVERAGED: usize = 10;

/// The selected model's held-out figures, for its card.
pub(crate) fn figures(results: &Results) -> Vec<Figure> {
    let figure = |(metric, measured): (_, &Option<crate::evaluate::Measured>)| {
        let (name, found) = (serde_json::to_value(metric).ok()?.as_str()?.to_owned(), (*measured)?.interval);
        let [value, low, high] = [found.value, found.low, found.high].map(|figure| rounded(figure, 4));
        let interval = (low.is_finite() && high.is_finite()).then_some([low, high]);
        value.is_finite().then_some(Figure { name, value, interval })
    };
    results.selected().metrics.iter().filter_map(figure).collect()
}

/// The features, with the range of each number.
pub(crate) fn with_ranges(cohort: &Cohort) -> Vec<Feature> {
    let ranged = |(feature, span): (&Feature, std::ops::Range<usize>)| {
        let values = cohort.x.column(span.start);
        let low = values.iter().copied().fold(f64::INFINITY, f64::min);
        let high = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        Feature { range: (feature.is_number() && low <= high).then(|| outward(low, high)), ..feature.clone() }
    };
    cohort.features.iter().zip(cohort.spans()).map(ranged).collect()
}

/// Rounds to a power of ten that is between a hundredth and a tenth of the range.
fn outward(low: f64, high: f64) -> [f64; 2] {
    let extent = if high > low { high - low } else { high.abs().max(1.0) };
    let step = 10f64.powf((extent / 10.0).log10().floor().max(-9.0));
    [(low / step).floor(), (high / step).ceil()].map(|steps| rounded(steps * step, 9))
}

/// The averages of equal strata of the cohort, from the lowest risk to the highest. They keep the features'
/// correlations, and their mean prediction is near the cohort's.
pub(crate) fn background(cohort: &Cohort, probabilities: ArrayView2<f64>) -> Vec<Vec<f64>> {
    let expected_class = |row| probabilities.row(row).iter().enumerate().map(|(k, p)| k as f64 * p).sum();
    let risks: Vec<f64> = (0..cohort.len()).map(expected_class).collect();
    let mut rows: Vec<usize> = (0..cohort.len()).collect();
    rows.sort_by(|&a, &b| risks[a].total_cmp(&risks[b]));
    let strata = (rows.len() / LEAST_ROWS_AVERAGED).clamp(1, MOST_BACKGROUND_ROWS);

    let average = |rows: &[usize], column: usize| {
        let values = rows.iter().map(|&row| cohort.x[[row, column]]).filter(|value| !value.is_nan());
        let values: Vec<f64> = values.collect();
        mean(&values).filter(|_| values.len() >= LEAST_ROWS_AVERAGED.min(rows.len()))
    };
    let overall: Vec<f64> =
        (0..cohort.x.ncols()).map(|column| average(&rows, column).unwrap_or(0.0)).collect();
    let typical = |stratum: usize| {
        let rows = &rows[stratum * rows.len() / strata..(stratum + 1) * rows.len() / strata];
        let mut row: Vec<f64> =
            overall.iter().enumerate().map(|(column, &all)| average(rows, column).unwrap_or(all)).collect();
        // Always taking the commonest level would leave the others out of the background.
        let draw = (0.5 + stratum as f64 * 0.618_034).fract();
        for (feature, span) in cohort.features.iter().zip(cohort.spans()) {
            make_possible(feature, &mut row[span], draw);
        }
        row
    };
    (0..strata).map(typical).collect()
}

/// Turns a feature's averages into values that a row could have. `draw`, from 0 to 1, picks among levels.
fn make_possible(feature: &Feature, averages: &mut [f64], draw: f64) {
    match feature.kind {
        Kind::Category { .. } => {
            let mut below = 0.0;
            for share in averages {
                let above = below + *share;
                (*share, below) = (f64::from((below..above).contains(&draw)), above);
            }
        }
        _ if feature.is_number() => averages[0] = format!("{:.3e}", averages[0]).parse().unwrap_or(0.0),
        _ => averages.iter_mut().for_each(|share| *share = (*share + draw).floor()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_are_rounded_outward() {
        assert_eq!(outward(52.37, 121.4), [52.0, 122.0]);
        assert_eq!(outward(1.234, 7.891), [1.2, 7.9]);
        assert_eq!(outward(-0.0123, 0.0456), [-0.013, 0.046]);
    }
}
