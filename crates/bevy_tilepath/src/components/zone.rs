//! The ring round an entity in which a disc is beside it, or within range of it.

use bevy::prelude::*;

/// In tiles: the gap across which two bodies still touch, and how far inside a range a disc takes its stand.
const GIVE: f32 = 0.1;
/// The shares of the sum of two radii: at which a disc stands beside another, and below which it is on that one.
const STAND: f32 = 1.02;
const SUNK: f32 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Zone {
    pub(crate) centre: Vec2,
    pub(crate) floor: u16,
    /// The distance between the centres of the two when they touch. It is 0 if that is neither asked for nor in the way.
    pub(crate) touching: f32,
    /// The least and the most tiles between their centres. With `None` they are to touch.
    pub(crate) range: Option<[f32; 2]>,
    pub(crate) needs_sight: bool,
}

impl Zone {
    /// The least and the most distance from the centre, along a direction in which a tile has this length.
    pub(crate) fn bounds(&self, tile: f32) -> [f32; 2] {
        let [least, most] = self.range.map_or([SUNK * self.touching, 0.0], |range| {
            range.map(|tiles| tiles * tile)
        });
        [least, most.max(least.max(self.touching) + GIVE * tile)]
    }

    /// The same for where a disc takes its stand, which leaves room for a small push.
    pub(crate) fn stand(&self, tile: f32) -> [f32; 2] {
        let [least, most] = self.bounds(tile);
        let give = (GIVE * tile).min((most - least) / 2.0);
        let nearest =
            (STAND * self.touching)
                .min(most)
                .max(if self.range.is_some() && least > 0.0 {
                    least + give
                } else {
                    0.0
                });
        [nearest, nearest.max(most - give)]
    }
}
