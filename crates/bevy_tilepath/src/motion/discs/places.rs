//! Shares out the room beside a target, or in range of it, among the discs that are sent there.
//!
//! A disc claims a free point as it comes near, and walks there round the other discs. If no point is free, the disc
//! waits a little way off, and searches again when the resting bodies have changed. While the target moves, the disc
//! heads straight for it.

use bevy::prelude::*;
use tilepath::{Disc, DiscMode, NavGoal, RouteOutcome};

use super::detours::RETRY_SECONDS;
use super::floors::{Floor, Floors};
use super::outcome::GATHER;
use super::spots::Surroundings;
use super::{Discs, WalkerItem};
use crate::components::{Drive, OrderEvent, OrderState, Place, Planner, Purpose, Zone};
use crate::map::FloorView;
use crate::motion::apply::Motion;
use crate::motion::character::{MotionContext, Start};

/// A disc claims its place when this many tiles of its route are left, plus the room that the disc and its target take.
const NEAR: f32 = 3.0;
/// A disc with no place waits this many of its diameters outside the places, which leaves a lane for the discs that go
/// round.
const LANE: f32 = 2.2;
/// The value of [`Disc::stalled`] at which a disc that gets no nearer to its place looks for another place.
const WEDGED: f32 = 2.0;
/// A disc at rest stops looking for places once it has failed to reach this many.
const MOST_LOST: u8 = 4;

/// Lets each disc that needs a place search for one, nearest disc first, until the budget runs out.
pub(super) fn share_out(
    seekers: &[Entity],
    discs: &mut Discs,
    floors: &mut Floors,
    context: &mut MotionContext,
) {
    let turn = |&entity: &Entity| {
        Some((
            discs
                .get_mut(entity)
                .ok()?
                .wait_for_place(floors, context)?,
            entity,
        ))
    };
    let mut queue: Vec<_> = seekers.iter().filter_map(turn).collect();
    queue.sort_by_key(|&(turn, _)| turn);
    let mut left = context.usage.for_crowds();
    for (_, entity) in queue {
        if let Some(mut walker) = discs.get_mut(entity).ok().filter(|_| left > 0) {
            let used = walker.seek_place(floors, context);
            context.usage.charge_motion(used);
            left = left.saturating_sub(used.max(1));
        }
    }
}

