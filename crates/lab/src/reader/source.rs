//! One input, opened and understood.

use std::io::Read;
use std::sync::Arc;

use hemalens_table::read::{RowStream, Rows, listed};
use hemalens_table::{Note, Parameter};

use crate::dictionary::Dictionary;
use crate::field::Field;
use crate::format::{self, Content};
use crate::join::Records;
use crate::message::hl7::Hl7Reader;
use crate::message::{astm, fhir};
use crate::record::{Event, Record};
use crate::table::mapping::Mapping;
use crate::table::summary::column_summaries;
use crate::table::{long, refusals, watch, wide};
use crate::{Error, FileFormat, FileSummary, Input, Panel, ReadOptions, Result, Tables};

pub(super) enum Source {
    Wide(Box<Wide>),
    /// Read as often as needed, to keep memory flat.
    Hl7(Input),
    Loaded(Arc<Vec<Record>>),
}

pub(super) struct Wide {
    pub input: Input,
    pub plan: Arc<wide::Plan>,
    /// The rows that the plan was made from, until they are given out.
    pub first: Option<Rows>,
    pub stream: RowStream,
    pub rows_given: usize,
}

impl Source {
    /// FHIR resources go into `store`, and the source stays empty until all files are there.
    pub fn open(
        input: &Input,
        number: usize,
        is_alone: bool,
        options: &ReadOptions,
        store: &mut fhir::Store,
    ) -> Result<(Self, FileSummary)> {
        let input = if is_alone { input.clone() } else { input.rereadable()? };
        let mut summary = FileSummary {
            name: input.name().to_owned(),
            format: FileFormat::WideTable,
            sheet: None,
            sheets: Vec::new(),
            columns: Vec::new(),
            tests: Vec::new(),
            comments: Default::default(),
            notes: Vec::new(),
            problems: Vec::new(),
        };
        let (format, mut text) = match format::open(&input, options)? {
            Content::Table(stream) => {
                return Ok((Self::of_table(input, *stream, is_alone, options, &mut summary)?, summary));
            }
            Content::Messages(format, text) => (format, text),
        };
        summary.format = format;
        let mut records = Vec::new();
        match format {
            FileFormat::Hl7 if input.can_reopen() => return Ok((Self::Hl7(input), summary)),
            FileFormat::Hl7 => return Ok((Self::Hl7(Input::recorded(input.name(), text)), summary)),
            FileFormat::Astm => {
                for event in astm::read(text, Dictionary::new(options)?)? {
                    match event {
                        Event::Record(record) => records.push(*record),
                        Event::Note(note) => summary.notes.push(note.into()),
                        Event::Problem(problem) => summary.problems.push(problem),
                    }
                }
            }
            _ => {
                let mut json = String::new();
                text.read_to_string(&mut json)?;
                store.add(number, &json, &mut summary.problems)?;
            }
        }
        Ok((Self::Loaded(records.into()), summary))
    }

    fn of_table(
        input: Input,
        mut stream: RowStream,
        is_alone: bool,
        options: &ReadOptions,
        summary: &mut FileSummary,
    ) -> Result<Self> {
        let first = stream.batch()?;
        let mut mapping = Mapping::new(&stream.layout, &first, options)?;
        (summary.sheet, summary.sheets) = (stream.layout.sheet.clone(), stream.layout.sheets.clone());
        let others = watch::others(&mapping, &stream.layout, &first, options);
        if mapping.is_long {
            summary.columns = column_summaries(&stream.layout, &mapping, &[], &others);
            let records = long::read(&mapping, others, first, &mut stream, options, &mut summary.notes)?;
            summary.format = FileFormat::LongTable;
            summary.notes.append(&mut stream.layout.notes);
            return Ok(Self::Loaded(records.into()));
        }
        let has_history = [Field::TransfusedOn, Field::Transplant, Field::Pregnant]
            .iter()
            .any(|field| mapping.column(*field).is_some());
        if options.needs.tables == Tables::OfBlood {
            let adds_something = has_history
                || mapping
                    .fields
                    .iter()
                    .any(|found| found.field.is_qualitative() || found.field == Field::Comment)
                || others.iter().any(watch::Other::speaks_of_hemoglobin);
            if mapping.analytes.iter().all(|(_, named)| named.analyte.panel() == Panel::Other)
                && (is_alone || !adds_something)
            {
                return Err(no_blood_count(&stream.layout.headers));
            }
            refusals::check(&mapping, &others, &stream.layout, &first, options)?;
        }
        if is_alone {
            mapping.ignore(&options.needs.ignored);
        }
        summary.notes.append(&mut stream.layout.notes);
        let plan = wide::Plan::new(&mapping, &stream.layout, &first, options, &mut summary.notes)?;
        summary.columns = column_summaries(&stream.layout, &mapping, &plan.results, &others);
        let plan = plan.watching(others);
        if first.is_empty() {
            summary.notes.push("there are no rows below the header".into());
        }
        if !is_alone
            && options.needs.tables == Tables::OfBlood
            && !plan.has_count
            && [Field::Id, Field::PatientId].iter().all(|field| mapping.column(*field).is_none())
        {
            let note = Note::new("it has no sample or patient id, so its rows are joined to no others");
            summary.notes.push(note.or_else(Parameter::Column.to("name one").of("id")));
        }
        Ok(Self::Wide(Wide { input, plan: Arc::new(plan), first: Some(first), stream, rows_given: 0 }.into()))
    }

