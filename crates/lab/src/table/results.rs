//! A column of one analyte's results, with its unit settled.

use hemalens_table::Cell;

use super::mapping::Mapping;
use crate::naming::{self, Named};
use crate::unit::{self, Checked, Series, Stated, Unit, Verdict};
use crate::{Analyte, ReadOptions, Result, Sample};
use hemalens_table::parse::{self, NumberStyle, Value};
use hemalens_table::read::Layout;
use hemalens_table::read::{Row, Rows};

pub(crate) struct ResultColumn {
    pub analyte: Analyte,
    pub column: usize,
    pub verdict: Verdict,
    style: NumberStyle,
    /// Neighbors that give each row's unit and flag.
    units: Option<usize>,
    flags: Option<usize>,
    /// The unit and the range within which a bare number needs no further look.
    plain: Option<(Unit, f64, f64)>,
}

impl ResultColumn {
    /// `rows` are the first of the table.
    pub fn all(mapping: &Mapping, layout: &Layout, rows: &Rows, options: &ReadOptions) -> Result<Vec<Self>> {
        let table_style =
            || NumberStyle::of(mapping.analytes.iter().flat_map(|(column, _)| rows.cells(*column).take(200)));
        let mut columns: Vec<_> = mapping
            .analytes
            .iter()
            .map(|&(column, Named { analyte, .. })| Self {
                analyte,
                column,
                verdict: Verdict::Undecided,
                style: if rows.numbers(column).is_some() {
                    NumberStyle::POINT
                } else {
                    NumberStyle::of(rows.cells(column)).or_else(table_style)
                },
                units: companion(layout, column, analyte, &["unit", "units"])
                    .filter(|&units| rows.texts(units).any(|unit| Unit::parse(analyte, unit).is_some())),
                flags: companion(layout, column, analyte, &["/m", "flag", "flags"]),
                plain: None,
            })
            .collect();

        let numbers: Vec<Vec<_>> = columns
            .iter()
            .map(|column| match rows.numbers(column.column).filter(|_| column.units.is_none()) {
                Some(numbers) => {
                    numbers.iter().map(|&number| if number.is_finite() { number } else { f64::NAN }).collect()
                }
                None => rows.iter().map(|row| column.value(row).bare_number()).collect(),
            })
            .collect();
        let series = mapping.analytes.iter().zip(&numbers).map(|((column, named), values)| {
            let stated = match options.unit(named.analyte)? {
                Some(unit) => Stated::ByUser(unit),
                None if !named.unit.is_empty() => Stated::Label(named.unit.clone()),
                None if layout.headers[*column] == named.analyte.key() => Stated::OwnName,
                None => Stated::Nothing,
            };
            Ok(Series { analyte: named.analyte, stated, values })
        });
        let verdicts = unit::settle(&series.collect::<Result<Vec<_>>>()?);

        for (column, verdict) in columns.iter_mut().zip(verdicts) {
            if verdict == Verdict::Undecided {
                return Err(unit::undecided().in_column(&layout.headers[column.column]));
            }
            if let (Verdict::Stated(unit) | Verdict::Inferred(unit), None, None) =
                (&verdict, column.units, column.flags)
            {
                // Values near zero have rules of their own, and take the long way.
                column.plain = Some((
                    *unit,
                    column.analyte.possible().start().max(0.1),
                    *column.analyte.possible().end(),
                ));
            }
            column.verdict = verdict;
        }
        Ok(columns)
    }

    fn value(&self, row: Row<'_>) -> Value {
        let mut value = self.style.value(row.cell(self.column));
        if let Value::Number(reading, unit) = &mut value {
            reading.flag = reading.flag.max(self.flags.and_then(|flags| parse::flag(row.text(flags))));
            if let Some(units) = self.units.filter(|_| unit.is_empty()) {
                unit.push_str(row.text(units));
            }
        }
        value
    }

    /// The value of a clean cell, at once.
    #[inline(always)]
    fn quick(&self, cell: &Cell<'_>) -> Option<f64> {
        let (unit, low, high) = self.plain?;
        let value = unit.convert(self.style.plain(cell)?);
        ((low..=high).contains(&value) || (value == 0.0 && low == 0.1)).then_some(value)
    }

    fn check(&self, row: Row<'_>) -> Option<Checked> {
        unit::check(self.analyte, self.value(row), &row.cell(self.column), &self.verdict)
    }

    /// Reads a run of rows, from the `first`, each into its sample.
    #[inline]
    pub fn read(&self, rows: &Rows, first: usize, samples: &mut [Sample]) {
        let numbered = (first..).zip(samples);
        match rows.numbers(self.column) {
            Some(numbers) => numbered.for_each(|(at, sample)| {
                if !numbers[at].is_nan() {
                    self.take(Cell::Number(numbers[at]), rows, at, sample)
                }
            }),
            None => {
                numbered.for_each(|(at, sample)| self.take(rows.row(at).cell(self.column), rows, at, sample))
            }
        }
    }

    #[inline(always)]
    fn take(&self, cell: Cell<'_>, rows: &Rows, at: usize, sample: &mut Sample) {
        match self.quick(&cell) {
            Some(value) if !sample.reported().contains(self.analyte) => sample.set(self.analyte, value),
            _ if cell.is_empty() => {}
            _ => self.look_closer(rows.row(at), sample),
        }
    }

    #[cold]
    fn look_closer(&self, row: Row<'_>, sample: &mut Sample) {
        self.check(row).into_iter().for_each(|checked| checked.apply(self.analyte, sample));
    }
}

/// A column such as `Hb unit`, or a bare `Unit` right after the result.
fn companion(layout: &Layout, column: usize, analyte: Analyte, endings: &[&str]) -> Option<usize> {
    (0..layout.headers.len()).find(|&other| {
        let header = layout.headers[other].to_lowercase();
        endings.iter().filter_map(|ending| header.strip_suffix(ending)).any(|name| {
            name.is_empty() && other == column + 1
                || naming::recognize(name, "").is_some_and(|named| named.analyte == analyte)
        })
    })
}
