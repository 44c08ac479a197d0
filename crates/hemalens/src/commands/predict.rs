use std::path::{Path, PathBuf};

use anyhow::Result;
use hemalens_advise::screening::built_in_model;
use hemalens_lab::Input;
use hemalens_study::{Explainer, ModelFile, PredictOptions, Prediction};

use crate::input::ReadArgs;
use crate::options::Global;
use crate::output::{Format, OutputArgs};

#[derive(clap::Args)]
pub struct Args {
    /// A study's model.json, or `builtin` for the built-in carrier model
    model: PathBuf,
    /// Tables with the model's columns, or any laboratory files; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Add what each feature contributes to each row's probability
    #[arg(long, value_name = "shap|lime")]
    explain: Option<Explainer>,
    /// Give probabilities for this prevalence, such as 0.05 [default: the training cohort's]
    #[arg(long, value_name = "SHARE")]
    prevalence: Option<f64>,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let output = args.output.open(args.files.iter().chain([&args.model]), Format::ROWS)?;
    let mut model = load(&args.model)?;
    if let Some(prevalence) = args.prevalence {
        model = model.at_prevalence(prevalence)?;
    }
    let inputs: Vec<Input> = args.files.iter().map(Input::path).collect();
    let options =
        PredictOptions { read: args.read.options(), explain: args.explain, seed: global.seed.unwrap_or(0) };
    let prediction = Prediction::open(&model, &inputs, &options)?;
    prediction.notes.iter().for_each(|note| global.note(crate::flags::worded(note)));

    let columns = prediction.schema();
    let is_detail = |column: &&str| column.starts_with("shap_") || column.starts_with("lime_");
    let brief: Vec<&str> = columns.names().filter(|column| !is_detail(column)).collect();
    let tally = output.rows(&columns, &brief, |writer| Ok(prediction.write(writer)?))?;
    tally.problems.iter().for_each(crate::terminal::tell);
    global.note(format!(
        "Rows scored: {} of {}. With warnings: {}.",
        tally.scored, tally.rows, tally.with_warnings
    ));
    Ok(())
}

/// A model file, or the built-in model.
pub fn load(model: &Path) -> Result<ModelFile> {
    Ok(if model == Path::new("builtin") { built_in_model().clone() } else { ModelFile::load(model)? })
}
