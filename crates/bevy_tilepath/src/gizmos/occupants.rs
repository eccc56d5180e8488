//! Draws the cells that occupants have reserved, and marks the occupants that are waiting or blocked.

use std::f32::consts::TAU;

use bevy::prelude::*;

use super::{PathGizmos, drawn_position, outline};
use crate::components::{
    Body, CrowdMember, Delay, MapCrowd, MoveRecord, NavFloor, PathState, PathStatus,
};
use crate::kinematics::unit_vector;
use crate::map::NavMap;

const RING_SIDES: u8 = 16;

pub(super) fn draw_held(
    mut gizmos: Gizmos<PathGizmos>,
    maps: Query<(&MapCrowd, &NavMap)>,
    members: Query<(Entity, &CrowdMember)>,
) {
    let settings = gizmos.config_ext;
    if !gizmos.config.enabled || !settings.held {
        return;
    }
    let mut cells = Vec::new();
    for (entity, member) in &members {
        if let Some(agent) = member.agent.filter(|_| settings.follows(entity))
            && let Ok((crowd, map)) = maps.get(agent.map)
        {
            let held = crowd.held_cells(agent.id);
            let shown = held.filter(|cell| settings.shows(cell.floor));
            cells.extend(shown.map(|cell| (agent.map, cell, map)));
        }
    }
    // A follower reserves the cell that its leader is leaving, and two outlines would look darker than one.
    let key = |&(map, cell, _): &(Entity, tilepath::NavPos, _)| (map, cell.floor, cell.y, cell.x);
    cells.sort_unstable_by_key(key);
    cells.dedup_by_key(|held| key(held));
    for (_, cell, map) in cells {
        outline(&mut gizmos, map, cell, settings.held_color);
    }
}

pub(super) fn draw_waiting(
    mut gizmos: Gizmos<PathGizmos>,
    maps: Query<&NavMap>,
    members: Query<(
        Entity,
        &CrowdMember,
        &PathStatus,
        &Body,
        &MoveRecord,
        &NavFloor,
    )>,
    places: Query<(&GlobalTransform, &NavFloor)>,
) {
    let settings = gizmos.config_ext;
    if !gizmos.config.enabled || !settings.waiting {
        return;
    }
    for (entity, member, status, body, record, floor) in &members {
        let color = match status.state() {
            PathState::Waiting => settings.waiting_color,
            PathState::Blocked => settings.blocker_color,
            _ => continue,
        };
        let is_shown = settings.follows(entity) && settings.shows(floor.0);
        let Some(agent) = member.agent.filter(|_| is_shown) else {
            continue;
        };
        let (Ok(map), Ok((place, _))) = (maps.get(agent.map), places.get(entity)) else {
            continue;
        };
        let centre = drawn_position(map, place);
        let on_floor = |point| map.on_floor(point, floor.0);
        let radius = map.grid_transform(floor.0).shortest_step() * body.size as f32 / 2.0;
        let corner = |side| unit_vector(TAU * f32::from(side) / f32::from(RING_SIDES));
        let ring = (0..=RING_SIDES).map(|side| centre + corner(side) * radius);
        gizmos.linestrip(ring.map(on_floor), color);
        if let Some(Delay::Blocked(by)) = record.delay
            && let Ok((blocker, own_floor)) = places.get(by)
            && own_floor == floor
        {
            let [from, to] = [centre, drawn_position(map, blocker)].map(on_floor);
            gizmos.line(from, to, color);
        }
    }
}
