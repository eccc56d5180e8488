//! Lines up the characters that take turns at one target. Each character joins the line when it comes near, and moves
//! up as others leave.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use tilepath::{MovementRange, NavGoal, NavPos, RouteOutcome};

use super::dirty::DirtyList;
use super::review::{OrderItem, ReviewParams};
use super::targets::{Goal, Reader, Targets};
use crate::components::{
    Exemptions, NavFloor, NavId, OnMap, Path, Pathfinder, Planner, QueueTicket, TargetPos,
    footprint,
};
use crate::map::{FloorView, MapLookup, NavMap, OFF_MAP};
use crate::search::BudgetUsage;

/// A character joins a queue this many tiles before it would reach the end of the line.
const NEAR: f32 = 4.0;
/// The number of cells that are searched for the places beside a thing, and for room to extend a line that has reached
/// a dead end.
const NEAR_TILES: u32 = 128;

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Customer {
    id: &'static NavId,
    planner: &'static mut Planner,
    target: &'static TargetPos,
    path: &'static Path,
    pathfinder: &'static Pathfinder,
    exemptions: &'static Exemptions,
    floor: &'static NavFloor,
    on_map: Option<&'static OnMap>,
}

/// The characters that queue for the same tiles of one map.
#[derive(Default)]
struct Queue {
    /// The characters that have a ticket, keyed by ticket number.
    members: Vec<((u64, NavId), Entity)>,
    /// The characters that have no ticket yet, keyed by the distance that they have left to walk, as the bits of an
    /// `f32`.
    comers: Vec<((u32, NavId), Entity, Vec2)>,
}

/// Updates every queue. A queueing character is reviewed on every tick, so the dirty list contains all of them.
pub(super) fn move_up(
    mut customers: Query<Customer>,
    maps: Query<(Entity, &NavMap)>,
    (targets, dirty): (Targets, Res<DirtyList>),
    mut usage: ResMut<BudgetUsage>,
) {
    let (maps, mut queues, mut goal) = (
        MapLookup::new(maps),
        BTreeMap::<_, Queue>::new(),
        Goal::default(),
    );
    for &entity in dirty.iter() {
        let Ok(mut own) = customers.get_mut(entity) else {
            continue;
        };
        let Some(found) = maps.find(own.on_map).filter(|_| own.target.stop().is_queue) else {
            own.planner.ticket = None;
            continue;
        };
        let view = own.view(found.map, own.floor.0);
        let floor = own.target.assumed_floor.unwrap_or(own.floor.0);
        let reader = Reader {
            map: found.map,
            map_entity: Some(found.entity),
            options: view.options,
            occupied_layers: 0,
            floor,
            chase: None,
            looks_ahead: false,
        };
        targets.resolve(own.target.stop(), reader, &mut goal);
        let position = targets
            .transforms
            .position(entity, found.map)
            .unwrap_or(Vec2::NAN);
        let left = view.tiles_left(&own.path.corridor, position);
        let has_way = own.path.state().outcome() == Some(RouteOutcome::Found)
            && !own.path.state().is_searching()
            && own.path.goal == goal.tiles
            && !own.planner.is_interim();
        own.planner
            .ticket
            .take_if(|ticket| ticket.goal != goal.tiles || ticket.places.is_empty() && has_way);
        if let Some(ticket) = &mut own.planner.ticket {
            let is_open = |&place: &NavPos| view.grid.can_enter(place, view.options);
            if !ticket.places.iter().any(is_open) {
                (ticket.places, ticket.place) = (Vec::new(), None);
                continue;
            }
        }
        let queue = queues
            .entry((found.entity, goal.tiles.clone()))
            .or_default();
        let is_bound_there = own.path.goal == goal.tiles
            && own.planner.is_interim()
            && !own.path.state().is_searching();
        match &own.planner.ticket {
            Some(ticket) => queue.members.push(((ticket.number, *own.id), entity)),
            None if is_bound_there && own.path.end().is_some() => {
                queue
                    .comers
                    .push(((left.to_bits(), *own.id), entity, position))
            }
            None => {}
        }
    }
    for ((map, goal), mut queue) in queues {
        if let Some(found) = maps.find(Some(&OnMap(map))) {
            usage.charge_motion(queue.admit(&mut customers, found.map, goal));
            queue.serve(&mut customers, found.map);
        }
    }
}

