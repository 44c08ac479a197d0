//! The hemostasis part of the catalog: what a thrombophilia work-up may state (`topic`), under which names and
//! codes (`names`), and how its cells are read (`cells`).

mod cells;
mod names;
mod template;
mod topic;
mod value;

pub(crate) use cells::{Parsed, Scale};
pub(crate) use names::{Kinship, Statement, Test};
pub use template::Template;
pub use topic::{Group, Kind, Question, Topic, columns};
pub use value::Value;
