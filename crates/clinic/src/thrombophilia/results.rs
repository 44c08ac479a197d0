//! Each laboratory result held against its limit, and what a test's results say together over time.

use hemalens_lab::hemostasis::{Topic, Value};
use hemalens_lab::workup::Workup;
use hemalens_lab::{Flag, Reading, Sex};
use hemalens_wording::{Message, codes, list, message};
use jiff::civil::Date;

use super::history::Item;
use super::interference::{self, Obstacle};
use super::known::Known::{self, Maybe, No, Yes};
use super::rules::Rules;
use super::terms::Test;
use super::timing::days_between;

codes! {
    /// What a result means. A result in words has the verdict of the same key.
    pub enum Verdict in "thrombophilia_verdict" {
        Unreadable = "unreadable",
        Spoiled = "spoiled",
        Flagged = "flagged",
        HighTiter = "high_titer",
        ModerateTiter = "moderate_titer",
        Negative = "negative",
        Borderline = "borderline",
        Positive = "positive",
        Normal = "normal",
        Low = "low",
        Heterozygous = "heterozygous",
        Homozygous = "homozygous",
        Present = "present",
    }
}

impl Verdict {
    fn of_choice(choice: &str) -> Self {
        Self::ALL.into_iter().find(|verdict| verdict.key() == choice).unwrap_or(Self::Unreadable)
    }
}

/// One result of one test.
#[derive(Clone, Debug, PartialEq)]
pub struct TestResult {
    pub test: Test,
    /// Its column, which may name the assay.
    pub topic: Topic,
    pub date: Option<Date>,
    pub value: Value,
    pub verdict: Verdict,
    /// Not empty if it cannot be interpreted.
    pub obstacles: Vec<Obstacle>,
    pub(super) severity: Severity,
}

/// A result at face value, whatever interferes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Severity {
    /// Positive by the Sydney criteria, mutated, or low.
    pub abnormal: Known,
    /// Positive by the ACR/EULAR criteria.
    pub moderate: Known,
    /// A high titer, or homozygous.
    pub high: Known,
}

/// One of the questions that a [`Severity`] answers.
pub(super) type Level = fn(&Severity) -> Known;

impl TestResult {
    pub(super) fn shows(&self, level: Level) -> Known {
        if self.obstacles.is_empty() { level(&self.severity) } else { Maybe }
    }

    /// Whether it is abnormal. One that cannot be interpreted may be.
    pub fn abnormal(&self) -> Known {
        self.shows(|severity| severity.abnormal)
    }

    /// The value with its unit.
    pub fn shown(&self) -> hemalens_wording::Value {
        match (&self.value, &self.topic.question().unit) {
            (Value::Number(reading), Some(unit)) => format!("{reading} {unit}").into(),
            (Value::Choice(choice), _) => Verdict::of_choice(choice).into(),
            (value, _) => value.to_string().into(),
        }
    }

    /// As in `Protein C 52 % on 2026-03-02`.
    pub fn message(&self) -> Message {
        let (test, value) = (self.topic.label(), self.shown());
        match self.date {
            Some(date) => message!(thrombophilia_detail.result, test, value, date = date.to_string()),
            None => message!(thrombophilia_detail.undated_result, test, value),
        }
    }

    /// Why it cannot be interpreted, if so.
    pub fn why_spoiled(&self) -> Option<hemalens_wording::Value> {
        (!self.obstacles.is_empty())
            .then(|| list(message!(list.and), self.obstacles.iter().map(Obstacle::message)))
    }
}

/// What the results of one test say together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    NotTested,
    Negative,
    /// It was abnormal, and normal on a timely repeat.
    Passed,
    /// No result is surely abnormal, and some cannot be called normal.
    Unclear,
    /// Abnormal, but not yet twice at the required interval. With the first such date.
    Once(Option<Date>),
    Confirmed(Date, Date),
}

impl Standing {
    /// Whether the test is, or could on further testing be, abnormal twice.
    pub fn confirmed(self) -> Known {
        match self {
            Self::Confirmed(..) => Yes,
            Self::Negative | Self::Passed => No,
            Self::NotTested | Self::Unclear | Self::Once(_) => Maybe,
        }
    }

    pub fn is_abnormal(self) -> bool {
        matches!(self, Self::Once(_) | Self::Confirmed(..))
    }
}

/// A patient's results, by test and then by date.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Results(pub Vec<TestResult>);

impl Results {
    pub fn new(workup: &Workup, history: &[Item], rules: &Rules) -> Self {
        let mut results = Vec::new();
        for record in &workup.records {
            let mut conditions = None;
            for (topic, value) in &record.entries {
                let Some((test, assay)) = Test::in_topic(*topic) else { continue };
                let conditions = conditions
                    .get_or_insert_with(|| interference::conditions(workup, record, history, rules));
                let assay = assay.or_else(|| rules.assays.get(&test).copied());
                let obstacles = interference::obstacles(test, assay, conditions, rules);
                let mut severity = severity(test, value, workup.sex, rules);
                let mut verdict = verdict(test, value, severity, &obstacles);
                if severity.abnormal == No && is_flagged(test, value) {
                    severity.abnormal = Maybe;
                    verdict = if obstacles.is_empty() { Verdict::Flagged } else { verdict };
                }
                // The flag has had its say, and must not make one result two.
                let value = if let Value::Number(reading) = value {
                    Value::Number(Reading { flag: None, ..*reading })
                } else {
                    value.clone()
                };
                results.push(TestResult {
                    test,
                    topic: *topic,
                    date: record.date,
                    value,
                    verdict,
                    obstacles,
                    severity,
                });
            }
        }
        results.sort_by_key(|result| (result.test, result.date, result.topic.key()));
        results.dedup();
        Self(results)
    }

