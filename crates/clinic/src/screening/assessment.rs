//! One sample through all the rules.

use hemalens_lab::{Doubts, Sample, Transfusion};
use hemalens_wording::{Message, message};
use jiff::ToSpan;
use jiff::civil::Date;

use super::fractions::Fractions;
use super::outcome::Outcome;
use super::reason::Reasons;
use super::red_cells::{RedCells, age_of};
use super::{
    Anemia, Caution, Finding, Indices, Iron, Reason, Rule, Rules, Steps, Urgency, Variant, caution, plausible,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Assessment {
    outcome: Outcome,
    /// The sample's own, and those that its values raise.
    doubts: Doubts,
    pub indices: Indices,
    pub anemia: Option<Anemia>,
    pub iron: Option<Iron>,
    pub steps: Steps,
    pub cautions: Vec<Caution>,
    pub(super) reasons: Reasons,
    pub(super) fractions: Fractions,
    pregnant: bool,
}

impl Rules {
    /// `model_flags` says whether a model scored the count over its threshold. It can only add a referral.
    pub fn assess(&self, sample: &Sample, model_flags: bool) -> Assessment {
        let mut assessment = Assessment::default();
        self.assess_into(sample, model_flags, &mut assessment);
        assessment
    }

    /// Overwrites an earlier assessment, whose memory it uses again.
    pub fn assess_into(&self, sample: &Sample, model_flags: bool, assessment: &mut Assessment) {
        let Assessment {
            outcome,
            doubts,
            indices,
            anemia,
            iron,
            steps: _,
            cautions,
            reasons,
            fractions,
            pregnant,
        } = assessment;
        (*outcome, *indices, *anemia, *iron) = Default::default();
        *pregnant = sample.pregnant == Some(true);
        cautions.clear();
        if doubts.any() || sample.doubts.any() {
            doubts.clone_from(&sample.doubts);
        }
        reasons.clear();
        if fractions.measured {
            *fractions = Fractions::default();
        }
        if sample.control {
            assessment.reasons.when(Rule::ControlRun, true);
        } else {
            assessment.apply(self, sample, model_flags);
            caution::find(sample, self, assessment.indices, &mut assessment.cautions);
            plausible::find(sample, self, &assessment.cautions, &mut assessment.doubts);
            assessment.reasons.when(Rule::Doubt, assessment.doubts.any());
            assessment.conclude();
        }
        assessment.steps = Steps::of(assessment, sample, self);
    }

    /// The first day on which the donor's cells no longer hide a carrier.
    pub(super) fn clear_of_transfusion(&self, transfused_on: Date) -> Date {
        transfused_on.saturating_add(i64::from(self.transfusion_months).months())
    }

    /// Without both dates, any transfusion may be recent.
    #[inline]
    fn is_recently_transfused(&self, sample: &Sample) -> bool {
        match (sample.transfusion, sample.collected_at) {
            (Transfusion::No, _) => false,
            (Transfusion::On(date), Some(collected)) => {
                (date..self.clear_of_transfusion(date)).contains(&collected.date)
            }
            _ => true,
        }
    }
}

impl Assessment {
    #[inline]
    fn apply(&mut self, rules: &Rules, sample: &Sample, model_flags: bool) {
        let (cells, reasons) = (RedCells::new(sample, rules), &mut self.reasons);
        self.indices = cells.judge_indices(reasons);
        self.anemia = cells.judge_anemia(reasons);
        self.iron = cells.judge_iron(reasons);
        self.fractions.judge(sample, rules, reasons);

        let model_has_a_say = !self.fractions.has_hba2 && age_of(sample) >= rules.model_refers_from_age;
        reasons.when(Rule::ModelScore, model_flags && model_has_a_say && !cells.is_infant());
        if self.indices == Indices::Unjudged && !cells.is_infant() {
            reasons.when(
                if self.fractions.measured { Rule::FractionsWithoutIndices } else { Rule::NoUsableIndices },
                true,
            );
        }
        // A healthy toddler's MCH may lie under the adult limit for alpha-zero.
        let low_mch = cells.mch_below(rules.alpha.partner_mch_below).filter(|_| self.indices == Indices::Low);
        let low_hbe = self.fractions.low_hbe;
        if (low_mch.is_some() || low_hbe.is_some()) && !rules.origins.is_low_risk(sample.origin.as_deref()) {
            reasons.add(Rule::AlphaZeroRisk, [low_mch, low_hbe]);
        }
        reasons.when(Rule::Infancy, cells.is_infant());
        reasons.when(Rule::Transfusion, rules.is_recently_transfused(sample));
        reasons.when(Rule::Transplant, sample.transplant);
    }

    #[inline]
    fn conclude(&mut self) {
        let alpha_or_iron =
            (self.has(Rule::LowIndices) && self.has(Rule::NormalHba2)).then_some(Finding::AlphaOrIron);
        let refers = |finding| match finding {
            Finding::NoEvidence => false,
            Finding::BorderlineHba2 => self.indices == Indices::Low,
            _ => true,
        };
        self.outcome =
            match self.reasons.finding(self.fractions.has_hba2).into_iter().chain(alpha_or_iron).min() {
                Some(finding) if refers(finding) => Outcome::Referred(finding),
                Some(finding) if !self.is_masked() => Outcome::clear_unless(&self.doubts, finding),
                _ => Outcome::NotScreened,
            };
    }

    /// Absent when the sample was not screened.
    #[inline]
    pub fn finding(&self) -> Option<Finding> {
        self.outcome.finding()
    }

    /// What could overturn the finding. A referral stands whatever they are.
    #[inline]
    pub fn doubts(&self) -> &Doubts {
        &self.doubts
    }

    /// Whether only a doubt keeps it from being cleared.
    #[inline]
    pub fn is_held(&self) -> bool {
        self.outcome == Outcome::Held
    }

    /// Every rule that applied, the weightiest first.
    #[inline]
    pub fn reasons(&self) -> &[Reason] {
        &self.reasons.list
    }

    /// A number that is the same exactly when the same rules applied.
    #[inline]
    pub fn signature(&self) -> u64 {
        self.reasons.applied
    }

    /// Whether the signature says all that the reasons do.
    #[inline]
    pub fn has_only_bare_reasons(&self) -> bool {
        !self.reasons.has_detail
    }

    /// Whether this reason is one that gave the finding.
    pub fn is_decided_by(&self, reason: &Reason) -> bool {
        match self.finding() {
            _ if self.is_held() => reason.rule == Rule::Doubt,
            Some(Finding::AlphaOrIron) => matches!(reason.rule, Rule::LowIndices | Rule::NormalHba2),
            Some(finding) => reason.rule.finding(self.fractions.has_hba2) == Some(finding),
            None => reason.rule == Rule::ControlRun || reason.rule >= Rule::Infancy,
        }
    }

    #[inline]
    pub fn has(&self, rule: Rule) -> bool {
        self.reasons.has(rule)
    }

    /// Whether age or a donor's cells keep the sample from showing the person's own pattern.
    #[inline]
    pub fn is_masked(&self) -> bool {
        self.has(Rule::Infancy) || self.has(Rule::Transfusion) || self.has(Rule::Transplant)
    }

    /// Absent when the sample was not screened, which is not a "no".
    #[inline]
    pub fn refer(&self) -> Option<bool> {
        self.outcome.refer()
    }

    #[inline]
    pub fn urgency(&self) -> Option<Urgency> {
        self.refer().map(|refer| match self.finding() {
            _ if self.has(Rule::SevereAnemia) => Urgency::Urgent,
            Some(Finding::PossibleDisease) => Urgency::Prompt,
            _ if refer && self.pregnant => Urgency::Prompt,
            _ => Urgency::Routine,
        })
    }

    #[inline]
    pub fn test_partner(&self) -> Option<bool> {
        self.finding().map(|finding| finding.is_shown_by_fractions() || self.has(Rule::AlphaZeroRisk))
    }

    pub fn variants(&self) -> &[Variant] {
        &self.fractions.variants
    }

    pub fn has_hba2(&self) -> bool {
        self.fractions.has_hba2
    }

    /// Whether a method that separates variants was run.
    pub fn would_show_variants(&self) -> bool {
        self.fractions.would_show_variants
    }

    /// Whether HbE is as low as it is beside alpha thalassemia.
    pub fn has_low_hbe(&self) -> bool {
        self.fractions.low_hbe.is_some()
    }

    /// What these results leave open, for a report.
    pub fn not_excluded(&self) -> Vec<Message> {
        if self.finding().is_none() || self.is_masked() || self.is_held() {
            return vec![message!(not_excluded.anything)];
        }
        let open = [
            (!self.has_hba2(), message!(not_excluded.beta)),
            (!self.would_show_variants(), message!(not_excluded.variants)),
            (self.indices != Indices::Normal || self.has_low_hbe(), message!(not_excluded.alpha)),
            (self.iron.is_none(), message!(not_excluded.iron)),
            (true, message!(not_excluded.silent_alleles)),
        ];
        open.into_iter().filter_map(|(applies, what)| applies.then_some(what)).collect()
    }
}
