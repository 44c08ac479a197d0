//! Scoring files with a model: one result row for each of their rows or samples.
//!
//! Laboratory files stream as samples, in flat memory. Any other table is read whole, as a cohort is.

use std::ops::Range;

use hemalens_lab::{Batch, Bound, FileFormat, Input, KnownColumns, ReadOptions, Reader, Table, quoted};
use hemalens_learn::Context;
use hemalens_table::{Block, Cells, Kind as ColumnKind, Note, RowWriter, Schema};
use ndarray::{Array2, ArrayView1, s};
use rayon::prelude::*;

use crate::cohort::columns::{Columns, can_give};
use crate::error::{listed, require};
use crate::feature::spans;
use crate::grading::reason;
use crate::outcome::probability_columns;
use crate::{Explainer, Feature, Flaw, Kind, ModelFile, Result};

const BATCH_ROWS: usize = 4096;
const REASONS: usize = 3;

#[derive(Debug, Clone, Default)]
pub struct PredictOptions {
    pub read: ReadOptions,
    pub explain: Option<Explainer>,
    pub seed: u64,
}

/// New rows, encoded for a model.
#[derive(Debug, Clone, PartialEq)]
pub struct NewRows {
    /// From the identifier column, or else the number of the data row.
    pub ids: Vec<String>,
    pub x: Array2<f64>,
    /// What could not be read, each with the position of its row, in rising order.
    pub warnings: Vec<(usize, String)>,
}

/// Files that have the model's columns, ready to be scored.
pub struct Prediction<'a> {
    model: &'a ModelFile,
    options: &'a PredictOptions,
    sources: Vec<Source>,
    /// What was inferred or skipped in reading.
    pub notes: Vec<Note>,
}

enum Source {
    Samples(Box<Reader>),
    Table(NewRows),
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tally {
    pub rows: usize,
    pub scored: usize,
    pub with_warnings: usize,
    /// Damaged messages and skipped rows, whose results may be lost. Always show these.
    pub problems: Vec<String>,
}

impl NewRows {
    /// Finds each feature in a table, by meaning or by name. A missing column is an error.
    pub fn of_table(table: &Table, options: &ReadOptions, features: &[Feature]) -> Result<Self> {
        let rows: Vec<usize> = (0..table.row_count()).collect();
        let (x, flawed) = Columns::new(table, options)?.encode(features, &rows, true)?;
        let column = table.field("id", options)?.or(table.field("patient_id", options)?);
        let id =
            |&row: &usize| column.map_or_else(|| (row + 1).to_string(), |at| table.text(row, at).to_owned());
        let warning = |cell: crate::FlawedCell| {
            (cell.row, format!("{} {} {}", cell.column, quoted(&cell.value), cell.flaw.consequence()))
        };
        Ok(Self {
            ids: rows.iter().map(id).collect(),
            x,
            warnings: flawed.into_iter().map(warning).collect(),
        })
    }

    /// In a cohort's table, `CTRL-1` is a healthy person and no control run.
    fn of_samples(batch: &Batch, model: &ModelFile, are_people: bool) -> Self {
        let (mut ids, mut x, mut warnings, encode) = (Vec::new(), Vec::new(), Vec::new(), model.encoder());
        batch.for_each(|sample| {
            let (row, start) = (ids.len(), x.len());
            encode(sample, &mut x);
            ids.push(sample.id.clone());
            if sample.control && !are_people {
                x[start..].fill(f64::NAN);
                warnings.push((row, "a control run, not a patient".to_owned()));
            }
            for analyte in model.features.iter().filter_map(Feature::analyte) {
                if let Some(found) = sample.reading(analyte).filter(|found| found.bound != Bound::Exact) {
                    warnings.push((row, format!("{analyte} {} {}", found.value, Flaw::Bound.consequence())));
                }
            }
            warnings.extend(sample.warnings.iter().map(|warning| (row, warning.to_string())));
        });
        Self { ids, x: model.as_rows(x), warnings }
    }
}

impl<'a> Prediction<'a> {
    /// Each input must be readable twice, so give standard input as bytes.
    pub fn open(model: &'a ModelFile, inputs: &[Input], options: &'a PredictOptions) -> Result<Self> {
        let mut prediction = Self { model, options, sources: Vec::new(), notes: Vec::new() };
        match hemalens_lab::read(inputs, &options.read) {
            Ok(reader) if !is_wide(&reader) => prediction.open_joined(inputs, reader)?,
            other => {
                let refusal = other.err();
                inputs.iter().try_for_each(|input| prediction.open_table(input, refusal.as_ref()))?;
            }
        }
        if model.card.simulated {
            prediction
                .notes
                .push("This model was trained on simulated rows: do not use it for patients.".into());
        }
        Ok(prediction)
    }

