//! One character's request for a search, from when it is made until it is answered.

use std::sync::Arc;
use std::time::Duration;

use bevy::prelude::*;
use tilepath::{NavPos, Route, RouteOutcome, Search};

use super::budget::MIN_SLICE;
use crate::components::{Corridor, Shape, Timestamp};

/// A job's place in a queue. It is void once the job has been cancelled or restarted. Older ones sort first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket {
    pub(super) number: u64,
    pub(super) entity: Entity,
}

/// It reads its character's tile, goal and options only as it starts, so a wait never makes it out of date.
#[derive(Debug)]
pub(super) struct Job {
    pub(super) ticket: Ticket,
    /// The tick of the request.
    pub(super) requested: u32,
    /// The character's own steps a tick.
    pub(super) ceiling: u32,
    /// Whether it has had its first slice.
    pub(super) has_started: bool,
    /// How often a change of goal has restarted it.
    pub(super) restarts: u32,
    /// How often a flow field, or its group's route, has had no answer for it.
    pub(super) misses: u32,
    /// The last tick that it was granted steps on, and how many.
    pub(super) granted: (u32, u32),
    /// How many plain steps one of its own is worth.
    pub(super) effort: u32,
    /// Whether it repeats a long search that failed, in case an edit has opened a route.
    pub(super) is_retry: bool,
    /// Whether the map has been edited since another thread found its answer.
    pub(super) is_stale: bool,
    /// Another thread works on its search for as long as this lives.
    pub(super) interest: Option<Arc<()>>,
    /// The bytes that its search holds.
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

/// What a job has found: a route as a character walks it, with what the game is told of that.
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

    /// The steps that its ceiling leaves it in this tick. A ceiling of zero still gets a slice, to be refused in.
    pub(super) fn allowance(&self, tick: u32) -> u32 {
        self.ceiling.max(1).saturating_sub(self.granted_on(tick))
    }

    /// Grants at most the worth of this many plain steps, and returns how many of its own. All of them count, taken or not, so that no
    /// search can be offered slices without end.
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

    /// Drops its work and its memory, to start again at its next slice.
    pub(super) fn drop_search(&mut self) {
        (self.request, self.search, self.memory) = (None, None, 0);
        self.interest = None;
    }

    /// Whether a goal has moved so far at once that the route being worked on would not serve meanwhile.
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

/// How many plain steps each of a search's has been worth so far.
pub(super) fn effort(search: &Search) -> u32 {
    (search.work() / search.steps().max(MIN_SLICE)).max(1)
}
