//! The chosen model as a file, with its card.

use hemalens_learn::{Calibration, Context, Model};
use hemalens_study::{Card, Figure, ModelFile};

use super::basis::Basis;
use super::training::Trained;
use crate::plan::Mode;
use crate::results::Results;

pub(super) fn model_file(
    trained: &Trained,
    basis: &Basis,
    results: &Results,
    context: &Context,
) -> ModelFile {
    let Results { plan, prevalence, calibration, .. } = results;
    let held_out = &results.selected().held_out;
    let figures =
        [("auc", held_out.auc), ("sensitivity", held_out.sensitivity), ("specificity", held_out.specificity)];
    let validation = figures.into_iter().filter_map(|(name, figure)| {
        figure.map(|figure| Figure {
            name: name.into(),
            value: figure.value,
            interval: Some([figure.low, figure.high]),
        })
    });
    let (sums, limit, reach) = match plan.mode {
        Mode::Exact => {
            ("exact sums".into(), "Its feature ranges are the mean ± 4 SD, not the extremes seen.", 4.0)
        }
        Mode::Private { epsilon } => (
            format!("differential privacy, ε = {epsilon}"),
            "Its row counts, prevalence, calibration and figures carry privacy noise, and its feature ranges are \
             assumed. Validate and recalibrate it on local data.",
            3.0,
        ),
    };
    let card = Card {
        name: format!("federated {}", trained.learner),
        description: format!("Trained across {} with {sums}.", plan.sites.join(", ")),
        limits: vec![limit.into()],
        target: plan.task.targets[0].clone(),
        method: trained.description.clone(),
        class_rows: results.class_rows.map(|rows| rows as usize).to_vec(),
        simulated: plan.simulated,
        validation: validation.collect(),
        seed: plan.task.seed,
        version: results.version.clone(),
        ..Card::default()
    };
    let calibration = Calibration::sigmoid(calibration.slope, calibration.intercept);
    ModelFile {
        format_version: ModelFile::FORMAT,
        card,
        classes: plan.task.classes.clone(),
        features: basis.ranged(&plan.task.features, reach),
        prevalence: vec![1.0 - prevalence, *prevalence],
        threshold: Some(results.threshold),
        complete_rows: false,
        background: basis.background(&plan.task.features, &context.at(1)),
        model: Model::pipeline(Vec::new(), trained.saved().clone(), Some(calibration)),
    }
}
