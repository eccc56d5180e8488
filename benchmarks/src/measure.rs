//! Time and memory, and rounds of queries run side by side.

use std::alloc::System;
use std::hint::black_box;

use cap::Cap;
use tilepath::{NavGrid, Route, SearchOptions};

use crate::maps::Query;

#[global_allocator]
static ALLOCATOR: Cap<System> = Cap::new(System, usize::MAX);

// A thread's own clock stands still while other programs run. Windows advances it too seldom to use.
#[cfg(unix)]
use cpu_time::ThreadTime as Clock;
#[cfg(not(unix))]
use std::time::Instant as Clock;

/// What [`timed`] measures.
pub const CLOCK: &str = if cfg!(unix) {
    "thread CPU time"
} else {
    "wall time"
};

/// The result of some work on this thread, and the microseconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Clock::now();
    let result = black_box(work());
    (result, start.elapsed().as_secs_f64() * 1e6)
}

/// The result of some work, and the bytes of heap that it left allocated.
pub fn weighed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let before = ALLOCATOR.allocated();
    let result = black_box(work());
    (result, ALLOCATOR.allocated().saturating_sub(before) as f64)
}

/// The bytes of heap that are allocated now.
pub fn allocated() -> usize {
    ALLOCATOR.allocated()
}

/// What is kept of a route.
#[derive(Clone, Copy)]
pub struct Answer {
    /// `None` if there is no route.
    pub weight: Option<f64>,
    pub steps: u32,
}

impl From<Route> for Answer {
    fn from(route: Route) -> Self {
        black_box(route.tiles());
        Self {
            weight: route.found().then(|| route.total_weight()),
            steps: route.steps(),
        }
    }
}

/// One run through a list of queries.
pub struct Lap {
    /// The mean time of a query.
    pub micros: f64,
    pub answers: Vec<Answer>,
}

impl Lap {
    pub fn run(queries: &[Query], answer: impl FnMut(&Query) -> Answer) -> Self {
        let (answers, micros) = timed(|| queries.iter().map(answer).collect());
        Self {
            micros: micros / queries.len() as f64,
            answers,
        }
    }

    /// Tilepath's blocking search.
    pub fn find(grid: &NavGrid, queries: &[Query], options: &SearchOptions) -> Self {
        Self::run(queries, |query| {
            grid.find_route(query.from, query.to, options).into()
        })
    }

    pub fn weights(&self) -> Vec<Option<f64>> {
        self.answers.iter().map(|answer| answer.weight).collect()
    }

    pub fn mean_steps(&self) -> f64 {
        let steps = self.answers.iter().map(|answer| f64::from(answer.steps));
        steps.sum::<f64>() / self.answers.len() as f64
    }
}

/// The quickest lap of each runner. They take turns, so that a slow spell of the machine falls on all alike.
pub fn race(rounds: u32, runners: &mut [&mut dyn FnMut() -> Lap]) -> Vec<Lap> {
    let mut best: Vec<_> = runners.iter_mut().map(|runner| runner()).collect();
    for _ in 1..rounds {
        for (best, runner) in best.iter_mut().zip(runners.iter_mut()) {
            let lap = runner();
            if lap.micros < best.micros {
                *best = lap;
            }
        }
    }
    best
}

/// The least time of each of some pieces of work, which are the same in every round.
pub fn each_at_best(rounds: u32, mut round: impl FnMut() -> Vec<f64>) -> Vec<f64> {
    let mut best = round();
    for _ in 1..rounds {
        for (best, micros) in best.iter_mut().zip(round()) {
            *best = best.min(micros);
        }
    }
    best
}
