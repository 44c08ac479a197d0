//! Scoring files with a model: one result row for each of their rows or samples.
//!
//! Laboratory files and any other tables stream as samples, in flat memory.

use hemalens_lab::{Batch, FileFormat, Input, ReadOptions, Reader, Sample};
use hemalens_learn::Context;
use hemalens_table::{Block, Cells, Kind, Note, RowWriter, Schema, write_in_order};
use hemalens_wording::{Wording, message};
use ndarray::{ArrayView1, s};

use crate::encode::needs::{read_any, unused};
use crate::error::listed;
use crate::feature::spans;
use crate::grading::reason;
use crate::outcome::probability_columns;
use crate::{Explainer, ModelFile, Result};

const REASONS: usize = 3;

#[derive(Debug, Clone, Default)]
pub struct PredictOptions {
    pub read: ReadOptions,
    pub explain: Option<Explainer>,
    pub seed: u64,
}

/// Files that have the model's columns, ready to be scored.
pub struct Prediction<'a> {
    model: &'a ModelFile,
    options: &'a PredictOptions,
    reader: Reader,
    /// What was inferred or skipped in reading.
    pub notes: Vec<Note>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tally {
    pub rows: usize,
    pub scored: usize,
    pub with_warnings: usize,
    /// Damaged messages and skipped rows, whose results may be lost. Always show these.
    pub problems: Vec<String>,
}

impl Tally {
    fn add(&mut self, other: &Self) {
        self.rows += other.rows;
        self.scored += other.scored;
        self.with_warnings += other.with_warnings;
    }
}

impl<'a> Prediction<'a> {
    pub fn open(model: &'a ModelFile, inputs: &[Input], options: &'a PredictOptions) -> Result<Self> {
        let reader = read_any(&model.features, inputs, &options.read)?;
        let files = reader.files().iter();
        let mut notes: Vec<Note> =
            files.flat_map(|file| file.notes.iter().map(|note| note.within(&file.name))).collect();
        for file in reader.files() {
            let each =
                [&file.columns, &file.tests].map(|names| unused(&model.features, names, reader.is_joined()));
            let names: Vec<_> = each.into_iter().flatten().collect();
            let note = || format!("{}: the model does not use {}", file.name, listed(&names)).into();
            notes.extend((!names.is_empty()).then(note));
        }
        if model.card.simulated {
            notes.push("This model was trained on simulated rows: do not use it for patients.".into());
        }
        Ok(Self { model, options, reader, notes })
    }

    pub fn schema(&self) -> Schema {
        let classes = &self.model.classes;
        let mut schema = Schema::default()
            .with(Kind::Text, ["id", "predicted"])
            .with(Kind::Number, probability_columns(classes))
            .with(Kind::Prose, ["warnings"]);
        let Some(explainer) = self.options.explain else { return schema };
        schema = schema.with(Kind::Prose, ["reasons"]);
        let prefix = format!("{explainer:?}").to_lowercase();
        for class in classes.shown() {
            let suffix =
                if classes.is_binary() { String::new() } else { format!("_{}", classes.names[class]) };
            for name in
                ["base"].into_iter().chain(self.model.features.iter().map(|feature| feature.name.as_str()))
            {
                let column = format!("{prefix}_{name}{suffix}");
                let is_taken = schema.position(&column).is_some();
                schema =
                    schema.with(Kind::Number, [if is_taken { format!("{column}_feature") } else { column }]);
            }
        }
        schema
    }

    pub fn write(self, writer: &mut dyn RowWriter) -> Result<Tally> {
        let Self { model, options, mut reader, .. } = self;
        // In a cohort's table, `CTRL-1` is a healthy person and no control run.
        let are_people = reader.files().iter().all(|file| file.format == FileFormat::WideTable);
        let told: Vec<usize> = reader.files().iter().map(|file| file.notes.len()).collect();
        let fill = |batch: Batch, block: &mut Block| -> Result<Tally> {
            let mut tally = Tally::default();
            block.reserve(batch.sample_count());
            batch
                .for_each_slice(|samples| put_rows(model, options, samples, are_people, block, &mut tally))?;
            Ok(tally)
        };
        let mut tally = Tally::default();
        write_in_order(reader.by_ref().map(|batch| Ok(batch?)), writer, fill, |part| tally.add(&part))?;
        for (file, told) in reader.files().iter().zip(told) {
            let untold = file.problems.iter().cloned().chain(file.notes[told..].iter().map(Note::to_string));
            tally.problems.extend(untold.map(|problem| format!("{}: {problem}", file.name)));
        }
        Ok(tally)
    }
}

fn put_rows(
    model: &ModelFile,
    options: &PredictOptions,
    samples: &[Sample],
    are_people: bool,
    block: &mut Block,
    tally: &mut Tally,
) -> Result<()> {
    let (mut x, mut unread) = model.encode_with_warnings(samples);
    for (row, _) in samples.iter().enumerate().filter(|(_, sample)| sample.control && !are_people) {
        x.row_mut(row).fill(f64::NAN);
        unread[row].insert(0, message!(model.control_run));
    }
    let scores = model.score(&x)?;
    let explain = |explainer| model.explain(&x, explainer, &Context::new(options.seed));
    let explanation = options.explain.map(explain).transpose()?;

    for (row, (sample, mut warnings)) in samples.iter().zip(unread).enumerate() {
        let (values, predicted) = (x.row(row).to_slice().unwrap_or_default(), scores.predicted[row]);
        block.put(sample.id.as_str());
        block.put(predicted.map(|class| model.classes.names[class as usize].as_str()));
        model.classes.shown().for_each(|class| block.put(scores.probabilities[[row, class]]));
        warnings.extend(sample.warnings.iter().cloned());
        warnings.extend(model.warnings(values));
        block.put(Wording::english().join(&warnings, "; "));
        tally.rows += 1;
        tally.scored += usize::from(predicted.is_some());
        tally.with_warnings += usize::from(!warnings.is_empty());

        let Some(explanation) = &explanation else { continue };
        let explained = predicted.map(|class| if model.classes.is_binary() { 1 } else { class as usize });
        block
            .put(explained.map(|class| reasons(model, values, explanation.values.slice(s![row, .., class]))));
        for class in model.classes.shown() {
            block.put(explanation.base[[row, class]]);
            explanation.values.slice(s![row, .., class]).iter().for_each(|&value| block.put(value));
        }
    }
    Ok(())
}

/// The features that moved a row's probability most.
fn reasons(model: &ModelFile, row: &[f64], effects: ArrayView1<f64>) -> String {
    let mut features: Vec<_> = model.features.iter().zip(spans(&model.features)).zip(effects).collect();
    features.sort_by(|(_, a), (_, b)| b.abs().total_cmp(&a.abs()));
    let words = features
        .into_iter()
        .take(REASONS)
        .map(|((feature, span), &effect)| reason(feature, &row[span], effect));
    words.collect::<Vec<_>>().join("; ")
}
