//! Explanations of our own models, or of any Python function from rows to probabilities.

use hemalens_learn::explain::{self, Attributions, LimeSettings, ShapleySettings, single_columns};
use hemalens_learn::most_probable;
use ndarray::{Array2, Array3, ArrayView2};
use numpy::{IntoPyArray, PyArray1, PyArray3, ToPyArray};
use pyo3::prelude::*;

use super::arrays::{Matrix, Rows, Table};
use super::model::Model;
use crate::error::{Error, Result};
use crate::threads::{Job, Threads};

type Line<'py> = Bound<'py, PyArray1<f64>>;
type Cube<'py> = Bound<'py, PyArray3<f64>>;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(tree_shap, module)?)?;
    module.add_function(wrap_pyfunction!(shapley, module)?)?;
    module.add_function(wrap_pyfunction!(lime, module)?)?;
    module.add_function(wrap_pyfunction!(permutation_importance, module)?)
}

#[derive(FromPyObject)]
enum Predictor {
    Ours(Py<Model>),
    Function(Py<PyAny>),
}

impl Predictor {
    fn predict(&self, x: ArrayView2<f64>, job: &Job) -> hemalens_learn::Result<Array2<f64>> {
        let function = match self {
            Self::Ours(ours) => return ours.get().model.predict_proba(x),
            Self::Function(function) => function,
        };
        let call = |py: Python<'_>| -> PyResult<_> {
            let answer = function.bind(py).call1((x.to_pyarray(py),))?;
            Ok(answer.extract::<Matrix<'_>>()?.as_array().to_owned())
        };
        Python::attach(call).map_err(|error| {
            job.raise(error);
            hemalens_learn::Error::Cancelled
        })
    }
}

fn arrays(py: Python<'_>, attributions: Attributions) -> (Cube<'_>, Line<'_>) {
    (attributions.values.into_pyarray(py), attributions.base.into_pyarray(py))
}

#[pyfunction]
fn tree_shap<'py>(model: &Model, x: Matrix<'py>, threads: &Threads) -> Result<(Cube<'py>, Line<'py>)> {
    let (py, x, trees) = (x.py(), x.as_array(), model.trees()?);
    Ok(arrays(py, threads.run(py, |_| trees.tree_shap(x))?))
}

#[pyfunction]
fn shapley<'py>(
    model: Predictor,
    x: Matrix<'py>,
    background: Matrix<'py>,
    exact_features: usize,
    permutations: usize,
    seed: u64,
    threads: &Threads,
) -> Result<(Cube<'py>, Line<'py>)> {
    let (py, x, background) = (x.py(), x.as_array(), background.as_array());
    let (settings, groups) = (ShapleySettings { exact_features, permutations }, single_columns(x.ncols()));
    let attributions = threads.run(py, |job| {
        explain::shapley(&|x| model.predict(x, job), x, background, &groups, &settings, &job.context(seed))
    });
    Ok(arrays(py, attributions?))
}

/// Weights, intercepts, fit and ranges.
#[pyfunction]
fn lime<'py>(
    model: Predictor,
    x: Matrix<'py>,
    background: Matrix<'py>,
    samples: usize,
    kernel_width: Option<f64>,
    seed: u64,
    threads: &Threads,
) -> Result<(Cube<'py>, Table<'py>, Table<'py>, Cube<'py>)> {
    let (py, x, background) = (x.py(), x.as_array(), background.as_array());
    let (settings, groups) = (LimeSettings { samples, kernel_width }, single_columns(x.ncols()));
    let local = threads.run(py, |job| {
        explain::lime(&|x| model.predict(x, job), x, background, &groups, &settings, &job.context(seed))
    })?;
    let ranges = Array3::from_shape_fn((x.nrows(), x.ncols(), 2), |(row, feature, end)| {
        local.ranges[[row, feature]].map_or(f64::NAN, |(low, high)| [low, high][end])
    });
    let (intercepts, fit) = (local.intercepts.into_pyarray(py), local.fit.into_pyarray(py));
    Ok((local.weights.into_pyarray(py), intercepts, fit, ranges.into_pyarray(py)))
}

/// The mean and standard deviation of each feature's fall in the score.
#[pyfunction]
fn permutation_importance<'py>(
    py: Python<'py>,
    model: Predictor,
    rows: Rows<'py>,
    scoring: &str,
    repeats: usize,
    seed: u64,
    threads: &Threads,
) -> Result<(Line<'py>, Line<'py>)> {
    let (data, metric) = (rows.view()?, metric(scoring)?);
    data.check_shape()?;
    let importances = threads.run(py, |job| {
        let score = |x: ArrayView2<f64>| {
            let probabilities = model.predict(x, job)?;
            let sound = probabilities.dim() == (data.rows(), data.classes);
            sound.then(|| metric(data.y, probabilities.as_standard_layout().view())).flatten().ok_or_else(
                || {
                    hemalens_learn::Error::Data(format!(
                        "{scoring} is undefined for these labels and probabilities"
                    ))
                },
            )
        };
        explain::permutation_importance(
            &score,
            data.x,
            &single_columns(data.features()),
            repeats,
            &job.context(seed),
        )
    })?;
    let means = PyArray1::from_iter(py, importances.iter().map(|importance| importance.mean));
    Ok((means, PyArray1::from_iter(py, importances.iter().map(|importance| importance.sd))))
}

type Metric = fn(&[u32], ArrayView2<f64>) -> Option<f64>;

fn metric(name: &str) -> Result<Metric> {
    Ok(match name {
        "accuracy" => |y, p| {
            let right =
                most_probable(p).iter().zip(y).filter(|(predicted, truth)| predicted == truth).count();
            Some(right as f64 / y.len() as f64)
        },
        "roc_auc" => |y, p| hemalens_stats::macro_auc(y, p.as_slice()?, p.ncols()),
        "neg_log_loss" => |y, p| Some(-hemalens_stats::class_log_loss(y, p.as_slice()?, p.ncols())?),
        _ => return Err(Error::value(format!("scoring is {name:?}; use accuracy, roc_auc or neg_log_loss"))),
    })
}
