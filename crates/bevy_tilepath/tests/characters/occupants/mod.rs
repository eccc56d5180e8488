//! Characters that share the map. Every tick of every test checks that no two overlap.

mod control;
mod edges;
#[cfg(feature = "serde")]
mod fixture;
mod meetings;
mod rules;
#[cfg(feature = "serde")]
mod saving;
mod threads;
mod traffic;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::*;

/// Four-way, eight-way, and the default.
fn pathfinders() -> [Pathfinder; 3] {
    let four_way = SearchOptions::optimal().with_diagonals(false);
    [
        Pathfinder::optimal().with_options(four_way),
        Pathfinder::optimal(),
        Pathfinder::default(),
    ]
}

/// Four ticks a step, so that large crowds take few ticks.
fn brisk() -> MovingBehaviour {
    MovingBehaviour::new(256.0, 40.0 * 256.0)
}

impl Game {
    fn occupant(&mut self, tile: NavPos, with: impl Bundle) -> Entity {
        let who = self.spawn((standing_on(tile), Occupant::default(), brisk()));
        self.entity(who).insert(with).id()
    }

    fn trip(&mut self, from: NavPos, to: NavPos, pathfinder: &Pathfinder) -> Entity {
        self.occupant(from, (TargetPos::tile(to), pathfinder.clone()))
    }

    /// The least distance between two of these that are on one floor, in tiles.
    pub fn least_gap(&self, crowd: &[Entity]) -> f32 {
        let place = |&who: &Entity| (self.get::<NavFloor>(who).0, self.position(who) / TILE);
        let mut places: Vec<_> = crowd.iter().map(place).collect();
        places.sort_by(|a, b| a.1.x.total_cmp(&b.1.x));
        let mut least = f32::INFINITY;
        for (index, &(floor, point)) in places.iter().enumerate() {
            let near = places[index + 1..]
                .iter()
                .take_while(|other| other.1.x < point.x + 2.0);
            for (_, other) in near.filter(|other| other.0 == floor) {
                least = least.min(point.distance(*other));
            }
        }
        least
    }

    /// As `until`, with the crowd kept apart on every tick.
    #[track_caller]
    pub fn apart_until(
        &mut self,
        crowd: &[Entity],
        mut done: impl FnMut(&mut Self) -> bool,
    ) -> u32 {
        for tick in 1..6000 {
            self.run(1);
            let gap = self.least_gap(crowd);
            assert!(gap >= 0.7, "two are {gap} apart on tick {tick}");
            if done(self) {
                return tick;
            }
        }
        let show = |&who: &Entity| format!("{} {:?}", self.position(who) / TILE, self.state(who));
        panic!(
            "it never happened: {:?}",
            crowd.iter().map(show).collect::<Vec<_>>()
        );
    }

    #[track_caller]
    pub fn run_apart(&mut self, crowd: &[Entity], mut ticks: u32) {
        self.apart_until(crowd, |_| {
            ticks -= 1;
            ticks == 0
        });
    }

    /// Runs until none is on its way and none has moved for a while, and returns the tick of the last move.
    #[track_caller]
    pub fn settle(&mut self, crowd: &[Entity]) -> u32 {
        const STILL: u32 = 40;
        let (mut last, mut still) = (Vec::new(), 0);
        let ticks = self.apart_until(crowd, |game| {
            use PathState::{AtLink, Searching, Waiting, Walking};
            let now: Vec<_> = crowd.iter().map(|&who| game.position(who)).collect();
            let is_busy =
                |&who: &Entity| matches!(game.state(who), Searching | Walking | Waiting | AtLink);
            let is_still =
                now == std::mem::replace(&mut last, now.clone()) && !crowd.iter().any(is_busy);
            still = if is_still { still + 1 } else { 0 };
            still == STILL
        });
        ticks - STILL
    }

    /// Sends each on its trip, checks that each arrives exactly once, and returns the ticks that it took.
    #[track_caller]
    fn expect_trips(&mut self, trips: &[(NavPos, NavPos)], pathfinder: &Pathfinder) -> u32 {
        let crowd: Vec<_> = trips
            .iter()
            .map(|&(from, to)| self.trip(from, to, pathfinder))
            .collect();
        let ticks = self.settle(&crowd);
        for (&who, &(_, to)) in crowd.iter().zip(trips) {
            self.expect_arrived(who, to);
            assert_eq!(self.arrivals(who), [RouteOutcome::Found]);
        }
        ticks
    }

    pub fn arrivals(&self, who: Entity) -> Vec<RouteOutcome> {
        let own = self
            .heard::<Arrived>()
            .iter()
            .filter(|arrived| arrived.entity == who);
        own.map(|arrived| arrived.outcome).collect()
    }
}

/// Two rooms of this side, with a passage of one tile's width and this length between them.
pub fn two_rooms(side: i32, passage: i32) -> NavGrid {
    let mut grid = NavGrid::new((2 * side + passage) as u32, side as u32).unwrap();
    for x in side..side + passage {
        for y in (0..side).filter(|&y| y != side / 2) {
            grid.set_blocked(at(x, y), true).unwrap();
        }
    }
    grid
}

/// As many from each end of [`two_rooms`], each to the tile of one from the other end.
pub fn crossings(side: i32, passage: i32, each_way: i32) -> Vec<(NavPos, NavPos)> {
    let both_ways = |index: i32| {
        let (x, y) = (index / side, index % side);
        let (west, east) = (at(x, y), at(2 * side + passage - 1 - x, y));
        [(west, east), (east, west)]
    };
    (0..each_way).flat_map(both_ways).collect()
}
