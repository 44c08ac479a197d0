//! The command line. Each command turns its flags into a request of `hemalens_app`, and prints what the
//! job has to say. [`run`] alone decides the exit code.

mod cli;
mod commands;
mod flags;
mod options;
mod terminal;

use std::ffi::OsString;
use std::io;

use clap::Parser;
use hemalens_app::{Error, ErrorKind};

use cli::Cli;

/// Runs a command line, program name first, and returns its exit code.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(args) {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    match cli.execute() {
        Ok(()) => 0,
        Err(error) if is_closed_pipe(&error) => 0,
        Err(error) => {
            terminal::tell(format_args!(
                "error: {}",
                error.chain().map(worded).collect::<Vec<_>>().join(": ")
            ));
            1
        }
    }
}

/// Federation's errors, which hold those of reading, do not pass through a job.
fn worded(cause: &(dyn std::error::Error + 'static)) -> String {
    let note = match cause.downcast_ref() {
        Some(hemalens_federate::Error::Lab(error)) => Some(error.note()),
        Some(hemalens_federate::Error::Study(error)) => Some(error.note()),
        _ => (cause.downcast_ref().map(|error: &Error| error.note.clone()))
            .or_else(|| cause.downcast_ref().map(hemalens_table::Error::note))
            .or_else(|| cause.downcast_ref().map(hemalens_study::Error::note)),
    };
    note.map_or_else(|| cause.to_string(), |note| flags::worded(&note))
}

/// A reader such as `head` has all that it wants, which is no failure.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(|error: &Error| error.kind == ErrorKind::Io(io::ErrorKind::BrokenPipe))
}
