use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::Duration;

use anyhow::{Context, Result};
use hemalens_app::options::{Features, Labels, Reading, StudyOptions};
use hemalens_app::{Finished, Study};
use hemalens_study::{Control, Progress};
use hemalens_table::Input;
use indicatif::{ProgressBar, ProgressStyle};

use crate::options::{COHORT, Global, print_built_in};

#[derive(clap::Args)]
#[command(mut_arg("target", |target| target.required(false).required_unless_present("print_recipe")))]
pub struct Args {
    #[arg(help = COHORT, value_name = "COHORT", required_unless_present = "print_recipe")]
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
    #[command(flatten)]
    options: StudyOptions,
    #[command(flatten)]
    features: Features,
    #[command(flatten)]
    labels: Labels,
    #[command(flatten)]
    read: Reading,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    if let Some(name) = &args.print_recipe {
        return print_built_in(name, "-");
    }
    let (file, folder) = args.file.zip(args.output).context("give a cohort and -o")?;
    let study = Study {
        file: Input::path(file),
        cohort: args.labels.and(args.features, args.read.load()?),
        recipe: Some(Input::path(args.recipe)),
        options: StudyOptions { seed: global.seed, ..args.options },
        folder: Some(folder.clone()),
    };
    let study = study.check()?;
    study.account().iter().for_each(|line| global.note(line));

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
    let finished = study.run(&Control { progress: Some(&show), ..Control::default() });
    bar.finish_and_clear();
    print_summary(&finished?, &folder, global);
    Ok(())
}

fn progress_bar() -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{elapsed_precise} {bar:30} {percent:>3}% {msg}")?;
    let bar = ProgressBar::new(1000).with_style(style);
    bar.enable_steady_tick(Duration::from_millis(500));
    Ok(bar)
}

pub fn print_summary(finished: &Finished, folder: &Path, global: &Global) {
    finished.summary.iter().for_each(|line| global.note(line));
    global.note(format!("Report: {}", folder.join("report.html").display()));
    if let Some(model) = &finished.found.model {
        global.note(format!("Model: {}", folder.join(model.file_name()).display()));
    }
}
