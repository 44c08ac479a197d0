use std::path::PathBuf;

use hemalens_app::Describe;
use hemalens_app::options::{Features, Labels, Reading};
use hemalens_table::Input;

use crate::options::{COHORT, Global, OutputArgs};

#[derive(clap::Args)]
#[command(mut_arg("format", |format| {
    format.help("html or json, whatever the extension [default: html]").hide_possible_values(true)
}))]
pub struct Args {
    #[arg(help = COHORT, value_name = "COHORT")]
    file: PathBuf,
    #[command(flatten)]
    features: Features,
    #[command(flatten)]
    labels: Labels,
    #[command(flatten)]
    read: Reading,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(Args { file, features, labels, read, output }: Args, global: &Global) -> anyhow::Result<()> {
    output.run(
        Describe { file: Input::path(file), cohort: labels.and(features, read.load()?), with_files: false },
        global,
    )
}