    pub fn of(&self, test: Test) -> &[TestResult] {
        &self.0[self.0.partition_point(|r| r.test < test)..self.0.partition_point(|r| r.test <= test)]
    }

    /// Two abnormal results confirm each other when they are at least `apart_days` apart.
    pub fn standing(&self, test: Test, level: Level, apart_days: i32) -> Standing {
        let results = self.of(test);
        let showing = |answer: Known| results.iter().filter(move |result| result.shows(level) == answer);
        let last_normal = showing(No).filter_map(|result| result.date).max();
        let is_followed_by_normal = |date: Option<Date>, days: i32| {
            date.zip(last_normal).is_some_and(|(date, normal)| days_between(date, normal) >= days)
        };
        let dates = || showing(Yes).filter_map(|result| result.date);
        let (first, last) = (dates().min(), dates().max());
        if let Some((first, last)) =
            first.zip(last).filter(|(first, last)| days_between(*first, *last) >= apart_days)
        {
            return Standing::Confirmed(first, last);
        }
        let has_passed = is_followed_by_normal(first, apart_days) && is_followed_by_normal(last, 1);
        if showing(Yes).any(|result| result.date.is_none() || !has_passed) {
            return Standing::Once(first);
        }
        // A normal result settles one that was spoiled. One that is unreadable or borderline may have been truly
        // abnormal, and so waits as long as that would.
        let has_normal = showing(No).next().is_some();
        let is_settled = |result: &TestResult| match level(&result.severity) {
            No => has_normal,
            _ if !result.obstacles.is_empty() => is_followed_by_normal(result.date, 1),
            _ => is_followed_by_normal(result.date, apart_days),
        };
        match results {
            [] => Standing::NotTested,
            _ if !showing(Maybe).all(is_settled) => Standing::Unclear,
            _ if has_passed => Standing::Passed,
            _ => Standing::Negative,
        }
    }
}

pub(super) fn severity(test: Test, value: &Value, sex: Option<Sex>, rules: &Rules) -> Severity {
    let uniform = |known| Severity { abnormal: known, moderate: known, high: known };
    match value {
        Value::Number(reading) if test.is_titer() => titer(test, *reading, rules),
        Value::Number(reading) => uniform(is_low(test, *reading, sex, rules)),
        Value::Choice("negative" | "normal") => uniform(No),
        Value::Choice("heterozygous") => Severity { high: No, ..uniform(Yes) },
        Value::Choice("present") => Severity { high: Maybe, ..uniform(Yes) },
        Value::Choice("positive") if test.is_titer() => Severity { abnormal: Yes, ..uniform(Maybe) },
        Value::Choice("positive" | "homozygous" | "low") => uniform(Yes),
        _ => uniform(Maybe),
    }
}

/// The laboratory's own limit may be stricter than that of the rules.
fn is_flagged(test: Test, value: &Value) -> bool {
    let harmless = if test.is_titer() { Flag::Low } else { Flag::High };
    matches!(value, Value::Number(Reading { flag: Some(flag), .. }) if *flag != harmless)
}

fn titer(test: Test, reading: Reading, rules: &Rules) -> Severity {
    let limits = &rules.antibodies;
    let above = |limit| Known::above(reading, limit);
    let abnormal = match (limits.percentile_99.get(&test), test) {
        (Some(&percentile), Test::AclIgg | Test::AclIgm) => above(percentile) | above(limits.moderate_from),
        (Some(&percentile), _) => above(percentile),
        (None, _) => above(limits.negative_up_to).agreed(above(limits.moderate_from)),
    };
    Severity {
        abnormal,
        moderate: !Known::below(reading, limits.moderate_from),
        high: !Known::below(reading, limits.high_from),
    }
}

fn is_low(test: Test, reading: Reading, sex: Option<Sex>, rules: &Rules) -> Known {
    let limits = &rules.lower_limits;
    let below = |limit| Known::below(reading, limit);
    match (test, sex) {
        (Test::ApcRatio, _) => below(limits.apc_ratio),
        (Test::Antithrombin, _) => below(limits.antithrombin),
        (Test::ProteinC, _) => below(limits.protein_c),
        (_, Some(Sex::Male)) => below(limits.protein_s_male),
        (_, Some(Sex::Female)) => below(limits.protein_s_female),
        (_, None) => below(limits.protein_s_male).agreed(below(limits.protein_s_female)),
    }
}

fn verdict(test: Test, value: &Value, severity: Severity, obstacles: &[Obstacle]) -> Verdict {
    use Verdict::{Borderline, Low, Negative, Normal, Positive};
    match value {
        Value::Unreadable(_) => Verdict::Unreadable,
        _ if !obstacles.is_empty() => Verdict::Spoiled,
        Value::Choice(choice) => Verdict::of_choice(choice),
        _ if test.is_titer() && severity.high == Yes => Verdict::HighTiter,
        _ if test.is_titer() && severity.moderate == Yes => Verdict::ModerateTiter,
        _ if test.is_titer() => [Negative, Borderline, Positive][severity.abnormal as usize],
        _ => [Normal, Borderline, Low][severity.abnormal as usize],
    }
}
