//! Records gathered by patient, across all inputs.

use std::sync::Arc;

use hemalens_table::Parameter;
use hemalens_wording::message;
use jiff::civil::Date;
use rustc_hash::FxHashMap;

use super::record::{Record, Workup};
use super::versions::{self, Origin, Sent};
use crate::hemostasis::{Topic, Value};
use crate::{Error, Result, Sex, quoted};

/// Rules compare a patient's records with each other, and no real work-up comes near this.
const MOST_RECORDS: usize = 1000;

/// Where an identifier means one patient.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scope {
    Everywhere,
    /// A serial number names a patient within its own table only.
    Table(usize),
    /// The id of a sample whose message names no patient.
    Samples,
}

#[derive(Default)]
pub(super) struct Patients {
    all: Vec<Patient>,
    by_id: FxHashMap<(Scope, String), usize>,
}

#[derive(Default)]
pub(super) struct Patient {
    pub workup: Workup,
    sent: Vec<Sent>,
    birth: Option<Date>,
    /// Whether there is more than what any patient of a laboratory has.
    pub has_workup: bool,
    /// The orders that came damaged, and not since then whole.
    pub damaged: Vec<Arc<Origin>>,
}

impl Patients {
    /// The place of the patient with this identifier, who may be new.
    pub fn find(&mut self, scope: Scope, id: &str) -> usize {
        let next = self.all.len();
        let place = *self.by_id.entry((scope, id.to_owned())).or_insert(next);
        if place == next { self.add(id.to_owned()) } else { place }
    }

    /// The place of a new patient, whom nothing else will join.
    pub fn add(&mut self, id: String) -> usize {
        self.all.push(Patient { workup: Workup { id, ..Workup::default() }, ..Patient::default() });
        self.all.len() - 1
    }

    pub fn at(&mut self, place: usize) -> &mut Patient {
        &mut self.all[place]
    }

    /// The work-ups in order of first appearance, and how many patients have none.
    pub fn finish(self) -> (Vec<Workup>, usize) {
        let count = self.all.len();
        let workups: Vec<_> =
            self.all.into_iter().filter(|patient| patient.has_workup).map(Patient::finish).collect();
        let others = count - workups.len();
        (workups, others)
    }
}

impl Patient {
    /// `sent` is a result that belongs in the record if it stands.
    pub fn push(&mut self, record: Record, sent: Option<Sent>) -> Result<()> {
        let records = &mut self.workup.records;
        if records.len() == MOST_RECORDS {
            let problem = format!("patient {} has more than {MOST_RECORDS} rows", quoted(&self.workup.id));
            return Err(
                Error::invalid(problem).or_else(Parameter::Column.to("name the patients' column").of("id"))
            );
        }
        if let Some(mut sent) = sent {
            sent.record = records.len();
            self.sent.push(sent);
        }
        records.reserve_exact(usize::from(records.is_empty()));
        records.push(record);
        Ok(())
    }

    pub fn was_born(&mut self, birth: Option<Date>) {
        if self.birth.zip(birth).is_some_and(|(known, stated)| known != stated) {
            self.workup.warnings.push(message!(thrombophilia_reading.two_birth_dates));
        }
        self.birth = self.birth.or(birth);
    }

    fn finish(self) -> Workup {
        let mut patient = self.workup;
        versions::settle(&self.sent, &mut patient);
        patient.awaits_results |= !self.damaged.is_empty();
        patient.records.sort_by_key(|record| record.date);
        let is_stated =
            |sex: &Sex| patient.stated(Topic::Sex).any(|(_, value)| *value == Value::Choice(sex.key()));
        match [Sex::Female, Sex::Male].map(|sex| Some(sex).filter(is_stated)) {
            [Some(_), Some(_)] => patient.warnings.push(message!(thrombophilia_reading.two_sexes)),
            [female, male] => patient.sex = female.or(male),
        }
        patient.warnings.sort_by_cached_key(ToString::to_string);
        patient.warnings.dedup();
        patient
    }
}
