//! What the jobs with one output have in common.

use hemalens_lab::ReadOptions;
use hemalens_table::Input;

use crate::error::Result;
use crate::knowledge::Knowledge;
use crate::outcome::Outcome;
use crate::output::{Destination, Format, Output};

pub trait Job {
    /// The formats that it writes.
    const FORMATS: &'static [Format];

    /// All that it reads, which its output may not replace.
    fn inputs(&self) -> Vec<&Input>;

    fn reading(&self) -> Option<&ReadOptions> {
        None
    }

    fn work(self, knowledge: &Knowledge, output: Output<'_>) -> Result<Outcome>;
}

/// Checks the destination before any work starts.
pub fn run<J: Job>(job: J, knowledge: &Knowledge, destination: Destination<'_>) -> Result<Outcome> {
    let profile = job.reading().and_then(|read| read.profile.path.clone()).map(Input::path);
    let inputs: Vec<_> = job.inputs().into_iter().chain(&profile).collect();
    let output = Output::open(destination, J::FORMATS, &inputs)?;
    job.work(knowledge, output)
}
