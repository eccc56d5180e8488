//! Searches that carry no work from one tick to the next, so that a saved state is all that they depend on.

use bevy::platform::collections::HashMap;
use bevy::platform::time::Instant;
use bevy::prelude::*;
use tilepath::NavPos;

use super::budget::BudgetUsage;
use super::executor::{Executor, MAX_MISSES};
use super::job::Ticket;
use super::range::Ranges;
use super::scheduler::Grant;
use crate::components::{Carry, Ids};
use crate::map::{MapLookup, NavMap};

/// Insert this resource to make the plugin depend only on its saved state and the game's input. Lockstep multiplayer,
/// rollback and replays need it.
///
/// Every machine then finds the same routes on the same ticks, on any platform, whatever it has loaded or queried
/// before.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// App::new().add_plugins(PathfindingPlugin::default()).insert_resource(Lockstep::default());
/// ```
///
/// - Each search finishes within one tick, and is not limited by `Pathfinder::steps_per_tick`.
/// - Search steps beyond the [`SearchBudget`](crate::SearchBudget) become a debt. Later requests wait until the budgets
///   of the following ticks have paid it off.
/// - The plugin does not prepare maps for faster searches.
/// - It cannot be combined with [`BackgroundSearch`](crate::BackgroundSearch). If both are present, the plugin logs an
///   error and starts no threads.
#[derive(Resource, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[type_path = "bevy_tilepath"]
#[reflect(Resource, Default, Clone, Debug, PartialEq)]
#[non_exhaustive]
#[doc(
    alias = "deterministic",
    alias = "multiplayer",
    alias = "replay",
    alias = "netcode"
)]
pub struct Lockstep {}

/// The work that several requests can share, with its map.
#[derive(PartialEq, Eq, Hash)]
enum Shared {
    Group(Entity, NavPos),
    Field(Entity, Vec<NavPos>),
}

pub(super) fn run_searches(
    mut executor: Executor,
    mut ranges: Ranges,
    maps: Query<(Entity, &NavMap)>,
    ids: Ids,
    mut carry: ResMut<Carry>,
) {
    let began = Instant::now();
    for (_, map) in maps.iter().filter(|(_, map)| map.grid().backlog() > 0) {
        map.grid().catch_up(u32::MAX);
    }
    let maps = MapLookup::new(maps);
    ranges.finish(&maps);
    let outer = std::mem::replace(&mut *executor.usage, BudgetUsage::unlimited());
    let budget = u64::from(outer.budget);
    let debt = carry.search_debt.saturating_sub(budget);
    executor.scheduler.begin_tick(outer.budget);
    let queue = executor.line_up(&maps, &ids);
    let mut sharers = None;
    for &ticket in &queue {
        if debt + executor.usage.charged >= budget {
            break;
        }
        let shared = executor.shared_by(ticket, &maps);
        let batch = shared.as_ref().and_then(|shared| {
            sharers
                .get_or_insert_with(|| executor.find_sharers(&queue, &maps))
                .get_mut(shared)
        });
        match (shared, batch) {
            (Some(Shared::Group(..)), Some(batch)) => {
                executor.serve_groups(std::mem::take(batch), &maps)
            }
            (Some(Shared::Field(..)), Some(batch)) => executor.serve_field(ticket, batch, &maps),
            _ => executor.serve_alone(ticket, &maps),
        }
    }
    executor.scheduler.end_tick();
    for (entity, queued) in executor.scheduler.queued() {
        executor.requesters.note_queued(entity, queued);
    }
    let used = std::mem::replace(&mut *executor.usage, outer);
    carry.search_debt = debt + used.charged;
    let usage = &mut *executor.usage;
    (usage.searches, usage.queue) = (used.searches, executor.scheduler.len());
    usage.steps += used.steps;
    usage.time += began.elapsed();
}

impl Executor<'_, '_> {
    /// Returns the requests in the order in which to process them. Drops any work that began before the game inserted
    /// `Lockstep`.
    fn line_up(&mut self, maps: &MapLookup, ids: &Ids) -> Vec<Ticket> {
        (*self.groups, *self.fields) = default();
        self.scheduler
            .retain(|entity| self.requesters.get(entity, maps).is_some());
        self.scheduler.line_up(ids)
    }

    fn shared_by(&mut self, ticket: Ticket, maps: &MapLookup) -> Option<Shared> {
        self.scheduler
            .job(ticket)
            .filter(|job| job.misses < MAX_MISSES)?;
        let requester = self.requesters.get(ticket.entity, maps)?;
        let map = requester.map.entity;
        let field = || {
            requester
                .may_share_field()
                .then(|| Shared::Field(map, requester.goal.to_vec()))
        };
        requester
            .group()
            .map(|centre| Shared::Group(map, centre))
            .or_else(field)
    }

    fn find_sharers(&mut self, queue: &[Ticket], maps: &MapLookup) -> HashMap<Shared, Vec<Ticket>> {
        let mut sharers = HashMap::<_, Vec<_>>::new();
        for &ticket in queue {
            if let Some(shared) = self.shared_by(ticket, maps) {
                sharers.entry(shared).or_default().push(ticket);
            }
        }
        sharers
    }

    fn serve_alone(&mut self, ticket: Ticket, maps: &MapLookup) {
        while let Some(mut slice) = self.begin_slice(
            Grant {
                ticket,
                steps: u32::MAX,
            },
            maps,
        ) {
            slice.run();
            self.end_slice(slice, maps);
        }
    }

    /// Searches for the members of a group. A member that cannot use the shared route stays in the queue for the next
    /// tick.
    fn serve_groups(&mut self, members: Vec<Ticket>, maps: &MapLookup) {
        for ticket in members {
            if !self.join_shared(ticket, maps) {
                self.serve_alone(ticket, maps);
            }
        }
        while self.groups.wanted().next().is_some() {
            self.run_group(0, maps);
        }
    }

    /// In lockstep, a flow field lasts for only one tick. So this builds a field only if the first search shows that
    /// separate searches for the other requests would cost more.
    fn serve_field(&mut self, first: Ticket, others: &mut Vec<Ticket>, maps: &MapLookup) {
        let Some(map) = self
            .requesters
            .get(first.entity, maps)
            .map(|own| own.map.map)
        else {
            return;
        };
        let before = self.usage.charged;
        self.serve_alone(first, maps);
        others.retain(|&ticket| ticket != first);
        let cells = map
            .grid()
            .floors()
            .iter()
            .map(|floor| u64::from(floor.width()) * u64::from(floor.height()));
        if (self.usage.charged - before) * others.len() as u64 > cells.sum() {
            others
                .drain(..)
                .for_each(|ticket| _ = self.join_shared(ticket, maps));
            (0..self.fields.wanted().count()).for_each(|index| self.run_field(index, maps));
            *self.fields = default();
        }
    }
}
