//! The queues of work for the background threads.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use std::time::Duration;

use bevy::ecs::entity::EntityIndexMap;
use bevy::prelude::*;
use tilepath::{Revision, Search};

use crate::map::Loan;
use crate::search::job::{Answer, Ticket};

/// This many searches per map take turns, so that a short search can overtake a long search. The other searches wait,
/// and use no memory.
const MAX_STARTED: usize = 8;

pub(super) struct Task {
    pub(super) ticket: Ticket,
    pub(super) search: Box<Search>,
    pub(super) time: Duration,
    interest: Weak<()>,
}

impl Task {
    pub(super) fn new(ticket: Ticket, search: Box<Search>, interest: Weak<()>) -> Self {
        Self {
            ticket,
            search,
            time: Duration::ZERO,
            interest,
        }
    }

    fn is_wanted(&self) -> bool {
        self.interest.strong_count() > 0
    }

    fn unanswered(self) -> Finished {
        Finished {
            ticket: self.ticket,
            time: self.time,
            answer: None,
        }
    }
}

pub(super) struct Finished {
    pub(super) ticket: Ticket,
    pub(super) time: Duration,
    /// The result, with the map revision that it is valid for. It is `None` if the map is gone.
    pub(super) answer: Option<(Answer, Revision)>,
}

/// A thread's next piece of work: a slice of a task or, if `task` is `None`, a slice of the map's preparation.
pub(super) struct Turn {
    pub(super) map: Entity,
    pub(super) loan: Arc<Loan>,
    pub(super) task: Option<Task>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Preparation {
    #[default]
    Unwanted,
    Wanted,
    /// A thread is preparing the map. Only one thread may do so at a time.
    Running,
    /// The last slice found nothing to do.
    Done,
}

#[derive(Default)]
struct MapQueue {
    loan: Weak<Loan>,
    waiting: VecDeque<Task>,
    started: VecDeque<Task>,
    preparation: Preparation,
}

#[derive(Default)]
pub(super) struct Queues {
    maps: EntityIndexMap<MapQueue>,
    /// The index of the map at which the next scan for work begins.
    cursor: usize,
    pub(super) finished: VecDeque<Finished>,
    pub(super) is_closed: bool,
}

impl MapQueue {
    fn drain(&mut self) -> impl Iterator<Item = Finished> {
        self.started
            .drain(..)
            .chain(self.waiting.drain(..))
            .map(Task::unanswered)
    }

    fn next_task(&mut self) -> Option<Task> {
        std::iter::from_fn(|| {
            let has_room = self.started.len() < MAX_STARTED;
            self.waiting
                .pop_front_if(|_| has_room)
                .or_else(|| self.started.pop_front())
        })
        .find(Task::is_wanted)
    }
}

impl Queues {
    /// Adds or updates a map. Each call schedules its preparation again, because an edit or a new profile may have
    /// added work.
    pub(super) fn set_map(&mut self, map: Entity, loan: Weak<Loan>, prepares: bool) {
        let queue = self.maps.entry(map).or_default();
        queue.loan = loan;
        if prepares && queue.preparation != Preparation::Running {
            queue.preparation = Preparation::Wanted;
        }
    }

    pub(super) fn retain_maps(&mut self, stays: impl Fn(Entity) -> bool) {
        self.maps.retain(|&map, queue| {
            if !stays(map) {
                self.finished.extend(queue.drain());
            }
            stays(map)
        });
    }

    pub(super) fn push(&mut self, map: Entity, task: Task) {
        match self.maps.get_mut(&map) {
            Some(queue) => queue.waiting.push_back(task),
            None => self.finished.push_back(task.unanswered()),
        }
    }

    pub(super) fn has_prepared(&self, map: Entity) -> bool {
        (self.maps.get(&map)).is_some_and(|queue| queue.preparation == Preparation::Done)
    }

    /// The maps take turns. Where a map has both kinds of work, `prefers_preparing` chooses.
    pub(super) fn begin_turn(&mut self, prefers_preparing: bool) -> Option<Turn> {
        (0..self.maps.len()).find_map(|_| {
            self.cursor = (self.cursor + 1) % self.maps.len();
            let (&map, queue) = self.maps.get_index_mut(self.cursor)?;
            let loan = queue.loan.upgrade().filter(|loan| loan.is_open())?;
            let may_prepare = queue.preparation == Preparation::Wanted;
            let task = if may_prepare && prefers_preparing {
                None
            } else {
                queue.next_task()
            };
            if task.is_none() {
                may_prepare.then(|| queue.preparation = Preparation::Running)?;
            }
            Some(Turn { map, loan, task })
        })
    }

    /// Takes back a task that needs more slices.
    pub(super) fn put_back(&mut self, map: Entity, task: Task) {
        match self.maps.get_mut(&map) {
            Some(queue) => queue.started.push_back(task),
            None => self.finished.push_back(task.unanswered()),
        }
    }

    pub(super) fn end_preparing(&mut self, map: Entity, is_done: bool) {
        if let Some(queue) = self.maps.get_mut(&map) {
            queue.preparation = if is_done {
                Preparation::Done
            } else {
                Preparation::Wanted
            };
        }
    }
}
