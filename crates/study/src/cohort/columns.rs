//! A table's columns as features: the one way from cells to numbers, for training and prediction alike.

use hemalens_lab::{
    Analyte, AnalyteColumn, AnalyteSet, KnownColumns, Panel, ReadOptions, Sample, Sex, Table, parse,
};
use ndarray::Array2;
use rayon::prelude::*;

use super::cells::{CellReader, Flaw};
use super::levels::is_unknown;
use crate::error::{listed, require};
use crate::feature::{spans, width};
use crate::{Feature, Kind, Result};

const ROWS_PER_TASK: usize = 1024;

/// A table, with the columns that are recognized by meaning.
pub(crate) struct Columns<'a> {
    pub table: &'a Table,
    pub analytes: Vec<AnalyteColumn>,
    pub age: Option<(usize, Vec<Option<f64>>)>,
    pub sex: Option<(usize, Vec<Option<Sex>>)>,
}

/// A cell that gave no exact value.
#[derive(Debug, Clone, PartialEq)]
pub struct FlawedCell {
    /// The position among the rows that were encoded.
    pub row: usize,
    /// The row as a spreadsheet numbers it.
    pub source_row: usize,
    pub column: String,
    pub value: String,
    pub flaw: Flaw,
}

/// Where a feature's values are.
#[derive(Clone, Copy)]
enum Place {
    Column(usize),
    /// An index that has no column, and follows from the others.
    Derived,
}

impl<'a> Columns<'a> {
    pub fn new(table: &'a Table, options: &ReadOptions) -> Result<Self> {
        let (age, sex) = (table.ages(options)?, table.sexes(options)?);
        Ok(Self { table, analytes: table.analytes(options)?, age, sex })
    }

    /// What a column means, unless too many of its cells say otherwise, as with coded or rescaled values.
    pub fn meaning(&self, column: usize) -> Option<Kind> {
        let is_here = |found: usize| found == column;
        let (kind, read) = if let Some(found) = self.analytes.iter().find(|found| is_here(found.column)) {
            let exact = found.values.iter().filter(|value| !value.is_nan()).count();
            (Kind::analyte(found.analyte), exact + found.bounds.len())
        } else if let Some((_, ages)) = self.age.as_ref().filter(|(found, _)| is_here(*found)) {
            (Kind::Age, ages.iter().flatten().count())
        } else {
            let (_, sexes) = self.sex.as_ref().filter(|(found, _)| is_here(*found))?;
            (Kind::Sex, sexes.iter().flatten().count())
        };
        let is_most_of = |cells: usize| read * 5 >= cells * 4;
        let filled = || self.table.texts(column).filter(|cell| !is_unknown(cell)).count();
        (is_most_of(self.table.row_count()) || is_most_of(filled())).then_some(kind)
    }

    /// A column by its header, or by the product's name for what it holds.
    pub fn named(&self, name: &str) -> Result<usize> {
        let by_meaning = || match name.trim().to_lowercase().as_str() {
            "age" | "age_years" => self.age.as_ref().map(|(column, _)| *column),
            "sex" => self.sex.as_ref().map(|(column, _)| *column),
            key => self.analyte(Analyte::from_key(key)?).map(|found| found.column),
        };
        Ok(self.table.find(name).or_else(by_meaning).map_or_else(|| self.table.require(name), Ok)?)
    }

    /// The analytes that have a column.
    pub fn present(&self) -> AnalyteSet {
        self.analytes.iter().map(|found| found.analyte).collect()
    }

    pub fn analyte(&self, analyte: Analyte) -> Option<&AnalyteColumn> {
        self.analytes.iter().find(|found| found.analyte == analyte)
    }

    /// An index as it follows from a row's others, or NaN.
    pub fn derived(&self, analyte: Analyte, row: usize) -> f64 {
        let mut sample = Sample::default();
        for found in self.analytes.iter().filter(|found| found.analyte.panel() == Panel::Count) {
            if !found.values[row].is_nan() {
                sample.set(found.analyte, found.values[row]);
            }
        }
        sample.derived(analyte).unwrap_or(f64::NAN)
    }

    /// The column of a feature, if it has its own.
    fn column_of(&self, feature: &Feature) -> Option<usize> {
        let by_meaning = match feature.kind {
            Kind::Analyte { analyte, .. } => return self.analyte(analyte).map(|found| found.column),
            Kind::Age => self.age.as_ref().map(|(column, _)| *column),
            Kind::Sex => self.sex.as_ref().map(|(column, _)| *column),
            _ => None,
        };
        by_meaning.or_else(|| self.table.find(&feature.name))
    }

    fn place(&self, feature: &Feature) -> Option<Place> {
        let derived =
            feature.analyte().filter(|&analyte| can_give(self.present(), analyte)).map(|_| Place::Derived);
        self.column_of(feature).map(Place::Column).or(derived)
    }

