//! Seeded runs in which slow searches, links, sizes, carriers, pauses, pushes and edits all meet.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use crate::game::*;
use crate::random_walks::{SHAPES, any_pathfinder, any_tile, pick, seeds};

const SIDE: i32 = 12;

struct Tangle {
    game: Game,
    rng: Rng,
    /// Each character with its target.
    cast: Vec<(Entity, NavPos)>,
}

fn any_cell(rng: &mut Rng) -> NavPos {
    any_tile(rng, SIDE).on_floor(rng.u16(..2))
}

fn two_floors(rng: &mut Rng) -> NavGrid {
    let mut grid = NavGrid::new(SIDE as u32, SIDE as u32).unwrap();
    grid.add_floor("First", SIDE as u32, SIDE as u32).unwrap();
    grid.set_shape(pick(rng, &SHAPES)).unwrap();
    for index in 0..SIDE * SIDE {
        let cell = at(index % SIDE, index / SIDE).on_floor(1);
        grid.set_tile(cell, 0, Some('.')).unwrap();
    }
    for (name, x) in [("a", 1), ("b", 5), ("c", 9)] {
        let stops = [at(x, rng.i32(0..SIDE)), at(x, rng.i32(0..SIDE)).on_floor(1)];
        grid.add_link(Link::new(name, LinkKind::Portal, stops))
            .unwrap();
    }
    for _ in 0..30 {
        grid.set_blocked(any_cell(rng), true).unwrap();
        grid.set_key(any_cell(rng), "brass").unwrap();
    }
    grid
}

