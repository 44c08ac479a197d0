//! Fitting classifiers, and the fitted model.

use hemalens_learn::trees::TreeModel;
use hemalens_learn::{Learner, LogisticModel, Support, SvmModel, grid};
use ndarray::{Array1, Array2};
use numpy::{IntoPyArray, PyArray1, PyArray2, ToPyArray};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};

use super::arrays::{Matrix, Rows, Table};
use super::serialized::{FORMAT, from_json, settings, to_json};
use crate::error::{Error, Result};
use crate::threads::Threads;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Model>()?;
    module.add_function(wrap_pyfunction!(fit, module)?)?;
    module.add_function(wrap_pyfunction!(fit_grid, module)?)?;
    module.add_function(wrap_pyfunction!(predict_grid, module)?)
}

#[pyfunction]
fn fit(learner: &Bound<'_, PyDict>, rows: Rows<'_>, seed: u64, threads: &Threads) -> Result<Model> {
    let (py, learner, data) = (learner.py(), settings(learner)?, rows.view()?);
    threads.run(py, |job| match &learner {
        Learner::Svm(svm) => {
            let (model, support) = svm.fit_with_support(&data, &job.context(seed))?;
            Ok(Model { model: hemalens_learn::Model::Svm(model), support: Some(support) })
        }
        other => other.fit(&data, &job.context(seed)).map(Model::from),
    })
}

#[pyfunction]
fn fit_grid(
    py: Python<'_>,
    learners: Vec<Bound<'_, PyDict>>,
    rows: Rows<'_>,
    seed: u64,
    threads: &Threads,
) -> Result<Vec<Model>> {
    let (learners, data) = (learners.iter().map(settings).collect::<Result<Vec<_>>>()?, rows.view()?);
    let models = threads.run(py, |job| grid::models(&learners, &data, &job.context(seed)))?;
    Ok(models.into_iter().map(Model::from).collect())
}

#[pyfunction]
fn predict_grid<'py>(
    learners: Vec<Bound<'py, PyDict>>,
    rows: Rows<'py>,
    test: Matrix<'py>,
    seed: u64,
    threads: &Threads,
) -> Result<Vec<Table<'py>>> {
    let (learners, data) = (learners.iter().map(settings).collect::<Result<Vec<_>>>()?, rows.view()?);
    let (py, test) = (test.py(), test.as_array());
    let tables = threads.run(py, |job| grid::probabilities(&learners, &data, test, &job.context(seed)))?;
    Ok(tables.into_iter().map(|table| table.into_pyarray(py)).collect())
}

#[pyclass(frozen, module = "hemalens._core")]
pub struct Model {
    pub model: hemalens_learn::Model,
    /// Known only right after an SVM was fitted alone.
    support: Option<Support>,
}

impl From<hemalens_learn::Model> for Model {
    fn from(model: hemalens_learn::Model) -> Self {
        Self { model, support: None }
    }
}

