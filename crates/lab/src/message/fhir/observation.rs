//! An Observation, or one of its components.

use hemalens_table::parse::DateStyle;
use smallvec::{SmallVec, smallvec};

use super::resource::{Concept, Resource};
use crate::dictionary::{Dictionary, Meaning};
use crate::message::coded::Told;
use crate::message::draft::{Draft, Sent};
use crate::message::kinds::is_odd;
use crate::message::own;
use crate::revision::Status;
use crate::unit::Unit;
use crate::{Flag, Unusable};

/// The code of one of our own interpretations.
pub(super) fn interpretation(observation: &Resource) -> Option<&str> {
    let own = observation.code.coding.iter().find(|coding| coding.system == own::FHIR_INTERPRETATIONS);
    own.map(|coding| coding.code.as_str())
}

/// `whole` is the observation itself, or the one that it is a component of.
pub(super) fn read(draft: &mut Draft, observation: &Resource, whole: &Resource, dictionary: &mut Dictionary) {
    if let Some(code) = interpretation(observation) {
        return draft.interpreted(code, observation.value_string.as_deref().unwrap_or(""), dictionary);
    }
    let texts: Vec<_> = observation.code.texts().take(16).collect();
    let (meaning, name) = (meaning(observation, &texts, dictionary), texts.first().unwrap_or(&""));
    if observation.value_attachment.is_some() || observation.value_sampled_data.is_some() {
        draft.attach(name, meaning.as_ref());
    }
    let flag = flag(draft, observation, dictionary);
    let Some(meaning) = meaning else { return };
    let mut values: SmallVec<_> = observation.values().collect();
    let mut status =
        draft.progress.status_of((!whole.status.is_empty()).then(|| dictionary.status(&whole.status)));
    match &observation.data_absent_reason {
        Some(reason) if reason.has_code(&["temp-unknown"]) && values.is_empty() => status = Status::Pending,
        Some(reason) if reason.has_code(&["not-asked", "not-applicable"]) => {}
        // A value beside the reason why there is none cannot be trusted.
        Some(_) if !matches!(status, Status::Pending | Status::Withdrawn) => {
            values.push(Told::plain(Unusable::NoResult.word()));
            let text = Vec::from_iter(values.iter().rev().map(|told: &Told<'_>| &*told.text)).join(", ");
            values = smallvec![Told::plain(text)];
        }
        _ => {}
    }
    let is_oddly_flagged = is_odd(flag, observation.interpretation.all().iter().flat_map(marks), dictionary);
    if let Some(statement) = draft
        .observe(Sent { meaning, name, values, is_prose: false, flag, is_oddly_flagged, status }, dictionary)
    {
        let texts = observation.value_codeable_concept.iter().flat_map(Concept::texts);
        statement.flagged(observation.interpretation.all().iter().flat_map(Concept::texts)).qualify(
            &whole.id,
            DateStyle::default().moment(whole.effective()).ok(),
            &observation.range(),
            texts,
        );
    }
}

fn meaning(observation: &Resource, texts: &[&str], dictionary: &mut Dictionary) -> Option<Meaning> {
    let units = observation
        .quantity()
        .map_or(["", ""], |quantity| [&quantity.code, &quantity.unit].map(String::as_str));
    let is_known = |meaning: &Meaning| match meaning {
        Meaning::Result(named) => Unit::parse(named.analyte, &named.unit).is_some(),
        Meaning::Fact(heading) => heading.span.is_some(),
        Meaning::Workup(test) => test.topic.and_then(|topic| topic.question().factor(&test.unit)).is_some(),
        _ => false,
    };
    // The UCUM code is meant for machines, but the unit as printed is sometimes the only one that is right.
    let by_code =
        dictionary.meaning(texts, units[0]).filter(|meaning| is_known(meaning) || units[1].is_empty());
    by_code.or_else(|| dictionary.meaning(texts, units[1]))
}

/// The weightiest of its interpretations. One in a sentence is a comment too.
fn flag(draft: &mut Draft, observation: &Resource, dictionary: &Dictionary) -> Option<Flag> {
    let mut worst = None;
    for concept in observation.interpretation.all() {
        worst = marks(concept).into_iter().map(|mark| dictionary.flag(mark)).fold(worst, Ord::max);
        if concept.text.contains(' ') {
            draft.remarks.add(&concept.text);
        }
    }
    worst
}

/// An interpretation's codes, or else its texts.
fn marks(concept: &Concept) -> Vec<&str> {
    let codes: Vec<_> =
        concept.coding.iter().map(|it| it.code.as_str()).filter(|it| !it.is_empty()).collect();
    if codes.is_empty() { concept.texts().collect() } else { codes }
}
