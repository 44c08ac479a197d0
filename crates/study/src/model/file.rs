//! The fields of a model file, and the checks that they fit together.

use hemalens_learn::{Calibration, Model};
use hemalens_stats::calibration::logit;
use ndarray::{Array2, arr2};
use serde::{Deserialize, Serialize};

use super::Card;
use crate::error::require;
use crate::feature::width;
use crate::{Classes, Error, Feature, Kind, Result};

/// Build one from its fields, then call [`Self::check`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModelFile {
    /// [`Self::FORMAT`].
    pub format_version: u32,
    pub card: Card,
    pub classes: Classes,
    pub features: Vec<Feature>,
    /// The share of each class among the people for whom the probabilities hold.
    pub prevalence: Vec<f64>,
    /// With two classes, the probability from which a row is called positive.
    pub threshold: Option<f64>,
    /// Whether a row that lacks any feature goes unscored.
    pub complete_rows: bool,
    /// Synthetic encoded rows, which explanations compare a row with.
    pub background: Vec<Vec<f64>>,
    /// From encoded rows to calibrated probabilities.
    pub model: Model,
}

impl ModelFile {
    pub const FORMAT: u32 = 1;

    pub fn from_json(json: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format_version: u64,
        }
        let parsed = serde_json::from_slice::<Self>(json);
        let format = match &parsed {
            Ok(model) => model.format_version.into(),
            Err(_) => serde_json::from_slice(json).map_or(0, |file: Versioned| file.format_version),
        };
        require!(
            format <= Self::FORMAT.into(),
            "this model has format version {format}, from a later release of hemalens; this one reads version \
             {}, so update hemalens",
            Self::FORMAT
        );
        let fault = match parsed.map(|model| model.check().map(|()| model)) {
            Ok(Ok(model)) => return Ok(model),
            Ok(Err(error)) => error.to_string(),
            Err(error) => error.to_string().chars().take(300).collect(),
        };
        Err(Error::invalid(format!(
            "this is not a model file, or it is damaged ({fault}); use the model.json that `hemalens study` wrote"
        )))
    }

    /// Indented, but for the fitted numbers, which take one line.
    pub fn to_json(&self) -> String {
        let mut fields = serde_json::to_value(self).expect("a model is plain data");
        let fitted = fields["model"].take();
        let text = format!("{fields:#}");
        let start = text.strip_suffix("null\n}").expect("`model` is the last field");
        format!("{start}{fitted}\n}}\n")
    }

    /// The name to save it under, which warns when it must be kept like the cohort itself.
    pub fn file_name(&self) -> &'static str {
        if self.model.stores_rows() { "model-with-patient-rows.json" } else { "model.json" }
    }

    /// Checks that the parts fit together, so that scoring cannot go out of bounds.
    pub fn check(&self) -> Result<()> {
        let (classes, width) = (self.classes.count(), width(&self.features));
        require!(self.format_version == Self::FORMAT, "there is no format version {}", self.format_version);
        self.model.validate()?;
        require!(
            classes >= 2
                && self.classes.ordered <= classes
                && [self.model.classes(), self.classes.labels.len(), self.prevalence.len()] == [classes; 3],
            "its parts disagree about the number of classes"
        );
        require!(
            width > 0 && width == self.model.features() && self.features.iter().all(|f| f.width() > 0),
            "its features do not match its fitted numbers"
        );
        for feature in &self.features {
            if let Kind::Analyte { analyte, unit } = &feature.kind {
                require!(unit == analyte.unit(), "the unit of {analyte} must be {}", analyte.unit());
            }
        }
        let is_share = |share: &f64| (0.0..=1.0).contains(share);
        require!(self.prevalence.iter().all(is_share), "a prevalence is not between 0 and 1");
        require!(self.threshold.iter().all(is_share), "its threshold is not between 0 and 1");
        require!(self.threshold.is_none() || classes == 2, "only a model of two classes has a threshold");
        let is_row = |row: &Vec<f64>| row.len() == width && row.iter().all(|value| value.is_finite());
        require!(
            !self.background.is_empty() && self.background.iter().all(is_row),
            "its background rows do not match its features"
        );
        Ok(())
    }

    /// The model for people among whom the positive class has another share. The threshold moves with the
    /// probabilities, so the same rows are over it.
    pub fn at_prevalence(&self, prevalence: f64) -> Result<Self> {
        require!(self.classes.is_binary(), "a prevalence applies only to a model of two classes");
        check_prevalence(prevalence)?;
        let shift = logit(prevalence) - logit(self.prevalence[1]);
        self.recalibrated(Calibration::sigmoid(1.0, shift), vec![1.0 - prevalence, prevalence])
    }

    /// The model with a further, rising calibration after its own.
    pub(crate) fn recalibrated(&self, calibration: Calibration, prevalence: Vec<f64>) -> Result<Self> {
        let moved = |threshold: f64| calibration.apply(arr2(&[[1.0 - threshold, threshold]]).view());
        let threshold = self.threshold.map(moved).transpose()?.map(|moved| moved[[0, 1]]);
        let model = Model::pipeline(Vec::new(), self.model.clone(), Some(calibration));
        Ok(Self { threshold, prevalence, model, ..self.clone() })
    }

    pub(super) fn background(&self) -> Array2<f64> {
        let shape = (self.background.len(), width(&self.features));
        Array2::from_shape_fn(shape, |(row, column)| self.background[row][column])
    }
}

pub(crate) fn check_prevalence(prevalence: f64) -> Result<()> {
    require!(
        prevalence > 0.0 && prevalence < 1.0,
        "the prevalence {prevalence} must lie between 0 and 1; write 5% as 0.05"
    );
    Ok(())
}
