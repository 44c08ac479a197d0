//! What a laboratory has settled about its own files (`settled`), the file that it keeps this in (`file`), and a
//! first version of that file (`draft`).

mod draft;
mod file;
mod settled;

pub use draft::draft_profile;
pub(crate) use settled::Settled;
pub use settled::{Profile, Word};
