//! Thrombophilia work-ups: what the rules say, with the opinions of a center's own models beside it.
//!
//! A model never changes what the rules say. Where the two cannot both be right, the conflict is named.

mod adviser;
mod conflicts;
mod opinion;
mod row;

pub use adviser::{Advice, Advised, Adviser, Tally};
pub use opinion::{ModelSummary, Opinion};
