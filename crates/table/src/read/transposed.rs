//! Tables with a row for each test and a column for each sample.

use super::header::{self, Catalog, DEPTH, Subject};
use super::levels::is_aside;
use super::rows::{Row, Rows};
use super::sheet::{self, NOTES_HEADER, Sheet};
use crate::parse::{
    DateError, DateStyle, NumberStyle, Span, Value, WORDS, flag, is_interval, is_missing, sex,
};
use crate::{Cell, Error, Result, Unusable};

/// No sample has more tests, and each becomes a column.
pub(super) const MOST_ROWS: usize = 2000;

/// The column that names each of several results once, if the table has no header that does.
pub(super) fn labels(rows: &Rows, catalog: &dyn Catalog) -> Option<usize> {
    let top = || rows.iter().take(DEPTH);
    let header = rows.row(header::find(rows, catalog)?);
    let names: Vec<_> = header.filled().take(300).collect();
    if header::known_names(header, catalog) > 0 && catalog.names_results(&names) && !has_amount(header, 0) {
        return None;
    }
    let names_tests = |column: usize| {
        let tests = || top().filter(|row| catalog.subject(row.text(column)) == Some(Subject::Result));
        let mut names: Vec<_> = tests().map(|row| row.text(column)).collect();
        let count = names.len();
        names.sort_unstable();
        names.dedup();
        // An id to their left makes it a table with a row for each test.
        let has_no_id = || {
            let mut left: Vec<_> = tests().filter_map(|row| NumberStyle::POINT.number(row.cell(0))).collect();
            left.dedup();
            column == 0 || left.len() == count || tests().all(|row| row.text(0).is_empty())
        };
        count > 1 && 2 * names.len() > count && has_no_id() && tests().any(|row| has_amount(row, column + 1))
    };
    (0..2).find(|column| names_tests(*column))
}

fn has_amount(row: Row<'_>, from: usize) -> bool {
    (from..row.cell_count()).any(|column| is_amount(row.cell(column)))
}

fn is_amount(cell: Cell<'_>) -> bool {
    !is_interval(&cell.text()) && NumberStyle::POINT.quantity(cell).is_some()
}

#[derive(PartialEq)]
enum Role {
    Sample,
    Units,
    /// They hold for every sample.
    Remarks,
    /// Limits, flags and summaries.
    Nothing,
}

