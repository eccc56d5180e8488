//! An occupant that the game steers is off the centres, and holds the tiles whose centres surround it.

use bevy::prelude::*;
use tilepath::{Crowd, CrowdAgentId};

use super::Crowds;
use crate::components::AgentRef;
use crate::map::{FloorView, GridTransform};

/// How many tiles it may be from a line of centres without holding those of the next line. Two on neighbouring
/// lines then stay 0.7 of a tile apart. A hex grid's lines are closer.
const SQUARE_SLACK: f32 = 0.14;
const HEX_SLACK: f32 = 0.08;
/// A move is tried in parts of at most this many tiles, so that it passes through nobody.
const MAX_PART: f32 = 0.25;
/// Bounds the cost of one move.
const MAX_PARTS: f32 = 256.0;

/// Holds the tiles round a point in place of all others, unless another occupant has one of them.
pub(super) fn hold(
    crowd: &mut Crowd,
    id: CrowdAgentId,
    transform: &GridTransform,
    point: Vec2,
) -> bool {
    let slack = if transform.is_hex() {
        HEX_SLACK
    } else {
        SQUARE_SLACK
    };
    let tile = transform.tile(point);
    let offset = transform.to_axial(point - transform.centre(tile));
    let [dq, dr] = offset
        .to_array()
        .map(|off| i32::from(off > slack) - i32::from(off < -slack));
    let mut tiles = vec![tile];
    for step in [(dq, 0), (0, dr), (dq, dr)] {
        let beside = transform.offset(tile, step);
        if !tiles.contains(&beside) {
            tiles.push(beside);
        }
    }
    crowd.hold(id, &tiles)
}

/// As [`FloorView::slide`], and along other occupants too. `velocity` is the move of one tick.
pub(crate) fn slide_among_occupants(
    crowds: &mut Crowds,
    agent: AgentRef,
    view: &FloorView,
    mut position: Vec2,
    wall_margin: f32,
    velocity: &mut Vec2,
) -> Vec2 {
    let (crowd, axes) = (crowds.of(agent), view.transform.to_world.matrix2);
    let parts = (view.transform.to_axial(*velocity).length() / MAX_PART)
        .ceil()
        .max(1.0);
    for _ in 0..parts.min(MAX_PARTS) as u32 {
        let axial = view.transform.to_axial(*velocity);
        let along_axes = [axes.x_axis * axial.x, axes.y_axis * axial.y];
        let tries = [*velocity]
            .into_iter()
            .chain(along_axes.map(|along| along.clamp_length_max(velocity.length())));
        let try_move = |mut tried: Vec2| {
            let end = view.slide(position, tried / parts, wall_margin, &mut tried);
            (end != position && hold(crowd, agent.id, &view.transform, end)).then_some((end, tried))
        };
        let Some(made) = tries.into_iter().find_map(try_move) else {
            *velocity = Vec2::ZERO;
            break;
        };
        (position, *velocity) = made;
    }
    position
}
