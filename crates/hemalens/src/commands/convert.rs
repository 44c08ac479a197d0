//! `hemalens convert`: the samples as read.

use std::path::PathBuf;

use hemalens_lab::FileSummary;
use hemalens_table::{Block, Cells, Kind, Schema, write_in_order};

use crate::input::{SampleArgs, inputs, print_notes};
use crate::options::Global;
use crate::output::{Format, OutputArgs};

const BRIEF: &[&str] = &[
    "id",
    "sex",
    "age_years",
    "rbc",
    "hb",
    "hct",
    "mcv",
    "mch",
    "mchc",
    "rdw_cv",
    "hba2",
    "hbf",
    "ferritin",
    "warnings",
];

#[derive(clap::Args)]
pub struct Args {
    /// Tables, workbooks, or HL7, ASTM or FHIR files; - is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    reading: SampleArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let output = args.output.open(&args.files, Format::ROWS)?;
    let mut reader = hemalens_lab::read(&inputs(&args.files), &args.reading.options())?;
    let columns = reader.columns().clone();
    let names = columns.schema(Schema::default().with(Kind::Prose, ["warnings"]));
    let (mut count, mut warned) = (0, 0);
    output.rows(&names, BRIEF, |writer| {
        let fill = |batch: hemalens_lab::Batch, block: &mut Block| {
            let mut warned = 0;
            block.reserve(batch.sample_count());
            batch.for_each(|sample| {
                columns.put(sample, block);
                block.put(sample.warnings.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "));
                warned += usize::from(!sample.warnings.is_empty());
            });
            anyhow::Ok((batch.sample_count(), warned))
        };
        write_in_order(reader.by_ref().map(|batch| Ok(batch?)), writer, fill, |(samples, with_warnings)| {
            (count, warned) = (count + samples, warned + with_warnings);
        })
    })?;
    reader.files().iter().filter_map(columns_read).for_each(|line| global.note(line));
    print_notes(reader.files(), global);
    global.note(format!("Samples read: {count}; with warnings: {warned}."));
    Ok(())
}

/// Which columns were taken for what, where their names do not say so already.
fn columns_read(file: &FileSummary) -> Option<String> {
    let renamed = file.columns.iter().filter_map(|column| {
        let field = column.field.filter(|field| !field.eq_ignore_ascii_case(&column.header))?;
        Some(format!("{} as {field}", hemalens_lab::quoted(&column.header)))
    });
    let renamed: Vec<_> = renamed.collect();
    (!renamed.is_empty()).then(|| format!("{}: read {}", file.name, renamed.join(", ")))
}