/// The sheet with a row for each sample, below a header and a row of units. None if it has no sample.
pub(super) fn turned(sheet: &Sheet, labels: usize, catalog: &dyn Catalog) -> Result<Option<Rows>> {
    if sheet.rows.len() > MOST_ROWS {
        return Err(Error::too_large(format!(
            "it has a column for each sample, and more rows than the limit of {MOST_ROWS}; give each sample a row"
        )));
    }
    let rows: Vec<_> = sheet.rows.iter().filter(|row| !header::is_decoration(*row)).collect();
    let subject = |row: &Row<'_>| catalog.subject(row.text(labels));
    let values = |row: Row<'_>| row.texts().skip(labels + 1).filter(|cell| !cell.is_empty()).count();
    let tests: Vec<_> = rows.iter().copied().filter(|row| subject(row) == Some(Subject::Result)).collect();
    let Some(first_test) = tests.first() else { return Ok(None) };
    // The row that heads the columns: the fullest of those above the tests that tell of nothing else.
    let heads = rows.iter().copied().take_while(|row| row.line < first_test.line).filter(|row| {
        2 * values(*row) >= values(*first_test).max(1)
            && matches!(subject(row), None | Some(Subject::Test | Subject::Id))
    });
    let head = heads.max_by_key(|row| (values(*row), subject(row).is_some() || row.text(labels).is_empty()));
    let heading = |column: usize| head.map_or("", |row| row.text(column));

    let width = rows.iter().map(|row| row.width()).max().unwrap_or(0);
    let roles: Vec<_> =
        (labels + 1..width).map(|column| (column, role(heading(column), &tests, column, catalog))).collect();
    let with = |wanted: Role| -> Vec<_> {
        roles.iter().filter(|(_, role)| *role == wanted).map(|(column, _)| *column).collect()
    };
    let (samples, units, remarked) = (with(Role::Sample), with(Role::Units), with(Role::Remarks));
    if samples.is_empty() {
        return Ok(None);
    }
    let (mut fields, mut section) = (Vec::new(), "");
    for &row in &rows {
        let label = row.text(labels);
        if values(row) == 0 {
            let is_below_head = head.is_some_and(|head| row.line > head.line);
            section = if is_below_head && is_aside(label) { label } else { section };
        } else if head.is_some_and(|head| head.line == row.line) {
            let is_date = |column: &usize| {
                let text = row.text(*column);
                text.contains(['/', '-', '.', ' '])
                    && DateStyle::default().moment(text) != Err(DateError::Unreadable)
            };
            let is_id = subject(&row) == Some(Subject::Id);
            let has_id = rows.iter().any(|row| subject(row) == Some(Subject::Id));
            let name = if samples.iter().all(is_date) {
                "date"
            } else if has_id {
                "heading"
            } else {
                "id"
            };
            fields.push(((if is_id { label } else { name }).to_owned(), row, None));
        } else {
            // A patient's details may stand once, above the table.
            let is_above = head.is_some_and(|head| row.line < head.line) && values(row) == 1;
            let is_beside = subject(&row).is_some_and(|it| it != Subject::Result)
                && values(row) == 1
                && samples.iter().all(|column| row.text(*column).is_empty())
                && units.iter().all(|column| !catalog.looks_like_unit(row.text(*column)));
            let for_all = (is_above || is_beside).then(|| row.width() - 1);
            if !is_above || subject(&row).is_some() {
                fields.push((format!("{section} {label}").trim().to_owned(), row, for_all));
            }
        }
    }
    let remarks = |column: &usize| {
        let said = tests.iter().map(|row| row.text(*column)).filter(|cell| !cell.is_empty());
        Cell::from(said.collect::<Vec<_>>().join("; "))
    };
    let notes = sheet.notes_by(|note| samples.binary_search(&note.column).ok().map(|_| note.column));

    let mut turned = Rows::default();
    let names =
        fields.iter().map(|(name, ..)| name.as_str()).chain(remarked.iter().map(|column| heading(*column)));
    turned.push(0, names.chain((!notes.is_empty()).then_some(NOTES_HEADER)));
    if let Some(&column) = units.first() {
        let is_unit = |cell: &&str| catalog.looks_like_unit(cell) || Span::named(cell).is_some();
        let unit = |row: Row<'_>, for_all: &Option<usize>| {
            let cell = Some(row.text(column)).filter(|cell| {
                for_all.is_none() && (is_unit(cell) || subject(&row) == Some(Subject::Result))
            });
            Cell::from(cell.map(str::to_owned))
        };
        turned.push(0, fields.iter().map(|(_, row, for_all)| unit(*row, for_all)));
    }
    for &column in &samples {
        let cells = fields.iter().map(|(_, row, for_all)| row.cell(for_all.unwrap_or(column)));
        turned.push(
            column + 1,
            cells.chain(remarked.iter().map(remarks)).chain(notes.get(&column).map(Cell::from)),
        );
        sheet::check_size(&turned)?;
    }
    Ok(Some(turned))
}

fn role(heading: &str, tests: &[Row<'_>], column: usize, catalog: &dyn Catalog) -> Role {
    let cells = || tests.iter().map(|row| row.text(column)).filter(|cell| !is_missing(cell));
    let mostly = |is: &dyn Fn(&str) -> bool| 2 * cells().filter(|cell| is(cell)).count() > cells().count();
    let is_limit = !heading.contains(|c: char| c.is_ascii_digit())
        && (WORDS.limits.has_a_word_of(heading)
            || (heading.len() > 1 && (WORDS.summaries.has(heading) || WORDS.lesser_summaries.has(heading)))
            || (heading.len() > 3
                && sex(heading).is_some()
                && catalog.subject(heading).is_none()
                && mostly(&|cell| cell.contains('-'))));
    if mostly(&|cell| catalog.knows_unit(cell) || (!is_amount(cell.into()) && catalog.looks_like_unit(cell)))
    {
        Role::Units
    } else if is_limit || mostly(&|cell| is_interval(&cell.replace('–', "-")) || flag(cell).is_some()) {
        Role::Nothing
    } else if tests.iter().any(|row| is_amount(row.cell(column))) {
        Role::Sample
    } else if cells().next().is_none() && !heading.contains(|c: char| c.is_ascii_digit()) {
        Role::Nothing
    } else if cells().all(|cell| NumberStyle::POINT.value(cell) != Value::Unusable(Unusable::Unreadable)) {
        // Its results are pending, or in words.
        Role::Sample
    } else {
        Role::Remarks
    }
}
