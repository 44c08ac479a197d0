//! Studies, which run on threads of their own and keep their results in memory.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Json;
use axum::body::Bytes;
use axum::extract::Path;
use axum::extract::rejection::PathRejection;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use hemalens_study::{
    CohortOptions, Control, ModelFile, Outcome, Progress, Recipe, Study, StudyOptions, read_cohort,
};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::State;
use super::reading::ReadQuery;
use crate::problem::{Problem, Result};
use crate::upload::{Query, Upload};

const MOST_RUNNING: usize = 4;
/// Past this many, the oldest finished study is forgotten.
const MOST_KEPT: usize = 16;

#[derive(Default)]
pub struct Studies(Mutex<IndexMap<String, Job>>);

#[derive(Default)]
struct Job {
    cancel: Arc<AtomicBool>,
    status: Status,
    files: IndexMap<String, Bytes>,
    model: Option<ModelFile>,
}

#[derive(Clone, Default, Serialize, ToSchema)]
pub struct Status {
    id: String,
    state: Phase,
    /// From 0 to 1.
    progress: f64,
    /// What it is doing, or why it failed.
    message: String,
    /// The names under `files/`, once it is done.
    files: Vec<String>,
    /// Whether `/api/v1/screen?study=ID` can use its model.
    can_screen: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Phase {
    #[default]
    Running,
    Done,
    Failed,
}

impl Studies {
    fn jobs(&self) -> MutexGuard<'_, IndexMap<String, Job>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn with<T>(&self, id: &str, use_job: impl FnOnce(&mut Job) -> T) -> Result<T> {
        let missing = || {
            Problem::new(
                StatusCode::NOT_FOUND,
                "there is no such study; results last only while the server runs",
            )
        };
        self.jobs().get_mut(id).map(use_job).ok_or_else(missing)
    }

    pub fn model(&self, id: &str) -> Result<ModelFile> {
        self.with(id, |job| job.model.clone())?
            .ok_or_else(|| Problem::unusable("this study has no model yet"))
    }

    fn add(&self) -> Result<(Status, Arc<AtomicBool>)> {
        let mut jobs = self.jobs();
        let is_running = |job: &Job| job.status.state == Phase::Running;
        if jobs.values().filter(|job| is_running(job)).count() >= MOST_RUNNING {
            return Err(Problem::new(
                StatusCode::CONFLICT,
                format!("{MOST_RUNNING} studies are running; cancel one, or wait"),
            ));
        }
        if let Some(oldest) =
            jobs.values().position(|job| !is_running(job)).filter(|_| jobs.len() >= MOST_KEPT)
        {
            jobs.shift_remove_index(oldest);
        }
        let status = Status { id: format!("{:032x}", rand::random::<u128>()), ..Status::default() };
        let job = jobs.entry(status.id.clone()).or_insert(Job { status: status.clone(), ..Job::default() });
        Ok((status, Arc::clone(&job.cancel)))
    }

    /// A deleted study is no longer there to be told of, which is why failed updates are ignored.
    fn run(&self, id: &str, study: Study, cancel: Arc<AtomicBool>) {
        let tell = |progress: Progress| {
            let _ = self.with(id, |job| {
                (job.status.progress, job.status.message) = (progress.share, progress.to_string())
            });
        };
        // One core stays free for screening.
        let threads =
            rayon::ThreadPoolBuilder::new().num_threads((rayon::current_num_threads() - 1).max(1)).build();
        let done = threads.map_err(|error| error.to_string()).and_then(|threads| {
            let outcome = threads.install(|| study.run(&Control { progress: Some(&tell), cancel }, None));
            outcome
                .and_then(|outcome| Ok((files(&outcome)?, outcome.model)))
                .map_err(|error| error.to_string())
        });
        let _ = self.with(id, |job| match done {
            Err(message) => (job.status.state, job.status.message) = (Phase::Failed, message),
            Ok((files, model)) => {
                let can_screen = model.as_ref().is_some_and(|model| model.classes.is_binary());
                let names = files.keys().cloned().collect();
                job.status = Status {
                    id: id.to_owned(),
                    state: Phase::Done,
                    progress: 1.0,
                    message: String::new(),
                    files: names,
                    can_screen,
                };
                (job.files, job.model) = (files, model);
            }
        });
    }
}

