//! The flags that say how to read laboratory files.

use std::path::PathBuf;

use hemalens_lab::{DateOrder, FileSummary, Input, ReadOptions, Sex, parse};

use crate::options::Global;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadArgs {
    /// Read a field from this column, as in hb="Hgb 1"; with no name, do not read the field
    #[arg(long, value_name = "FIELD=NAME", value_parser = pair)]
    column: Vec<(String, String)>,
    /// The unit that an analyte is written in, as in hb=g/L
    #[arg(long, value_name = "ANALYTE=UNIT", value_parser = pair)]
    unit: Vec<(String, String)>,
    /// The sheet of a workbook [default: the one that holds results]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// How to read a date such as 02/03/2026: day-first or month-first
    #[arg(long, value_name = "ORDER", value_parser = date_order)]
    dates: Option<DateOrder>,
    /// What the codes for sex mean, as in 0=female,1=male
    #[arg(long, value_name = "CODE=SEX", value_delimiter = ',', value_parser = sex_code)]
    sex_codes: Vec<(String, Sex)>,
}

impl ReadArgs {
    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            columns: self.column.iter().cloned().collect(),
            units: self.unit.iter().cloned().collect(),
            sheet: self.sheet.clone(),
            dates: self.dates,
            sex_codes: self.sex_codes.iter().cloned().collect(),
            ..ReadOptions::default()
        }
    }
}

/// [`ReadArgs`], for commands that give one row per sample.
#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct SampleArgs {
    #[command(flatten)]
    read: ReadArgs,
    /// Copy this column of the input to the output, such as a name or a ward
    #[arg(long, value_name = "NAME")]
    keep: Vec<String>,
}

impl SampleArgs {
    pub fn options(&self) -> ReadOptions {
        ReadOptions { keep: self.keep.clone(), ..self.read.options() }
    }
}

pub fn inputs(paths: &[PathBuf]) -> Vec<Input> {
    paths.iter().map(Input::path).collect()
}

/// Prints what was inferred or skipped, and, even with `--quiet`, what was damaged.
pub fn print_notes(files: &[FileSummary], global: &Global) {
    for file in files {
        file.notes.iter().for_each(|note| global.note(crate::flags::worded(&note.within(&file.name))));
        file.problems.iter().for_each(|problem| crate::terminal::tell(format!("{}: {problem}", file.name)));
    }
}

pub fn pair(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().to_owned(), value.trim().to_owned()))
}

fn date_order(text: &str) -> Result<DateOrder, &'static str> {
    match text.to_lowercase().as_str() {
        "day-first" | "dmy" => Ok(DateOrder::DayFirst),
        "month-first" | "mdy" => Ok(DateOrder::MonthFirst),
        _ => Err("choose day-first or month-first"),
    }
}

fn sex_code(text: &str) -> Result<(String, Sex), String> {
    let (code, sex) = pair(text)?;
    Ok((code, parse::sex(&sex).ok_or("the sex must be female or male")?))
}