impl<'w> CustomerItem<'w, '_> {
    fn view<'a>(&self, map: &'a NavMap, floor: u16) -> FloorView<'a>
    where
        'w: 'a,
    {
        map.floor_view(floor, self.exemptions.options(self.pathfinder))
    }
}

impl Queue {
    /// Gives a ticket to each character that has come near. Returns the search steps taken.
    fn admit(&mut self, customers: &mut Query<Customer>, map: &NavMap, goal: Vec<NavPos>) -> u32 {
        self.members.sort_unstable();
        self.comers.sort_unstable_by_key(|&(key, ..)| key);
        let mut steps = 0;
        for &((left, id), entity, position) in &self.comers {
            let last = self
                .members
                .last()
                .and_then(|&(_, last)| customers.get(last).ok()?.planner.ticket.as_deref());
            if f32::from_bits(left) > NEAR + last.map_or(0, |last| last.line.len()) as f32 {
                break;
            }
            let last = last.cloned();
            let Some((end, mut own)) = customers
                .get_mut(entity)
                .ok()
                .and_then(|own| Some((own.path.end()?, own)))
            else {
                continue;
            };
            let view = own.view(map, end.floor);
            let (number, line) = last.map_or((0, Vec::new()), |last| (last.number + 1, last.line));
            let mut ticket = QueueTicket {
                number,
                goal: goal.clone(),
                places: find_places(&view, end, own.planner.shaped_goals(), &goal, &mut steps),
                line,
                place: None,
            };
            if !ticket.places.contains(&end) {
                ticket.places.clear();
                own.planner.ticket = Some(Box::new(ticket));
                continue;
            }
            // The line grows towards the side from which the character's route comes.
            let before = own
                .path
                .tiles()
                .iter()
                .rev()
                .take(NEAR as usize + ticket.line.len())
                .take_while(|tile| tile.floor == end.floor);
            let side = before
                .last()
                .filter(|&&tile| tile != end)
                .map_or(position, |&tile| view.transform.centre(tile));
            ticket
                .line
                .push(next_in_line(&view, &ticket, end, side, &mut steps));
            self.members.push(((ticket.number, id), entity));
            own.planner.ticket = Some(Box::new(ticket));
        }
        steps
    }

    /// Gives the free places to the characters at the front, and closes up the line.
    fn serve(&self, customers: &mut Query<Customer>, map: &NavMap) {
        let held =
            |&(_, entity): &(_, Entity)| customers.get(entity).ok()?.planner.ticket.as_ref()?.place;
        let (mut taken, mut waiting): (Vec<_>, _) =
            (self.members.iter().filter_map(held).collect(), 0);
        for &(_, entity) in &self.members {
            let Ok(mut own) = customers.get_mut(entity) else {
                continue;
            };
            let view = own.view(map, own.floor.0);
            let Some(ticket) = own
                .planner
                .ticket
                .as_mut()
                .filter(|ticket| ticket.place.is_none())
            else {
                continue;
            };
            let overlaps = |a: NavPos, b: NavPos| {
                view.footprint(a)
                    .any(|cell| view.footprint(b).any(|other| cell == other))
            };
            let is_free = |&&place: &&NavPos| {
                view.grid.can_enter(place, view.options)
                    && !taken.iter().any(|&other| overlaps(place, other))
            };
            let front = ticket
                .line
                .first()
                .map_or(Vec2::ZERO, |&tile| view.transform.centre(tile));
            let free = ticket
                .places
                .iter()
                .filter(|_| waiting == 0)
                .filter(is_free);
            ticket.place = free
                .min_by_key(|&&place| view.transform.centre(place).distance(front).to_bits())
                .copied();
            taken.extend(ticket.place);
            waiting += usize::from(ticket.place.is_none());
            ticket.line.truncate(waiting);
        }
    }
}

