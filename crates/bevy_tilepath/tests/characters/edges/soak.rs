//! Seeded runs on every shape of grid, while edges come and go and characters are ordered, knocked and steered.

use fastrand::Rng;

use super::*;
use crate::random_walks::{SHAPES, any_pathfinder, any_tile, pick, seeds};

const SIDE: i32 = 9;

struct Soak {
    game: Game,
    rng: Rng,
    /// Each character with its target.
    crowd: Vec<(Entity, NavPos)>,
}

impl Soak {
    fn new(seed: u64, with: impl Bundle + Clone) -> Self {
        println!("seed {seed}");
        let (mut game, mut rng) = (Game::new("."), Rng::with_seed(seed));
        let mut grid = NavGrid::new(SIDE as u32, SIDE as u32).unwrap();
        grid.set_shape(pick(&mut rng, &SHAPES)).unwrap();
        let angle = if grid.shape().is_hex() { 60_f32 } else { 90.0 };
        let skew = Vec2::from_angle(angle.to_radians());
        let map = NavMap::new(grid, Vec2::ONE).with_axes(Vec2::X * TILE, skew * TILE);
        let spawn = |x| {
            let (start, goal) = (at(x, rng.i32(0..SIDE)), any_tile(&mut rng, SIDE));
            let mut pathfinder =
                any_pathfinder(&mut rng).with_min_dist(pick(&mut rng, &[0.02, 7.0]));
            pathfinder.options = pathfinder
                .options
                .with_keys([pick(&mut rng, &["brass", "iron"])]);
            let moving = MovingBehaviour::new(250.0, pick(&mut rng, &[1500.0, 1e4, 1e6]));
            let who = game.spawn((
                Transform::from_translation(map.tile_to_world(start).extend(0.0)),
                moving.with_wall_margin(pick(&mut rng, &[0.0, 0.3])),
                (pathfinder, TargetPos::tile(goal), with.clone()),
            ));
            (who, goal)
        };
        let crowd = (0..SIDE).map(spawn).collect();
        game.entity(game.map).insert(map);
        let mut soak = Self { game, rng, crowd };
        (0..soak.rng.u32(20..90)).for_each(|_| soak.edit_edge());
        soak
    }

    fn edit_edge(&mut self) {
        use TileSide::*;
        let (grid, rng) = (self.game.grid_mut(), &mut self.rng);
        let from = any_tile(rng, SIDE);
        let side = pick(rng, &[East, North, NorthEast, NorthWest]);
        let Some(to) = side
            .neighbor(grid.shape(), from)
            .filter(|&to| grid.contains(to))
        else {
            return;
        };
        match rng.u8(..12) {
            0..4 => grid.set_edge(from, to, NavEdge::wall()),
            4 => grid.set_edge(from, to, NavEdge::one_way()),
            5 => grid.set_edge(to, from, NavEdge::one_way()),
            6 => grid.set_edge(from, to, NavEdge::open().with_key("brass").with_cost(1.0)),
            _ => grid.clear_edge(from, to),
        }
        .unwrap();
    }

    fn disturb(&mut self) {
        let (index, tile) = (
            self.rng.usize(..self.crowd.len()),
            any_tile(&mut self.rng, SIDE),
        );
        let (who, action) = (self.crowd[index].0, self.rng.u8(..12));
        let point = self.game.get::<NavMap>(self.game.map).tile_to_world(tile);
        let heading = Vec2::from_angle(self.rng.f32() * 7.0);
        match action {
            0..4 => self.edit_edge(),
            4 => self.game.get_mut::<MovingBehaviour>(who).seek(point),
            5 => self.game.get_mut::<MovingBehaviour>(who).velocity = heading * 250.0,
            6 | 7 => {
                self.game.get_mut::<MovingBehaviour>(who).stop();
                self.crowd[index].1 = tile;
                self.game.order(who, tile);
            }
            _ => {}
        }
    }

    fn tick(&mut self) {
        let before: Vec<_> = self
            .crowd
            .iter()
            .map(|&(who, _)| self.game.tile(who))
            .collect();
        self.game.run(1);
        for (&(who, _), before) in self.crowd.iter().zip(before) {
            self.game.expect_legal_move(who, before);
        }
    }

    /// Returns how many have arrived in the end. The others must have no route, or be blocked.
    fn run(mut self) -> u64 {
        for _ in 0..150 {
            self.disturb();
            self.tick();
        }
        for (who, goal) in self.crowd.clone() {
            self.game.get_mut::<MovingBehaviour>(who).stop();
            self.game.order(who, goal);
        }
        let is_busy = |game: &Game, who| {
            use PathState::{Searching, Waiting, Walking};
            matches!(game.state(who), Searching | Walking | Waiting)
                || game.velocity(who) != Vec2::ZERO
        };
        let (mut still, mut ticks) = (0, 0..4000);
        while still < 20 {
            self.tick();
            let busy = self
                .crowd
                .iter()
                .find(|&&(who, _)| is_busy(&self.game, who));
            still = if busy.is_some() { 0 } else { still + 1 };
            assert!(ticks.next().is_some(), "{busy:?} never comes to rest");
        }
        let game = &self.game;
        let has_arrived = |&&(who, goal): &&(Entity, NavPos)| {
            let (here, options) = (game.tile(who), &game.get::<Pathfinder>(who).options);
            let is_occupant = game.app.world().get::<Occupant>(who).is_some();
            match game.state(who) {
                PathState::Arrived => assert!(here == goal || is_occupant),
                PathState::Blocked => {}
                _ => assert!(
                    !game.grid().find_route(here, goal, options).found(),
                    "{who}"
                ),
            }
            here == goal
        };
        self.crowd.iter().filter(has_arrived).count() as u64
    }
}

#[test]
fn nobody_crosses_a_closed_edge_and_everybody_with_a_route_arrives() {
    let arrivals: u64 = (0..seeds(12)).map(|seed| Soak::new(seed, ()).run()).sum();
    assert!(arrivals > 7 * seeds(12), "{arrivals}");
}

#[test]
fn no_occupant_crosses_a_closed_edge_and_all_come_to_rest() {
    let run = |seed| Soak::new(seed, Occupant::default()).run();
    let arrivals: u64 = (0..seeds(12)).map(run).sum();
    assert!(arrivals > 7 * seeds(12), "{arrivals}");
}
