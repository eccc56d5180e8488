//! Flow fields. Each field is shared by all the characters that have the same targets and options.

use std::collections::VecDeque;

use bevy::platform::time::Instant;
use bevy::prelude::*;
use tilepath::{FlowField, NavGrid, NavPos, SearchOptions};

use super::budget::{MIN_SLICE, OVERHEAD};
use super::executor::{Executor, MAX_MISSES};
use super::job::Ticket;
use super::requester::Requester;
use crate::components::{OnMap, Timestamp};
use crate::map::MapLookup;

/// Limits on the number of fields and on their total bytes. A request that would exceed them gets its own search. A
/// single field may be larger than `MAX_MEMORY`.
const MAX_FIELDS: usize = 8;
const MAX_MEMORY: usize = 128 << 20;
/// The ticks that a field is kept after its last use.
const LIFETIME: u32 = 2048;

#[derive(Resource, Default)]
pub(super) struct FlowFields(Vec<SharedField>);

struct SharedField {
    map: Entity,
    goal: Vec<NavPos>,
    options: SearchOptions,
    field: FlowField,
    /// If the target is an entity: the map's latest edit when the field was made. Such a *brief* field will soon be out
    /// of date, so it spreads only as far as the characters that request it, and is rebuilt after an edit.
    brief: Option<Timestamp>,
    queue: VecDeque<Ticket>,
    used: u32,
}

impl FlowFields {
    /// The fields that someone is waiting for, each with its map.
    pub(super) fn wanted(&self) -> impl Iterator<Item = (usize, Entity)> {
        let fields = self.0.iter().enumerate();
        fields.filter_map(|(index, shared)| shared.queue.front().map(|_| (index, shared.map)))
    }

    pub(super) fn queue_for(&mut self, requester: &Requester) -> Option<&mut VecDeque<Ticket>> {
        let map = Some(requester.map).filter(|_| requester.may_share_field())?;
        let brief = requester.chases.then_some(map.map.changes.edited);
        let shared = self.find(map.entity, requester.goal, &requester.options(), brief)?;
        Some(&mut shared.queue)
    }

    fn memory(&self) -> usize {
        self.0.iter().map(|shared| shared.field.memory()).sum()
    }

    /// Removes the least wanted field if all the fields together use more than `limit` bytes. A field's size is not
    /// known in advance.
    fn evict(&mut self, limit: usize) -> Option<SharedField> {
        if self.0.len() < 2 || self.memory() <= limit {
            return None;
        }
        let demand = |&index: &usize| (self.0[index].queue.len(), self.0[index].used);
        let least = (0..self.0.len()).min_by_key(demand)?;
        Some(self.0.remove(least))
    }

    /// The field for an order, made if there is room for it.
    fn find(
        &mut self,
        map: Entity,
        goal: &[NavPos],
        options: &SearchOptions,
        brief: Option<Timestamp>,
    ) -> Option<&mut SharedField> {
        let serves = |shared: &SharedField| {
            shared.map == map
                && shared.goal == goal
                && shared.options == *options
                && shared.brief.is_some() == brief.is_some()
                && (shared.brief == brief || !shared.queue.is_empty())
        };
        if let Some(index) = self.0.iter().position(serves) {
            return self.0.get_mut(index);
        }
        while self.0.len() >= MAX_FIELDS || self.memory() > MAX_MEMORY {
            let idle = (0..self.0.len()).filter(|&index| self.0[index].queue.is_empty());
            self.0.remove(idle.min_by_key(|&index| self.0[index].used)?);
        }
        self.0.push(SharedField {
            map,
            goal: goal.to_vec(),
            options: options.clone(),
            field: FlowField::new(goal.iter().copied(), options),
            brief,
            queue: VecDeque::new(),
            used: 0,
        });
        self.0.last_mut()
    }
}

impl Executor<'_, '_> {
    /// Drops the fields that are unused, or that exceed the memory limit.
    pub(super) fn drop_fields(&mut self, exists: impl Fn(Entity) -> bool) {
        let tick = self.scheduler.tick();
        self.fields.0.retain(|shared| {
            let is_recent = tick.wrapping_sub(shared.used) < LIFETIME;
            exists(shared.map) && (is_recent || !shared.queue.is_empty())
        });
        while let Some(shared) = self.fields.evict(MAX_MEMORY) {
            for ticket in shared.queue {
                self.scheduler.requeue(ticket, MAX_MISSES);
            }
        }
    }