/// The cells on which a character can take its turn.
fn find_places(
    view: &FloorView,
    end: NavPos,
    goals: &[NavGoal],
    tiles: &[NavPos],
    steps: &mut u32,
) -> Vec<NavPos> {
    if goals.is_empty() {
        tiles
            .iter()
            .copied()
            .filter(|&tile| tile != OFF_MAP)
            .collect()
    } else {
        let mut near = MovementRange::new(end, f64::MAX, view.options);
        near.advance(view.grid, NEAR_TILES);
        *steps += 2 * near.steps();
        let meets = |&tile: &NavPos| {
            goals
                .iter()
                .any(|goal| view.grid.meets_goal(tile, goal, view.options))
        };
        near.cells().map(|(tile, _)| tile).filter(meets).collect()
    }
}

/// The cell behind the last cell of a line. The line runs straight where it can, and otherwise turns towards `side`.
fn next_in_line(
    view: &FloorView,
    ticket: &QueueTicket,
    front: NavPos,
    side: Vec2,
    steps: &mut u32,
) -> NavPos {
    let (transform, size) = (&view.transform, footprint(view.options) as i32);
    let mut back = ticket.line.iter().rev().copied().chain([front]);
    let last = back.next().unwrap_or(front);
    let heading = back.next().map_or(Vec2::ZERO, |before| {
        (transform.centre(last) - transform.centre(before)).normalize_or_zero()
    });
    let is_free = |tile: NavPos| !ticket.line.contains(&tile) && !ticket.places.contains(&tile);
    let behind = transform.edges().filter_map(|((q, r), _)| {
        let tile = |count: i32| transform.offset(last, (q * count, r * count));
        ((1..=size).all(|count| view.can_step(tile(count), tile(count - 1))) && is_free(tile(size)))
            .then(|| tile(size))
    });
    let rank = |&tile: &NavPos| {
        let turns = (transform.centre(tile) - transform.centre(last))
            .normalize_or_zero()
            .dot(heading)
            < 0.9;
        (turns, transform.centre(tile).distance(side).to_bits())
    };
    let nearest = || {
        *steps += NEAR_TILES;
        view.way_to_nearest(last, NEAR_TILES, is_free)?.pop()
    };
    behind.min_by_key(rank).or_else(nearest).unwrap_or(last)
}

impl ReviewParams<'_, '_> {
    /// Sends a queueing character to its place in the line, or to the place where it takes its turn.
    pub(super) fn wait_in_line(&mut self, order: &mut OrderItem) {
        let ticket = order
            .planner
            .ticket
            .as_deref()
            .filter(|_| self.goal.any_exists);
        if ticket.is_some_and(|ticket| ticket.places.is_empty()) {
            return;
        }
        let goal = Arc::make_mut(&mut self.goal);
        let Some((ticket, tile)) =
            ticket.and_then(|ticket| Some((ticket, ticket.place.or(ticket.line.last().copied())?)))
        else {
            return goal.shape.is_interim = true;
        };
        let index = goal.tiles.iter().position(|&own| own == tile).unwrap_or(0);
        goal.replace_by(tile, ticket.place.is_none());
        // Keep the target's index, so that `ComputedPath` still reports which target was chosen.
        goal.tiles.splice(..0, std::iter::repeat_n(OFF_MAP, index));
        // With a shape, an occupant that finds the tile still taken steps up once it is free.
        goal.shape.goals = goal.tiles.iter().map(|&tile| NavGoal::tile(tile)).collect();
    }
}
