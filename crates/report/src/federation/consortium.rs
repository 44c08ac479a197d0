//! The page for the consortium, made only of what the sites sent.

use hemalens_federate::plan::{Method, Mode};
use hemalens_federate::results::{Results, SiteSummary};
use hemalens_stats::Interval;

use super::figures::{TOO_FEW, cell, figures_row, figures_table, roc, three_decimals, tiles};
use crate::format::{self, count, counted, fixed, percent, series};
use crate::page::{Figure, File, Html, Page, Table, Tone};
use crate::plot::{Axis, Lines, Mark, Range, Ranges, Series};

/// `report.html` and its figures.
pub fn files(results: &Results) -> Vec<File> {
    let mut opening = Html::new();
    summary(results).iter().for_each(|sentence| _ = opening.lead(sentence));
    opening.tiles(tiles(&results.selected().held_out));
    let subtitle = format!("{}, across {}", classes(results), counted(results.sites.len(), "site"));
    let page = Page::new("Federated training", subtitle, opening)
        .section("Held-out figures", held_out(results))
        .section("Each site alone", alone(results))
        .section("Models and convergence", models(results))
        .section("What was sent", sent(results))
        .section("Privacy spent", privacy(results))
        .section("Method", method(results));
    let mut files = page.figures();
    files.push(File { path: "report.html".into(), text: page.to_string() });
    files
}

/// The sentences that open the page.
pub fn summary(results: &Results) -> Vec<String> {
    let model = results.selected();
    let sites = counted(results.sites.len(), "site");
    let mut sentences = vec![match model.held_out.auc {
        Some(auc) => format!(
            "Trained across {sites} in {} rounds, {} tells {} with a held-out AUC of {}, where chance gives 0.5.",
            results.rounds,
            model.name,
            classes(results),
            format::interval(&auc, three_decimals)
        ),
        None => format!(
            "{} was trained across {sites}, but too few rows were held out to say how good it is. Validate it before use.",
            model.name
        ),
    }];
    sentences.push(match results.plan.mode {
        Mode::Private { epsilon } => format!(
            "Sites sent only noisy sums, under differential privacy with ε = {epsilon}. The figures carry that \
             noise; each site's own report has exact ones."
        ),
        Mode::Exact => "Sites sent exact sums. No row was sent, but the coordinator could work some out.".into(),
    });
    sentences.extend(
        results
            .plan
            .simulated
            .then(|| "The rows are simulated, so this shows nothing about patients.".into()),
    );
    sentences
}

fn classes(results: &Results) -> String {
    let names = &results.plan.task.classes.names;
    format!("“{}” from “{}”", names[1], names[0])
}

fn held_out(results: &Results) -> Html {
    let overall = &results.selected().held_out;
    let mut table = figures_table("People whom the model had not seen, with 95% intervals", "Site");
    table.key_row(figures_row("All sites", overall));
    results.sites.iter().for_each(|site| _ = table.row(figures_row(&site.name, &site.held_out)));
    let mut html = Html::new();
    html.table(&table).note(match results.plan.mode {
        Mode::Private { .. } => {
            "Counts carry privacy noise, and intervals cover it. Scores were counted in seven bins, which lowers the \
             AUC a little. “Too few” marks a figure that would be mostly noise."
        }
        Mode::Exact => "“Too few” marks a figure for which a site held out no row of a class.",
    });
    html.figures(roc([("All sites", overall)]));
    html
}

fn alone(results: &Results) -> Html {
    let mut html = Html::new();
    if results.plan.mode != Mode::Exact {
        html.paragraph(
            "Each site compared this model with one of its own. The comparison cost no privacy because it stayed \
             there, in report.html under the jobs folder of the site's kit. A trial copies those reports into the \
             sites folder beside this file.",
        );
        return html;
    }
    let rows = |site: &SiteSummary| {
        let row = |kind: &str, index, auc: Option<Interval>| {
            let note = auc.map_or(TOO_FEW.into(), |auc| three_decimals(auc.value));
            Range::estimate(format!("{}, {kind}", site.name), auc, note)
                .styled(crate::plot::Color::series(index), index == 0)
        };
        [
            row("federated", 0, site.held_out.auc),
            row("alone", 1, site.alone.as_ref().and_then(|alone| alone.auc)),
        ]
    };
    let plot = Ranges::new(Axis::new("Held-out AUC").within(0.0, 1.0), results.sites.iter().flat_map(rows));
    let caption = "Both are scored on the site's own held-out rows. Alone is kernel-logistic, trained on that site only.";
    html.figure(Figure::new("alone", "The federation against each site alone", caption, plot.draw()));
    html
}

