//! What is known of one partner's genes.

use hemalens_wording::{Message, codes, list, message};

use super::genes::{Allele, Alpha, Beta, genotype_name};

codes! {
    /// A test that narrows the genotypes of a locus.
    pub enum Test in "couple_test" {
        CountAndHplc = "count_and_hplc",
        Hplc = "hplc",
        BetaDna = "beta_dna",
        AlphaDna = "alpha_dna",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Locus<A> {
    /// Never empty; each pair is in order.
    pub genotypes: Vec<[A; 2]>,
    pub next_test: Test,
}

impl<A: Allele> Locus<A> {
    pub fn where_fits(next_test: Test, fits: impl Fn([A; 2]) -> bool) -> Self {
        Self { genotypes: A::genotypes().into_iter().filter(|&genotype| fits(genotype)).collect(), next_test }
    }

    pub fn any(next_test: Test) -> Self {
        Self::where_fits(next_test, |_| true)
    }

    pub fn is_surely_abnormal(&self) -> bool {
        !self.genotypes.contains(&[A::ALL[0]; 2])
    }

    fn describe(&self) -> Message {
        let names = self.genotypes.iter().map(|&genotype| genotype_name(genotype));
        match self.genotypes.len() {
            ..=3 => message!(couple.genotypes, genotypes = list(message!(list.or), names)),
            _ => message!(couple.open_until, test = self.next_test),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Partner {
    pub(super) alpha: Locus<Alpha>,
    pub(super) beta: Locus<Beta>,
    /// Whether blood tests stand in for DNA, so that a silent allele may be missed.
    pub(super) inferred: bool,
}

impl Partner {
    pub fn untested() -> Self {
        Self { alpha: Locus::any(Test::CountAndHplc), beta: Locus::any(Test::CountAndHplc), inferred: false }
    }

    /// The alpha and the beta genotypes, in words.
    pub fn describe(&self) -> [Message; 2] {
        [self.alpha.describe(), self.beta.describe()]
    }

    pub fn is_known_carrier(&self) -> bool {
        self.alpha.is_surely_abnormal() || self.beta.is_surely_abnormal()
    }
}
