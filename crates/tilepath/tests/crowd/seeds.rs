//! Runs a claim on many seeds. `TILEPATH_SEEDS` multiplies their number, and `TILEPATH_SEED` picks one.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

fn number_from(variable: &str) -> Option<u64> {
    let text = std::env::var(variable).ok()?;
    Some(
        text.parse()
            .unwrap_or_else(|_| panic!("{variable} must be a whole number")),
    )
}

pub fn for_seeds(count: u64, claim: impl Fn(&mut Rng)) {
    let seeds = match number_from("TILEPATH_SEED") {
        Some(seed) => seed..seed + 1,
        None => 0..count * number_from("TILEPATH_SEEDS").unwrap_or(1),
    };
    let fails =
        |&seed: &u64| catch_unwind(AssertUnwindSafe(|| claim(&mut Rng::with_seed(seed)))).is_err();
    let failed: Vec<_> = seeds.filter(fails).take(8).collect();
    assert!(failed.is_empty(), "failed with TILEPATH_SEED in {failed:?}");
}

pub fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}
