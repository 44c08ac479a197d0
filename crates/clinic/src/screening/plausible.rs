//! Values that cannot all be true. A slipped decimal must not pass for a normal count.

use hemalens_lab::Analyte::{self, Hb, Hba2, Hct, Mch, Mchc, Mcv, Rbc};
use hemalens_lab::{Doubts, Panel, Sample, Unusable};
use hemalens_table::rounded;
use hemalens_wording::message;

use super::caution::Caution;
use super::red_cells::age_of;
use super::rules::Rules;

/// Red cells hold no more, so above these they have clumped, or an entry is wrong.
const MOST_MCHC: f64 = 38.0;
const MOST_MCH: f64 = 45.0;
/// Indices that differ by this share of the smaller are in doubt, wherever they lie.
const GROSS_DISAGREEMENT: f64 = 0.25;
/// A tenth of a carrier's HbA2 is under this, and an adult's own hardly ever is.
const LEAST_HBA2: f64 = 1.0;

#[inline]
pub(super) fn find(sample: &Sample, rules: &Rules, cautions: &[Caution], doubts: &mut Doubts) {
    if !cautions.is_empty()
        || !sample.is_all_measured()
        || sample.measured(Mch).is_none_or(|mch| mch > MOST_MCH)
    {
        judge_count(sample, rules, cautions, doubts);
    }
    if !sample.is_all_measured() {
        let is_awaited =
            |it: &Analyte| it.panel() == Panel::Fraction && sample.unusable(*it) == Some(Unusable::NoResult);
        doubts.extend(
            sample
                .reported()
                .iter()
                .find(is_awaited)
                .map(|analyte| message!(doubt.awaited_fraction, analyte)),
        );
    }
    if sample.reported().contains(Hba2) && age_of(sample) >= 1.0 {
        judge_hba2(sample, doubts);
    }
}

fn judge_count(sample: &Sample, rules: &Rules, cautions: &[Caution], doubts: &mut Doubts) {
    let is_known = |analyte| sample.reading(analyte).is_some() || sample.derived(analyte).is_some();
    let sources = [(Hb, &[Hb][..]), (Mcv, &[Mcv, Hct]), (Mch, &[Mch, Rbc, Hb, Mchc])];
    let unsettled = sources.into_iter().filter(|(index, _)| !is_known(*index)).flat_map(|(_, from)| from);
    for &analyte in unsettled.filter(|analyte| sample.unusable(**analyte).is_some()) {
        doubts.raise(message!(doubt.unusable_index, analyte));
    }
    let limits = rules.index_limits(sample);
    for caution in cautions {
        let &Caution::Disagreement { analyte, implied } = caution else { continue };
        let measured = sample.measured(analyte).unwrap_or(implied);
        let is_gross = (measured - implied).abs() > GROSS_DISAGREEMENT * measured.min(implied);
        let limit =
            limits.and_then(|(mcv, mch)| [(Mcv, mcv), (Mch, mch)].into_iter().find(|it| it.0 == analyte));
        let would_be_low = limit.is_some_and(|(_, limit)| implied < limit && limit <= measured);
        if is_gross || (would_be_low && !(analyte == Mch && is_mch_borne_out(sample, rules))) {
            doubts.raise(message!(doubt.disagreement, analyte, implied = rounded(implied, 1)));
        }
    }
    for analyte in [Mcv, Mch].into_iter().filter(|analyte| !is_known(*analyte)) {
        doubts.extend(
            sample.implied(analyte).map(|it| message!(doubt.disagreement, analyte, implied = rounded(it, 1))),
        );
    }
    let above = |(analyte, most): (Analyte, f64)| {
        Some((
            analyte,
            sample.measured(analyte).or_else(|| sample.implied(analyte)).filter(|value| *value > most)?,
        ))
    };
    if let Some((analyte, value)) =
        [(Mchc, MOST_MCHC), (Mch, MOST_MCH)].into_iter().find_map(above).filter(|_| !doubts.any())
    {
        doubts.raise(message!(doubt.agglutinins, analyte, value = rounded(value, 1)));
    }
}

/// Whether MCV and MCHC give the same MCH, so that the fault lies in Hb or RBC.
fn is_mch_borne_out(sample: &Sample, rules: &Rules) -> bool {
    let [mch, mcv, mchc] = [Mch, Mcv, Mchc].map(|analyte| sample.measured(analyte).unwrap_or(f64::NAN));
    (mcv * mchc / mch - 100.0).abs() <= rules.warnings.disagreement_percent_above
}

fn judge_hba2(sample: &Sample, doubts: &mut Doubts) {
    // Fractions that are all zero were not measured.
    let has_others = || {
        [Analyte::Hba, Analyte::Hbf].iter().any(|it| sample.measured(*it).is_some_and(|value| value > 0.0))
    };
    let low = sample.measured(Hba2).filter(|value| *value < LEAST_HBA2 && (*value > 0.0 || has_others()));
    doubts.extend(low.map(|value| message!(doubt.low_hba2, value)));
}
