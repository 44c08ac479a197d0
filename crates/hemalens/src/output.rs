//! Where a command's results go, and in which format.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use hemalens_table::{FileWriter, RowFormat, RowWriter, Schema, WholeFile};

use crate::terminal::TerminalTable;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Csv,
    Tsv,
    Json,
    Xlsx,
    Parquet,
    Arrow,
    Html,
    Hl7,
    Fhir,
}

impl Format {
    /// The formats of every command that gives rows.
    pub const ROWS: &[Self] =
        &[Self::Table, Self::Csv, Self::Tsv, Self::Json, Self::Xlsx, Self::Parquet, Self::Arrow];
    pub const ROWS_AND_HTML: &[Self] =
        &[Self::Table, Self::Csv, Self::Tsv, Self::Json, Self::Xlsx, Self::Parquet, Self::Arrow, Self::Html];

    fn of_path(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        match name.rsplit_once('.')? {
            (stem, "json") if stem.ends_with(".fhir") => Some(Self::Fhir),
            (_, "htm") => Some(Self::Html),
            (_, "txt") => Some(Self::Table),
            (_, extension) => Self::from_str(extension, true).ok(),
        }
    }

    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// Write to this file, in the format of its extension [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The format, whatever the extension [default: a table on a terminal, CSV in a pipe]
    #[arg(long, ignore_case = true)]
    pub format: Option<Format>,
}

impl OutputArgs {
    /// Checks the choice before any work starts. `inputs` are all the files that the command reads.
    pub fn open<P: AsRef<Path>>(
        &self,
        inputs: impl IntoIterator<Item = P>,
        offered: &[Format],
    ) -> Result<Output> {
        let path = self.output.as_deref().filter(|path| *path != Path::new("-"));
        let names = offered.iter().map(|format| format.name()).collect::<Vec<_>>().join(", ");
        let on_terminal = path.is_none() && io::stdout().is_terminal();
        let usual = if on_terminal { Format::Table } else { Format::Csv };
        let format = match (self.format, path) {
            (Some(format), _) => format,
            (None, Some(path)) if path.extension().is_some() => Format::of_path(path).with_context(|| {
                format!(
                    "cannot tell a format from the name {}; add --format with one of {names}",
                    path.display()
                )
            })?,
            (None, _) if offered.contains(&usual) => usual,
            (None, _) => offered.first().copied().unwrap_or(usual),
        };
        ensure!(
            offered.contains(&format),
            "this command does not write {}; choose from {names}",
            format.name()
        );
        ensure!(!(on_terminal && format == Format::Xlsx), "a workbook needs a file: add -o NAME.xlsx");

        let Some(path) = path else { return Ok(Output { format, file: None }) };
        if path.is_file() && inputs.into_iter().any(|input| is_read_from(path, input.as_ref())) {
            bail!("{} is an input of this command; choose another name for the output", path.display());
        }
        let file = WholeFile::create(path).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Output { format, file: Some((path.to_owned(), file)) })
    }
}

fn is_read_from(output: &Path, input: &Path) -> bool {
    let input = if input == Path::new("-") {
        same_file::Handle::stdin()
    } else {
        same_file::Handle::from_path(input)
    };
    input.is_ok_and(|input| same_file::Handle::from_path(output).is_ok_and(|output| output == input))
}

pub struct Output {
    pub format: Format,
    file: Option<(PathBuf, WholeFile)>,
}

impl Output {
    /// Runs `write`, and keeps the file only if it succeeds.
    pub fn write<T>(self, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
        let Some((path, mut file)) = self.file else {
            let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
            let done = write(&mut out)?;
            out.flush()?;
            return Ok(done);
        };
        let unwritten = || format!("{} was not written", path.display());
        let done = write(&mut file).with_context(unwritten)?;
        file.commit().with_context(unwritten)?;
        Ok(done)
    }

    pub fn text(self, text: &str) -> Result<()> {
        self.write(|out| Ok(out.write_all(text.as_bytes())?))
    }

    /// Writes the rows that `fill` gives. A terminal table shows only the columns named in `brief`, or all
    /// if it is empty.
    pub fn rows<T>(
        self,
        columns: &Schema,
        brief: &[&str],
        fill: impl FnOnce(&mut dyn RowWriter) -> Result<T>,
    ) -> Result<T> {
        let on_terminal = self.file.is_none() && io::stdout().is_terminal();
        let format = match self.format {
            Format::Table => {
                return self.write(|out| {
                    let mut table = TerminalTable::new(out, columns, brief, on_terminal);
                    let done = fill(&mut table)?;
                    table.finish()?;
                    Ok(done)
                });
            }
            Format::Csv => RowFormat::Csv,
            Format::Tsv => RowFormat::Tsv,
            Format::Json => RowFormat::Json,
            Format::Parquet => RowFormat::Parquet,
            Format::Arrow => RowFormat::Arrow,
            Format::Xlsx => RowFormat::Xlsx,
            other => bail!("these rows cannot be written as {}", other.name()),
        };
        self.write(|out| {
            let mut sheet = FileWriter::new(out, format, columns)?;
            let done = fill(&mut sheet)?;
            sheet.finish()?;
            Ok(done)
        })
    }
}
