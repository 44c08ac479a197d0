//! The results of long tables and messages, which a later row or message may correct or withdraw.

use std::sync::Arc;

use hemalens_wording::Message;

use super::record::Workup;
use crate::hemostasis::{Parsed, Topic, Value};
use crate::revision::{self, Status, Version};

/// A correction may mend a sample's date, but a sample id that comes again after this long is another sample's.
const SAME_SAMPLE_DAYS: i64 = 7;

/// The sample and the order that a result belongs to. Either may be empty.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Origin {
    pub sample: String,
    pub service: String,
}

/// A result as it was sent once.
pub(super) struct Sent {
    /// `None` for the cancellation of a whole order.
    topic: Option<Topic>,
    parsed: Option<Parsed>,
    status: Status,
    pub origin: Arc<Origin>,
    pub issued: Option<i64>,
    /// The place of its record among the patient's.
    pub record: usize,
}

impl Sent {
    /// `None` if it says nothing.
    pub fn new(topic: Topic, parsed: Option<Parsed>, status: Status, origin: Arc<Origin>) -> Option<Self> {
        // Words such as "cancelled" stand in place of a value.
        let has_none = matches!(status, Status::Pending | Status::Withdrawn);
        let parsed = parsed.filter(|(value, _)| !(has_none && matches!(value, Value::Unreadable(_))));
        let status = status.given(parsed.is_some())?;
        Some(Self { topic: Some(topic), parsed, status, origin, issued: None, record: 0 })
    }

    pub fn cancellation(origin: Arc<Origin>) -> Self {
        Self { topic: None, parsed: None, status: Status::Withdrawn, origin, issued: None, record: 0 }
    }

    fn value(&self) -> Option<&Value> {
        self.parsed.as_ref().map(|(value, _)| value)
    }

    /// Whether this is about the same result as `first`.
    fn revises(&self, first: &Self, patient: &Workup) -> bool {
        let (ours, theirs) = (&self.origin, &first.origin);
        let is_same_service =
            || ours.service == theirs.service || ours.service.is_empty() || theirs.service.is_empty();
        let is_same_sample = || match [self, first].map(|sent| patient.records[sent.record].date) {
            [ours, theirs] if first.origin.sample.is_empty() => ours == theirs,
            [Some(ours), Some(theirs)] => {
                ours.duration_since(theirs).as_hours().abs() <= 24 * SAME_SAMPLE_DAYS
            }
            _ => true,
        };
        self.topic.map_or_else(is_same_service, |_| self.topic == first.topic)
            && ours.sample == theirs.sample
            && is_same_sample()
    }

    fn enter(&self, topic: Topic, patient: &mut Workup) {
        let Some((value, warning)) = self.parsed.clone() else { return };
        patient.records[self.record].entries.push((topic, value));
        patient.warnings.extend(warning);
    }
}

impl Version for &Sent {
    fn status(&self) -> Status {
        self.status
    }

    fn issued(&self) -> Option<i64> {
        self.issued
    }

    fn has_value(&self) -> bool {
        self.parsed.is_some()
    }

    fn has_value_of(&self, other: &Self) -> bool {
        match (self.value(), other.value()) {
            // A withdrawal need not repeat the flag.
            (Some(Value::Number(a)), Some(Value::Number(b)))
                if self.status.max(other.status) == Status::Withdrawn =>
            {
                (a.value, a.bound) == (b.value, b.bound)
            }
            (ours, theirs) => ours.is_some() && ours == theirs,
        }
    }
}

/// Enters the results that stand into the patient's records.
pub(super) fn settle(all: &[Sent], patient: &mut Workup) {
    let is_plain = all.iter().all(|sent| sent.status == Status::Final);
    let mut is_settled = vec![false; all.len()];
    for (at, first) in all.iter().enumerate() {
        let Some(topic) = first.topic.filter(|_| !is_settled[at]) else { continue };
        if is_plain {
            first.enter(topic, patient);
            continue;
        }
        let places: Vec<usize> = (0..all.len())
            .filter(|&other| !is_settled[other] && all[other].revises(first, patient))
            .collect();
        places.iter().for_each(|&other| is_settled[other] = all[other].topic.is_some());
        settle_one(topic, places.into_iter().map(|other| &all[other]).collect(), patient);
    }
}

fn settle_one(topic: Topic, mut history: Vec<&Sent>, patient: &mut Workup) {
    let is_confirmed = history.extract_if(.., |sent| sent.status == Status::Confirmed).count() > 0;
    if history.iter().all(|sent| sent.status == Status::Final) {
        return history.iter().for_each(|sent| sent.enter(topic, patient));
    }
    let (mut remarks, mut finals) = (Vec::<Message>::new(), Vec::new());
    let standing = *revision::standing(&mut history, |dropped, kept| match (dropped.status, kept.status) {
        // Of two final results, either may be the true one, and the rules weigh both.
        (Status::Final, Status::Final) => finals.push(*dropped),
        _ => remarks.extend(
            dropped.value().map(|value| dropped.status.replaced_by(kept.status, topic.label(), value)),
        ),
    });
    let status =
        if is_confirmed && standing.status == Status::Preliminary { Status::Final } else { standing.status };
    let withdrawals = || history.iter().filter(|sent| sent.status == Status::Withdrawn);
    finals.retain(|sent| {
        withdrawals().all(|withdrawal| withdrawal.has_value() && !withdrawal.has_value_of(sent))
    });
    if standing.status != Status::Corrected {
        finals.iter().for_each(|sent| sent.enter(topic, patient));
    }
    if !matches!(status, Status::Pending | Status::Withdrawn) {
        standing.enter(topic, patient);
    }
    patient.awaits_results |= status < Status::Final && !topic.is_general();
    patient.warnings.extend(remarks.into_iter().chain(status.remark(topic.label(), standing.value())));
}
