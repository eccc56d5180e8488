//! How long a search took. A game can simply read `ComputedPath::compute_time`.

use std::hint::black_box;
use std::time::Duration;

use bevy::platform::time::Instant;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

/// A browser's clock advances by 0.1 ms or more at a time, and most searches here are quicker than that.
const CLOCK_IS_COARSE: bool = cfg!(target_family = "wasm");
/// On such a clock, a search is repeated in this many batches, and each batch lasts at least `BATCH`.
const BATCHES: usize = 4;
const BATCH: Duration = Duration::from_millis(1);

#[derive(Clone, Copy)]
pub struct Timing {
    pub milliseconds: f64,
    /// The number of searches that `milliseconds` is the mean of.
    pub runs: u32,
}

impl Timing {
    /// Takes the plugin's measurement. In a browser, it repeats the search between `ends` instead.
    pub fn of(
        search: &ComputedPath,
        grid: &NavGrid,
        ends: Option<(NavPos, NavPos)>,
        options: &SearchOptions,
    ) -> Self {
        let batches = ends
            .filter(|_| CLOCK_IS_COARSE)
            .into_iter()
            .flat_map(|(from, to)| {
                (0..BATCHES).map(move |_| Self::of_batch(|| grid.find_route(from, to, options)))
            });
        // The fastest batch is the one that other programs interrupted least.
        let fastest = batches.min_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds));
        let timing = fastest.unwrap_or(Self::mean(search.compute_time, 1));
        info!(
            "time shown: {:.3} ms, runs: {}",
            timing.milliseconds, timing.runs
        );
        timing
    }

    fn of_batch(search: impl Fn() -> Route) -> Self {
        let (began, mut runs) = (Instant::now(), 0);
        while runs == 0 || began.elapsed() < BATCH {
            black_box(search());
            runs += 1;
        }
        Self::mean(began.elapsed(), runs)
    }

    fn mean(total: Duration, runs: u32) -> Self {
        let milliseconds = total.as_secs_f64() * 1000.0 / f64::from(runs);
        Self { milliseconds, runs }
    }
}
