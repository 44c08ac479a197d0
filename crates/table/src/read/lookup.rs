//! A column or a sheet by the name that a user gave for it.

use crate::parse::name_key;
use crate::{Error, Result, quoted};

#[derive(Clone, Copy, Debug)]
pub enum SheetName<'a> {
    /// A file that lacks it is refused.
    Required(&'a str),
    /// A file that lacks it is read as if no sheet were named.
    Usual(&'a str),
}

impl<'a> SheetName<'a> {
    /// The name to look for among these.
    pub(super) fn among(self, sheets: &[String]) -> Option<&'a str> {
        match self {
            Self::Required(name) => Some(name),
            Self::Usual(name) => sheets.iter().any(|sheet| name_key(sheet) == name_key(name)).then_some(name),
        }
    }
}

pub fn find_header(headers: &[String], wanted: &str) -> Result<usize> {
    let matching =
        |same: &dyn Fn(&str) -> bool| (0..headers.len()).filter(|&at| same(&headers[at])).collect::<Vec<_>>();
    let key = name_key(wanted);
    let mut found = matching(&|header| header == wanted.trim());
    if found.is_empty() && !key.is_empty() {
        found = matching(&|header| name_key(header) == key);
    }
    match found[..] {
        [column] => Ok(column),
        [] => Err(no_such_column(headers, wanted)),
        _ => Err(Error::invalid(format!(
            "{} columns are named {}; rename all but one",
            found.len(),
            quoted(wanted)
        ))),
    }
}

fn no_such_column(headers: &[String], wanted: &str) -> Error {
    let nearest = suggestion(wanted, headers.iter().map(String::as_str));
    Error::invalid(format!(
        "there is no column {}{nearest}; the columns are {}",
        quoted(wanted),
        listed(headers)
    ))
}

pub fn listed(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 40;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| quoted(name.as_ref())).collect();
    let more = match names {
        [only] if only.as_ref().split_whitespace().count() > 2 => {
            " (one column: separate cells by commas, semicolons or tabs, not by spaces)".to_owned()
        }
        _ if names.len() > SHOWN => format!(" and {} more", names.len() - SHOWN),
        _ => String::new(),
    };
    shown.join(", ") + &more
}

/// The candidate nearest to a mistyped name, as the end of a message.
pub fn suggestion<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> String {
    let key: String = name_key(name).chars().take(200).collect();
    let scored = candidates
        .filter(|candidate| candidate.len() <= 200)
        .map(|candidate| (strsim::jaro_winkler(&key, &name_key(candidate)), candidate));
    let nearest = scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(score, _)| *score > 0.8);
    nearest.map(|(_, candidate)| format!(" (did you mean {}?)", quoted(candidate))).unwrap_or_default()
}
