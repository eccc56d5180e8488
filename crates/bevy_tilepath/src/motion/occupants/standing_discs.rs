//! Discs that never make way, as occupants meet them: each holds the tiles round it, so that they go round or are blocked.

use bevy::prelude::*;
use tilepath::{CrowdAgent, DiscMode};

use super::Crowds;
use crate::components::{AgentRef, CrowdMember, DiscBody, MapCrowd, NavFloor, Occupant, OnMap};
use crate::map::{MapLookup, NavMap};

pub(in crate::motion) fn hold_for_discs(
    mut discs: Query<(Entity, &mut DiscBody, &NavFloor, Option<&OnMap>), Without<CrowdMember>>,
    maps: Query<(Entity, &NavMap)>,
    mut crowds: Query<(Entity, &mut MapCrowd)>,
    mut commands: Commands,
) {
    if discs.is_empty() || crowds.iter().all(|(_, crowd)| crowd.is_empty()) {
        return;
    }
    let (maps, mut crowds) = (MapLookup::new(maps), Crowds::new(&mut crowds));
    for (entity, mut own, floor, on_map) in &mut discs {
        let disc = &own.disc;
        let stands = disc.mode == DiscMode::Resting
            && (disc.holds_ground || disc.max_speed == 0.0)
            && disc.radius > 0.0;
        let (found, position) = (maps.find(on_map).filter(|_| stands), disc.position);
        let place = found.map(|found| (found.entity, position, floor.0));
        if own
            .holder
            .map(|(agent, position, floor)| (agent.map, position, floor))
            == place
        {
            continue;
        }
        if let Some((agent, ..)) = own.holder.take() {
            crowds.remove(agent, &mut commands);
        }
        let Some((found, crowd)) = found.and_then(|found| Some((found, crowds.of(found.entity)?)))
        else {
            continue;
        };
        let transform = found.map.grid_transform(floor.0);
        let step = transform.shortest_step();
        // An occupant must also pass it half way between two centres.
        let reach = Vec2::new(own.disc.radius + Occupant::radius(1) * step, step / 2.0).length();
        let mut tiles: Vec<_> = transform.tiles_within(position.into(), reach).collect();
        tiles.retain(|&tile| found.map.grid().contains(tile));
        let Some(&first) = tiles.first() else {
            continue;
        };
        let settings = CrowdAgent::default()
            .with_layers(own.disc.layers)
            .with_holds_ground(true);
        let id = crowd.admit(entity, settings, first);
        tiles.retain(|&tile| crowd.blocker_at(id, tile).is_none());
        if crowd.hold(id, &tiles) {
            own.holder = Some((
                AgentRef {
                    map: found.entity,
                    id,
                },
                position,
                floor.0,
            ));
        } else {
            crowd.remove(id);
        }
    }
}
