//! Tables become work-ups: each row is a record, and the records of one identifier are one patient.

mod cells;
mod layout;

use std::collections::HashMap;

use hemalens_lab::parse::is_missing;
use hemalens_lab::{Error, Input, KnownColumns, ReadOptions, Result, Sex, Table, quoted};

use super::columns::{Field, columns};
use super::workup::{Record, Value, Workup};
use cells::SeriesReader;
use layout::Layout;

/// Rules compare a patient's rows with each other, and no real work-up comes near this.
const MOST_ROWS_PER_PATIENT: usize = 1000;
const MOST_UNUSED_NAMED: usize = 30;

/// The patients of some tables, in order of first appearance.
pub struct Workups {
    pub patients: Vec<Workup>,
    /// How the tables were read, and what in them no rule uses.
    pub notes: Vec<String>,
    tables: Vec<Table>,
}

impl Workups {
    pub fn read(inputs: &[Input], options: &ReadOptions) -> Result<Self> {
        let tables = inputs
            .iter()
            .map(|input| hemalens_lab::read_table(input, options, usize::MAX))
            .collect::<Result<_>>()?;
        Self::from_tables(tables, options)
    }

    pub fn from_tables(tables: Vec<Table>, options: &ReadOptions) -> Result<Self> {
        let mut workups = Self { patients: Vec::new(), notes: Vec::new(), tables: Vec::new() };
        let mut by_id = HashMap::new();
        let mut layouts = Vec::new();
        for (index, table) in tables.iter().enumerate() {
            let layout = workups.add(index, table, options, &mut by_id);
            layouts.push(layout.map_err(|error| error.in_file(table.name()))?);
        }
        layout::check_options(options, &layouts)?;
        layout::check_drugs(options, &layouts)?;
        workups.patients.iter_mut().for_each(finish);
        Ok(Self { tables, ..workups })
    }

    fn add<'a>(
        &mut self,
        index: usize,
        table: &'a Table,
        options: &ReadOptions,
        by_id: &mut HashMap<(Option<usize>, &'a str), usize>,
    ) -> Result<Layout> {
        let rows: Vec<usize> = (0..table.row_count()).filter(|&row| !is_explanation(table, row)).collect();
        let layout = Layout::new(table, &rows, options)?;
        // A serial number names a patient within its own table only.
        let scope = (layout.id == table.field("serial", options)?).then_some(index);
        let mut notes = table.notes().iter().map(ToString::to_string).collect::<Vec<_>>();
        let mut filled = vec![0; table.row_count()];
        for series in &layout.series {
            series
                .rows
                .iter()
                .for_each(|&row| filled[row] += usize::from(!table.text(row, series.column).is_empty()));
        }
        let record =
            |(row, cells)| Record { table: index, row, date: None, entries: Vec::with_capacity(cells) };
        let mut records: Vec<_> = filled.into_iter().enumerate().map(record).collect();
        let mut warnings = vec![Vec::new(); table.row_count()];
        let titers_look_coded = cells::titers_look_coded(table, &layout.series);
        let mut reader = SeriesReader { table, options, titers_look_coded, notes: &mut notes };
        for series in &layout.series {
            for (&row, parsed) in series.rows.iter().zip(reader.read(series)?) {
                let Some(parsed) = parsed else { continue };
                let value = parsed.unwrap_or_else(|remedy| {
                    let text = table.text(row, series.column);
                    warnings[row].push(format!(
                        "{} {} cannot be read ({remedy})",
                        series.field.column().key,
                        quoted(text)
                    ));
                    Value::Unreadable(text.into())
                });
                records[row].entries.push((series.field, value));
            }
        }
        let mut above: Option<usize> = None;
        for (mut record, mut warnings) in
            records.into_iter().zip(warnings).filter(|(record, _)| rows.binary_search(&record.row).is_ok())
        {
            record.date = record.get(Field::CollectedAt).and_then(Value::date);
            let id = layout.id.map(|column| table.text(record.row, column)).filter(|id| !is_missing(id));
            let next = self.patients.len();
            let patient = id.map_or(next, |id| *by_id.entry((scope, id)).or_insert(next));
            if patient == next {
                if id.is_none() && layout.id.is_some() {
                    warnings.push("This row has no identifier, so it stands alone".into());
                    // People write an identifier once, or merge its cells.
                    if let Some(above) = above {
                        let doubt = "A row below has no identifier: if it is this patient's, its results are missing here";
                        self.patients[above].warnings.push(doubt.into());
                    }
                }
                let id = id.map_or_else(|| format!("row {}", record.row + 1), str::to_owned);
                self.patients.push(Workup {
                    id,
                    sex: None,
                    records: Vec::with_capacity(1),
                    warnings: Vec::new(),
                });
            }
            above = id.map(|_| patient);
            let patient = &mut self.patients[patient];
            if patient.records.len() == MOST_ROWS_PER_PATIENT {
                let problem = format!(
                    "has more than {MOST_ROWS_PER_PATIENT} rows; name the patients' column with --column id=NAME"
                );
                return Err(Error::invalid(format!("patient {} {problem}", quoted(&patient.id))));
            }
            patient.records.push(record);
            patient.warnings.extend(warnings);
        }
        if layout.id.is_none() {
            notes.push(
                "no column identifies the patient, so each row is one; name it with --column id=NAME".into(),
            );
        }
        if !layout.unused.is_empty() {
            let named: Vec<_> =
                layout.unused.iter().take(MOST_UNUSED_NAMED).map(|name| quoted(name)).collect();
            let more = if layout.unused.len() > named.len() { " and more" } else { "" };
            notes.push(format!("the rules do not read {}{more}", named.join(", ")));
        }
        self.notes.extend(notes.into_iter().map(|note| format!("{}: {note}", table.name())));
        Ok(layout)
    }

