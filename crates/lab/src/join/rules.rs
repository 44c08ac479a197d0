//! Which records are one sample.
//!
//! First, later reports of an order revise the earlier. Then each hemoglobin analysis or ferritin goes to its
//! blood count. Where there is doubt the records stay apart, and each says why.

use std::collections::BTreeMap;

use hemalens_table::parse::{DateError, DateStyle};
use hemalens_wording::{Message, message};
use jiff::civil::Date;
use rustc_hash::FxHashMap;

use crate::record::Record;
use crate::revision::Status;
use crate::{Panel, quoted};

/// Results of one patient this many days apart may be joined.
const PATIENT_DAYS: i64 = 90;
/// Analyzers reuse sample numbers, so a number alone counts only this long.
const NUMBER_DAYS: i64 = 14;
/// An id that more records share identifies nothing.
const CROWD: usize = 200;

/// A record that was taken into another leaves `None`.
type Slots = [Option<Box<Record>>];

pub(super) fn join(slots: &mut Slots) {
    merge_revisions(slots);
    attach_supplements(slots);
}

pub(super) fn sample_ids(record: &Record) -> impl Iterator<Item = &str> {
    let id = record.identity.has_sample_id.then_some(record.sample.id.as_str());
    id.into_iter().chain(record.identity.specimen.as_deref().filter(|specimen| Some(*specimen) != id))
}

fn merge_revisions(slots: &mut Slots) {
    let mut by_id = FxHashMap::<String, Vec<usize>>::default();
    for at in 0..slots.len() {
        let Some(record) = slots[at].as_deref().filter(|record| record.identity.has_sample_id) else {
            continue;
        };
        let earlier = by_id.entry(record.sample.id.clone()).or_default();
        let same_order =
            earlier.iter().rev().take(CROWD).filter_map(|&other| Some((other, slots[other].as_deref()?)));
        let rivals: Vec<_> = same_order
            .filter(|(_, other)| {
                (record.table.is_none() || other.table.is_none()) && same_tests(record, other)
            })
            .collect();
        let within = |days| {
            let fits = |other: &Record| {
                !are_two_people(record, other)
                    && days_apart(record, other) <= days
                    && may_revise(record, other)
            };
            rivals.iter().filter(|(_, other)| fits(other)).map(|(other, _)| *other).collect::<Vec<_>>()
        };
        let mut found = within(0);
        if found.is_empty() && record.is_revision() {
            found = within(NUMBER_DAYS);
        }
        if let [first] = found[..] {
            absorb(slots, first, at);
            continue;
        }
        // A number that comes round again on another day is nothing to warn of.
        let is_doubtful = |other: &Record| record.is_revision() || days_apart(record, other) == 0;
        let doubtful: Vec<_> =
            rivals.iter().filter(|(_, other)| is_doubtful(other)).map(|(other, _)| *other).collect();
        let warning = message!(join.same_id, id = quoted(&record.sample.id));
        earlier.push(at);
        if !doubtful.is_empty() {
            warn(slots, doubtful.into_iter().chain([at]), &warning);
        }
    }
}

/// Whether one could be a later version of the other. A count and its HPLC are not.
fn same_tests(a: &Record, b: &Record) -> bool {
    a.is_supplement() == b.is_supplement()
        || a.entries.is_empty()
        || b.entries.is_empty()
        || !a.analytes().intersection(b.analytes()).is_empty()
}

fn may_revise(a: &Record, b: &Record) -> bool {
    a.is_revision() || b.is_revision() || same_patient(a, b) || !disagree(a, b)
}

fn attach_supplements(slots: &mut Slots) {
    let records = || slots.iter().enumerate().filter_map(|(at, slot)| Some((at, slot.as_deref()?)));
    let (mut by_id, mut by_patient) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
    for (at, count) in records().filter(|(_, record)| record.has(Panel::Count) && !record.is_supplement()) {
        shared_ids(count).for_each(|id| by_id.entry(id).or_default().push((at, count)));
        count
            .sample
            .patient_id
            .iter()
            .for_each(|id| by_patient.entry(id.as_str()).or_default().push((at, count)));
    }

    let mut wishes = BTreeMap::<usize, Vec<(usize, &Record)>>::new();
    let mut doubts = Vec::new();
    for (at, supplement) in records().filter(|(_, record)| record.is_supplement()) {
        let with_id = shared_ids(supplement).filter_map(|id| by_id.get(id)).flatten().copied();
        let of_patient = supplement
            .sample
            .patient_id
            .iter()
            .filter_map(|id| by_patient.get(id.as_str()))
            .flatten()
            .copied();
        let choice = match choose(supplement, with_id) {
            Choice::None => choose(supplement, of_patient),
            Choice::Doubt(counts, why) if why == message!(join.other_person) => {
                Some(choose(supplement, of_patient))
                    .filter(|other| matches!(other, Choice::One(_)))
                    .unwrap_or(Choice::Doubt(counts, why))
            }
            choice => choice,
        };
        match choice {
            Choice::None => {}
            Choice::One(count) => wishes.entry(count).or_default().push((at, supplement)),
            Choice::Doubt(counts, why) => doubts.push((at, counts, why)),
        }
    }
    let mut joins = Vec::new();
    for (count, wishes) in wishes {
        for &(at, supplement) in &wishes {
            if wishes.len() > CROWD
                || wishes.iter().any(|(other, rival)| *other != at && disagree(supplement, rival))
            {
                doubts.push((at, vec![count], message!(join.several_results)));
            } else {
                joins.push((count, at));
            }
        }
    }

    for (at, counts, why) in doubts {
        let Some(supplement) = &slots[at] else { continue };
        let warning =
            message!(join.not_joined, what = describe(supplement), id = quoted(&supplement.sample.id), why);
        warn(slots, counts.into_iter().chain([at]), &warning);
    }
    for (count, at) in joins {
        if let (Some(host), Some(supplement)) = (&slots[count], &slots[at])
            && !sample_ids(supplement).any(|id| sample_ids(host).any(|other| other == id))
            && supplement.sample.id != host.sample.id
        {
            let remark =
                message!(join.other_sample, what = describe(supplement), id = quoted(&supplement.sample.id));
            warn(slots, [count], &remark);
        }
        absorb(slots, count, at);
    }
}