fn models(results: &Results) -> Html {
    let headers = ["Model", "Settings", "AUC on training rows", "Held-out AUC"];
    let mut table =
        Table::new("The saved model stands out. Held-out rows had no part in choosing it.", headers)
            .words([1]);
    for (index, model) in results.models.iter().enumerate() {
        let validation = model.validation_auc.map_or(TOO_FEW.into(), three_decimals);
        let cells = [
            model.name.to_string(),
            model.description.clone(),
            validation,
            cell(model.held_out.auc, three_decimals),
        ];
        _ = if index == results.selected { table.key_row(cells) } else { table.row(cells) };
    }
    let traced = results.models.iter().filter(|model| !model.convergence.is_empty());
    let lines = traced.enumerate().map(|(index, model)| {
        let points = (1..).map(f64::from).zip(model.convergence.iter().copied());
        Series::new(index, model.name.name(), points).marked(Mark::LineAndDots)
    });
    let (axis, caption) = match results.plan.mode {
        Mode::Exact => (Axis::new("Penalized loss"), "The weighted loss of all rows, plus the penalty."),
        Mode::Private { .. } => (
            Axis::new("Expected fall in loss").log(),
            "What each step was expected to gain. It levels off where the gradient is mostly noise.",
        ),
    };
    let plot = Lines::new(Axis::new("Training round").whole(), axis, lines);
    let mut html = Html::new();
    html.table(&table).figure(Figure::new("convergence", "Convergence", caption, plot.draw()));
    html
}

fn sent(results: &Results) -> Html {
    let headers = ["Round", "Sums", "Numbers", "Noise, SD at least"];
    let mut table = Table::new("What each site sent", headers).words([1]);
    for (number, round) in (1..).zip(&results.sent) {
        let noise = if round.least_noise > 0.0 { fixed(round.least_noise, 2) } else { "none".into() };
        table.row([count(number), round.purpose.clone(), count(round.numbers), noise]);
    }
    let mut html = Html::new();
    html.paragraph(
        "Besides these sums, a site said only that it accepted the job and how much privacy it had spent. It keeps a \
         copy of every answer in sent.jsonl.",
    );
    html.table(&table);
    html
}

fn privacy(results: &Results) -> Html {
    let mut html = Html::new();
    if results.plan.mode == Mode::Exact {
        let text = "Every site allowed exact sums, so nothing bounds what the coordinator or the model reveals about a person.";
        html.callout(Tone::Caution, "No formal privacy.", text);
    }
    let headers = ["Site", "ε, this job", "ε, all jobs", "ε allowed in all", "δ", "Bytes sent"];
    let mut table = Table::new("Per person, as each site's ledger records it", headers);
    for site in &results.sites {
        let spent = site.spent.map_or(["unbounded", "", "", ""].map(String::from), |spent| {
            let limit = spent.epsilon_limit.to_string();
            [fixed(spent.epsilon, 2), fixed(spent.epsilon_total, 2), limit, format!("{:e}", spent.delta)]
        });
        table.row([site.name.clone()].into_iter().chain(spent).chain([count(site.bytes_sent)]));
    }
    html.table(&table);
    html
}

fn method(results: &Results) -> Html {
    let Results { plan, calibration, class_rows: [negatives, positives], .. } = results;
    let features: Vec<&str> = plan.task.features.iter().map(|feature| feature.label()).collect();
    let (training, fitted_on) = match (plan.mode, plan.method) {
        (Mode::Private { .. }, _) => {
            ("One noisy Gram matrix, then noisy gradients", "the training rows: about")
        }
        (Mode::Exact, Method::Newton) => ("Newton steps on exact sums", "all rows:"),
        (Mode::Exact, Method::FedAvg { .. }) => ("Federated averaging", "all rows:"),
    };
    let (positives, negatives) = (count(*positives as usize), count(*negatives as usize));
    let mut html = Html::new();
    html.facts([
        ("Target", series(&plan.task.targets)),
        ("Features", series(&features)),
        ("Training", training.into()),
        (
            "Held out",
            format!(
                "One in {} at each site, by {}",
                plan.task.folds,
                plan.task.group.as_deref().unwrap_or("person")
            ),
        ),
        ("Saved model", format!("Fitted on {fitted_on} {positives} positive and {negatives} negative")),
        (
            "Calibration",
            format!(
                "Slope {} and intercept {} on the score, for a prevalence of {}",
                fixed(calibration.slope, 2),
                fixed(calibration.intercept, 2),
                percent(results.prevalence)
            ),
        ),
        (
            "Threshold",
            format!("A probability of {}, where both classes count alike", percent(results.threshold)),
        ),
        ("Seed", format!("{}, for the folds and landmarks and never for noise", plan.task.seed)),
    ]);
    html
}
