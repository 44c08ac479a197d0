//! The one kind of failure that leaves a site.

use serde::{Deserialize, Serialize};

/// Why a site gives no sums. It holds no text, so no cell or error message can travel in it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "kebab-case")]
pub enum Refusal {
    #[error("its policy does not allow exact sums")]
    Exact,
    #[error("the job asks for ε = {asked}, and its privacy budget for one job is {limit}")]
    JobBudget { asked: f64, limit: f64 },
    #[error("the job would take it to ε = {total:.2}, past its total privacy budget of {limit}")]
    TotalBudget { total: f64, limit: f64 },
    #[error("the job asks for more than the privacy budget that it announced")]
    Overspent,
    #[error("its file has no column named by --target or --group")]
    Target,
    #[error("its file lacks a feature, or has one that needs --column or --unit; its own log says which")]
    Features,
    #[error("it cannot read the request; every party needs the same release of hemalens")]
    Unreadable,
    #[error("it has a fault, which its own log explains")]
    Fault,
}
