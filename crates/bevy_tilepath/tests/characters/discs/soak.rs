//! Seeded runs on random maps of every shape, with radii, footprints, speeds, links, thin walls, edits, despawns,
//! pauses, steering and a stream of orders. In the end all must come to rest where they were sent, or near it.

use bevy::ecs::entity_disabling::Disabled;
use fastrand::Rng;

use super::*;
use crate::occupants::soak::{SHAPES, any_cell, any_map};
use crate::random_walks::{any_pathfinder, pick, seeds};

struct Soak {
    game: Game,
    rng: Rng,
    crowd: Vec<Entity>,
}

impl Soak {
    fn new(seed: u64) -> Self {
        let (mut game, mut rng) = (Game::new("."), Rng::with_seed(seed));
        let mut map = any_map(&mut rng, SHAPES[seed as usize % SHAPES.len()]);
        for _ in 0..rng.u32(..20) {
            let (from, grid) = (any_cell(&mut rng), map.grid_mut());
            let edge = if rng.u8(..4) == 0 {
                NavEdge::one_way()
            } else {
                NavEdge::wall()
            };
            let sides: Vec<_> = grid
                .neighbors(from, &SearchOptions::optimal().with_diagonals(false))
                .collect();
            if let Some(to) = rng.choice(sides) {
                grid.set_edge(from, to, edge).unwrap();
            }
        }
        game.entity(game.map).insert(map);
        let mut soak = Self {
            game,
            rng,
            crowd: Vec::new(),
        };
        (0..40).for_each(|_| soak.spawn());
        soak
    }

    fn is_clear(&mut self, floor: u16, point: Vec2, radius: f32) -> bool {
        let places = self.game.places();
        places.iter().all(|other| {
            other.floor != floor || other.point.distance(point) > radius + other.radius
        })
    }

    fn spawn(&mut self) {
        let is_big = self.game.grid().shape() == GridShape::Square && self.rng.u8(..16) == 0;
        let (tile, goal) = (any_cell(&mut self.rng), any_cell(&mut self.rng));
        let radius = TILE
            * if is_big {
                0.8
            } else {
                pick(&mut self.rng, &[0.1, 0.25, 0.35, 0.35, 0.45])
            };
        let mut pathfinder = any_pathfinder(&mut self.rng).with_link_pause(0.05);
        pathfinder.options = pathfinder.options.with_size(1 + u32::from(is_big));
        let point = self.game.get::<NavMap>(self.game.map).tile_to_world(tile)
            + f32::from(is_big) * TILE / 2.0;
        if self.is_clear(tile.floor, point, radius)
            && self.game.grid().can_enter(tile, &pathfinder.options)
        {
            let speed = pick(&mut self.rng, &[80.0, 150.0, 256.0, 256.0, 400.0, 700.0]);
            let moving =
                MovingBehaviour::new(speed, speed * pick(&mut self.rng, &[4.0, 40.0, 1e4]));
            let avoidance = Avoidance::new(radius).with_priority(i32::from(self.rng.u8(..6) == 0));
            let place = Transform::from_translation(point.extend(0.0));
            let who = self.game.disc(
                tile,
                (place, avoidance, moving, pathfinder, TargetPos::tile(goal)),
            );
            self.crowd.push(who);
        }
    }

    fn disturb(&mut self) {
        let (index, tile) = (self.rng.usize(..self.crowd.len()), any_cell(&mut self.rng));
        let who = self.crowd[index];
        match self.rng.u8(..12) {
            0 if self.crowd.len() > 1 => self.game.entity(self.crowd.swap_remove(index)).despawn(),
            1 => self.spawn(),
            2 => _ = self.game.entity(who).insert(PathfindingPaused),
            3 => _ = self.game.entity(who).remove::<PathfindingPaused>(),
            4 => self
                .game
                .get_mut::<MovingBehaviour>(who)
                .arrive(centre(tile)),
            5 => self.game.get_mut::<Avoidance>(who).holds_ground ^= true,
            6 => {
                let point = self.game.get::<NavMap>(self.game.map).tile_to_world(tile);
                if self.is_clear(tile.floor, point, TILE) {
                    self.game.block(tile, self.rng.bool());
                }
            }
            7 => _ = self.game.entity(who).insert(Disabled).remove::<Disabled>(),
            8 => {
                let formation = pick(
                    &mut self.rng,
                    &[Formation::Keep, Formation::Line, Formation::Box],
                );
                let order = GroupOrder::new(self.crowd.iter().copied().skip(index).take(6), tile)
                    .with_formation(formation);
                order
                    .with_common_pace(self.rng.bool())
                    .apply(self.game.app.world_mut());
            }
            _ => self.game.order(who, tile),
        }
    }
}

#[test]
fn discs_keep_apart_and_out_of_walls_and_all_come_to_rest() {
    let (mut arrived, mut blocked) = (0, 0);
    // On the last two, one finds its place taken as it returns, and must not slide to and fro for ever.
    for seed in (0..seeds(10)).chain([129, 190]) {
        println!("seed {seed}");
        let mut soak = Soak::new(seed);
        for _ in 0..300 {
            if soak.rng.u8(..5) == 0 {
                soak.disturb();
            }
            soak.game.checked_tick();
        }
        let mut game = soak.game;
        for &who in &soak.crowd {
            game.get_mut::<Avoidance>(who).holds_ground = false;
            game.get_mut::<MovingBehaviour>(who).stop();
            game.entity(who).remove::<PathfindingPaused>();
        }
        game.run(70);
        game.come_to_rest();
        let count = |state| {
            soak.crowd
                .iter()
                .filter(|&&who| game.state(who) == state)
                .count()
        };
        (arrived, blocked) = (
            arrived + count(PathState::Arrived),
            blocked + count(PathState::Blocked),
        );
    }
    // Idle ones can fill a dead end.
    assert!(
        arrived > 100 && blocked * 50 < arrived,
        "{arrived} arrived, and {blocked} are blocked"
    );
}