    /// Messages and long tables, in which one sample's results may lie in several files.
    fn open_joined(&mut self, inputs: &[Input], mut reader: Reader) -> Result<()> {
        let keep = self.model.kept_columns();
        if !keep.is_empty() {
            reader = hemalens_lab::read(inputs, &ReadOptions { keep, ..self.options.read.clone() })?;
        }
        let is_absent = |f: &&Feature| f.analyte().is_some_and(|wanted| !can_give(reader.analytes(), wanted));
        let absent: Vec<&str> = self.model.features.iter().filter(is_absent).map(Feature::label).collect();
        require!(
            absent.is_empty(),
            "the model needs {}, but no result in {} gives it",
            listed(absent),
            listed(inputs.iter().map(Input::name))
        );
        self.add_samples(reader);
        Ok(())
    }

    /// `refusal` is why the inputs gave no samples, which says more when they are no table either.
    fn open_table(&mut self, input: &Input, refusal: Option<&hemalens_lab::Error>) -> Result<()> {
        let (features, read) = (&self.model.features, &self.options.read);
        let has_all =
            |reader: &Reader| is_wide(reader) && features.iter().all(|feature| gives(reader, feature));
        if let Some(reader) = hemalens_lab::read(std::slice::from_ref(input), read).ok().filter(has_all) {
            self.add_samples(reader);
            return Ok(());
        }
        let table = hemalens_lab::read_table(input, read, usize::MAX)
            .map_err(|error| refusal.cloned().unwrap_or(error))?;
        self.sources.push(Source::Table(NewRows::of_table(&table, read, features)?));
        self.notes.extend(table.notes().iter().map(|note| note.within(table.name())));
        Ok(())
    }

    fn add_samples(&mut self, reader: Reader) {
        for file in reader.files() {
            self.notes.extend(file.notes.iter().map(|note| note.within(&file.name)));
        }
        self.sources.push(Source::Samples(reader.into()));
    }

    pub fn schema(&self) -> Schema {
        let classes = &self.model.classes;
        let mut schema = Schema::default()
            .with(ColumnKind::Text, ["id", "predicted"])
            .with(ColumnKind::Number, probability_columns(classes))
            .with(ColumnKind::Prose, ["warnings"]);
        let Some(explainer) = self.options.explain else { return schema };
        schema = schema.with(ColumnKind::Prose, ["reasons"]);
        let prefix = format!("{explainer:?}").to_lowercase();
        for class in classes.shown() {
            let suffix =
                if classes.is_binary() { String::new() } else { format!("_{}", classes.names[class]) };
            for name in
                ["base"].into_iter().chain(self.model.features.iter().map(|feature| feature.name.as_str()))
            {
                let column = format!("{prefix}_{name}{suffix}");
                let is_taken = schema.position(&column).is_some();
                schema = schema
                    .with(ColumnKind::Number, [if is_taken { format!("{column}_feature") } else { column }]);
            }
        }
        schema
    }

