//! What the jobs with one output have in common.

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

    fn work(self, knowledge: &Knowledge, output: Output<'_>) -> Result<Outcome>;
}

/// Checks the destination before any work starts.
pub fn run<J: Job>(job: J, knowledge: &Knowledge, destination: Destination<'_>) -> Result<Outcome> {
    let output = Output::open(destination, J::FORMATS, &job.inputs())?;
    job.work(knowledge, output)
}
