//! Screening a file, or one person's values.

use std::sync::Arc;

use axum::http::HeaderValue;
use axum::response::Response;
use hemalens_advise::screening::{Screener, Settings};
use hemalens_lab::{MessageFormat, ReadOptions, Reader, Sample};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use super::description::NEGOTIATED;
use super::reading::ReadQuery;
use super::{App, State};
use crate::problem::{Problem, Result};
use crate::representation::{Kind, Wanted};
use crate::upload::{JsonBody, Query, Upload};

#[derive(Default, PartialEq, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ScreenQuery {
    /// The share of carriers among those screened. It changes `p_trait`, not who is referred.
    prevalence: Option<f64>,
    /// Marks this many referrals to test first.
    capacity: Option<usize>,
    /// Adds the published formulas.
    formulas: Option<bool>,
    /// The id of a finished study, whose model then gives the score.
    study: Option<String>,
    /// With `Accept: text/html`, the report of this sample alone, counted from 1.
    sample: Option<usize>,
}

impl ScreenQuery {
    pub fn screener(&self, app: &App) -> Result<Arc<Screener>> {
        if *self == Self::default() {
            return Ok(Arc::clone(&app.screener));
        }
        let mut settings = Settings {
            prevalence: self.prevalence,
            capacity: self.capacity,
            formulas: self.formulas.unwrap_or(false),
            ..app.settings.clone()
        };
        if let Some(study) = &self.study {
            settings.model = Some(app.studies.model(study)?);
        }
        Ok(Arc::new(Screener::new(settings)?))
    }
}

/// Screens a table, a workbook, or an HL7, ASTM or FHIR file
///
/// The `Hemalens-Summary` header counts the referrals. `Hemalens-Problems` counts what could not be read,
/// such as damaged messages, which `/api/v1/read` lists.
#[utoipa::path(post, path = "/api/v1/screen", params(ScreenQuery, ReadQuery),
    request_body(content = Upload, content_type = "application/octet-stream"),
    responses((status = 200, description = NEGOTIATED)))]
pub async fn screen_file(
    app: State,
    wanted: Wanted,
    Query(query): Query<ScreenQuery>,
    Query(reading): Query<ReadQuery>,
    file: Upload,
) -> Result<Response> {
    let (screener, is_quick) = (query.screener(&app)?, file.is_quick() && wanted.kind != Kind::Html);
    let work = move || {
        respond(&screener, screener.read(&[file.into_input()], &reading.options()?)?, wanted, query.sample)
    };
    if is_quick { work() } else { app.aside(work).await }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"values": {"rbc": 5.8, "hb": 116, "mcv": 63.4}, "units": {"hb": "g/L"}}))]
pub struct Person {
    /// Numbers or text, by the names of the sample columns.
    #[schema(value_type = Object)]
    values: IndexMap<String, Value>,
    /// The units of values that are not in the product's own.
    #[serde(default)]
    #[schema(value_type = HashMap<String, String>)]
    units: IndexMap<String, String>,
}

/// Screens one person's values
#[utoipa::path(post, path = "/api/v1/screen/person", params(ScreenQuery), request_body = Person,
    responses((status = 200, description = NEGOTIATED)))]
pub async fn screen_person(
    app: State,
    wanted: Wanted,
    Query(query): Query<ScreenQuery>,
    JsonBody(person): JsonBody<Person>,
) -> Result<Response> {
    let pairs = person.values.into_iter().filter_map(|(field, value)| match value {
        Value::Null => None,
        Value::String(text) => Some((field, text)),
        other => Some((field, other.to_string())),
    });
    let options = ReadOptions { units: person.units, ..ReadOptions::default() };
    let sample = Sample::from_pairs(&pairs.collect::<Vec<_>>(), &options)?;
    respond(&*query.screener(&app)?, Reader::of(vec![sample]), wanted, None)
}

fn respond(screener: &Screener, mut reader: Reader, wanted: Wanted, only: Option<usize>) -> Result<Response> {
    let mut body = Vec::new();
    let tally = match wanted.kind {
        Kind::Html => {
            let mut screened = screener.screen_all(&mut reader)?;
            if let Some(number) = only {
                let person = screened.people.into_iter().nth(number.wrapping_sub(1));
                screened.people = vec![
                    person.ok_or_else(|| Problem::unusable(format!("the file has no sample {number}")))?,
                ];
            }
            let screened = screener.explain(screened)?;
            body = hemalens_report::person::page(&screened).to_string().into_bytes();
            screened.tally
        }
        Kind::Hl7 => screener.write_messages(&mut reader, MessageFormat::Hl7, &mut body)?,
        Kind::Fhir => screener.write_messages(&mut reader, MessageFormat::Fhir, &mut body)?,
        Kind::Rows(_) => {
            let tally;
            (body, tally) =
                wanted.rows(&screener.schema(&reader), |rows| Ok(screener.write_rows(&mut reader, rows)?))?;
            tally
        }
    };
    let problems: usize = reader.files().iter().map(|file| file.problems.len()).sum();
    let mut response = wanted.answer(body);
    response.headers_mut().insert("hemalens-problems", problems.into());
    if let Ok(summary) = HeaderValue::try_from(tally.headline()) {
        response.headers_mut().insert("hemalens-summary", summary);
    }
    Ok(response)
}
