use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use hemalens_advise::screening::{Screener, Settings};
use hemalens_clinic::screening::Rules;
use hemalens_lab::{MessageFormat, Reader, Sample};
use hemalens_study::ModelFile;

use crate::input::{self, SampleArgs};
use crate::options::{Global, parse_file};
use crate::output::{Format, OutputArgs};

const ON_TERMINAL: &[&str] = &[
    "id",
    "mcv",
    "hba2",
    "p_trait",
    "status",
    "finding",
    "refer",
    "urgency",
    "test_first",
    "next_step",
    "warnings",
];

#[derive(clap::Args)]
pub struct Args {
    /// Tables, workbooks, or HL7, ASTM or FHIR files; - is standard input
    #[arg(value_name = "FILE", required_unless_present_any = ["value", "print_rules"])]
    files: Vec<PathBuf>,
    /// One person's value, in place of a file, as in --value hb=11.2 --value mcv=64
    #[arg(long, value_name = "FIELD=VALUE", value_parser = input::pair, conflicts_with = "files")]
    value: Vec<(String, String)>,
    #[command(flatten)]
    knowledge: KnowledgeArgs,
    /// The share of carriers among those screened, as 0.03 or 3%; changes p_trait, not who is referred
    #[arg(long, value_name = "SHARE", value_parser = share)]
    prevalence: Option<f64>,
    /// Mark the N referrals to test first; the others stay referred
    #[arg(long, value_name = "N")]
    capacity: Option<usize>,
    /// Add the published formulas, such as Mentzer's
    #[arg(long)]
    formulas: bool,
    /// Print the built-in rules file, to edit and pass to --rules
    #[arg(long, conflicts_with_all = ["files", "value", "output"])]
    print_rules: bool,
    #[command(flatten)]
    read: SampleArgs,
    #[command(flatten)]
    output: OutputArgs,
}

/// The flags that replace the built-in rules and model.
#[derive(clap::Args)]
pub struct KnowledgeArgs {
    /// Your laboratory's own screening rules
    #[arg(long, value_name = "FILE.toml")]
    rules: Option<PathBuf>,
    /// Your laboratory's own model, from `study`, `validate` or `federate`
    #[arg(long, value_name = "MODEL.json")]
    model: Option<PathBuf>,
}

impl KnowledgeArgs {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.rules.iter().chain(&self.model)
    }

    pub fn settings(&self) -> Result<Settings> {
        let rules = parse_file(self.rules.as_deref(), |text| Ok(Rules::from_toml(text)?))?;
        let model = self.model.as_deref().map(ModelFile::load);
        Ok(Settings { rules, model: model.transpose()?, ..Settings::default() })
    }
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let output =
        args.output.open(args.files.iter().chain(args.knowledge.paths()), Format::value_variants())?;
    if args.print_rules {
        return output.text(Rules::BUILT_IN);
    }
    let Args { prevalence, capacity, formulas, .. } = args;
    let screener = Screener::new(Settings { prevalence, capacity, formulas, ..args.knowledge.settings()? })?;
    let options = args.read.options();
    let mut reader = if args.value.is_empty() {
        screener.read(&input::inputs(&args.files), &options)?
    } else {
        Reader::of(vec![Sample::from_pairs(&args.value, &options)?])
    };

    let tally = match output.format {
        Format::Html => {
            let screened = screener.explain(screener.screen_all(&mut reader)?)?;
            output.text(&hemalens_report::person::page(&screened).to_string())?;
            screened.tally
        }
        Format::Hl7 => {
            output.write(|out| Ok(screener.write_messages(&mut reader, MessageFormat::Hl7, out)?))?
        }
        Format::Fhir => {
            output.write(|out| Ok(screener.write_messages(&mut reader, MessageFormat::Fhir, out)?))?
        }
        _ => {
            let brief = if formulas { &[] } else { ON_TERMINAL };
            output
                .rows(&screener.schema(&reader), brief, |rows| Ok(screener.write_rows(&mut reader, rows)?))?
        }
    };
    input::print_notes(reader.files(), global);
    global.note(tally);
    Ok(())
}

fn share(text: &str) -> Result<f64, std::num::ParseFloatError> {
    match text.strip_suffix('%') {
        Some(percent) => Ok(percent.trim().parse::<f64>()? / 100.0),
        None => text.parse(),
    }
}