    pub(super) fn run_field(&mut self, index: usize, maps: &MapLookup) {
        let mut fields = std::mem::take(&mut self.fields.0);
        if let Some(shared) = fields.get_mut(index) {
            shared.used = self.scheduler.tick();
            let mut is_void = |ticket: &mut Ticket| self.scheduler.job(*ticket).is_none();
            while shared.queue.pop_front_if(&mut is_void).is_some() {}
            if let Some(found) = maps.find(Some(&OnMap(shared.map))) {
                self.spread(shared, found.map.grid(), maps);
            }
        }
        self.fields.0 = fields;
    }

    fn spread(&mut self, shared: &mut SharedField, grid: &NavGrid, maps: &MapLookup) {
        // Slices that double in length spread a brief field at most twice as far as it is needed.
        let mut slice = shared.brief.map_or(u32::MAX, |_| MIN_SLICE);
        while !shared.queue.is_empty() && self.usage.left() > 0 {
            let before = shared.field.steps();
            // `u32::MAX` would mean no bound.
            let steps = self.usage.left().min(slice).min(u32::MAX - 1);
            let is_complete = shared.field.advance(grid, steps);
            self.usage.spend(shared.field.steps() - before);
            if is_complete || shared.brief.is_some() {
                self.serve_queue(shared, is_complete, grid, maps);
            }
            slice = slice.max(shared.field.steps());
        }
    }

    /// Reads a route for each waiting character that the field has reached.
    fn serve_queue(
        &mut self,
        shared: &mut SharedField,
        is_complete: bool,
        grid: &NavGrid,
        maps: &MapLookup,
    ) {
        let mut passed = VecDeque::new();
        while self.usage.left() > 0
            && let Some(ticket) = shared.queue.pop_front()
        {
            let Some(request) = self
                .scheduler
                .job(ticket)
                .and_then(|job| job.request.as_ref())
            else {
                continue;
            };
            // Check the cell of the request first, as it is quicker to look up. The character may have walked on since
            // then.
            let is_covered = |tile| shared.field.covers(grid, tile);
            if is_complete
                || is_covered(request.from)
                    && self
                        .requesters
                        .get(ticket.entity, maps)
                        .is_none_or(|own| is_covered(own.tile))
            {
                self.read_route(shared, ticket, grid, maps);
            } else {
                passed.push_back(ticket);
            }
        }
        self.usage.charge(passed.len() as u32 / OVERHEAD);
        shared.queue.append(&mut passed);
    }

    fn read_route(
        &mut self,
        shared: &SharedField,
        ticket: Ticket,
        grid: &NavGrid,
        maps: &MapLookup,
    ) {
        let Some(job) = self.scheduler.job(ticket) else {
            return;
        };
        let Some(requester) = self.requesters.get(ticket.entity, maps) else {
            return self.scheduler.cancel(ticket.entity);
        };
        let began = Instant::now();
        let route = shared.field.route_from(grid, requester.tile);
        job.time += began.elapsed();
        if let Some(request) = &mut job.request {
            (request.from, request.edited) = (requester.tile, requester.map.map.changes.edited);
        }
        self.usage.charge(OVERHEAD);
        match route {
            // If the target is unreachable, only a search can find the route that leads nearest to it.
            Some(route) if route.found() || !shared.options.nearest() => {
                if route.waypoints().len() < route.tiles().len() {
                    self.usage.charge(route.tiles().len() as u32);
                }
                self.finish(ticket, Some(route.into()), maps);
            }
            route => self
                .scheduler
                .requeue(ticket, route.map_or(1, |_| MAX_MISSES)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_that_outgrow_their_memory_go_least_wanted_first_until_one_is_left() {
        let (grid, entity) = (NavGrid::new(8, 8).unwrap(), Entity::PLACEHOLDER);
        let mut fields = FlowFields::default();
        for (x, waiting) in [(0, 1), (1, 5), (2, 0)] {
            let shared = fields
                .find(entity, &[NavPos::new(x, 0)], &default(), None)
                .unwrap();
            shared
                .queue
                .extend((0..waiting).map(|number| Ticket { number, entity }));
            shared.field.advance(&grid, u32::MAX);
        }
        assert!(fields.evict(fields.memory()).is_none());
        let evict = std::iter::from_fn(|| fields.evict(0)).map(|shared| shared.goal[0].x);
        assert_eq!(evict.collect::<Vec<_>>(), [2, 0]);
    }
}
