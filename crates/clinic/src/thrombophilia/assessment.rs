//! Everything that the rules say of one patient.

use hemalens_lab::Sex;
use hemalens_lab::hemostasis::{Topic, Value};
use hemalens_lab::workup::Workup;
use hemalens_wording::{Message, codes, list, message};
use jiff::civil::Date;

use super::aps::{self, AcrEular, Status, Sydney};
use super::follow_up::{self, Action, Step};
use super::hereditary::{self, Hereditary, LEVELS};
use super::history;
use super::interference::UNTIL_DENIED;
use super::known::Known::{self, Maybe, No, Yes};
use super::results::{Results, Standing, TestResult};
use super::rules::Rules;
use super::terms::{Condition, Grade, Test};
use super::timing::at_sampling;

const ADULT_YEARS: f64 = 18.0;

codes! {
    /// The first that applies sums up a patient.
    pub enum Finding in "thrombophilia_finding" {
        Aps = "aps",
        HighRiskDefect = "high_risk_defect",
        PossibleAps = "possible_aps",
        PossibleDefect = "possible_defect",
        AntibodiesOnly = "antibodies_only",
        LowRiskDefect = "low_risk_defect",
        Incomplete = "incomplete",
        NoEvidence = "no_evidence",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Assessment {
    pub id: String,
    pub sex: Option<Sex>,
    pub age_years: Option<f64>,
    pub finding: Finding,
    pub sydney: Sydney,
    pub acr_eular: AcrEular,
    /// The antibodies that are or were positive, with their course.
    pub antibodies: Vec<Message>,
    pub apl_index: Option<u8>,
    pub triple_positive: Known,
    pub hereditary: Hereditary,
    pub results: Vec<TestResult>,
    /// What bears on the present treatment.
    pub alerts: Vec<Message>,
    pub steps: Vec<Step>,
    /// The keys of the history columns for which the criteria wait.
    pub history_needed: Vec<&'static str>,
    /// Whether some result is pending, preliminary or damaged.
    pub awaits_results: bool,
    /// Whether a warning names something that could overturn a normal result.
    pub is_in_doubt: bool,
    pub warnings: Vec<Message>,
}

impl Rules {
    pub fn assess(&self, workup: &Workup) -> Assessment {
        let history = history::items(workup);
        let results = Results::new(workup, &history, self);
        let standings = aps::standings(&results);
        let sydney = aps::sydney(&history, &results);
        let acr_eular = aps::acr_eular(&history, &results);
        let hereditary = hereditary::assess(&results, workup.awaits_results || workup.is_in_doubt, self);
        let steps = follow_up::steps(&results, standings, self);
        let triple_positive = aps::triple_positive(standings);

        let has_antibodies =
            standings.iter().any(|standing| standing.is_abnormal()) || acr_eular.laboratory.least > 1;
        let statuses = [sydney.status, acr_eular.status];
        let is_low_once = |test| matches!(hereditary::level_standing(&results, test), Standing::Once(_));
        let finding = match hereditary.grade {
            _ if statuses.contains(&Status::Met) => Finding::Aps,
            Grade::High => Finding::HighRiskDefect,
            _ if has_antibodies && statuses != [Status::NotMet; 2] => Finding::PossibleAps,
            _ if LEVELS.into_iter().any(is_low_once) || hereditary::unexplained_resistance(&results) => {
                Finding::PossibleDefect
            }
            _ if has_antibodies => Finding::AntibodiesOnly,
            Grade::Low => Finding::LowRiskDefect,
            Grade::NoneFound if steps.is_empty() && statuses == [Status::NotMet; 2] => Finding::NoEvidence,
            _ => Finding::Incomplete,
        };
        // Without an antibody, no answer about the history can meet the criteria.
        let questions =
            if has_antibodies { aps::open_questions(&history, &sydney, &acr_eular) } else { Vec::new() };
        Assessment {
            id: workup.id.clone(),
            sex: workup.sex,
            age_years: workup.age_years(),
            finding,
            antibodies: Test::ANTIBODIES.into_iter().zip(standings).filter_map(course).collect(),
            apl_index: self.apl_index(workup),
            triple_positive,
            alerts: triple_alert(triple_positive, standings, workup).into_iter().collect(),
            history_needed: questions.into_iter().map(Topic::key).collect(),
            awaits_results: workup.awaits_results,
            is_in_doubt: workup.is_in_doubt,
            warnings: warnings(workup, &results),
            sydney,
            acr_eular,
            hereditary,
            results: results.0,
            steps,
        }
    }
}

fn course((test, standing): (Test, Standing)) -> Option<Message> {
    Some(match standing {
        Standing::Confirmed(first, last) => message!(
            thrombophilia_detail.persistent,
            test,
            first = first.to_string(),
            last = last.to_string()
        ),
        Standing::Once(Some(date)) => {
            message!(thrombophilia_detail.positive_once, test, date = date.to_string())
        }
        Standing::Once(None) => message!(thrombophilia_detail.positive_undated, test),
        Standing::Passed => message!(thrombophilia_detail.passed, test),
        _ => return None,
    })
}

fn triple_alert(triple_positive: Known, standings: [Standing; 5], workup: &Workup) -> Option<Message> {
    let [lupus, acl_igg, acl_igm, b2gp1_igg, b2gp1_igm] = standings.map(Standing::is_abnormal);
    let positives = [lupus, acl_igg || acl_igm, b2gp1_igg || b2gp1_igm].into_iter().filter(|&is| is).count();
    let drugs = workup.stated(Topic::Anticoagulant).next_back().map(|(_, value)| Condition::drugs(value));
    let is_on_direct_drug = drugs
        .iter()
        .flatten()
        .any(|drug| matches!(drug, Condition::XaInhibitor | Condition::ThrombinInhibitor));
    Some(match (triple_positive, is_on_direct_drug) {
        (Yes, false) => message!(thrombophilia_step.triple_positive),
        (Yes, true) => message!(thrombophilia_step.triple_positive_on_direct_drug),
        (Maybe, false) if positives == 2 => message!(thrombophilia_step.possibly_triple),
        (Maybe, true) if positives == 2 => message!(thrombophilia_step.possibly_triple_on_direct_drug),
        (Maybe | No, _) => return None,
    })
}

fn warnings(workup: &Workup, results: &Results) -> Vec<Message> {
    let mut warnings = workup.warnings.clone();
    let has_levels = LEVELS.into_iter().any(|test| !results.of(test).is_empty());
    let is_clotting_test = |(topic, _): &(Topic, _)| {
        Test::in_topic(*topic)
            .is_some_and(|(test, _)| test == Test::LupusAnticoagulant || LEVELS.contains(&test))
    };
    let mut sampled = workup.records.iter().filter(|record| record.entries.iter().any(is_clotting_test));
    if sampled.any(|record| at_sampling(workup, record, Topic::Anticoagulant, UNTIL_DENIED).is_empty()) {
        warnings.push(message!(thrombophilia_warning.no_anticoagulant));
    }
    if has_levels && workup.age_years().is_some_and(|age| age < ADULT_YEARS) {
        warnings.push(message!(thrombophilia_warning.child));
    }
    for test in LEVELS {
        let is_normal_after =
            |last: Date| results.of(test).iter().any(|r| r.abnormal() == No && r.date > Some(last));
        match hereditary::level_standing(results, test) {
            Standing::Passed => warnings.push(message!(thrombophilia_warning.normal_on_repeat, test)),
            Standing::Confirmed(_, last) if is_normal_after(last) => {
                warnings.push(message!(thrombophilia_warning.later_normal, test));
            }
            _ => {}
        }
    }
    warnings
}

impl Assessment {
    /// Alerts, tests and questions.
    pub fn next_steps(&self) -> Vec<Message> {
        let referral = match self.finding {
            Finding::Aps | Finding::HighRiskDefect => Some(message!(thrombophilia_step.specialist)),
            Finding::AntibodiesOnly => Some(message!(thrombophilia_step.assess_antibodies)),
            _ => None,
        };
        let questions = (!self.history_needed.is_empty()).then(|| {
            message!(
                thrombophilia_step.complete_history,
                columns = list(", ", self.history_needed.iter().copied())
            )
        });
        self.alerts
            .iter()
            .cloned()
            .chain(referral)
            .chain(self.awaits_results.then(|| message!(thrombophilia_step.await_results)))
            .chain(self.is_in_doubt.then(|| message!(thrombophilia_step.settle_warnings)))
            .chain(self.steps.iter().map(Step::message))
            .chain(questions)
            .collect()
    }

    /// The first day on which a repeat is due.
    pub fn repeat_from(&self) -> Option<Date> {
        self.steps.iter().filter_map(|step| step.not_before).min()
    }

    pub fn not_tested(&self) -> impl Iterator<Item = Test> {
        self.steps
            .iter()
            .filter(|step| step.action == Action::Order)
            .flat_map(|step| step.tests.iter().copied())
    }

    /// Why the finding and the statuses are what they are.
    pub fn reasons(&self) -> Vec<Message> {
        let sydney = &self.sydney;
        let why = match (sydney.status, sydney.clinical, sydney.laboratory) {
            (Status::Met, ..) => message!(thrombophilia_reason.sydney_met),
            (_, _, No) => message!(thrombophilia_reason.sydney_no_antibody),
            (_, No, _) => message!(thrombophilia_reason.sydney_no_item),
            (Status::NotMet, ..) => message!(thrombophilia_reason.sydney_too_far_apart),
            (Status::Repeat, ..) => message!(thrombophilia_reason.sydney_awaits_repeat),
            (_, _, Maybe) => message!(thrombophilia_reason.sydney_untested),
            (_, _, Yes) => {
                message!(thrombophilia_reason.sydney_awaits_item)
            }
        };
        let mut reasons = vec![why];
        reasons.extend(
            sydney
                .events
                .iter()
                .map(|event| message!(thrombophilia_reason.clinical_item, event = event.clone())),
        );
        if self.finding == Finding::NoEvidence {
            reasons.push(message!(thrombophilia_reason.all_normal));
        }
        let acr = &self.acr_eular;
        if acr.entry == No && acr.clinical.least > 0 && acr.laboratory.least > 0 {
            reasons.push(message!(thrombophilia_reason.no_acr_entry));
        }
        reasons.extend(self.hereditary.defects.iter().map(|defect| {
            message!(
                thrombophilia_reason.hereditary_defect,
                defect = defect.name.clone(),
                basis = defect.basis.clone()
            )
        }));
        let abnormal =
            self.results.iter().filter(|result| result.obstacles.is_empty() && result.abnormal() != No);
        let measured = abnormal.filter(|result| matches!(result.value, Value::Number(_)));
        reasons.extend(measured.map(|result| {
            message!(
                thrombophilia_reason.result_not_normal,
                result = result.message(),
                verdict = result.verdict
            )
        }));
        reasons
    }
}
