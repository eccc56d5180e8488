//! One character's request for a search.

use std::time::Duration;

use bevy::platform::time::Instant;
use bevy::prelude::*;
use tilepath::{NavGrid, NavPos, Search};

use crate::map::Stamp;

/// A job's place in a line. It is void once the job has been cancelled or restarted.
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
    pub(super) asked: u32,
    /// Whether it has yet to have its first slice.
    pub(super) is_fresh: bool,
    /// How often a change of goal has restarted it.
    pub(super) retargets: u32,
    /// How often a flow field has had no answer for it.
    pub(super) misses: u32,
    /// The last tick that it took steps on, and how many.
    pub(super) served: (u32, u32),
    pub(super) time: Duration,
    pub(super) brief: Option<Brief>,
    pub(super) search: Option<Box<Search>>,
}

/// What a job set out to do.
#[derive(Debug)]
pub(super) struct Brief {
    pub(super) from: NavPos,
    pub(super) goal: Vec<NavPos>,
    /// The map's last edit at the time.
    pub(super) edited: Stamp,
}

impl Job {
    pub(super) fn new(ticket: Ticket, asked: u32) -> Self {
        Self {
            ticket,
            asked,
            is_fresh: true,
            retargets: 0,
            misses: 0,
            served: (0, 0),
            time: Duration::ZERO,
            brief: None,
            search: None,
        }
    }

    /// The steps that it has been granted in this tick.
    pub(super) fn steps_on(&self, tick: u32) -> u32 {
        let (last, steps) = self.served;
        if last == tick { steps } else { 0 }
    }

    /// The steps that a ceiling leaves it in this tick.
    pub(super) fn allowance(&self, ceiling: u32, tick: u32) -> u32 {
        ceiling.saturating_sub(self.steps_on(tick))
    }

    /// Whether a goal has moved so far at once that the route being worked on would not serve meanwhile.
    pub(super) fn is_leap(&self, old: &[NavPos], new: &[NavPos]) -> bool {
        let Some(Brief { from, .. }) = &self.brief else {
            return false;
        };
        let apart = |a: &NavPos, b: &NavPos| a.x.abs_diff(b.x).max(a.y.abs_diff(b.y));
        let is_near = |(old, new): (&NavPos, &NavPos)| {
            old.floor == new.floor && apart(old, new) <= (apart(from, old) / 2).max(1)
        };
        old.len() != new.len() || !old.iter().zip(new).all(is_near)
    }
}

/// Steps granted to a search, which any thread may take.
pub(super) struct Turn<'a> {
    pub(super) ticket: Ticket,
    pub(super) search: Box<Search>,
    pub(super) grid: &'a NavGrid,
    pub(super) granted: u32,
    pub(super) taken: u32,
    pub(super) time: Duration,
    pub(super) finished: bool,
}

impl<'a> Turn<'a> {
    pub(super) fn new(
        ticket: Ticket,
        search: Box<Search>,
        grid: &'a NavGrid,
        granted: u32,
    ) -> Self {
        Self {
            ticket,
            search,
            grid,
            granted,
            taken: 0,
            time: Duration::ZERO,
            finished: false,
        }
    }

    pub(super) fn take(&mut self) {
        let (began, before) = (Instant::now(), self.search.steps());
        self.finished = self.search.advance(self.grid, self.granted).is_some();
        (self.taken, self.time) = (self.search.steps() - before, began.elapsed());
    }
}
