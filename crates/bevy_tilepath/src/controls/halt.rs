//! Limits a character's path to the centre before the first step that it may not take yet.

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use tilepath::NavPos;

use super::entries;
use crate::compat::OnRemove;
use crate::components::{
    Body, Control, CrowdMember, GrantedSteps, Mode, MoveAllowance, MovingBehaviour, NavFloor,
    OnMap, Path, Pathfinder, StaleStatuses, StopBefore, TileTrail, VelocityOnly, Via,
};
use crate::events::{AllowanceSpent, AnyEvent, EventBuffer, StoppedBefore};
use crate::map::{FloorView, MapLookup, NavMap, WorldTransforms};

/// A limit beyond the present segment is cut to this much, so that rounding never takes a character past it.
const ALMOST_ALL: f32 = 0.999;

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Walker {
    entity: Entity,
    body: &'static mut Body,
    path: &'static mut Path,
    stop: Option<&'static mut StopBefore>,
    allowance: Option<&'static mut MoveAllowance>,
    trail: &'static TileTrail,
    moving: &'static MovingBehaviour,
    pathfinder: &'static Pathfinder,
    floor: &'static NavFloor,
    on_map: Option<&'static OnMap>,
    member: Option<(&'static CrowdMember, &'static GrantedSteps)>,
    velocity_only: Has<VelocityOnly>,
}

#[derive(SystemParam)]
pub(crate) struct Output<'w> {
    events: ResMut<'w, EventBuffer>,
    stale: ResMut<'w, StaleStatuses>,
}

/// A step that a character may not take yet.
#[derive(Clone, Copy)]
struct Gate {
    /// The index of the tile that it leads to, and the tiles that it joins.
    index: usize,
    from: NavPos,
    to: NavPos,
    /// How far the character is from the start of it.
    distance: f32,
    /// The cell to stop before, or `None` if the allowance is spent.
    cell: Option<NavPos>,
}

pub(crate) fn limit_paths(
    mut walkers: Query<Walker, Or<(With<StopBefore>, With<MoveAllowance>)>>,
    maps: Query<(Entity, &NavMap)>,
    transforms: WorldTransforms,
    time: Res<Time>,
    mut output: Output,
) {
    if walkers.is_empty() || time.delta_secs() <= 0.0 {
        return;
    }
    let maps = MapLookup::new(maps);
    for mut walker in &mut walkers {
        let Some(found) = maps.find(walker.on_map) else {
            continue;
        };
        let (Some(position), Some(limits)) = (
            transforms.position(walker.entity, found.map),
            walker.body.limits(walker.moving, time.delta_secs()),
        ) else {
            continue;
        };
        let view = found
            .map
            .floor_view(walker.floor.0, &walker.pathfinder.options);
        let gate = walker.gate(&view, position, limits.lookahead());
        let limit = gate.map_or(f32::MAX, |gate| gate.distance);
        // A crowd has just set an occupant's own limit.
        let is_granted = walker
            .member
            .is_some_and(|(member, _)| member.control == Control::Crowd);
        walker.body.path_limit = if is_granted {
            walker.body.path_limit.min(limit)
        } else {
            limit
        };
        walker.report(gate.filter(|gate| gate.distance == 0.0), &mut output);
    }
}

impl WalkerItem<'_, '_> {
    /// The gate within braking distance, if there is one, once its path is one that can be stopped on.
    fn gate(&mut self, view: &FloorView, position: Vec2, lookahead: f32) -> Option<Gate> {
        if let Some((member, steps)) = self.member {
            let path = if member.is_moving {
                &steps.0
            } else {
                &*self.path
            };
            return self
                .first_gate(path, view, position, lookahead)
                .filter(|_| member.control == Control::Crowd);
        }
        if self.path.waypoint_from(self.path.next + 1) > self.path.next + 1
            || self.path.is_line(self.path.next)
        {
            self.unsmooth(view.transform.tile(position));
        }
        let gate = self.first_gate(&self.path, view, position, lookahead)?;
        let centre = view.transform.centre(gate.from);
        let is_off_centre =
            !self.velocity_only && position.distance(centre) > view.transform.epsilon(centre);
        if gate.index == self.path.next
            && is_off_centre
            && self.path.tiles[..gate.index].last() == Some(&gate.from)
        {
            // It has taken up a new route between two centres.
            self.path.next -= 1;
            return self.gate(view, position, lookahead);
        }
        if !self.path.state().has_route() {
            // It is only looking for a centre to rest on.
            self.path.truncate(gate.index);
            return None;
        }
        Some(gate)
    }

