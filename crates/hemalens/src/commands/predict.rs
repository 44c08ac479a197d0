use std::path::PathBuf;

use hemalens_app::Predict;
use hemalens_app::options::{PredictOptions, Reading};

use crate::options::{Global, LABORATORY_FILES, MODEL, OutputArgs, inputs, model};

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = MODEL)]
    model: PathBuf,
    #[arg(help = LABORATORY_FILES, value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    options: PredictOptions,
    #[command(flatten)]
    read: Reading,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let (model, files) = (model(args.model), inputs(args.files));
    let options = PredictOptions { seed: global.seed, ..args.options };
    args.output.run(Predict { model, files, read: args.read.load()?, options }, global)
}
