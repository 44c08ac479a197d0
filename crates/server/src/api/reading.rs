//! How a file is read.

use std::collections::BTreeMap;

use axum::Json;
use hemalens_app::options::{Kept, Reading};
use hemalens_lab::{FileSummary, Table, parse};
use serde::Serialize;
use utoipa::ToSchema;

use super::state::State;
use crate::operation::Part;
use crate::problem::Result;
use crate::query::Query;
use crate::upload::Upload;

/// A column with more distinct values than this is no target, and may hold identifiers.
const MOST_LABELS: usize = 30;

/// Shows how each file's columns and units are read
#[utoipa::path(post, path = "/api/v1/read", params(Reading, Kept),
    responses((status = 200, description = "Format, columns, units and notes", body = Vec<Object>)))]
pub async fn read(app: State, query: Query, mut upload: Upload) -> Result<Json<Vec<FileSummary>>> {
    let options = query.reading()?;
    app.aside(move || Ok(Json(hemalens_lab::read(&upload.take(Part::File), &options)?.files().to_vec())))
        .await
}

#[derive(Serialize, ToSchema)]
pub struct LabelledColumn {
    header: String,
    /// Each distinct value with its count, where there are few.
    labels: BTreeMap<String, usize>,
}

/// Lists any table's columns, with the labels of those that could be a study's target
#[utoipa::path(post, path = "/api/v1/table", params(Reading, Kept),
    responses((status = 200, description = "The columns", body = Vec<LabelledColumn>)))]
pub async fn table(app: State, query: Query, mut upload: Upload) -> Result<Json<Vec<LabelledColumn>>> {
    app.aside(move || {
        let table = hemalens_lab::read_table(&upload.cohort()?, &query.reading()?, usize::MAX)?;
        let column = |(at, header): (usize, &String)| LabelledColumn {
            header: header.clone(),
            labels: labels(&table, at),
        };
        Ok(Json(table.headers().iter().enumerate().map(column).collect()))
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
