//! Signs that a count may hide a carrier.

use hemalens_lab::Analyte::{self, Hb, Mch, Mchc, Mcv};
use hemalens_lab::Sample;
use hemalens_table::rounded;
use hemalens_wording::{Message, message};

use super::red_cells::Indices;
use super::rules::Rules;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Caution {
    HighMchc { limit: f64 },
    HighMcv { limit: f64 },
    Disagreement { analyte: Analyte, implied: f64 },
    NoHemoglobin,
}

impl Caution {
    pub fn message(self) -> Message {
        match self {
            Self::HighMchc { limit } => message!(caution.high_mchc, limit),
            Self::HighMcv { limit } => message!(caution.high_mcv, limit),
            Self::Disagreement { analyte, implied } => {
                message!(caution.disagreement, analyte, implied = rounded(implied, 1))
            }
            Self::NoHemoglobin => message!(caution.no_hemoglobin),
        }
    }
}

#[inline]
pub(super) fn find(sample: &Sample, rules: &Rules, indices: Indices, cautions: &mut Vec<Caution>) {
    let limits = &rules.warnings;
    if sample.value(Mchc).is_some_and(|mchc| mchc > limits.mchc_above) {
        cautions.push(Caution::HighMchc { limit: limits.mchc_above });
    }
    if sample.value(Mcv).is_some_and(|mcv| mcv > limits.mcv_above) {
        cautions.push(Caution::HighMcv { limit: limits.mcv_above });
    }
    let most = limits.disagreement_percent_above;
    cautions.extend(
        disagreement(sample, Mch, most)
            .or_else(|| disagreement(sample, Mcv, most))
            .or_else(|| disagreement(sample, Mchc, most)),
    );
    if indices != Indices::Unjudged && sample.value(Hb).is_none() {
        cautions.push(Caution::NoHemoglobin);
    }
}

#[inline(always)]
fn disagreement(sample: &Sample, analyte: Analyte, most_percent: f64) -> Option<Caution> {
    let measured = sample.measured(analyte)?;
    // Nearly every count agrees by a margin that rounding cannot change.
    let implied = sample
        .implied(analyte)
        .filter(|implied| (measured - implied).abs() * 100.0 + 0.1 > most_percent * implied)?;
    let implied = rounded(implied, 4);
    ((measured - implied).abs() * 100.0 > most_percent * implied)
        .then_some(Caution::Disagreement { analyte, implied })
}
