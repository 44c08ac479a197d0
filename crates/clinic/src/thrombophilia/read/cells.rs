//! A series of cells as values. What cannot be read is kept as such, and never becomes a "no".

use hemalens_lab::parse::{self, DateError, NumberStyle};
use hemalens_lab::{Bound, Error, KnownColumns, ReadOptions, Reading, Result, Table, quoted};
use hemalens_table::rounded;

use super::layout::Series;
use crate::thrombophilia::columns::{Column, Field, Group, Kind, lists};
use crate::thrombophilia::results::Test;
use crate::thrombophilia::workup::Value;

/// This many titers that are all 0 or 1 may be codes, whatever the other columns hold.
const CODES_IN_A_COLUMN: usize = 10;

/// A cell's value, or what would make it readable. A blank has neither.
pub type Parsed = Option<std::result::Result<Value, String>>;

pub struct SeriesReader<'a> {
    pub table: &'a Table,
    pub options: &'a ReadOptions,
    /// Every titer of the table is 0 or 1, so that a 1 may stand for "positive".
    pub titers_look_coded: bool,
    pub notes: &'a mut Vec<String>,
}

impl SeriesReader<'_> {
    /// One for each of the series' rows.
    pub fn read(&mut self, series: &Series) -> Result<Vec<Parsed>> {
        let (table, column) = (self.table, series.field.column());
        let cells = series.rows.iter().map(|&row| table.text(row, series.column));
        let parsed: Vec<Parsed> = match (series.field, column.kind) {
            (Field::Sex, _) => {
                let sexes = personal(series, table.sexes(self.options)?, cells, parse::sex);
                sexes.map(|sex| Some(Ok(Value::Choice(sex?.key())))).collect()
            }
            (Field::AgeYears, _) => {
                let ages = personal(series, table.ages(self.options)?, cells, |text| parse::age_years(text));
                ages.map(|age| Some(Ok(Value::Number(age?.into())))).collect()
            }
            (_, Kind::Date) => return self.dates(series),
            (_, Kind::Number) => {
                let style = table.number_style(series.column);
                let factor = self.factor(series, style)?;
                let is_coded = is_titer(series.field)
                    && self.stated_unit(series).is_none()
                    && (self.titers_look_coded || codes(table, series) >= Some(CODES_IN_A_COLUMN));
                cells.map(|text| number(text, column, style, factor, is_coded)).collect()
            }
            (_, Kind::List) => cells.map(|text| list(text, column)).collect(),
            (Field::LupusAnticoagulant, _) => {
                // Among ratios, 1 is a ratio too.
                let style = table.number_style(series.column);
                let has_ratios =
                    cells.clone().any(|text| style.number(text).is_some_and(|n| n.fract() != 0.0));
                let is_ratio = |text| has_ratios && style.number(text).is_some();
                cells
                    .map(|text| if is_ratio(text) { unreadable(text, column) } else { choice(text, column) })
                    .collect()
            }
            (_, Kind::Choice | Kind::Text) => cells.map(|text| choice(text, column)).collect(),
        };
        Ok(parsed)
    }

    fn dates(&self, series: &Series) -> Result<Vec<Parsed>> {
        let style = self.table.date_style(series.column);
        let date = |&row: &usize| {
            let text = self.table.text(row, series.column);
            match style.moment(text) {
                Ok(moment) => Ok(Some(Ok(Value::Date(moment.date)))),
                Err(error @ DateError::Ambiguous { .. }) => {
                    Err(self.table.error(row, series.column, error.about(text)))
                }
                Err(_) if parse::is_missing(text) || parse::yes_no(text) == Some(false) => Ok(None),
                Err(_) => Ok(Some(Err("write it as 2026-03-02".into()))),
            }
        };
        series.rows.iter().map(date).collect()
    }

    fn stated_unit<'a>(&'a self, series: &'a Series) -> Option<&'a str> {
        let given = self.options.units.iter().find(|(key, _)| Field::named(key) == Some(series.field));
        given.map(|(_, unit)| unit.as_str()).or(series.unit.as_deref())
    }

    /// What turns the series' numbers into the column's own unit.
    fn factor(&mut self, series: &Series, style: NumberStyle) -> Result<f64> {
        let column = series.field.column();
        if column.units.is_empty() {
            return Ok(1.0);
        }
        if let Some(unit) = self.stated_unit(series) {
            return column.factor(unit).ok_or_else(|| {
                let known: Vec<_> = column.units.keys().map(String::as_str).collect();
                let (key, unit, known) = (&column.key, quoted(unit), known.join(", "));
                let remedy = format!(
                    "give one of {known} with --unit {key}=UNIT, or leave it out with --column {key}="
                );
                Error::invalid(format!("{unit} is not a unit of {key}; {remedy}")).in_column(&series.name)
            });
        }
        let numbers: Vec<f64> =
            series.rows.iter().filter_map(|&row| style.number(self.table.text(row, series.column))).collect();
        let fit =
            |factor: f64| numbers.iter().filter(|&&number| is_possible(number * factor, column)).count();
        // Whole numbers are no evidence of IU/mL: a protein C of 1 may well be 1%.
        let has_fractions = numbers.iter().any(|number| number.fract() != 0.0);
        let other = column.units.iter().find(|&(_, &factor)| {
            2 * fit(1.0) < numbers.len() && 2 * fit(factor) > numbers.len() && (factor < 1.0 || has_fractions)
        });
        let Some((unit, &factor)) = other else { return Ok(1.0) };
        self.notes.push(format!("{} is read as {unit}, from its values", quoted(&series.name)));
        Ok(factor)
    }
}

