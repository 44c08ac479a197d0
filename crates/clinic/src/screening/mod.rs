//! Thalassemia carrier screening by rule.
//!
//! [`Rules::assess`] takes three steps. It lists every [`Reason`] that applies to a sample; the reason of
//! highest precedence names the [`Finding`]; and finding and reasons together choose the next [`Step`]s.
//! Doubt never reassures: a sample that cannot be called normal is referred or left unscreened.

mod advice;
mod alpha;
mod assessment;
mod caution;
mod expression;
mod finding;
mod formula;
mod fractions;
mod level;
mod outcome;
mod plausible;
mod reason;
mod red_cells;
mod rules;

pub use advice::{Step, Steps};
pub use alpha::two_gene_chance;
pub use assessment::Assessment;
pub use caution::Caution;
pub use finding::{Finding, Urgency};
pub use formula::Formula;
pub use fractions::Variant;
pub use level::{Comparison, Level, Quantity, Relation};
pub use reason::{Reason, Rule};
pub use red_cells::{Anemia, Indices, Iron};
pub use rules::Rules;
