//! The conclusions that screening can reach.

use hemalens_wording::codes;

codes! {
    /// In order of precedence.
    pub enum Finding in "finding" {
        PossibleDisease = "possible_disease",
        VariantCarrier = "variant_carrier",
        BetaTrait = "beta_trait",
        RaisedHbf = "raised_hbf",
        Incomplete = "incomplete",
        AlphaOrIron = "alpha_or_iron",
        PossibleCarrier = "possible_carrier",
        UnexplainedAnemia = "unexplained_anemia",
        BorderlineHba2 = "borderline_hba2",
        NoEvidence = "no_evidence",
    }
}

impl Finding {
    /// Whether the hemoglobin fractions themselves show something that a child can inherit.
    pub fn is_shown_by_fractions(self) -> bool {
        self <= Self::RaisedHbf
    }
}

codes! {
    /// The most pressing first.
    pub enum Urgency in "referral" {
        Urgent = "urgent",
        Prompt = "prompt",
        Routine = "routine",
    }
}
