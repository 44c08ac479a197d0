//! Hereditary defects and their grades.

use hemalens_wording::{Message, message};

use super::known::Known::{self, Maybe, No, Yes};
use super::results::{Results, Standing};
use super::rules::Rules;
use super::terms::{Grade, Test};

#[derive(Clone, Debug, PartialEq)]
pub struct Defect {
    pub name: Message,
    pub grade: Grade,
    /// What shows it.
    pub basis: Message,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hereditary {
    /// That of the worst established defect.
    pub grade: Grade,
    pub defects: Vec<Defect>,
}

pub(super) const GENES: [Test; 2] = [Test::FactorVLeiden, Test::F2G20210a];
pub(super) const LEVELS: [Test; 3] = [Test::Antithrombin, Test::ProteinC, Test::ProteinS];

/// Two low values confirm each other if they are of different days.
pub(super) fn level_standing(results: &Results, test: Test) -> Standing {
    results.standing(test, |severity| severity.abnormal, 1)
}

/// A genotype does not change, so one result is enough, and of two that differ the worse is taken.
#[derive(Clone, Copy)]
pub(super) struct Genotype {
    pub mutated: Known,
    pub homozygous: Known,
    pub is_discordant: bool,
}

impl Genotype {
    pub fn new(results: &Results, test: Test) -> Self {
        let severities = || results.of(test).iter().map(|result| result.severity);
        let mutated = severities().map(|severity| severity.abnormal).max().unwrap_or(Maybe);
        let zygosities = || {
            severities()
                .filter(|severity| severity.abnormal == Yes && severity.high != Maybe)
                .map(|severity| severity.high)
        };
        Self {
            mutated,
            homozygous: zygosities().max().unwrap_or(mutated & Maybe),
            is_discordant: (mutated == Yes && severities().any(|severity| severity.abnormal == No))
                || zygosities().min() != zygosities().max(),
        }
    }
}

/// The standing of the APC ratio where it adds to the factor V genotype: it is a screen for that mutation.
pub(super) fn unexplained_resistance(results: &Results) -> bool {
    level_standing(results, Test::ApcRatio).is_abnormal()
        && Genotype::new(results, Test::FactorVLeiden).mutated != Yes
}

pub(super) fn assess(results: &Results, is_unsettled: bool, rules: &Rules) -> Hereditary {
    let genotypes = GENES.map(|test| Genotype::new(results, test));
    let mut defects = Vec::new();
    let mut is_open = is_unsettled || unexplained_resistance(results);
    for (test, genotype) in GENES.into_iter().zip(genotypes) {
        is_open |= genotype.mutated == Maybe;
        if genotype.mutated == Yes {
            let (name, grade) = match genotype.homozygous {
                Yes => (message!(thrombophilia_defect.homozygous, test), Grade::High),
                No => (message!(thrombophilia_defect.heterozygous, test), Grade::Low),
                Maybe => (message!(thrombophilia_defect.unknown_zygosity, test), Grade::Low),
            };
            let basis = if genotype.homozygous == Maybe {
                message!(thrombophilia_defect.by_dna_without_zygosity)
            } else {
                message!(thrombophilia_defect.by_dna)
            };
            defects.push(Defect { name, grade, basis });
        }
    }
    if genotypes.iter().all(|genotype| genotype.mutated == Yes) {
        let name = message!(thrombophilia_defect.both_mutations);
        defects.push(Defect {
            name,
            grade: Grade::High,
            basis: message!(thrombophilia_defect.by_both_dna_tests),
        });
    }
    for test in LEVELS {
        let standing = level_standing(results, test);
        is_open |= standing.confirmed() == Maybe;
        let Standing::Confirmed(first, last) = standing else { continue };
        let (first, last) = (first.to_string(), last.to_string());
        let (grade, basis) = match test {
            Test::Antithrombin => (Grade::High, message!(thrombophilia_defect.by_two_levels, first, last)),
            _ => (
                if test == Test::ProteinC { rules.grades.protein_c } else { rules.grades.protein_s },
                message!(
                    thrombophilia_defect.by_two_levels_and_scheme,
                    first,
                    last,
                    scheme = rules.grades.scheme.0.clone()
                ),
            ),
        };
        defects.push(Defect { name: message!(thrombophilia_defect.deficiency, test), grade, basis });
    }
    let without_defects = if is_open { Grade::Undetermined } else { Grade::NoneFound };
    Hereditary { grade: defects.iter().map(|defect| defect.grade).max().unwrap_or(without_defects), defects }
}
