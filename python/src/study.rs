//! `hemalens.describe` and `study`, and the outside validation of a model.

use std::path::PathBuf;

use hemalens_study::describe::Description;
use hemalens_study::grading::Audit;
use hemalens_study::{
    CohortOptions, Control, Folder, Outcome, Progress, Recipe, Study, StudyOptions, ValidateOptions,
    read_cohort,
};
use pyo3::prelude::*;
use pythonize::{depythonize, pythonize};

use crate::error::{Error, Result};
use crate::frames::{Frame, Library, Source};
use crate::model_file::ModelFile;
use crate::threads::{Job, Threads};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    recipe: PathBuf,
    models: Vec<String>,
    folds: Option<usize>,
    repeats: Option<usize>,
    seed: Option<u64>,
    sensitivity: Option<f64>,
    prevalence: Option<f64>,
    progress: Option<Py<PyAny>>,
}

#[derive(IntoPyObject)]
pub struct Finished {
    summary: Vec<String>,
    /// The text of `results.json`.
    results: String,
    report: String,
    predictions: Frame,
    audit: Option<Frame>,
    model: Option<ModelFile>,
}

/// The summary, the description as JSON, and its page.
#[pyfunction]
pub fn describe(
    source: Source,
    cohort: &Bound<'_, PyAny>,
    threads: &Threads,
) -> Result<(Vec<String>, String, String)> {
    let options: CohortOptions = depythonize(cohort)?;
    threads.run(cohort.py(), |_| -> Result<_> {
        let found = Description::new(&read_cohort(&source.into_input(), &options.read)?, &options)?;
        let page = hemalens_report::describe::page(&found).to_string();
        Ok((hemalens_report::describe::summary(&found), found.to_json(), page))
    })
}

#[pyfunction]
pub fn study(
    source: Source,
    cohort: &Bound<'_, PyAny>,
    options: Options,
    output: Option<PathBuf>,
    library: Library,
    threads: &Threads,
) -> Result<Finished> {
    let (py, cohort) = (cohort.py(), depythonize::<CohortOptions>(cohort)?);
    let Options { recipe, models, folds, repeats, seed, sensitivity, prevalence, progress } = options;
    threads.run(py, |job| -> Result<_> {
        let options = StudyOptions {
            baselines: hemalens_advise::baselines(),
            cohort,
            recipe: Recipe::load(&recipe)?,
            models,
            folds,
            repeats,
            seed,
            sensitivity,
            prevalence,
        };
        let folder = output.as_deref().map(Folder::open).transpose()?;
        let study = Study::new(&read_cohort(&source.into_input(), &options.cohort.read)?, &options)?;
        let tell = |event: Progress| {
            let Some(listener) = &progress else { return };
            let told = Python::attach(|py| listener.call1(py, (pythonize(py, &event)?,)).map(drop));
            told.unwrap_or_else(|error| job.raise(error));
        };
        let outcome =
            study.run(&Control { progress: Some(&tell), cancel: job.cancel.clone() }, folder.as_ref())?;
        finish(outcome, folder, library, job)
    })
}

#[pyfunction]
pub fn validate(
    model: &ModelFile,
    source: Source,
    cohort: &Bound<'_, PyAny>,
    options: (bool, Option<f64>, u64),
    output: Option<PathBuf>,
    library: Library,
    threads: &Threads,
) -> Result<Finished> {
    let (recalibrate, prevalence, seed) = options;
    let options = ValidateOptions {
        baselines: hemalens_advise::baselines(),
        cohort: depythonize(cohort)?,
        recalibrate,
        prevalence,
        seed,
    };
    threads.run(cohort.py(), |job| -> Result<_> {
        let folder = output.as_deref().map(Folder::open).transpose()?;
        let table = read_cohort(&source.into_input(), &options.cohort.read)?;
        let outcome = hemalens_study::validate(&model.0, &table, &options)?;
        folder.iter().try_for_each(|folder| outcome.write(folder))?;
        finish(outcome, folder, library, job)
    })
}

fn finish(outcome: Outcome, folder: Option<Folder>, library: Library, job: &Job) -> Result<Finished> {
    let mut predictions = Frame::new(&outcome.prediction_schema(), library, job);
    outcome.write_predictions(&mut predictions).map_err(Error::value)?;
    let audit = outcome.audit.as_ref().map(|audit| {
        let mut frame = Frame::new(&Audit::schema(), library, job);
        audit.write(&mut frame).map(|()| frame).map_err(Error::value)
    });
    let audit = audit.transpose()?;

    let files = hemalens_report::study::files(&outcome.results);
    if let Some(folder) = folder {
        folder.finish(files.iter().map(|file| (&file.path, &file.text)))?;
    }
    let text =
        |name| files.iter().find(|file| file.path == name).map(|file| file.text.clone()).unwrap_or_default();
    Ok(Finished {
        summary: [outcome.cohort.account(), hemalens_report::study::summary(&outcome.results)].concat(),
        results: text("results.json"),
        report: text("report.html"),
        predictions,
        audit,
        model: outcome.model.map(ModelFile),
    })
}
