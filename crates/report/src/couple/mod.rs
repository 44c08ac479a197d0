//! The counseling page: a couple's risks, and how a child would inherit them.

mod diagram;

use hemalens_advise::couples::{Couple, Couples};
use hemalens_clinic::couple::Risk;

use crate::page::{Html, Page, Table, Tone};

pub fn page(couples: &Couples) -> Page {
    let mut body = Html::new();
    for unpaired in &couples.unpaired {
        body.callout(Tone::Caution, format!("{} was not paired.", unpaired.key), &unpaired.problem);
    }
    for couple in &couples.couples {
        body.sheet(sheet(couple));
    }
    Page::new("Couple's risk per pregnancy", "For use in genetic counseling", body)
}

fn sheet(couple: &Couple) -> Html {
    let mut html = Html::new();
    html.title(if couple.key.is_empty() { "Result".to_owned() } else { format!("Couple {}", couple.key) });
    let (tone, title, text) = match couple.gravest() {
        (0.0, 0.0) => (Tone::Info, "No risk found.", couple.outlook.all_clear()),
        (0.0, _) => (
            Tone::Caution,
            "Not settled.",
            "A serious condition is not excluded until the tests below are done.".into(),
        ),
        _ => (
            Tone::Urgent,
            "At risk.",
            "Each pregnancy has the same chance, whatever the earlier children have.".into(),
        ),
    };
    html.callout(tone, title, text);
    html.facts(couple.gestation_weeks.map(|weeks| ("Week of pregnancy", weeks.to_string())));

    let names = couple
        .names()
        .map(|name| name.strip_prefix("the ").map_or(name.to_owned(), |rest| format!("The {rest}")));
    let mut partners =
        Table::new("The partners", ["Partner", "Known from", "Alpha genes", "Beta genes"]).words(0..4);
    for (name, member) in names.iter().zip(&couple.members) {
        let [alpha, beta] = member.partner.describe();
        partners.row([name.clone(), member.basis.replace('_', " "), alpha, beta]);
    }
    let mut risks = Table::new("In each pregnancy", ["Condition", "Chance", "Next step"]).words([0, 2]);
    for risk in &couple.outlook.risks {
        let cells = [risk.condition.label().to_owned(), chance(risk), couple.next_step(risk)];
        if risk.max > 0.0 {
            risks.key_row(cells)
        } else {
            risks.row(cells)
        };
    }
    html.table(&partners).table(&risks);
    if !couple.outlook.crosses.is_empty() {
        html.heading("How it is inherited");
        html.paragraph(
            "Each parent passes on one of two copies, by chance. Each box is one pregnancy in four.",
        );
        html.columns(couple.outlook.crosses.iter().map(|cross| {
            let mut column = Html::new();
            column.drawing(&diagram::draw(cross, &names));
            if !cross.certain {
                column.note(
                    "One combination that the results still allow. It is not known to be this couple's.",
                );
            }
            column
        }));
    }
    html.note(
        "A is the usual beta gene; αα is the usual pair of alpha genes, and − a deleted one. The chances assume \
         that these are the biological parents: with donor gametes, the donor is the partner. If the father cannot \
         be tested, prenatal diagnosis may be offered.",
    );
    html.signature(hemalens_wording::Wording::english());
    html
}

fn chance(risk: &Risk) -> String {
    let (min, max) = (risk.min * 100.0, risk.max * 100.0);
    if min == max { format!("{max}%") } else { format!("{min} to {max}%") }
}
