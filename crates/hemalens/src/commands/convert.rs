use std::path::PathBuf;

use hemalens_app::Convert;
use hemalens_app::options::{Kept, Reading, SurveyOptions};

use crate::options::{
    Global, LABORATORY_FILES, OutputArgs, PRINT_PROFILE, WordingArgs, inputs, print_profile,
};

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = LABORATORY_FILES, value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    wording: WordingArgs,
    #[arg(long, help = PRINT_PROFILE, conflicts_with_all = ["output", "format"])]
    print_profile: bool,
    #[command(flatten)]
    read: Reading,
    #[command(flatten)]
    kept: Kept,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let (files, read) = (inputs(args.files), args.kept.and(args.read.load()?));
    if args.print_profile {
        return print_profile(files, read, SurveyOptions::default());
    }
    let wording = args.wording.and(None, None).wording;
    args.output.run(Convert { files, read, wording }, global)
}
