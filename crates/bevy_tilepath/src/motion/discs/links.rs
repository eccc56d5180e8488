//! Takes a disc over a link, to a place at its far end where there is room.

use bevy::prelude::*;
use tilepath::{Disc, MovementRange, NavPos};

use super::WalkerItem;
use super::floors::{Floor, Floors};
use crate::components::{OrderEvent, Via};
use crate::map::FloorView;
use crate::motion::character::{Motion, MotionContext};

/// The tiles round the far end that are tried. If two queues had to land exactly, each would wait for the other.
const LANDING_TILES: u32 = 48;
/// Passing over this many discs takes as long as one step of a search.
const DISCS_PER_STEP: usize = 64;

impl WalkerItem<'_, '_> {
    pub(super) fn wait_at_link(&mut self, floors: &mut Floors, context: &mut MotionContext) {
        let (character, own) = (&mut self.character, &mut *self.own);
        let (Some(path), Some(&found)) = (&mut character.path, context.maps.find(character.on_map))
        else {
            return;
        };
        path.link_wait += context.seconds;
        if path.link_wait < character.pathfinder.link_pause || character.body.path_limit <= 0.0 {
            return;
        }
        let (next, options) = (path.next, &character.pathfinder.options);
        let (from, to) = (path.tiles[next - 1], path.tiles[next]);
        let there = found.map.floor_view(to.floor, options);
        path.link_wait = 0.0;
        character.body.note_push();
        if !there.can_link(from, to) {
            path.rest_on(None);
            path.handle(OrderEvent::PathLost);
            return context.stale.push(character.entity);
        }
        let floor = floors.find(Some(&found), to.floor);
        context
            .usage
            .charge(LANDING_TILES + (floors[floor].discs.len() / DISCS_PER_STEP) as u32);
        let Some(tile) = landing(&there, to, &own.disc, character.entity, &floors[floor]) else {
            return;
        };
        path.vias[next] = Via::Step;
        let start = Vec2::from(own.disc.position);
        let motion = Motion {
            position: there.transform.centre(tile),
            velocity: Vec2::ZERO,
            tile,
        };
        character.pass_link(context, found.map, from, to);
        character.apply(&motion, start, Some(found.map));
        if let Some(trail) = &mut character.trail {
            trail.enter(tile, true);
        }
        (own.disc.position, own.return_in) = (motion.position.into(), None);
        // Others may land in this tick too.
        floors.push(floor, character.entity, own.disc, tile);
    }
}

/// The nearest tile to the far end of a link on whose centre a disc would touch no other.
fn landing(
    view: &FloorView,
    end: NavPos,
    disc: &Disc,
    entity: Entity,
    floor: &Floor,
) -> Option<NavPos> {
    let mut near = MovementRange::new(end, f64::MAX, view.options);
    near.advance(view.grid, LANDING_TILES);
    let on_foot = |&(tile, _): &(NavPos, f64)| {
        near.route_to(view.grid, tile)
            .is_some_and(|way| way.link_steps().is_empty())
    };
    let mut tiles: Vec<_> = near
        .cells()
        .filter(|(tile, _)| tile.floor == end.floor)
        .collect();
    tiles.sort_by(|a, b| a.1.total_cmp(&b.1));
    let centre = view.transform.centre(end);
    let reach = (tiles.iter())
        .map(|&(tile, _)| view.transform.centre(tile).distance(centre))
        .fold(0.0, f32::max);
    let touches = |other: &Disc, point: Vec2, more: f32| {
        point.distance(other.position.into()) < disc.radius + other.radius + more
    };
    let others = floor.discs.iter().zip(&floor.entities);
    let others: Vec<_> = others
        .filter(|&(other, &own)| {
            own != entity && other.layers & disc.layers != 0 && touches(other, centre, reach)
        })
        .collect();
    let is_free = |&(tile, _): &(NavPos, f64)| {
        !others
            .iter()
            .any(|(other, _)| touches(other, view.transform.centre(tile), 0.0))
    };
    tiles
        .into_iter()
        .filter(is_free)
        .find(on_foot)
        .map(|(tile, _)| tile)
}
