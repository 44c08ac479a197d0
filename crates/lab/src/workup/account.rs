//! What was read of one input, and what was not.

use std::collections::BTreeSet;

use hemalens_table::{Cell, Parameter};

use super::unread::names_drug;
use crate::field::Field;
use crate::hemostasis::{Topic, columns};
use crate::{
    ColumnSummary, Error, FileFormat, FileSummary, Note, ReadOptions, Result, Standing, Table, quoted,
};

const MOST_NAMED: usize = 30;

#[derive(Default)]
pub(super) struct Account {
    pub file: String,
    pub notes: Vec<Note>,
    pub topics: BTreeSet<Topic>,
    pub control_runs: usize,
    pub unread_columns: Vec<String>,
    unread_tests: BTreeSet<String>,
    /// The first of those that names an anticoagulant, itself or in a cell.
    unread_drugs: Option<String>,
}

impl Account {
    pub fn new(file: &str) -> Self {
        Self { file: file.to_owned(), ..Self::default() }
    }

    pub fn pass_over_test(&mut self, name: &str, cell: &Cell<'_>) {
        if !name.is_empty() && !self.unread_tests.contains(name) {
            self.unread_tests.insert(name.to_owned());
        }
        self.look_for_drug(name, cell);
    }

    pub fn look_for_drug(&mut self, name: &str, cell: &Cell<'_>) {
        if self.unread_drugs.is_none()
            && !self.topics.contains(&Topic::Anticoagulant)
            && names_drug(name, cell)
        {
            self.unread_drugs = Some(name.to_owned());
        }
    }

    pub fn has_workups(&self) -> bool {
        self.topics.iter().any(|topic| !topic.is_general())
    }

    pub fn summary(&self) -> FileSummary {
        let unread = |header: &String| ColumnSummary {
            header: header.clone(),
            standing: Standing::Unread,
            field: None,
            unit: None,
            unit_inferred: false,
        };
        FileSummary {
            columns: self.unread_columns.iter().map(unread).collect(),
            tests: self.unread_tests.iter().map(unread).collect(),
            ..FileSummary::new(&self.file, FileFormat::WideTable)
        }
    }

    /// The refusal of an input that has neither a history nor a test. Messages have no `headers`.
    pub fn no_workup(&self, headers: &[String]) -> Error {
        let names = headers.iter().chain(self.unread_tests.iter().filter(|_| headers.is_empty()));
        let found: Vec<_> = names.take(MOST_NAMED).map(|name| quoted(name)).collect();
        let found = match (found.join(", "), self.notes.first()) {
            (found, _) if !headers.is_empty() => format!("Its columns are {found}. "),
            (found, _) if !found.is_empty() => format!("Its unknown tests are {found}. "),
            (_, note) => note.map(|note| format!("In it, {note}. ")).unwrap_or_default(),
        };
        let tests: Vec<_> = columns()
            .iter()
            .filter(|column| column.topic > Topic::Plt)
            .map(|column| column.key.as_str())
            .collect();
        Error::invalid(format!(
            "this is not a thrombophilia work-up. {found}It needs a history or at least one of {}, as the template has them",
            tests.join(", ")
        ))
        .or_else(Parameter::Column.to("name each column or test, such as this one").of("protein_c"))
    }
}

/// A mistyped option must not leave a test unread in silence.
pub(super) fn check_keys(options: &ReadOptions) -> Result<()> {
    let is_known = |key: &&String| {
        Topic::named(key).is_some()
            || Field::from_key(key).or_else(|| Some(Field::recognize(key)?.field)).is_some()
    };
    let Some(key) = options.columns.keys().chain(options.units.keys()).find(|key| !is_known(key)) else {
        return Ok(());
    };
    let keys: Vec<_> = columns().iter().map(|column| column.key.as_str()).collect();
    Err(Error::invalid(format!("{} is not a work-up's column; they are {}", quoted(key), keys.join(", "))))
}

/// What the user named must be there, and results taken under a drug that is unread would pass for reliable.
pub(super) fn check_all(accounts: &[Account], tables: &[Table], options: &ReadOptions) -> Result<()> {
    let is_read = |topic| accounts.iter().any(|account| account.topics.contains(&topic));
    for (key, name) in options.columns.iter().filter(|(_, name)| !name.is_empty()) {
        let is_header = || tables.iter().any(|table| table.find(name).is_some());
        if !Topic::named(key).filter(|topic| *topic != Topic::Id).map_or_else(is_header, is_read) {
            return Err(Error::invalid(format!(
                "no column or test is named {}, which was given for {key}",
                quoted(name)
            )));
        }
    }
    let drugs = Topic::Anticoagulant;
    let is_settled = is_read(drugs) || options.columns.keys().any(|key| Topic::named(key) == Some(drugs));
    match accounts.iter().find_map(|account| account.unread_drugs.as_ref()) {
        Some(name) if !is_settled => Err(Error::invalid(format!(
            "{} names an anticoagulant, which would spoil some results. Put the drugs taken at sampling in a column `anticoagulant`",
            quoted(name)
        ))
        .or_else(Parameter::Column.to("if it lists them, name it").of(drugs.key()))
        .or_else(Parameter::Column.to("leave the drugs out").of(drugs.key()).value(""))),
        _ => Ok(()),
    }
}
