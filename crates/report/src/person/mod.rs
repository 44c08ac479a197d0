//! A person's screening report: one printed page, with what was measured apart from what is concluded.

mod measured;
mod populations;
mod score;

use hemalens_advise::screening::{Result, Screened, Screener, Screening};
use hemalens_clinic::screening::{Assessment, Urgency};
use hemalens_lab::Sample;

use crate::format;
use crate::page::{Html, Page, Table, Tone};

/// Past this many people a report gives tables in place of plots, so that a browser can still open it.
const MOST_WITH_PLOTS: usize = 200;

pub fn page(screener: &Screener, screened: &Screened) -> Result<Page> {
    let mut body = Html::new();
    if screened.people.len() != 1 {
        let mut findings = Table::new("Findings", ["Finding", "Samples"]);
        for (finding, count) in screened.tally.findings() {
            findings.row([finding.label().to_owned(), format::count(count)]);
        }
        let mut summary = Html::new();
        summary.lead(screened.tally.headline()).table(&findings);
        body.sheet(summary);
    }
    for (sample, screening) in &screened.people {
        body.sheet(sheet(screener, sample, screening, screened.people.len() <= MOST_WITH_PLOTS)?);
    }
    Ok(Page::new("Thalassemia carrier screening", "", body))
}

fn sheet(screener: &Screener, sample: &Sample, screening: &Screening, with_plots: bool) -> Result<Html> {
    let mut html = Html::new();
    html.title(format!("Sample {}", sample.id)).paragraph(measured::person(sample));
    html.append(conclusion(screening));
    html.columns([measured::values(sample, screener.rules()), interpretation(sample, screening)]);
    html.append(score::section(screener, sample, screening, with_plots)?);
    html.note(format!(
        "This report assumes no recent transfusion, marrow transplant or gene therapy, unless it names one. \
         Rules: {}. Model: {}.",
        screener.rules().title(),
        screener.model_title()
    ));
    html.signature(hemalens_wording::Wording::english());
    Ok(html)
}

fn conclusion(screening: &Screening) -> Html {
    let assessment = &screening.assessment;
    let (tone, action) = match (assessment.refer(), assessment.urgency()) {
        (None, _) => (Tone::Caution, "This is not a normal result"),
        (_, Some(Urgency::Urgent)) => (Tone::Urgent, "Refer urgently"),
        (_, Some(Urgency::Prompt)) => (Tone::Urgent, "Refer promptly"),
        (Some(true), _) => (Tone::Caution, "Refer"),
        (Some(false), _) => (Tone::Info, "No referral"),
    };
    let finding = assessment.finding.map_or("Not screened", |finding| finding.label());
    let first = if screening.test_first == Some(true) { " Test first." } else { "" };
    let mut html = Html::new();
    html.callout(tone, format!("{finding}."), format!("{action}.{first}"));
    html
}

fn interpretation(sample: &Sample, screening: &Screening) -> Html {
    let assessment = &screening.assessment;
    let mut html = Html::new();
    html.heading("Interpretation").facts(grounds(assessment));
    html.heading("Next step").list(assessment.steps.iter().map(ToString::to_string));
    let mut warnings = Vec::new();
    screening.for_each_warning(sample, |warning| warnings.push(warning.to_string()));
    if !warnings.is_empty() {
        html.heading("Warnings").list(warnings);
    }
    html.heading("Not excluded").list(assessment.not_excluded());
    html
}

fn grounds(assessment: &Assessment) -> Vec<(&'static str, String)> {
    let reasons = |deciding: bool| {
        let chosen =
            assessment.reasons().iter().filter(|reason| assessment.is_decided_by(reason) == deciding);
        chosen.map(ToString::to_string).collect::<Vec<_>>().join("; ")
    };
    let facts = [
        ("Deciding rule", reasons(true)),
        ("Other rules", reasons(false)),
        ("Anemia", assessment.anemia.map_or("not judged", |anemia| anemia.key()).to_owned()),
        ("Iron", assessment.iron.map_or("not judged", |iron| iron.key()).to_owned()),
    ];
    facts.into_iter().filter(|(_, text)| !text.is_empty()).collect()
}
