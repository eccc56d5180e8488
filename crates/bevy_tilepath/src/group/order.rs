//! Turns a group's order into one order for each member.

use std::collections::BTreeMap;

use bevy::ecs::entity::EntityIndexSet;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use tilepath::{NavPos, Search, SearchOptions};

use super::slots::Place;
use super::{Formation, GroupOrder, matching, slots};
use crate::components::{
    Avoidance, GroupKey, Ids, MovingBehaviour, NavFloor, OnMap, Pathfinder, Slot, Stop, Target,
    TargetPos,
};
use crate::kinematics::hash;
use crate::map::{FloorView, MapLookup, NavMap};
use crate::plan::Targets;

const MAX_SPACING: u32 = 16;
const DEFAULT_OPTIONS: &SearchOptions = &SearchOptions::optimal();

/// A member may have only a `Transform`. Its order then makes it a character.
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

/// Returns an order for each member. Despawned and disabled members get no order.
pub(super) fn plan_orders(
    In(order): In<GroupOrder>,
    members: Query<Member>,
    maps: Query<(Entity, &NavMap)>,
    (targets, ids): (Targets, Ids),
) -> Vec<(Entity, TargetPos)> {
    let (maps, mut by_map) = (MapLookup::new(maps), BTreeMap::<_, Vec<_>>::new());
    let mut named: EntityIndexSet = order.members.iter().copied().collect();
    // The game may have listed the members in query order, which can differ between machines.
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
        let map = maps.find(members[0].on_map).map(|found| found.map);
        let own = orders_of(&order, &members, map, &targets);
        orders.extend(members.iter().map(|member| member.entity).zip(own));
    }
    orders
}

/// The orders of the members on one map. Each is the group's order, with a slot in place of each stop that is a plain
/// cell.
fn orders_of(
    order: &GroupOrder,
    members: &[MemberItem],
    map: Option<&NavMap>,
    targets: &Targets,
) -> Vec<TargetPos> {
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
    let facing = order
        .facing
        .unwrap_or_default()
        .to_array()
        .map(f32::to_bits);
    let settings = [
        order.formation as u32,
        facing[0],
        facing[1],
        order.spacing,
        members.len() as u32,
    ];
    let mut shared = order.target.clone();
    shared.group = Some(GroupKey {
        settings: hash(settings.map(u64::from)),
        pace,
    });
    let Some(map) = map else {
        return vec![shared; members.len()];
    };
    let mut starts: Vec<_> = members
        .iter()
        .map(|member| member.start(order, map, targets))
        .collect();
    let mut arrangement = present_formation(order, members, map);
    let mut formations = Vec::new();
    shared.edit_stops(&mut |stop| {
        let slots = find_slots(
            order,
            (members, &starts, arrangement.take()),
            stop,
            map,
            targets,
        );
        for ((start, slot), member) in starts.iter_mut().zip(slots.iter().flatten()).zip(members) {
            *start = Some((slot.tile, member.centre(slot.tile, map)));
        }
        formations.push(slots);
    });
    let own = |index: usize| {
        let (mut own, mut formations) = (shared.clone(), formations.iter());
        own.edit_stops(&mut |stop| {
            if let Some(Some(slots)) = formations.next() {
                *stop = vec![Target::Slot(Slot {
                    pace,
                    ..slots[index]
                })];
            }
        });
        own
    };
    let new: Vec<_> = (0..members.len()).map(own).collect();
    let old = members.iter().zip(&new).map(|(member, new)| {
        member
            .target
            .filter(|old| !order.is_queued && is_same(old, new))
            .cloned()
    });
    let is_under_way = |old: &Vec<TargetPos>| {
        old.iter()
            .any(|own| own.next_stop().is_some() || !own.has_reached_stop())
    };
    old.collect::<Option<Vec<_>>>()
        .filter(is_under_way)
        .unwrap_or(new)
}

/// Whether two orders come from equal group orders, ignoring their slots.
fn is_same(one: &TargetPos, other: &TargetPos) -> bool {
    let without_slots = |order: &TargetPos| {
        let mut order = order.clone();
        order.edit_stops(&mut |stop| {
            if let [Target::Slot(slot)] = &mut stop[..] {
                (slot.tile, slot.facing) = (slot.centre, None);
            }
        });
        order
    };
    one.group == other.group && without_slots(one) == without_slots(other)
}

