//! A job, as the operator states it. Everything in a plan is public: none of it comes from a site.

mod features;
mod job;
mod learner;
mod part;
mod task;

pub use features::{DEFAULT_FEATURES, Declared, feature_named};
pub use job::{LARGEST_EPSILON, MOST_TERMS, Method, Mode, Plan};
pub use learner::Learner;
pub use part::Part;
pub(crate) use part::{FOLDS, HELD_OUT, INNER_FOLDS};
pub use task::{MOST_COLUMNS, Task};
