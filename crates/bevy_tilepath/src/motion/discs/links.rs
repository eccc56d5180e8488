//! Finds a disc room at the far end of a link, and holds both ends while it crosses.

use bevy::prelude::*;
use tilepath::{Disc, DiscMode, LinkTravel, NavPos};

use super::WalkerItem;
use super::floors::Floors;
use super::ladder::{GIVE_UP, GO_ROUND, TAKE_TURNS};
use super::turns::Request;
use crate::components::{Mode, Obstacles, Place, Purpose};
use crate::map::MapRef;
use crate::motion::character::MotionContext;
use crate::motion::follow::Limit;

/// How many cells round the far end are tried. If discs had to land exactly on the far end, two opposite queues would
/// deadlock.
const LANDING_TILES: u32 = 48;

impl Floors {
    /// Adds a copy of a disc where it will land, so that others keep clear.
    pub(super) fn hold_far_end(
        &mut self,
        found: Option<&MapRef>,
        (entity, size): (Entity, u32),
        mut disc: Disc,
        landing: NavPos,
    ) {
        let floor = self.find(found, landing.floor);
        if let Some(transform) = self[floor].transform {
            let transform = transform.for_footprint(UVec2::splat(size));
            disc.position = transform.centre(landing).into();
            self.push(floor, entity, &disc, landing);
        }
    }
}

impl WalkerItem<'_, '_> {
    /// Waits at the link, and then lands on the nearest centre to its far end where the disc touches no other body. If
    /// there is no such centre, returns the body that is nearest to the far end.
    ///
    /// A link that takes time is crossed from end to end by one disc at a time, unless the disc cannot take turns.
    pub(super) fn take_link(
        &mut self,
        may_take_turns: bool,
        floors: &mut Floors,
        context: &mut MotionContext,
    ) -> Option<Entity> {
        let (character, own) = (&mut self.character, &mut *self.own);
        let ((from, to), &found) = character
            .link_ends()
            .zip(context.maps.find(character.on_map))?;
        let there =
            (found.map).floor_view(to.floor, character.exemptions.options(character.pathfinder));
        if !character.wait_at_link(&there, context.seconds) {
            return None;
        }
        if !there.can_link(from, to) {
            character.lose_corridor(context, &there, own.tile);
            return None;
        }
        let takes_turns = may_take_turns && there.link(from, to)?.travel() != LinkTravel::Instant;
        if takes_turns && own.tile != from {
            let obstacle = own
                .disc
                .obstacle()
                .map(|index| floors[own.slot.0].entities[index as usize]);
            return obstacle.or(Some(character.entity));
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
        let is_free = |tile| others.iter().all(|(other, _)| gap(other, tile) >= 0.0);
        let way = match takes_turns {
            true => is_free(to).then(|| vec![to]),
            false => there.way_to_nearest(to, LANDING_TILES, is_free),
        };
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
        character.take_link(context, found.map, Some(tile), Vec2::ZERO);
        (character.moving.velocity, character.given.0) = (Vec2::ZERO, Vec2::ZERO);
        // Others may land in this tick too.
        floors.hold_far_end(
            Some(&found),
            (character.entity, character.body.size),
            own.disc,
            tile,
        );
        own.disc.position = character.position().into();
        None
    }

    /// Makes a crossing disc count as standing at the near end. No body can push it, and it does not count as resting.
    pub(super) fn hold_near_end(&mut self, context: &mut MotionContext) {
        let start = self.character.start(context);
        self.copy_intent(context, &start);
        let own = &mut *self.own;
        let mut disc = Disc::new(own.disc.position, own.disc.radius);
        disc.set_precedence(self.character.precedence());
        (disc.mode, disc.progress) = (DiscMode::Driven, own.disc.progress);
        (own.disc, own.tile, own.purpose) = (disc, start.tile, Purpose::AtLink);
        (own.hold_up, own.place, own.leader) = (None, Place::Unsought, None);
    }

    pub(super) fn cross(&mut self, context: &mut MotionContext) {
        self.character.cross(context, Limit::Steps { end: 0 }, true);
        self.own.disc.position = self.character.position().into();
        // The game has moved the disc off the link, and its cell must not lag behind its floor.
        if matches!(self.character.body.mode, Mode::Free) && !self.character.is_crossing() {
            self.begin_tick(context);
        }
    }

    /// Counts a pause at a link after which the disc found no room to land. Applies the same remedies as on foot.
    pub(super) fn wait_to_land(
        &mut self,
        (blocker, is_at_link): (Entity, bool),
        floors: &Floors,
        context: &mut MotionContext,
        requests: &mut Vec<Request>,
    ) {
        let start = self.character.start(context);
        let pause = start
            .view()
            .map_or(0.0, |view| self.character.link_pause(view));
        // Two discs that wait at opposite ends of one crossing would deadlock.
        let link = start
            .view()
            .zip(self.character.link_ends())
            .and_then(|(view, (from, to))| view.link(from, to));
        let is_contested =
            is_at_link && link.is_some_and(|link| link.travel() != LinkTravel::Instant);
        let ticks = (pause / context.seconds).max(1.0);
        let lost = (ticks * self.pace(context)).min(GO_ROUND);
        self.own.disc.progress.lose(lost);
        if self.time_stuck() >= GIVE_UP {
            self.fail_detour(blocker, Obstacles::Standing, floors, context, requests);
        } else if (is_contested || self.time_stuck() >= TAKE_TURNS) && self.own.ask_for_turn() {
            requests.push(Request::of(self.character.entity));
        }
    }
}
