//! Steps, a learner and calibration, fitted as one.

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::grid;
use crate::share::share;
use crate::{
    Calibration, CalibrationMethod, Context, Data, Learner, Logistic, Model, Result, Step, check_setting,
    steps,
};

/// The settings of `pipeline`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Pipeline {
    pub steps: Vec<Step>,
    pub estimator: Box<Learner>,
    /// Fitted on real rows alone: steps and learner are refitted on each of `cv` folds to score them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calibration: Option<CalibrationMethod>,
    pub cv: usize,
}

impl Default for Pipeline {
    fn default() -> Self {
        let steps = vec![Step::Impute(steps::Impute::default()), Step::ZScores {}];
        Self::new(steps, Learner::Logistic(Logistic::default()))
    }
}

impl Pipeline {
    pub fn new(steps: Vec<Step>, estimator: Learner) -> Self {
        Self { steps, estimator: Box::new(estimator), calibration: None, cv: 5 }
    }

    pub fn check(&self) -> Result<()> {
        check_setting(self.cv >= 2, "cv", self.cv, "at least 2")?;
        self.steps.iter().try_for_each(Step::check)?;
        self.estimator.check()
    }

    pub(crate) fn handles_missing(&self) -> bool {
        let deciding = self.steps.iter().find(|step| step.fills_missing() || !step.handles_missing());
        deciding.map_or_else(|| self.estimator.handles_missing(), Step::fills_missing)
    }

    fn shares_work(&self, other: &Self) -> bool {
        self.steps == other.steps && self.calibration == other.calibration && self.cv == other.cv
    }
}

pub(crate) fn fit_grid(grid: &[&Pipeline], data: &Data, context: &Context) -> Result<Vec<Model>> {
    share(grid, &Pipeline::shares_work, &|grid| {
        let prepared = steps::prepare(&grid[0].steps, data, &context.at(0))?;
        let models = grid::models(&estimators(grid), &prepared.data.view(), &context.at(1))?;
        let assemble =
            |(model, calibration)| Model::pipeline(prepared.transforms.clone(), model, calibration);
        Ok(models.into_iter().zip(calibrations(grid, data, context)?).map(assemble).collect())
    })
}

pub(crate) fn predict_grid(
    grid: &[&Pipeline],
    data: &Data,
    test: ArrayView2<f64>,
    context: &Context,
) -> Result<Vec<Array2<f64>>> {
    share(grid, &Pipeline::shares_work, &|grid| {
        let prepared = steps::prepare(&grid[0].steps, data, &context.at(0))?;
        let test = steps::apply_lazily(&prepared.transforms, test)?;
        let raw = grid::probabilities(&estimators(grid), &prepared.data.view(), test.view(), &context.at(1))?;
        let calibrate = |(raw, calibration): (Array2<f64>, Option<Calibration>)| match calibration {
            Some(calibration) => calibration.apply(raw.view()),
            None => Ok(raw),
        };
        raw.into_iter().zip(calibrations(grid, data, context)?).map(calibrate).collect()
    })
}

fn estimators(grid: &[&Pipeline]) -> Vec<Learner> {
    grid.iter().map(|pipeline| (*pipeline.estimator).clone()).collect()
}

fn calibrations(grid: &[&Pipeline], data: &Data, context: &Context) -> Result<Vec<Option<Calibration>>> {
    let Some(method) = grid[0].calibration else { return Ok(vec![None; grid.len()]) };
    let uncalibrated =
        |&pipeline: &&Pipeline| Learner::Pipeline(Pipeline { calibration: None, ..pipeline.clone() });
    let learners: Vec<Learner> = grid.iter().map(uncalibrated).collect();
    let held_out = grid::out_of_fold(&learners, data, grid[0].cv, &context.at(2))?;
    held_out
        .iter()
        .map(|scores| Calibration::fit(method, scores.view(), data.y, data.weights).map(Some))
        .collect()
}
