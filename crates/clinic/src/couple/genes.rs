//! The alleles of the two loci, and what a pair of them causes.

use hemalens_wording::codes;

codes! {
    pub enum Condition in "condition" {
        HbBartsHydrops = "hb_barts_hydrops",
        HbHDisease = "hb_h_disease",
        BetaThalassemia = "beta_thalassemia",
        HbEBetaThalassemia = "hb_e_beta_thalassemia",
        SickleCellDisease = "sickle_cell_disease",
        /// A pair of alleles whose effect these rules do not know.
        SpecialistReview = "specialist_review",
    }
}

codes! {
    pub enum Genes in "genes" {
        Alpha = "alpha",
        Beta = "beta",
    }
}

/// What a child with some pair of alleles has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    None,
    Carrier,
    /// Named beside the condition that it resembles, but not counted as a risk.
    Mild(Condition),
    Affected(Condition, Course),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Course {
    Usual,
    Milder,
    Severer,
}

pub(super) trait Allele: Copy + Ord + 'static {
    /// The normal allele comes first.
    const ALL: &[Self];
    const LOCUS: Genes;
    const CONDITIONS: &[Condition];

    fn symbol(self) -> &'static str;

    /// For a pair in the order of [`Self::ALL`].
    fn effect_in_order(pair: [Self; 2]) -> Effect;

    fn effect(self, other: Self) -> Effect {
        Self::effect_in_order([self.min(other), self.max(other)])
    }

    /// Every genotype that a living adult can have.
    fn genotypes() -> Vec<[Self; 2]> {
        let pairs =
            Self::ALL.iter().enumerate().flat_map(|(at, &a)| Self::ALL[at..].iter().map(move |&b| [a, b]));
        pairs
            .filter(|[a, b]| !matches!(a.effect(*b), Effect::Affected(Condition::HbBartsHydrops, _)))
            .collect()
    }
}

/// The two alpha genes of one chromosome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Alpha {
    Normal,
    Plus,
    NonDeletional,
    Zero,
}

impl Allele for Alpha {
    const ALL: &[Self] = &[Self::Normal, Self::Plus, Self::NonDeletional, Self::Zero];
    const LOCUS: Genes = Genes::Alpha;
    const CONDITIONS: &[Condition] = &[Condition::HbBartsHydrops, Condition::HbHDisease];

    fn symbol(self) -> &'static str {
        match self {
            Self::Normal => "αα",
            Self::Plus => "−α",
            Self::NonDeletional => "αᵀα",
            Self::Zero => "−−",
        }
    }

    fn effect_in_order(pair: [Self; 2]) -> Effect {
        match pair {
            [Self::Normal, Self::Normal] => Effect::None,
            [Self::Zero, Self::Zero] => Effect::Affected(Condition::HbBartsHydrops, Course::Usual),
            [Self::Plus, Self::Zero] => Effect::Affected(Condition::HbHDisease, Course::Usual),
            [Self::NonDeletional, Self::Zero] => Effect::Affected(Condition::HbHDisease, Course::Severer),
            _ => Effect::Carrier,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Beta {
    Normal,
    S,
    E,
    Thalassemia,
    DeltaBetaZero,
    Lepore,
    Hpfh,
    C,
    D,
    OArab,
    Unnamed,
}

impl Beta {
    pub const STRUCTURAL: &[Self] =
        &[Self::S, Self::E, Self::Lepore, Self::C, Self::D, Self::OArab, Self::Unnamed];
}

impl Allele for Beta {
    const ALL: &[Self] = &[
        Self::Normal,
        Self::S,
        Self::E,
        Self::Thalassemia,
        Self::DeltaBetaZero,
        Self::Lepore,
        Self::Hpfh,
        Self::C,
        Self::D,
        Self::OArab,
        Self::Unnamed,
    ];
    const LOCUS: Genes = Genes::Beta;
    const CONDITIONS: &[Condition] = &[
        Condition::BetaThalassemia,
        Condition::HbEBetaThalassemia,
        Condition::SickleCellDisease,
        Condition::SpecialistReview,
    ];

    fn symbol(self) -> &'static str {
        match self {
            Self::Normal => "A",
            Self::S => "S",
            Self::E => "E",
            Self::Thalassemia => "β-thal",
            Self::DeltaBetaZero => "δβ-thal",
            Self::Lepore => "Lepore",
            Self::Hpfh => "HPFH",
            Self::C => "C",
            Self::D => "D",
            Self::OArab => "O-Arab",
            Self::Unnamed => "unnamed",
        }
    }

    fn effect_in_order(pair: [Self; 2]) -> Effect {
        use Beta::{C, D, DeltaBetaZero, E, Hpfh, Lepore, Normal, OArab, S, Thalassemia};
        use Condition::{BetaThalassemia, HbEBetaThalassemia, SickleCellDisease, SpecialistReview};
        use Course::{Milder, Usual};
        match pair {
            [Normal, Normal] => Effect::None,
            [Normal, _] => Effect::Carrier,
            [S, S | C | Thalassemia | D | OArab] => Effect::Affected(SickleCellDisease, Usual),
            [S, E | Lepore | DeltaBetaZero] => Effect::Affected(SickleCellDisease, Milder),
            [S, Hpfh] => Effect::Mild(SickleCellDisease),
            [E, Thalassemia] => Effect::Affected(HbEBetaThalassemia, Usual),
            [E, Lepore | DeltaBetaZero] => Effect::Affected(HbEBetaThalassemia, Milder),
            [E, E] => Effect::Mild(HbEBetaThalassemia),
            [Thalassemia | DeltaBetaZero | Lepore, Thalassemia | DeltaBetaZero | Lepore] => {
                Effect::Affected(BetaThalassemia, Usual)
            }
            [Thalassemia, OArab | Hpfh] => Effect::Affected(BetaThalassemia, Milder),
            [C, C] | [D, D] | [Thalassemia, C | D] => Effect::Mild(BetaThalassemia),
            _ => Effect::Affected(SpecialistReview, Usual),
        }
    }
}

pub(super) fn genotype_name<A: Allele>([first, second]: [A; 2]) -> String {
    format!("{}/{}", first.symbol(), second.symbol())
}
