//! Walks a corridor from centre to centre. Plain walkers and occupants share it.
//!
//! Time is in ticks here, so a velocity is the displacement of one tick.

use bevy::prelude::*;
use tilepath::{LinkTravel, NavPos};

use crate::components::{Mode, OrderState, Path, Via};
use crate::join::Join;
use crate::kinematics::{Limits, Segment};
use crate::map::{FloorView, NavMap};

/// How far along its corridor a character may walk. `end` is the index of the first tile that it may not walk to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Limit {
    /// The character may cut corners, and skids if it cannot turn in time.
    Free,
    /// The character keeps exactly to the lines between centres.
    Steps { end: usize },
    /// Like `Steps`, on steps that a crowd has granted. The crowd revokes any step that becomes illegal, so none is
    /// checked here. `room` is the distance that the characters ahead leave free in this tick.
    Granted { end: usize, room: Option<f32> },
}

impl Limit {
    #[inline]
    pub(super) fn end(self) -> usize {
        match self {
            Self::Free => usize::MAX,
            Self::Steps { end } | Self::Granted { end, .. } => end,
        }
    }

    #[inline]
    pub(super) fn room(self) -> Option<f32> {
        match self {
            Self::Granted { room, .. } => room,
            _ => None,
        }
    }
}

pub(super) struct Follower<'a> {
    pub(super) path: Mut<'a, Path>,
    pub(super) map: &'a NavMap,
    pub(super) view: &'a FloorView<'a>,
    pub(super) limits: Limits,
    pub(super) limit: Limit,
    /// The side of the character's footprint, in tiles.
    pub(super) size: u32,
    /// How far before a centre the character may turn towards the next centre, in world units.
    pub(super) turn_distance: f32,
    /// Whether the game moves the body, in a straight line and perhaps not exactly.
    pub(super) velocity_only: bool,
    pub(super) position: Vec2,
    pub(super) velocity: Vec2,
    /// The tile under `position`.
    pub(super) here: NavPos,
}

/// How a tick on the corridor has ended.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum WalkOutcome {
    Walking,
    /// The character has stopped at its limit, before a link or at the end.
    Standing,
    /// The character has reached a walked link, and keeps its speed.
    EnteringLink,
    /// The character has spent this tick at a link.
    AtLink,
    /// The character's next step has become illegal.
    Lost,
}

