//! The orders of HL7, ASTM and FHIR messages as records of their patients.

use std::sync::Arc;

use hemalens_wording::message;

use super::account::Account;
use super::patients::{Patients, Scope};
use super::record::Record;
use super::versions::{Origin, Sent};
use crate::hemostasis::{Scale, Statement, Topic};
use crate::record::{Event, Order};
use crate::revision::Status;
use crate::{Error, ReadOptions, Result};

const MOST_NOTES: usize = 100;

pub(super) fn read(
    event: Event,
    options: &ReadOptions,
    patients: &mut Patients,
    account: &mut Account,
) -> Result<()> {
    match event {
        Event::Record(record) if record.sample.control => {}
        Event::Record(record) => add(*record, options, patients, account)?,
        Event::Note(note) | Event::Problem(note) => match account.notes.len() {
            ..MOST_NOTES => account.notes.push(note.into()),
            MOST_NOTES => account.notes.push("more messages are damaged or were skipped".into()),
            _ => {}
        },
    }
    Ok(())
}

fn add(
    record: crate::record::Record,
    options: &ReadOptions,
    patients: &mut Patients,
    account: &mut Account,
) -> Result<()> {
    let crate::record::Record { sample, identity, cancelled, damaged, order, .. } = record;
    let Order { service, statements, issued } = order.map(|order| *order).unwrap_or_default();
    let sample_id = if identity.has_sample_id { sample.id.clone() } else { String::new() };
    let place = match &sample.patient_id {
        Some(id) => patients.find(Scope::Everywhere, id),
        None if identity.has_sample_id => patients.find(Scope::Samples, &sample.id),
        None => patients.add(format!("message {}", sample.id)),
    };
    let (patient, origin) = (patients.at(place), Arc::new(Origin { sample: sample_id, service }));
    let blank = Record::about(&sample).dated(sample.collected_at.map(|moment| moment.date));
    let mut results = Vec::new();
    for Statement { test, text, flag, status } in statements {
        let Some(topic) = test.topic.filter(|topic| *topic != Topic::CollectedAt) else {
            account.pass_over_test(&test.name, &text.into());
            continue;
        };
        account.topics.insert(topic);
        patient.has_workup |= !topic.is_general();
        let parsed =
            Scale::of_result(topic, &test, options).read(&text.into(), flag).map_err(Error::invalid)?;
        let status = if cancelled.is_some() { Status::Withdrawn } else { status };
        results.extend(Sent::new(topic, parsed, status, Arc::clone(&origin)));
    }
    if damaged || sample.warnings.contains(&message!(source.missing_results)) {
        // What is lost may have been a hemostasis test.
        patient.has_workup |= sample.patient_id.is_some();
        patient.damaged.push(Arc::clone(&origin));
    } else if !results.is_empty() && !origin.sample.is_empty() {
        patient.damaged.retain(|other| *other != origin);
    }
    if damaged {
        results.clear();
    } else if cancelled.is_some() && !origin.sample.is_empty() {
        results.push(Sent::cancellation(origin));
    }
    patient.was_born(identity.birth);
    patient.workup.warnings.extend(sample.warnings);
    patient
        .workup
        .warnings
        .extend(sample.patient_id.is_none().then(|| message!(thrombophilia_reading.no_patient)));
    if results.is_empty() && (sample.gestation_weeks.is_some() || patient.workup.records.is_empty()) {
        patient.push(blank.clone(), None)?;
    }
    for mut sent in results {
        sent.issued = issued;
        patient.push(blank.clone(), Some(sent))?;
    }
    Ok(())
}
