//! A checksum of all characters, with which two machines can check that their games are in the same state.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use tilepath::NavPos;

use crate::components::{MovingBehaviour, NavFloor, NavId, Path};
use crate::kinematics::hash;
use crate::search::Lockstep;

#[derive(QueryData)]
pub(crate) struct Summed {
    id: &'static NavId,
    transform: &'static Transform,
    floor: &'static NavFloor,
    moving: &'static MovingBehaviour,
    path: Option<&'static Path>,
}

impl Lockstep {
    /// Returns a checksum of every character's position, floor, velocity and route. Compare it between machines to
    /// detect a desync.
    ///
    /// For each route, it covers the number of remaining cells, and the first and last of those cells. The checksum is
    /// the same on every platform. It depends on the order of the [`NavId`]s, but not on their values.
    pub fn checksum(world: &mut World) -> u64 {
        checksum(world.query::<Summed>().iter(world))
    }
}

pub(crate) fn checksum<'w, 's>(characters: impl Iterator<Item = SummedItem<'w, 's>>) -> u64 {
    let mut sums: Vec<_> = characters.map(|own| (*own.id, own.sum())).collect();
    sums.sort_unstable();
    hash(sums.into_iter().map(|(_, sum)| sum))
}

impl SummedItem<'_, '_> {
    fn sum(&self) -> u64 {
        let (place, velocity) = (self.transform.translation, self.moving.velocity);
        // `min` and `max` may return 0 or -0. Adding 0 turns both into 0.
        let motion =
            [place.x, place.y, place.z, velocity.x, velocity.y].map(|part| (part + 0.0).to_bits());
        let route = self.path.map_or(&[][..], Path::remaining);
        let parts = |tile: &NavPos| [tile.x as u32, tile.y as u32, tile.floor.into()];
        let ends = route
            .first()
            .into_iter()
            .chain(route.last())
            .flat_map(parts);
        hash(
            motion
                .into_iter()
                .chain([self.floor.0.into(), route.len() as u32])
                .chain(ends)
                .map(u64::from),
        )
    }
}
