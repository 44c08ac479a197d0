//! Data frames in and out, as Arrow. No number is printed or parsed on the way.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hemalens_lab::ReadOptions;
use hemalens_table::{Batches, Block, Input, RowWriter, Schema, TextLayout};
use pyo3::prelude::*;
use pyo3_arrow::PyTable;

use crate::error::Result;
use crate::threads::Job;

#[derive(FromPyObject)]
pub enum Source {
    Path(PathBuf),
    Frame(PyTable),
}

impl Source {
    pub fn into_input(self) -> Input {
        match self {
            Self::Path(path) => Input::path(path),
            Self::Frame(table) => {
                let (batches, schema) = table.into_inner();
                Input::frame("the data frame", schema, batches)
            }
        }
    }

    pub fn into_inputs(sources: Vec<Self>) -> Vec<Input> {
        sources.into_iter().map(Self::into_input).collect()
    }
}

/// The library whose frame the rows are for, by its name.
#[derive(Clone, Copy)]
pub struct Library(TextLayout);

impl<'py> FromPyObject<'_, 'py> for Library {
    type Error = PyErr;

    fn extract(name: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(if name.eq("polars")? { TextLayout::Views } else { TextLayout::Plain }))
    }
}

/// Result rows. In Python they are an Arrow table, which either library takes without a copy.
pub struct Frame {
    rows: Batches,
    cancel: Arc<AtomicBool>,
}

impl Frame {
    pub fn new(schema: &Schema, library: Library, job: &Job) -> Self {
        Self { rows: Batches::new(schema, library.0), cancel: job.cancel.clone() }
    }
}

impl RowWriter for Frame {
    fn block(&self) -> Block {
        self.rows.block()
    }

    fn append(&mut self, block: Block) -> io::Result<()> {
        if self.cancel.load(Ordering::Relaxed) {
            return Err(io::Error::other("cancelled"));
        }
        self.rows.append(block)
    }
}

impl<'py> IntoPyObject<'py> for Frame {
    type Target = PyTable;
    type Output = Bound<'py, PyTable>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Bound::new(py, PyTable::try_new(self.rows.batches, self.rows.schema)?)
    }
}

/// From the options, the path of a profile, and the names to ignore.
pub fn read_options(given: &Bound<'_, PyAny>) -> Result<ReadOptions> {
    let (options, profile, ignored): (Bound<'_, PyAny>, Option<PathBuf>, Vec<String>) = given.extract()?;
    let options: ReadOptions = pythonize::depythonize(&options)?;
    let profile = profile.map(|path| hemalens_app::load::profile(&Input::path(path))).transpose()?;
    Ok(options.under(profile.unwrap_or_default(), &ignored).map_err(hemalens_app::Error::from)?)
}