impl<'w> WalkerItem<'w, '_> {
    fn zone(&self) -> Option<&'w Zone> {
        self.character.planner.and_then(Planner::zone)
    }

    /// Whether the disc's route ends among places that it has to share.
    pub(super) fn has_places(&self) -> bool {
        let character = &self.character;
        character.shaped_goals().iter().any(NavGoal::has_places)
            && character.path.as_ref().is_some_and(|path| {
                path.state().outcome() == Some(RouteOutcome::Found) && !path.corridor.has_next_leg()
            })
    }

    fn is_target_moving(&self) -> bool {
        self.character
            .chase()
            .is_some_and(|chase| chase.velocity != Vec2::ZERO)
    }

    fn is_in_place(&self, view: &FloorView, point: Vec2) -> bool {
        let meets = |goal| {
            view.grid
                .meets_goal(view.transform.tile(point), goal, view.options)
        };
        self.zone().map_or_else(
            || self.character.shaped_goals().iter().any(meets),
            |zone| view.is_in_zone(zone, point),
        )
    }

    /// The point round which the discs with no place gather.
    pub(super) fn middle_of_places(&self, view: &FloorView) -> Option<Vec2> {
        let corner = || {
            Some(
                view.transform
                    .centre(*self.character.path.as_ref()?.goal.first()?),
            )
        };
        self.zone().map(|zone| zone.centre).or_else(corner)
    }

    /// Drops a place that has become invalid, and requests a place when one is due.
    pub(super) fn review_place(&mut self, context: &mut MotionContext, start: &Start) {
        let is_free = !self.character.paused
            && matches!(self.character.intent.drive, Drive::Path | Drive::Rest);
        let (Some(view), Some(path), true) = (
            start.view(),
            &self.character.path,
            is_free && self.has_places(),
        ) else {
            return self.own.place = Place::Unsought;
        };
        let (has_arrived, end, is_moving) = (
            self.character.has_arrived(),
            path.end(),
            self.is_target_moving(),
        );
        let is_near = view.tiles_left(&path.corridor, start.position)
            <= NEAR
                + self.zone().map_or(0.0, |zone| zone.touching) / view.transform.shortest_step()
            && !path.waypoints().any(|(_, is_link)| is_link);
        let is_searching = path.state().is_searching();
        if is_moving || is_searching {
            self.own.lost_places = 0;
        }
        let has_lost_target =
            matches!(self.own.place, Place::Own(point) if !self.is_in_place(view, point));
        let is_kept = match self.own.place {
            Place::Own(point) => {
                !has_lost_target
                    && end == Some(view.transform.tile(point))
                    && (has_arrived || !is_moving)
            }
            _ => !is_moving && !is_searching,
        };
        if !is_kept {
            self.own.place = Place::Unsought;
        }
        if self.own.place != Place::Unsought {
            return;
        }
        let is_left_over = self
            .character
            .planner
            .is_some_and(|planner| planner.is_left_over);
        if has_arrived && !is_left_over && self.is_in_place(view, start.position) {
            self.rest_here(view, start.position);
        } else if has_arrived && has_lost_target {
            self.character
                .path
                .iter_mut()
                .for_each(|path| path.request_search());
            context.stale.push(self.character.entity);
        } else if !is_moving && !is_searching {
            let may_return =
                (is_left_over || self.own.has_home) && self.own.lost_places < MOST_LOST;
            if if has_arrived { may_return } else { is_near } {
                self.own.place = Place::Wanted;
            }
        }
    }

    /// Makes the disc's current position its place.
    fn rest_here(&mut self, view: &FloorView, point: Vec2) {
        self.own.place = Place::Own(point);
        if let Some(path) = &mut self.character.path {
            path.corridor.rest_on([view.transform.tile(point)]);
            path.corridor.advance_to(usize::MAX);
        }
    }

    pub(super) fn lose_place(&mut self) {
        if matches!(self.own.place, Place::Own(_)) {
            (self.own.place, self.own.lost_places) =
                (Place::Unsought, self.own.lost_places.saturating_add(1));
        }
    }

    /// Aims the disc straight at a target that is near and moves, if nothing is in the way. Returns whether it has.
    pub(super) fn head_for_target(&mut self, view: &FloorView, start: &Start) -> bool {
        let character = &self.character;
        let chase = character.chase().filter(|chase| {
            chase.is_near && chase.floor == start.tile.floor && chase.tiles_behind().is_none()
        });
        let Some(chase) = chase.filter(|_| {
            !character.keeps_to_steps()
                && character
                    .path
                    .as_ref()
                    .is_some_and(|path| path.is_on_its_way())
        }) else {
            return false;
        };
        let offset = chase.point - start.position;
        let way = chase
            .zone
            .map(|zone| offset.length() - zone.stand(view.transform.tile_length(offset))[1]);
        let (aim, beyond) = match way {
            _ if chase.ahead.is_some() => (chase.aim(), f32::INFINITY),
            Some(way) if way > 0.0 && self.is_target_moving() => {
                (start.position.move_towards(chase.point, way), 0.0)
            }
            _ => return false,
        };
        let own = &mut *self.own;
        own.is_direct = view.is_clear(start.position, if beyond > 0.0 { chase.point } else { aim })
            && (own.disc.stalled() == 0.0 || own.disc.walls.is_empty());
        if own.is_direct {
            (own.aim, own.beyond, own.disc.goal) = (aim, beyond, None);
        }
        own.is_direct
    }

    /// Aims the disc at its place, or at the middle of all the places, instead of at the end of its corridor.
    pub(super) fn head_for_place(&mut self, view: &FloorView, start: &Start, purpose: Purpose) {
        match self.own.place {
            Place::Own(point) => {
                let is_there = start.tile == view.transform.tile(point);
                if purpose == Purpose::End
                    && (is_there
                        || !self.character.keeps_to_steps() && view.is_clear(start.position, point))
                {
                    self.own.aim = point;
                }
                self.own.disc.goal = Some(point.into());
            }
            _ if self.has_places() => {
                self.own.disc.goal = self.middle_of_places(view).map(Vec2::into)
            }
            _ => {}
        }
    }

    /// Ends the disc's walk if it is at its place, or as near to one as it will get. Returns whether its purpose is out of date.
    pub(super) fn take_place(
        &mut self,
        view: &FloorView,
        motion: &Motion,
        is_at_end: bool,
        floor: &Floor,
        context: &mut MotionContext,
    ) -> bool {
        let (disc, position) = (self.own.disc, motion.position);
        if self
            .character
            .chase()
            .is_some_and(|chase| chase.ahead.is_some())
            && !is_at_end
        {
            return false;
        }
        let is_stuck = disc.obstacle().is_some() && self.time_stuck() > GATHER;
        let is_fellow = |other: &Disc| {
            other.mode == DiscMode::Resting
                && other.places.map(|own| own.0) == disc.places.map(|own| own.0)
        };
        let has_gathered = disc.has_gathered()
            || disc.stalled() > 0.0
                && disc
                    .obstacle()
                    .is_some_and(|index| is_fellow(&floor.discs[index as usize]));
        let (may_stay, must_stop) = match self.own.place {
            Place::Own(point) if self.character.is_at(position, point) => (true, true),
            Place::Own(_) => (disc.stalled() >= 1.0, is_stuck),
            Place::Lacking(..) => {
                let is_near = match (self.zone(), &self.character.path) {
                    (Some(zone), _) => {
                        let offset = zone.centre - position;
                        offset.length()
                            < zone.bounds(view.transform.tile_length(offset))[1]
                                + LANE * 2.0 * disc.radius
                    }
                    (None, path) => path
                        .as_ref()
                        .is_some_and(|path| view.tiles_left(&path.corridor, position) < LANE),
                };
                (true, is_at_end || is_stuck || has_gathered || is_near)
            }
            _ if self.is_target_moving() => (true, is_at_end),
            Place::Unsought if has_gathered || is_at_end => {
                self.own.place = Place::Wanted;
                (false, false)
            }
            _ => (false, false),
        };
        if (may_stay || must_stop) && self.is_in_place(view, position) {
            self.rest_here(view, position);
            return self.finish(false, context);
        }
        if matches!(self.own.place, Place::Own(_))
            && disc.stalled() >= WEDGED
            && self.own.lost_places < MOST_LOST
        {
            self.lose_place();
            return true;
        }
        if must_stop {
            self.lose_place();
            if let Some(path) = &mut self.character.path {
                path.corridor.rest_on([motion.tile]);
            }
        }
        must_stop && self.finish(true, context) || is_at_end
    }

    /// Counts one tick of a disc's wait. If the disc needs a search, returns its distance from the places, as a sort
    /// key.
    fn wait_for_place(&mut self, floors: &Floors, context: &MotionContext) -> Option<u32> {
        let obstructions = self.obstructions(floors, context);
        if let Place::Lacking(known, retry_in) = &mut self.own.place {
            *retry_in = (*retry_in - context.seconds).max(0.0);
            if *retry_in > 0.0 || *known == obstructions {
                return None;
            }
        }
        let start = self.character.start(context);
        let middle = self
            .middle_of_places(start.view()?)
            .filter(|_| self.own.place.is_sought())?;
        Some(middle.distance(start.position).to_bits())
    }

    /// Sends the disc to the nearest free place, if there is one. Returns the cost in search steps.
    fn seek_place(&mut self, floors: &mut Floors, context: &mut MotionContext) -> u32 {
        let (start, (floor, index)) = (self.character.start(context), self.own.slot);
        let Some(view) = start.view() else { return 0 };
        let mut around = Surroundings::new(
            &floors[floor],
            index as usize,
            view,
            start.position,
            self.zone(),
        );
        let end = self.character.path.as_ref().and_then(|path| path.end());
        let found = around.nearest_place(self.character.shaped_goals(), end.unwrap_or(start.tile));
        let (Some((point, way, goes_round)), Some(path)) = (found, &mut self.character.path) else {
            self.own.place = Place::Lacking(self.obstructions(floors, context), RETRY_SECONDS);
            return around.work();
        };
        let (own, work) = (&mut *self.own, around.work());
        (own.goes_round, own.detour_end) = (goes_round, None);
        let first = usize::from(way.len() > 1);
        path.corridor.rest_on(way);
        path.corridor.advance_to(first);
        if let OrderState::Arrived(outcome) = path.state()
            && self
                .character
                .planner
                .is_some_and(|planner| planner.is_left_over)
        {
            // The disc had arrived without a place. It moves to the free place, and arrives again.
            path.handle(OrderEvent::Answer(outcome));
        }
        (own.place, own.hold_up, own.return_in) = (Place::Own(point), None, 0.0);
        floors.claim(floor, point, &own.disc);
        self.start_afresh();
        self.character.body.invalidate();
        context.stale.push(self.character.entity);
        work
    }
}