    fn unsmooth(&mut self, here: NavPos) {
        let path = &mut *self.path;
        while path.is_line(path.next) && path.tiles[path.next - 1] != here {
            path.next -= 1;
        }
        path.unsmooth();
    }

    fn first_gate(
        &self,
        path: &Path,
        view: &FloorView,
        position: Vec2,
        lookahead: f32,
    ) -> Option<Gate> {
        let segment = match &self.body.mode {
            Mode::Walking(segment)
                if segment.position().distance(position) <= view.transform.epsilon(position) =>
            {
                Some(segment)
            }
            _ => None,
        };
        let mut from = segment
            .and(self.trail.last)
            .unwrap_or_else(|| view.transform.tile(position));
        let mut allowance = self
            .allowance
            .as_deref()
            .copied()
            .filter(|_| entries::pays(&self.path, self.member.is_some()));
        let (mut point, mut distance) = (position, 0.0);
        for (index, &to) in path.tiles.iter().enumerate().skip(path.next) {
            if to != from {
                let gate = |cell| {
                    let distance = if index > path.next + 1 {
                        distance * ALMOST_ALL
                    } else {
                        distance
                    };
                    Some(Gate {
                        index,
                        from,
                        to,
                        distance,
                        cell,
                    })
                };
                if let Some(own) = &mut allowance {
                    let weight = entries::weight(view.grid, from, to, view.options);
                    let Some(left) = own.after(weight.unwrap_or(0.0)) else {
                        return gate(None);
                    };
                    *own = left;
                }
                if let Some(cell) = self
                    .stop
                    .as_deref()
                    .and_then(|stop| cell_to_stop_before(stop, view, from, to))
                {
                    return gate(Some(cell));
                }
            }
            // It stops at a link anyway.
            if path.via(index) == Via::Link || distance > lookahead {
                break;
            }
            let centre = view.transform.centre(to);
            let own = segment.filter(|segment| index == path.next && segment.tile == to);
            distance += own.map_or(point.distance(centre), |segment| segment.remaining);
            (from, point) = (to, centre);
        }
        None
    }

    /// Says whether it stands at a gate, and tells the game of one that is new.
    fn report(&mut self, gate: Option<Gate>, output: &mut Output) {
        let entity = self.entity;
        if std::mem::replace(&mut self.body.is_halted, gate.is_some()) != gate.is_some() {
            output.stale.push(entity);
        }
        let waiting = gate.and_then(|gate| Some((gate.to, gate.cell?)));
        if let Some(stop) = self.stop.as_mut().filter(|stop| stop.waiting != waiting) {
            stop.waiting = waiting;
            if let Some((_, tile)) = waiting {
                output
                    .events
                    .push(AnyEvent::StoppedBefore(StoppedBefore { entity, tile }));
            }
        }
        let spent_on = gate
            .filter(|gate| gate.cell.is_none())
            .map(|gate| gate.from);
        if let Some(allowance) = self
            .allowance
            .as_mut()
            .filter(|own| own.is_reported != spent_on.is_some())
        {
            allowance.is_reported = spent_on.is_some();
            if let Some(tile) = spent_on {
                output
                    .events
                    .push(AnyEvent::AllowanceSpent(AllowanceSpent { entity, tile }));
            }
        }
    }
}

/// The first cell that a step newly covers, and that is a door or of a kind to stop before.
fn cell_to_stop_before(
    stop: &StopBefore,
    view: &FloorView,
    from: NavPos,
    to: NavPos,
) -> Option<NavPos> {
    let size = UVec2::splat(view.options.size());
    let footprint = |corner: NavPos| {
        view.transform
            .cells(corner, size)
            .map(move |cell| cell.on_floor(corner.floor))
    };
    let stops = |&(before, cell): &(NavPos, NavPos)| {
        let is_listed = |kind| stop.kinds.iter().any(|own| own == kind);
        (stop.doors && view.grid.passes_door(before, cell)
            || view.grid.kinds_at(cell).any(is_listed))
            && !footprint(from).any(|under| under == cell)
    };
    let found = footprint(from).zip(footprint(to)).find(stops);
    found
        .map(|(_, cell)| cell)
        .filter(|_| stop.allowed != Some(to))
}

pub(super) fn lift_limit(removed: OnRemove<(StopBefore, MoveAllowance)>, mut world: DeferredWorld) {
    let is_occupant = world.get::<CrowdMember>(removed.entity).is_some();
    if let Some(mut body) = world.get_mut::<Body>(removed.entity) {
        (body.path_limit, body.is_halted) =
            (if is_occupant { f32::MAX } else { f32::INFINITY }, false);
    }
    world.resource_mut::<StaleStatuses>().push(removed.entity);
}
