//! Measures Tilepath beside other pathfinding crates, and prints Markdown tables.
//!
//! Run it with `cargo run --profile bench -- --help`. To add a table, see [`tables::ALL`].

mod game;
mod maps;
mod measure;
mod motion;
mod peers;
mod report;
mod tables;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use clap::builder::{PossibleValue, PossibleValuesParser};

use maps::Library;
use tables::Bench;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Measures Tilepath beside other pathfinding crates.
///
/// Exit status: 0 if every route had the right weight and every character arrived, 1 if not, 2 for bad input.
/// A missed speed target does not change it.
#[derive(Parser)]
struct Args {
    /// A folder of Moving AI `*.map` and `*.map.scen` files. Without one, seeded maps are made
    folder: Option<PathBuf>,
    /// Prints only these tables
    #[arg(long, value_name = "TABLE", value_delimiter = ',', value_parser = table_names())]
    only: Vec<String>,
    /// Prints only the scoreboard of crowds: the tables of how well occupants and discs get past each other
    #[arg(long, conflicts_with = "only")]
    crowds: bool,
    /// Uses only these maps, named as their files are without the ending
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    maps: Vec<String>,
    /// Runs a tenth of the queries, for a rough figure
    #[arg(long)]
    quick: bool,
    /// Times Tilepath alone, for a profiler. Weights are then checked against published lengths or each other
    #[arg(long)]
    no_peers: bool,
    /// Keeps the best of this many rounds [default: 3; 2 with --quick; 1 for the longest laps]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: Option<u32>,
}

fn table_names() -> PossibleValuesParser {
    let value = |entry: &tables::Entry| PossibleValue::new(entry.name).help(entry.title);
    PossibleValuesParser::new(tables::ALL.iter().map(value))
}

fn main() -> ExitCode {
    match run(&Args::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Prints the tables, and says whether every answer was right.
fn run(args: &Args) -> Result<bool> {
    let bench = Bench {
        library: Library::open(args.folder.as_deref(), &args.maps)?,
        quick: args.quick,
        peers: !args.no_peers,
        rounds: args.rounds.unwrap_or(if args.quick { 2 } else { 3 }),
        long_rounds: args.rounds.unwrap_or(1),
    };
    println!(
        "{} queries a map, best of {} interleaved rounds ({} for the longest laps), {}.\n",
        bench.scaled(tables::QUERIES),
        bench.rounds,
        bench.long_rounds,
        measure::CLOCK,
    );
    let mut right = true;
    for entry in tables::ALL {
        let is_named = args.only.is_empty() || args.only.iter().any(|name| name == entry.name);
        if is_named && (!args.crowds || tables::SCOREBOARD.contains(&entry.name)) {
            let table = (entry.run)(&bench)?;
            println!("## {} (`{}`)\n\n{table}", entry.title, entry.name);
            right &= table.is_right();
        }
    }
    Ok(right)
}
