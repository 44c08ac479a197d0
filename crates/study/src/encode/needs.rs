//! What features ask of their inputs, and the check that the inputs have it.

use hemalens_lab::{
    Analyte, AnalyteSet, ColumnSummary, FileFormat, FileSummary, Input, Needs, ReadOptions, Reader, Sample,
    Tables, parse,
};
use hemalens_table::Parameter;
use hemalens_table::read::find_header;

use crate::error::{listed, require};
use crate::{Feature, Kind, Result};

/// The fields that can give an age or a sex, with its own first.
pub(crate) const AGE: [&str; 3] = ["age_years", "age_and_sex", "birth_date"];
pub(crate) const SEX: [&str; 2] = ["sex", "age_and_sex"];

/// The indices that follow from each other.
const NORMAL_INDICES: [(Analyte, f64); 6] = {
    use Analyte::{Hb, Hct, Mch, Mchc, Mcv, Rbc};
    [(Rbc, 5.0), (Hb, 15.0), (Hct, 45.0), (Mcv, 90.0), (Mch, 30.0), (Mchc, 33.3)]
};

fn fields_of(kind: &Kind) -> &'static [&'static str] {
    match kind {
        Kind::Age => &AGE,
        Kind::Sex => &SEX,
        _ => &[],
    }
}

/// The options under which samples have these features.
pub(crate) fn reading(
    features: &[Feature],
    options: &ReadOptions,
    tables: Tables,
    ignored: Vec<&'static str>,
) -> ReadOptions {
    let by_name = features.iter().filter(|feature| !feature.is_found_by_meaning());
    let fallback = |feature: &Feature| Some((*fields_of(&feature.kind).first()?, feature.name.clone()));
    let needs = Needs {
        extras: by_name.map(|feature| feature.name.clone()).collect(),
        fallbacks: features.iter().filter_map(fallback).collect(),
        ignored,
        tables,
        ..Needs::default()
    };
    ReadOptions { needs, ..options.clone() }
}

/// Opens laboratory files or any other tables, for these features alone.
pub(crate) fn read_any(features: &[Feature], inputs: &[Input], options: &ReadOptions) -> Result<Reader> {
    let has_results = features.iter().any(|feature| feature.analyte().is_some());
    let tables = if has_results { Tables::Any } else { Tables::WithoutResults };
    let is_idle = |key: &&str| !features.iter().any(|feature| fields_of(&feature.kind).contains(key));
    let ignored = AGE.into_iter().chain(SEX).filter(is_idle).collect();
    check_heeded(features, options)?;
    let reader = hemalens_lab::read(inputs, &reading(features, options, tables, ignored))?;
    // Messages have no columns to show whether they tell age and sex.
    check_reader(features.iter().filter(|f| !reader.is_joined() || fields_of(&f.kind).is_empty()), &reader)?;
    Ok(reader)
}

/// A model cannot do without a column that the user said to ignore.
pub(crate) fn check_heeded(features: &[Feature], options: &ReadOptions) -> Result<()> {
    let by_name = features.iter().filter(|feature| !feature.is_found_by_meaning());
    let ignored: Vec<_> = by_name.map(|it| &it.name).filter(|name| options.profile.ignores(name)).collect();
    require!(ignored.is_empty(), "the model needs {}, which must not be ignored", listed(ignored));
    Ok(())
}

/// The names of the columns or tests from which no feature, and no row's id, can come. Where rows are joined, the
/// fields about a sample decide which belong together.
pub(crate) fn unused<'a>(
    features: &'a [Feature],
    columns: &'a [ColumnSummary],
    is_joined: bool,
) -> impl Iterator<Item = &'a str> {
    let needs = |is_one: &dyn Fn(&Feature) -> bool| features.iter().any(is_one);
    let is_used = move |column: &ColumnSummary| {
        let is_named = |it: &Feature| parse::name_key(&it.name) == parse::name_key(&column.header);
        needs(&is_named)
            || column.field.is_some_and(|key| match Analyte::from_key(key) {
                // A missing red-cell index follows from the others.
                Some(own) => needs(&|feature| {
                    feature.analyte().is_some_and(|it| it == own || [it, own].iter().all(is_index))
                }),
                None if is_joined || ["id", "serial"].contains(&key) => true,
                None if ["collected_at", "age_unit"].contains(&key) => needs(&|it| it.kind == Kind::Age),
                None => needs(&|feature| fields_of(&feature.kind).contains(&key)),
            })
    };
    columns.iter().filter(move |column| !is_used(column)).map(|column| column.header.as_str())
}

