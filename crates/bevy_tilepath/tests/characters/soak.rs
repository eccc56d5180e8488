//! A long run of random orders, edits, spawns, despawns and nonsense.

use std::hash::{DefaultHasher, Hash, Hasher};

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use crate::game::*;
use crate::random_walks::{any_pathfinder, any_tile, pick, rough_grid, seeds};
use crate::threads::expect_same_on_any_threads;

const SIDE: i32 = 20;
const NONSENSE: [f32; 7] = [
    f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    0.0,
    -5.0,
    1e30,
    1e-30,
];

pub struct Soak {
    pub game: Game,
    rng: Rng,
    characters: Vec<Entity>,
    crates: Vec<Entity>,
}

impl Soak {
    pub fn new(seed: u64, count: usize) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut grid = rough_grid(&mut rng, SIDE);
        for name in ["a", "b"] {
            grid.add_link(Link::new(
                name,
                LinkKind::Portal,
                [at(rng.i32(0..9), 3), at(rng.i32(9..SIDE), 15)],
            ))
            .unwrap();
        }
        let mut soak = Self {
            game: Game::on(grid),
            rng,
            characters: Vec::new(),
            crates: Vec::new(),
        };
        soak.characters = (0..count).map(|_| soak.spawn()).collect();
        soak
    }

    fn any_place(&mut self) -> Transform {
        let tile = any_tile(&mut self.rng, SIDE);
        Transform::from_translation(
            self.game
                .get::<NavMap>(self.game.map)
                .tile_to_world(tile)
                .extend(0.0),
        )
    }

    fn any_pace(&mut self) -> MovingBehaviour {
        MovingBehaviour::new(
            pick(&mut self.rng, &[150.0, 400.0, 3000.0]),
            pick(&mut self.rng, &[900.0, 1e5]),
        )
    }

    fn spawn(&mut self) -> Entity {
        let (place, pace, rng) = (self.any_place(), self.any_pace(), &mut self.rng);
        self.game.spawn((
            place,
            pace,
            any_pathfinder(rng),
            TargetPos::tile(any_tile(rng, SIDE)),
        ))
    }

    fn meddle_with_map(&mut self) {
        let (place, rng) = (self.any_place(), &mut self.rng);
        match rng.u8(..8) {
            0 if self.crates.len() > 5 => self
                .game
                .entity(self.crates.swap_remove(rng.usize(..5)))
                .despawn(),
            0 => self.crates.push(
                self.game
                    .spawn((place, NavObstacle::new(rng.u32(..3), rng.u32(..3)))),
            ),
            1 => self
                .game
                .grid_mut()
                .set_link_enabled("a", rng.bool())
                .unwrap(),
            _ => self.game.block(any_tile(rng, SIDE), rng.u8(..4) == 0),
        }
    }

    fn meddle_with_character(&mut self) {
        let index = self.rng.usize(..self.characters.len());
        let (place, pace, rng) = (self.any_place(), self.any_pace(), &mut self.rng);
        let (other, bad) = (pick(rng, &self.characters), pick(rng, &NONSENSE));
        let mut who = self.game.entity(self.characters[index]);
        match rng.u8(..24) {
            0 => _ = who.insert(PathfindingPaused),
            1..4 => _ = who.remove::<PathfindingPaused>().insert(pace),
            4 => _ = who.remove::<TargetPos>(),
            5 => who.get_mut::<Path>().unwrap().clear(),
            6 | 7 => _ = who.insert(place),
            8 => _ = who.insert(any_pathfinder(rng)),
            9 => _ = who.insert(TargetPos::entity(other)),
            10 => who
                .get_mut::<MovingBehaviour>()
                .unwrap()
                .seek(place.translation.xy()),
            11 => who.get_mut::<MovingBehaviour>().unwrap().velocity = Vec2::new(bad, 300.0),
            12 => _ = who.insert(TargetPos::new(Vec2::new(bad, 9.0))),
            13 => _ = who.insert(MovingBehaviour::new(bad, pick(rng, &NONSENSE))),
            14 => _ = who.insert(Transform::from_xyz(bad, 9.0, 0.0)),
            15 => {
                _ = who.insert((
                    any_pathfinder(rng).with_min_dist(bad).with_link_pause(bad),
                    NavRange::new(bad.into()),
                ))
            }
            16 => {
                who.despawn();
                self.characters[index] = self.spawn();
            }
            _ => _ = who.insert(TargetPos::tile(any_tile(rng, SIDE))),
        }
    }

    fn tiles(&self) -> Vec<Option<NavPos>> {
        let map = self.game.get::<NavMap>(self.game.map);
        self.characters
            .iter()
            .map(|&who| map.world_to_tile(self.game.position(who), 0))
            .collect()
    }

    /// Checks that whoever has changed tile is in a walkable one.
    fn tick(&mut self) {
        let before = self.tiles();
        self.game.run(1);
        for (before, after) in before.into_iter().zip(self.tiles()).filter(|(a, b)| a != b) {
            assert!(
                after.is_some_and(|tile| self.game.grid().is_walkable(tile)),
                "{before:?} to {after:?}"
            );
        }
    }

    pub fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.meddle_with_map();
            (0..self.characters.len().div_ceil(40)).for_each(|_| self.meddle_with_character());
            self.tick();
        }
    }

    /// Mends what keeps characters from walking, without giving a new order to those that have a good one.
    fn calm_down(&mut self) {
        for who in self.characters.clone() {
            let pace = self.any_pace();
            let mut who = self.game.entity(who);
            let mut moving = who
                .remove::<PathfindingPaused>()
                .get_mut::<MovingBehaviour>()
                .unwrap();
            *moving = pace;
            who.get_mut::<Pathfinder>().unwrap().link_pause = 0.1;
        }
        (0..600).for_each(|_| self.tick());
    }

    /// Checks each character that is bound for a tile against a query, and returns how many have arrived.
    fn count_arrivals(&self) -> usize {
        let game = &self.game;
        let has_arrived = |&(&who, here): &(&Entity, Option<NavPos>)| {
            let target = game.app.world().get::<TargetPos>(who);
            let mut tiles = (0..SIDE * SIDE).map(|index| at(index % SIDE, index / SIDE));
            let goal = tiles.find(|&tile| target == Some(&TargetPos::tile(tile)));
            let (Some(here), Some(goal), state) = (here, goal, game.state(who)) else {
                return false;
            };
            match state {
                PathState::NoRoute(_) => {
                    let route =
                        game.grid()
                            .find_route(here, goal, &game.get::<Pathfinder>(who).options);
                    assert!(!route.found(), "{who} has a route from {here} to {goal}");
                }
                PathState::Arrived => assert_eq!(game.get::<Path>(who).tiles().last(), Some(&goal)),
                state => assert_eq!(state, PathState::Idle, "{who} at {here}"),
            }
            state == PathState::Arrived
        };
        self.characters
            .iter()
            .zip(self.tiles())
            .filter(has_arrived)
            .count()
    }

    fn digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for &who in &self.characters {
            let game = &self.game;
            (
                game.position(who).to_array().map(f32::to_bits),
                game.state(who),
                game.get::<Path>(who).tiles(),
            )
                .hash(&mut hasher);
        }
        for path in self.game.heard::<ComputedPath>() {
            (path.entity, path.outcome, path.steps, path.ticks).hash(&mut hasher);
        }
        self.game
            .heard::<Arrived>()
            .iter()
            .for_each(|end| end.entity.hash(&mut hasher));
        hasher.finish()
    }
}

#[test]
fn nobody_walks_into_a_wall_and_everybody_with_a_route_arrives() {
    let seeds = seeds(6);
    let arrivals = (0..seeds).map(|seed| {
        println!("seed {seed}");
        let mut soak = Soak::new(seed, 40);
        soak.run(600);
        soak.calm_down();
        soak.count_arrivals()
    });
    assert!(arrivals.sum::<usize>() > 5 * seeds as usize);
}

#[test]
fn any_number_of_threads_ends_in_the_same_state() {
    expect_same_on_any_threads("soak::any_number_of_threads_ends_in_the_same_state", || {
        // Enough for searches to be spread over threads.
        let mut soak = Soak::new(1, 800);
        soak.game.app.insert_resource(SearchBudget::new(40_000));
        log::set_max_level(log::LevelFilter::Trace);
        soak.run(40);
        let arrivals = soak.game.heard::<Arrived>().len();
        format!("{} after {arrivals}", soak.digest())
    });
}
