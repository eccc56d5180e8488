//! Seeded runs on random maps of every shape, with sizes, speeds, links, edits, despawns, pauses, steering,
//! saves and a stream of orders.

use bevy::ecs::entity_disabling::Disabled;
use fastrand::Rng;

use super::*;
use crate::random_walks::{any_pathfinder, pick, seeds};

pub const SIDE: i32 = 11;
pub const SHAPES: [GridShape; 10] = {
    use GridShape::*;
    [
        Square,
        Staggered,
        HexRows,
        Square,
        HexOddRows,
        HexEvenRows,
        Square,
        HexColumns,
        HexOddColumns,
        HexEvenColumns,
    ]
};

struct Soak {
    game: Game,
    rng: Rng,
    /// Each character with its target.
    crowd: Vec<(Entity, NavPos)>,
}

/// Where a character is: its floor, its centre in tiles, and the side of its footprint.
type Place = (u16, Vec2, u32);

pub fn any_cell(rng: &mut Rng) -> NavPos {
    at(rng.i32(0..SIDE), rng.i32(0..SIDE)).on_floor(rng.u16(..2))
}

pub fn any_map(rng: &mut Rng, shape: GridShape) -> NavMap {
    let mut grid = NavGrid::new(SIDE as u32, SIDE as u32).unwrap();
    grid.add_floor("First", SIDE as u32, SIDE as u32).unwrap();
    grid.set_shape(shape).unwrap();
    for index in 0..SIDE * SIDE {
        grid.set_tile(at(index % SIDE, index / SIDE).on_floor(1), 0, Some('.'))
            .unwrap();
    }
    for (name, x) in [("a", 1), ("b", 5), ("c", 8)] {
        let stops = [0, 1].map(|floor| at(x, rng.i32(0..SIDE - 1)).on_floor(floor));
        grid.add_link(Link::new(name, LinkKind::Portal, stops))
            .unwrap();
    }
    for _ in 0..rng.u32(10..40) {
        grid.set_blocked(any_cell(rng), true).unwrap();
        grid.set_weight(any_cell(rng), 3.0).unwrap();
    }
    // Neighbours' centres are one tile apart on every shape.
    let skew = if shape.is_hex() {
        Vec2::from_angle(60_f32.to_radians())
    } else {
        Vec2::Y
    };
    NavMap::new(grid, Vec2::ONE).with_axes(Vec2::X * TILE, skew * TILE)
}

impl Soak {
    fn new(seed: u64) -> Self {
        let (mut game, mut rng) = (Game::new("."), Rng::with_seed(seed));
        let map = any_map(&mut rng, SHAPES[seed as usize % SHAPES.len()]);
        game.entity(game.map).insert(map);
        let mut soak = Self {
            game,
            rng,
            crowd: Vec::new(),
        };
        (0..24).for_each(|_| soak.spawn());
        soak
    }

    fn map(&self) -> &NavMap {
        self.game.get(self.game.map)
    }

    fn place(&self, who: Entity) -> Place {
        let size = self.game.get::<Pathfinder>(who).options.size();
        (
            self.game.get::<NavFloor>(who).0,
            self.game.position(who) / TILE,
            size,
        )
    }

    /// The bottom left of its footprint, worked out from its position.
    fn tile(&self, who: Entity) -> NavPos {
        let (floor, point, size) = self.place(who);
        let corner = (point - (size - 1) as f32 / 2.0) * TILE;
        self.map()
            .world_to_tile(corner, floor)
            .expect("it is on the map")
    }

    fn any_speed(&mut self) -> MovingBehaviour {
        let speed = pick(&mut self.rng, &[150.0, 256.0, 400.0, 3000.0]);
        MovingBehaviour::new(speed, speed * pick(&mut self.rng, &[8.0, 40.0, 1e4]))
    }

    /// Adds a character, if the place that it draws is well clear of the others.
    fn spawn(&mut self) {
        let is_big = self.map().grid().shape() == GridShape::Square && self.rng.u8(..8) == 0;
        let (size, tile, goal) = (
            1 + u32::from(is_big),
            any_cell(&mut self.rng),
            any_cell(&mut self.rng),
        );
        let mut pathfinder = any_pathfinder(&mut self.rng).with_link_pause(0.05);
        pathfinder.options = pathfinder.options.with_size(size);
        let point = self.map().tile_to_world(tile) + (size - 1) as f32 * TILE / 2.0;
        let is_clear = self.crowd.iter().all(|&(who, _)| {
            let (floor, other, own) = self.place(who);
            floor != tile.floor
                || (other - point / TILE).abs().max_element() > (size + own) as f32 / 2.0 + 0.5
        });
        if is_clear && self.map().grid().can_enter(tile, &pathfinder.options) {
            let occupant = Occupant::default().with_priority(self.rng.i32(0..2));
            let place = (
                Transform::from_translation(point.extend(0.0)),
                NavFloor(tile.floor),
            );
            let speed = self.any_speed();
            let who = self
                .game
                .spawn((place, occupant, pathfinder, speed, TargetPos::tile(goal)));
            self.crowd.push((who, goal));
        }
    }

