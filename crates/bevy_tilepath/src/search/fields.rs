//! Flow fields, each shared by all who ask for the same targets with the same options.

use std::collections::VecDeque;

use bevy::platform::time::Instant;
use bevy::prelude::*;
use tilepath::{FlowField, NavGrid, NavPos, SearchOptions};

use super::budget::HANDLING;
use super::job::Ticket;
use super::serve::Server;
use crate::OnMap;
use crate::map::Atlas;

/// Whoever would need more fields than this, or more bytes of them, gets a search of its own. One alone may be larger.
const MAX_FIELDS: usize = 8;
const MAX_MEMORY: usize = 128 << 20;
/// The ticks that a field is kept after its last use.
const LIFETIME: u32 = 2048;
/// A character that a field lagging behind edits has failed this often gets a search of its own.
const MAX_MISSES: u32 = 2;

#[derive(Resource, Default)]
pub(super) struct Fields(Vec<Shared>);

struct Shared {
    map: Entity,
    goal: Vec<NavPos>,
    options: SearchOptions,
    field: FlowField,
    line: VecDeque<Ticket>,
    used: u32,
}

impl Fields {
    pub(super) fn is_busy(&self) -> bool {
        self.0.iter().any(|shared| !shared.line.is_empty())
    }

    fn memory(&self) -> usize {
        self.0.iter().map(|shared| shared.field.memory()).sum()
    }

    /// A field's size shows only as it grows. If together they have outgrown a limit, takes out the least wanted.
    fn shed(&mut self, limit: usize) -> Option<Shared> {
        if self.0.len() < 2 || self.memory() <= limit {
            return None;
        }
        let demand = |&index: &usize| (self.0[index].line.len(), self.0[index].used);
        let least = (0..self.0.len()).min_by_key(demand)?;
        Some(self.0.remove(least))
    }

    /// The field for an order, made if there is room for it.
    fn find(
        &mut self,
        map: Entity,
        goal: &[NavPos],
        options: &SearchOptions,
    ) -> Option<&mut Shared> {
        let serves = |shared: &Shared| {
            shared.map == map && shared.goal == goal && shared.options == *options
        };
        if let Some(index) = self.0.iter().position(serves) {
            return self.0.get_mut(index);
        }
        while self.0.len() >= MAX_FIELDS || self.memory() > MAX_MEMORY {
            let idle = (0..self.0.len()).filter(|&index| self.0[index].line.is_empty());
            self.0.remove(idle.min_by_key(|&index| self.0[index].used)?);
        }
        self.0.push(Shared {
            map,
            goal: goal.to_vec(),
            options: options.clone(),
            field: FlowField::new(goal.iter().copied(), options),
            line: VecDeque::new(),
            used: 0,
        });
        self.0.last_mut()
    }
}

impl Server<'_, '_> {
    /// Puts a request in the line of its field, and says whether it has one.
    pub(super) fn join_field(&mut self, ticket: Ticket, atlas: &Atlas) -> bool {
        let Some(job) = self.queue.job(ticket).filter(|job| job.misses < MAX_MISSES) else {
            return false;
        };
        // One that carries an obstacle has options like nobody else's.
        let Some(client) = self.clients.get(ticket.entity, atlas).filter(|client| {
            client.pathfinder.flow_field && client.pathfinder.options.own_obstacle().is_none()
        }) else {
            return false;
        };
        let brief = client.brief();
        let Some(shared) = self
            .fields
            .find(client.sheet.entity, &brief.goal, &client.options())
        else {
            return false;
        };
        shared.line.push_back(ticket);
        (job.is_fresh, job.brief) = (false, Some(brief));
        self.tally.charge(HANDLING / 4);
        true
    }

