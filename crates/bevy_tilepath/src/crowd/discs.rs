//! Discs that never make way, as occupants meet them: each holds the tiles round it, so that they go round or are blocked.

use bevy::ecs::entity::EntityIndexMap;
use bevy::prelude::*;
use tilepath::{CrowdAgent, DiscMode};

use super::Crowds;
use crate::components::{AgentRef, CrowdMember, DiscBody, NavFloor, Occupant, OnMap};
use crate::map::{MapLookup, NavMap};

type Holder = (
    Entity,
    &'static DiscBody,
    &'static NavFloor,
    Option<&'static OnMap>,
);

pub(super) fn hold_for_discs(
    discs: Query<Holder, Without<CrowdMember>>,
    occupants: Query<(), With<CrowdMember>>,
    maps: Query<(Entity, &NavMap)>,
    mut crowds: ResMut<Crowds>,
    mut held: Local<EntityIndexMap<(AgentRef, [f32; 2], u16)>>,
) {
    if held.is_empty() && (discs.is_empty() || occupants.is_empty()) {
        return;
    }
    let maps = MapLookup::new(maps);
    let stands = |own: &DiscBody| {
        own.disc.mode == DiscMode::Resting && (own.disc.holds_ground || own.disc.max_speed == 0.0)
    };
    held.retain(|&entity, &mut (agent, position, number)| {
        let is_kept = discs.get(entity).is_ok_and(|(_, own, floor, on_map)| {
            let map = maps.find(on_map).map(|found| found.entity);
            stands(own) && (own.disc.position, floor.0, map) == (position, number, Some(agent.map))
        });
        if !is_kept {
            crowds.remove(agent);
        }
        is_kept
    });
    for (entity, own, floor, on_map) in discs
        .iter()
        .filter(|(_, own, ..)| stands(own) && own.disc.radius > 0.0)
    {
        let Some(found) = maps
            .find(on_map)
            .filter(|found| crowds.contains_key(&found.entity) && !held.contains_key(&entity))
        else {
            continue;
        };
        let transform = found.map.grid_transform(floor.0);
        let step = transform.shortest_step();
        // An occupant must also pass it half way between two centres.
        let reach = (own.disc.radius + Occupant::radius(1) * step).hypot(step / 2.0);
        let tiles = transform.tiles_within(own.disc.position.into(), reach);
        let tiles: Vec<_> = tiles
            .filter(|&tile| found.map.grid().contains(tile))
            .collect();
        let Some(&first) = tiles.first() else {
            continue;
        };
        let settings = CrowdAgent::default()
            .with_layers(own.disc.layers)
            .with_holds_ground(true);
        let agent = crowds.add(found.entity, entity, settings, first);
        let crowd = crowds.of(agent);
        let free: Vec<_> = tiles
            .into_iter()
            .filter(|&tile| crowd.blocker_at(agent.id, tile).is_none())
            .collect();
        if crowd.hold(agent.id, &free) {
            held.insert(entity, (agent, own.disc.position, floor.0));
        } else {
            crowds.remove(agent);
        }
    }
}