    /// The features of some rows. With `derive`, a missing red-cell index follows from the others.
    pub fn encode(
        &self,
        features: &[Feature],
        rows: &[usize],
        derive: bool,
    ) -> Result<(Array2<f64>, Vec<FlawedCell>)> {
        // Two columns under a feature's name are a fault of their own, which `require` words.
        for feature in features.iter().filter(|feature| self.place(feature).is_none()) {
            let key = parse::name_key(&feature.name);
            if self.table.headers().iter().any(|header| parse::name_key(header) == key) {
                self.table.require(&feature.name)?;
            }
        }
        let places: Vec<Place> = features.iter().filter_map(|feature| self.place(feature)).collect();
        require!(
            places.len() == features.len(),
            "{} has no column for {}; its columns are {}. Add or rename the column; for an analyte, age or \
             sex, name it as in --column hb=NAME",
            self.table.name(),
            listed(features.iter().filter(|feature| self.place(feature).is_none()).map(Feature::label)),
            listed(self.table.headers())
        );
        let reader = |(feature, place): (_, Place)| match place {
            Place::Column(column) => Some((column, self.cell_reader(feature, column))),
            Place::Derived => None,
        };
        let readers: Vec<_> = features.iter().zip(places).map(reader).collect();
        let (spans, width) = (spans(features), width(features));
        let encode_row = |(position, (&row, encoded)): (usize, (&usize, &mut [f64]))| {
            let mut flawed = Vec::new();
            for ((feature, span), reader) in features.iter().zip(&spans).zip(&readers) {
                let out = &mut encoded[span.clone()];
                if let Some((column, reader)) = reader
                    && let Some(flaw) = self.read(feature, reader, row, *column, out)
                {
                    flawed.push(FlawedCell {
                        row: position,
                        source_row: self.table.source_row(row),
                        column: self.table.headers()[*column].clone(),
                        value: self.table.text(row, *column).to_owned(),
                        flaw,
                    });
                }
                if let Some(analyte) = feature.analyte().filter(|_| derive && out[0].is_nan()) {
                    out[0] = self.derived(analyte, row);
                }
            }
            flawed
        };
        let mut x = vec![f64::NAN; rows.len() * width];
        let each_row = rows.par_iter().zip(x.par_chunks_exact_mut(width)).enumerate();
        let flawed = each_row.with_min_len(ROWS_PER_TASK).flat_map_iter(encode_row).collect();
        Ok((Array2::from_shape_vec((rows.len(), width), x).expect("rows are `width` long"), flawed))
    }

    fn cell_reader<'f>(&self, feature: &'f Feature, column: usize) -> CellReader<'f> {
        // Finding a style can take the whole column.
        let style = (feature.kind == Kind::Number).then(|| self.table.number_style(column));
        CellReader::new(feature, style.unwrap_or_default())
    }

    fn read(
        &self,
        feature: &Feature,
        reader: &CellReader,
        row: usize,
        column: usize,
        out: &mut [f64],
    ) -> Option<Flaw> {
        let cell = || self.table.text(row, column);
        let value = match feature.kind {
            Kind::Analyte { analyte, .. } => {
                let found = self.analyte(analyte)?;
                if let Ok(bound) = found.bounds.binary_search_by_key(&row, |&(row, _)| row) {
                    out[0] = found.bounds[bound].1;
                    return Some(Flaw::Bound);
                }
                Some(found.values[row]).filter(|value| !value.is_nan())
            }
            Kind::Age => self.age.as_ref().map_or_else(|| parse::age_years(cell()), |(_, ages)| ages[row]),
            Kind::Sex => {
                self.sex.as_ref().map_or_else(|| parse::sex(cell()), |(_, sexes)| sexes[row]).map(sex_code)
            }
            _ => return reader.read(cell(), out),
        };
        out[0] = value.unwrap_or(f64::NAN);
        (value.is_none() && !parse::is_missing(cell())).then_some(Flaw::Unusable)
    }
}

pub(crate) fn sex_code(sex: Sex) -> f64 {
    f64::from(sex == Sex::Male)
}

/// Whether these analytes include one, or imply it.
pub(crate) fn can_give(present: AnalyteSet, wanted: Analyte) -> bool {
    use Analyte::{Hb, Hct, Mch, Mchc, Mcv, Rbc};
    let normal = [(Rbc, 5.0), (Hb, 15.0), (Hct, 45.0), (Mcv, 90.0), (Mch, 30.0), (Mchc, 33.3)];
    let known = normal.into_iter().filter(|(analyte, _)| present.contains(*analyte));
    let sample = known.fold(Sample::default(), |sample, (analyte, value)| sample.with(analyte, value));
    present.contains(wanted) || sample.derived(wanted).is_some()
}
