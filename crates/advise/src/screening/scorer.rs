//! The model's part in screening.

use std::borrow::Cow;
use std::sync::LazyLock;

use hemalens_lab::{AnalyteSet, Sample};
use hemalens_learn::Context;
use hemalens_study::{Explainer, ModelFile};

use super::{Result, Screener};

/// The model of `p_trait`. `models/trait/` holds it with the recipe that rebuilds it.
pub fn built_in_model() -> &'static ModelFile {
    static MODEL: LazyLock<ModelFile> = LazyLock::new(|| {
        ModelFile::from_json(include_bytes!("../../models/trait/model.json")).expect("a test checks it")
    });
    &MODEL
}

#[derive(Clone, Copy)]
pub(super) struct Score {
    pub probability: f64,
    pub over_threshold: bool,
    pub outside_training: AnalyteSet,
}

/// One feature's Shapley value: what it adds to the probability.
#[derive(Clone, Debug)]
pub struct Driver {
    pub name: String,
    pub value: Option<f64>,
    pub share: f64,
}

pub(super) fn checked_model(
    own: Option<ModelFile>,
    prevalence: Option<f64>,
) -> Result<Cow<'static, ModelFile>> {
    let model = own.map_or_else(|| Cow::Borrowed(built_in_model()), Cow::Owned);
    if !model.classes.is_binary() {
        let classes = model.classes.count();
        return Err(hemalens_lab::Error::invalid(format!(
            "screening needs a model of two classes, and this one has {classes}"
        ))
        .into());
    }
    Ok(prevalence.map(|share| model.at_prevalence(share)).transpose()?.map_or(model, Cow::Owned))
}

impl Screener {
    pub(super) fn scores(&self, samples: &[Sample]) -> Result<Vec<Option<Score>>> {
        // A study's threshold may be tuned for F1, which misses carriers. Anyone likelier than average is flagged.
        let threshold = self.model.threshold.unwrap_or(1.0).min(self.prevalence());
        let ranges = self.model.features.iter().filter_map(|feature| feature.analyte().zip(feature.range));
        let ranges: Vec<_> = ranges.collect();
        let score = |(sample, probability): (&Sample, Option<f64>)| {
            let outside = ranges.iter().filter(|(analyte, [low, high])| {
                sample.value(*analyte).is_some_and(|value| value < *low || value > *high)
            });
            probability.map(|probability| Score {
                probability,
                over_threshold: probability >= threshold,
                outside_training: outside.map(|(analyte, _)| *analyte).collect(),
            })
        };
        Ok(samples.iter().zip(self.model.probabilities(samples)?).map(score).collect())
    }

    /// The probability of an average count, and what moves this one from there, the most first.
    pub fn drivers(&self, sample: &Sample) -> Result<(f64, Vec<Driver>)> {
        let explained =
            self.model.explain(&self.model.encode([sample]), Explainer::Shap, &Context::new(0))?;
        let drivers = self.model.features.iter().enumerate().map(|(at, feature)| Driver {
            name: feature.label().to_owned(),
            value: feature.analyte().and_then(|analyte| sample.value(analyte)),
            share: explained.values[[0, at, 1]],
        });
        let mut drivers: Vec<Driver> = drivers.collect();
        drivers.sort_by(|a, b| b.share.abs().total_cmp(&a.share.abs()));
        Ok((explained.base[[0, 1]], drivers))
    }

    /// The share of carriers at which the probabilities hold.
    pub fn prevalence(&self) -> f64 {
        self.model.prevalence[1]
    }

    /// The model's name and version, for a report.
    pub fn model_title(&self) -> String {
        let card = &self.model.card;
        let data: String = card.data_sha256.chars().take(8).collect();
        format!("{}, version {} (data {data})", card.name, card.version)
    }
}
