//! Orders, controls and edits in combination, for each kind of body that they apply to.

mod brute_force;
mod edits;
mod fighting;
mod following;
mod halts;
mod links;
mod marching;
mod meetings;
mod orders;
mod queues;
mod resting;
mod roaming;
mod steering;
mod tactics;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::game::*;

const RADIUS: f32 = 5.5;
/// Enough ticks to cross any of these small maps twice.
const LONG: u32 = 400;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Body {
    Walker,
    Occupant,
    Disc,
}

const BODIES: [Body; 3] = [Body::Walker, Body::Occupant, Body::Disc];
/// The bodies that keep clear of each other.
const SOLID: [Body; 2] = [Body::Occupant, Body::Disc];

/// Makes a module with one test for each of some bodies, so that a failure names its body and hides no other.
macro_rules! test_each {
    ($claim:ident) => {
        test_each!($claim: walker Walker, occupant Occupant, disc Disc);
    };
    ($claim:ident if solid) => {
        test_each!($claim: occupant Occupant, disc Disc);
    };
    ($claim:ident: $($name:ident $body:ident),*) => {
        mod $claim {
            $(#[test]
            fn $name() {
                super::$claim(super::Body::$body);
            })*
        }
    };
}
use test_each;

/// Rows are parted by `/`, top first. `+` is a door, and `t` is a tile of the kind "trap".
fn game(case: &str) -> Game {
    let mut game = Game::new(&case.replace(['+', 't'], "."));
    let grid = game.grid_mut();
    let door = Tile::new("door").with_role(Role::Door);
    for (symbol, tile) in [('+', door), ('t', Tile::new("trap"))] {
        grid.define_tile(symbol, tile).unwrap();
        for (row, y) in case.split('/').rev().zip(0..) {
            for (x, _) in row.match_indices(symbol) {
                grid.set_tile(at(x as i32, y), 0, Some(symbol)).unwrap();
            }
        }
    }
    game
}

/// A brisk character that walks so many tiles a second.
fn tiles_a_second(tiles: f32) -> MovingBehaviour {
    MovingBehaviour::new(tiles * TILE, 40.0 * tiles * TILE)
}

impl Game {
    /// A character with no order, which walks a tile in 16 ticks.
    fn body(&mut self, body: Body, tile: NavPos, with: impl Bundle) -> Entity {
        let moving = MovingBehaviour::new(64.0, 2560.0);
        let who = self.spawn((standing_on(tile), Pathfinder::optimal(), moving));
        self.set_body(who, body);
        self.entity(who).insert(with).id()
    }

    fn set_body(&mut self, who: Entity, body: Body) {
        let mut entity = self.entity(who);
        match body {
            Body::Walker => entity.remove::<(Occupant, Avoidance)>(),
            Body::Occupant => entity.remove::<Avoidance>().insert(Occupant::default()),
            Body::Disc => entity.remove::<Occupant>().insert(Avoidance::new(RADIUS)),
        };
    }

    /// Adds an open floor 1, and a portal to it.
    fn add_upper_floor(&mut self, width: i32, height: i32, portal: [NavPos; 2]) {
        let grid = self.grid_mut();
        grid.add_floor("Upper", width as u32, height as u32)
            .unwrap();
        for tile in crate::discs::block(at(0, 0), width, height) {
            grid.set_tile(tile.on_floor(1), 0, Some('.')).unwrap();
        }
        grid.add_link(Link::new("Portal", LinkKind::Portal, portal))
            .unwrap();
    }

    /// Runs some ticks, and makes a check after each.
    fn watch(&mut self, ticks: u32, mut check: impl FnMut(&mut Self)) {
        for _ in 0..ticks {
            self.run(1);
            check(self);
        }
    }

    /// In tiles, between the middles of two entities.
    fn apart(&self, one: Entity, other: Entity) -> f32 {
        self.position(one).distance(self.position(other)) / TILE
    }

    /// The outcome and the tile of each `Arrived` of a character.
    fn ends(&self, who: Entity) -> Vec<(RouteOutcome, NavPos)> {
        let own = self.heard::<Arrived>().iter().filter(|e| e.entity == who);
        own.map(|e| (e.outcome, e.tile)).collect()
    }

    /// The tile of each `StoppedBefore` of a character.
    fn halts(&self, who: Entity) -> Vec<NavPos> {
        let all = self.heard::<StoppedBefore>().iter();
        all.filter(|e| e.entity == who).map(|e| e.tile).collect()
    }

    #[track_caller]
    fn expect_rests_on(&self, who: Entity, tile: NavPos) {
        assert_eq!(
            (self.tile(who), self.position(who), self.velocity(who)),
            (tile, centre(tile), Vec2::ZERO)
        );
    }
}
