//! The crosses of two partners' genotypes, and what they mean for a pregnancy.

use std::collections::BTreeSet;

use hemalens_wording::{Message, Value, message};

use super::genes::{Allele, Condition, Course, Effect, Genes, genotype_name};
use super::partner::{Locus, Partner, Test};

/// The chance of one condition in each pregnancy.
#[derive(Clone, Debug, PartialEq)]
pub struct Risk {
    pub condition: Condition,
    pub min: f64,
    pub max: f64,
    /// For each partner, the test that would narrow the range, if one would.
    pub tests: [Option<Test>; 2],
    remarks: Vec<Message>,
}

/// The four equally likely children of two genotypes, for a diagram.
#[derive(Clone, Debug, PartialEq)]
pub struct Cross {
    pub locus: Genes,
    /// Whether these are the only genotypes that fit, and not merely those of the greatest risk.
    pub certain: bool,
    pub parents: [[&'static str; 2]; 2],
    /// The outcome of the first parent's allele `i` with the second's allele `j` is at `[i][j]`.
    pub children: [[(Message, bool); 2]; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outlook {
    /// The five conditions, then specialist review where it may be needed.
    pub risks: Vec<Risk>,
    pub crosses: Vec<Cross>,
    inferred: bool,
}

impl Outlook {
    pub fn of(first: &Partner, second: &Partner) -> Self {
        let (alpha, beta) = ([&first.alpha, &second.alpha], [&first.beta, &second.beta]);
        let mut risks: Vec<Risk> = risks_at(alpha).chain(risks_at(beta)).collect();
        risks.retain(|risk| risk.condition != Condition::SpecialistReview || risk.max > 0.0);
        let crosses = [worst_cross(alpha), worst_cross(beta)].into_iter().flatten().collect();
        Self { risks, crosses, inferred: first.inferred || second.inferred }
    }

    /// The tests that each partner still needs.
    pub fn tests(&self) -> [BTreeSet<Test>; 2] {
        [0, 1].map(|partner| self.risks.iter().filter_map(|risk| risk.tests[partner]).collect())
    }

    /// The advice where no condition is possible.
    pub fn all_clear(&self) -> Vec<Message> {
        let caveat = self.inferred.then(|| message!(couple_step.silent_alleles));
        let remarks = self.risks.iter().flat_map(|risk| risk.remarks.clone());
        [message!(couple_step.all_clear)].into_iter().chain(caveat).chain(remarks).collect()
    }

    /// The advice on one risk, with the partners called by these names.
    pub fn next_step(&self, risk: &Risk, names: &[Value; 2]) -> Vec<Message> {
        let needs_review = self.risks.iter().any(|risk| risk.condition == Condition::SpecialistReview);
        let verdict = match risk.condition {
            Condition::SpecialistReview if risk.min > 0.0 => Some(message!(couple_step.specialist_review)),
            _ if risk.min > 0.0 => Some(message!(couple_step.at_risk)),
            _ if risk.max > 0.0 => None,
            Condition::HbBartsHydrops | Condition::HbHDisease => Some(message!(couple_step.not_expected)),
            _ if needs_review => Some(message!(couple_step.unknown_combination)),
            _ if self.inferred => Some(message!(couple_step.not_expected_from_blood_tests)),
            _ => Some(message!(couple_step.not_expected)),
        };
        let open = match (risk.tests, names.clone()) {
            ([Some(first_test), Some(second_test)], [first, second]) => {
                Some(message!(couple_step.test_both, first_test, first, second_test, second))
            }
            ([Some(test), None], [name, _]) | ([None, Some(test)], [_, name]) => {
                Some(message!(couple_step.test_one, test, name))
            }
            ([None, None], _) => None,
        };
        verdict.into_iter().chain(open).chain(risk.remarks.clone()).collect()
    }
}

fn children<A: Allele>(first: [A; 2], second: [A; 2]) -> impl Iterator<Item = [A; 2]> {
    first.into_iter().flat_map(move |a| second.map(|b| [a.min(b), a.max(b)]))
}

fn chance<A: Allele>(first: [A; 2], second: [A; 2], counts: impl Fn(Condition) -> bool) -> f64 {
    let affected = |child: &[A; 2]| matches!(A::effect_in_order(*child), Effect::Affected(condition, _) if counts(condition));
    children(first, second).filter(affected).count() as f64 / 4.0
}

fn risks_at<A: Allele>([first, second]: [&Locus<A>; 2]) -> impl Iterator<Item = Risk> {
    A::CONDITIONS.iter().map(move |&condition| {
        let row = |&a| second.genotypes.iter().map(|&b| chance(a, b, |found| found == condition)).collect();
        let chances: Vec<Vec<f64>> = first.genotypes.iter().map(row).collect();
        let first_matters = chances.iter().any(|row| *row != chances[0]);
        let second_matters = chances.iter().any(|row| row.iter().any(|chance| *chance != row[0]));
        Risk {
            condition,
            min: chances.iter().flatten().copied().fold(1.0, f64::min),
            max: chances.iter().flatten().copied().fold(0.0, f64::max),
            tests: [first_matters.then_some(first.next_test), second_matters.then_some(second.next_test)],
            remarks: remarks(first, second, condition),
        }
    })
}

/// What differs from the usual course, said only where both genotypes are known.
fn remarks<A: Allele>(first: &Locus<A>, second: &Locus<A>, condition: Condition) -> Vec<Message> {
    let (&[first], &[second]) = (&first.genotypes[..], &second.genotypes[..]) else { return Vec::new() };
    let remark = |child| {
        let genotype = genotype_name(child);
        match A::effect_in_order(child) {
            Effect::Mild(near) if near == condition => Some(message!(couple_step.mild_genotype, genotype)),
            Effect::Affected(found, Course::Milder) if found == condition => {
                Some(message!(couple_step.milder_form, genotype))
            }
            Effect::Affected(found, Course::Severer) if found == condition => {
                Some(message!(couple_step.severer_form, genotype))
            }
            _ => None,
        }
    };
    BTreeSet::from_iter(children(first, second)).into_iter().filter_map(remark).collect()
}

/// The fitting cross with an affected child that needs the fewest abnormal alleles, as the likeliest way
/// to one; else the only cross, if it passes anything on.
fn worst_cross<A: Allele>([first, second]: [&Locus<A>; 2]) -> Option<Cross> {
    let certain = first.genotypes.len() == 1 && second.genotypes.len() == 1;
    let abnormal = |pair: &[[A; 2]; 2]| pair.iter().flatten().filter(|&&allele| allele != A::ALL[0]).count();
    let gravest = |&[a, b]: &[[A; 2]; 2]| {
        A::CONDITIONS.iter().position(|&condition| chance(a, b, |found| found == condition) > 0.0)
    };
    let pairs = first.genotypes.iter().flat_map(|&a| second.genotypes.iter().map(move |&b| [a, b]));
    let [a, b] = pairs
        .filter(|pair| gravest(pair).is_some() || (certain && abnormal(pair) > 0))
        .min_by_key(|pair| (gravest(pair), abnormal(pair)))?;
    let outcome = |effect| match effect {
        Effect::None => (message!(couple.child_not_carrier), false),
        Effect::Carrier => (message!(couple.child_carrier), false),
        Effect::Mild(_) => (message!(couple.child_mild), false),
        Effect::Affected(condition, _) => (Condition::message(condition), true),
    };
    let children = a.map(|from_first| b.map(|from_second| outcome(from_first.effect(from_second))));
    Some(Cross { locus: A::LOCUS, certain, parents: [a.map(A::symbol), b.map(A::symbol)], children })
}
