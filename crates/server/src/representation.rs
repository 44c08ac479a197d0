//! The format of an answer, chosen by `Accept`.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use hemalens_table::{FileWriter, RowFormat, RowWriter, Schema};

use crate::problem::{Problem, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Rows(RowFormat),
    Html,
    Hl7,
    Fhir,
}

/// The first is the default.
pub const MEDIA_TYPES: [(&str, Kind); 11] = [
    ("application/json", Kind::Rows(RowFormat::Json)),
    ("text/csv", Kind::Rows(RowFormat::Csv)),
    ("text/tab-separated-values", Kind::Rows(RowFormat::Tsv)),
    ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", Kind::Rows(RowFormat::Xlsx)),
    ("text/html", Kind::Html),
    ("application/fhir+json", Kind::Fhir),
    // HL7 v2 has no registered type, and interface engines differ.
    ("x-application/hl7-v2+er7", Kind::Hl7),
    ("application/hl7-v2+er7", Kind::Hl7),
    ("application/hl7-v2", Kind::Hl7),
    ("application/x-hl7", Kind::Hl7),
    ("text/hl7v2", Kind::Hl7),
];

#[derive(Clone, Copy)]
pub struct Wanted {
    pub kind: Kind,
    media_type: &'static str,
}

impl<S: Sync> FromRequestParts<S> for Wanted {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let accept = parts.headers.get(header::ACCEPT).and_then(|value| value.to_str().ok());
        let ranges = accept.filter(|accept| !accept.trim().is_empty()).unwrap_or("*/*").split(',');
        let best =
            ranges.filter_map(Self::matching).reduce(|best, next| if next.0 > best.0 { next } else { best });
        best.map(|(_, wanted)| wanted).ok_or_else(|| {
            let offered = MEDIA_TYPES.map(|(name, _)| name).join(", ");
            Problem::new(StatusCode::NOT_ACCEPTABLE, format!("accept one of {offered}"))
        })
    }
}

impl Wanted {
    /// What a media range such as `text/*;q=0.5` asks for, with its weight and whether it names one type.
    fn matching(range: &str) -> Option<((f32, bool), Self)> {
        let mut parts = range.split(';').map(str::trim);
        let name = parts.next()?;
        let weight = parts.find_map(|part| part.strip_prefix("q=")?.parse().ok()).unwrap_or(1.0);
        let fits = |offered: &str| match name.strip_suffix("/*") {
            Some(family) => family == "*" || offered.split('/').next() == Some(family),
            None => offered.eq_ignore_ascii_case(name),
        };
        let (media_type, kind) = MEDIA_TYPES.into_iter().find(|(offered, _)| fits(offered))?;
        (weight > 0.0).then_some(((weight, !name.ends_with('*')), Self { kind, media_type }))
    }

    pub fn answer(self, body: impl Into<Vec<u8>>) -> Response {
        let is_text = self.kind == Kind::Hl7 || self.media_type.starts_with("text/");
        let charset = if is_text { "; charset=utf-8" } else { "" };
        ([(header::CONTENT_TYPE, [self.media_type, charset].concat())], body.into()).into_response()
    }

    /// The rows that `fill` writes, encoded, with what it returns.
    pub fn rows<T>(
        self,
        columns: &Schema,
        fill: impl FnOnce(&mut dyn RowWriter) -> Result<T>,
    ) -> Result<(Vec<u8>, T)> {
        let Kind::Rows(format) = self.kind else {
            return Err(Problem::new(
                StatusCode::NOT_ACCEPTABLE,
                "these results are not written in that format",
            ));
        };
        let mut sheet = FileWriter::new(Vec::new(), format, columns)?;
        let filled = fill(&mut sheet)?;
        Ok((sheet.finish()?, filled))
    }
}
