//! Finds a disc room at the far end of a link.

use bevy::prelude::*;
use tilepath::Disc;

use super::WalkerItem;
use super::floors::Floors;
use super::ladder::{GIVE_UP, GO_ROUND, TAKE_TURNS};
use super::turns::Request;
use crate::components::Obstacles;
use crate::motion::character::MotionContext;

/// The tiles round the far end that are tried. If two queues had to land exactly, each would wait for the other.
const LANDING_TILES: u32 = 48;

impl WalkerItem<'_, '_> {
    /// Waits at the link, and then lands on the nearest centre to its far end where the disc touches no other.
    /// If there is none, this returns the body that is nearest to the far end.
    pub(super) fn cross_link(
        &mut self,
        floors: &mut Floors,
        context: &mut MotionContext,
    ) -> Option<Entity> {
        let (character, own) = (&mut self.character, &mut *self.own);
        let ends = character
            .path
            .as_ref()
            .and_then(|path| path.corridor.previous().zip(path.corridor.current()));
        let (Some((from, to)), Some(&found)) = (ends, context.maps.find(character.on_map)) else {
            return None;
        };
        if !character.wait_at_link(context.seconds) {
            return None;
        }
        let there = found
            .map
            .floor_view(to.floor, character.exemptions.options(character.pathfinder));
        if !there.can_link(from, to) {
            character.lose_corridor(context, &there, own.tile);
            return None;
        }
        let floor = floors.find(Some(&found), to.floor);
        let (discs, entities) = (&floors[floor].discs, &floors[floor].entities);
        context
            .usage
            .charge_motion(LANDING_TILES + floors[floor].work());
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
        let others: Vec<_> = discs.iter().zip(entities).filter(meets).collect();
        let way = there.way_to_nearest(to, LANDING_TILES, |tile| {
            others.iter().all(|(other, _)| gap(other, tile) >= 0.0)
        });
        let Some(&tile) = way
            .iter()
            .filter(|way| !character.gates.closes(&there, way, false))
            .flatten()
            .next_back()
        else {
            character.path.as_mut()?.corridor.restart_wait();
            return others
                .iter()
                .min_by(|a, b| gap(a.0, to).total_cmp(&gap(b.0, to)))
                .map(|&(_, &entity)| entity);
        };
        character.take_link(context, found.map, Some(tile));
        (character.moving.velocity, character.given.0) = (Vec2::ZERO, Vec2::ZERO);
        own.disc.position = there.transform.centre(tile).into();
        // Others may land in this tick too.
        floors.push(floor, character.entity, own.disc, tile);
        None
    }

    /// Counts a pause at a link after which the disc has found no room, and climbs the ladder as it would on foot.
    pub(super) fn wait_to_land(
        &mut self,
        blocker: Entity,
        floors: &Floors,
        context: &mut MotionContext,
        requests: &mut Vec<Request>,
    ) {
        let ticks = (self.character.pathfinder.link_pause / context.seconds).max(1.0);
        let lost = (ticks * self.pace(context)).min(GO_ROUND);
        self.own.disc.progress.lose(lost);
        if self.time_stuck() >= GIVE_UP {
            self.fail_detour(blocker, Obstacles::Standing, floors, context, requests);
        } else if self.time_stuck() >= TAKE_TURNS && self.own.ask_for_turn() {
            requests.push(Request::of(self.character.entity));
        }
    }
}
