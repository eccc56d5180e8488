//! What a character remembers of the entity that its order is about.

use bevy::prelude::*;
use tilepath::NavPos;

use super::{Corridor, Relation, Zone};

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Chase {
    pub(crate) target: Entity,
    /// Where to stand. With `None` that is on the target's tile.
    pub(crate) relation: Option<Relation>,
    /// Whether the character has had this order for no tick yet.
    pub(crate) is_new: bool,
    /// Where the target is, and whether that differs from the last tick.
    pub(crate) point: Vec2,
    pub(crate) floor: u16,
    pub(crate) has_moved: bool,
    /// It is zero while the target rests, or is only pushed about.
    pub(crate) velocity: Vec2,
    /// The seconds since a target that is no character last moved.
    pub(crate) still_for: f32,
    /// The tiles that the target has walked, up to the one that it is in, with no tile twice. It is empty unless the
    /// character walks in the target's steps, or chases it by a flow field.
    pub(crate) trail: Vec<NavPos>,
    /// Whether little is left of the character's path.
    pub(crate) is_near: bool,
    /// The centre that the target is about to pass, while the character keeps pace with it. The character is bound for
    /// that, so that it never has to brake for the end of its path.
    pub(crate) ahead: Option<Vec2>,
    /// The speed that keeps its distance meanwhile.
    pub(crate) pace: Option<f32>,
    /// Whether it has come to the end of such a path after all, and goes by the target itself until it has arrived.
    pub(crate) is_settling: bool,
    pub(crate) aside: Option<Aside>,
    pub(crate) zone: Option<Zone>,
}

/// The tile that a follower steps to, out of the way of a leader that the game drives.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Aside {
    pub(crate) tile: NavPos,
    /// The seconds for which it stays there.
    pub(crate) seconds: f32,
    /// How many nearer tiles it has found taken.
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
        }
    }

    /// The point that a disc heads straight for while it keeps pace. It is a little ahead, so as to give a direction
    /// to one that is level with its target.
    pub(crate) fn aim(&self) -> Vec2 {
        self.point + self.velocity / 8.0
    }

    /// How many tiles the character keeps behind the target, if it walks in its steps.
    pub(crate) fn tiles_behind(&self) -> Option<usize> {
        match self.relation {
            Some(Relation::Behind(tiles)) => Some(tiles as usize),
            _ => None,
        }
    }

    /// The tile of the trail that such a character is bound for, and by how many tiles the trail is too short.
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

    /// Lengthens a corridor that ends on the trail, as far as a later tile of that. Returns whether it now ends there.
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
