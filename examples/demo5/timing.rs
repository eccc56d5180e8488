//! How long a search took. A game can simply read `ComputedPath::compute_time`.

use std::hint::black_box;
use std::time::Duration;

use bevy::platform::time::Instant;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

/// A browser's clock advances by 0.1 ms or more at a time, and most searches here are quicker than that.
const CLOCK_IS_COARSE: bool = cfg!(target_family = "wasm");
/// How long a search is repeated for, on such a clock.
const SAMPLE: Duration = Duration::from_millis(4);

#[derive(Clone, Copy)]
pub struct Timing {
    pub milliseconds: f64,
    /// The number of searches that `milliseconds` is the mean of.
    pub runs: u32,
}

impl Timing {
    /// Takes the plugin's measurement. In a browser, it repeats the search between `ends` and takes the mean.
    pub fn of(
        search: &ComputedPath,
        grid: &NavGrid,
        ends: Option<(NavPos, NavPos)>,
        options: &SearchOptions,
    ) -> Self {
        let (mut total, mut runs) = (search.compute_time, 1);
        if let Some((from, to)) = ends.filter(|_| CLOCK_IS_COARSE) {
            let began = Instant::now();
            (total, runs) = (Duration::ZERO, 0);
            while total < SAMPLE {
                black_box(grid.find_route(from, to, options));
                (total, runs) = (began.elapsed(), runs + 1);
            }
        }
        let milliseconds = total.as_secs_f64() * 1000.0 / f64::from(runs);
        info!("time shown: {milliseconds:.3} ms, runs: {runs}");
        Self { milliseconds, runs }
    }
}
