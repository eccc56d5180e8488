//! Draws the tiles that occupants hold, and marks those who are held up.

use std::f32::consts::TAU;

use bevy::prelude::*;
use tilepath::CrowdState;

use super::{PathGizmos, drawn_position, outline};
use crate::components::{Body, CrowdMember, NavFloor, PathState, PathStatus};
use crate::crowd::Crowds;
use crate::map::NavMap;

const RING_SIDES: u8 = 16;

pub(super) fn draw_held(
    mut gizmos: Gizmos<PathGizmos>,
    crowds: Option<Res<Crowds>>,
    maps: Query<&NavMap>,
    members: Query<(Entity, &CrowdMember)>,
) {
    let settings = gizmos.config_ext;
    let Some(crowds) = crowds.filter(|_| gizmos.config.enabled && settings.held) else {
        return;
    };
    let mut cells = Vec::new();
    for (entity, member) in &members {
        if let Some(agent) = member.agent.filter(|_| settings.follows(entity))
            && let (Some(crowd), Ok(map)) = (crowds.get(&agent.map), maps.get(agent.map))
        {
            let held = crowd.held_cells(agent.id);
            let shown = held.filter(|cell| settings.shows(cell.floor));
            cells.extend(shown.map(|cell| (agent.map, cell, map)));
        }
    }
    // A follower holds the tile that its leader is leaving, and two outlines would look darker than one.
    let key = |&(map, cell, _): &(Entity, tilepath::NavPos, _)| (map, cell.floor, cell.y, cell.x);
    cells.sort_unstable_by_key(key);
    cells.dedup_by_key(|held| key(held));
    for (_, cell, map) in cells {
        outline(&mut gizmos, map, cell, settings.held_color);
    }
}

pub(super) fn draw_waiting(
    mut gizmos: Gizmos<PathGizmos>,
    crowds: Option<Res<Crowds>>,
    maps: Query<&NavMap>,
    members: Query<(Entity, &CrowdMember, &PathStatus, &Body, &NavFloor)>,
    places: Query<(&GlobalTransform, &NavFloor)>,
) {
    let settings = gizmos.config_ext;
    let Some(crowds) = crowds.filter(|_| gizmos.config.enabled && settings.waiting) else {
        return;
    };
    for (entity, member, status, body, floor) in &members {
        let color = match status.state() {
            PathState::Waiting => settings.waiting_color,
            PathState::Blocked => settings.blocker_color,
            _ => continue,
        };
        let is_shown = settings.follows(entity) && settings.shows(floor.0);
        let Some(agent) = member.agent.filter(|_| is_shown) else {
            continue;
        };
        let (Some(crowd), Ok(map), Ok((place, _))) = (
            crowds.get(&agent.map),
            maps.get(agent.map),
            places.get(entity),
        ) else {
            continue;
        };
        let centre = drawn_position(map, place);
        let on_floor = |point| map.on_floor(point, floor.0);
        let radius = map.grid_transform(floor.0).shortest_step() * body.size as f32 / 2.0;
        let corner = |side| Vec2::from_angle(TAU * f32::from(side) / f32::from(RING_SIDES));
        let ring = (0..=RING_SIDES).map(|side| centre + corner(side) * radius);
        gizmos.linestrip(ring.map(on_floor), color);
        if let Some(CrowdState::Blocked { by }) = crowd.state(agent.id)
            && let Some((blocker, own_floor)) = crowd.entity(by).and_then(|by| places.get(by).ok())
            && own_floor == floor
        {
            let [from, to] = [centre, drawn_position(map, blocker)].map(on_floor);
            gizmos.line(from, to, color);
        }
    }
}
