//! Published criteria applied to thrombophilia work-ups, with no model.
//!
//! [`Rules::assess`] gives each patient's [`Workup`](hemalens_lab::workup::Workup) an [`Assessment`].
//! The history becomes clinical items; each result is held against its limit and the interference table;
//! a test's results over time give it a standing; the criteria and the follow-up read only those.
//!
//! Every question has three answers, [`Known`]. A blank, an unreadable cell or a spoiled result is `Maybe`,
//! and the criteria are computed in that logic, so "not met" is said only when nothing unknown could change it.

mod aps;
mod assessment;
mod follow_up;
mod hereditary;
mod history;
mod interference;
mod known;
mod results;
mod rules;
mod terms;
#[cfg(test)]
mod tests;
mod timing;

pub use aps::{AcrEular, DomainScore, Status, Sydney};
pub use assessment::{Assessment, Finding};
pub use follow_up::{Action, Doubt, Step};
pub use hemalens_lab::hemostasis::{Template, columns};
pub use hereditary::{Defect, Hereditary};
pub use history::{Domain, Points};
pub use interference::Obstacle;
pub use known::Known;
pub use results::{TestResult, Verdict};
pub use rules::Rules;
pub use terms::{Condition, Grade, Test};
