//! Shares a tick's steps among the requests.

use bevy::ecs::system::SystemParam;
use bevy::platform::time::Instant;
use bevy::prelude::*;
use bevy::tasks::{ComputeTaskPool, TaskPool};
use tilepath::{NavGrid, Search};

use super::budget::{HANDLING, Tally};
use super::deliver::Clients;
use super::fields::Fields;
use super::job::{Ticket, Turn};
use super::prepare::Wanted;
use super::queue::Queue;
use crate::NavMap;
use crate::map::Atlas;

/// A request's first slice, and the least that is worth a turn.
const SLICE: u32 = 64;
/// Searches with no ceiling run this many at a time: enough for every thread of a turn, and for a short
/// one to pass a long one, yet few enough that their memory stays in the cache.
const SEATS: u32 = 8;
/// The bytes that running searches may hold together. The oldest may hold more alone.
const MAX_MEMORY: usize = 128 << 20;
/// Fewer steps than this take less time than waking another thread.
const WORTH_THREADS: u64 = 4096;

#[derive(SystemParam)]
pub(super) struct Server<'w, 's> {
    pub(super) queue: ResMut<'w, Queue>,
    pub(super) tally: ResMut<'w, Tally>,
    pub(super) fields: ResMut<'w, Fields>,
    pub(super) clients: Clients<'w, 's>,
    wanted: ResMut<'w, Wanted>,
    /// The steps a tick that the running searches could use.
    demand: Local<'s, u64>,
    memory: Local<'s, usize>,
}

pub(super) fn serve_requests(mut server: Server, maps: Query<(Entity, &NavMap)>) {
    let (began, atlas) = (Instant::now(), Atlas::new(maps));
    server.queue.tidy();
    server.take_stock();
    server.serve_fresh(&atlas, true);
    server.serve_fields(&atlas);
    while server.serve_round(&atlas) {}
    server.serve_fresh(&atlas, false);
    server.queue.tick = server.queue.tick.wrapping_add(1);
    server.tally.queue = server.queue.len();
    server.tally.time += began.elapsed();
}

impl Server<'_, '_> {
    /// Counts what the running searches need, and sends the youngest back to wait while they hold too much.
    fn take_stock(&mut self) {
        (*self.demand, *self.memory) = (0, 0);
        let mut held = Vec::new();
        for ticket in std::mem::take(&mut self.queue.running) {
            let Some(job) = self.queue.job(ticket) else {
                continue;
            };
            held.push((
                ticket,
                job.search.as_ref().map_or(0, |search| search.memory()),
            ));
            self.seat(ticket);
        }
        *self.memory = held.iter().map(|(_, bytes)| bytes).sum();
        if *self.memory <= MAX_MEMORY {
            return;
        }
        held.sort_unstable();
        while *self.memory > MAX_MEMORY
            && let [_, .., (ticket, bytes)] = held[..]
        {
            held.pop();
            *self.memory -= bytes;
            self.queue.shelve(ticket);
            self.queue.waiting.push_front(ticket);
        }
        let youngest = held[held.len() - 1].0;
        self.queue.running.retain(|&ticket| ticket <= youngest);
    }

    /// Twice the budget is admitted, so that the steps of those that finish early are not lost.
    fn has_room(&self) -> bool {
        self.queue.running.is_empty()
            || *self.demand < 2 * u64::from(self.tally.budget) && *self.memory < MAX_MEMORY / 2
    }

    fn demand_of(&self, ticket: Ticket) -> u64 {
        let most = self.tally.budget.div_ceil(SEATS / 2);
        u64::from(
            self.clients
                .ceiling(ticket.entity)
                .saturating_add(HANDLING)
                .min(most),
        )
    }

    fn seat(&mut self, ticket: Ticket) {
        *self.demand += self.demand_of(ticket);
        self.queue.running.push_back(ticket);
    }

    /// Gives each new request its first slice, with at most half the budget if it is to be `shared`.
    fn serve_fresh(&mut self, atlas: &Atlas, shared: bool) {
        let others = !self.queue.running.is_empty() || self.fields.is_busy();
        let reserve = self.tally.reserve(shared && others);
        // Those that come round again in this tick wait for the next.
        for _ in 0..self.queue.fresh.len() {
            if self.tally.left() <= reserve {
                break;
            }
            let Some(ticket) = self.queue.fresh.pop_front() else {
                break;
            };
            if self.join_field(ticket, atlas) {
                continue;
            }
            let Some(mut turn) = self.grant(ticket, SLICE.min(self.tally.left()), atlas) else {
                continue;
            };
            turn.take();
            if !self.settle(turn, atlas) {
                continue;
            }
            self.clients.show_searching(ticket.entity);
            if self.queue.waiting.is_empty() && self.has_room() {
                self.seat(ticket);
            } else {
                self.queue.shelve(ticket);
                self.queue.waiting.push_back(ticket);
            }
        }
    }

