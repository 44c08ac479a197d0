//! Carrier screening: the rules of `clinic` and a model's score, for each sample.

mod capacity;
mod messages;
mod rows;
mod scorer;
mod tally;

use std::borrow::Cow;

use hemalens_clinic::screening::{Assessment, Rules, two_gene_chance};
use hemalens_lab::{Analyte, AnalyteSet, Batch, Input, ReadOptions, Reader, Sample, parse, quoted};
use hemalens_study::ModelFile;
use hemalens_table::map_in_order;
use hemalens_wording::Wording;

pub use scorer::{Driver, built_in_model};
pub use tally::Tally;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] hemalens_lab::Error),
    #[error(transparent)]
    Model(#[from] hemalens_study::Error),
    #[error("cannot write the results")]
    Write(#[from] std::io::Error),
}

pub type Result<T> = std::result::Result<T, Error>;

/// Each default is the built-in one.
#[derive(Clone, Default)]
pub struct Settings {
    pub rules: Option<Rules>,
    pub model: Option<ModelFile>,
    pub wording: Wording,
    /// The share of carriers among those screened. It changes the probability shown, not who is referred.
    pub prevalence: Option<f64>,
    /// Whether rows include the published formulas.
    pub formulas: bool,
    /// How many referrals can be tested now.
    pub capacity: Option<usize>,
}

pub struct Screener {
    rules: Cow<'static, Rules>,
    model: Cow<'static, ModelFile>,
    wording: Wording,
    formulas: bool,
    capacity: Option<usize>,
}

/// One sample's result.
#[derive(Clone, Debug, PartialEq)]
pub struct Screening {
    pub assessment: Assessment,
    /// The chance of thalassemia trait, given the count.
    pub p_trait: Option<f64>,
    pub p_alpha_two_gene: Option<f64>,
    /// Given a capacity, whether this referral is among those to test first.
    pub test_first: Option<bool>,
    outside_training: AnalyteSet,
    simulated_model: bool,
}

/// Samples with their results, for outputs that need them all at once.
pub struct Screened {
    pub people: Vec<(Sample, Screening)>,
    pub tally: Tally,
}

impl Screener {
    pub fn new(settings: Settings) -> Result<Self> {
        Ok(Self {
            rules: settings.rules.map_or_else(|| Cow::Borrowed(Rules::built_in()), Cow::Owned),
            model: scorer::checked_model(settings.model, settings.prevalence)?,
            wording: settings.wording,
            formulas: settings.formulas,
            capacity: settings.capacity,
        })
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn wording(&self) -> &Wording {
        &self.wording
    }

    /// Opens the inputs, with any columns that the model needs beside the blood results.
    pub fn read(&self, inputs: &[Input], options: &ReadOptions) -> Result<Reader> {
        let needed = self.model.kept_columns();
        let keep_if_present = [&options.keep_if_present[..], &needed].concat();
        let reader = hemalens_lab::read(inputs, &ReadOptions { keep_if_present, ..options.clone() })?;
        match needed.iter().find(|name| !has_column(&reader, name)) {
            Some(name) => {
                Err(hemalens_lab::Error::invalid(format!("the model needs a column {}", quoted(name))).into())
            }
            None => Ok(reader),
        }
    }

    pub fn screen_all(&self, reader: &mut Reader) -> Result<Screened> {
        let mut people = Vec::new();
        let tally = self.in_order(reader, |sample, screening| {
            people.push((sample, screening));
            Ok(())
        })?;
        Ok(Screened { people, tally })
    }

    /// Gives `take` each result in turn: as it comes, or, with a capacity, once all have been ranked.
    fn in_order(
        &self,
        reader: &mut Reader,
        mut take: impl FnMut(Sample, Screening) -> Result<()>,
    ) -> Result<Tally> {
        let (mut tally, mut waiting) = (Tally::default(), Vec::new());
        let screen = |batch: Batch| {
            let mut part = Vec::with_capacity(batch.sample_count());
            self.each(&batch, |sample, screening| part.push((sample.clone(), screening.clone())))
                .map(|()| part)
        };
        map_in_order(reader.map(|batch| Ok(batch?)), screen, |part| -> Result<()> {
            for (sample, screening) in part? {
                tally.count(&sample, &screening);
                match self.capacity {
                    Some(_) => waiting.push((sample, screening)),
                    None => take(sample, screening)?,
                }
            }
            Ok(())
        })?;
        tally.queue = self.capacity.map(|capacity| capacity::mark(&mut waiting, capacity));
        waiting.into_iter().try_for_each(|(sample, screening)| take(sample, screening))?;
        Ok(tally)
    }

    fn each(&self, batch: &Batch, mut take: impl FnMut(&Sample, &Screening)) -> Result<()> {
        batch.for_each_slice(|samples| {
            for (sample, score) in samples.iter().zip(self.scores(samples)?) {
                let assessment = self.rules.assess(sample, score.is_some_and(|score| score.over_threshold));
                // The score of an infant's, a donor's or a control's cells says nothing of a person's genes.
                let score = score.filter(|_| assessment.finding.is_some() && !assessment.is_masked());
                let screening = Screening {
                    p_trait: score.map(|score| score.probability),
                    p_alpha_two_gene: two_gene_chance(sample, &assessment),
                    test_first: None,
                    outside_training: score.map(|score| score.outside_training).unwrap_or_default(),
                    simulated_model: score.is_some() && self.model.card.simulated,
                    assessment,
                };
                take(sample, &screening);
            }
            Ok(())
        })
    }
}

pub(crate) fn has_column(reader: &Reader, name: &str) -> bool {
    let mut columns = reader.files().iter().flat_map(|file| &file.columns);
    columns.any(|column| parse::name_key(&column.header) == parse::name_key(name))
}

impl Screening {
    pub fn has_warnings(&self, sample: &Sample) -> bool {
        let mut any = false;
        self.for_each_warning(sample, |_| any = true);
        any
    }

    /// Calls `take` with each warning: the reader's, the rules' and the model's.
    pub fn for_each_warning(&self, sample: &Sample, mut take: impl FnMut(&dyn std::fmt::Display)) {
        sample.warnings.iter().for_each(|warning| take(warning));
        self.assessment.cautions.iter().for_each(|caution| take(caution));
        if !self.outside_training.is_empty() {
            let names: Vec<&str> = self.outside_training.iter().map(Analyte::label).collect();
            take(&format_args!("{} outside the model's training range", names.join(", ")));
        }
        if self.simulated_model {
            take(&"The model was trained on simulated rows: p_trait says nothing about a patient");
        }
    }
}
