//! Thrombophilia work-ups.

use axum::response::Response;
use hemalens_clinic::thrombophilia::Template;

use super::State;
use super::description::NEGOTIATED;
use super::reading::ReadQuery;
use crate::problem::{Problem, Result};
use crate::representation::{Kind, Wanted};
use crate::upload::{Query, Upload};

/// Applies the thrombophilia criteria to a sheet of work-ups
#[utoipa::path(post, path = "/api/v1/thrombophilia", params(ReadQuery),
    request_body(content = Upload, content_type = "application/octet-stream"),
    responses((status = 200, description = NEGOTIATED)))]
pub async fn assess(
    app: State,
    wanted: Wanted,
    Query(reading): Query<ReadQuery>,
    file: Upload,
) -> Result<Response> {
    let adviser = app.adviser.clone();
    app.aside(move || {
        let advised = adviser.advise(&[file.into_input()], &reading.options()?).map_err(Problem::unusable)?;
        Ok(match wanted.kind {
            Kind::Html => wanted.answer(hemalens_report::thrombophilia::page(&advised).0.to_string()),
            _ => wanted.answer(wanted.rows(&advised.schema(), |rows| Ok(advised.write_rows(rows)?))?.0),
        })
    })
    .await
}

/// Gives a blank sheet of work-ups, with its columns explained
#[utoipa::path(get, path = "/api/v1/thrombophilia/template", responses((status = 200, description = NEGOTIATED)))]
pub async fn template(wanted: Wanted) -> Result<Response> {
    Ok(wanted.answer(wanted.rows(&Template::schema(), |rows| Ok(Template::write(rows)?))?.0))
}
