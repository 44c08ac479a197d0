//! Couples' risks.

use axum::response::Response;
use hemalens_advise::couples::{self, Couples, Pairing};
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

use super::State;
use super::description::NEGOTIATED;
use super::reading::ReadQuery;
use crate::problem::{Problem, Result};
use crate::representation::{Kind, Wanted};
use crate::upload::{JsonBody, Query, Upload};

/// Each partner's states, joined by `+`.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"first": "beta+alpha0", "second": "hb-e"}))]
pub struct Genotypes {
    first: String,
    second: String,
}

/// Gives the risk per pregnancy for two stated genotypes
#[utoipa::path(post, path = "/api/v1/couple", request_body = Genotypes,
    responses((status = 200, description = NEGOTIATED)))]
pub async fn stated(wanted: Wanted, JsonBody(genotypes): JsonBody<Genotypes>) -> Result<Response> {
    respond(
        &Couples::stated(&genotypes.first, &genotypes.second, Default::default())
            .map_err(Problem::unusable)?,
        wanted,
    )
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PairQuery {
    /// The column whose value partners share, or that holds the partner's id.
    pair_by: Option<String>,
    /// The column of DNA results.
    genotype: Option<String>,
}

/// Screens a file and gives the risks of the couples in it, the gravest first
#[utoipa::path(post, path = "/api/v1/couples", params(PairQuery, ReadQuery),
    request_body(content = Upload, content_type = "application/octet-stream"),
    responses((status = 200, description = NEGOTIATED)))]
pub async fn from_file(
    app: State,
    wanted: Wanted,
    Query(PairQuery { pair_by, genotype }): Query<PairQuery>,
    Query(reading): Query<ReadQuery>,
    file: Upload,
) -> Result<Response> {
    let (screener, pairing) = (app.screener.clone(), Pairing { pair_by, genotype });
    app.aside(move || {
        respond(
            &couples::from_file(&screener, &[file.into_input()], &reading.options()?, &pairing)?.0,
            wanted,
        )
    })
    .await
}

fn respond(couples: &Couples, wanted: Wanted) -> Result<Response> {
    Ok(match wanted.kind {
        Kind::Html => wanted.answer(hemalens_report::couple::page(couples).to_string()),
        _ => wanted.answer(wanted.rows(&couples.schema(), |rows| Ok(couples.write_rows(rows)?))?.0),
    })
}