    /// For each patient, the latest text of the column that a model calls `name`: that of the same header,
    /// or else that of the field of this name. `None` if no table has either.
    pub fn latest(&self, name: &str) -> Option<Vec<String>> {
        let columns: Vec<Option<usize>> = self.tables.iter().map(|table| table.find(name)).collect();
        let field = Field::named(name)
            .filter(|&field| self.patients.iter().any(|patient| patient.stated(field).next().is_some()));
        let of_record = |record: &Record| match columns[record.table] {
            Some(column) => Some(self.tables[record.table].text(record.row, column).to_owned())
                .filter(|text| !is_missing(text)),
            None => record.get(field?).map(Value::to_string),
        };
        let of_patient =
            |patient: &Workup| patient.records.iter().rev().find_map(of_record).unwrap_or_default();
        (field.is_some() || columns.iter().any(Option::is_some))
            .then(|| self.patients.iter().map(of_patient).collect())
    }
}

/// The key of the work-up's column that a header stands for.
pub fn column_key(header: &str) -> Option<&'static str> {
    layout::recognize(header, &ReadOptions::default()).map(|(field, _)| field.column().key.as_str())
}

/// The template's row of explanations, whichever of its columns were kept.
fn is_explanation(table: &Table, row: usize) -> bool {
    let text = table.text(row, 0);
    text.contains(": ") && columns().iter().any(|column| text.ends_with(&column.help))
}

fn finish(patient: &mut Workup) {
    patient.records.sort_by_key(|record| record.date);
    let is_stated =
        |sex: &Sex| patient.stated(Field::Sex).any(|(_, value)| *value == Value::Choice(sex.key()));
    let sexes: Vec<Sex> = [Sex::Female, Sex::Male].into_iter().filter(is_stated).collect();
    patient.sex = sexes.first().copied().filter(|_| sexes.len() == 1);
    if sexes.len() > 1 {
        patient
            .warnings
            .push("The rows of this identifier differ in sex: check that they are of one person".into());
    }
    patient.warnings.sort();
    patient.warnings.dedup();
}
