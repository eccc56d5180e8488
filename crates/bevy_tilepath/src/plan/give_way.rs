//! Keeps a character with an obstacle from blocking a leader that also has an obstacle.
//!
//! Without this, the follower would step up beside its leader after each of the leader's steps, and block the next
//! step.

use bevy::prelude::*;
use tilepath::NavPos;

use crate::components::{
    CurrentTile, GiveWay, NavObstacle, OnMap, Path, Pathfinder, Planner, Target, TargetPos,
};
use crate::map::{MapLookup, NavMap};

/// A follower keeps out of the way when it is within this many tiles of touching its leader.
const NEAR: u32 = 1;

type Follower = (
    &'static mut Planner,
    &'static TargetPos,
    &'static CurrentTile,
    &'static Pathfinder,
    Option<&'static OnMap>,
);

type Leader = (&'static Path, &'static CurrentTile, &'static Pathfinder);

pub(super) fn give_way_to_leaders(
    mut followers: Query<Follower, With<NavObstacle>>,
    leaders: Query<Leader, With<NavObstacle>>,
    maps: Query<(Entity, &NavMap)>,
) {
    if followers.is_empty() {
        return;
    }
    let maps = MapLookup::new(maps);
    for (mut planner, target, tile, pathfinder, on_map) in &mut followers {
        let leader = match *target.stop().targets {
            [Target::Entity(leader, _)] => leaders.get(leader).ok(),
            _ => None,
        };
        planner.give_way = leader
            .and_then(|leader| decide(maps.find(on_map)?.map, tile.get()?, pathfinder, leader));
    }
}

fn decide(
    map: &NavMap,
    here: NavPos,
    pathfinder: &Pathfinder,
    (path, leader_tile, leader_pathfinder): (&Path, &CurrentTile, &Pathfinder),
) -> Option<GiveWay> {
    let (options, there) = (&pathfinder.options, leader_tile.get()?);
    let reach = NEAR + options.size().max(leader_pathfinder.options.size());
    if here == there || distance(here, there)? > reach {
        return None;
    }
    let is_under_way = path.is_on_its_way() || path.state().is_searching();
    let is_on_its_goal = path.goal.contains(&here) && path.state().missed_target();
    if is_on_its_goal && !is_under_way {
        let mut free = map.grid().neighbors(here, options);
        free.find(|tile| !path.goal.contains(tile))
            .map(GiveWay::StepTo)
    } else {
        (is_under_way || path.state().has_failed()).then_some(GiveWay::Wait)
    }
}

fn distance(one: NavPos, other: NavPos) -> Option<u32> {
    (one.floor == other.floor).then(|| one.x.abs_diff(other.x).max(one.y.abs_diff(other.y)))
}
