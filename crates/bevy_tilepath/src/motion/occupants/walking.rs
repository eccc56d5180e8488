//! Moves an occupant as far as the crowd allows, and tells the crowd how far that was.

use bevy::prelude::*;
use tilepath::{Crowd, CrowdAgentId, NavPos};

use super::MemberItem;
use super::placing::hold;
use crate::components::{Delay, Drive, Footing, Mode, SharedRoute};
use crate::kinematics::BrakingCurve;
use crate::map::FloorView;
use crate::motion::apply::Motion;
use crate::motion::character::{MotionContext, Start};
use crate::motion::cruise::cruise;
use crate::motion::follow::Limit;

/// The most steps that an occupant may reserve beyond those that it walks in two ticks. An occupant that needs more
/// room to brake goes more slowly, rather than keep others off a long stretch of cells.
const MAX_STEPS_AHEAD: f32 = 3.0;
/// Caps the reported progress, so that only `Follower` finishes a step, and a rounding error cannot.
pub(super) const ALMOST_ONE: f32 = 0.9999;

impl MemberItem<'_, '_> {
    /// The fast path for an occupant at full speed inside a granted step. Returns whether it applied.
    #[inline(always)]
    pub(super) fn cruise(&mut self, crowd: &mut Crowd, id: CrowdAgentId) -> bool {
        let (room, character) = (self.room(crowd, id), &mut self.character);
        let may_cruise = character.trail.is_none() && !character.velocity_only;
        let (body, transform, tile) = (
            character.body.reborrow(),
            character.transform.reborrow(),
            character.tile.reborrow(),
        );
        let is_cruising = self.member.granted > 0
            && self.member.room.is_none()
            && cruise(body, transform, tile, may_cruise, room, character.is_child);
        if is_cruising {
            self.share_progress(crowd, id);
        }
        is_cruising
    }

    /// How far it is to the next centre, if the occupant could turn there within this tick.
    pub(in crate::motion) fn way_to_turn(&self, context: &MotionContext) -> Option<f32> {
        let (start, path) = (self.character.start(context), self.character.path.as_ref()?);
        let &[next, after] = path
            .corridor
            .remaining()
            .first_chunk()
            .filter(|_| self.member.granted > 1)?;
        let [next, after] = [next, after].map(|tile| {
            start
                .view()
                .map_or(start.position, |view| view.transform.centre(tile))
        });
        let (way, speed) = (next - start.position, self.character.intent.limits?.speed);
        (way.length() < speed
            && way
                .normalize_or_zero()
                .dot((after - next).normalize_or_zero())
                < 0.99)
            .then(|| way.length() * 1.001)
    }

    /// Marks the occupant as blocked by a disc, and as a wall to other occupants, for as long as it cannot move at all.
    pub(in crate::motion) fn note_wedged(
        &mut self,
        by: Option<Entity>,
        context: &mut MotionContext,
    ) {
        if self.member.wedged_by.is_some() != by.is_some() {
            self.member.wedged_by = by;
            self.character.set_delay(by.map(Delay::Blocked), context);
            self.character.body.invalidate();
        }
    }

    pub(super) fn walk(
        &mut self,
        crowd: &mut Crowd,
        id: CrowdAgentId,
        context: &mut MotionContext,
    ) {
        let has_steps = self.member.footing == Footing::Steps && self.member.granted > 0;
        if let Some((_, to)) = self
            .character
            .crossing
            .ends()
            .filter(|_| self.character.is_crossing())
        {
            let first = crowd
                .steps(id)
                .next()
                .filter(|_| has_steps && crowd.limit(id) >= 1.0);
            if !first.is_some_and(|step| step.is_link() && step.to() == to) {
                // An edit or a load has revoked the link step. The next tick places the occupant wherever it ends up.
                let has_room = crowd.blocker_at(id, to).is_none();
                return self
                    .character
                    .cross(context, Limit::Steps { end: 0 }, has_room);
            }
        }
        if has_steps {
            return self.walk_steps(crowd, id, context);
        }
        let start = self.character.start(context);
        match (self.member.footing, start.view()) {
            (Footing::Steered, Some(view)) => {
                if let (Drive::Thrown(velocity), Some(room)) =
                    (&mut self.character.intent.drive, self.member.room)
                {
                    *velocity = velocity.clamp_length_max(room / context.seconds);
                }
                let mut claim = |point| hold(crowd, id, &view.transform, point);
                self.character
                    .move_freely(context, &start, Some(&mut claim));
                if self.character.intent.drive.is_thrown() && !self.character.moving.is_shoved() {
                    // The game did not choose the point where the shove ended, so the occupant goes back to a cell
                    // centre.
                    self.set_footing(Footing::Centring(
                        self.character.tile.0.unwrap_or(start.tile),
                    ));
                    self.steered_last.0 = false;
                }
            }
            (Footing::Centring(tile), Some(view)) => {
                self.walk_to_centre(crowd, id, context, &start, (tile, view))
            }
            _ => self.character.stand(context, &start),
        }
    }

