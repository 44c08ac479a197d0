//! The command line. Each command parses its flags, calls the library function that the server and
//! Python also call, and renders the result. [`run`] alone decides the exit code.

mod commands;
mod flags;
mod input;
mod options;
mod output;
mod terminal;

use std::ffi::OsString;
use std::io;

use clap::Parser;

/// Offline decision support for hematology.
#[derive(Parser)]
#[command(name = "hemalens", bin_name = "hemalens", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    global: options::Global,
}

/// Runs a command line, program name first, and returns its exit code.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(args) {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { 2 } else { 0 };
        }
    };
    match execute(cli) {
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

fn execute(cli: Cli) -> anyhow::Result<()> {
    if let Some(threads) = cli.global.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    cli.command.run(&cli.global)
}

fn worded(cause: &(dyn std::error::Error + 'static)) -> String {
    use hemalens_advise::screening::Error as Screening;
    use hemalens_federate::Error as Federation;
    let note = match (cause.downcast_ref(), cause.downcast_ref()) {
        (Some(Federation::Lab(error)), _) | (_, Some(Screening::Read(error))) => Some(error.note()),
        (Some(Federation::Study(error)), _) | (_, Some(Screening::Model(error))) => Some(error.note()),
        _ => (cause.downcast_ref().map(hemalens_table::Error::note))
            .or_else(|| cause.downcast_ref().map(hemalens_study::Error::note)),
    };
    note.map_or_else(|| cause.to_string(), |note| flags::worded(&note))
}

/// A reader such as `head` has all that it wants, which is no failure.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|e| e.kind() == io::ErrorKind::BrokenPipe)
}
