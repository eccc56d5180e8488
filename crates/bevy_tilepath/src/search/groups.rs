//! The members of a group share one search. Each member then gets a route that runs parallel to the shared route.

use std::collections::VecDeque;

use bevy::prelude::*;
use tilepath::{NavGrid, NavPos, RouteOutcome, Search, SearchOptions};

use super::budget::OVERHEAD;
use super::executor::{Executor, MAX_MISSES};
use super::job::{Answer, Ticket, effort};
use super::parallel_route::ParallelRoute;
use super::requester::Requester;
use crate::components::OnMap;
use crate::map::MapLookup;

/// The limit on groups that search at the same time. The members of further groups get their own searches.
const MAX_GROUPS: usize = 16;
/// The tiles that a member walks straight towards its slot while it waits for its route.
const HEAD_START: usize = 6;

#[derive(Resource, Default)]
pub(super) struct Groups(Vec<Group>);

struct Group {
    map: Entity,
    centre: NavPos,
    options: SearchOptions,
    queue: VecDeque<Ticket>,
    /// The number of members at the front of the queue that have started walking.
    under_way: usize,
    shared: Shared,
}

enum Shared {
    None,
    /// The search runs with the request of this member.
    Searching(Ticket, Box<Search>),
    Found(Box<Answer>),
}

impl Groups {
    /// Every group, with its map.
    pub(super) fn wanted(&self) -> impl Iterator<Item = (usize, Entity)> {
        self.0.iter().map(|group| group.map).enumerate()
    }

    pub(super) fn queue_for(
        &mut self,
        requester: &Requester,
        misses: u32,
    ) -> Option<&mut VecDeque<Ticket>> {
        let (map, centre, options) = (requester.map.entity, requester.group()?, requester.rules);
        let groups = &mut self.0;
        // A member that a shared route has already failed needs a group that has not searched yet.
        let serves = |group: &Group| {
            (group.map, group.centre, &group.options) == (map, centre, options)
                && (misses == 0 || matches!(group.shared, Shared::None))
        };
        let index = groups.iter().position(serves).unwrap_or(groups.len());
        if index == groups.len() && index < MAX_GROUPS {
            groups.push(Group {
                map,
                centre,
                options: options.clone(),
                queue: VecDeque::new(),
                under_way: 0,
                shared: Shared::None,
            });
        }
        Some(&mut groups.get_mut(index)?.queue)
    }
}

impl Executor<'_, '_> {
    pub(super) fn run_group(&mut self, index: usize, maps: &MapLookup) {
        let mut groups = std::mem::take(&mut self.groups.0);
        if let Some(group) = groups.get_mut(index) {
            match maps.find(Some(&OnMap(group.map))) {
                Some(found) => self.serve_group(group, found.map.grid(), maps),
                None => group.queue.clear(),
            }
        }
        groups.retain(|group| !group.queue.is_empty());
        self.groups.0 = groups;
    }

    fn serve_group(&mut self, group: &mut Group, grid: &NavGrid, maps: &MapLookup) {
        let left = self.usage.left();
        // Half of the first turn is reserved for getting members moving, in case the search does not end in that turn.
        let is_waiting = group.under_way < group.queue.len();
        if matches!(group.shared, Shared::None) {
            self.begin_shared_search(group, maps);
        }
        if let Shared::Searching(owner, search) = &mut group.shared {
            let (before, extra) = (search.steps(), search.work() - search.steps());
            // `u32::MAX` would mean no bound.
            let steps = if is_waiting { left / 2 } else { left }.min(u32::MAX - 1);
            let route = search
                .advance(grid, steps.div_ceil(effort(search)))
                .cloned();
            self.usage.spend(search.steps() - before);
            self.usage
                .charge((search.work() - search.steps()).saturating_sub(extra));
            match route.map(Answer::from) {
                Some(answer) if answer.outcome == RouteOutcome::Found => {
                    group.shared = Shared::Found(Box::new(answer))
                }
                Some(answer) => {
                    self.finish(*owner, Some(answer), maps);
                    return group
                        .queue
                        .drain(..)
                        .for_each(|ticket| self.scheduler.requeue(ticket, MAX_MISSES));
                }
                None => {}
            }
        }
        let is_short = matches!(&group.shared, Shared::Found(shared) if shared.corridor.tiles().len() * group.queue.len() < left as usize);
        while !is_short
            && self.usage.left() > 0
            && let Some(&ticket) = group.queue.get(group.under_way)
        {
            group.under_way += 1;
            self.set_off(ticket, maps);
        }
        while let Shared::Found(shared) = &mut group.shared
            && self.usage.left() > 0
            && let Some(ticket) = group.queue.pop_front()
        {
            group.under_way = group.under_way.saturating_sub(1);
            self.hand_out(shared, ticket, maps);
        }
    }

    /// Starts the shared search, with the request of the member that is nearest to the centre of the group.
    fn begin_shared_search(&mut self, group: &mut Group, maps: &MapLookup) {
        group
            .queue
            .retain(|&ticket| self.scheduler.job(ticket).is_some());
        let members = group
            .queue
            .iter()
            .filter_map(|&ticket| Some((ticket, self.requesters.get(ticket.entity, maps)?)));
        let members: Vec<_> = members.collect();
        let point = |tile: NavPos| Vec2::new(tile.x as f32, tile.y as f32);
        let middle = members
            .iter()
            .map(|(_, member)| point(member.tile))
            .sum::<Vec2>()
            / members.len() as f32;
        let nearest = members
            .iter()
            .min_by_key(|(_, member)| point(member.tile).distance_squared(middle).to_bits());
        let Some((ticket, member)) = nearest else {
            return group
                .queue
                .drain(..)
                .for_each(|ticket| self.scheduler.cancel(ticket.entity));
        };
        if group.options.heuristic().is_none() {
            self.to_prepare.insert(group.map);
        }
        let options = member
            .options()
            .into_owned()
            .with_max_steps(None)
            .with_smoothing(false);
        let search = Search::to_any(member.tile, member.goal.iter().copied(), &options)
            .with_repeatable(member.is_lockstep);
        group.shared = Shared::Searching(*ticket, Box::new(search));
    }

    fn set_off(&mut self, ticket: Ticket, maps: &MapLookup) {
        self.usage.charge(OVERHEAD);
        let member = self
            .requesters
            .get(ticket.entity, maps)
            .filter(|_| self.scheduler.job(ticket).is_some());
        if let Some(member) = member
            && let [slot] = *member.goal
        {
            let map = member.map.map;
            let way = ParallelRoute::new(map.grid(), member.rules, member.tile)
                .head_for(slot, HEAD_START);
            if way.tiles().len() > 1 {
                self.requesters.set_off(ticket.entity, way, map);
            }
        }
    }

    fn hand_out(&mut self, shared: &mut Answer, ticket: Ticket, maps: &MapLookup) {
        let Some(job) = self.scheduler.job(ticket) else {
            return;
        };
        let Some(member) = self.requesters.get(ticket.entity, maps) else {
            return self.scheduler.cancel(ticket.entity);
        };
        job.request = Some(member.request());
        let mut route = ParallelRoute::new(member.map.map.grid(), member.rules, member.tile);
        let is_found = member.group().is_some() && route.follow(shared, member.goal[0]).is_some();
        if is_found {
            route.smooth();
        }
        self.usage.charge(OVERHEAD + route.work());
        if !is_found {
            return self.scheduler.requeue(ticket, 1);
        }
        // The first member to get a route reports the steps of the shared search.
        let answer = route.into_answer(std::mem::take(&mut shared.steps));
        self.finish(ticket, Some(answer), maps);
    }
}
