//! Signs that a count may hide a carrier.

use std::fmt;

use hemalens_lab::Analyte::{self, Hb, Mch, Mchc, Mcv};
use hemalens_lab::Sample;
use hemalens_table::{Decimal, rounded};
use smallvec::SmallVec;

use super::{Indices, Rules};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Caution {
    HighMchc { limit: f64 },
    HighMcv { limit: f64 },
    Disagreement { analyte: Analyte, implied: f64 },
    NoHemoglobin,
}

impl fmt::Display for Caution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::HighMchc { limit } => {
                write!(f, "MCHC above {}: cold agglutinins or lipemia can hide a carrier", Decimal(limit))
            }
            Self::HighMcv { limit } => write!(
                f,
                "MCV above {}: B12 or folate deficiency or antiretrovirals can hide a carrier",
                Decimal(limit)
            ),
            Self::Disagreement { analyte, implied } => {
                write!(f, "Indices disagree: the others give {analyte} {}", Decimal(rounded(implied, 1)))
            }
            Self::NoHemoglobin => f.write_str("No usable Hb: severe anemia is not excluded"),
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
