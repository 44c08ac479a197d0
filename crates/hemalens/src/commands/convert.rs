use std::path::PathBuf;

use hemalens_app::Convert;
use hemalens_app::options::{Kept, Reading};

use crate::options::{Global, LABORATORY_FILES, OutputArgs, WordingArgs, inputs};

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = LABORATORY_FILES, value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    wording: WordingArgs,
    #[command(flatten)]
    read: Reading,
    #[command(flatten)]
    kept: Kept,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let wording = args.wording.and(None, None).wording;
    args.output.run(Convert { files: inputs(args.files), read: args.kept.and(args.read), wording }, global)
}
