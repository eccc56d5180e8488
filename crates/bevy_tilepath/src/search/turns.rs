//! The one queue in which all work on routes takes turns at a tick's budget.
//!
//! In a round, each job gets an equal share of the steps that are left, and sees no others. Rounds go on while any job
//! takes steps, so what one cannot use goes to the rest. A job that the budget did not reach is first in the next tick.
//! Preparation gets what is spare.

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
    /// The first slices of new requests, or their joining a group or a field.
    Requests,
    Group(usize),
    Field(usize),
    /// The searches that a first slice did not answer. The scheduler divides their turn.
    Searches,
}

pub(super) fn take_turns(
    mut executor: Executor,
    mut ranges: Ranges,
    mut maps: Query<(Entity, &mut NavMap)>,
    mut queue: Local<VecDeque<Work>>,
) {
    let began = Instant::now();
    executor.scheduler.begin_tick(executor.usage.budget);
    executor.background.collect_answers();
    ranges.line_up(&MapLookup::new(&maps));
    // A queue of searches leaves nothing spare, yet gains most from preparation. That gets a quarter, but not while a
    // flood of new requests takes half: searches by jumps need long slices to fit between a map's edits.
    let scheduler = &executor.scheduler;
    if scheduler.has_queue() && !scheduler.is_flooded() && executor.usage.begin_turn(4) {
        executor.prepare(&mut maps);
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
            let lookup = || MapLookup::new(&maps);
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
        executor.prepare(&mut maps);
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
