//! Signs that a count may hide a carrier.

use hemalens_lab::Analyte::{self, Hb, Mch, Mchc, Mcv};
use hemalens_lab::Sample;
use hemalens_table::rounded;
use hemalens_wording::{Message, message};
use smallvec::SmallVec;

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

pub(super) fn cautions(sample: &Sample, rules: &Rules, indices: Indices) -> SmallVec<[Caution; 2]> {
    let limits = &rules.warnings;
    let mut cautions = SmallVec::new();
    if sample.value(Mchc).is_some_and(|mchc| mchc > limits.mchc_above) {
        cautions.push(Caution::HighMchc { limit: limits.mchc_above });
    }
    if sample.value(Mcv).is_some_and(|mcv| mcv > limits.mcv_above) {
        cautions.push(Caution::HighMcv { limit: limits.mcv_above });
    }
    cautions.extend([Mch, Mcv, Mchc].into_iter().find_map(|analyte| {
        let (measured, implied) = (sample.measured(analyte)?, sample.derived(analyte)?);
        let disagrees = (measured - implied).abs() * 100.0 > limits.disagreement_percent_above * implied;
        disagrees.then_some(Caution::Disagreement { analyte, implied })
    }));
    if indices != Indices::Unjudged && sample.value(Hb).is_none() {
        cautions.push(Caution::NoHemoglobin);
    }
    cautions
}
