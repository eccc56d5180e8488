//! Output that never panics, as `println!` does when a pipe closes.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

/// Standard output and standard error.
///
/// If the reader closes the pipe early, as `head` does, the output stops but the work continues. So the exit status is
/// still correct.
#[derive(Default)]
pub struct Console {
    failure: Option<io::Error>,
}

impl Console {
    /// Prints a line of the result.
    pub fn say(&mut self, line: impl Display) {
        if self.failure.is_none() {
            self.failure = writeln!(io::stdout(), "{line}").err();
        }
    }

    pub fn warn(&self, message: impl Display) {
        complain("warning", message);
    }

    pub fn error(&self, message: impl Display) {
        complain("error", message);
    }

    /// Fails if output that somebody wanted was lost, as on a full disk.
    pub fn finish(&mut self) -> io::Result<()> {
        match self.failure.take() {
            Some(error) if error.kind() != ErrorKind::BrokenPipe => Err(error),
            _ => Ok(()),
        }
    }
}

fn complain(level: &str, message: impl Display) {
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(io::stderr(), "{level}: {message}");
}