fn is_index(analyte: &Analyte) -> bool {
    NORMAL_INDICES.iter().any(|(index, _)| index == analyte)
}

/// Tables that are not joined must each have every feature.
pub(crate) fn check_reader<'a>(
    features: impl Iterator<Item = &'a Feature> + Clone,
    reader: &Reader,
) -> Result<()> {
    let files = reader.files();
    // A join goes by results, so it leaves out a table that has the model's other columns alone.
    let stands_alone = |file: &&FileSummary| {
        let has = |feature: &Feature| {
            file.columns.iter().any(|it| parse::name_key(&it.header) == parse::name_key(&feature.name))
        };
        !reader.is_joined()
            || (file.format == FileFormat::WideTable
                && analytes(&file.columns).is_empty()
                && features.clone().any(|feature| !feature.is_found_by_meaning() && has(feature)))
    };
    for file in files.iter().filter(stands_alone) {
        check(features.clone(), &file.name, &file.columns, analytes(&file.columns))?;
    }
    if !reader.is_joined() {
        return Ok(());
    }
    let mut columns: Vec<ColumnSummary> = Vec::new();
    for column in files.iter().flat_map(|file| &file.columns) {
        if columns.iter().all(|known| known.header != column.header) {
            columns.push(column.clone());
        }
    }
    check(features, &listed(files.iter().map(|file| &file.name)), &columns, reader.analytes())
}

pub(crate) fn check<'a>(
    features: impl Iterator<Item = &'a Feature>,
    source: &str,
    columns: &[ColumnSummary],
    analytes: AnalyteSet,
) -> Result<()> {
    let headers: Vec<String> = columns.iter().map(|column| column.header.clone()).collect();
    let mut absent = Vec::new();
    for feature in features {
        if feature.is_found_by_meaning() {
            absent.extend((!gives(columns, analytes, &feature.kind)).then_some(feature));
        } else if let Err(error) = find_header(&headers, &feature.name) {
            // Two columns under a feature's name are a fault of their own.
            if headers.iter().any(|header| parse::name_key(header) == parse::name_key(&feature.name)) {
                return Err(error.in_file(source).into());
            }
            absent.push(feature);
        }
    }
    let Some(first) = absent.first() else { return Ok(()) };
    let labels = listed(absent.iter().map(|feature| feature.label()));
    require!(!columns.is_empty(), "the model needs {labels}, but no result in {source} gives it");
    let key = first.analyte().map(Analyte::key).or(fields_of(&first.kind).first().copied());
    let cause = format!(
        "{source} has no column for {labels}, which the model needs; its columns are {}",
        listed(&headers)
    );
    Err(crate::Error::Invalid(match key {
        Some(key) => {
            hemalens_lab::Note::new(cause).or_else(Parameter::Column.to("add the column, or name it").of(key))
        }
        None => format!("{cause}; add or rename the column").into(),
    }))
}

/// Whether samples from these columns can have a feature that is found by meaning.
pub(crate) fn gives(columns: &[ColumnSummary], analytes: AnalyteSet, kind: &Kind) -> bool {
    match kind {
        Kind::Analyte { analyte, .. } => can_give(analytes, *analyte),
        _ => columns.iter().filter_map(|column| column.field).any(|key| fields_of(kind).contains(&key)),
    }
}

/// The analytes that have a column.
pub(crate) fn analytes(columns: &[ColumnSummary]) -> AnalyteSet {
    columns.iter().filter_map(|column| Analyte::from_key(column.field?)).collect()
}

/// Whether these analytes include one, or imply it.
pub(crate) fn can_give(present: AnalyteSet, wanted: Analyte) -> bool {
    let known = NORMAL_INDICES.into_iter().filter(|(analyte, _)| present.contains(*analyte));
    let sample = known.fold(Sample::default(), |sample, (analyte, value)| sample.with(analyte, value));
    present.contains(wanted) || sample.derived(wanted).is_some()
}
