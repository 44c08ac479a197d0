use std::path::PathBuf;

use anyhow::{Result, bail};
use hemalens_advise::couples::{self, Couples, Pairing};
use hemalens_advise::screening::Screener;

use super::screen::KnowledgeArgs;
use crate::input::{self, ReadArgs};
use crate::options::Global;
use crate::output::{Format, OutputArgs};

const ON_TERMINAL: &[&str] = &["couple", "condition", "min", "max", "next_step"];

#[derive(clap::Args)]
#[command(
    override_usage = "hemalens couple [OPTIONS] <FIRST> <SECOND>\n       hemalens couple [OPTIONS] <FILE>... --pair-by <COLUMN>",
    after_help = format!("States, joined by +: {}", hemalens_clinic::couple::STATES.map(|state| state.key).join(", "))
)]
pub struct Args {
    /// Two genotypes, as in `beta hb-e+alpha0`, or files of blood results
    #[arg(required = true, value_name = "GENOTYPE|FILE")]
    subjects: Vec<PathBuf>,
    /// The column whose value partners share, or that holds the partner's id [default: couple, couple_id or partner_id]
    #[arg(long, value_name = "COLUMN")]
    pair_by: Option<String>,
    /// The column of DNA results, written as states [default: genotype or dna, if there is one]
    #[arg(long, value_name = "COLUMN")]
    genotype: Option<String>,
    #[command(flatten)]
    knowledge: KnowledgeArgs,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let output =
        args.output.open(args.subjects.iter().chain(args.knowledge.paths()), Format::ROWS_AND_HTML)?;
    let is_file = |path: &PathBuf| path.is_file() || path.extension().is_some() || path.as_os_str() == "-";
    let couples = match &args.subjects[..] {
        files if args.pair_by.is_some() || files.iter().any(is_file) => {
            let screener = Screener::new(args.knowledge.settings()?)?;
            let pairing = Pairing { pair_by: args.pair_by, genotype: args.genotype };
            let (couples, files) =
                couples::from_file(&screener, &input::inputs(files), &args.read.options(), &pairing)?;
            input::print_notes(&files, global);
            global.note(couples.headline());
            couples
        }
        [first, second] => {
            Couples::stated(&first.to_string_lossy(), &second.to_string_lossy(), Default::default())?
        }
        _ => bail!("give one genotype for each partner, as in `hemalens couple beta untested`, or a file"),
    };
    match output.format {
        Format::Html => output.text(&hemalens_report::couple::page(&couples).to_string()),
        _ => output.rows(&couples.schema(), ON_TERMINAL, |rows| Ok(couples.write_rows(rows)?)),
    }
}
