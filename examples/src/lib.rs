//! What gexec's examples share.

mod chart;
mod peaks;

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::{Context, Result};
pub use chart::bar_chart;
pub use peaks::peaks_of;

/// Gives `write` a buffered standard output. A reader that stops early, as `head` does, is no
/// error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to the standard output"),
    }
}

/// Ends an example, with any error and its causes on one line.
pub fn exit_code(result: Result<()>) -> ExitCode {
    let Err(error) = result else { return ExitCode::SUCCESS };
    // There is nowhere left to report a closed standard error.
    let _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::FAILURE
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/debugging.md")]
struct DebuggingManual;
