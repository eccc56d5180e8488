//! The fast path: characters at rest, and those at full speed inside a segment.
//!
//! It does exactly what a full tick would, which `tests/characters/crowds.rs` checks bit for bit.

use bevy::prelude::*;

use crate::components::{Body, CurrentTile, Mode};

/// Runs a character's tick if the fast path applies, and returns whether it did.
#[inline(always)]
pub(super) fn cruise(
    mut body: Mut<Body>,
    mut transform: Mut<Transform>,
    mut tile: Mut<CurrentTile>,
    may_walk: bool,
    room: Option<f32>,
    is_child: bool,
) -> bool {
    let body = body.bypass_change_detection();
    let is_undisturbed = body.is_where_it_was_left(&transform) && (is_child || !body.has_parent);
    let segment = match &mut body.mode {
        Mode::Walking(segment) if is_undisturbed && may_walk && segment.cruises(room) => segment,
        Mode::Resting => return is_undisturbed,
        _ => return false,
    };
    let remaining = segment.remaining - segment.speed;
    if remaining <= segment.leaves_tile {
        if remaining >= segment.enters_tile {
            return false;
        }
        tile.0 = Some(segment.tile);
        segment.note_entered();
    }
    segment.remaining = remaining;
    let position = segment.position();
    body.set_position(position, &mut transform);
    true
}
