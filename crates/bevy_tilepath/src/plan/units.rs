//! Tells each turn-based character which cells its allies and its enemies are on.

use bevy::ecs::query::QueryData;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use tilepath::{NavPos, SearchOptions};

use crate::compat::OnRemove;
use crate::components::{
    Body, Exemptions, NavFloor, Occupant, OnMap, OrderState, Path, Pathfinder, Planner, TurnBased,
    Units,
};
use crate::kinematics::hash;
use crate::map::{MapLookup, NavMap, WorldTransforms};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Unit {
    entity: Entity,
    occupant: &'static Occupant,
    rules: Option<&'static TurnBased>,
    pathfinder: &'static mut Pathfinder,
    exemptions: &'static mut Exemptions,
    planner: &'static mut Planner,
    body: &'static mut Body,
    path: &'static Path,
    floor: &'static NavFloor,
    on_map: Option<&'static OnMap>,
}

/// A cell under an occupant.
struct Taken {
    cell: NavPos,
    map: Entity,
    by: Entity,
    occupant: Occupant,
}

pub(super) fn place_units(
    mut units: Query<Unit>,
    turn_based: Query<(), With<TurnBased>>,
    maps: Query<(Entity, &NavMap)>,
    transforms: WorldTransforms,
) {
    if turn_based.is_empty() {
        return;
    }
    let (maps, mut taken, mut stamp) = (MapLookup::new(maps), Vec::new(), 0_u64);
    for unit in &units {
        if let Some(found) = maps.find(unit.on_map)
            && let Some(position) = transforms.position(unit.entity, found.map)
        {
            let (view, occupant) = (
                found.map.floor_view(unit.floor.0, &unit.pathfinder.options),
                *unit.occupant,
            );
            for cell in view.footprint(view.transform.tile(position)) {
                let parts = [
                    cell.x as u32,
                    cell.y as u32,
                    cell.floor.into(),
                    occupant.layers,
                    occupant.team.map_or(0, |team| !team),
                ];
                stamp = stamp.wrapping_add(hash(parts.map(u64::from)));
                taken.push(Taken {
                    cell,
                    map: found.entity,
                    by: unit.entity,
                    occupant,
                });
            }
        }
    }
    taken.sort_unstable_by_key(|own| own.cell);
    for mut unit in &mut units {
        let Some((&rules, found)) = unit.rules.zip(maps.find(unit.on_map)) else {
            continue;
        };
        if unit.path.has_tiles_left() {
            // Whether the character is passing through an ally changes as it walks.
            unit.body.invalidate();
        }
        let parts = [
            rules.has_zones_of_control,
            unit.pathfinder.options.diagonals(),
        ]
        .map(u64::from);
        let stamp = hash([stamp, found.map.changes.edited.into(), parts[0], parts[1]]);
        if unit
            .exemptions
            .units()
            .is_none_or(|known| known.stamp != stamp)
        {
            let others = taken
                .iter()
                .filter(|other| other.map == found.entity && other.by != unit.entity);
            let units = Units {
                stamp,
                ..unit.survey(rules, found.map, others)
            };
            unit.learn(units);
        }
    }
}

impl UnitItem<'_, '_> {
    fn survey<'a>(
        &self,
        rules: TurnBased,
        map: &NavMap,
        others: impl Iterator<Item = &'a Taken>,
    ) -> Units {
        let (own, mut units) = (self.occupant, Units::default());
        let reach = SearchOptions::optimal().with_diagonals(self.pathfinder.options.diagonals());
        for other in others.filter(|other| other.occupant.layers & own.layers != 0) {
            let team = other.occupant.team;
            if team.is_some() && team == own.team {
                units.allies.push(other.cell);
            } else {
                units.enemies.push(other.cell);
                if rules.has_zones_of_control && team.is_some() {
                    units.zones.extend(map.grid().neighbors(other.cell, &reach));
                }
            }
        }
        units
    }

    fn learn(&mut self, units: Units) {
        let was_known =
            self.planner.options.as_deref() == Some(self.exemptions.options(&self.pathfinder));
        self.exemptions.set_units(Some(units), &self.pathfinder);
        // A character that has arrived does not search again just because other characters have moved.
        if was_known && matches!(self.path.state(), OrderState::Arrived(_)) {
            self.planner.options = Some(self.exemptions.options(&self.pathfinder).clone().into());
        }
        self.pathfinder.set_changed();
    }
}

pub(super) fn forget_units(removed: OnRemove<(TurnBased, Occupant)>, mut world: DeferredWorld) {
    let has_units = world
        .get::<Exemptions>(removed.entity)
        .is_some_and(|own| own.units().is_some());
    let Some(mut pathfinder) = world
        .get_mut::<Pathfinder>(removed.entity)
        .filter(|_| has_units)
    else {
        return;
    };
    pathfinder.set_changed();
    let pathfinder = pathfinder.clone();
    if let Some(mut exemptions) = world.get_mut::<Exemptions>(removed.entity) {
        exemptions.set_units(None, &pathfinder);
    }
}
