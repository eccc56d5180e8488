//! What a character remembers about the entity that it is following or fleeing from.

use bevy::prelude::*;
use tilepath::{NavPos, RouteOutcome};

use super::{Corridor, Relation, Zone};

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Chase {
    pub(crate) target: Entity,
    /// Where to stand relative to the target. `None` means on the target's cell.
    pub(crate) relation: Option<Relation>,
    /// Whether this is the character's first tick with this order.
    pub(crate) is_new: bool,
    /// The target's position and floor, and whether the target has moved since the last tick.
    pub(crate) point: Vec2,
    pub(crate) floor: u16,
    pub(crate) has_moved: bool,
    /// The target's velocity. It is zero while the target rests, or is only being pushed about.
    pub(crate) velocity: Vec2,
    /// The seconds since the target last moved. It is needed for a target that is not a character.
    pub(crate) still_for: f32,
    /// The cells that the target has walked, ending with its current cell, with loops removed. It is empty unless the
    /// character walks in the target's footsteps, or chases the target by a flow field.
    pub(crate) trail: Vec<NavPos>,
    /// Whether the character is near the end of its path.
    pub(crate) is_near: bool,
    /// The cell centre that the target is about to pass, while the character keeps pace with the target. The character
    /// heads for this point, so that it never has to brake for the end of its path.
    pub(crate) ahead: Option<Vec2>,
    /// The speed at which the character keeps its distance while it keeps pace.
    pub(crate) pace: Option<f32>,
    /// Whether the character has reached the end of a path to `ahead` anyway. It then heads for the target's real
    /// position until it arrives.
    pub(crate) is_settling: bool,
    pub(crate) aside: Option<Aside>,
    pub(crate) zone: Option<Zone>,
    /// The last `Arrived` of the character, if it has stood still under the same order since. Each move of the target
    /// may start a search that ends where the character already is, and that is not another arrival.
    pub(crate) arrival: Option<(NavPos, RouteOutcome)>,
}

/// The cell that a follower steps to, to get out of the way of a leader that the game steers.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Aside {
    pub(crate) tile: NavPos,
    /// The seconds for which the follower still stays there.
    pub(crate) seconds: f32,
    /// The number of nearer cells that the follower has found occupied.
    pub(crate) taken: u8,
}

impl Chase {
    pub(crate) fn new(target: Entity, relation: Option<Relation>, point: Vec2, floor: u16) -> Self {
        Self {
            target,
            relation,
            is_new: true,
            point,
            floor,
            has_moved: true,
            velocity: Vec2::ZERO,
            still_for: 0.0,
            trail: Vec::new(),
            is_near: false,
            ahead: None,
            pace: None,
            is_settling: false,
            aside: None,
            zone: None,
            arrival: None,
        }
    }

    /// The point that a disc heads straight for while it keeps pace. The point is a little ahead of the target, so that
    /// a disc that is level with the target still has a direction.
    pub(crate) fn aim(&self) -> Vec2 {
        self.point + self.velocity / 8.0
    }

    /// How many tiles the character keeps behind the target, if it walks in the target's footsteps.
    pub(crate) fn tiles_behind(&self) -> Option<usize> {
        match self.relation {
            Some(Relation::Behind(tiles)) => Some(tiles as usize),
            _ => None,
        }
    }

    /// The cell of the trail that a character walking in the target's footsteps heads for, and the number of tiles by
    /// which the trail is too short.
    pub(crate) fn tile_behind(&self, looks_ahead: bool) -> Option<(NavPos, u32)> {
        let (back, last) = (
            self.tiles_behind()?.saturating_sub(looks_ahead.into()),
            self.trail.len().checked_sub(1)?,
        );
        Some((
            self.trail[last.saturating_sub(back)],
            back.saturating_sub(last) as u32,
        ))
    }

    /// Extends a corridor that ends on the trail, along the trail to the cell `to`. Returns whether the corridor ends
    /// at `to` afterwards.
    pub(crate) fn extend(
        &self,
        corridor: &mut Corridor,
        to: NavPos,
        can_step: impl Fn(NavPos, NavPos) -> bool,
    ) -> bool {
        let find = |tile: NavPos| self.trail.iter().rposition(|&own| own == tile);
        let span = corridor
            .tiles()
            .last()
            .and_then(|&end| find(end))
            .zip(find(to));
        let way = span.and_then(|(first, last)| self.trail.get(first..=last));
        let is_open = |way: &&[NavPos]| {
            !way.is_empty() && way.array_windows().all(|&[from, to]| can_step(from, to))
        };
        let Some(way) = way.filter(is_open) else {
            return false;
        };
        way[1..]
            .iter()
            .for_each(|&tile| corridor.push((tile, false)));
        true
    }
}
