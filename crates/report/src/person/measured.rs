//! What the laboratory reported, with no conclusion drawn.

use hemalens_clinic::screening::Rules;
use hemalens_lab::{Analyte, Flag, Panel, Sample, Transfusion};
use hemalens_table::rounded;

use crate::page::{Html, Table};

pub fn person(sample: &Sample) -> String {
    let collected =
        sample.collected_at.map(|moment| moment.date.to_string()).or(sample.collected_text.clone());
    let facts = [
        Some(format!("Sample date: {}", collected.as_deref().unwrap_or("not given"))),
        sample.patient_id.as_ref().map(|id| format!("Patient: {id}")),
        sample.sex.map(|sex| format!("Sex: {}", sex.key())),
        Some(sample.age_years.map_or("Age: not given, taken as adult".into(), |age| {
            format!("Age: {} years", rounded(age, 1))
        })),
        sample.origin.as_ref().map(|origin| format!("Origin: {origin}")),
        (sample.pregnant == Some(true)).then(|| {
            sample
                .gestation_weeks
                .map_or("Pregnant".into(), |weeks| format!("Pregnant, week {}", rounded(weeks, 1)))
        }),
        match sample.transfusion {
            Transfusion::No => None,
            Transfusion::On(date) => Some(format!("Transfused: {date}")),
            Transfusion::Undated => Some("Transfused: date not given".into()),
        },
    ];
    facts
        .into_iter()
        .flatten()
        .chain(sample.kept.iter().filter(|text| !text.is_empty()).cloned())
        .collect::<Vec<_>>()
        .join(" · ")
}

pub fn values(sample: &Sample, rules: &Rules) -> Html {
    let limits = rules.index_limits(sample);
    let mut table = Table::new("", ["Test", "Result", "Unit", "Note"]).words([2, 3]);
    for analyte in sample.reported().iter().filter(|analyte| analyte.panel() != Panel::Other) {
        let reading = sample.reading(analyte);
        let result = match reading {
            Some(reading) => format!("{}{}", reading.bound.sign(), rounded(reading.value, 2)),
            None => sample.unusable(analyte).map_or("", |why| why.word()).to_owned(),
        };
        let note = match (reading.and_then(|reading| reading.flag), analyte, limits) {
            (Some(Flag::Suspect), ..) => "doubted by the analyzer".to_owned(),
            (_, Analyte::Mcv, Some((limit, _))) | (_, Analyte::Mch, Some((_, limit))) => {
                format!("lower limit {limit}")
            }
            _ => String::new(),
        };
        table.row([analyte.label().to_owned(), result, analyte.unit().to_owned(), note]);
    }
    let mut html = Html::new();
    html.heading("Measured");
    if sample.reported().is_empty() {
        html.paragraph("No result was given.");
    } else {
        html.table(&table);
    }
    html
}