impl Tangle {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut game = Game::on(two_floors(&mut rng));
        let is_square = game.grid().shape() == GridShape::Square;
        let spawn = |index| {
            let rng = &mut rng;
            let mut pathfinder = any_pathfinder(rng)
                .with_steps_per_tick(pick(rng, &[2, 10, 1000]))
                .with_link_pause(0.1);
            pathfinder.options = (pathfinder.options)
                .with_size(if is_square && index % 4 == 0 { 2 } else { 1 })
                .with_nearest(rng.u8(..4) == 0);
            let moving = MovingBehaviour::new(300.0, pick(rng, &[900.0, 1e5]));
            let goal = any_cell(rng);
            let who = game.spawn((pathfinder, moving, TargetPos::tile(goal)));
            if index % 5 == 0 {
                game.entity(who).insert(NavObstacle::default());
            }
            (who, goal)
        };
        let cast = (0..12).map(spawn).collect();
        Self { game, rng, cast }
    }

    fn meddle(&mut self) {
        let Self { game, rng, cast } = self;
        let (index, cell) = (rng.usize(..cast.len()), any_cell(rng));
        let (who, goal) = &mut cast[index];
        let point = game.get::<NavMap>(game.map).tile_to_world(cell);
        match rng.u8(..12) {
            0 => _ = game.entity(*who).insert(PathfindingPaused),
            1 => _ = game.entity(*who).insert(Disabled),
            2..6 => _ = game.entity(*who).remove::<(PathfindingPaused, Disabled)>(),
            6 => {
                game.put(*who, point);
                game.entity(*who).insert(NavFloor(cell.floor));
            }
            7 | 8 => game.block(cell, rng.u8(..3) == 0),
            9 => {
                let link = pick(rng, &["a", "b", "c"]);
                game.grid_mut().set_link_enabled(link, rng.bool()).unwrap();
            }
            _ => {
                *goal = cell;
                game.order(*who, cell);
            }
        }
    }

    /// The bottom left of its footprint, worked out from its position.
    fn tile(&self, who: Entity) -> Option<NavPos> {
        let game = &self.game;
        let size = game.get::<Pathfinder>(who).options.size() as f32;
        let corner = game.position(who) - (size - 1.0) * TILE / 2.0;
        let map = game.get::<NavMap>(game.map);
        map.world_to_tile(corner, game.get::<NavFloor>(who).0)
    }

    fn tick(&mut self) {
        let before: Vec<_> = self.cast.iter().map(|&(who, _)| self.tile(who)).collect();
        self.game.forget::<Arrived>();
        self.game.run(1);
        let world = self.game.app.world();
        let is_carrier = |who| world.get::<NavObstacle>(who).is_some();
        let places = || self.cast.iter().zip(before.iter().copied());
        for (&(who, goal), before) in places() {
            let (tile, options) = (self.tile(who), &self.game.get::<Pathfinder>(who).options);
            let grid = self.game.grid();
            // A carrier stands in its own obstacle, and a character may walk out of what has been built on it.
            let side = options.size() as i32;
            let cells = |corner: NavPos| {
                (0..side * side).map(move |index| {
                    at(corner.x + index % side, corner.y + index / side).on_floor(corner.floor)
                })
            };
            let own = before
                .filter(|_| is_carrier(who))
                .into_iter()
                .flat_map(cells);
            let options = options.clone().with_allowed_cells(own);
            let is_open = |tile| grid.can_enter(tile, &options);
            let is_near = |(a, b): (NavPos, NavPos)| {
                a.floor == b.floor && a.x.abs_diff(b.x) < 2 && a.y.abs_diff(b.y) < 2
            };
            let covers = |(&(other, _), place): (&(Entity, NavPos), Option<NavPos>)| {
                other != who && is_carrier(other) && place.zip(before).is_some_and(is_near)
            };
            let is_built_over =
                !before.is_some_and(is_open) || is_carrier(who) && places().any(covers);
            assert!(
                tile == before || tile.is_some_and(is_open) || is_built_over,
                "{who}: {before:?} to {tile:?}"
            );
            let status = *self.game.get::<PathStatus>(who);
            assert!(status.state() != PathState::Searching || status.is_searching());
            let arrivals = self.game.heard::<Arrived>().iter();
            for arrived in arrivals.filter(|arrived| arrived.entity == who) {
                assert_eq!(status.state(), PathState::Arrived);
                assert_eq!(Some(arrived.tile), tile);
                assert!(arrived.outcome == RouteOutcome::Partial || arrived.tile == goal);
            }
        }
    }

    fn is_calm(&self) -> bool {
        self.cast.iter().all(|&(who, _)| {
            let status = self.game.get::<PathStatus>(who);
            let is_over = matches!(status.state(), PathState::Arrived | PathState::NoRoute(_));
            is_over && !status.is_searching() && self.game.velocity(who) == Vec2::ZERO
        })
    }

    fn settle(&mut self) {
        for &(who, _) in &self.cast {
            self.game
                .entity(who)
                .remove::<(PathfindingPaused, Disabled)>();
        }
        let mut calm = 0;
        for _ in 0..3000 {
            self.tick();
            calm = if self.is_calm() { calm + 1 } else { 0 };
            if calm == 5 {
                return;
            }
        }
        let status = |&(who, _): &(Entity, _)| {
            (
                self.game.get::<PathStatus>(who),
                self.game.get::<CurrentTile>(who),
            )
        };
        panic!("{:?}", self.cast.iter().map(status).collect::<Vec<_>>());
    }

    fn expect_nobody_waits_with_a_route(&self) {
        let game = &self.game;
        for &(who, goal) in &self.cast {
            if let PathState::NoRoute(_) = game.state(who)
                && let Some(here) = game.get::<CurrentTile>(who).get()
            {
                let options = &game.get::<Pathfinder>(who).options;
                let route = game.grid().find_route(here, goal, options);
                assert!(!route.found(), "{who} has a route from {here} to {goal}");
            }
        }
    }
}

#[test]
fn all_come_to_rest_and_none_that_has_a_route_waits() {
    for seed in 0..seeds(20) {
        println!("seed {seed}");
        let mut tangle = Tangle::new(seed);
        for _ in 0..3 {
            for _ in 0..80 {
                (0..2).for_each(|_| tangle.meddle());
                tangle.tick();
            }
            tangle.settle();
            tangle.expect_nobody_waits_with_a_route();
        }
    }
}