    /// Works on the fields that someone is waiting for, one after another.
    pub(super) fn serve_fields(&mut self, atlas: &Atlas) {
        let others = !self.queue.running.is_empty() || !self.queue.waiting.is_empty();
        let (reserve, tick) = (self.tally.reserve(others), self.queue.tick);
        let mut fields = std::mem::take(&mut self.fields.0);
        fields.retain_mut(|shared| {
            while shared
                .line
                .pop_front_if(|ticket| !self.queue.holds(*ticket))
                .is_some()
            {}
            let Some(sheet) = atlas.find(Some(&OnMap(shared.map))) else {
                return false;
            };
            if !shared.line.is_empty() {
                shared.used = tick;
                self.serve_field(shared, sheet.map.grid(), reserve, atlas);
            }
            tick.wrapping_sub(shared.used) < LIFETIME
        });
        // Each gets the first claim in turn.
        let first = fields.len().min(1);
        fields.rotate_left(first);
        self.fields.0 = fields;
        while let Some(shared) = self.fields.shed(MAX_MEMORY) {
            for ticket in shared.line {
                self.turn_away(ticket, MAX_MISSES);
            }
        }
    }

    /// Sends a request that a field has failed back to the fresh line.
    fn turn_away(&mut self, ticket: Ticket, misses: u32) {
        if let Some(job) = self.queue.job(ticket) {
            job.misses += misses;
            (job.is_fresh, job.brief) = (true, None);
            self.queue.fresh.push_back(ticket);
        }
    }

    fn serve_field(&mut self, shared: &mut Shared, grid: &NavGrid, reserve: u32, atlas: &Atlas) {
        let before = shared.field.steps();
        // `u32::MAX` would mean no bound.
        let steps = self.tally.left().saturating_sub(reserve).min(u32::MAX - 1);
        let whole = shared.field.advance(grid, steps);
        self.tally.spend(shared.field.steps() - before);
        while whole
            && self.tally.left() > reserve
            && let Some(ticket) = shared.line.pop_front()
        {
            self.read_route(shared, ticket, grid, atlas);
        }
    }

    fn read_route(&mut self, shared: &Shared, ticket: Ticket, grid: &NavGrid, atlas: &Atlas) {
        let Some(job) = self.queue.job(ticket) else {
            return;
        };
        let Some(client) = self.clients.get(ticket.entity, atlas) else {
            return self.queue.cancel(ticket.entity);
        };
        let began = Instant::now();
        let route = shared.field.route_from(grid, client.tile());
        job.time += began.elapsed();
        if let Some(brief) = &mut job.brief {
            (brief.from, brief.edited) = (client.tile(), client.sheet.map.changes.edited);
        }
        self.tally.charge(HANDLING);
        match route {
            // Only a search can find the way that leads nearest.
            Some(route) if route.found() || !shared.options.nearest() => {
                if route.waypoints().len() < route.tiles().len() {
                    self.tally.charge(route.tiles().len() as u32);
                }
                if let Some(job) = self.queue.take(ticket) {
                    self.clients
                        .deliver(job, route, &mut self.queue, &mut self.tally, atlas);
                }
            }
            route => self.turn_away(ticket, route.map_or(1, |_| MAX_MISSES)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_that_outgrow_their_memory_go_least_wanted_first_until_one_is_left() {
        let (grid, entity) = (NavGrid::new(8, 8).unwrap(), Entity::PLACEHOLDER);
        let mut fields = Fields::default();
        for (x, waiting) in [(0, 1), (1, 5), (2, 0)] {
            let shared = fields
                .find(entity, &[NavPos::new(x, 0)], &default())
                .unwrap();
            shared
                .line
                .extend((0..waiting).map(|number| Ticket { number, entity }));
            shared.field.advance(&grid, u32::MAX);
        }
        assert!(fields.shed(fields.memory()).is_none());
        let shed = std::iter::from_fn(|| fields.shed(0)).map(|shared| shared.goal[0].x);
        assert_eq!(shed.collect::<Vec<_>>(), [2, 0]);
    }
}
