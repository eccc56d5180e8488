//! The single queue in which all kinds of search work take turns at a tick's budget.
//!
//! In each round, every job gets an equal share of the remaining steps, and cannot see the shares of the others. Rounds
//! continue while any job uses steps, so steps that one job cannot use go to the others. A job that the budget did not
//! reach goes first in the next tick. Preparation gets the spare steps.

use std::collections::VecDeque;

use bevy::platform::time::Instant;
use bevy::prelude::*;

use super::executor::Executor;
use super::range::Ranges;
use crate::map::{MapLookup, NavMap};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Work {
    /// Delivering what other threads have found.
    Answers,
    Ranges,
    /// Running the first slices of new requests, or adding those requests to a group or a field.
    Requests,
    Group(usize),
    Field(usize),
    /// The searches that a first slice did not answer. The scheduler divides their turn.
    Searches,
}

pub(super) fn take_turns(
    mut executor: Executor,
    mut ranges: Ranges,
    maps: Query<(Entity, &NavMap)>,
    mut queue: Local<VecDeque<Work>>,
) {
    let began = Instant::now();
    executor.scheduler.begin_tick(executor.usage.budget);
    executor.background.collect_answers();
    ranges.line_up(&MapLookup::new(maps));
    // A queue of searches leaves no spare steps, but benefits most from preparation. So preparation gets a quarter of
    // the budget, except while a flood of new requests takes half. Jump point searches need long slices to finish
    // between a map's edits.
    let scheduler = &executor.scheduler;
    if scheduler.has_queue() && !scheduler.is_flooded() && executor.usage.begin_turn(4) {
        executor.prepare(&maps);
    }
    let mut charged = None;
    while charged.replace(executor.usage.charged) != charged {
        let wanted = executor.work(&ranges);
        queue.retain(|work| wanted.contains(work));
        for work in wanted {
            if !queue.contains(&work) {
                queue.push_back(work);
            }
        }
        for sharers in (1..=queue.len()).rev() {
            if !executor.usage.begin_turn(sharers) {
                break;
            }
            let lookup = || MapLookup::new(maps);
            match queue[0] {
                Work::Answers => executor.deliver_answers(&lookup()),
                Work::Ranges => ranges.run(&lookup(), &mut executor.usage),
                Work::Requests => executor.run_first_slices(&lookup()),
                Work::Group(index) => executor.run_group(index, &lookup()),
                Work::Field(index) => executor.run_field(index, &lookup()),
                Work::Searches => executor.run_searches(&lookup()),
            }
            queue.rotate_left(1);
        }
    }
    if executor.usage.begin_turn(1) {
        executor.prepare(&maps);
    }
    executor.drop_fields(|map| maps.contains(map));
    executor.scheduler.end_tick();
    executor.usage.queue = executor.scheduler.len();
    executor.usage.time += began.elapsed();
}

impl Executor<'_, '_> {
    /// The jobs that want a turn.
    fn work(&self, ranges: &Ranges) -> Vec<Work> {
        let is_ready = |&(_, map): &(usize, Entity)| !self.backlogs.holds_back(map);
        let groups = self.groups.wanted().filter(is_ready);
        let fields = self.fields.wanted().filter(is_ready);
        [
            (Work::Answers, self.background.has_answers()),
            (Work::Ranges, ranges.is_busy()),
            (Work::Requests, self.scheduler.new_count() > 0),
            (Work::Searches, self.scheduler.has_long_jobs()),
        ]
        .into_iter()
        .filter_map(|(work, is_wanted)| is_wanted.then_some(work))
        .chain(groups.map(|(index, _)| Work::Group(index)))
        .chain(fields.map(|(index, _)| Work::Field(index)))
        .collect()
    }
}
