//! The `tilepath` binary, run as a user runs it.

mod check;
mod crowd;
mod edges;
mod files;
#[cfg(target_os = "linux")]
mod memory;
mod output;
mod route;
mod scen;
mod symbols;

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

const HOUSE: &str = include_str!("../data/house.nav.ron");
const YARD: &str = include_str!("../data/yard.map");
const YARD_SCEN: &str = include_str!("../data/yard.map.scen");

/// A working folder that holds the files of `tests/data`.
struct Folder(TempDir);

#[derive(Debug)]
struct Run {
    status: i32,
    out: String,
    err: String,
}

impl Folder {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
            .with("house.nav.ron", HOUSE)
            .with("yard.map", YARD)
            .with("yard.map.scen", YARD_SCEN)
    }

    fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::write(self.path().join(name), contents).unwrap();
        self
    }

    fn path(&self) -> &Path {
        self.0.path()
    }

    /// The command with these arguments, which are split at spaces.
    fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tilepath"));
        command
            .current_dir(self.path())
            .args(args.split_whitespace());
        command
    }

    fn run(&self, args: &str) -> Run {
        Run::of(&mut self.command(args))
    }
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code().unwrap(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    fn assert_refused(&self, message: &str) {
        assert!(
            self.status == 2 && self.out.is_empty() && self.err.contains(message),
            "expected {message:?}, got {self:?}"
        );
    }
}
