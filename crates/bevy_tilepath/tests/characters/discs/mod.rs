//! Characters with `Avoidance`. Every tick of every test checks their distances, their speeds and the walls.

mod control;
mod crowds;
mod occupants;
mod rules;
#[cfg(feature = "serde")]
mod saving;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::*;

pub const RADIUS: f32 = 0.35 * TILE;
/// The least distance of two, as a share of the sum of their radii: at any time, and at rest.
const SQUEEZED: f32 = 0.8;
const APART: f32 = 0.98;

/// A disc as the checks see it.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Place {
    who: Entity,
    floor: u16,
    point: Vec2,
    radius: f32,
    layers: u32,
}

pub fn field(width: u32, height: u32) -> Game {
    Game::on(NavGrid::new(width, height).unwrap())
}

/// The tiles of a rectangle, column by column.
pub fn block(corner: NavPos, width: i32, height: i32) -> impl Iterator<Item = NavPos> {
    (0..width * height).map(move |index| at(corner.x + index / height, corner.y + index % height))
}

impl Game {
    pub fn disc(&mut self, tile: NavPos, with: impl Bundle) -> Entity {
        let who = self.spawn((
            standing_on(tile),
            Avoidance::new(RADIUS),
            Pathfinder::optimal(),
        ));
        self.entity(who).insert(with).id()
    }

    /// From west to east.
    fn places(&mut self) -> Vec<Place> {
        let world = self.app.world_mut();
        let mut discs = world.query::<(Entity, &NavFloor, &Transform, &Avoidance)>();
        let place =
            |(who, floor, transform, avoidance): (Entity, &NavFloor, &Transform, &Avoidance)| {
                Place {
                    who,
                    floor: floor.0,
                    point: transform.translation.xy(),
                    radius: avoidance.radius,
                    layers: avoidance.layers,
                }
            };
        let mut places: Vec<_> = discs.iter(world).map(place).collect();
        places.sort_by(|a, b| a.point.x.total_cmp(&b.point.x));
        places
    }

    #[track_caller]
    fn expect_apart(&mut self, share: f32) {
        let places = self.places();
        let widest = places.iter().map(|place| place.radius).fold(0.0, f32::max);
        for (index, one) in places.iter().enumerate() {
            let near = places[index + 1..]
                .iter()
                .take_while(|other| other.point.x < one.point.x + 2.0 * widest);
            for other in
                near.filter(|other| other.floor == one.floor && other.layers & one.layers != 0)
            {
                let gap = one.point.distance(other.point) / (one.radius + other.radius);
                assert!(gap >= share, "{gap} between {one:?} and {other:?}");
            }
        }
    }

    /// The bottom left of its footprint.
    fn tile_under(&self, place: &Place) -> Option<NavPos> {
        let overhang = (self.get::<Pathfinder>(place.who).options.size() - 1) as f32 * TILE / 2.0;
        self.get::<NavMap>(self.map)
            .world_to_tile(place.point - overhang, place.floor)
    }

    /// Runs a tick with every check, and says whether any disc has moved.
    #[track_caller]
    pub fn checked_tick(&mut self) -> bool {
        let (before, links) = (self.places(), self.heard::<LinkTaken>().len());
        self.run(1);
        self.expect_apart(SQUEEZED);
        let seconds = self.app.world().resource::<Time<Fixed>>().delta_secs();
        let mut has_moved = false;
        for was in &before {
            let (point, floor) = (self.position(was.who), self.get::<NavFloor>(was.who).0);
            has_moved |= point != was.point;
            if point == was.point
                || self.heard::<LinkTaken>()[links..]
                    .iter()
                    .any(|link| link.entity == was.who)
            {
                continue;
            }
            let (speed, most) = (
                point.distance(was.point) / seconds,
                self.get::<MovingBehaviour>(was.who).max_speed,
            );
            assert!(speed <= most * 1.001 + 0.2, "{was:?} goes at {speed}");
            let [from, to] = [
                *was,
                Place {
                    point,
                    floor,
                    ..*was
                },
            ]
            .map(|place| self.tile_under(&place).expect("it is on the map"));
            if from != to {
                // A fast one may pass several tiles.
                let (options, steps) = (
                    &self.get::<Pathfinder>(was.who).options,
                    2.0 + 2.0 * most * seconds / TILE,
                );
                let mut near = vec![from];
                for _ in 0..steps as u32 {
                    near.extend(
                        near.clone()
                            .into_iter()
                            .flat_map(|tile| self.grid().neighbors(tile, options)),
                    );
                    near.sort_unstable();
                    near.dedup();
                }
                assert!(
                    near.contains(&to),
                    "{was:?} has gone through a wall, from {from} to {to}"
                );
            }
        }
        has_moved
    }

    /// Runs until nobody is on the way or has moved for a second, and returns the last tick that anybody was on the way.
    #[track_caller]
    pub fn come_to_rest(&mut self) -> u32 {
        let (mut still, mut last) = (0, 0);
        for tick in 1..12_000 {
            let has_moved = self.checked_tick();
            let world = self.app.world_mut();
            let is_busy = world.query::<&PathStatus>().iter(world).any(|status| {
                use PathState::{AtLink, Searching, Waiting, Walking};
                matches!(status.state(), Searching | Walking | Waiting | AtLink)
            });
            last = if is_busy { tick } else { last };
            still = if is_busy || has_moved { 0 } else { still + 1 };
            if still == HZ as u32 {
                self.expect_apart(APART);
                return last;
            }
        }
        let (before, _) = (self.places(), self.run(1));
        let is_restless = |place: &&Place| {
            let state = self
                .app
                .world()
                .get::<PathStatus>(place.who)
                .map(PathStatus::state);
            self.position(place.who) != place.point
                || matches!(
                    state,
                    Some(PathState::Walking | PathState::Waiting | PathState::AtLink)
                )
        };
        let show = |place: &Place| {
            format!(
                "{} {} on {} {:?}",
                place.who,
                place.point / TILE,
                place.floor,
                self.app.world().get::<PathStatus>(place.who)
            )
        };
        panic!(
            "they never came to rest: {:#?}",
            before
                .iter()
                .filter(is_restless)
                .map(show)
                .collect::<Vec<_>>()
        );
    }

    #[track_caller]
    fn expect_each_arrived_once(&self, discs: &[Entity]) {
        for &who in discs {
            assert_eq!(
                (self.state(who), self.arrivals(who).len()),
                (PathState::Arrived, 1),
                "at {}",
                self.position(who) / TILE
            );
        }
    }
}
