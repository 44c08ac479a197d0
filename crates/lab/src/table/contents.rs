//! A header's meaning, held against its column's values.

use hemalens_table::Parameter;
use hemalens_table::parse::{NumberStyle, name_key};
use hemalens_table::read::{Layout, Row, Rows};

use super::mapping::FieldColumn;
use crate::field::Field;
use crate::naming::{self, Named};
use crate::sample::implied;
use crate::unit::Unit;
use crate::unread::{Subject, is_unrelated};
use crate::{Analyte, Error, Panel, ReadOptions, Result, quoted};

/// In fewer rows, a likeness may be chance.
const FEW: usize = 3;

/// Finds a variant that is none: a column such as `HAEMOGLOBINS` or `HGB-S (g/dL)` that holds hemoglobin itself.
/// It becomes Hb where there is no other, and else is taken out and given back.
pub(super) fn hemoglobin_as_variant(
    analytes: &mut Vec<(usize, Named)>,
    layout: &Layout,
    rows: &Rows,
    options: &ReadOptions,
) -> Result<Vec<usize>> {
    let fractions = || analytes.iter().filter(|(_, named)| named.analyte.panel() == Panel::Fraction);
    let is_variant = |column: usize, named: &Named| {
        let is_settled = options.chosen(named.analyte.key()).is_some()
            || options.profile.settled(&layout.headers[column]).is_some();
        named.analyte.is_variant() && !is_settled
    };
    let number = |row: Row<'_>, column| NumberStyle::of([row.cell(column)]).number(row.cell(column));
    let hemoglobin = |row: Row<'_>| {
        let known = |analyte| number(row, analytes.iter().find(|(_, named)| named.analyte == analyte)?.0);
        known(Analyte::Hb).or_else(|| implied(Analyte::Hb, known))
    };
    let has_hb = analytes.iter().any(|(_, named)| named.analyte == Analyte::Hb);
    let mut copies = Vec::new();
    for (column, named) in fractions().filter(|(column, named)| is_variant(*column, named)) {
        let pairs: Vec<_> =
            rows.iter().take(200).filter_map(|row| Some((number(row, *column)?, hemoglobin(row)))).collect();
        let is_most = |count: usize| count > 0 && 10 * count >= 9 * pairs.len();
        let is_alike = |(value, hb): &&(f64, Option<f64>)| {
            hb.is_some_and(|hb| [0.1, 1.0, 10.0].iter().any(|scale| (value * scale / hb - 1.0).abs() < 0.1))
        };
        let is_mass = Unit::parse(Analyte::Hb, &named.unit).is_some() && !named.unit.ends_with('%');
        let like_hb = pairs.iter().filter(|(value, _)| (3.0..20.0).contains(value) || *value > 100.0).count();
        if (is_mass || pairs.len() >= FEW) && is_most(pairs.iter().filter(is_alike).count()) {
            copies.push(*column);
        } else if !has_hb && fractions().count() == 1 && pairs.len() >= FEW && is_most(like_hb) {
            let (header, key) = (&layout.headers[*column], named.analyte.key());
            let problem = format!(
                "the column {} is named like {}, but its values are like Hb",
                quoted(header),
                named.analyte
            );
            let say = |what: Analyte, key| {
                Parameter::Column.to(format!("say that it is {what}")).of(key).value(header)
            };
            return Err(Error::invalid(problem)
                .or_else(say(Analyte::Hb, "hb"))
                .or_else(say(named.analyte, key)));
        }
    }
    if !has_hb && let Some(column) = copies.pop() {
        analytes
            .iter_mut()
            .filter(|(at, _)| *at == column)
            .for_each(|(_, named)| named.analyte = Analyte::Hb);
        analytes.sort_by_key(|(_, named)| named.analyte);
    }
    analytes.retain(|(column, _)| !copies.contains(column));
    Ok(copies)
}

/// The columns of a long table that hold results under a header that is not known for it: a peak table's `Area %`, or
/// else the only one whose numbers are possible for their rows' tests.
pub(super) fn value_columns(fields: &[FieldColumn], layout: &Layout, rows: &Rows) -> Vec<usize> {
    let of = |field| fields.iter().filter(move |found| found.field == field).map(|found| found.column);
    let analyte = |row: Row<'_>| {
        Some(naming::identify(&Vec::from_iter(of(Field::Test).map(|at| row.text(at))), "")?.analyte)
    };
    let tests: Vec<_> = rows.iter().take(200).filter_map(|row| Some((row, analyte(row)?))).collect();
    let fits = |column: &usize| {
        let is_possible = |(row, analyte): &&(Row<'_>, Analyte)| {
            let number = NumberStyle::of([row.cell(*column)]).reading(row.cell(*column));
            number.is_some_and(|number| {
                Unit::usual(*analyte).any(|unit| analyte.possible().contains(&unit.convert(number.value)))
            })
        };
        let is_constant = tests.iter().all(|(row, _)| row.cell(*column) == tests[0].0.cell(*column));
        5 * tests.iter().filter(is_possible).count() > 4 * tests.len()
            && !is_constant
            && !is_unrelated(&layout.headers[*column])
    };
    let free = || {
        (0..layout.headers.len().min(100)).filter(|column| fields.iter().all(|found| found.column != *column))
    };
    let is_share = |column: &usize| {
        let header = [&layout.headers[*column], layout.unit(*column)].concat();
        let key = name_key(&header);
        header.contains('%')
            && (key.is_empty() || ["area", "conc", "concentration"].iter().any(|word| key.ends_with(word)))
    };
    let shares: Vec<_> = free().filter(is_share).collect();
    if !shares.is_empty() || of(Field::Value).next().is_some() {
        return shares;
    }
    Some(free().filter(fits).collect::<Vec<_>>()).filter(|fitting| fitting.len() == 1).unwrap_or_default()
}

/// Whether the first column, under a header that we do not know, names each row. Like a serial number, it joins nothing.
pub(super) fn starts_with_ids(layout: &Layout, rows: &Rows, options: &ReadOptions) -> bool {
    let is_code = |text: &str| {
        let has_digit = text.bytes().any(|byte| byte.is_ascii_digit());
        let is_percent = text.parse::<u8>().is_ok_and(|number| number <= 100);
        has_digit && !is_percent && text.len() < 11 && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    let is_unknown = |header: &String| {
        Subject::of(&[header], "") == Subject::Unknown(None) && options.profile.settled(header).is_none()
    };
    layout.headers.first().is_some_and(is_unknown)
        && rows.len() > 1
        && rows.texts(0).all(is_code)
        && rows.texts(0).collect::<rustc_hash::FxHashSet<_>>().len() == rows.len()
}
