//! What reports say. Rules and readers give a [`Message`]: a code, and the values that belong in it. A
//! [`Wording`] has the words for each code, in English (`english/`) or in a laboratory's own file.

mod catalog;
mod codes;
mod message;
mod phrase;

pub use catalog::Wording;
pub use message::{Message, Value, list};
pub use phrase::Phrase;