    fn walk_steps(&mut self, crowd: &mut Crowd, id: CrowdAgentId, context: &mut MotionContext) {
        let cursor = |own: &Self| {
            own.character
                .path
                .as_ref()
                .map_or(0, |path| path.corridor.cursor())
        };
        let (first, start, room) = (
            cursor(self),
            self.character.start(context),
            self.room(crowd, id),
        );
        let end = self
            .character
            .limit()
            .end()
            .min(first + self.member.granted as usize);
        let limit = Limit::Granted { end, room };
        match self.character.is_crossing() {
            true => self.character.cross(context, limit, true),
            false => self.character.walk(context, &start, limit),
        }
        if cursor(self) > first {
            let steps = (cursor(self) - first) as u32;
            if crowd.set_progress(id, steps as f32) != steps {
                self.character.body.invalidate();
            }
            (self.member.is_unsettled, self.member.has_turned_back) = (false, false);
            self.copy_steps(crowd, id, false, context);
        }
        let is_held_up = match &self.character.body.mode {
            Mode::Walking(segment) => segment.speed == 0.0,
            _ => room == Some(0.0),
        };
        if !matches!(self.character.record.delay, Some(Delay::Blocked(_))) {
            self.character
                .set_delay(is_held_up.then_some(Delay::Waiting), context);
        }
        self.share_progress(crowd, id);
    }

    #[inline(always)]
    fn share_progress(&self, crowd: &mut Crowd, id: CrowdAgentId) {
        if let Mode::Walking(segment) = &self.character.body.mode {
            crowd.set_progress(
                id,
                (1.0 - segment.remaining / self.member.step_length).clamp(0.0, ALMOST_ONE),
            );
        }
        self.request_steps(crowd, id);
    }

    /// How far the occupant may walk in this tick, if others keep it from the end of its granted steps.
    #[inline(always)]
    fn room(&self, crowd: &Crowd, id: CrowdAgentId) -> Option<f32> {
        let (member, limit) = (&*self.member, crowd.limit(id));
        // A link has no length, and nothing follows it in the same tick.
        let is_free = limit >= member.granted as f32 || member.step_length == 0.0 && limit >= 1.0;
        let in_first = || (limit.min(1.0) - crowd.progress(id)).max(0.0) * member.step_length;
        let behind_others =
            (!is_free).then(|| in_first() + (limit - 1.0).max(0.0) * member.shortest_step);
        behind_others
            .into_iter()
            .chain(member.room)
            .reduce(f32::min)
    }

    /// The fraction of its first granted step that the occupant has done. The crowd does not track progress along a
    /// link.
    #[inline(always)]
    fn progress(&self, crowd: &Crowd, id: CrowdAgentId) -> f32 {
        match self.character.is_crossing() {
            true => self.character.crossing.0.map_or(0.0, |own| own.progress),
            false => crowd.progress(id),
        }
    }

    /// Requests enough steps for the occupant to walk the next tick and then brake, but none beyond its gate.
    #[inline(always)]
    pub(super) fn request_steps(&self, crowd: &mut Crowd, id: CrowdAgentId) {
        let (character, step) = (&self.character, self.member.shortest_step);
        let limits = character.limits().filter(|_| {
            self.member.route != SharedRoute::Withheld && !self.member.waits_for_passer
        });
        let mut count = limits.map_or(0, |limits| {
            let ahead =
                (limits.lookahead() / step).min(MAX_STEPS_AHEAD + 2.0 * limits.speed / step);
            ((self.progress(crowd, id) + ahead) as u32).saturating_add(1)
        });
        if let Some((gate, path)) = character.gate().zip(character.path.as_ref()) {
            count = count.min(gate.index.saturating_sub(path.corridor.cursor()) as u32);
        }
        crowd.request_steps(id, count);
    }

    /// Walks straight to the centre of a cell. The intent stage has checked that no wall is in the way.
    fn walk_to_centre(
        &mut self,
        crowd: &mut Crowd,
        id: CrowdAgentId,
        context: &mut MotionContext,
        start: &Start,
        (tile, view): (NavPos, &FloorView),
    ) {
        let centre = view.transform.centre(tile);
        let (character, room) = (&mut self.character, self.member.room);
        let (direction, distance) = (centre - start.position).normalize_and_length();
        let speed = character.intent.limits.map_or(0.0, |limits| {
            let faster = (character.moving.velocity.dot(direction) * context.seconds).max(0.0)
                + limits.acceleration;
            faster
                .min(limits.speed)
                .min(BrakingCurve::to_stop(limits).speed(limits, distance))
        });
        let speed = speed.min(distance).min(room.unwrap_or(f32::INFINITY));
        let mut motion = Motion::at_rest(start.position, start.tile);
        if !character.velocity_only {
            motion.position = if speed < distance {
                start.position + direction * speed
            } else {
                centre
            };
        }
        motion.tile = view.transform.tile(motion.position);
        if character.is_at(motion.position, centre) {
            crowd.place(id, tile);
            self.set_footing(Footing::Steps);
        } else {
            motion.velocity = direction * speed / context.seconds;
        }
        self.character.body.mode = Mode::Free;
        self.character.commit(context, start, &motion);
    }
}
