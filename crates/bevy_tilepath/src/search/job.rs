//! One character's request for a search, from when it is made until it is answered.

use std::sync::Arc;
use std::time::Duration;

use bevy::prelude::*;
use tilepath::{NavPos, Route, RouteOutcome, Search};

use super::budget::MIN_SLICE;
use crate::components::{Corridor, Shape, Timestamp};

/// A job's entry in a queue. It becomes invalid when the job is cancelled or restarted. Older tickets sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket {
    pub(super) number: u64,
    pub(super) entity: Entity,
}

/// A search request. It reads the character's cell, goal and options only when the search starts, so waiting never
/// makes it out of date.
#[derive(Debug)]
pub(super) struct Job {
    pub(super) ticket: Ticket,
    /// The tick of the request.
    pub(super) requested: u32,
    /// The character's `steps_per_tick`.
    pub(super) ceiling: u32,
    /// Whether the job has had its first slice.
    pub(super) has_started: bool,
    /// The number of times that a change of goal has restarted the job.
    pub(super) restarts: u32,
    /// The number of times that a flow field or a group's route has had no result for the job.
    pub(super) misses: u32,
    /// The last tick in which the job was granted steps, and the number of those steps.
    pub(super) granted: (u32, u32),
    /// The cost of one step of this search, in plain search steps.
    pub(super) effort: u32,
    /// Whether the job repeats a long search that failed, in case an edit has opened a route.
    pub(super) is_retry: bool,
    /// Whether the map has been edited since another thread found its answer.
    pub(super) is_stale: bool,
    /// A background thread works on the job's search only while this `Arc` exists.
    pub(super) interest: Option<Arc<()>>,
    /// The bytes that the job's search uses.
    pub(super) memory: usize,
    pub(super) time: Duration,
    pub(super) request: Option<Request>,
    pub(super) search: Option<Box<Search>>,
}

/// What a job set out to find.
#[derive(Debug)]
pub(super) struct Request {
    pub(super) from: NavPos,
    pub(super) goal: Vec<NavPos>,
    pub(super) shape: Option<Arc<Shape>>,
    /// The map's last edit at the time.
    pub(super) edited: Timestamp,
}

/// A job's result: the route as a corridor, and the figures for `ComputedPath`.
#[derive(Clone, Debug)]
pub(super) struct Answer {
    pub(super) corridor: Corridor,
    pub(super) outcome: RouteOutcome,
    pub(super) total_weight: f64,
    pub(super) floor_changes: u32,
    pub(super) target_index: Option<usize>,
    pub(super) steps: u32,
}

impl From<Route> for Answer {
    fn from(route: Route) -> Self {
        Self {
            outcome: route.outcome(),
            total_weight: route.total_weight(),
            floor_changes: route.floor_changes(),
            target_index: route.target_index(),
            steps: route.steps(),
            corridor: route.into(),
        }
    }
}

impl Job {
    pub(super) fn new(ticket: Ticket, requested: u32, ceiling: u32) -> Self {
        Self {
            ticket,
            requested,
            ceiling,
            has_started: false,
            restarts: 0,
            misses: 0,
            granted: (0, 0),
            effort: 1,
            is_retry: false,
            is_stale: false,
            interest: None,
            memory: 0,
            time: Duration::ZERO,
            request: None,
            search: None,
        }
    }

    /// The steps that the job's ceiling still allows in this tick. A job with a ceiling of zero still gets a slice, in
    /// which it is refused.
    pub(super) fn allowance(&self, tick: u32) -> u32 {
        self.ceiling.max(1).saturating_sub(self.granted_on(tick))
    }

    /// Grants work that is worth at most `steps` plain steps, and returns it in the job's own steps. The whole grant
    /// counts against the ceiling even if it is not used, so that a search cannot be offered slices endlessly.
    pub(super) fn grant(&mut self, steps: u32, tick: u32) -> u32 {
        let steps = steps.div_ceil(self.effort).min(self.allowance(tick));
        self.granted = (tick, self.granted_on(tick) + steps);
        self.has_started = true;
        steps
    }

    fn granted_on(&self, tick: u32) -> u32 {
        let (last, steps) = self.granted;
        if last == tick { steps } else { 0 }
    }

    /// Drops the job's search and frees its memory. The search starts again at the next slice.
    pub(super) fn drop_search(&mut self) {
        (self.request, self.search, self.memory) = (None, None, 0);
        self.interest = None;
    }

    /// Whether the goal has moved so far in one jump that the route being searched would be useless even as a temporary
    /// route.
    pub(super) fn goal_has_jumped(&self, old: &[NavPos], new: &[NavPos]) -> bool {
        let Some(Request { from, .. }) = &self.request else {
            return false;
        };
        let apart = |a: &NavPos, b: &NavPos| a.x.abs_diff(b.x).max(a.y.abs_diff(b.y));
        let is_near = |(old, new): (&NavPos, &NavPos)| {
            old.floor == new.floor && apart(old, new) <= (apart(from, old) / 2).max(1)
        };
        old.len() != new.len() || !old.iter().zip(new).all(is_near)
    }
}

/// The average cost of this search's steps so far, in plain search steps.
pub(super) fn effort(search: &Search) -> u32 {
    (search.work() / search.steps().max(MIN_SLICE)).max(1)
}
