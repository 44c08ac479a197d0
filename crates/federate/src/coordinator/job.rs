//! The steps of a job, in order.

use std::collections::BTreeSet;

use hemalens_learn::Context;
use hemalens_stats::calibration::sigmoid;
use hemalens_study::feature::width;

use super::candidate::Candidate;
use super::link::Link;
use super::model_file::model_file;
use super::{Exchange, basis, training};
use crate::Result;
use crate::histogram::{Bins, Histogram};
use crate::methods::{Ask, Sum};
use crate::plan::{Learner, Mode, Part, Plan};
use crate::protocol::{Closing, PROTOCOL, Query, Request, Statistic};
use crate::results::{ModelResults, Outcome, Results, SiteSummary};

/// Runs a whole job. Any site's failure fails it.
pub fn coordinate(plan: &Plan, exchange: &mut Exchange) -> Result<Outcome> {
    plan.check()?;
    let sites = BTreeSet::from_iter(plan.sites.clone()).into_iter().collect();
    let plan = &Plan { sites, ..plan.clone() };
    let context = Context::new(plan.task.seed);
    let mut link = Link::new(&plan.sites, width(&plan.task.features), exchange);
    link.tell(&Request::Offer { protocol: PROTOCOL, task: plan.task.clone(), mode: plan.mode })?;
    let bases = basis::measure(&plan.task, plan.mode, &mut link)?;
    let trained = training::train(plan, &bases, &context, &mut link)?;

    let map = Candidate::standard(Learner::KernelLogistic).fit(&bases[0], None, plan.mode, &context)?.map;
    let bins = if plan.mode == Mode::Exact { Bins::Fine } else { Bins::Coarse };
    let held_out = |share, map, statistic| Query { rows: Part::HeldOut, share, map, statistic };
    let mut queries = training::validation_queries(&trained, plan.mode);
    let validation_count = queries.len();
    queries.extend(trained.iter().map(|each| {
        let model = Box::new(each.evaluated().clone());
        held_out(1.0 / trained.len() as f64, Vec::new(), Statistic::Scores { model, bins })
    }));
    queries.extend((plan.mode == Mode::Exact).then(|| held_out(0.0, map.clone(), Statistic::Alone)));
    let sums = link.ask("Counts of scores by class", queries)?;
    let (validation, rest) = sums.split_at(validation_count);
    let (tests, alone) = rest.split_at(trained.len());
    let validation = training::validation_histograms(validation, trained.len(), plan.mode);

    let asked_for = (0..trained.len()).filter(|&index| plan.models.contains(&trained[index].learner));
    let selected = training::best(asked_for, &validation);
    let saved_basis = &bases[bases.len() - 1];
    let prevalence = saved_basis.class_rows[1] / saved_basis.total_rows();
    let calibration = validation[selected].calibrate(prevalence);
    let of_site = |sum: &Sum, site: usize| {
        Histogram::new(bins, &sum.by_site[site].values, sum.by_site[site].noise.powi(2)).figures()
    };
    let sites = link.sites.iter().enumerate().map(|(site, name)| SiteSummary {
        name: name.clone(),
        held_out: of_site(&tests[selected], site),
        alone: alone.first().map(|alone| of_site(alone, site)),
        spent: link.spent[site],
        bytes_sent: link.bytes[site],
    });
    let models = trained.iter().zip(&validation).zip(tests).map(|((each, validation), test)| ModelResults {
        name: each.learner,
        description: each.description.clone(),
        validation_auc: validation.figures().auc.map(|auc| auc.value),
        held_out: Histogram::new(bins, &test.values, test.noise_variance).figures(),
        convergence: each.trace.clone(),
    });
    let results = Results {
        version: env!("CARGO_PKG_VERSION").into(),
        plan: plan.clone(),
        class_rows: saved_basis.class_rows.map(f64::round),
        prevalence,
        calibration,
        threshold: sigmoid(calibration.intercept),
        selected,
        models: models.collect(),
        sites: sites.collect(),
        rounds: link.rounds.len(),
        sent: link.rounds.clone(),
    };

    let model = model_file(&trained[selected], saved_basis, &results, &context);
    model.check()?;
    let closing = Closing { saved: model.clone(), evaluated: trained[selected].evaluated().clone(), map };
    link.tell(&Request::Close(Box::new(closing)))?;
    Ok(Outcome { model, results })
}
