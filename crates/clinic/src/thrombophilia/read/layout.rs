//! Which cells of a table hold which field. A wide table has a column for each; a long one names a test in
//! each row, and may have wide columns beside.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use hemalens_lab::parse::{is_missing, name_key};
use hemalens_lab::{Error, KnownColumns, ReadOptions, Result, Table, quoted};

use crate::thrombophilia::columns::{Field, Group, columns, lists};
use crate::thrombophilia::results::Test;

/// The keys that say where a long table has its parts, and which column identifies the patient.
const STRUCTURE_KEYS: [&str; 4] = ["test", "value", "unit", "patient_id"];

/// The cells of one field that share a column, a name and a unit.
pub struct Series {
    pub field: Field,
    pub name: String,
    pub column: usize,
    pub rows: Vec<usize>,
    pub unit: Option<String>,
}

pub struct Layout {
    pub id: Option<usize>,
    pub series: Vec<Series>,
    /// The headers and tests that no rule reads.
    pub unused: Vec<String>,
    /// The first of them that names an anticoagulant, itself or in a cell, if drugs are read from no other.
    pub unread_drugs: Option<String>,
}

impl Layout {
    /// `rows` are those that hold data.
    pub fn new(table: &Table, rows: &[usize], options: &ReadOptions) -> Result<Self> {
        let id = match options.columns.get("id") {
            Some(_) => table.field("id", options)?,
            None => table
                .field("patient_id", options)?
                .map_or_else(|| table.field("id", options), |id| Ok(Some(id)))?,
        };
        let long = table.field("test", options)?.zip(table.field("value", options)?);
        // A wide table may have columns headed "name" and "result" too.
        let long = long.filter(|&(test, _)| table.texts(test).any(|name| recognize(name, options).is_some()));
        let unit = if long.is_some() { table.field("unit", options)? } else { None };
        let mut claimed: HashMap<usize, Option<Field>> = HashMap::new();
        for field in [Field::Sex, Field::AgeYears, Field::CollectedAt] {
            claimed.extend(table.field(&field.column().key, options)?.map(|column| (column, Some(field))));
        }
        let structure = [id, unit, long.map(|(test, _)| test), long.map(|(_, value)| value)];
        claimed.extend(structure.into_iter().flatten().map(|column| (column, None)));

        let mut layout = Self { id, series: Vec::new(), unused: Vec::new(), unread_drugs: None };
        for (column, header) in table.headers().iter().enumerate() {
            let is_free =
                |field: &Field| *field != Field::Id && !claimed.values().any(|taken| *taken == Some(*field));
            let found = match claimed.get(&column) {
                Some(None) => continue,
                Some(Some(field)) if recognize(header, options).is_none_or(|(own, _)| own == *field) => {
                    Some((*field, None))
                }
                _ => recognize(header, options).filter(|(field, _)| is_free(field)),
            };
            match found {
                Some((field, in_header)) => {
                    let below = Some(table.unit(column)).filter(|unit| !is_missing(unit));
                    let unit =
                        below.map(|unit| unit.trim_matches(['(', ')', '[', ']']).to_owned()).or(in_header);
                    layout.add_column(Series {
                        field,
                        name: header.clone(),
                        column,
                        rows: rows.to_vec(),
                        unit,
                    })?;
                }
                None => layout.unused.push(header.clone()),
            }
        }
        if let Some((test, value)) = long {
            layout.add_tests(table, rows, [test, value], unit, options);
        }
        layout.check(table)?;
        if layout.series.iter().all(|series| series.field != Field::Anticoagulant) {
            let is_unused = |name: &str| layout.unused.iter().any(|unused| unused == name);
            let columns = table.headers().iter().enumerate().filter(|(_, header)| is_unused(header));
            let mut wide =
                columns.flat_map(|(at, header)| table.texts(at).map(move |cell| (&**header, cell)));
            let mut long =
                long.into_iter().flat_map(|(test, value)| table.texts(test).zip(table.texts(value)));
            let found = wide
                .find(tells_of_drug)
                .or_else(|| long.find(|pair| tells_of_drug(pair) && is_unused(pair.0)));
            layout.unread_drugs = found.map(|(name, _)| name.to_owned());
        }
        Ok(layout)
    }

    fn add_column(&mut self, series: Series) -> Result<()> {
        let key = &series.field.column().key;
        let Some(rival) = self.series.iter().find(|rival| rival.field == series.field) else {
            self.series.push(series);
            return Ok(());
        };
        Err(Error::invalid(format!(
            "both {} and {} could be {key}; choose one with --column {key}=NAME, or put repeated results on rows of their own",
            quoted(&rival.name),
            quoted(&series.name)
        )))
    }

    fn add_tests(
        &mut self,
        table: &Table,
        rows: &[usize],
        [test, value]: [usize; 2],
        unit: Option<usize>,
        options: &ReadOptions,
    ) {
        let mut by_name: BTreeMap<(&str, &str), Vec<usize>> = BTreeMap::new();
        for &row in rows {
            by_name
                .entry((table.text(row, test), unit.map_or("", |unit| table.text(row, unit))))
                .or_default()
                .push(row);
        }
        let mut unused = BTreeSet::new();
        for ((name, stated), rows) in by_name {
            match recognize(name, options).filter(|(field, _)| *field != Field::Id) {
                Some((field, in_name)) => {
                    let unit = Some(stated.to_owned()).filter(|unit| !is_missing(unit)).or(in_name);
                    self.series.push(Series { field, name: name.to_owned(), column: value, rows, unit });
                }
                None => unused.extend((!name.is_empty()).then(|| name.to_owned())),
            }
        }
        self.unused.extend(unused);
    }

