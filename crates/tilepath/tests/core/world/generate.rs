//! Random maps and random walkers.

use fastrand::Rng;
use tilepath::{CornerCutting, GridShape};

use super::World;
use crate::harness::{one_in, pick};
use crate::reference::Rules;

pub const SHAPES: &[GridShape] = &[
    GridShape::Square,
    GridShape::Staggered,
    GridShape::HexRows,
    GridShape::HexOddRows,
    GridShape::HexEvenRows,
    GridShape::HexColumns,
    GridShape::HexOddColumns,
    GridShape::HexEvenColumns,
];

impl World {
    /// A few small floors of any shape, crowded with every feature.
    pub fn building(rng: &mut Rng) -> Self {
        let shape = if one_in(rng, 3) {
            GridShape::Square
        } else {
            pick(rng, SHAPES)
        };
        let sizes: Vec<_> = (0..rng.u32(1..=4))
            .map(|_| (rng.i32(1..22), rng.i32(1..20)))
            .collect();
        Self::building_of(rng, shape, &sizes)
    }

    pub(super) fn building_of(rng: &mut Rng, shape: GridShape, sizes: &[(i32, i32)]) -> Self {
        let mut world = Self::open(shape, sizes);
        let area = world.model.cell_data.len();
        // Without cheap ground the estimates are sharp, and a mistake in them shows.
        let cheap = rng.bool();
        let symbols = if cheap {
            "###fw,~=-XAaBDKErt"
        } else {
            "###fw,~XAaBDKErt"
        };
        world.scatter(rng, area / 14, 4, symbols);
        let walls = rng.usize(..=area / 4);
        world.scatter(rng, walls, 1, "#");
        for _ in 0..if cheap { area / 20 } else { 0 } {
            let pos = world.any_cell(rng);
            world.edit(rng, pos);
        }
        if rng.bool() {
            let singles = area / pick(rng, &[3, 10, 50]);
            world.scatter_edges(rng, singles);
        }
        let portals = pick(rng, &[0, 0, 1, 3, 3, 20, 90]);
        world.connect(rng, portals);
        world
    }

    /// Floors of mostly even ground, where `optimal()` jumps.
    pub fn mostly_uniform(rng: &mut Rng, widest: i32) -> Self {
        let shape = Self::likely_shape(rng);
        let size = |rng: &mut Rng| {
            let (long, short) = (rng.i32(widest / 2..=widest), rng.i32(12..40));
            if rng.bool() {
                (long, short)
            } else {
                (short, long)
            }
        };
        let sizes: Vec<_> = (0..pick(rng, &[1, 1, 2])).map(|_| size(rng)).collect();
        let mut world = Self::open(shape, &sizes);
        let area = world.model.cell_data.len();
        let (specks, blocks) = (
            area / pick(rng, &[4, 10, 50, 2000]),
            area / pick(rng, &[100, 2000]),
        );
        world.scatter(rng, specks, 1, "#");
        world.scatter(rng, blocks, 9, "##A");
        for _ in 0..rng.u32(..4) {
            let (at, wall) = (world.any_cell(rng), pick(rng, &[(1, 60), (60, 1)]));
            world.paint(at, wall, 0, '#');
        }
        let symbols = pick(rng, &["#", "~,DKt", "~,=DKX"]);
        world.scatter(rng, area / 400 + 1, 4, symbols);
        if rng.bool() {
            let singles = area / pick(rng, &[10, 100, 1000]);
            world.scatter_edges(rng, singles);
        }
        if sizes.len() > 1 || rng.bool() {
            let portals = rng.usize(..4);
            world.connect(rng, portals);
        }
        world
    }

    /// Any shape, but square more often than not.
    pub fn likely_shape(rng: &mut Rng) -> GridShape {
        if rng.bool() {
            pick(rng, SHAPES)
        } else {
            GridShape::Square
        }
    }

    /// Either sort of map, small enough for the reference to search many times.
    pub fn any(rng: &mut Rng) -> Self {
        let mut world = if one_in(rng, 3) {
            Self::mostly_uniform(rng, 36)
        } else {
            Self::building(rng)
        };
        for _ in 0..pick(rng, &[0, 0, 0, 3]) {
            let pos = world.any_cell(rng);
            world.edit_chunk(rng, pos);
        }
        world.is_dug = one_in(rng, 3);
        world
    }

