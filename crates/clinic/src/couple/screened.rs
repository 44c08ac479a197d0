//! The genotypes that a screening result allows.

use hemalens_lab::{Analyte, Undoubted};

use super::genes::{Alpha, Beta};
use super::partner::{Locus, Partner, Test};
use crate::screening::{Assessment, Finding, Indices, Rule, Variant};

/// Hb Lepore makes up less of the hemoglobin than this, and HbE usually more.
const LEPORE_PERCENT_BELOW: f64 = 20.0;

impl Partner {
    pub fn screened(assessment: &Assessment) -> Self {
        if assessment.is_masked() {
            return Self {
                alpha: Locus::any(Test::AlphaDna),
                beta: Locus::any(Test::BetaDna),
                inferred: false,
            };
        }
        match assessment.finding() {
            Some(finding) => {
                // A doubt leaves whatever the finding does not prove, so no risk is excluded.
                let proof = assessment.doubts().none();
                Self {
                    alpha: alpha(assessment, proof),
                    beta: beta(assessment, finding, proof),
                    inferred: true,
                }
            }
            None => Self::untested(),
        }
    }

    /// Replaces inference by a DNA result. A DNA panel may cover one locus only, so a result that is silent
    /// on a locus does not erase a carrier state that the blood tests proved there.
    pub fn with_dna(self, mut dna: Self) -> Self {
        let is_open = |genotypes: usize, test| genotypes > 1 && test == Test::CountAndHplc;
        if is_open(dna.alpha.genotypes.len(), dna.alpha.next_test)
            || (self.alpha.is_surely_abnormal() && !dna.alpha.is_surely_abnormal())
        {
            dna.alpha = self.alpha;
        }
        if is_open(dna.beta.genotypes.len(), dna.beta.next_test)
            || (self.beta.is_surely_abnormal() && !dna.beta.is_surely_abnormal())
        {
            (dna.beta, dna.inferred) = (self.beta, self.inferred);
        }
        dna
    }
}

fn alpha(assessment: &Assessment, proof: Option<Undoubted>) -> Locus<Alpha> {
    let may_hide_two_genes = proof.is_none()
        || assessment.indices != Indices::Normal
        || assessment.has_low_hbe()
        || assessment.has(Rule::RaisedHba2)
        || assessment.has(Rule::SevereAnemia)
        || assessment.finding() == Some(Finding::PossibleDisease);
    Locus::where_fits(Test::AlphaDna, |genotype| match genotype {
        _ if assessment.has(Rule::AlphaTetramers) => {
            genotype[0] != Alpha::Normal || genotype[1] == Alpha::Zero
        }
        [Alpha::Normal, Alpha::Normal | Alpha::Plus | Alpha::NonDeletional] => true,
        _ => may_hide_two_genes,
    })
}

fn beta(assessment: &Assessment, finding: Finding, proof: Option<Undoubted>) -> Locus<Beta> {
    let variants = assessment.variants();
    let next_test = if assessment.would_show_variants() { Test::BetaDna } else { Test::Hplc };
    // Severe anemia may mean an unreported transfusion, behind which any genotype can hide.
    let may_be_diseased = finding == Finding::PossibleDisease || assessment.has(Rule::SevereAnemia);
    if may_be_diseased || finding == Finding::Incomplete || proof.is_none() {
        let is_trait = !may_be_diseased && finding == Finding::BetaTrait && assessment.has(Rule::RaisedHba2);
        let shows =
            |genotype: [Beta; 2], variant| genotype.iter().any(|allele| alleles_of(variant).contains(allele));
        return Locus::where_fits(next_test, |genotype| {
            variants.iter().take(2).all(|variant| shows(genotype, variant))
                && (!is_trait || genotype.contains(&Beta::Thalassemia))
        });
    }
    Locus::where_fits(next_test, |[first, second]| match (finding, first, second) {
        // HbE disease looks like a trait in the count.
        (Finding::PossibleCarrier, Beta::E, Beta::E) => true,
        (_, first, _) if first != Beta::Normal => false,
        (Finding::VariantCarrier, ..) => variants.iter().all(|variant| alleles_of(variant).contains(&second)),
        (Finding::BetaTrait, _, Beta::Normal) => !assessment.has(Rule::RaisedHba2),
        (Finding::BetaTrait, ..) => second == Beta::Thalassemia,
        (.., Beta::Normal) => true,
        (.., Beta::Thalassemia) => finding != Finding::NoEvidence || !assessment.has_hba2(),
        (Finding::RaisedHbf, _, Beta::DeltaBetaZero | Beta::Hpfh) => true,
        _ => !assessment.would_show_variants(),
    })
}

fn alleles_of(variant: &Variant) -> &'static [Beta] {
    match variant.analyte {
        Analyte::Hbs => &[Beta::S],
        Analyte::Hbc => &[Beta::C],
        Analyte::Hbd => &[Beta::D],
        Analyte::Hbe => &[Beta::E],
        Analyte::HbOArab => &[Beta::OArab],
        Analyte::Hba2 if variant.percent.is_some_and(|percent| percent >= LEPORE_PERCENT_BELOW) => &[Beta::E],
        Analyte::Hba2 => &[Beta::E, Beta::Lepore],
        _ => Beta::STRUCTURAL,
    }
}