/// A column's values as samples have them, with its codes and units; a long table's are read cell by cell.
fn personal<'a, T: Copy>(
    series: &Series,
    column: Option<(usize, Vec<Option<T>>)>,
    cells: impl Iterator<Item = &'a str>,
    parse: fn(&str) -> Option<T>,
) -> impl Iterator<Item = Option<T>> {
    let values = column.filter(|(column, _)| *column == series.column).map(|(_, values)| values);
    cells
        .zip(&series.rows)
        .map(move |(text, &row)| values.as_ref().map_or_else(|| parse(text), |values| values[row]))
}

fn is_titer(field: Field) -> bool {
    Test::in_field(field).is_some_and(|(test, _)| test.is_titer())
}

pub fn titers_look_coded(table: &Table, series: &[Series]) -> bool {
    series.iter().filter(|series| is_titer(series.field)).all(|series| codes(table, series).is_some())
}

/// How many numbers a series has, if each is 0 or 1.
fn codes(table: &Table, series: &Series) -> Option<usize> {
    let style = table.number_style(series.column);
    let mut readings = series.rows.iter().filter_map(|&row| style.reading(table.text(row, series.column)));
    readings.try_fold(0, |count, reading| {
        (reading.bound == Bound::Exact && [0.0, 1.0].contains(&reading.value)).then_some(count + 1)
    })
}

fn is_possible(value: f64, column: &Column) -> bool {
    (column.possible[0]..=column.possible[1]).contains(&value)
}

fn unreadable(text: &str, column: &Column) -> Parsed {
    if parse::is_missing(text) || (column.group == Group::Results && lists().not_done.has(text)) {
        return None;
    }
    let number = (column.kind == Kind::Number).then_some("a number");
    let expected: Vec<_> = number.into_iter().chain(column.choices.iter().map(String::as_str)).collect();
    Some(Err(format!("write {}", expected.join(" or "))))
}

fn choice(text: &str, column: &'static Column) -> Parsed {
    let telling = || text.split(' ').filter(|word| !column.ignores(word)).collect::<Vec<_>>().join(" ");
    let choice = column.choice(text).or_else(|| column.choice(&telling()));
    choice.map(|choice| Ok(Value::Choice(choice))).or_else(|| unreadable(text, column))
}

fn number(text: &str, column: &'static Column, style: NumberStyle, factor: f64, is_coded: bool) -> Parsed {
    // `2+` is a strength of reaction, and no titer of 2.
    let is_strength = is_titer(column.field) && (text.starts_with('+') || text.ends_with('+'));
    let Some((reading, unit)) = style.quantity(text).filter(|_| !is_strength) else {
        return choice(text, column);
    };
    let Some(factor) = (if unit.is_empty() { Some(factor) } else { column.factor(&unit) }) else {
        return unreadable(text, column);
    };
    let reading = Reading { value: rounded(reading.value * factor, 6), ..reading };
    let is_below_range = matches!(reading.bound, Bound::Below | Bound::AtMost)
        && (0.0..column.possible[0]).contains(&reading.value);
    Some(if is_coded && unit.is_empty() && reading.value == 1.0 {
        Err(format!(
            "it may be a titer or a code for positive: write positive, or add --unit {}=U",
            column.key
        ))
    } else if is_possible(reading.value, column) || is_below_range {
        Ok(Value::Number(reading))
    } else {
        let [low, high] = column.possible;
        let unit = column.unit.as_ref().map(|unit| format!(" {unit}")).unwrap_or_default();
        // A spreadsheet stores a typed 55% as 0.55.
        let remedy = if unit == " %" && reading.value < low {
            format!("; if 1 stands for 100%, add --unit {}=IU/mL", column.key)
        } else {
            String::new()
        };
        Err(format!("it must lie between {low} and {high}{unit}{remedy}"))
    })
}

/// One word that is not understood may be another drug, so it makes the whole cell unreadable.
fn list(text: &str, column: &'static Column) -> Parsed {
    if let Some(choice) = column.choice(text) {
        return Some(Ok(Value::List([choice].into())));
    }
    let mut choices = Vec::new();
    for item in text.split([',', ';', '+', '/', '&']) {
        let words =
            item.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty() && !column.ignores(word));
        let of_words = || words.map(|word| column.choice(word)).collect::<Option<Vec<_>>>();
        let is_dose = !item.chars().any(char::is_alphabetic);
        match column.choice(item).filter(|_| !is_dose).map(|choice| vec![choice]).or_else(of_words) {
            Some(found) => choices.extend(found),
            None => return unreadable(text, column),
        }
    }
    if choices.is_empty() || parse::is_missing(text) {
        unreadable(text, column)
    } else {
        Some(Ok(Value::List(choices.into())))
    }
}