    fn scatter(&mut self, rng: &mut Rng, patches: usize, widest: i32, symbols: &str) {
        for _ in 0..patches {
            let symbol = char::from(pick(rng, symbols.as_bytes()));
            let layer = if "DErt".contains(symbol) {
                2
            } else {
                rng.usize(..2)
            };
            let (corner, size) = (
                self.any_cell(rng),
                (rng.i32(1..=widest), rng.i32(1..=widest)),
            );
            self.paint(corner, size, layer, symbol);
        }
    }

    /// A walker that goes by the map's own weights and collisions.
    pub fn plain_rules(rng: &mut Rng) -> Rules {
        Rules {
            four_way: one_in(rng, 3),
            accessible_only: one_in(rng, 4),
            no_outside: one_in(rng, 4),
            prefer_elevator: one_in(rng, 3),
            max_floor_changes: one_in(rng, 3).then(|| pick(rng, &[0, 1, 1, 2, 3, u32::MAX])),
            nearest: one_in(rng, 3),
            within: pick(rng, &[0, 0, 0, 0, 1, 2, 3]),
            keys: ["red", "blue"].into_iter().filter(|_| rng.bool()).collect(),
            ..Rules::default()
        }
    }

    /// Gives a walker some of the rules of turn-based games.
    pub fn add_tactics(&self, rng: &mut Rng, rules: &mut Rules) {
        let cells = |rng: &mut Rng| -> Vec<_> {
            let count = self.model.cell_data.len() / pick(rng, &[6, 30, 200]) + 1;
            (0..if one_in(rng, 3) { count.min(150) } else { 0 })
                .map(|_| self.any_cell(rng))
                .collect()
        };
        rules.diagonal_cost = rng.bool().then(|| pick(rng, &[1.0, 1.0, 1.5, 2.0]));
        rules.corners = pick(
            rng,
            &[
                CornerCutting::Never,
                CornerCutting::Never,
                CornerCutting::PastOneWall,
                CornerCutting::Always,
            ],
        );
        (rules.zones, rules.pass_through) = (cells(rng), cells(rng));
        // Even if all fall on one cell, their sum is within the limit of 10,000.
        rules.extra_costs = cells(rng)
            .into_iter()
            .map(|cell| (cell, pick(rng, &[0.0, 0.25, 3.0, 60.0])))
            .collect();
        rules.fewest_turns = one_in(rng, 5);
    }

    /// Any walker at all.
    pub fn rules(&self, rng: &mut Rng) -> Rules {
        let mut rules = Self::plain_rules(rng);
        if one_in(rng, 3) {
            self.add_tactics(rng, &mut rules);
        }
        if rng.bool() {
            return rules;
        }
        let mut some = |odds, kinds: &[&'static str]| {
            kinds
                .iter()
                .copied()
                .filter(|_| one_in(rng, odds))
                .collect::<Vec<_>>()
        };
        rules.forbidden = some(8, &["door", "swamp", "tree", "stairs"]);
        rules.allowed = some(8, &["wall", "water", "stone", "fence"]);
        let weighed = some(8, &["floor", "swamp", "water", "door", "lava"]);
        rules.weights = weighed
            .into_iter()
            .map(|kind| (kind, pick(rng, &[0.05, 1.0, 6.5])))
            .collect();
        if one_in(rng, 8) {
            rules.only = vec!["floor", "water", "lift"];
        }
        if self.model.shape == GridShape::Square {
            rules.extra_size = pick(rng, &[0, 0, 1, 1, 2]);
        }
        rules.own_obstacle = rng
            .choice(&self.model.obstacles)
            .map(|(id, _)| *id)
            .filter(|_| rng.bool());
        rules.breakable = one_in(rng, 8).then_some("wall");
        if one_in(rng, 8) {
            rules.blocked_cells = (0..rng.u32(1..12)).map(|_| self.any_cell(rng)).collect();
        }
        rules
    }
}