    /// Gives the running searches a turn each, and says whether any got one.
    fn serve_round(&mut self, atlas: &Atlas) -> bool {
        while self.has_room()
            && let Some(ticket) = self.queue.waiting.pop_front()
        {
            if self.queue.holds(ticket) {
                self.seat(ticket);
            }
        }
        let mut turns = self.grant_round(atlas);
        take_turns(&mut turns);
        let any = !turns.is_empty();
        for turn in turns {
            let ticket = turn.ticket;
            if self.settle(turn, atlas) {
                self.queue.running.push_back(ticket);
            } else {
                *self.demand = self.demand.saturating_sub(self.demand_of(ticket));
            }
        }
        any
    }

    fn grant_round<'a>(&mut self, atlas: &Atlas<'a>) -> Vec<Turn<'a>> {
        let (tick, mut left) = (self.queue.tick, self.tally.left());
        let (clients, queue) = (&self.clients, &mut *self.queue);
        let (mut able, mut spent) = (Vec::new(), Vec::new());
        for ticket in std::mem::take(&mut queue.running) {
            // A ceiling of zero must still be heard, to be refused.
            let ceiling = clients.ceiling(ticket.entity).max(1);
            match queue.job(ticket).map(|job| job.allowance(ceiling, tick)) {
                Some(0) => spent.push(ticket),
                Some(_) => able.push(ticket),
                None => {}
            }
        }
        let mut turns = Vec::new();
        // A search that fits in one tick is spared that tick's edits, so the oldest gets half.
        if let Some(oldest) = (0..able.len())
            .min_by_key(|&index| able[index])
            .filter(|_| left > 2 * SLICE)
            && let Some(turn) = self.grant(able.remove(oldest), left / 2, atlas)
        {
            left -= turn.granted + HANDLING;
            turns.push(turn);
        }
        let share = (left / able.len().max(1) as u32)
            .saturating_sub(HANDLING)
            .max(SLICE);
        for ticket in able {
            if left == 0 {
                self.queue.running.push_back(ticket);
            } else if let Some(turn) = self.grant(ticket, share.min(left), atlas) {
                left = left.saturating_sub(turn.granted.saturating_add(HANDLING));
                turns.push(turn);
            }
        }
        self.queue.running.extend(spent);
        turns
    }

    /// Starts a job's search if need be, and lends it out. `None` means that the job is over.
    fn grant<'a>(&mut self, ticket: Ticket, steps: u32, atlas: &Atlas<'a>) -> Option<Turn<'a>> {
        let tick = self.queue.tick;
        let job = self.queue.job(ticket)?;
        let Some(client) = self.clients.get(ticket.entity, atlas) else {
            self.queue.cancel(ticket.entity);
            return None;
        };
        let (ceiling, grid): (u32, &NavGrid) =
            (client.pathfinder.steps_per_tick, client.sheet.map.grid());
        let search = job.search.take().unwrap_or_else(|| {
            let (brief, options) = (client.brief(), client.options());
            if options.heuristic().is_none() {
                self.wanted.add(client.sheet.entity);
            }
            let search = Search::to_any(brief.from, brief.goal.iter().copied(), &options);
            (job.is_fresh, job.brief) = (false, Some(brief));
            Box::new(search.with_visited(client.pathfinder.record_visited))
        });
        if ceiling == 0 {
            let job = self.queue.take(ticket)?;
            self.clients
                .refuse(job, &mut self.queue, &mut self.tally, atlas);
            return None;
        }
        Some(Turn::new(
            ticket,
            search,
            grid,
            steps.min(job.allowance(ceiling, tick)),
        ))
    }

    /// Books a turn, delivers its route if it has one, and says whether the search goes on.
    fn settle(&mut self, turn: Turn, atlas: &Atlas) -> bool {
        self.tally.spend(turn.taken);
        self.tally.charge(HANDLING);
        let (tick, ticket) = (self.queue.tick, turn.ticket);
        let Some(job) = self.queue.job(ticket) else {
            return false;
        };
        job.time += turn.time;
        // All that was granted counts, so that no search can be offered turns without end.
        let before = job.steps_on(tick);
        job.served = (tick, before.saturating_add(turn.granted));
        self.clients
            .show_visited(ticket.entity, &turn.search, turn.taken);
        if !turn.finished {
            job.search = Some(turn.search);
            return true;
        }
        if let Some(job) = self.queue.take(ticket) {
            let route = turn.search.finish(turn.grid);
            self.clients
                .deliver(job, route, &mut self.queue, &mut self.tally, atlas);
        }
        false
    }
}

fn take_turns(turns: &mut [Turn]) {
    let granted: u64 = turns.iter().map(|turn| u64::from(turn.granted)).sum();
    if turns.len() < 2 || granted < WORTH_THREADS {
        return turns.iter_mut().for_each(Turn::take);
    }
    let pool = ComputeTaskPool::get_or_init(TaskPool::default);
    let batch = turns.len().div_ceil(2 * pool.thread_num().max(1));
    pool.scope(|scope| {
        for batch in turns.chunks_mut(batch) {
            scope.spawn(async move { batch.iter_mut().for_each(Turn::take) });
        }
    });
}
