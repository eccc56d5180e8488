//! Entering a segment of the corridor, and moving along it.

use bevy::prelude::*;

use super::follow::{Follower, Limit};
use crate::kinematics::{BrakingCurve, Segment, max, min};

/// A character that could not stop within this many segments slows down until it can.
const MAX_LOOKAHEAD: usize = 256;
/// Within this many tiles of an edge, rounding decides which tile a point is in.
const EDGE_MARGIN: f32 = 0.005;

impl Follower<'_> {
    /// The segment from the character's position to the cell at the cursor. `heading` is used if that cell's centre is
    /// too near to give a direction.
    #[inline(always)]
    pub(super) fn enter_segment(&self, heading: Vec2) -> Segment {
        let (corridor, cursor) = (&self.path.corridor, self.path.corridor.cursor());
        let tile = corridor.tiles()[cursor];
        let end = self.view.transform.centre(tile);
        let remaining = end.distance(self.position);
        let may_cut =
            self.limit == Limit::Free && corridor.after_on_foot(cursor, cursor + 2).is_some();
        let mut segment = Segment {
            tile,
            end,
            direction: if remaining > self.view.transform.epsilon(end) {
                (end - self.position) / remaining
            } else {
                heading.normalize_or_zero()
            },
            remaining,
            speed: 0.0,
            leaves_tile: f32::INFINITY,
            enters_tile: f32::NEG_INFINITY,
            turn_distance: if may_cut {
                max(self.turn_distance, 0.0)
            } else {
                0.0
            },
            cruise_limit: f32::INFINITY,
            is_single_step: !corridor.is_line(cursor) && self.size == 1,
            limits: self.limits,
            braking: BrakingCurve::NONE,
        };
        if self.here == tile {
            segment.note_entered();
        }
        self.look_ahead(&mut segment);
        segment
    }

    /// Like [`enter_segment`](Self::enter_segment), at the end of the segment `last`.
    #[inline]
    pub(super) fn enter_next_segment(&self, last: &Segment) -> Segment {
        let mut segment = self.enter_segment(last.direction);
        // From centre to centre, the edge between two tiles is half way.
        let margin = segment.remaining * EDGE_MARGIN;
        if segment.is_single_step && self.position.distance(last.end) < margin / 3.0 {
            segment.leaves_tile = segment.remaining / 2.0 + margin;
            segment.enters_tile = segment.remaining / 2.0 - margin;
        }
        segment
    }

    /// Adds the braking for the turns ahead, and for the limit, the link or the end after them.
    #[inline(always)]
    fn look_ahead(&self, segment: &mut Segment) {
        let (corridor, limits) = (&self.path.corridor, self.limits);
        let (mut index, mut point, mut direction) =
            (corridor.cursor(), segment.end, segment.direction);
        let (lookahead, mut beyond) = (limits.lookahead(), 0.0);
        for _ in 0..MAX_LOOKAHEAD {
            let after = corridor.after_on_foot(index, self.limit.end());
            let Some(after) = after.or_else(|| self.after_by_walked_link(index)) else {
                break;
            };
            index = after;
            let next = self.view.transform.centre(corridor.tiles()[index]);
            let (onward, length) = (next - point).normalize_and_length();
            let cut = min(length / 2.0, segment.turn_distance);
            (segment.braking).add(limits, limits.turn_speed(direction, onward), beyond - cut);
            (point, direction, beyond) = (next, onward, beyond + length);
            if beyond - cut > lookahead {
                return;
            }
        }
        segment.braking.add(limits, limits.acceleration, beyond);
    }

    /// Moves along one segment, using up `distance`, and says whether it is time to take the next.
    #[inline]
    pub(super) fn advance(&mut self, segment: &mut Segment, distance: &mut f32) -> bool {
        if *distance >= segment.remaining {
            *distance -= segment.remaining;
            (self.position, self.here) = (segment.end, segment.tile);
            return true;
        }
        if *distance > 0.0 {
            segment.remaining -= std::mem::take(distance);
            self.position = segment.position();
        }
        if segment.remaining <= segment.leaves_tile {
            self.find_tile(segment);
        }
        segment.remaining <= segment.turn_distance && self.here == segment.tile
    }

    /// Updates the cell that the character is in, and how far it may go before the next update is needed.
    #[inline]
    fn find_tile(&mut self, segment: &mut Segment) {
        let transform = &self.view.transform;
        self.here = if segment.remaining < segment.enters_tile {
            segment.tile
        } else {
            transform.tile(self.position)
        };
        if self.here == segment.tile {
            segment.note_entered();
        } else {
            let inside =
                transform.distance_inside(self.here, self.position, segment.direction, EDGE_MARGIN);
            segment.leaves_tile = segment.remaining - inside;
        }
    }
}
