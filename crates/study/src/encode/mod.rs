//! The one way from a row to a model's numbers, for training, validation, prediction and screening.
//!
//! Every row is first read as a [`Sample`](hemalens_lab::Sample), with what `needs` asks for. The encoder takes
//! analytes, age and sex from it, and every other feature from the cell that it carries.

pub(crate) mod cell;
pub(crate) mod needs;
pub(crate) mod row;
pub(crate) mod table;

pub use cell::Flaw;
pub use table::{FlawedCell, NewRows};
