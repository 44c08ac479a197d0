//! `hemalens.screen`.

use std::path::PathBuf;

use hemalens_advise::screening::{Screener, Settings};
use hemalens_clinic::screening::Rules;
use hemalens_lab::{Reader, Sample};
use pyo3::prelude::*;

use crate::error::{Error, Result};
use crate::frames::{Frame, Library, Source, read_options};
use crate::model_file::ModelFile;
use crate::threads::Threads;

#[derive(FromPyObject)]
pub enum People {
    /// One person's fields and values.
    Values(Vec<(String, String)>),
    Sources(Vec<Source>),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    model: Option<Py<ModelFile>>,
    rules: Option<PathBuf>,
    prevalence: Option<f64>,
    capacity: Option<usize>,
    formulas: bool,
}

/// The result rows, notes on the reading, and the summary.
#[pyfunction]
pub fn screen(
    people: People,
    options: Options,
    reading: &Bound<'_, PyAny>,
    library: Library,
    threads: &Threads,
) -> Result<(Frame, Vec<String>, String)> {
    let read = read_options(reading)?;
    let Options { model, rules, prevalence, capacity, formulas } = options;
    threads.run(reading.py(), |job| -> Result<_> {
        let (model, rules) = (model.map(|model| model.get().0.clone()), rules.map(load_rules).transpose()?);
        let screener =
            Screener::new(Settings { rules, model, prevalence, formulas, capacity, ..Settings::default() })?;
        let mut reader = match people {
            People::Values(pairs) => Reader::of(vec![Sample::from_pairs(&pairs, &read)?]),
            People::Sources(sources) => screener.read(&Source::into_inputs(sources), &read)?,
        };
        let mut frame = Frame::new(&screener.schema(&reader), library, job);
        let tally = screener.write_rows(&mut reader, &mut frame)?;
        let notes = reader.files().iter().flat_map(|file| {
            file.problems
                .iter()
                .cloned()
                .chain(file.notes.iter().map(ToString::to_string))
                .map(|note| format!("{}: {note}", file.name))
        });
        Ok((frame, notes.collect(), tally.to_string()))
    })
}

fn load_rules(path: PathBuf) -> Result<Rules> {
    let text = std::fs::read_to_string(&path).map_err(|error| Error::at(&path, &error))?;
    Rules::from_toml(&text).map_err(|error| Error::value(format!("{}: {error}", path.display())))
}