impl Follower<'_> {
    /// Moves for one tick. The intent stage has checked the way to the tile at the cursor.
    #[inline]
    pub(super) fn follow(&mut self, mode: &mut Mode) -> WalkOutcome {
        if !matches!(mode, Mode::Walking(_)) {
            *mode = Mode::OnPath;
            let corridor = &self.path.corridor;
            if !corridor.has_tiles_left() || corridor.cursor() >= self.limit.end() {
                return self.stand(WalkOutcome::Standing);
            } else if corridor.is_at_link() {
                return self.stand(WalkOutcome::AtLink);
            }
            *mode = self.turn_to_segment();
        }
        let Mode::Walking(segment) = mode else {
            return WalkOutcome::Walking;
        };
        let outcome = self.walk(segment);
        if outcome != WalkOutcome::Walking {
            *mode = Mode::OnPath;
        }
        outcome
    }

    /// Enters the segment to the cursor, or skids if the character cannot turn onto it in one tick.
    fn turn_to_segment(&mut self) -> Mode {
        let mut segment = self.enter_segment(self.velocity);
        segment.speed = match self.limits.align(self.velocity, segment.direction) {
            // The force that the turn uses in this tick is not available for acceleration.
            Ok((forward, spare)) => forward - (self.limits.acceleration - spare),
            Err(_) if self.limit != Limit::Free => self.velocity.dot(segment.direction).max(0.0),
            Err(velocity) => {
                self.velocity = velocity.clamp_length_max(self.limits.speed);
                self.position =
                    (self.view).slide(self.position, self.velocity, 0.0, &mut self.velocity);
                self.here = self.view.transform.tile(self.position);
                return Mode::Skidding;
            }
        };
        Mode::Walking(segment)
    }

    /// Walks for one tick, across as many segments as needed, but no farther than the limit.
    #[inline]
    fn walk(&mut self, segment: &mut Segment) -> WalkOutcome {
        let start = self.position;
        let mut speed = segment.next_speed(self.limit.room());
        let mut distance = speed;
        while self.advance(segment, &mut distance) {
            let corridor = &self.path.corridor;
            let Some(after) = corridor.after_on_foot(corridor.cursor(), self.limit.end()) else {
                if let Some(far_end) = self.after_by_walked_link(corridor.cursor()) {
                    self.path.corridor.advance_to(far_end);
                    self.velocity = segment.direction * speed;
                    return WalkOutcome::EnteringLink;
                }
                return self.stop(segment, start);
            };
            self.path.corridor.advance_to(after);
            if !self.is_known_legal()
                && !Join::new(*self.view, self.position, self.here).can_walk_on(&self.path.corridor)
            {
                return self.stand(WalkOutcome::Lost);
            }
            let next = self.enter_next_segment(segment);
            let turn_speed = self.limits.turn_speed(segment.direction, next.direction);
            if speed > turn_speed {
                (distance, speed) = (distance * turn_speed / speed, turn_speed);
            }
            if self.velocity_only && would_cut_corner(self.view, segment, &next) {
                distance = 0.0;
            }
            *segment = next;
        }
        segment.set_speed(speed);
        self.velocity = segment.direction * speed;
        WalkOutcome::Walking
    }

    /// The next index, if a link leads there that the character can walk onto without stopping.
    #[inline]
    pub(super) fn after_by_walked_link(&self, index: usize) -> Option<usize> {
        let (corridor, after) = (&self.path.corridor, index + 1);
        if corridor.via(after) != Via::Link || after >= self.limit.end() || self.velocity_only {
            return None;
        }
        let (from, to) = (corridor.tiles()[index], corridor.tiles()[after]);
        let link = self.view.link(from, to)?;
        let is_sloped = (from.x, from.y) != (to.x, to.y);
        (link.travel() == LinkTravel::Walked && link.pause().unwrap_or(0.0) == 0.0 && is_sloped)
            .then_some(after)
    }

    fn stand(&mut self, outcome: WalkOutcome) -> WalkOutcome {
        self.velocity = Vec2::ZERO;
        outcome
    }

    /// Whether the step to the cursor is known to be legal, which saves a query of the map.
    #[inline]
    fn is_known_legal(&self) -> bool {
        let (corridor, changes) = (&self.path.corridor, &self.map.changes);
        matches!(self.limit, Limit::Granted { .. })
            || matches!(self.path.state(), OrderState::Following(_))
                && self.size == 1
                && self.view.closed.is_none()
                && !corridor.is_line(corridor.cursor())
                && changes.is_current(self.view.grid)
                && !changes.touched(corridor.tiles()[corridor.cursor()], corridor.validated())
    }

    /// Comes to rest on the end of a segment.
    fn stop(&mut self, segment: &Segment, start: Vec2) -> WalkOutcome {
        if self.velocity_only {
            let near = self
                .turn_distance
                .max(self.view.transform.epsilon(segment.end));
            if start.distance(segment.end) > near || self.view.transform.tile(start) != segment.tile
            {
                return WalkOutcome::Standing;
            }
            self.position = start;
        }
        let corridor = &mut self.path.corridor;
        corridor.advance_to(corridor.after(corridor.cursor()));
        self.stand(WalkOutcome::Standing)
    }
}

/// Whether a body that moves in a straight line to the end of its tick would leave the path at this turn.
fn would_cut_corner(view: &FloorView, from: &Segment, to: &Segment) -> bool {
    let least_cosine = if from.is_single_step && to.is_single_step {
        0.9
    } else {
        0.9999
    };
    from.direction.dot(to.direction) < least_cosine
        && from.remaining > view.transform.epsilon(from.end)
}
