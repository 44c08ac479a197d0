//! The formats of an output.

use std::fmt;
use std::path::Path;

use clap::ValueEnum;
use hemalens_table::{Note, Parameter, RowFormat, quoted};

use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Csv,
    Tsv,
    Json,
    Xlsx,
    Parquet,
    #[value(alias = "feather")]
    Arrow,
    Html,
    Hl7,
    Fhir,
}

impl Format {
    pub const ALL: &[Self] = {
        use Format::*;
        &[Table, Csv, Tsv, Json, Xlsx, Parquet, Arrow, Html, Hl7, Fhir]
    };
    pub(crate) const ROWS: &[Self] = Self::ALL.split_at(Self::Html as usize).0;
    pub(crate) const ROWS_AND_HTML: &[Self] = Self::ALL.split_at(Self::Hl7 as usize).0;

    pub fn named(name: &str) -> Result<Self> {
        let unknown = || format!("there is no format {}; choose from {}", quoted(name), listed(Self::ALL));
        Self::from_str(name, true).map_err(|_| Error::invalid(unknown()))
    }

    /// The one asked for, else that of the path's extension, else the `usual` one or the job's first.
    pub(super) fn choose(
        asked: Option<Self>,
        path: Option<&Path>,
        usual: Self,
        offered: &[Self],
    ) -> Result<Self> {
        let format = match (asked, path) {
            (Some(format), _) => format,
            (None, Some(path)) if path.extension().is_some() => Self::of_path(path).ok_or_else(|| {
                let note = Note::new(format!("cannot tell a format from the name {}", path.display()));
                Error::invalid(
                    note.or_else(Parameter::Format.to(format!("choose one of {}", listed(offered)))),
                )
            })?,
            (None, _) if offered.contains(&usual) => usual,
            (None, _) => offered.first().copied().unwrap_or(usual),
        };
        if !offered.contains(&format) {
            return Err(Error::invalid(format!(
                "these results are not written as {format}; choose from {}",
                listed(offered)
            )));
        }
        Ok(format)
    }

    fn of_path(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        match name.rsplit_once('.')? {
            (stem, "json") if stem.ends_with(".fhir") => Some(Self::Fhir),
            (_, "htm") => Some(Self::Html),
            (_, "txt") => Some(Self::Table),
            (_, extension) => Self::from_str(extension, true).ok(),
        }
    }

    pub fn is_text(self) -> bool {
        !matches!(self, Self::Xlsx | Self::Parquet | Self::Arrow)
    }

    pub(super) fn of_file(self) -> Option<RowFormat> {
        match self {
            Self::Csv => Some(RowFormat::Csv),
            Self::Tsv => Some(RowFormat::Tsv),
            Self::Json => Some(RowFormat::Json),
            Self::Xlsx => Some(RowFormat::Xlsx),
            Self::Parquet => Some(RowFormat::Parquet),
            Self::Arrow => Some(RowFormat::Arrow),
            Self::Table | Self::Html | Self::Hl7 | Self::Fhir => None,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

fn listed(formats: &[Format]) -> String {
    formats.iter().map(Format::to_string).collect::<Vec<_>>().join(", ")
}