    pub fn write(self, writer: &mut dyn RowWriter) -> Result<Tally> {
        let Self { model, options, sources, .. } = self;
        let mut tally = Tally::default();
        for source in sources {
            match source {
                Source::Table(rows) => {
                    let count = rows.ids.len();
                    let batches = (0..count).step_by(BATCH_ROWS).map(|at| Ok(at..count.min(at + BATCH_ROWS)));
                    let score = |batch, block| score_batch(model, options, &rows, batch, block);
                    write_batches(batches, score, writer, &mut tally)?;
                }
                Source::Samples(mut reader) => {
                    let are_people = is_wide(&reader);
                    let told: Vec<usize> = reader.files().iter().map(|file| file.notes.len()).collect();
                    let score = |batch: Batch, block| {
                        let rows = NewRows::of_samples(&batch, model, are_people);
                        score_batch(model, options, &rows, 0..rows.ids.len(), block)
                    };
                    write_batches(reader.by_ref().map(|batch| Ok(batch?)), score, writer, &mut tally)?;
                    for (file, told) in reader.files().iter().zip(told) {
                        let untold = file
                            .problems
                            .iter()
                            .cloned()
                            .chain(file.notes[told..].iter().map(Note::to_string));
                        tally.problems.extend(untold.map(|problem| format!("{}: {problem}", file.name)));
                    }
                }
            }
        }
        Ok(tally)
    }
}

fn is_wide(reader: &Reader) -> bool {
    reader.files().iter().all(|file| file.format == FileFormat::WideTable)
}

/// Whether a wide table's samples have a feature.
fn gives(reader: &Reader, feature: &Feature) -> bool {
    let has =
        |key| reader.files().iter().flat_map(|file| &file.columns).any(|column| column.field == Some(key));
    match feature.kind {
        Kind::Analyte { analyte, .. } => can_give(reader.analytes(), analyte),
        Kind::Age => has("age_years"),
        Kind::Sex => has("sex"),
        _ => false,
    }
}

/// Scores a few batches at a time in parallel, and writes them in order.
fn write_batches<B: Send>(
    mut batches: impl Iterator<Item = Result<B>>,
    score: impl Fn(B, Block) -> Result<(Block, Tally)> + Sync,
    writer: &mut dyn RowWriter,
    tally: &mut Tally,
) -> Result<()> {
    let empty = writer.block();
    loop {
        let some: Vec<B> = batches.by_ref().take(2 * rayon::current_num_threads()).collect::<Result<_>>()?;
        if some.is_empty() {
            return Ok(());
        }
        let scored = some.into_par_iter().map(|batch| score(batch, empty.clone()));
        for (block, counted) in scored.collect::<Result<Vec<_>>>()? {
            writer.append(block)?;
            tally.rows += counted.rows;
            tally.scored += counted.scored;
            tally.with_warnings += counted.with_warnings;
        }
    }
}

fn score_batch(
    model: &ModelFile,
    options: &PredictOptions,
    rows: &NewRows,
    batch: Range<usize>,
    mut block: Block,
) -> Result<(Block, Tally)> {
    let x = rows.x.slice(s![batch.clone(), ..]).to_owned();
    let scores = model.score(&x)?;
    let explain = |explainer| model.explain(&x, explainer, &Context::new(options.seed));
    let explanation = options.explain.map(explain).transpose()?;
    let mut unread =
        rows.warnings[rows.warnings.partition_point(|(row, _)| *row < batch.start)..].iter().peekable();
    let mut tally =
        Tally { rows: batch.len(), scored: scores.predicted.iter().flatten().count(), ..Tally::default() };

    for (position, row) in batch.enumerate() {
        let (values, predicted) =
            (x.row(position).to_slice().unwrap_or_default(), scores.predicted[position]);
        block.put(rows.ids[row].as_str());
        block.put(predicted.map(|class| model.classes.names[class as usize].as_str()));
        model.classes.shown().for_each(|class| block.put(scores.probabilities[[position, class]]));
        let own =
            std::iter::from_fn(|| unread.next_if(|(at, _)| *at == row)).map(|(_, warning)| warning.clone());
        let warnings: Vec<String> = own.chain(model.warnings(values)).collect();
        tally.with_warnings += usize::from(!warnings.is_empty());
        block.put(warnings.join("; "));

        let Some(explanation) = &explanation else { continue };
        let explained = predicted.map(|class| if model.classes.is_binary() { 1 } else { class as usize });
        block.put(
            explained.map(|class| reasons(model, values, explanation.values.slice(s![position, .., class]))),
        );
        for class in model.classes.shown() {
            block.put(explanation.base[[position, class]]);
            explanation.values.slice(s![position, .., class]).iter().for_each(|&value| block.put(value));
        }
    }
    Ok((block, tally))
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
