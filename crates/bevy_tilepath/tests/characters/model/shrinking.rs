//! Makes a failing script as small as it can be while it breaks the same rule.
//!
//! A game takes long to play, and the generator's own strategy would shrink it one small value at a time. So proptest
//! is given a strategy that tries the largest cuts first.

use proptest::bool::weighted;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, TestError, TestRunner, basic_result_cache};

use super::checks::Rule;
use super::play::play_until;
use super::script::{Action, Command, Name, Plane, Script, Shape};

/// A smaller script may break its rule this many ticks later than the larger one did.
const LEEWAY: u32 = 30;

pub fn shrink(mut script: Script, rule: Rule) -> Script {
    let mut runner = TestRunner::new(Config {
        failure_persistence: None,
        max_shrink_iters: u32::MAX - 1,
        result_cache: basic_result_cache,
        ..Config::default()
    });
    // Proptest tries each cut only once, and one cut often makes an earlier one possible.
    loop {
        let (last_tick, _) = play_until(&script, u32::MAX);
        let test = |script: Script| match play_until(&script, last_tick + LEEWAY).1 {
            Err(fault) if fault.rule == rule => Err(TestCaseError::fail(fault.to_string())),
            _ => Ok(()),
        };
        let tree = cuts_of(script.clone(), last_tick)
            .new_tree(&mut runner)
            .unwrap();
        match runner.run_one(tree, test) {
            Err(TestError::Fail(_, smaller)) if smaller == script => return script,
            Err(TestError::Fail(_, smaller)) => script = smaller,
            other => {
                panic!("a game broke {rule:?} only the first time that it was played: {other:?}")
            }
        }
    }
}

/// Generates this very script. It has a flag for each possible cut, and shrinking clears the flags one by one.
fn cuts_of(script: Script, last_tick: u32) -> impl Strategy<Value = Script> {
    let mut count = 0;
    cut(&script, last_tick, || {
        count += 1;
        true
    });
    vec(weighted(1.0), count).prop_map(move |flags| {
        let mut flags = flags.into_iter();
        cut(&script, last_tick, || flags.next().unwrap())
    })
}

/// Asks `keeps` about each part of a script, the largest first. The questions do not depend on the answers.
fn cut(script: &Script, last_tick: u32, mut keeps: impl FnMut() -> bool) -> Script {
    let mut script = script.clone();
    let keeps_late_actions = keeps();
    let mut names: Vec<_> = script
        .actions
        .iter()
        .filter_map(|(_, action)| subject(action))
        .collect();
    names.sort_unstable();
    names.dedup();
    names.retain(|_| keeps());

    let mut kept = kept_items(script.ground.len(), &mut keeps).into_iter();
    script.ground.retain(|_| kept.next().unwrap());
    let mut kept = kept_items(script.actions.len(), &mut keeps).into_iter();
    script.actions.retain_mut(|(tick, action)| {
        let is_in_time = keeps_late_actions || u32::from(*tick) < last_tick;
        simplify(tick, action, &mut keeps);
        kept.next().unwrap()
            && is_in_time
            && subject(action).is_none_or(|name| names.contains(&name))
    });
    script.actions.sort_by_key(|(tick, _)| *tick);

    let (width, height, floors) = script.size;
    Script {
        shape: if keeps() { script.shape } else { Shape::Square },
        plane: if keeps() { script.plane } else { Plane::Flat },
        tight_budget: keeps() && script.tight_budget,
        door_delay: if keeps() { script.door_delay } else { 0 },
        size: (
            (width - i8::from(!keeps())).max(1),
            (height - i8::from(!keeps())).max(1),
            (floors - u8::from(!keeps())).max(1),
        ),
        ..script
    }
}

/// Which items of a list stay. It asks about long runs of items before it asks about single ones.
fn kept_items(count: usize, keeps: &mut impl FnMut() -> bool) -> Vec<bool> {
    let mut kept = vec![true; count];
    for length in [32, 8, 1] {
        kept.chunks_mut(length)
            .filter(|_| !keeps())
            .for_each(|run| run.fill(false));
    }
    kept
}

fn simplify(tick: &mut u16, action: &mut Action, keeps: &mut impl FnMut() -> bool) {
    if !keeps() {
        *tick /= 2;
    }
    match action {
        Action::Spawn(.., speed, traits) => {
            traits.retain(|_| keeps());
            if !keeps() {
                *speed = 128;
            }
        }
        Action::Tell(_, Command::Through(goals, _)) => {
            let last = goals.pop();
            goals.retain(|_| keeps());
            goals.extend(last);
        }
        Action::Group(group) => group.members.retain(|_| keeps()),
        _ => {}
    }
}

/// The one character that an action is about, if there is one.
fn subject(action: &Action) -> Option<Name> {
    match *action {
        Action::Spawn(name, ..) | Action::Tell(name, _) => Some(name),
        _ => None,
    }
}
