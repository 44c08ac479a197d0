use std::path::PathBuf;

use anyhow::{Result, ensure};
use hemalens_clinic::simulate::{Kind, MOST_WRONG_SHARE, PAPER_WRONG_SHARE, Simulation};

use crate::options::Global;
use crate::output::{Format, OutputArgs};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Cohort {
    /// Alpha carriers with one or two deleted genes; the label is `label`
    Alpha,
    /// Beta carriers and non-carriers; the label is `label`
    Beta,
    /// Thrombophilia work-ups; the labels are `diagnosis` and `treatment`
    Thrombophilia,
}

#[derive(clap::Args)]
pub struct Args {
    cohort: Cohort,
    /// How many people [default: as in the paper]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    rows: Option<u64>,
    /// Thrombophilia: the share of diagnoses that are recorded wrongly [default: the paper's 36 in 496]
    #[arg(long, value_name = "SHARE")]
    wrong: Option<f64>,
    /// Thrombophilia: write each patient's true diagnosis to this file
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    ensure!(
        args.cohort == Cohort::Thrombophilia || (args.wrong.is_none() && args.truth.is_none()),
        "--wrong and --truth are for `simulate thrombophilia`: the other cohorts' labels are all true"
    );
    let wrong_share = args.wrong.unwrap_or(PAPER_WRONG_SHARE);
    ensure!(
        (0.0..=MOST_WRONG_SHARE).contains(&wrong_share),
        "--wrong is {wrong_share}; give a fraction from 0 to {MOST_WRONG_SHARE}"
    );
    let kind = match args.cohort {
        Cohort::Alpha => Kind::Alpha,
        Cohort::Beta => Kind::Beta,
        Cohort::Thrombophilia => Kind::Thrombophilia { wrong_share },
    };
    let rows = args.rows.unwrap_or(kind.paper_rows());
    let simulation = Simulation { kind, rows, seed: global.seed.unwrap_or(0) };

    let no_inputs: [PathBuf; 0] = [];
    let cohort = args.output.open(&no_inputs, Format::ROWS)?;
    if let (Some(path), Some(columns)) = (args.truth, kind.truth_schema()) {
        let cohort_path = args.output.output.as_deref().unwrap_or("-".as_ref());
        ensure!(
            std::path::absolute(&path)? != std::path::absolute(cohort_path)?,
            "--truth needs a file of its own, apart from the cohort"
        );
        let truth = OutputArgs { output: Some(path), format: None }.open(&no_inputs, Format::ROWS)?;
        truth.rows(&columns, &[], |out| Ok(simulation.write_truth(out)?))?;
    }
    cohort.rows(&kind.schema(), &[], |out| Ok(simulation.write(out)?))
}
