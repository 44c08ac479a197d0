use std::path::PathBuf;

use anyhow::Result;
use hemalens_advise::thrombophilia::Adviser;
use hemalens_clinic::thrombophilia::{Rules, Template};
use hemalens_study::ModelFile;

use crate::input::{self, ReadArgs};
use crate::options::{Global, parse_file};
use crate::output::{Format, OutputArgs};

const ON_TERMINAL: &[&str] =
    &["id", "finding", "sydney", "acr_eular", "hereditary_grade", "next_step", "conflicts"];

#[derive(clap::Args)]
pub struct Args {
    /// Tables or workbooks, with a row for each patient and day of sampling; - is standard input
    #[arg(value_name = "FILE", required_unless_present_any = ["template", "print_rules"])]
    files: Vec<PathBuf>,
    /// Your laboratory's own limits and assays
    #[arg(long, value_name = "FILE.toml")]
    rules: Option<PathBuf>,
    /// Your center's own model of diagnosis or treatment, from `study --recipe thrombophilia`; repeatable
    #[arg(long, value_name = "MODEL.json")]
    model: Vec<PathBuf>,
    /// Write a blank work-up sheet, with its columns explained
    #[arg(long, conflicts_with_all = ["files", "print_rules"])]
    template: bool,
    /// Print the built-in rules file, to edit and pass to --rules
    #[arg(long, conflicts_with_all = ["files", "output"])]
    print_rules: bool,
    #[command(flatten)]
    read: ReadArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args, global: &Global) -> Result<()> {
    let offered = if args.template { Format::ROWS } else { Format::ROWS_AND_HTML };
    let output = args.output.open(args.files.iter().chain(&args.rules).chain(&args.model), offered)?;
    if args.print_rules {
        return output.text(Rules::BUILT_IN);
    }
    if args.template {
        return output.rows(&Template::schema(), &[], |rows| Ok(Template::write(rows)?));
    }
    let rules = parse_file(args.rules.as_deref(), |text| Ok(Rules::from_toml(text)?))?;
    let models = args.model.iter().map(|path| ModelFile::load(path)).collect::<Result<_, _>>()?;
    let adviser = Adviser::new(rules, models, Default::default());
    let advised = adviser.advise(&input::inputs(&args.files), &args.read.options())?;
    advised.notes.iter().for_each(|note| global.note(crate::flags::worded(note)));

    let tally = if output.format == Format::Html {
        let (page, tally) = hemalens_report::thrombophilia::page(&advised);
        output.write(|out| Ok(write!(out, "{page}")?))?;
        tally
    } else {
        let columns = advised.schema();
        let is_brief = |name: &&str| ON_TERMINAL.contains(name) || name.starts_with("predicted_");
        let brief: Vec<&str> = columns.names().filter(is_brief).collect();
        output.rows(&columns, &brief, |rows| Ok(advised.write_rows(rows)?))?
    };
    global.note(tally);
    Ok(())
}
