//! The `tilepath` command: finds routes on maps and checks them, for level designers and their CI.

mod commands;
mod console;
mod drawing;
mod files;

use std::process::ExitCode;

use clap::Parser;

use commands::{Status, check, crowd, route, scen};
use console::Console;

/// Finds routes on tile maps, and checks maps.
#[derive(Parser)]
#[command(
    name = "tilepath",
    version,
    after_help = "A map is a *.nav.ron, a *.txt or a Moving AI *.map file.\n\
        Exit status:\n  \
        0  Success\n  \
        1  No route, a partial route, a warning from check, a mismatch, or an agent not on its goal\n  \
        2  Bad input"
)]
enum Command {
    /// Finds a route and draws it on the map
    Route(route::Args),
    /// Validates maps, lists their destinations and warns of those that cannot be reached
    Check(check::Args),
    /// Runs a Moving AI scenario file and compares every length
    Scen(scen::Args),
    /// Moves the agents of a Moving AI scenario to their goals together, with no collision
    Crowd(crowd::Args),
}

fn main() -> ExitCode {
    let command = Command::parse();
    let mut console = Console::default();
    let result = match command {
        Command::Route(args) => route::run(&args, &mut console),
        Command::Check(args) => Ok(check::run(&args, &mut console)),
        Command::Scen(args) => scen::run(&args, &mut console),
        Command::Crowd(args) => crowd::run(&args, &mut console),
    };
    let status = result.unwrap_or_else(|error| Status::refuse(error, &console));
    let status = match console.finish() {
        Ok(()) => status,
        Err(error) => Status::refuse(format!("cannot write the output: {error}"), &console),
    };
    ExitCode::from(status as u8)
}
