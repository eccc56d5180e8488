//! Lets turn-based units walk through their allies, as part of the intent stage.
//!
//! A unit that *passes* is on no collision layer, so no reservation keeps it apart from others. Its route already
//! avoids the units that stand still. So on each map one unit passes at a time, and the others wait for it.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use tilepath::NavPos;

use crate::components::{
    Body, CrowdMember, Exemptions, Intent, MoveRecord, NavFloor, NavId, OnMap, Path, Pathfinder,
    PathfindingPaused, TurnBased,
};
use crate::map::{MapLookup, NavMap};

/// A unit starts to pass this many steps before an ally. That is further than a crowd looks ahead for the unit.
const PASSING_STEPS: usize = 8;

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Passer {
    id: &'static NavId,
    intent: &'static mut Intent,
    body: &'static mut Body,
    member: &'static mut CrowdMember,
    record: &'static MoveRecord,
    path: &'static Path,
    pathfinder: &'static Pathfinder,
    exemptions: &'static Exemptions,
    floor: &'static NavFloor,
    on_map: Option<&'static OnMap>,
    paused: Has<PathfindingPaused>,
}

/// The units of one map.
#[derive(Default)]
struct Traffic {
    /// The unit that passes next, after a flag that puts a unit which has already begun first.
    passer: Option<(bool, NavId)>,
    /// How many units have granted steps left to walk.
    moving: u32,
}

pub(super) fn choose_passers(
    mut units: Query<Passer, With<TurnBased>>,
    maps: Query<(Entity, &NavMap)>,
) {
    if units.is_empty() {
        return;
    }
    let (maps, mut traffic) = (MapLookup::new(maps), EntityHashMap::<Traffic>::default());
    for unit in &mut units {
        let Some(found) = maps.find(unit.on_map) else {
            continue;
        };
        let own = traffic.entry(found.entity).or_default();
        own.moving += u32::from(unit.is_moving());
        if unit.can_move()
            && (unit.path.is_on_its_way() || unit.intent.is_passing)
            && unit.must_pass(found.map)
        {
            let rank = (!unit.intent.is_passing, *unit.id);
            own.passer = Some(own.passer.map_or(rank, |first| first.min(rank)));
        }
    }
    for mut unit in &mut units {
        let Some(found) = maps.find(unit.on_map) else {
            continue;
        };
        let Traffic { passer, moving } = traffic[&found.entity];
        let may_pass =
            passer.is_some_and(|(_, id)| id == *unit.id) && moving == u32::from(unit.is_moving());
        let must_pass = unit.must_pass(found.map);
        // A unit that has halted before an ally keeps others off its cell again.
        let has_ended = unit
            .record
            .halt
            .is_some_and(|halt| !unit.is_on(found.map, unit.allies(), halt.from));
        let is_passing = may_pass || must_pass && unit.intent.is_passing && !has_ended;
        let waits = !may_pass && unit.path.is_on_its_way() && (must_pass || passer.is_some());
        if (unit.intent.is_passing, unit.member.waits_for_passer) != (is_passing, waits) {
            (unit.intent.is_passing, unit.member.waits_for_passer) = (is_passing, waits);
            unit.body.invalidate();
        }
    }
}

impl PasserItem<'_, '_> {
    fn can_move(&self) -> bool {
        !self.paused
            && self.record.halt.is_none()
            && self.intent.limits.is_some()
            && !self.intent.drive.is_from_game()
    }

    fn is_moving(&self) -> bool {
        self.member.granted > 0 && self.can_move()
    }

    fn allies(&self) -> &[NavPos] {
        self.exemptions.units().map_or(&[], |units| &units.allies)
    }

    /// Whether the unit would cover any of these cells, which are sorted, if it stood on `tile`.
    fn is_on(&self, map: &NavMap, cells: &[NavPos], tile: NavPos) -> bool {
        let view = map.floor_view(self.floor.0, &self.pathfinder.options);
        let mut footprint = view.footprint(tile);
        footprint.any(|cell| cells.binary_search(&cell).is_ok())
    }

    /// Whether the unit is about to walk through an ally, or to cut the corner of another occupant.
    fn must_pass(&self, map: &NavMap) -> bool {
        let (corridor, transform) = (&self.path.corridor, map.grid_transform(self.floor.0));
        let first = corridor.cursor().saturating_sub(1);
        let (Some(units), Some(ahead)) = (self.exemptions.units(), corridor.tiles().get(first..))
        else {
            return false;
        };
        // The corridor's last cell starts no step. An ally there is not passed, so the crowd keeps the unit off it.
        ahead
            .array_windows()
            .take(PASSING_STEPS)
            .any(|&[from, to]| {
                let sides = transform.diagonal(from, to).map(|(q, r)| [(q, 0), (0, r)]);
                let mut corners =
                    (sides.into_iter().flatten()).map(|side| transform.offset(from, side));
                self.is_on(map, &units.allies, from)
                    || corners.any(|tile| {
                        self.is_on(map, &units.allies, tile)
                            || self.is_on(map, &units.enemies, tile)
                    })
            })
    }
}
