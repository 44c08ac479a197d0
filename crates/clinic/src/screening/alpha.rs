//! Two deleted alpha genes or one: a discriminant built from published moments, since no genotyped
//! cohort may be shipped. It cannot tell −−/αα from −α/−α, so it only orders the queue for DNA.

use hemalens_lab::{Analyte, Sample};

use super::{Assessment, Finding, Indices, Iron};
use crate::shiraz;

/// MCV serves only where MCH cannot be had.
const MOMENTS: [(Analyte, [(f64, f64); 2]); 2] = [(Analyte::Mch, shiraz::MCH), (Analyte::Mcv, shiraz::MCV)];

/// If this person carries alpha thalassemia, the chance of two deleted genes. Given where indices are low
/// and nothing else explains them.
#[inline]
pub fn two_gene_chance(sample: &Sample, assessment: &Assessment) -> Option<f64> {
    let explained = assessment.finding? <= Finding::BetaTrait || assessment.iron == Some(Iron::Deficient);
    if assessment.indices != Indices::Low || explained {
        return None;
    }
    let (value, [(two_mean, two_sd), (one_mean, one_sd)]) =
        MOMENTS.iter().find_map(|&(analyte, moments)| Some((sample.value(analyte)?, moments)))?;
    let [two, one] = shiraz::CARRIERS.map(|carriers| carriers as f64);
    let variance = ((two - 1.0) * two_sd.powi(2) + (one - 1.0) * one_sd.powi(2)) / (two + one - 2.0);
    let log_ratio = (two_mean - one_mean) / variance * (value - (two_mean + one_mean) / 2.0);
    Some(two / (two + one * (-log_ratio).exp()))
}