    fn disturb(&mut self) {
        let (index, cell) = (self.rng.usize(..self.crowd.len()), any_cell(&mut self.rng));
        let (who, point) = (self.crowd[index].0, self.map().tile_to_world(cell));
        match self.rng.u8(..40) {
            0 | 1 => _ = self.game.entity(who).insert(PathfindingPaused),
            2..8 => _ = self.game.entity(who).remove::<PathfindingPaused>(),
            8..11 => self.game.block(cell, self.rng.u8(..3) == 0),
            11 => {
                let link = pick(&mut self.rng, &["a", "b", "c"]);
                self.game
                    .grid_mut()
                    .set_link_enabled(link, self.rng.u8(..3) > 0)
                    .unwrap();
            }
            12 if self.crowd.len() > 8 => {
                self.game.entity(self.crowd.swap_remove(index).0).despawn()
            }
            13 | 14 => self.spawn(),
            15 => self.game.get_mut::<MovingBehaviour>(who).arrive(point),
            16 => self.game.get_mut::<MovingBehaviour>(who).max_speed = self.any_speed().max_speed,
            17 => self.game.get_mut::<Occupant>(who).holds_ground = self.rng.u8(..4) == 0,
            18 => self.game.get_mut::<Path>(who).replan(),
            19 if self.rng.u8(..4) == 0 => self.rebuild(),
            20..26 => {
                self.crowd[index].1 = cell;
                self.game.order(who, cell);
            }
            _ => {}
        }
    }

    /// Makes the plugin build its crowd again from the components alone, as after a load.
    fn rebuild(&mut self) {
        for &(who, _) in &self.crowd {
            self.game.entity(who).insert(Disabled).remove::<Disabled>();
        }
        #[cfg(feature = "serde")]
        {
            let entities: Vec<_> = self.crowd.iter().map(|&(who, _)| who).collect();
            let text = crate::saving::save(&self.game, &entities);
            crate::saving::load_in_place(&mut self.game, &text, &entities);
        }
    }

    fn tick(&mut self) {
        let before: Vec<_> = self.crowd.iter().map(|&(who, _)| self.tile(who)).collect();
        self.game.run(1);
        let places: Vec<_> = self.crowd.iter().map(|&(who, _)| self.place(who)).collect();
        for (index, (&(who, _), before)) in self.crowd.iter().zip(before).enumerate() {
            let (tile, options) = (self.tile(who), &self.game.get::<Pathfinder>(who).options);
            assert!(
                tile == before || self.map().grid().can_enter(tile, options),
                "{who}: {before} to {tile}"
            );
            let (floor, point, size) = places[index];
            for (other, &(own_floor, own_point, own_size)) in
                self.crowd.iter().zip(&places).skip(index + 1)
            {
                // The gap between the nearest centres of the cells under the two.
                let gap = ((point - own_point).abs() - (size + own_size - 2) as f32 / 2.0)
                    .max(Vec2::ZERO);
                assert!(
                    floor != own_floor || gap.length() >= 0.7,
                    "{who} at {point}, {} at {own_point}",
                    other.0
                );
            }
        }
    }

    /// Lets all go on with nothing in their way but each other, until they are at rest.
    fn calm_down(&mut self) {
        for (who, goal) in self.crowd.clone() {
            self.game.entity(who).remove::<PathfindingPaused>();
            self.game.get_mut::<Occupant>(who).holds_ground = false;
            self.game.get_mut::<MovingBehaviour>(who).stop();
            self.game.order(who, goal);
        }
        let mut still = 0;
        for _ in 0..4000 {
            self.tick();
            let is_at_rest = |&(who, _): &(Entity, _)| {
                let is_over = matches!(
                    self.game.state(who),
                    PathState::Arrived | PathState::NoRoute(_) | PathState::Blocked
                );
                is_over && self.game.velocity(who) == Vec2::ZERO
            };
            still = if self.crowd.iter().all(is_at_rest) {
                still + 1
            } else {
                0
            };
            if still == 30 {
                return;
            }
        }
        let show = |&(who, goal): &(Entity, NavPos)| {
            format!(
                "{who} {:?} {:?} to {goal}",
                self.place(who),
                self.game.state(who)
            )
        };
        panic!("{:#?}", self.crowd.iter().map(show).collect::<Vec<_>>());
    }

    /// Checks that each has a reason for where it rests, and returns how many have arrived and how many are blocked.
    fn count_ends(&self) -> [usize; 2] {
        let mut ends = [0; 2];
        for &(who, goal) in &self.crowd {
            let (here, options) = (self.tile(who), &self.game.get::<Pathfinder>(who).options);
            match self.game.state(who) {
                PathState::Arrived => ends[0] += 1,
                PathState::Blocked => {
                    let mut blocks = self.game.heard::<PathBlocked>().iter();
                    assert!(blocks.any(|block| block.entity == who && block.blocker != who));
                    ends[1] += 1;
                }
                _ => assert!(
                    !self.map().grid().find_route(here, goal, options).found(),
                    "{who}: {here} to {goal}"
                ),
            }
        }
        ends
    }
}

#[test]
fn nobody_overlaps_or_enters_a_wall_and_all_come_to_rest() {
    let (mut arrived, mut blocked) = (0, 0);
    for seed in 0..seeds(20) {
        println!("seed {seed}");
        let mut soak = Soak::new(seed);
        for _ in 0..250 {
            soak.disturb();
            soak.tick();
        }
        soak.calm_down();
        let ends = soak.count_ends();
        (arrived, blocked) = (arrived + ends[0], blocked + ends[1]);
    }
    // Whether a block is right is checked against a search of joint moves in the core's tests.
    assert!(
        arrived > 30 * blocked.max(1),
        "{arrived} arrived, {blocked} blocked"
    );
}
