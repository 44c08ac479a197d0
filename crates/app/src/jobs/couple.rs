//! A couple's risk per pregnancy.

use hemalens_advise::couples::{self, Couples, Pairing};
use hemalens_lab::{AccountLines, ReadOptions};
use hemalens_table::Input;

use crate::options::{CoupleOptions, ScreenOptions};
use crate::output::Glance;
use crate::{Error, Format, Job, Knowledge, Outcome, Output, Own, Result};

const GLANCE: Glance = Glance {
    columns: &["couple", "condition", "min", "max", "next_step", "doubts"],
    usual: None,
    alarm: None,
    below: Some(("next_step", &[("doubts", "In doubt")])),
};

pub struct Couple {
    pub partners: Partners,
    pub read: ReadOptions,
    pub own: Own,
    pub options: CoupleOptions,
}

pub enum Partners {
    Files(Vec<Input>),
    /// Two genotypes, each as states joined by `+`.
    Stated(String, String),
}

impl Partners {
    /// Two words are genotypes, unless something says that they are files.
    pub fn of(subjects: Vec<Input>, options: &CoupleOptions) -> Result<Self> {
        let is_file = |input: &Input| {
            input.as_path().is_none_or(|path| path.is_file() || path.extension().is_some() || path == "-")
        };
        match &subjects[..] {
            all if options.pair_by.is_some() || all.iter().any(is_file) => Ok(Self::Files(subjects)),
            [first, second] => Ok(Self::Stated(first.name().into(), second.name().into())),
            _ => Err(Error::invalid(
                "give one genotype for each partner, such as beta and untested, or a file",
            )),
        }
    }
}

impl Job for Couple {
    const FORMATS: &'static [Format] = Format::ROWS_AND_HTML;

    fn inputs(&self) -> Vec<&Input> {
        let files = if let Partners::Files(files) = &self.partners { &files[..] } else { &[] };
        files.iter().chain(self.own.inputs()).collect()
    }

    fn reading(&self) -> Option<&ReadOptions> {
        Some(&self.read)
    }

    fn work(self, knowledge: &Knowledge, output: Output<'_>) -> Result<Outcome> {
        let (couples, outcome) = match &self.partners {
            Partners::Files(files) => {
                let screener = knowledge.screener(&self.own, &ScreenOptions::default())?;
                let CoupleOptions { pair_by, genotype } = self.options;
                let (couples, read) =
                    couples::from_file(&screener, files, &self.read, &Pairing { pair_by, genotype })?;
                let outcome = Outcome::default().having_read(read).summed_up(couples.headline());
                (couples, outcome)
            }
            Partners::Stated(first, second) => {
                let couples = Couples::stated(first, second, knowledge.wording(self.own.wording.as_ref())?);
                (couples.map_err(|error| Error::invalid(error.to_string()))?, Outcome::default())
            }
        };
        let account = AccountLines::of_samples(&outcome.read);
        match output.format {
            Some(Format::Html) => output.text(hemalens_report::couple::page(&couples, &account))?,
            _ => output.rows(&couples.schema(), GLANCE, |rows| Ok(couples.write_rows(rows)?))?,
        }
        Ok(outcome.accounting(account, &couples.wording))
    }
}
