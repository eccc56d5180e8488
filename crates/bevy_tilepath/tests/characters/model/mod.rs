//! Plays random games through the public API, and checks every tick against an independent model of the rules.
//!
//! - `TILEPATH_SEEDS=50` plays fifty times as many games.
//! - A failure lists the broken rules, and prints a shrunk script for the first, to paste into `pinned.ron`.
//! - `TILEPATH_SHRINK=Overlap,TooFast` shrinks a game for each of these rules instead.
//! - `TILEPATH_TRACE=1` prints every action, move and event. Use it with the test of the pinned scripts.

mod checks;
mod pinned;
mod planted;
mod play;
#[cfg(feature = "serde")]
mod repeatability;
mod rules;
mod script;
mod shrinking;
mod strategies;

use std::collections::BTreeMap;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use self::checks::Tally;
use self::play::play;
use self::script::Script;
use crate::random_walks::seeds;

const GAMES: u64 = 100;

/// What the games must have shown at least so often, or else the checks have had too little to check.
const LEAST_COUNTS: [(&str, u64); 15] = [
    ("walker arrived", 20),
    ("occupant arrived", 20),
    ("disc arrived", 20),
    ("waypoint", 20),
    ("tile entered", 200),
    ("link", 10),
    ("stopped before", 5),
    ("door passed", 5),
    ("allowance spent", 10),
    ("step paid", 10),
    ("blocked", 2),
    ("thrown", 20),
    ("waits in a queue", 2),
    ("ended with no route", 3),
    ("game at rest", GAMES / 2),
];

#[test]
fn random_games_keep_the_rules_of_movement() {
    let loads = cfg!(feature = "serde").then_some(("load", 5));
    play_games(
        strategies::scripts(),
        GAMES,
        LEAST_COUNTS.into_iter().chain(loads),
    );
}

#[test]
fn random_games_keep_them_on_links_that_take_time() {
    play_games(
        strategies::scripts_with_crossings(),
        GAMES / 2,
        [("link", 50)],
    );
}

fn play_games(
    scripts: impl Strategy<Value = Script>,
    games: u64,
    least_counts: impl IntoIterator<Item = (&'static str, u64)>,
) {
    let mut runner = TestRunner::new(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    });
    let (mut tally, mut broken) = (Tally::default(), BTreeMap::new());
    for _ in 0..seeds(games) {
        let script = scripts.new_tree(&mut runner).unwrap().current();
        match play(&script) {
            Ok(counts) => tally.add(counts),
            Err(fault) => broken.entry(fault.rule).or_insert((0, fault, script)).0 += 1,
        }
    }
    println!("The games that passed had {tally:?}.");
    for (games, first, _) in broken.values() {
        println!("{games} broke {first}");
    }
    let rules: Vec<_> = broken.keys().copied().collect();
    for (rule, (_, _, script)) in broken {
        let is_named = |names: String| names.split(',').any(|name| name == format!("{rule:?}"));
        if std::env::var("TILEPATH_SHRINK").map_or(rule == rules[0], is_named) {
            let script = shrinking::shrink(script, rule);
            println!(
                "\n// {}\n{},",
                play(&script).unwrap_err(),
                ron::to_string(&script).unwrap()
            );
        }
    }
    assert_eq!(rules, [], "these rules were broken");

    for (what, least) in least_counts {
        let count = tally.0.get(what).copied().unwrap_or(0);
        assert!(
            count >= least,
            "the games had \"{what}\" only {count} times"
        );
    }
}
