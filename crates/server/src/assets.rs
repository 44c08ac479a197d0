//! The page, embedded in the binary.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;

macro_rules! scripts {
    ($($name:literal),*) => {
        [$((concat!("/", $name), "text/javascript; charset=utf-8", include_str!(concat!("../assets/", $name)))),*]
    };
}

pub fn router() -> Router {
    let page = [
        ("/", "text/html; charset=utf-8", include_str!("../assets/index.html")),
        ("/report.css", "text/css; charset=utf-8", hemalens_report::page::STYLE),
        ("/app.css", "text/css; charset=utf-8", include_str!("../assets/app.css")),
    ];
    let scripts = scripts!(
        "api.js",
        "app.js",
        "couple.js",
        "dom.js",
        "file.js",
        "person.js",
        "profile.js",
        "reading.js",
        "results.js",
        "study.js",
        "thrombophilia.js",
        "worklist.js"
    );
    page.into_iter().chain(scripts).fold(Router::new(), |router, (path, media_type, text)| {
        router.route(path, get(async move || ([(CONTENT_TYPE, media_type)], text)))
    })
}
