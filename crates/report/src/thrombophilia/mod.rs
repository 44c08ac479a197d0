//! A thrombophilia report: a printed sheet for each patient, with what was measured apart from what is
//! concluded, and a model's opinion apart from both.

use hemalens_advise::thrombophilia::{Advice, Advised, ModelSummary, Opinion, Tally};
use hemalens_clinic::thrombophilia::{AcrEular, Assessment, Finding, Grade, Known, Points, Status};

use crate::format::{UNDEFINED, count, counted, fixed, percent};
use crate::page::{Html, Page, Table, Tone};

pub fn page(advised: &Advised) -> (Page, Tally) {
    let (mut sheets, mut tally, patients) = (Html::new(), Tally::default(), advised.patients().len());
    // What was not read must show on the page itself: on its summary, or on its only sheet.
    let mut notes = Html::new();
    advised.notes.iter().for_each(|note| _ = notes.note(note.to_string()));
    for patient in advised.patients() {
        let mut sheet = sheet(&patient, advised);
        if patients == 1 {
            sheet.append(std::mem::take(&mut notes));
        }
        sheet.signature(hemalens_wording::Wording::english());
        sheets.sheet(sheet);
        tally.count(&patient);
    }
    let mut body = Html::new();
    if patients != 1 {
        let mut findings = Table::new("Findings", ["Finding", "Patients"]);
        for (finding, &patients) in &tally.findings {
            findings.row([finding.label().to_owned(), count(patients)]);
        }
        let mut summary = Html::new();
        summary.lead(counted(patients, "patient")).table(&findings).append(notes);
        body.sheet(summary);
    }
    body.append(sheets);
    (Page::new("Thrombophilia work-up", "", body), tally)
}

fn sheet(patient: &Advice, advised: &Advised) -> Html {
    let assessment = &patient.assessment;
    let mut html = Html::new();
    html.title(format!("Patient {}", assessment.id)).paragraph(person(assessment));
    let tone = match assessment.finding {
        Finding::Aps | Finding::HighRiskDefect => Tone::Urgent,
        Finding::NoEvidence => Tone::Info,
        _ => Tone::Caution,
    };
    let defects = assessment.hereditary.defects.iter().map(|defect| defect.name.clone());
    let grounds = assessment.antibodies.iter().cloned().chain(defects).collect::<Vec<_>>();
    let grounds = if grounds.is_empty() { String::new() } else { format!("Found: {}.", grounds.join("; ")) };
    html.callout(tone, format!("{}.", assessment.finding.label()), grounds);
    for (heading, lines) in [("Next steps", &assessment.next_steps()), ("Warnings", &assessment.warnings)] {
        if !lines.is_empty() {
            html.heading(heading).list(lines);
        }
    }
    html.columns([measured(assessment), criteria(assessment)]);
    for (model, opinion) in advised.models().zip(&patient.opinions) {
        html.append(model_opinion(model, opinion));
    }
    html.note(format!(
        "Both sets of criteria classify for research: failing them does not exclude the syndrome. Normal results \
         do not exclude a thrombophilia that these tests do not seek, and say nothing of the risk that an earlier \
         thrombosis carries. Rules: {}.",
        advised.rules()
    ));
    html
}

fn person(assessment: &Assessment) -> String {
    let sex = assessment.sex.map_or("not given", |sex| sex.key());
    let age = assessment
        .age_years
        .map_or("not given".into(), |age| format!("{} years", fixed(age, usize::from(age < 3.0))));
    format!("Sex: {sex}. Age: {age}.")
}

fn measured(assessment: &Assessment) -> Html {
    let mut html = Html::new();
    let mut results: Vec<_> = assessment.results.iter().collect();
    results.sort_by_key(|result| result.date);
    for sample in results.chunk_by(|first, second| first.date == second.date) {
        let mut table = Table::new("", ["Test", "Result", "Reading"]).words([2]);
        for result in sample {
            let test = match result.why_spoiled() {
                why if why.is_empty() => result.label.to_owned(),
                why => format!("{}\n{why}", result.label),
            };
            // An unreadable cell may hold a whole sentence, which its warning quotes.
            let value = if result.verdict == "unreadable" { UNDEFINED } else { &result.value };
            let cells = [test.as_str(), value, result.verdict];
            if result.abnormal() == Known::Yes {
                table.key_row(cells)
            } else {
                table.row(cells)
            };
        }
        let heading = sample[0].date.map_or("Undated results".into(), |date| format!("Results of {date}"));
        html.heading(heading).table(&table);
    }
    let untested: Vec<_> = assessment.not_tested().map(|test| test.label()).collect();
    if !untested.is_empty() {
        html.paragraph(format!("Not tested, and so not excluded: {}.", untested.join(", ")));
    }
    html
}

