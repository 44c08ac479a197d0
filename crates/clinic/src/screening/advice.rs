//! What to do next.

use hemalens_lab::{Sample, Transfusion};
use hemalens_wording::{Message, codes, message};
use jiff::ToSpan;
use jiff::civil::Date;

use super::assessment::Assessment;
use super::finding::Finding;
use super::reason::Rule;
use super::red_cells::{Indices, Iron, age_of};
use super::rules::Rules;

codes! {
    /// In the order in which steps are listed.
    pub enum Step in "step" {
        UrgentReview = "urgent_review",
        Hematology = "hematology",
        ConfirmVariant = "confirm_variant",
        ConfirmByDna = "confirm_by_dna",
        DeltaBetaDna = "delta_beta_dna",
        ReviewTrace = "review_trace",
        SettleDoubts = "settle_doubts",
        HplcAndFerritin = "hplc_and_ferritin",
        Hplc = "hplc",
        Ferritin = "ferritin",
        AlphaDna = "alpha_dna",
        DnaIfPartnerCarries = "dna_if_partner_carries",
        NoFurtherTest = "no_further_test",
        NoReferral = "no_referral",
        AskAboutTransfusion = "ask_about_transfusion",
        TestParents = "test_parents",
        TestPartnerForAlphaZero = "test_partner_for_alpha_zero",
        TestPartner = "test_partner",
        ExcludeHbh = "exclude_hbh",
        TreatIron = "treat_iron",
        ReviewInfantPeak = "review_infant_peak",
        RepeatCount = "repeat_count",
        DnaAfterTransplant = "dna_after_transplant",
        RetestAfterInfancy = "retest_after_infancy",
        RetestAfterTransfusion = "retest_after_transfusion",
        NotAPatient = "not_a_patient",
    }
}

const _: () = assert!(Step::ALL.len() <= u64::BITS as usize, "each step needs a bit of `Steps::chosen`");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Steps {
    /// A bit for each step.
    chosen: u64,
    end_of_infancy: Option<Date>,
    clear_of_transfusion: Option<Date>,
    transfusion_months: u8,
}

impl Steps {
    pub fn iter(self) -> impl Iterator<Item = Step> {
        Step::ALL.into_iter().filter(move |step| self.chosen >> *step as u32 & 1 == 1)
    }

    pub fn messages(self) -> impl Iterator<Item = Message> {
        let months = self.transfusion_months;
        self.iter().map(move |step| match (step, self.end_of_infancy, self.clear_of_transfusion) {
            (Step::RetestAfterInfancy, Some(date), _) => {
                message!(dated_step.retest_after_infancy, date = date.to_string())
            }
            (Step::RetestAfterTransfusion, _, Some(date)) => {
                message!(dated_step.retest_after_transfusion, date = date.to_string(), months)
            }
            (Step::RetestAfterTransfusion, ..) => message!(step.retest_after_transfusion, months),
            _ => step.message(),
        })
    }

    /// A number that is the same exactly when the steps are.
    pub fn signature(self) -> u64 {
        self.chosen
    }

    /// Whether their words hold a date of this person's.
    pub fn are_dated(self) -> bool {
        self.end_of_infancy.is_some() || self.clear_of_transfusion.is_some()
    }

    #[inline]
    fn add(&mut self, applies: bool, step: Step) {
        self.chosen |= u64::from(applies) << step as u32;
    }

    #[inline]
    pub(super) fn of(assessment: &Assessment, sample: &Sample, rules: &Rules) -> Self {
        let has = |rule| assessment.has(rule);
        let mut steps = Self { transfusion_months: rules.transfusion_months, ..Self::default() };
        let unmeasured_iron = assessment.iron.is_none();
        match assessment.finding() {
            Some(Finding::PossibleDisease) => steps.add(true, Step::Hematology),
            Some(Finding::VariantCarrier) => steps.add(true, Step::ConfirmVariant),
            Some(Finding::BetaTrait) => steps.add(!has(Rule::RaisedHba2), Step::ConfirmByDna),
            Some(Finding::RaisedHbf) => steps.add(true, Step::DeltaBetaDna),
            Some(Finding::Incomplete) => steps.add(!assessment.is_held(), Step::ReviewTrace),
            Some(Finding::AlphaOrIron) => {
                steps.add(unmeasured_iron, Step::Ferritin);
                steps.add(assessment.iron == Some(Iron::Adequate), Step::AlphaDna);
            }
            Some(Finding::PossibleCarrier) => {
                steps.add(true, if unmeasured_iron { Step::HplcAndFerritin } else { Step::Hplc })
            }
            Some(Finding::BorderlineHba2) => {
                steps.add(assessment.indices == Indices::Low && unmeasured_iron, Step::Ferritin);
                steps.add(true, Step::DnaIfPartnerCarries);
            }
            Some(Finding::NoEvidence) => steps.add(
                true,
                if assessment.would_show_variants() { Step::NoFurtherTest } else { Step::NoReferral },
            ),
            Some(Finding::UnexplainedAnemia) | None => {}
        }
        let of_child = age_of(sample) < rules.anemia.adult_age && sample.pregnant != Some(true);
        let of_adult =
            if has(Rule::AlphaZeroRisk) { Step::TestPartnerForAlphaZero } else { Step::TestPartner };
        steps.add(
            assessment.test_partner() == Some(true),
            if of_child { Step::TestParents } else { of_adult },
        );
        steps
            .add(has(Rule::SevereAnemia) && sample.transfusion == Transfusion::No, Step::AskAboutTransfusion);
        for (rule, step) in [
            (Rule::ControlRun, Step::NotAPatient),
            (Rule::SevereAnemia, Step::UrgentReview),
            (Rule::Doubt, Step::SettleDoubts),
            (Rule::HbhPattern, Step::ExcludeHbh),
            (Rule::IronDeficiency, Step::TreatIron),
            (Rule::InfantAlphaTetramers, Step::ReviewInfantPeak),
            (Rule::NoUsableIndices, Step::RepeatCount),
            (Rule::Transplant, Step::DnaAfterTransplant),
            (Rule::Infancy, Step::RetestAfterInfancy),
            (Rule::Transfusion, Step::RetestAfterTransfusion),
        ] {
            steps.add(has(rule), step);
        }
        if has(Rule::Infancy) {
            steps.end_of_infancy = end_of_infancy(sample, rules);
        }
        if let (true, Transfusion::On(date)) = (has(Rule::Transfusion), sample.transfusion) {
            steps.clear_of_transfusion = Some(rules.clear_of_transfusion(date));
        }
        steps
    }
}

fn end_of_infancy(sample: &Sample, rules: &Rules) -> Option<Date> {
    let years = rules.indices.first()?.from_age - sample.age_years?;
    Some(sample.collected_at?.date.saturating_add(((years * 365.25).ceil() as i64).clamp(0, 50_000).days()))
}