enum Choice {
    None,
    One(usize),
    Doubt(Vec<usize>, Message),
}

fn choose<'a>(supplement: &Record, counts: impl Iterator<Item = (usize, &'a Record)>) -> Choice {
    let mut counts: Vec<_> = counts.take(CROWD + 1).collect();
    let is_crowd = counts.len() > CROWD;
    // Two rows of one table are two samples.
    counts.retain(|(_, count)| count.table.is_none() || count.table != supplement.table);
    counts.sort_by_key(|(at, _)| *at);
    counts.dedup_by_key(|(at, _)| *at);
    let is_near = |count: &Record| {
        days_apart(supplement, count)
            <= if same_patient(supplement, count) { PATIENT_DAYS } else { NUMBER_DAYS }
    };
    type Test<'a> = &'a dyn Fn(&Record) -> bool;
    let tests: [(Test<'_>, _); 3] = [
        (&|count| !are_two_people(supplement, count), message!(join.other_person)),
        (&is_near, message!(join.far_apart)),
        (&|count| !disagree(supplement, count), message!(join.other_values)),
    ];
    let positions = |counts: &[(usize, &Record)]| counts.iter().map(|(at, _)| *at).collect();
    for (fits, why) in tests {
        if !counts.is_empty() && !counts.iter().any(|(_, count)| fits(count)) {
            return Choice::Doubt(positions(&counts), why);
        }
        counts.retain(|(_, count)| fits(count));
    }

    let same_day: Vec<_> = counts.iter().filter(|(_, count)| days_apart(supplement, count) == 0).collect();
    let one_person = counts.iter().all(|(_, count)| same_patient(counts[0].1, count));
    match (&counts[..], &same_day[..]) {
        ([], _) => Choice::None,
        ([(count, _)], _) if !is_crowd => Choice::One(*count),
        (_, [(count, dated)]) if !is_crowd && one_person && dates(dated).is_some() => Choice::One(*count),
        _ => Choice::Doubt(positions(&counts), message!(join.several_counts)),
    }
}

/// The ids that another system may know the sample by.
fn shared_ids(record: &Record) -> impl Iterator<Item = &str> {
    sample_ids(record).filter(|id| !record.identity.id_is_local || *id != record.sample.id)
}

fn describe(supplement: &Record) -> Message {
    match (supplement.has(Panel::Fraction), supplement.has(Panel::Iron)) {
        (true, _) => message!(join.fractions),
        (_, true) => message!(join.iron),
        _ => message!(join.history),
    }
}

fn same_patient(a: &Record, b: &Record) -> bool {
    a.sample.patient_id.is_some() && a.sample.patient_id == b.sample.patient_id
}

fn are_two_people(a: &Record, b: &Record) -> bool {
    fn differ<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> bool {
        a.is_some() && b.is_some() && a != b
    }
    let ages = a
        .sample
        .age_years
        .zip(b.sample.age_years)
        .filter(|_| a.identity.birth.zip(b.identity.birth).is_none());
    differ(&a.sample.patient_id, &b.sample.patient_id)
        || differ(&a.identity.authority, &b.identity.authority)
        || differ(&a.sample.sex, &b.sample.sex)
        || differ(&a.identity.birth, &b.identity.birth)
        || ages.is_some_and(|(a, b)| (a - b).abs() > 1.5)
        || !a.identity.names_fit(&b.identity)
        || a.sample.control != b.sample.control
}

/// The collection date, read day first and month first.
fn dates(record: &Record) -> Option<[Date; 2]> {
    let written = || Some(DateStyle::default().moment(record.sample.collected_text.as_deref()?));
    match record.sample.collected_at.map(Ok).or_else(written)? {
        Ok(moment) => Some([moment.date; 2]),
        Err(DateError::Ambiguous { day_first, month_first }) => Some([day_first.date, month_first.date]),
        Err(DateError::Unreadable) => None,
    }
}

/// The most that they may be apart; zero if either has no date.
fn days_apart(a: &Record, b: &Record) -> i64 {
    let Some((a, b)) = dates(a).zip(dates(b)) else { return 0 };
    let [day_first, month_first] =
        [0, 1].map(|order| a[order].duration_since(b[order]).as_hours().abs() / 24);
    day_first.max(month_first)
}

/// Whether they hold different final values of one analyte.
fn disagree(a: &Record, b: &Record) -> bool {
    fn finals(record: &Record) -> impl Iterator<Item = &crate::record::Entry> {
        record
            .entries
            .iter()
            .rev()
            .take(CROWD)
            .filter(|entry| matches!(entry.status, Status::Final | Status::Corrected))
    }
    finals(a).any(|ours| finals(b).any(|theirs| ours.analyte == theirs.analyte && ours.differs_from(theirs)))
}

fn absorb(slots: &mut Slots, host: usize, guest: usize) {
    if let (Some(guest), Some(host)) = (slots[guest].take(), &mut slots[host]) {
        host.absorb(*guest);
    }
}

fn warn(slots: &mut Slots, positions: impl IntoIterator<Item = usize>, warning: &Message) {
    for at in positions {
        slots[at].iter_mut().for_each(|record| record.warn(warning.clone()));
    }
}
