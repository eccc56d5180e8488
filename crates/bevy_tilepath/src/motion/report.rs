//! The report stage: the only place that turns the results of a move into events.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use tilepath::{NavGrid, RouteOutcome};

use crate::components::{
    Body, CurrentTile, Delay, Exemptions, Ids, Intent, LinkCrossing, MoveRecord, OnMap, OrderEvent,
    OrderState, Path, Pathfinder, PathfindingPaused, Planner, StaleStatuses, TargetPos, TileEvents,
    TileTrail,
};
use crate::controls::Gates;
use crate::events::{
    AnyEvent, Arrived, EventBuffer, LinkStarted, LinkTaken, PathBlocked, TileEntered,
};
use crate::map::{MapLookup, NavMap};
use crate::plan::Waypoints;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Reported {
    entity: Entity,
    record: &'static mut MoveRecord,
    trail: Option<&'static mut TileTrail>,
    order: Option<(&'static mut Path, &'static mut Planner)>,
    target: Option<&'static mut TargetPos>,
    gates: Gates,
    intent: &'static Intent,
    tile: &'static CurrentTile,
    crossing: &'static LinkCrossing,
    place: (&'static Body, &'static Transform),
    pathfinder: &'static Pathfinder,
    exemptions: &'static Exemptions,
    on_map: Option<&'static OnMap>,
    has_tile_events: Has<TileEvents>,
    paused: Has<PathfindingPaused>,
}

pub(crate) fn report_moves(
    mut characters: Query<Reported>,
    maps: Query<(Entity, &NavMap)>,
    (mut stale, ids): (ResMut<StaleStatuses>, Ids),
    mut waypoints: Waypoints,
    mut events: ResMut<EventBuffer>,
) {
    let maps = MapLookup::new(maps);
    ids.sort(&mut stale);
    stale.dedup();
    for &entity in stale.iter() {
        if let Ok(mut character) = characters.get_mut(entity)
            && let Some(found) = maps.find(character.on_map)
        {
            // A tile is entered before anything happens in it.
            character.report_steps(found.map.grid(), &mut events);
            character.report_order(found.map, &mut waypoints, &mut events);
            character.report_waiting(&mut events);
        }
    }
}

impl ReportedItem<'_, '_> {
    fn report_steps(&mut self, grid: &NavGrid, events: &mut EventBuffer) {
        let entity = self.entity;
        for (from, tile) in self
            .trail
            .iter_mut()
            .flat_map(|trail| trail.entries.drain(..))
        {
            if self.has_tile_events {
                events.push(AnyEvent::TileEntered(TileEntered { entity, from, tile }));
            }
        }
        let options = self.exemptions.options(self.pathfinder);
        if let Some((from, to, travel)) = self.record.started_link.take() {
            let link = grid.link_between(from, to, options);
            events.push(AnyEvent::LinkStarted(LinkStarted {
                entity,
                from,
                to,
                link,
                travel,
            }));
        }
        if let Some((from, to)) = self.record.link.take() {
            let link = grid.link_between(from, to, options);
            events.push(AnyEvent::LinkTaken(LinkTaken {
                entity,
                from,
                to,
                link,
            }));
        }
    }

    /// Passes the waypoints that the character has reached, and ends its order if it has walked its whole corridor.
    fn report_order(&mut self, map: &NavMap, waypoints: &mut Waypoints, events: &mut EventBuffer) {
        let (entity, has_stopped_short) = (
            self.entity,
            std::mem::take(&mut self.record.has_stopped_short),
        );
        let is_held = self.paused || self.crossing.is_under_way();
        let Some((path, planner)) = self.order.as_mut().filter(|_| !is_held) else {
            return;
        };
        let mut pass_waypoint =
            |target: &mut Option<Mut<TargetPos>>, path: &mut _, planner: &mut _| {
                let passed = target
                    .as_mut()
                    .and_then(|target| waypoints.pass(entity, target, path, planner));
                let (reached, computed) = passed.unwrap_or_default();
                events.extend(reached.map(AnyEvent::WaypointReached));
                events.extend(computed.map(AnyEvent::ComputedPath));
            };
        pass_waypoint(&mut self.target, path, planner);
        let (OrderState::Following(outcome), false, Some(tile)) =
            (path.state(), path.has_tiles_left(), self.tile.get())
        else {
            return;
        };
        path.handle(OrderEvent::ReachedEnd);
        path.note_change();
        let view = map.floor_view(tile.floor, self.exemptions.options(self.pathfinder));
        let is_met = match planner.zone() {
            Some(zone) => view.is_in_zone(zone, self.place.0.position(self.place.1)),
            None => !has_stopped_short && planner.is_met(&path.goal, tile, view.grid, view.options),
        };
        let was_left_over = std::mem::replace(
            &mut planner.is_left_over,
            !is_met && outcome == RouteOutcome::Found,
        );
        // A character that moved towards a free place, and again failed to get one, has nothing new to report.
        if planner.is_interim() || was_left_over && planner.is_left_over {
            return;
        }
        // Only the event says `Partial`. If the order did too, every edit that opens the map would set a gathered crowd
        // moving again.
        let outcome = if is_met {
            outcome
        } else {
            RouteOutcome::Partial
        };
        let is_last = self
            .target
            .as_ref()
            .is_none_or(|target| target.next_stop().is_none());
        pass_waypoint(&mut self.target, path, planner);
        let is_new = is_last
            && (planner.chase.as_mut()).is_none_or(|chase| {
                chase.arrival.replace((tile, outcome)) != Some((tile, outcome))
            });
        events.extend(is_new.then_some(AnyEvent::Arrived(Arrived {
            entity,
            outcome,
            tile,
        })));
    }

    /// Reports a gate or a blocker that has not been reported yet.
    fn report_waiting(&mut self, events: &mut EventBuffer) {
        let (entity, path) = (self.entity, self.order.as_ref().map(|(path, _)| path));
        // The character may halt at the same gate again once it has its next route, or is back on its centre.
        let may_halt_again = path.is_some_and(|path| path.state().is_searching())
            || self
                .intent
                .gate
                .is_some_and(|gate| Some(gate.from) == self.tile.get());
        if self.record.halt.is_some() || !may_halt_again {
            let has_no_route = path.is_some_and(|path| path.state().has_failed());
            events.extend(self.gates.report(entity, self.record.halt, has_no_route));
        }
        let blocker = match self.record.delay {
            Some(Delay::Blocked(blocker)) if path.is_some_and(|path| path.is_on_its_way()) => {
                Some(blocker)
            }
            _ => None,
        };
        if std::mem::replace(&mut self.record.reported_blocker, blocker) != blocker {
            events
                .extend(blocker.map(|blocker| AnyEvent::Blocked(PathBlocked { entity, blocker })));
        }
    }
}
