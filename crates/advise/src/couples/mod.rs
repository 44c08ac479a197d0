//! Couples, from stated genotypes or from the screened rows of a file.

mod couple;
mod pairing;
mod rows;

pub use couple::{Basis, Couple, Member};
pub use pairing::{Pairing, from_file, usual_columns};
pub use rows::{Couples, Unpaired};
