//! `tilepath scen`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use tilepath::{NavGrid, RouteOutcome, SearchOptions};

use super::{Status, counted, read_scenario};
use crate::console::Console;
use crate::files::{FileError, MapArgs, Query};

/// Published lengths are rounded to two decimals at worst.
const TOLERANCE: f64 = 0.006;

#[derive(clap::Args)]
pub struct Args {
    /// A *.map, *.nav.ron or *.txt file
    map: PathBuf,
    /// A Moving AI *.scen file of version 1
    scen: PathBuf,
    /// Prepares the map first, which makes searches faster
    #[arg(long)]
    prepare: bool,
    /// Runs only the first row and every Nth after it
    #[arg(long, value_name = "N", default_value = "1")]
    every: NonZeroUsize,
    #[command(flatten)]
    reader: MapArgs,
}

pub fn run(args: &Args, console: &mut Console) -> Result<Status, FileError> {
    let (mut grid, queries) = read_scenario(&args.reader, &args.map, &args.scen, console)?;
    if let Some(length) = placeholder(&grid, &queries) {
        console.warn(format_args!(
            "{}: every length is {length}, which is a placeholder, so nothing can be compared",
            args.scen.display()
        ));
        return Ok(Status::Failure);
    }
    if args.prepare {
        let began = Instant::now();
        grid.prepare(u32::MAX);
        console.say(format_args!("Prepared in {:.1?}", began.elapsed()));
    }

    let chosen = queries.iter().step_by(args.every.get());
    let progress = progress_bar(chosen.len());
    let mut tally = Tally::default();
    for query in progress.wrap_iter(chosen) {
        if let Some(remark) = tally.run(&grid, query) {
            let (file, line) = (args.scen.display(), query.line);
            progress.suspend(|| console.say(format_args!("{file}: line {line}: {remark}")));
        }
    }
    progress.finish_and_clear();
    Ok(tally.report(console))
}

/// Detects a placeholder length. Every row must state the same length, which is 0 or is on several rows, and some row
/// must have a route whose ends are further apart than that.
fn placeholder(grid: &NavGrid, queries: &[Query]) -> Option<f64> {
    let length = queries.first()?.length;
    let steps = |Query { from, to, .. }: &Query| from.x.abs_diff(to.x).max(from.y.abs_diff(to.y));
    let is_longer = |query: &Query| {
        f64::from(steps(query)) > length
            && (grid.find_route(query.from, query.to, &SearchOptions::optimal())).found()
    };
    let is_placeholder = (length == 0.0 || queries.len() > 1)
        && queries.iter().all(|query| query.length == length)
        && queries.iter().any(is_longer);
    is_placeholder.then_some(length)
}

/// It draws on standard error, and only if that is a terminal.
fn progress_bar(rows: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} rows, {eta} left");
    ProgressBar::new(rows as u64).with_style(style.expect("the template is valid"))
}

#[derive(Default)]
struct Tally {
    matched: usize,
    mismatched: usize,
    skipped: usize,
    searching: Duration,
}

impl Tally {
    /// Runs one row, and returns a remark if the row was skipped or did not match.
    fn run(&mut self, grid: &NavGrid, query: &Query) -> Option<String> {
        let &Query {
            from, to, length, ..
        } = query;
        if !grid.is_walkable(from) || !grid.is_walkable(to) {
            self.skipped += 1;
            return Some("skipped: it starts or ends on a blocked cell".to_owned());
        }
        let began = Instant::now();
        let route = grid.find_route(from, to, &SearchOptions::optimal());
        self.searching += began.elapsed();
        let is_match = if route.found() {
            (route.total_weight() - length).abs() <= TOLERANCE
        } else {
            // Published scenarios give the length 0 to a row that has no route.
            length == 0.0 && route.outcome() == RouteOutcome::Unreachable
        };
        if is_match {
            self.matched += 1;
            return None;
        }
        self.mismatched += 1;
        let result = if route.found() {
            format!("found {:.3}", route.total_weight())
        } else {
            route.outcome().to_string()
        };
        // In the command's own coordinates, so that the row can be handed to `tilepath route`.
        Some(format!(
            "mismatch: expected {length}, but {result} (--from {},{} --to {},{})",
            from.x, from.y, to.x, to.y
        ))
    }

    fn report(&self, console: &mut Console) -> Status {
        let Self {
            matched,
            mismatched,
            skipped,
            searching,
        } = self;
        let searches = matched + mismatched;
        let rows = counted(searches + skipped, "row");
        console.say(format_args!(
            "{rows}: {matched} matched, {mismatched} mismatched, {skipped} skipped"
        ));
        if searches == 0 {
            console.warn("every row was skipped, so nothing was compared: is this the right map?");
            return Status::Failure;
        }
        let mean = searching.div_f64(searches as f64);
        console.say(format_args!("Mean search time: {mean:.1?}"));
        Status::of(*mismatched == 0)
    }
}
