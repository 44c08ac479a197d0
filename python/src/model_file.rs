//! `hemalens.load_model`, and what the model then does.

use std::path::{Path, PathBuf};

use hemalens_advise::screening::built_in_model;
use hemalens_study::{PredictOptions, Prediction};
use hemalens_table::write_whole;
use pyo3::prelude::*;
use pyo3::types::PyType;
use pythonize::pythonize;

use crate::error::{Error, Result};
use crate::frames::{Frame, Library, Source, read_options};
use crate::threads::Threads;

#[pyclass(frozen, module = "hemalens._core")]
pub struct ModelFile(pub hemalens_study::ModelFile);

#[pymethods]
impl ModelFile {
    #[new]
    fn new(json: &str) -> Result<Self> {
        Ok(Self(hemalens_study::ModelFile::from_json(json.as_bytes())?))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<Self>(), (self.0.to_json(),))
    }

    #[staticmethod]
    fn load(path: PathBuf) -> Result<Self> {
        let is_built_in = path == Path::new("builtin");
        Ok(Self(if is_built_in { built_in_model().clone() } else { hemalens_study::ModelFile::load(&path)? }))
    }

    fn save(&self, path: PathBuf) -> Result<()> {
        let warning = "with-patient-rows";
        let is_marked = path.file_name().is_some_and(|name| name.to_string_lossy().contains(warning));
        if self.0.model.stores_rows() && !is_marked {
            let example = self.0.file_name();
            return Err(Error::value(format!(
                "this model holds patients' rows, so its name must say so, as in {example}"
            )));
        }
        write_whole(&path, self.0.to_json()).map_err(|error| Error::at(&path, &error))
    }

    /// The card, the classes, the features' names and the threshold.
    fn describe<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        let features: Vec<&str> = self.0.features.iter().map(|feature| feature.name.as_str()).collect();
        Ok(pythonize(py, &(&self.0.card, &self.0.classes.names, features, self.0.threshold))?)
    }

    fn at_prevalence(&self, prevalence: f64) -> Result<Self> {
        Ok(Self(self.0.at_prevalence(prevalence)?))
    }

    /// The result rows, and notes on the reading.
    fn predict(
        &self,
        sources: Vec<Source>,
        explain: Option<&str>,
        seed: u64,
        reading: &Bound<'_, PyAny>,
        library: Library,
        threads: &Threads,
    ) -> Result<(Frame, Vec<String>)> {
        let explain = explain.map(str::parse).transpose()?;
        let options = PredictOptions { read: read_options(reading)?, explain, seed };
        threads.run(reading.py(), |job| -> Result<_> {
            let prediction = Prediction::open(&self.0, &Source::into_inputs(sources), &options)?;
            let (mut frame, notes) = (
                Frame::new(&prediction.schema(), library, job),
                prediction.notes.iter().map(ToString::to_string).collect(),
            );
            let problems = prediction.write(&mut frame)?.problems;
            Ok((frame, [problems, notes].concat()))
        })
    }
}
