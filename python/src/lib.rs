//! The extension module `hemalens._core`. Each function converts its arguments, releases the
//! interpreter, and runs a job of `hemalens_app` or a learner.

mod error;
mod federate;
mod frames;
mod jobs;
mod learn;
mod model_file;
mod remedies;
mod study;
mod threads;

use std::ffi::OsString;

use pyo3::prelude::*;

/// The system's allocator hands large buffers back at once, and pays for each page again on the next call.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs a command line, program name first, and returns its exit code.
#[pyfunction]
fn run(py: Python<'_>, args: Vec<OsString>) -> u8 {
    py.detach(|| hemalens::run(args))
}

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(run, module)?)?;
    module.add_class::<threads::Threads>()?;
    module.add_class::<model_file::ModelFile>()?;
    module.add_function(wrap_pyfunction!(jobs::run_job, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::built_in, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::draft_profile, module)?)?;
    module.add_function(wrap_pyfunction!(study::study, module)?)?;
    module.add_function(wrap_pyfunction!(study::validate, module)?)?;
    learn::register(module)?;
    federate::register(module)
}
