//! Finds a disc room at the far end of a link.

use bevy::prelude::*;
use tilepath::Disc;

use super::WalkerItem;
use super::floors::Floors;
use crate::motion::character::MotionContext;

/// The tiles round the far end that are tried. If two queues had to land exactly, each would wait for the other.
const LANDING_TILES: u32 = 48;
/// Passing over this many discs takes as long as one step of a search.
const DISCS_PER_STEP: usize = 64;

impl WalkerItem<'_, '_> {
    /// Waits at the link, and then lands on the nearest centre to its far end where the disc touches no other.
    pub(super) fn cross_link(&mut self, floors: &mut Floors, context: &mut MotionContext) {
        let (character, own) = (&mut self.character, &mut *self.own);
        let ends = character
            .path
            .as_ref()
            .and_then(|path| path.corridor.previous().zip(path.corridor.current()));
        let (Some((from, to)), Some(&found)) = (ends, context.maps.find(character.on_map)) else {
            return;
        };
        if !character.wait_at_link(context.seconds) {
            return;
        }
        let there = found
            .map
            .floor_view(to.floor, character.exemptions.options(character.pathfinder));
        if !there.can_link(from, to) {
            return character.lose_corridor(context, &there, own.tile);
        }
        let floor = floors.find(Some(&found), to.floor);
        let (discs, entities) = (&floors[floor].discs, &floors[floor].entities);
        context
            .usage
            .charge(LANDING_TILES + (discs.len() / DISCS_PER_STEP) as u32);
        let gap = |other: &Disc, tile| {
            there.transform.centre(tile).distance(other.position.into())
                - other.radius
                - own.disc.radius
        };
        let reach = LANDING_TILES as f32
            * there
                .transform
                .to_world
                .matrix2
                .abs()
                .to_cols_array()
                .iter()
                .sum::<f32>();
        let meets = |&(other, &entity): &(&Disc, _)| {
            entity != character.entity
                && other.layers & own.disc.layers != 0
                && gap(other, to) < reach
        };
        let others: Vec<_> = discs
            .iter()
            .zip(entities)
            .filter(meets)
            .map(|(other, _)| other)
            .collect();
        let way = there.way_to_nearest(to, LANDING_TILES, |tile| {
            others.iter().all(|other| gap(other, tile) >= 0.0)
        });
        let Some(&tile) = way
            .iter()
            .filter(|way| !character.gates.closes(&there, way, false))
            .flatten()
            .next_back()
        else {
            return character
                .path
                .iter_mut()
                .for_each(|path| path.corridor.restart_wait());
        };
        character.take_link(context, found.map, Some(tile));
        (character.moving.velocity, character.given.0) = (Vec2::ZERO, Vec2::ZERO);
        (own.disc.position, own.return_in) = (there.transform.centre(tile).into(), None);
        // Others may land in this tick too.
        floors.push(floor, character.entity, own.disc, tile);
    }
}