fn criteria(assessment: &Assessment) -> Html {
    let (sydney, acr_eular) = (&assessment.sydney, &assessment.acr_eular);
    let events =
        if sydney.events.is_empty() { answer(sydney.clinical).to_owned() } else { sydney.events.join("; ") };
    let mut html = Html::new();
    html.heading(format!("Sydney 2006: {}", status(sydney.status))).facts([
        ("Clinical item", events.as_str()),
        ("Antibody twice", answer(sydney.laboratory)),
        ("Within five years", answer(sydney.in_time)),
    ]);
    html.heading(format!("ACR/EULAR 2023: {}", status(acr_eular.status)));
    html.facts([("Entry criterion", answer(acr_eular.entry))]).table(&points_table(acr_eular));
    let hereditary = &assessment.hereditary;
    html.heading(match hereditary.grade {
        Grade::NoneFound => "Hereditary defects: none found",
        Grade::Undetermined => "Hereditary defects: undetermined",
        Grade::Low => "Hereditary defects: low risk",
        Grade::High => "Hereditary defects: high risk",
    });
    html.list(
        hereditary
            .defects
            .iter()
            .map(|defect| format!("{}, {} risk ({})", defect.name, defect.grade.key(), defect.basis)),
    );
    html
}

fn points_table(acr_eular: &AcrEular) -> Table {
    let text = |points: Points| match points {
        Points { least, most } if least == most => least.to_string(),
        Points { least, most } => format!("{least} to {most}"),
    };
    let mut table = Table::new("", ["Domain", "Points"]);
    let (clinical, laboratory) = acr_eular.domains.split_at(acr_eular.domains.len().saturating_sub(2));
    for (name, total, domains) in
        [("Clinical", acr_eular.clinical, clinical), ("Laboratory", acr_eular.laboratory, laboratory)]
    {
        table.key_row([format!("{name}, of 3 needed"), text(total)]);
        for score in domains {
            match &score.basis {
                Some(basis) => {
                    table.sub_row([format!("{}\n{basis}", score.domain.key()), text(score.points)])
                }
                None if score.points.most > 0 => {
                    table.sub_row([format!("{}: open", score.domain.key()), text(score.points)])
                }
                None => continue,
            };
        }
    }
    table
}

fn model_opinion(model: &ModelSummary, opinion: &Opinion) -> Html {
    let mut html = Html::new();
    html.heading(format!(
        "The center's model of {}: {}",
        model.name,
        opinion.predicted.as_deref().unwrap_or("no opinion")
    ));
    for conflict in &opinion.conflicts {
        html.callout(Tone::Caution, "Conflict.", format!("{conflict}."));
    }
    if !opinion.probabilities.is_empty() {
        let mut table = Table::new("", ["Class"].into_iter().chain(model.classes.iter().map(String::as_str)));
        table.row(
            ["Probability".to_owned()].into_iter().chain(opinion.probabilities.iter().map(|&p| percent(p))),
        );
        html.table(&table).paragraph(format!("For it: {}.", opinion.reasons.join("; ")));
    }
    if !opinion.warnings.is_empty() {
        html.paragraph(format!("Caution: {}.", opinion.warnings.join("; ")));
    }
    html
}

fn status(status: Status) -> &'static str {
    match status {
        Status::Met => "met",
        Status::Repeat => "awaits a repeat",
        Status::Incomplete => "cannot be decided yet",
        Status::NotMet => "not met",
    }
}

fn answer(known: Known) -> &'static str {
    match known {
        Known::Yes => "yes",
        Known::Maybe => "not established",
        Known::No => "no",
    }
}
