//! Text for people at a terminal.

use std::io::{self, Write};

/// Prints a line on standard error, where a closed pipe is no reason to stop.
pub fn tell(message: impl std::fmt::Display) {
    let _ = writeln!(io::stderr(), "{}", hemalens_app::printable(&message.to_string()));
}