    /// A file of histories alone is fine beside one of results.
    fn check(&self, table: &Table) -> Result<()> {
        let is_general = |field| {
            matches!(field, Field::Sex | Field::AgeYears | Field::CollectedAt | Field::Plt | Field::Pregnant)
        };
        if self.series.iter().any(|series| !is_general(series.field)) {
            return Ok(());
        }
        let found: Vec<_> = table.headers().iter().take(30).map(|header| quoted(header)).collect();
        let tests = columns().iter().filter(|column| Test::in_field(column.field).is_some());
        Err(Error::invalid(format!(
            "this is not a thrombophilia work-up. Its columns are {}. It needs a history or at least one of {}; \
             name a column with --column KEY=NAME, or start from `hemalens thrombophilia --template`",
            found.join(", "),
            tests.map(|column| column.key.as_str()).collect::<Vec<_>>().join(", ")
        )))
    }
}

/// Whether a cell names an anticoagulant, or does not deny the one that its column's name does.
fn tells_of_drug(&(name, cell): &(&str, &str)) -> bool {
    let drugs = Field::Anticoagulant.column();
    let names_one = |text: &str| {
        let mut words = text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 2);
        words.any(|word| drugs.choice(word).is_some_and(|class| class != "none"))
    };
    !is_missing(cell) && (names_one(cell) || (drugs.choice(cell) != Some("none") && names_one(name)))
}

/// The field that a header or a test's name stands for, and the unit that it states.
pub fn recognize(name: &str, options: &ReadOptions) -> Option<(Field, Option<String>)> {
    let (stem, unit) = split_unit(name);
    let chosen =
        options.columns.iter().find(|(_, header)| !header.is_empty() && name_key(header) == name_key(name));
    if let Some((key, _)) = chosen {
        return Some((Field::named(key)?, unit.map(str::to_owned)));
    }
    let (field, unit) = match Field::named(name) {
        // The brackets are part of the name, as in "Protein S (free)".
        Some(whole) if Field::named(stem) != Some(whole) => (whole, None),
        _ if unit.is_some_and(|remark| words(remark).any(|word| lists().not_ours.has(word))) => return None,
        _ => (Field::named(stem).or_else(|| test_on_some_occasion(stem))?, unit),
    };
    let is_free = !options.columns.keys().any(|key| Field::named(key) == Some(field));
    is_free.then(|| (field, unit.map(str::to_owned)))
}

/// A unit comes last: in brackets, or bare if it is one that some column has.
fn split_unit(name: &str) -> (&str, Option<&str>) {
    let name = name.trim_end();
    let bracketed = name.strip_suffix([')', ']']).and_then(|open| open.rsplit_once(['(', '[']));
    let percent = || name.strip_suffix('%').map(|stem| (stem, "%"));
    let is_unit = |unit: &str| columns().iter().any(|column| column.factor(unit).is_some());
    let bare = || name.rsplit_once([' ', '_']).filter(|(_, unit)| is_unit(unit));
    bracketed.or_else(percent).or_else(bare).map_or((name, None), |(stem, unit)| (stem, Some(unit)))
}

/// A repeat in a column of its own, such as "LA 2", must not be passed over as if it were no result.
fn test_on_some_occasion(name: &str) -> Option<Field> {
    let words: Vec<&str> = words(name).collect();
    let is_occasion = |words: &[&str]| words.iter().all(|word| lists().occasions.has(word));
    let named = |at: usize| {
        let (before, after) = words.split_at(at);
        let test = |name: &[&str], rest| Field::named(&name.concat()).filter(|_| is_occasion(rest));
        test(before, after).or_else(|| test(after, before))
    };
    (1..words.len().min(12)).rev().find_map(named).filter(|field| field.column().group == Group::Results)
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Results taken under a drug that is recorded but unread would pass for reliable.
pub fn check_drugs(options: &ReadOptions, layouts: &[Layout]) -> Result<()> {
    let is_drugs = |field| field == Field::Anticoagulant;
    let is_settled = layouts.iter().flat_map(|layout| &layout.series).any(|series| is_drugs(series.field))
        || options.columns.keys().any(|key| Field::named(key).is_some_and(is_drugs));
    match layouts.iter().find_map(|layout| layout.unread_drugs.as_ref()) {
        Some(name) if !is_settled => Err(Error::invalid(format!(
            "{} names an anticoagulant, which would spoil some results. If it lists the drugs taken at sampling, add \
             --column anticoagulant=NAME; else put those in a column `anticoagulant`, or go without by --column anticoagulant=",
            quoted(name)
        ))),
        _ => Ok(()),
    }
}

/// A mistyped option must not leave a test unread in silence.
pub fn check_options(options: &ReadOptions, layouts: &[Layout]) -> Result<()> {
    for key in options.columns.keys().chain(options.units.keys()) {
        if Field::named(key).is_none() && !STRUCTURE_KEYS.contains(&key.as_str()) {
            let keys: Vec<_> = columns().iter().map(|column| column.key.as_str()).collect();
            return Err(Error::invalid(format!(
                "{} is not a work-up's column; they are {}",
                quoted(key),
                keys.join(", ")
            )));
        }
    }
    for (key, header) in options.columns.iter().filter(|(_, header)| !header.is_empty()) {
        let mut series = layouts.iter().flat_map(|layout| &layout.series);
        let is_unread = |field| field != Field::Id && !series.any(|series| series.field == field);
        if Field::named(key).is_some_and(is_unread) {
            return Err(Error::invalid(format!(
                "--column {key}: no column or test is named {}",
                quoted(header)
            )));
        }
    }
    Ok(())
}
