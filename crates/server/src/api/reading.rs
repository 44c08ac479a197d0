//! How a file is read, and how a caller corrects that.

use std::collections::BTreeMap;

use axum::Json;
use hemalens_lab::{FileSummary, ReadOptions, Table, parse, quoted};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::State;
use crate::problem::{Problem, Result};
use crate::upload::{Query, Upload};

/// A column with more distinct values than this is no target, and may hold identifiers.
const MOST_LABELS: usize = 30;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ReadQuery {
    /// Reads a field from a column, as in `hb=Hgb 1`.
    #[serde(default)]
    #[param(required = false)]
    column: Vec<String>,
    /// An analyte's unit, as in `hb=g/L`.
    #[serde(default)]
    #[param(required = false)]
    unit: Vec<String>,
    /// What a code for sex means, as in `0=female`.
    #[serde(default)]
    #[param(required = false)]
    sex_code: Vec<String>,
    /// A column to copy to the results.
    #[serde(default)]
    #[param(required = false)]
    keep: Vec<String>,
    /// The sheet of a workbook.
    sheet: Option<String>,
    /// `day-first` or `month-first`.
    #[param(value_type = Option<String>)]
    dates: Option<hemalens_lab::DateOrder>,
}

impl ReadQuery {
    pub fn options(self) -> Result<ReadOptions> {
        let sex = |(code, sex): (String, String)| {
            Ok((
                code,
                parse::sex(&sex).ok_or_else(|| Problem::malformed("a sex code stands for female or male"))?,
            ))
        };
        Ok(ReadOptions {
            columns: self.column.iter().map(pair).collect::<Result<_>>()?,
            units: self.unit.iter().map(pair).collect::<Result<_>>()?,
            sex_codes: self.sex_code.iter().map(|code| sex(pair(code)?)).collect::<Result<_>>()?,
            keep: self.keep,
            sheet: self.sheet,
            dates: self.dates,
            ..ReadOptions::default()
        })
    }
}

fn pair(text: impl AsRef<str>) -> Result<(String, String)> {
    let text = text.as_ref();
    let (key, value) = text
        .split_once('=')
        .ok_or_else(|| Problem::malformed(format!("write {} as KEY=VALUE", quoted(text))))?;
    Ok((key.to_owned(), value.to_owned()))
}

/// Shows how a file's columns and units are read
#[utoipa::path(post, path = "/api/v1/read", params(ReadQuery),
    request_body(content = Upload, content_type = "application/octet-stream"),
    responses((status = 200, description = "Format, columns, units and notes", body = Vec<Object>)))]
pub async fn read(
    app: State,
    Query(query): Query<ReadQuery>,
    file: Upload,
) -> Result<Json<Vec<FileSummary>>> {
    app.aside(move || Ok(Json(hemalens_lab::read(&[file.into_input()], &query.options()?)?.files().to_vec())))
        .await
}

#[derive(Serialize, ToSchema)]
pub struct Column {
    header: String,
    /// Each distinct value with its count, where there are few.
    labels: BTreeMap<String, usize>,
}

/// Lists any table's columns, with the labels of those that could be a study's target
#[utoipa::path(post, path = "/api/v1/table", params(ReadQuery),
    request_body(content = Upload, content_type = "application/octet-stream"),
    responses((status = 200, description = "The columns", body = Vec<Column>)))]
pub async fn table(app: State, Query(query): Query<ReadQuery>, file: Upload) -> Result<Json<Vec<Column>>> {
    app.aside(move || {
        let table = hemalens_lab::read_table(&file.into_input(), &query.options()?, usize::MAX)?;
        let columns = table.headers().iter().enumerate();
        Ok(Json(
            columns
                .map(|(at, header)| Column { header: header.clone(), labels: labels(&table, at) })
                .collect(),
        ))
    })
    .await
}

fn labels(table: &Table, column: usize) -> BTreeMap<String, usize> {
    let mut labels = BTreeMap::new();
    for label in table.texts(column).map(str::trim).filter(|label| !parse::is_missing(label)) {
        *labels.entry(label.to_owned()).or_default() += 1;
        if labels.len() > MOST_LABELS {
            return BTreeMap::new();
        }
    }
    labels
}