impl Model {
    pub fn trees(&self) -> Result<&TreeModel> {
        let hemalens_learn::Model::Trees(trees) = &self.model else {
            return Err(Error::value("it has no trees"));
        };
        Ok(trees)
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(format: u32, json: &str) -> Result<Self> {
        from_json(format, json, hemalens_learn::Model::validate).map(Self::from)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Bound<'py, PyType>, (u32, String))> {
        Ok((py.get_type::<Self>(), (FORMAT, self.to_json()?)))
    }

    /// It never changes, so a copy can be the same object.
    fn __deepcopy__<'py>(this: Bound<'py, Self>, _memo: &Bound<'py, PyAny>) -> Bound<'py, Self> {
        this
    }

    fn to_json(&self) -> Result<String> {
        to_json(&self.model)
    }

    fn predict_proba<'py>(&self, x: Matrix<'py>, threads: &Threads) -> Result<Table<'py>> {
        let (py, x) = (x.py(), x.as_array());
        Ok(threads.run(py, |_| self.model.predict_proba(x))?.into_pyarray(py))
    }

    fn predict<'py>(&self, x: Matrix<'py>, threads: &Threads) -> Result<Bound<'py, PyArray1<u32>>> {
        let (py, x) = (x.py(), x.as_array());
        let classes = threads.run(py, |_| match &self.model {
            hemalens_learn::Model::Svm(svm) => svm.predict(x),
            other => other.predict(x),
        });
        Ok(classes?.into_pyarray(py))
    }

    fn decision_function<'py>(&self, x: Matrix<'py>, threads: &Threads) -> Result<Table<'py>> {
        let (py, x) = (x.py(), x.as_array());
        let scores = threads.run(py, |_| -> Result<_> {
            Ok(match &self.model {
                hemalens_learn::Model::Logistic(model) => model.decision_function(x)?,
                hemalens_learn::Model::Svm(model) => model.decision_function(x)?,
                _ => self.trees()?.raw_scores(x)?,
            })
        });
        Ok(scores?.into_pyarray(py))
    }

    /// Distances to the nearest training rows, and their numbers.
    fn neighbors<'py>(
        &self,
        x: Matrix<'py>,
        count: usize,
        threads: &Threads,
    ) -> Result<(Table<'py>, Bound<'py, PyArray2<isize>>)> {
        let hemalens_learn::Model::Knn(model) = &self.model else {
            return Err(Error::value("it keeps no rows"));
        };
        let (py, x) = (x.py(), x.as_array());
        let found = threads.run(py, |_| model.neighbors(x, count))?;
        let shape = (x.nrows(), found.per_query);
        let distances = Array2::from_shape_fn(shape, |(query, rank)| found.of(query)[rank].distance);
        let rows = Array2::from_shape_fn(shape, |(query, rank)| found.of(query)[rank].row as isize);
        Ok((distances.into_pyarray(py), rows.into_pyarray(py)))
    }

    /// The probabilities after each of the rounds from `first` to `last`.
    fn staged_proba<'py>(
        &self,
        x: Matrix<'py>,
        first: usize,
        last: usize,
        threads: &Threads,
    ) -> Result<Vec<Table<'py>>> {
        let (py, x, trees) = (x.py(), x.as_array(), self.trees()?);
        let stages = threads.run(py, |_| trees.staged_proba(x, &Vec::from_iter(first..=last)))?;
        Ok(stages.into_iter().map(|stage| stage.into_pyarray(py)).collect())
    }

    fn staged_classes<'py>(
        &self,
        x: Matrix<'py>,
        first: usize,
        last: usize,
        threads: &Threads,
    ) -> Result<Vec<Bound<'py, PyArray1<u32>>>> {
        let (py, x, trees) = (x.py(), x.as_array(), self.trees()?);
        let stages = threads.run(py, |_| trees.staged_classes(x, &Vec::from_iter(first..=last)))?;
        Ok(stages.into_iter().map(|stage| stage.into_pyarray(py)).collect())
    }

    /// What the fit found. Names that end in an underscore are scikit-learn's.
    fn attributes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let out = PyDict::new(py);
        match &self.model {
            hemalens_learn::Model::Logistic(model) => describe_logistic(model, &out)?,
            hemalens_learn::Model::Svm(model) => describe_svm(model, self.support.as_ref(), &out)?,
            hemalens_learn::Model::Trees(model) => describe_trees(model, &out)?,
            _ => {}
        }
        Ok(out)
    }
}

fn whole_numbers<'py>(py: Python<'py>, values: &[usize]) -> Bound<'py, PyArray1<i32>> {
    PyArray1::from_iter(py, values.iter().map(|&value| i32::try_from(value).unwrap_or(i32::MAX)))
}

fn describe_logistic(model: &LogisticModel, out: &Bound<'_, PyDict>) -> PyResult<()> {
    let py = out.py();
    out.set_item("coef_", model.coefficients().to_pyarray(py))?;
    out.set_item("intercept_", model.intercepts().to_pyarray(py))?;
    out.set_item("n_iter_", whole_numbers(py, &[model.iterations()]))?;
    out.set_item("labels", model.labels())?;
    out.set_item("converged", model.converged())
}

fn describe_svm(model: &SvmModel, support: Option<&Support>, out: &Bound<'_, PyDict>) -> PyResult<()> {
    let py = out.py();
    out.set_item("labels", model.labels())?;
    out.set_item("intercept_", model.intercepts().to_pyarray(py))?;
    if let Some(coefficients) = model.coefficients() {
        out.set_item("coef_", coefficients.to_pyarray(py))?;
    }
    let Some(support) = support else { return Ok(()) };
    out.set_item("support_", whole_numbers(py, &support.rows))?;
    out.set_item("n_support_", whole_numbers(py, &support.counts))?;
    out.set_item("n_iter_", whole_numbers(py, &support.iterations))?;
    out.set_item("dual_coef_", support.dual_coefficients.to_pyarray(py))
}

fn describe_trees(model: &TreeModel, out: &Bound<'_, PyDict>) -> PyResult<()> {
    let (py, trees) = (out.py(), model.trees());
    out.set_item("rounds", model.rounds())?;
    out.set_item("importances", model.importances().into_pyarray(py))?;
    out.set_item("tree_weights", Array1::from_iter(trees.iter().map(|tree| tree.weight())).into_pyarray(py))?;
    out.set_item("depths", trees.iter().map(|tree| tree.depth()).collect::<Vec<_>>())?;
    out.set_item("leaves", trees.iter().map(|tree| tree.leaves()).collect::<Vec<_>>())
}
