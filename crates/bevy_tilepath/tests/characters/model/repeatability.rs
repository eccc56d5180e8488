//! The same saved state and the same input give the same future, bit for bit.

use fastrand::Rng;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::play::replays::replay;
use super::script::{Action, Command, Script, Trait};
use super::strategies;
use crate::random_walks::seeds;

const GAMES: u64 = 30;

#[test]
fn a_lockstep_game_is_the_same_through_loads_rollbacks_selections_and_queries() {
    compare_games(strategies::scripts(), true, |_| {});
}

#[test]
fn so_is_one_whose_links_take_time() {
    compare_games(strategies::scripts_with_crossings(), true, |_| {});
}

#[test]
fn by_default_a_game_is_the_same_through_loads_between_searches_and_selections() {
    // Preparation and flow fields are not saved, and may pick another of two routes that cost the same.
    let is_prepared = |own: &Trait| matches!(own, Trait::SlowSearch | Trait::FlowField);
    compare_games(strategies::scripts(), false, |script| {
        script.tight_budget = false;
        script.actions.retain_mut(|(_, action)| {
            if let Action::Spawn(.., traits) = action {
                traits.retain(|own| !is_prepared(own));
                traits.push(Trait::SlowSearch);
            }
            !matches!(action, Action::Tell(_, Command::Toggle(own)) if is_prepared(own))
        });
    });
}

fn compare_games(
    scripts: impl Strategy<Value = Script>,
    is_lockstep: bool,
    adapt: impl Fn(&mut Script),
) {
    let config = Config {
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        ..Config::default()
    };
    let mut runner = TestRunner::new(config);
    let (mut failed, mut loads) = (Vec::new(), 0);
    for seed in 0..seeds(GAMES) {
        let mut script = scripts.new_tree(&mut runner).unwrap().current();
        let is_load = |action: &Action| {
            matches!(
                action,
                Action::Save | Action::Rewind | Action::LoadInPlace | Action::LoadAfresh
            )
        };
        script.actions.retain(|(_, action)| !is_load(action));
        adapt(&mut script);
        let (straight, outcome) = replay(&script, is_lockstep, None);
        let (broken, _) = replay(&script, is_lockstep, Some(Rng::with_seed(seed)));
        loads += broken
            .interruptions
            .iter()
            .filter(|(_, kind)| ["new app", "rollback"].contains(kind))
            .count() as u64;
        let count = straight.lines.len().max(broken.lines.len());
        if let Some(index) =
            (0..count).find(|&index| straight.lines.get(index) != broken.lines.get(index))
        {
            let [expected, found] = [&straight, &broken]
                .map(|own| own.lines.get(index).map_or("the end", String::as_str));
            println!(
                "game {seed}:\n  {expected}\n  {found}\n  with {:?}",
                broken.interruptions
            );
            failed.push(seed);
        } else if let Err(fault) = outcome {
            println!("game {seed} broke {fault}");
            failed.push(seed);
        }
    }
    assert_eq!(failed, [0; 0], "these games differ, or break a rule");
    assert!(loads > 3 * GAMES, "the games had only {loads} loads");
}