/// The offsets of the members' current slots, if all members are on their way to the same formation. The members may be
/// strung out at the moment, and a second click near the first should not make that their formation.
fn present_formation(
    order: &GroupOrder,
    members: &[MemberItem],
    map: &NavMap,
) -> Option<Vec<Vec2>> {
    let centre = members[0].target?.slot()?.centre;
    let point = |member: &MemberItem| {
        let slot = member
            .target?
            .slot()
            .filter(|slot| slot.centre == centre && !order.is_queued)?;
        Some(member.centre(slot.tile, map))
    };
    let points: Vec<_> = members.iter().map(point).collect::<Option<_>>()?;
    let transform = map.grid_transform(centre.floor);
    let origin =
        transform.centre(transform.tile(points.iter().sum::<Vec2>() / points.len() as f32));
    Some(points.into_iter().map(|point| point - origin).collect())
}

impl MemberItem<'_, '_> {
    fn centre(&self, tile: NavPos, map: &NavMap) -> Vec2 {
        map.floor_view(tile.floor, self.options())
            .transform
            .centre(tile)
    }

    fn options(&self) -> &SearchOptions {
        self.pathfinder
            .map_or(DEFAULT_OPTIONS, |pathfinder| &pathfinder.options)
    }

    /// The member's width, in tiles.
    fn width(&self, view: &FloorView) -> u32 {
        let diameter = self
            .avoidance
            .map_or(0.0, |avoidance| 2.0 * avoidance.radius);
        let tiles = diameter / view.transform.shortest_step();
        self.options().size().max((tiles - 0.01).ceil() as u32)
    }

    /// The cell and the point that the member will start from.
    fn start(&self, order: &GroupOrder, map: &NavMap, targets: &Targets) -> Option<(NavPos, Vec2)> {
        let floor = self.floor.map_or(0, |floor| floor.0);
        let transform = |floor| map.floor_view(floor, self.options()).transform;
        let queued_after = self.target.filter(|_| order.is_queued);
        if let Some(tile) = queued_after.and_then(|own| {
            targets
                .tiles(own.last_stop(), map, self.options(), floor)
                .first()
                .copied()
        }) {
            return Some((tile, self.centre(tile, map)));
        }
        let point = targets
            .transforms
            .position(self.entity, map)
            .filter(|point| point.is_finite())?;
        Some((transform(floor).tile(point), point))
    }
}

/// Returns a slot for each member, in the members' order, or `None` if the stop is not a plain cell. The options of the
/// member with the smallest footprint decide which cells are connected.
fn find_slots<'a>(
    order: &GroupOrder,
    (members, starts, arrangement): (
        &'a [MemberItem],
        &[Option<(NavPos, Vec2)>],
        Option<Vec<Vec2>>,
    ),
    stop: &[Target],
    map: &NavMap,
    targets: &Targets,
) -> Option<Vec<Slot>> {
    if stop
        .iter()
        .any(|target| matches!(target, Target::Thing(..) | Target::Queue(_)))
    {
        return None;
    }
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
    let tiles = targets.tiles(Stop::new(stop, 0), map, options, from.floor);
    let cheapest = || {
        Search::to_any(
            from,
            tiles.iter().copied(),
            &options.clone().with_optimal_method(),
        )
        .finish(map.grid())
        .target_index()
    };
    let target = *tiles.get((tiles.len() > 1).then(cheapest).flatten().unwrap_or(0))?;
    let view = map.floor_view(target.floor, options);
    let centre = slots::reachable_centre(&view, from, target)?;

    let spans: Vec<_> = members
        .iter()
        .map(|member| member.width(&view).max(order.spacing).clamp(1, MAX_SPACING))
        .collect();
    // A few giants must not spread the whole formation out.
    let usual_span = *spans.clone().select_nth_unstable(spans.len() / 2).1;
    // By default, face along the grid, because diagonal ranks look ragged.
    let travel = view.transform.centre(centre) - middle;
    let sides = view.transform.edges().map(|(_, normal)| normal.normalize());
    let facing = order
        .facing
        .or(sides.max_by(|a, b| a.dot(travel).total_cmp(&b.dot(travel))))?;
    // Measure from a cell's centre, so that members that stand on centres get places on centres.
    let origin = view.transform.centre(view.transform.tile(middle));
    let as_they_stand = || {
        starts
            .iter()
            .map(|start| start.map_or(Vec2::ZERO, |(_, point)| point - origin))
            .collect()
    };
    let present: Vec<_> = arrangement
        .filter(|_| order.formation == Formation::Keep)
        .unwrap_or_else(as_they_stand);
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
    let tiles = slots::find_slots(&view, centre, &places, facing);
    let facing = order
        .facing
        .or((order.formation != Formation::Keep).then_some(facing));
    let slot = |tile| Slot {
        tile,
        centre,
        pace: None,
        facing,
    };
    Some(tiles.into_iter().map(slot).collect())
}
