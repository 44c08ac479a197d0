//! Results as rows: the sample's columns, then these.

use std::fmt::{Display, Write};

use hemalens_clinic::screening::{Anemia, Finding, Formula, Iron, Reason, Urgency};
use hemalens_lab::{Batch, Reader, Sample};
use hemalens_table::{Block, Cells, Kind, RowWriter, Schema, rounded, write_in_order};

use super::{Result, Screened, Screener, Screening, Tally};

/// The key of each column that screening adds, and its name for people.
pub(super) const COLUMNS: [(&str, &str, Kind); 12] = [
    ("status", "Screening status", Kind::Text),
    ("finding", "Thalassemia screening finding", Kind::Text),
    ("refer", "Refer", Kind::Flag),
    ("urgency", "Urgency", Kind::Text),
    ("test_partner", "Test the partner", Kind::Flag),
    ("next_step", "Next step", Kind::Prose),
    ("p_trait", "Probability of thalassemia trait", Kind::Number),
    ("p_alpha_two_gene", "Probability of two deleted alpha genes, if an alpha carrier", Kind::Number),
    ("anemia", "Anemia", Kind::Text),
    ("iron", "Iron", Kind::Text),
    ("reasons", "Reasons", Kind::Prose),
    ("warnings", "Warnings", Kind::Prose),
];

impl Screener {
    /// The header of the rows that [`Self::write_rows`] gives for this reader.
    pub fn schema(&self, reader: &Reader) -> Schema {
        reader.columns().schema(self.added_columns().map(|(key, _, kind)| (key, kind)).collect())
    }

    pub(super) fn added_columns(&self) -> impl Iterator<Item = (&'static str, &'static str, Kind)> {
        let formulas = self
            .shown_formulas()
            .iter()
            .map(|formula| (formula.key.as_str(), formula.name.as_str(), Kind::Number));
        COLUMNS
            .into_iter()
            .chain(self.capacity.map(|_| ("test_first", "Test first", Kind::Flag)))
            .chain(formulas)
    }

    pub fn shown_formulas(&self) -> &'static [Formula] {
        if self.formulas { Formula::all() } else { &[] }
    }

    /// Writes one row per sample, in order. Memory stays flat unless a capacity needs them ranked.
    pub fn write_rows(&self, reader: &mut Reader, out: &mut dyn RowWriter) -> Result<Tally> {
        let columns = reader.columns().clone();
        let put = |sample: &Sample, screening: &Screening, text: &mut String, block: &mut Block| {
            columns.put(sample, block);
            self.put_added(sample, screening, text, block);
        };
        if self.capacity.is_some() {
            let Screened { people, tally } = self.screen_all(reader)?;
            let fill = |people: &[(Sample, Screening)], block: &mut Block| {
                let mut text = String::new();
                people.iter().for_each(|(sample, screening)| put(sample, screening, &mut text, block));
                Result::Ok(())
            };
            return write_in_order(people.chunks(4096).map(Ok), out, fill, drop).map(|()| tally);
        }
        let fill = |batch: Batch, block: &mut Block| {
            let (mut text, mut tally) = (String::new(), Tally::default());
            block.reserve(batch.sample_count());
            self.each(&batch, |sample, screening| {
                tally.count(sample, screening);
                put(sample, screening, &mut text, block);
            })?;
            Result::Ok(tally)
        };
        let mut total = Tally::default();
        write_in_order(reader.map(|batch| Ok(batch?)), out, fill, |tally| total.add(&tally))?;
        Ok(total)
    }

    /// `text` is scratch space, so that a row allocates nothing.
    pub(super) fn put_added(
        &self,
        sample: &Sample,
        screening: &Screening,
        text: &mut String,
        row: &mut impl Cells,
    ) {
        let assessment = &screening.assessment;
        row.put(if assessment.finding.is_some() { "screened" } else { "not_screened" });
        row.put(assessment.finding.map(Finding::key));
        row.put(assessment.refer());
        row.put(assessment.urgency().map(Urgency::key));
        row.put(assessment.test_partner());
        row.put(joined(text, " ", &assessment.steps, append));
        row.put(screening.p_trait.map(shown_probability));
        row.put(screening.p_alpha_two_gene.map(shown_probability));
        row.put(assessment.anemia.map(Anemia::key));
        row.put(assessment.iron.map(Iron::key));
        row.put(joined(text, "; ", assessment.reasons(), Reason::append_to));
        text.clear();
        screening.for_each_warning(sample, |warning| append(warning, separated(text, "; ")));
        row.put(text.as_str());
        if self.capacity.is_some() {
            row.put(screening.test_first.unwrap_or(false));
        }
        for formula in self.shown_formulas() {
            row.put(formula.value_for(sample, assessment.indices).map(|value| rounded(value, 3)));
        }
    }
}

/// Six decimals keep the order among unlikely carriers. No model is certain, so neither 0 nor 1 is shown.
fn shown_probability(probability: f64) -> f64 {
    rounded(probability.clamp(1e-6, 1.0 - 1e-6), 6)
}

fn joined<'a, T>(
    text: &'a mut String,
    separator: &str,
    parts: &[T],
    append: impl Fn(&T, &mut String),
) -> &'a str {
    text.clear();
    parts.iter().for_each(|part| append(part, separated(text, separator)));
    text
}

#[inline]
fn separated<'a>(text: &'a mut String, separator: &str) -> &'a mut String {
    if !text.is_empty() {
        text.push_str(separator);
    }
    text
}

fn append(part: &(impl Display + ?Sized), text: &mut String) {
    // Writing to a string cannot fail.
    let _ = write!(text, "{part}");
}
