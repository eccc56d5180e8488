//! Runs a claim on many seeds, and counts that they met the cases that it is about.

use std::collections::BTreeMap;
use std::f64::consts::SQRT_2;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use tilepath::{Heuristic, NavGrid, Route, Search, SearchOptions};

use crate::reference::Rules;

/// A slack that lets any legal route pass.
pub const ANY_WEIGHT: f64 = 1e12;

#[derive(Debug, Default)]
pub struct Tally(BTreeMap<&'static str, u32>);

impl Tally {
    /// Names a case that the seeds must meet, and says whether this one does.
    pub fn note(&mut self, case: &'static str, met: bool) {
        *self.0.entry(case).or_default() += u32::from(met);
    }
}

fn number_from(variable: &str) -> Option<u64> {
    let text = std::env::var(variable).ok()?;
    Some(
        text.parse()
            .unwrap_or_else(|_| panic!("{variable} must be a whole number")),
    )
}

pub fn for_seeds(count: u64, claim: impl Fn(&mut Rng, &mut Tally)) {
    let mut tally = Tally::default();
    if let Some(seed) = number_from("TILEPATH_SEED") {
        return claim(&mut Rng::with_seed(seed), &mut tally);
    }
    for seed in 0..count * number_from("TILEPATH_SEEDS").unwrap_or(1) {
        let run = AssertUnwindSafe(|| claim(&mut Rng::with_seed(seed), &mut tally));
        assert!(
            catch_unwind(run).is_ok(),
            "failed with TILEPATH_SEED={seed}"
        );
    }
    assert!(
        !tally.0.is_empty() && tally.0.values().all(|&met| met >= 5),
        "a case is too rare: {tally:?}"
    );
}

pub fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

pub fn one_in(rng: &mut Rng, odds: u32) -> bool {
    rng.u32(..odds) == 0
}

/// Every method of search, with how much costlier than the cheapest its routes may be.
pub fn methods(grid: &NavGrid, rules: &Rules) -> [(SearchOptions, f64); 4] {
    let plain = |heuristic| rules.options().with_heuristic(heuristic);
    let exact = rules.four_way || grid.shape().is_hex();
    [
        (rules.options(), 1.0),
        (plain(Heuristic::None), 1.0),
        (plain(Heuristic::Diagonal), 1.0),
        (
            plain(Heuristic::Manhattan),
            if exact { 1.0 } else { SQRT_2 },
        ),
    ]
}

/// The slack of a method whose map was edited under it. One that is not exact may miss a new short cut.
pub fn amid_edits(slack: f64) -> f64 {
    if slack > 1.0 { ANY_WEIGHT } else { 1.0 }
}

/// Finishes a search in slices of random length, none of which it may overrun.
pub fn in_slices(rng: &mut Rng, grid: &NavGrid, mut search: Search) -> Route {
    let most = pick(rng, &[2, 10, 600]);
    loop {
        let (before, steps) = (search.steps(), rng.u32(..=most));
        let route = search.advance(grid, steps).cloned();
        assert!(search.steps() - before <= steps);
        if let Some(route) = route {
            return route;
        }
    }
}
