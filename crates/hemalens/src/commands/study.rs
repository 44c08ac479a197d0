use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::Duration;

use anyhow::{Context, Result};
use hemalens_lab::Input;
use hemalens_study::{
    CohortOptions, Control, Folder, Outcome, Progress, Recipe, Study, StudyOptions, read_cohort,
};
use indicatif::{ProgressBar, ProgressStyle};

use crate::input::ReadArgs;
use crate::options::Global;

#[derive(clap::Args)]
#[command(mut_arg("target", |target| target.required(false).required_unless_present("print_recipe")))]
pub struct Args {
    /// A table with one row per person or visit: CSV, TSV or a workbook
    #[arg(value_name = "COHORT", required_unless_present = "print_recipe")]
    file: Option<PathBuf>,
    /// The new folder for the report, results, predictions and model
    #[arg(short, long, value_name = "DIR", required_unless_present = "print_recipe")]
    output: Option<PathBuf>,
    /// standard, alpha-stacking, beta-resampling, kernels, thrombophilia, or your own file
    #[arg(long, value_name = "NAME|FILE.toml", default_value = "standard")]
    recipe: PathBuf,
    /// Print a built-in recipe, to edit and pass to --recipe
    #[arg(long, value_name = "NAME", num_args = 0..=1, default_missing_value = "standard")]
    print_recipe: Option<String>,
    /// Try only these of the recipe's models, or any other learners
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    models: Vec<String>,
    /// Outer folds [default: the recipe's]
    #[arg(long, value_name = "N")]
    folds: Option<usize>,
    /// Times to repeat the validation, on new splits [default: the recipe's]
    #[arg(long, value_name = "N")]
    repeats: Option<usize>,
    /// Set the threshold to find this share of cases, such as 0.95 [default: the recipe's, in `standard` at least 0.95]
    #[arg(long, value_name = "SHARE")]
    sensitivity: Option<f64>,
    /// Count tests saved and cases missed at this prevalence, such as 0.05 [default: the cohort's]
    #[arg(long, value_name = "SHARE")]
    prevalence: Option<f64>,
    #[command(flatten)]
    cohort: CohortArgs,
}

/// Which rows count, and as what.
#[derive(clap::Args)]
#[command(next_help_heading = "Cohort")]
pub struct LabelArgs {
    /// The column of labels
    #[arg(long, value_name = "COLUMN", required = true)]
    target: Option<String>,
    /// A label to detect; repeat it for several [default: of two labels, one such as 1, yes or positive, or else the rarer]
    #[arg(long, value_name = "LABEL", allow_negative_numbers = true)]
    positive: Vec<String>,
    /// A label to compare with; rows with any other are then left out [default: all the rest]
    #[arg(long, value_name = "LABEL", allow_negative_numbers = true)]
    negative: Vec<String>,
    /// Keep the rows that share this column's value, such as a family or a site, together
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    #[command(flatten)]
    read: ReadArgs,
}

impl LabelArgs {
    pub fn options(&self) -> CohortOptions {
        CohortOptions {
            target: self.target.clone().unwrap_or_default(),
            positive: self.positive.clone(),
            negative: self.negative.clone(),
            group: self.group.clone(),
            read: self.read.options(),
            ..CohortOptions::default()
        }
    }
}

/// [`LabelArgs`], and which columns count.
#[derive(clap::Args)]
#[command(next_help_heading = "Cohort")]
pub struct CohortArgs {
    /// Use only these columns; an analyte may be named as in hb or mcv, whatever its header
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    features: Vec<String>,
    /// Leave these columns out
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    drop: Vec<String>,
    /// The grades of an ordinal target, lowest first; other labels are separate classes
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', allow_hyphen_values = true)]
    order: Vec<String>,
    #[command(flatten)]
    labels: LabelArgs,
}

impl CohortArgs {
    pub fn options(&self) -> CohortOptions {
        let (features, drop, order) = (self.features.clone(), self.drop.clone(), self.order.clone());
        CohortOptions { features, drop, order, ..self.labels.options() }
    }
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    if let Some(name) = &args.print_recipe {
        return Ok(io::stdout().write_all(Recipe::built_in_text(name)?.as_bytes())?);
    }
    let (file, output) = args.file.zip(args.output).context("give a cohort and -o")?;
    let options = StudyOptions {
        baselines: hemalens_advise::baselines(),
        cohort: args.cohort.options(),
        recipe: Recipe::load(&args.recipe)?,
        models: args.models,
        folds: args.folds,
        repeats: args.repeats,
        seed: global.seed,
        sensitivity: args.sensitivity,
        prevalence: args.prevalence,
    };
    let folder = Folder::open(&output)?;
    let study = Study::new(&read_cohort(&Input::path(file), &options.cohort.read)?, &options)?;
    study.cohort().account().into_iter().for_each(|line| global.note(line));

    let bar =
        if global.quiet || !io::stderr().is_terminal() { ProgressBar::hidden() } else { progress_bar()? };
    let first = Once::new();
    let show = |progress: Progress| {
        if progress.splits_resumed > 0 {
            let (resumed, splits) = (progress.splits_resumed, progress.splits);
            first.call_once(|| {
                bar.suspend(|| global.note(format!("Resuming: {resumed} of {splits} folds are done.")))
            });
        }
        bar.set_position((progress.share * 1000.0) as u64);
        bar.set_message(progress.to_string());
    };
    let outcome = study.run(&Control { progress: Some(&show), ..Control::default() }, Some(&folder));
    bar.finish_and_clear();
    finish(&outcome?, folder, &output, global)
}

fn progress_bar() -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{elapsed_precise} {bar:30} {percent:>3}% {msg}")?;
    let bar = ProgressBar::new(1000).with_style(style);
    bar.enable_steady_tick(Duration::from_millis(500));
    Ok(bar)
}

/// Adds the report to the folder, completes it, and prints the summary.
pub fn finish(outcome: &Outcome, folder: Folder, path: &Path, global: &Global) -> Result<()> {
    let files = hemalens_report::study::files(&outcome.results);
    folder.finish(files.into_iter().map(|file| (file.path, file.text)))?;
    hemalens_report::study::summary(&outcome.results).into_iter().for_each(|line| global.note(line));
    global.note(format!("Report: {}", path.join("report.html").display()));
    if let Some(model) = &outcome.model {
        global.note(format!("Model: {}", path.join(model.file_name()).display()));
    }
    Ok(())
}