    /// Reads it from the start. `number` tells its rows from those of other tables.
    pub fn events(
        &self,
        number: usize,
        options: &ReadOptions,
    ) -> Box<dyn Iterator<Item = Result<Event>> + Send> {
        let (input, plan) = match self {
            Self::Loaded(records) => {
                let records = Arc::clone(records);
                return Box::new(
                    (0..records.len()).map(move |at| Ok(Event::Record(records[at].clone().into()))),
                );
            }
            Self::Hl7(input) => (input.clone(), None),
            Self::Wide(wide) => (wide.input.clone(), Some(Arc::clone(&wide.plan))),
        };
        let (options, name) = (options.clone(), input.name().to_owned());
        // Not opened until it is needed: there may be thousands.
        let open = move || -> Result<Box<dyn Iterator<Item = Result<Event>> + Send>> {
            match (format::open(&input, &options)?, plan) {
                (Content::Messages(_, text), None) => {
                    Ok(Box::new(Hl7Reader::new(text, Dictionary::new(&options)?)))
                }
                (Content::Table(stream), Some(plan)) => Ok(Box::new(rows_as_events(*stream, plan, number))),
                _ => Err(Error::invalid("the file changed while it was being read")),
            }
        };
        let events = std::iter::once_with(open)
            .flat_map(|opened| opened.unwrap_or_else(|error| Box::new(std::iter::once(Err(error)))));
        Box::new(events.map(move |event| event.map_err(|error| error.in_file(&name))))
    }

    /// Its first `count` records: a log may have grown since they were counted.
    pub fn records(&self, number: usize, count: usize, options: &ReadOptions) -> Records {
        let records = self.events(number, options).filter_map(|event| match event {
            Ok(Event::Record(record)) => Some(Ok(*record)),
            Ok(_) => None,
            Err(error) => Some(Err(error)),
        });
        Box::new(records.take(count))
    }
}

fn rows_as_events(
    mut stream: RowStream,
    plan: Arc<wide::Plan>,
    table: usize,
) -> impl Iterator<Item = Result<Event>> {
    let (mut rows, mut next, mut before) = (Rows::default(), 0, 0);
    std::iter::from_fn(move || {
        if next == rows.len() {
            before += rows.len();
            (rows, next) = match stream.batch() {
                Ok(rows) if rows.is_empty() => return None,
                Ok(rows) => (rows, 0),
                Err(error) => return Some(Err(error)),
            };
        }
        next += 1;
        Some(Ok(Event::Record(plan.record(&rows, next - 1, before, table).into())))
    })
}

pub(super) fn no_blood_count(headers: &[impl AsRef<str>]) -> Error {
    Error::invalid(format!(
        "this is not a blood count. The columns found are {}. Needed are Hb, MCV and MCH or RBC, or hemoglobin \
         fractions such as HbA2: each in its own column, or in rows under \"test\" and \"result\"",
        listed(headers)
    ))
    .or_else(Parameter::Column.to("if they go by other names, name each").of("mcv"))
}
