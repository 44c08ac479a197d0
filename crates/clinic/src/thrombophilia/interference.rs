//! What was true of the patient when a sample was taken, and which tests that spoils.

use hemalens_lab::hemostasis::{Topic, Value};
use hemalens_lab::workup::{Record, Workup};
use hemalens_wording::{Message, message};

use super::history::{Domain, Item};
use super::known::Known;
use super::rules::{Rules, Words};
use super::terms::{Assay, Condition, Test};
use super::timing::{at_sampling, days_between};

/// A pregnancy and the six weeks after it.
const PREGNANCY_DAYS: i32 = 46 * 7;
pub(super) const UNTIL_DENIED: i32 = i32::MAX;

/// Why a result cannot be interpreted.
#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    pub condition: Condition,
    effect: Words,
}

impl Obstacle {
    pub(super) fn message(&self) -> Message {
        match self.condition {
            Condition::UnknownDrug => message!(thrombophilia_detail.unknown_drug),
            condition => message!(thrombophilia_detail.obstacle, effect = self.effect.0.clone(), condition),
        }
    }
}

/// The conditions under which `record` was sampled. An answer that cannot be read counts as yes.
pub(super) fn conditions(
    workup: &Workup,
    record: &Record,
    history: &[Item],
    rules: &Rules,
) -> Vec<Condition> {
    let acute_days = 7 * i32::from(rules.acute_weeks);
    let drugs = at_sampling(workup, record, Topic::Anticoagulant, UNTIL_DENIED);
    let mut found: Vec<Condition> = drugs.into_iter().flat_map(Condition::drugs).collect();
    for (topic, condition, lasting_days) in [
        (Topic::Pregnant, Condition::Pregnancy, PREGNANCY_DAYS),
        (Topic::Estrogen, Condition::Estrogen, UNTIL_DENIED),
        (Topic::AcuteThrombosis, Condition::AcuteThrombosis, acute_days),
        (Topic::LiverDisease, Condition::LiverDisease, UNTIL_DENIED),
        (Topic::Dic, Condition::Dic, acute_days),
        (Topic::Nephrosis, Condition::Nephrosis, UNTIL_DENIED),
    ] {
        if at_sampling(workup, record, topic, lasting_days)
            .iter()
            .any(|value| Known::of_answer(value) != Known::No)
        {
            found.push(condition);
        }
    }
    let thromboses = history.iter().filter(|item| matches!(item.domain, Domain::Venous | Domain::Arterial));
    let mut days_since = thromboses.filter_map(|item| Some(days_between(item.date?, record.date?)));
    if days_since.any(|days| (0..acute_days).contains(&days)) {
        found.push(Condition::AcuteThrombosis);
    }
    let lupus = at_sampling(workup, record, Topic::LupusAnticoagulant, UNTIL_DENIED);
    if lupus.iter().any(|value| **value != Value::Choice("negative")) {
        found.push(Condition::LupusAnticoagulant);
    }
    let ages = at_sampling(workup, record, Topic::AgeYears, 365);
    if ages.iter().any(|age| matches!(age, Value::Number(age) if Known::below(*age, 1.0) == Known::Yes)) {
        found.push(Condition::Infancy);
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// An unknown assay suffers from every interference that some assay does.
pub(super) fn obstacles(
    test: Test,
    assay: Option<Assay>,
    conditions: &[Condition],
    rules: &Rules,
) -> Vec<Obstacle> {
    let obstacle = |&condition: &Condition| {
        let entry = rules.interference.iter().find(|entry| {
            entry.tests.contains(&test)
                && entry.conditions.iter().any(|&listed| condition.may_be(listed))
                && (entry.assay.is_none() || assay.is_none() || entry.assay == assay)
        })?;
        Some(Obstacle { condition, effect: entry.effect.clone() })
    };
    conditions.iter().filter_map(obstacle).collect()
}
