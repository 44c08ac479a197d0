//! The models' part of a report: the probability, what drove it, and the formulas.

use hemalens_advise::screening::{Driver, Result, Screener, Screening};
use hemalens_lab::Sample;
use hemalens_table::rounded;

use super::populations;
use crate::format::{fixed, percent, signed};
use crate::page::{Html, Table};
use crate::plot::{Axis, Bar, Bars};

pub fn section(
    screener: &Screener,
    sample: &Sample,
    screening: &Screening,
    with_plots: bool,
) -> Result<Html> {
    let mut text = Html::new();
    if let Some(probability) = screening.p_trait {
        let (average, drivers) = screener.drivers(sample)?;
        text.paragraph(format!(
            "From the count alone, the chance of thalassemia trait is {}, where {} of those screened \
             are carriers. The score never cancels a referral.",
            percent(probability),
            percent(screener.prevalence())
        ));
        let start = format!("Points added to an average count's {}", percent(average));
        if with_plots {
            let bars =
                drivers.iter().map(|driver| Bar::new(named(driver), driver.share * 100.0, points(driver)));
            text.drawing(
                &Bars::new(Axis::new(start), bars).signed("Lowers the chance", "Raises the chance").draw(),
            );
        } else {
            let drivers: Vec<String> =
                drivers.iter().map(|driver| format!("{}: {}", named(driver), points(driver))).collect();
            text.paragraph(format!("{start}. {}.", drivers.join("; ")));
        }
    }
    if let Some(probability) = screening.p_alpha_two_gene {
        text.paragraph(format!(
            "If this is alpha thalassemia, the chance of two deleted genes rather than one is {}. Only DNA shows \
             whether both lie on one chromosome.",
            percent(probability)
        ));
    }
    let mut html = Html::new();
    if !text.is_empty() {
        let plot = with_plots.then(|| populations::draw(sample)).flatten().map(|svg| {
            let mut plot = Html::new();
            plot.drawing(&svg).note(populations::CAPTION);
            plot
        });
        html.heading("What drove the score").columns([text].into_iter().chain(plot));
    }
    html.append(formulas(screener, sample, screening));
    Ok(html)
}

fn named(driver: &Driver) -> String {
    format!("{} {}", driver.name, driver.value.map(|value| rounded(value, 2).to_string()).unwrap_or_default())
}

fn points(driver: &Driver) -> String {
    signed(driver.share * 100.0, 1)
}

fn formulas(screener: &Screener, sample: &Sample, screening: &Screening) -> Html {
    let headers = ["Formula", "Value", "Thalassemia if", "Suggests it"];
    let mut table = Table::new("Published formulas, for reference: they decide nothing", headers);
    let mut html = Html::new();
    let values = screener
        .shown_formulas()
        .iter()
        .filter_map(|formula| Some((formula, formula.value_for(sample, screening.assessment.indices)?)));
    let mut any = false;
    for (formula, value) in values {
        let verdict = if formula.suggests_thalassemia(value) { "yes" } else { "no" };
        table.row([formula.name.clone(), fixed(value, 2), formula.criterion(), verdict.to_owned()]);
        any = true;
    }
    if any {
        html.table(&table);
    }
    html
}