/// The figures are left out: the report has a link to save each.
fn files(outcome: &Outcome) -> hemalens_study::Result<IndexMap<String, Bytes>> {
    let pages =
        hemalens_report::study::files(&outcome.results).into_iter().filter(|file| !file.path.contains('/'));
    let data = outcome.files()?.into_iter().map(|(name, bytes)| (name.to_owned(), bytes.into()));
    Ok(pages.map(|file| (file.path, file.text.into())).chain(data).collect())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct StudyQuery {
    /// The column of labels.
    target: String,
    /// A built-in recipe's name.
    recipe: Option<String>,
    #[serde(default)]
    #[param(required = false)]
    positive: Vec<String>,
    #[serde(default)]
    #[param(required = false)]
    negative: Vec<String>,
    /// Each grade of an ordinal target, lowest first.
    #[serde(default)]
    #[param(required = false)]
    order: Vec<String>,
    /// A column to use; by default, all.
    #[serde(default)]
    #[param(required = false)]
    feature: Vec<String>,
    /// A column to leave out.
    #[serde(default)]
    #[param(required = false)]
    drop: Vec<String>,
    /// A column whose rows stay in one fold.
    group: Option<String>,
    folds: Option<u8>,
    repeats: Option<u8>,
    seed: Option<u64>,
}

/// Checks a cohort and starts a study of it
#[utoipa::path(post, path = "/api/v1/studies", params(StudyQuery, ReadQuery),
    request_body(content = Upload, content_type = "application/octet-stream"),
    responses((status = 202, description = "The study has started", body = Status)))]
pub async fn start(
    app: State,
    Query(query): Query<StudyQuery>,
    Query(reading): Query<ReadQuery>,
    file: Upload,
) -> Result<(StatusCode, Json<Status>)> {
    let StudyQuery { target, positive, negative, order, feature: features, drop, group, .. } = query;
    let read = reading.options()?;
    let options = StudyOptions {
        cohort: CohortOptions {
            target,
            positive,
            negative,
            order,
            features,
            drop,
            group,
            read,
            ..CohortOptions::default()
        },
        recipe: Recipe::built_in(query.recipe.as_deref().unwrap_or("standard"))?,
        folds: query.folds.map(usize::from),
        repeats: query.repeats.map(usize::from),
        seed: query.seed,
        ..StudyOptions::new(hemalens_advise::baselines())
    };
    let check = move || Ok(Study::new(&read_cohort(&file.into_input(), &options.cohort.read)?, &options)?);
    let study = app.aside(check).await?;
    let (status, cancel) = app.studies.add()?;
    let id = status.id.clone();
    tokio::task::spawn_blocking(move || app.studies.run(&id, study, cancel));
    Ok((StatusCode::ACCEPTED, Json(status)))
}

type Named<T> = std::result::Result<Path<T>, PathRejection>;

/// Gives a study's progress
#[utoipa::path(get, path = "/api/v1/studies/{id}", params(("id" = String, Path)),
    responses((status = 200, description = "Its state", body = Status)))]
pub async fn status(app: State, id: Named<String>) -> Result<Json<Status>> {
    app.studies.with(&id.map_err(Problem::malformed)?, |job| Json(job.status.clone()))
}

/// Cancels a study, or forgets its results
#[utoipa::path(delete, path = "/api/v1/studies/{id}", params(("id" = String, Path)),
    responses((status = 204, description = "It is gone")))]
pub async fn delete(app: State, id: Named<String>) -> Result<StatusCode> {
    let Path(id) = id.map_err(Problem::malformed)?;
    app.studies.with(&id, |job| job.cancel.store(true, Ordering::Relaxed))?;
    app.studies.jobs().shift_remove(&id);
    Ok(StatusCode::NO_CONTENT)
}

/// Gives one of a finished study's files, such as `report.html` or `model.json`
#[utoipa::path(get, path = "/api/v1/studies/{id}/files/{name}", params(("id" = String, Path), ("name" = String, Path)),
    responses((status = 200, description = "The file", content(("text/html"), ("application/json"), ("text/csv")))))]
pub async fn file(app: State, path: Named<(String, String)>) -> Result<Response> {
    let Path((id, name)) = path.map_err(Problem::malformed)?;
    let bytes = app.studies.with(&id, |job| job.files.get(&name).cloned())?;
    let media_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("json") => "application/json",
        _ => "text/csv; charset=utf-8",
    };
    let missing =
        || Problem::new(StatusCode::NOT_FOUND, "this study has no such file; its status lists them");
    Ok(([(header::CONTENT_TYPE, media_type)], bytes.ok_or_else(missing)?).into_response())
}
