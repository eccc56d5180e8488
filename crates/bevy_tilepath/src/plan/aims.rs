//! From a target to the tiles that it stands for now.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use tilepath::NavPos;

use crate::character::Aim;
use crate::map::{NOWHERE, Places};
use crate::{NavFloor, NavMap, NavObstacle, TargetPos};

#[derive(SystemParam)]
pub(super) struct Aims<'w, 's> {
    pub(super) places: Places<'w, 's>,
    followed: Query<'w, 's, (Option<&'static NavFloor>, Has<NavObstacle>)>,
}

/// One target's tiles, and what may change them.
#[derive(Default)]
pub(super) struct Goal {
    /// One that is missing is `NOWHERE`, so that the others keep their indices.
    pub(super) tiles: Vec<NavPos>,
    pub(super) any_exists: bool,
    pub(super) follows: bool,
    pub(super) by_name: bool,
    pub(super) approaches: bool,
}

impl Aims<'_, '_> {
    /// Fills `goal` for a character of this size, reusing its memory.
    pub(super) fn resolve(&self, target: &TargetPos, map: &NavMap, size: u32, goal: &mut Goal) {
        let mut tiles = std::mem::take(&mut goal.tiles);
        tiles.clear();
        *goal = Goal::default();
        let under = |point, floor: Option<u16>| {
            let floor = floor.or(target.assumed_floor).unwrap_or_default();
            map.frame(floor)
                .for_footprint(UVec2::splat(size))
                .tile(point)
        };
        for aim in &target.aims {
            let tile = match *aim {
                Aim::Point(point, floor) => Some(under(point, floor)),
                Aim::Tile(tile) => Some(tile),
                Aim::Entity(entity, floor) => {
                    let (own, blocks) = self.followed.get(entity).unwrap_or_default();
                    (goal.follows, goal.approaches) = (true, goal.approaches || blocks);
                    let floor = own.map(|own| own.0).or(floor);
                    self.places
                        .position(entity)
                        .map(|point| under(point, floor))
                }
                Aim::Destination(ref name) => {
                    goal.by_name = true;
                    map.grid().destination(name).ok().map(|found| found.pos())
                }
            };
            goal.any_exists |= tile.is_some();
            tiles.push(tile.unwrap_or(NOWHERE));
        }
        goal.tiles = tiles;
    }
}

/// Why a target stands for no tile: the kind of fault, and its cause and cure.
pub(super) fn explain(target: &TargetPos, map: &NavMap) -> (&'static str, String) {
    let unknown = |aim: &Aim| match aim {
        Aim::Destination(name) => map.grid().destination(name).err(),
        _ => None,
    };
    match (target.aims.iter().find_map(unknown), target.aims.first()) {
        (Some(error), _) => ("no destination", error.to_string()),
        (None, Some(Aim::Entity(entity, _))) => (
            "no entity",
            format!(
                "{entity} is gone, disabled or has no `Transform`: give it another `TargetPos`"
            ),
        ),
        _ => (
            "no targets",
            "its list of targets is empty: give it one".into(),
        ),
    }
}
