use std::path::PathBuf;

use anyhow::Result;
use hemalens_lab::Input;
use hemalens_study::{Folder, ValidateOptions, read_cohort, validate};

use super::study::{LabelArgs, finish};
use crate::options::Global;

#[derive(clap::Args)]
pub struct Args {
    /// A study's model.json, or `builtin` for the built-in carrier model
    model: PathBuf,
    /// A table with the model's columns and the true labels
    #[arg(value_name = "COHORT")]
    file: PathBuf,
    /// The new folder for the report, results and predictions
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Also save a copy of the model whose probabilities fit this cohort
    #[arg(long)]
    recalibrate: bool,
    /// Count tests saved and cases missed at this prevalence, such as 0.05 [default: the cohort's]
    #[arg(long, value_name = "SHARE")]
    prevalence: Option<f64>,
    #[command(flatten)]
    labels: LabelArgs,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let model = super::predict::load(&args.model)?;
    let options = ValidateOptions {
        baselines: hemalens_advise::baselines(),
        cohort: args.labels.options(),
        recalibrate: args.recalibrate,
        prevalence: args.prevalence,
        seed: global.seed.unwrap_or(0),
    };
    let folder = Folder::open(&args.output)?;
    let outcome = validate(&model, &read_cohort(&Input::path(args.file), &options.cohort.read)?, &options)?;
    outcome.cohort.account().into_iter().for_each(|line| global.note(line));
    outcome.write(&folder)?;
    finish(&outcome, folder, &args.output, global)
}
