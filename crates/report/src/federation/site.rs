//! The page that a site makes for itself, with exact figures that it never sends.

use hemalens_federate::results::SiteResults;

use super::figures::{figures_row, figures_table, roc, three_decimals, tiles};
use crate::format::{self, count, fixed};
use crate::page::{Html, Page, Tone};

pub fn site_page(results: &SiteResults) -> String {
    let SiteResults { federation, alone, flow, training_rows: [negatives, positives], .. } = results;
    let auc = |auc| format::interval(&auc, three_decimals);
    let mut opening = Html::new();
    opening.lead(match (federation.auc.map(auc), alone.auc.map(auc)) {
        (Some(federation), Some(alone)) => {
            format!("On this site's held-out rows, the federation's model has an AUC of {federation}. Training alone gives {alone}.")
        }
        (Some(federation), None) => format!(
            "On this site's held-out rows, the federation's model has an AUC of {federation}. The site could not train alone."
        ),
        (None, _) => "This site held out no row of one class, so it has no AUC of its own.".into(),
    });
    let text = "These figures are exact, and the privacy guarantee does not cover passing them on.";
    opening.tiles(tiles(federation)).callout(Tone::Info, "Keep this page at the site.", text);

    let mut table = figures_table("This site's held-out rows, with 95% intervals", "Model");
    table.key_row(figures_row("Federation", federation)).row(figures_row("This site alone", alone));
    let mut comparison = Html::new();
    comparison.table(&table).figures(roc([("Federation", federation), ("This site alone", alone)]));
    comparison.note(format!(
        "The federation's model: {}. Alone is kernel-logistic, with no noise.",
        results.method
    ));

    let spent = results.spent.map_or("Exact sums, with no bound".into(), |spent| {
        let (job, total) = (fixed(spent.epsilon, 2), fixed(spent.epsilon_total, 2));
        format!("ε = {job}; all jobs together {total} of {} (δ = {:e})", spent.epsilon_limit, spent.delta)
    });
    let left_out =
        flow.rows_left_out.iter().map(|rows| (format!("Left out: {}", rows.reason), count(rows.rows)));
    let training =
        format!("{} positive and {} negative", count(*positives as usize), count(*negatives as usize));
    let rest = [
        ("Unreadable or doubtful cells".into(), count(results.flawed_cells)),
        ("Training rows".into(), training),
        ("Privacy spent".into(), spent),
        ("Job".into(), results.job.clone()),
    ];
    let mut rows = Html::new();
    rows.facts([("Rows read".to_owned(), count(flow.rows_read))].into_iter().chain(left_out).chain(rest));

    let subtitle = format!("“{}” from “{}”", results.classes[1], results.classes[0]);
    Page::new(format!("Federated training at {}", results.site), subtitle, opening)
        .section("The federation against this site alone", comparison)
        .section("Rows and privacy", rows)
        .to_string()
}
