//! The numbers that an answer is filed under, in either format.

use std::sync::LazyLock;

use crate::Sample;
use crate::filing::{Filing, Identifier};

pub(super) struct Numbers<'a> {
    pub filing: &'a Filing,
    pub patient: Option<Identifier>,
    pub filler: Identifier,
}

impl<'a> Numbers<'a> {
    pub fn of(sample: &'a Sample) -> Self {
        static NONE: LazyLock<Filing> = LazyLock::new(Filing::default);
        let filing = sample.filing.as_deref().unwrap_or(&NONE);
        // An issuer holds only for its own number, and a joined sample may go by another.
        let known = |value: &String, sent: &Option<Identifier>| match sent {
            Some(sent) if sent.value == *value => sent.clone(),
            _ => Identifier { value: value.clone(), ..Identifier::default() },
        };
        let mut patient = sample.patient_id.as_ref().map(|id| known(id, &filing.patient));
        patient
            .iter_mut()
            .filter(|number| number.kind.is_empty())
            .for_each(|number| number.kind = "MR".into());
        Self { filing, patient, filler: known(&sample.id, &filing.filler) }
    }
}
