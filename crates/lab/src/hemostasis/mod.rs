//! The hemostasis part of the catalog: what a thrombophilia work-up may state (`topic`), under which names and
//! codes (`names`), and how its cells are read (`cells`).

mod cells;
mod names;
mod range;
mod statement;
mod template;
mod topic;
mod value;

pub(crate) use cells::{Parsed, Scale, is_not_done};
pub(crate) use names::{Kinship, Test};
pub(crate) use range::flag_by_range;
pub(crate) use statement::Statement;
pub use template::Template;
pub use topic::{Group, Kind, Question, Topic, columns};
pub use value::Value;
