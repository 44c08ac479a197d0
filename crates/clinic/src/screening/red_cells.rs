//! The rules on the blood count and ferritin.

use hemalens_lab::{Analyte, Sample, Sex};
use hemalens_wording::codes;

use super::Rules;
use super::level::{Comparison, Level};
use super::reason::{Reasons, Rule};
use super::rules::limit_at;

const SECOND_TRIMESTER_WEEKS: std::ops::Range<f64> = 14.0..28.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Indices {
    Low,
    Normal,
    /// Absent or censored, or an infant's.
    #[default]
    Unjudged,
}

codes! {
    pub enum Anemia in "anemia" {
        None = "none",
        /// Anemia in a man but not in a woman, and the sex is unknown.
        Possible = "possible",
        Present = "present",
        Severe = "severe",
    }
}

codes! {
    pub enum Iron in "iron" {
        Deficient = "deficient",
        Adequate = "adequate",
    }
}

/// An unknown age counts as adult.
pub(super) fn age_of(sample: &Sample) -> f64 {
    sample.age_years.unwrap_or(f64::INFINITY)
}

pub(super) struct RedCells<'a> {
    sample: &'a Sample,
    rules: &'a Rules,
    mcv: Level,
    pub mch: Level,
    /// Of MCV and MCH at this age. An infant has none.
    limits: Option<(f64, f64)>,
}

impl<'a> RedCells<'a> {
    #[inline(always)]
    pub fn new(sample: &'a Sample, rules: &'a Rules) -> Self {
        let (mcv, mch) = (Level::of(sample, Analyte::Mcv), Level::of(sample, Analyte::Mch));
        Self { sample, rules, mcv, mch, limits: rules.index_limits(sample) }
    }

    #[inline(always)]
    pub fn is_infant(&self) -> bool {
        self.limits.is_none()
    }

    #[inline(always)]
    pub fn has_indices(&self) -> bool {
        self.mcv.is_known() || self.mch.is_known()
    }

    /// Where MCH cannot be had, low MCV stands for it.
    #[inline(always)]
    pub fn mch_below(&self, limit: f64) -> Option<Comparison> {
        if self.mch.is_known() && !self.mch.straddles(limit) {
            return self.mch.below(limit);
        }
        self.mcv.below(self.limits?.0)
    }

    #[inline(always)]
    pub fn judge_indices(&self, reasons: &mut Reasons) -> Indices {
        let Some((mcv, mch)) = self.limits else { return Indices::Unjudged };
        reasons.when_either(Rule::LowIndices, self.mcv.below(mcv), self.mch.below(mch));
        if reasons.has(Rule::LowIndices) {
            let alpha = &self.rules.alpha;
            let rdw = Level::of(self.sample, Analyte::RdwCv);
            reasons.when_both(
                Rule::HbhPattern,
                self.mch.below(alpha.hbh_mch_below),
                rdw.at_least(alpha.hbh_rdw_from),
            );
            return Indices::Low;
        }
        if !self.has_indices() || self.mcv.straddles(mcv) || self.mch.straddles(mch) {
            return Indices::Unjudged;
        }
        reasons.when(Rule::NormalIndices, true);
        Indices::Normal
    }

    #[inline(always)]
    pub fn judge_anemia(&self, reasons: &mut Reasons) -> Option<Anemia> {
        let (sample, limits, age) = (self.sample, &self.rules.anemia, age_of(self.sample));
        let hb = Level::of(sample, Analyte::Hb);
        let pregnant = sample.pregnant == Some(true);
        let severe =
            if pregnant || age < 5.0 { limits.severe_in_pregnancy_or_under_five } else { limits.severe };
        reasons.when_met(Rule::SevereAnemia, hb.below(severe));
        if reasons.has(Rule::SevereAnemia) {
            return Some(Anemia::Severe);
        }
        let limit = match sample.gestation_weeks {
            Some(week) if pregnant && SECOND_TRIMESTER_WEEKS.contains(&week) => limits.second_trimester,
            _ if pregnant => limits.pregnancy,
            _ if age < limits.adult_age => limit_at(&limits.children, age)?,
            _ if sample.sex == Some(Sex::Female) => limits.women,
            _ if sample.sex.is_none() && hb.least() >= limits.women && hb.most() < limits.men => {
                return Some(Anemia::Possible);
            }
            _ => limits.men,
        };
        hb.below(limit).map(|_| Anemia::Present).or(hb.at_least(limit).map(|_| Anemia::None))
    }

    #[inline(always)]
    pub fn judge_iron(&self, reasons: &mut Reasons) -> Option<Iron> {
        let limits = &self.rules.iron;
        let inflamed = Level::of(self.sample, Analyte::Crp).above(limits.inflamed_crp_above);
        let limit = match (inflamed.is_some(), age_of(self.sample) < 5.0) {
            (false, false) => limits.ferritin,
            (false, true) => limits.ferritin_under_five,
            (true, false) => limits.inflamed_ferritin,
            (true, true) => limits.inflamed_ferritin_under_five,
        };
        let ferritin = Level::of(self.sample, Analyte::Ferritin);
        let Some(low) = ferritin.below(limit) else {
            return ferritin.at_least(limit).map(|_| Iron::Adequate);
        };
        reasons.add(Rule::IronDeficiency, [Some(low), inflamed]);
        Some(Iron::Deficient)
    }
}

impl Rules {
    /// The MCV and MCH below which this person's indices are low. An infant has no such limits.
    #[inline(always)]
    pub fn index_limits(&self, sample: &Sample) -> Option<(f64, f64)> {
        self.indices.iter().rfind(|band| age_of(sample) >= band.from_age).map(|band| (band.mcv, band.mch))
    }
}
