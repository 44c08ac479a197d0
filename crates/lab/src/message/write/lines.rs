//! What a message says of one sample, in either format.

use hemalens_table::{Cell, rounded};

use crate::{Flag, Reading, Sample, Transfusion};

pub(super) const ORDER: (&str, &str) = ("thalassemia-screen", "Thalassemia carrier screening");

/// Something concluded about a sample. One with an empty value is left out.
#[derive(Clone, Debug, PartialEq)]
pub struct Interpretation<'a> {
    pub code: &'a str,
    pub label: &'a str,
    pub value: Cell<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum System {
    Loinc,
    Local,
    Interpretation,
}

pub(super) enum Content<'a> {
    /// With its UCUM unit, if any.
    Quantity(Reading, &'static str),
    Text(std::borrow::Cow<'a, str>),
    Answer(bool),
}

/// One OBX or Observation.
pub(super) struct Line<'a> {
    pub system: System,
    pub code: &'a str,
    pub label: &'a str,
    pub content: Content<'a>,
}

pub(super) fn lines<'a>(
    sample: &'a Sample,
    interpretations: &'a [Interpretation<'a>],
) -> impl Iterator<Item = Line<'a>> {
    use System::{Local, Loinc};
    let text = |text: &'a str| Content::Text(text.into());
    let results = sample.reported().iter().map(move |analyte| {
        let (system, code) = analyte.loinc().map_or((Local, analyte.key()), |code| (Loinc, code));
        let number = sample.reading(analyte).map(|reading| Content::Quantity(reading, analyte.ucum()));
        (system, code, analyte.label(), number.or_else(|| Some(text(sample.unusable(analyte)?.word()))))
    });
    let transfusion = match sample.transfusion {
        Transfusion::No => None,
        Transfusion::On(date) => Some(Content::Text(date.to_string().into())),
        Transfusion::Undated => Some(Content::Answer(true)),
    };
    let facts = [
        // With a patient id, sex has its own field.
        (
            Loinc,
            "46098-0",
            "Sex",
            sample.sex.filter(|_| sample.patient_id.is_none()).map(|sex| text(sex.key())),
        ),
        (Loinc, "30525-0", "Age", sample.age_years.map(|years| Content::Quantity(years.into(), "a"))),
        (Loinc, "82810-3", "Pregnancy status", sample.pregnant.map(Content::Answer)),
        (
            Loinc,
            "18185-9",
            "Gestational age",
            sample.gestation_weeks.map(|weeks| Content::Quantity(weeks.into(), "wk")),
        ),
        (Local, "origin", "Family origin", sample.origin.as_deref().map(text)),
        (Local, "transfused_on", "Last transfusion", transfusion),
        (Local, "transplant", "Marrow transplant", sample.transplant.then_some(Content::Answer(true))),
    ];
    let concluded = interpretations.iter().map(move |Interpretation { code, label, value }| {
        let content = match value {
            Cell::Empty => None,
            Cell::Text(words) => Some(text(words)),
            Cell::Number(number) => Some(Content::Quantity(rounded(*number, 6).into(), "")),
            Cell::Bool(answer) => Some(Content::Answer(*answer)),
        };
        (System::Interpretation, *code, *label, content)
    });
    let all = results.chain(facts).chain(concluded);
    all.filter_map(|(system, code, label, content)| Some(Line { system, code, label, content: content? }))
}

/// From HL7's table 0078, which FHIR shares. It has no code for a doubtful value.
pub(super) fn flag_code(flag: Flag) -> &'static str {
    match flag {
        Flag::Low => "L",
        Flag::High => "H",
        Flag::Critical => "AA",
        Flag::Abnormal | Flag::Suspect => "A",
    }
}
