//! From a target to the tiles that it stands for now.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use tilepath::NavPos;

use crate::components::{NavFloor, NavObstacle, Target, TargetPos};
use crate::map::{NavMap, OFF_MAP, WorldTransforms};

#[derive(SystemParam)]
pub(super) struct Targets<'w, 's> {
    pub(super) transforms: WorldTransforms<'w, 's>,
    followed: Query<'w, 's, (Option<&'static NavFloor>, Has<NavObstacle>)>,
}

/// The tiles that an order's targets stand for, and what may change them.
#[derive(Default)]
pub(super) struct Goal {
    /// One that is missing is `OFF_MAP`, so that the others keep their indices.
    pub(super) tiles: Vec<NavPos>,
    pub(super) any_exists: bool,
    pub(super) has_entity: bool,
    pub(super) has_destination: bool,
    pub(super) approaches: bool,
}

impl Targets<'_, '_> {
    /// Fills `goal` for a character of this size, reusing its memory.
    pub(super) fn resolve(&self, target: &TargetPos, map: &NavMap, size: u32, goal: &mut Goal) {
        let mut tiles = std::mem::take(&mut goal.tiles);
        tiles.clear();
        *goal = Goal::default();
        let assumed = target.assumed_floor.unwrap_or_default();
        let under = |point, floor| {
            map.grid_transform(floor)
                .for_footprint(UVec2::splat(size))
                .tile(point)
        };
        let under_3d = |point, floor: Option<u16>| {
            let floor = floor.unwrap_or_else(|| map.floor_of(point, assumed));
            under(map.plane().project(point).xy(), floor)
        };
        for one in &target.aims {
            let tile = match *one {
                Target::Point(point, floor) => {
                    let floor = floor.unwrap_or(assumed);
                    Some(under(map.project_game(point, floor), floor))
                }
                Target::Point3d(point, floor) => Some(under_3d(point, floor)),
                Target::Tile(tile) => Some(tile),
                Target::Entity(entity, floor) => {
                    let (own, blocks) = self.followed.get(entity).unwrap_or_default();
                    (goal.has_entity, goal.approaches) = (true, goal.approaches || blocks);
                    let floor = own.map(|own| own.0).or(floor);
                    self.transforms
                        .translation(entity)
                        .map(|point| under_3d(point, floor))
                }
                Target::Destination(ref name) => {
                    goal.has_destination = true;
                    map.grid().destination(name).ok().map(|found| found.pos())
                }
            };
            goal.any_exists |= tile.is_some();
            tiles.push(tile.unwrap_or(OFF_MAP));
        }
        goal.tiles = tiles;
    }
}

/// Why a target stands for no tile: the kind of fault, and its cause and cure.
pub(super) fn explain(target: &TargetPos, map: &NavMap) -> (&'static str, String) {
    let unknown = |one: &Target| match one {
        Target::Destination(name) => map.grid().destination(name).err(),
        _ => None,
    };
    match (target.aims.iter().find_map(unknown), target.aims.first()) {
        (Some(error), _) => ("no destination", error.to_string()),
        (None, Some(Target::Entity(entity, _))) => (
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
