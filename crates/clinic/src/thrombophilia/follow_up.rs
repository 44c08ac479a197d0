//! What to order or repeat, and when.

use hemalens_wording::{Message, Value, list, message};
use jiff::civil::Date;

use super::aps::PERSISTENT_WEEKS;
use super::hereditary::{self, GENES, Genotype, LEVELS};
use super::known::Known::{Maybe, Yes};
use super::results::{Results, Standing, TestResult, Verdict};
use super::rules::Rules;
use super::terms::Test;
use super::timing::weeks_after;

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub action: Action,
    pub tests: Vec<Test>,
    pub not_before: Option<Date>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// An abnormal result awaits its repeat, once nothing spoils it. An undated one gives the weeks to wait.
    Confirm {
        weeks: Option<u8>,
        when: Vec<Value>,
    },
    RepeatSpoiled {
        when: Vec<Value>,
    },
    RepeatBorderline,
    Check(Doubt),
    /// There is no result.
    Order,
}

/// Why a result is to be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    Unreadable,
    NoTiter,
    Discordant,
    NoZygosity,
    Resistance,
    OtherResistance,
}

impl Action {
    /// The most pressing first.
    fn rank(&self) -> u8 {
        match self {
            Self::Confirm { .. } => 0,
            Self::RepeatSpoiled { .. } | Self::RepeatBorderline => 1,
            Self::Check(_) => 2,
            Self::Order => 3,
        }
    }
}

impl Step {
    pub fn message(&self) -> Message {
        let tests = list(", ", self.tests.iter().copied());
        let all = |when: &[Value]| list(message!(thrombophilia_detail.and_when), when.iter().cloned());
        match (&self.action, self.not_before.map(|date| date.to_string())) {
            (Action::Confirm { when, .. }, Some(date)) if when.is_empty() => {
                message!(thrombophilia_step.confirm, tests, date)
            }
            (Action::Confirm { when, .. }, Some(date)) => {
                message!(thrombophilia_step.confirm_unspoiled, tests, date, when = all(when))
            }
            (Action::Confirm { weeks, when }, None) => match (weeks.unwrap_or_default(), when.is_empty()) {
                (weeks, true) => message!(thrombophilia_step.confirm_undated, tests, weeks),
                (weeks, false) => {
                    message!(thrombophilia_step.confirm_undated_unspoiled, tests, weeks, when = all(when))
                }
            },
            (Action::RepeatSpoiled { when }, _) => {
                message!(thrombophilia_step.repeat_spoiled, tests, when = all(when))
            }
            (Action::RepeatBorderline, Some(date)) => {
                message!(thrombophilia_step.repeat_borderline, tests, date)
            }
            (Action::RepeatBorderline, None) => message!(thrombophilia_step.repeat_borderline_undated, tests),
            (Action::Check(Doubt::Unreadable), _) => message!(thrombophilia_step.check_unreadable, tests),
            (Action::Check(Doubt::NoTiter), _) => message!(thrombophilia_step.check_titer, tests),
            (Action::Check(Doubt::Discordant), _) => message!(thrombophilia_step.check_discordant, tests),
            (Action::Check(Doubt::NoZygosity), _) => message!(thrombophilia_step.check_zygosity, tests),
            (Action::Check(Doubt::Resistance), _) => message!(thrombophilia_step.check_resistance, tests),
            (Action::Check(Doubt::OtherResistance), _) => {
                message!(thrombophilia_step.check_other_resistance, tests)
            }
            (Action::Order, _) => message!(thrombophilia_step.complete_workup, tests),
        }
    }
}

/// Steps for different tests that say the same become one.
#[derive(Default)]
struct Plan(Vec<Step>);

impl Plan {
    fn add(&mut self, action: Action, test: Test, not_before: Option<Date>) {
        match self.0.iter_mut().find(|step| step.action == action && step.not_before == not_before) {
            Some(step) => step.tests.push(test),
            None => self.0.push(Step { action, tests: vec![test], not_before }),
        }
    }

    fn check(&mut self, test: Test, doubt: Doubt) {
        self.add(Action::Check(doubt), test, None)
    }

    fn settle(&mut self, test: Test, standing: Standing, weeks: u8, results: &Results, rules: &Rules) {
        let results = results.of(test);
        match standing {
            Standing::NotTested => self.add(Action::Order, test, None),
            Standing::Once(first) => {
                let when =
                    results.last().map(|latest| conditions_for_repeat(latest, rules)).unwrap_or_default();
                let action = Action::Confirm { weeks: first.is_none().then_some(weeks), when };
                self.add(action, test, first.map(|date| weeks_after(date, weeks)));
            }
            Standing::Unclear => {
                let Some(result) = results.iter().rfind(|result| result.abnormal() == Maybe) else { return };
                match result.verdict {
                    Verdict::Unreadable => self.check(test, Doubt::Unreadable),
                    _ if !result.obstacles.is_empty() => self.add(
                        Action::RepeatSpoiled { when: conditions_for_repeat(result, rules) },
                        test,
                        None,
                    ),
                    _ => {
                        let date = result.date.map(|date| weeks_after(date, weeks));
                        self.add(Action::RepeatBorderline, test, date);
                    }
                }
            }
            Standing::Negative | Standing::Passed | Standing::Confirmed(..) => {}
        }
    }
}

fn conditions_for_repeat(result: &TestResult, rules: &Rules) -> Vec<Value> {
    let mut clauses = Vec::new();
    for condition in result.obstacles.iter().map(|obstacle| obstacle.condition) {
        let in_general = || message!(thrombophilia_detail.without, condition).into();
        let clause = rules.retest.get(&condition).map_or_else(in_general, |words| words.0.clone());
        if !clauses.contains(&clause) {
            clauses.push(clause);
        }
    }
    clauses
}

pub(super) fn steps(results: &Results, antibodies: [Standing; 5], rules: &Rules) -> Vec<Step> {
    let mut plan = Plan::default();
    for (test, standing) in Test::ANTIBODIES.into_iter().zip(antibodies) {
        plan.settle(test, standing, PERSISTENT_WEEKS, results, rules);
        if standing.is_abnormal()
            && results.of(test).iter().any(|r| r.severity.abnormal == Yes && r.severity.moderate == Maybe)
        {
            plan.check(test, Doubt::NoTiter);
        }
    }
    for test in GENES {
        let genotype = Genotype::new(results, test);
        match (genotype.mutated, genotype.homozygous) {
            _ if results.of(test).is_empty() => plan.add(Action::Order, test, None),
            _ if genotype.is_discordant => plan.check(test, Doubt::Discordant),
            (Maybe, _) => plan.check(test, Doubt::Unreadable),
            (Yes, Maybe) => plan.check(test, Doubt::NoZygosity),
            _ => {}
        }
    }
    if hereditary::unexplained_resistance(results) {
        let is_untested = Genotype::new(results, Test::FactorVLeiden).mutated == Maybe;
        plan.check(Test::FactorVLeiden, if is_untested { Doubt::Resistance } else { Doubt::OtherResistance });
    }
    if results.of(Test::ApcRatio).last().is_some_and(|result| result.verdict == Verdict::Unreadable) {
        plan.check(Test::ApcRatio, Doubt::Unreadable);
    }
    for test in LEVELS {
        plan.settle(test, hereditary::level_standing(results, test), rules.repeat_low_weeks, results, rules);
    }
    plan.0.sort_by_key(|step| (step.action.rank(), step.not_before));
    plan.0
}
