//! The ring round an entity in which a disc is beside it, or within range of it.

use bevy::prelude::*;

/// A tolerance, in tiles: the largest gap at which two bodies count as touching, and how far inside a range a disc
/// stops.
const GIVE: f32 = 0.1;
/// Fractions of the sum of two radii. A disc stops beside another at `STAND`, and counts as on top of it below `SUNK`.
const STAND: f32 = 1.02;
const SUNK: f32 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Zone {
    pub(crate) centre: Vec2,
    pub(crate) floor: u16,
    /// The distance between the two centres when the bodies touch. It is 0 if the order does not ask for touching and
    /// the bodies do not collide.
    pub(crate) touching: f32,
    /// The minimum and maximum distance between the centres, in tiles. `None` means that the bodies should touch.
    pub(crate) range: Option<[f32; 2]>,
    pub(crate) needs_sight: bool,
}

impl Zone {
    /// The minimum and maximum distance from the centre, in a direction in which one tile has the length `tile`.
    pub(crate) fn bounds(&self, tile: f32) -> [f32; 2] {
        let [least, most] = self.range.map_or([SUNK * self.touching, 0.0], |range| {
            range.map(|tiles| tiles * tile)
        });
        [least, most.max(least.max(self.touching) + GIVE * tile)]
    }

    /// Like `bounds`, for the distances at which a disc stops. They are narrower, to leave room for a small push.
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
