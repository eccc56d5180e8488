//! From a group's order to one for each member.

use std::collections::BTreeMap;

use bevy::ecs::entity::EntityIndexSet;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use tilepath::{NavPos, SearchOptions};

use super::slots::Place;
use super::{Formation, GroupOrder, matching, slots};
use crate::components::{
    Avoidance, Ids, MovingBehaviour, NavFloor, OnMap, Pathfinder, Slot, TargetPos,
};
use crate::map::{FloorView, MapLookup, NavMap};
use crate::plan::Targets;

const MAX_SPACING: u32 = 16;
const DEFAULT_OPTIONS: &SearchOptions = &SearchOptions::optimal();

/// A member may be a bare `Transform`, which its order makes a character.
#[derive(QueryData)]
pub(super) struct Member {
    entity: Entity,
    pathfinder: Option<&'static Pathfinder>,
    moving: Option<&'static MovingBehaviour>,
    avoidance: Option<&'static Avoidance>,
    target: Option<&'static TargetPos>,
    floor: Option<&'static NavFloor>,
    on_map: Option<&'static OnMap>,
}

/// Those that are gone or disabled get none.
pub(super) fn plan_orders(
    In(order): In<GroupOrder>,
    members: Query<Member>,
    maps: Query<(Entity, &NavMap)>,
    (targets, ids): (Targets, Ids),
) -> Vec<(Entity, TargetPos)> {
    let (maps, mut by_map) = (MapLookup::new(maps), BTreeMap::<_, Vec<_>>::new());
    let mut named: EntityIndexSet = order.members.iter().copied().collect();
    // The game may have listed them in the order of a query.
    named.sort_by_cached_key(|&entity| ids.of(entity));
    for member in named
        .into_iter()
        .filter_map(|entity| members.get(entity).ok())
    {
        by_map
            .entry(
                maps.find(member.on_map)
                    .map(|found| (ids.of(found.entity), found.entity)),
            )
            .or_default()
            .push(member);
    }
    let mut orders = Vec::new();
    for members in by_map.into_values() {
        let slots = (maps.find(members[0].on_map))
            .and_then(|found| find_slots(&order, &members, found.map, &targets));
        let target = |index: usize| {
            slots.as_ref().map_or(order.target.clone(), |slots| {
                TargetPos::of_slot(slots[index])
            })
        };
        orders.extend(
            members
                .iter()
                .enumerate()
                .map(|(index, member)| (member.entity, target(index))),
        );
    }
    orders
}

impl MemberItem<'_, '_> {
    fn options(&self) -> &SearchOptions {
        self.pathfinder
            .map_or(DEFAULT_OPTIONS, |pathfinder| &pathfinder.options)
    }

    /// In tiles.
    fn width(&self, view: &FloorView) -> u32 {
        let diameter = self
            .avoidance
            .map_or(0.0, |avoidance| 2.0 * avoidance.radius);
        let tiles = diameter / view.transform.shortest_step();
        self.options().size().max((tiles - 0.01).ceil() as u32)
    }

    /// The tile and the point that it will set off from.
    fn start(&self, order: &GroupOrder, map: &NavMap, targets: &Targets) -> Option<(NavPos, Vec2)> {
        let floor = self.floor.map_or(0, |floor| floor.0);
        let transform = |floor| map.floor_view(floor, self.options()).transform;
        let queued_after = self.target.filter(|_| order.is_queued);
        if let Some(tile) = queued_after
            .and_then(|own| targets.first_tile(own.last_stop(), map, self.options(), floor))
        {
            return Some((tile, transform(tile.floor).centre(tile)));
        }
        let point = targets
            .transforms
            .position(self.entity, map)
            .filter(|point| point.is_finite())?;
        Some((transform(floor).tile(point), point))
    }
}

/// A slot for each member, in their order. The rules of the one with the smallest footprint say which tiles are joined.
fn find_slots<'a>(
    order: &GroupOrder,
    members: &'a [MemberItem],
    map: &NavMap,
    targets: &Targets,
) -> Option<Vec<Slot>> {
    let starts: Vec<_> = members
        .iter()
        .map(|member| member.start(order, map, targets))
        .collect();
    let known = || starts.iter().flatten();
    let middle = known().map(|(_, point)| *point).sum::<Vec2>() / known().count() as f32;
    let options = members
        .iter()
        .map(MemberItem::options)
        .min_by_key(|options| options.size())?;
    let on_open_ground = known().filter(|(tile, _)| map.grid().is_walkable(*tile));
    let &(from, _) = on_open_ground
        .min_by_key(|(_, point)| point.distance(middle).to_bits())
        .or(known().next())?;
    let target = targets.first_tile(order.target.stop(), map, options, from.floor)?;
    let view = map.floor_view(target.floor, options);
    let centre = slots::reachable_centre(&view, from, target)?;

    let spans: Vec<_> = members
        .iter()
        .map(|member| member.width(&view).max(order.spacing).clamp(1, MAX_SPACING))
        .collect();
    // A few giants must not spread the whole formation out.
    let usual_span = *spans.clone().select_nth_unstable(spans.len() / 2).1;
    // Ranks that lie aslant on the grid are ragged.
    let travel = view.transform.centre(centre) - middle;
    let sides = view.transform.edges().map(|(_, normal)| normal.normalize());
    let facing = order
        .facing
        .or(sides.max_by(|a, b| a.dot(travel).total_cmp(&b.dot(travel))))?;
    // Measured from a centre, those that stand on centres stay on them.
    let origin = view.transform.centre(view.transform.tile(middle));
    let present: Vec<_> = starts
        .iter()
        .map(|start| start.map_or(Vec2::ZERO, |(_, point)| point - origin))
        .collect();
    let offsets = (order.formation).places(
        &present,
        facing,
        usual_span as f32 * view.transform.longest_axis(),
    );
    let assigned = match order.formation {
        Formation::Keep => (0..members.len()).collect(),
        _ => matching::assign(&present, &offsets, facing),
    };
    let place = |(index, member): (usize, &'a MemberItem)| Place {
        offset: offsets[assigned[index]],
        span: spans[index],
        options: member.options(),
    };
    let places: Vec<_> = members.iter().enumerate().map(place).collect();
    let speeds = members.iter().map(|member| {
        member
            .moving
            .map_or(MovingBehaviour::default().max_speed, |moving| {
                moving.max_speed
            })
    });
    let pace = speeds
        .filter(|speed| speed.is_finite() && *speed > 0.0)
        .reduce(f32::min)
        .filter(|_| order.has_common_pace);
    let tiles = slots::find_slots(&view, centre, &places, facing);
    let facing = order
        .facing
        .or((order.formation != Formation::Keep).then_some(facing));
    let slot = |tile| Slot {
        tile,
        centre,
        pace,
        facing,
    };
    Some(tiles.into_iter().map(slot).collect())
}
