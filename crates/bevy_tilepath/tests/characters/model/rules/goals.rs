//! Whether a place meets a goal.

use super::Model;
use super::character::Character;
use super::geometry::Cell;
use super::terrain::{Terrain, ways_round};
use crate::model::script::{Edge, Goal, Ground, Name, Thing, Trait};

/// How many tiles a fleeing character must put between itself and the danger.
pub const SAFE_DISTANCE: f32 = 4.0;

/// Which way to answer where the manual leaves room, as for a line of sight that grazes a corner.
///
/// An arrival is wrong if its place cannot `Possibly` meet the goal. `NoRoute` is wrong if a place that the character
/// can reach `Surely` does.
#[derive(Clone, Copy, PartialEq)]
pub enum Doubt {
    Possibly,
    Surely,
}

impl Model {
    pub fn meets(&self, who: &Character, place: Cell, goal: Goal, doubt: Doubt) -> bool {
        let (terrain, shape) = (&self.terrain, self.terrain.shape);
        let own: Vec<_> = place.square(who.size()).collect();
        let holds = |thing, test: &dyn Fn(&[Cell]) -> bool| {
            let is_on_map =
                |cells: &[Cell]| cells.iter().all(|cell| terrain.ground.contains_key(cell));
            let whereabouts = self.whereabouts(thing);
            match doubt {
                Doubt::Possibly => whereabouts.iter().any(|cells| test(cells)),
                Doubt::Surely => {
                    !whereabouts.is_empty()
                        && whereabouts
                            .iter()
                            .all(|cells| is_on_map(cells) && test(cells))
                }
            }
        };
        let distance = |thing: &[Cell]| nearest_pairs(terrain, &own, thing).0;
        match goal {
            Goal::Tile(spot) => place == shape.spot(spot),
            Goal::AnyOf(one, other) => place == shape.spot(one) || place == shape.spot(other),
            Goal::Rect(corner) => shape.spot(corner).square(2).any(|cell| own.contains(&cell)),
            Goal::Follow(name) => {
                // Where either is large, the manual does not say which of the places that overlap is meant.
                let is_exact = who.size() == 1 && self.size_of(name) == Some(1);
                (is_exact || doubt == Doubt::Possibly)
                    && holds(Thing::Character(name), &|thing| distance(thing) == 0.0)
            }
            Goal::Beside(thing) => holds(thing, &|thing| {
                let touches = |&cell| {
                    thing
                        .iter()
                        .any(|&other| touches(terrain, who, cell, other, doubt))
                };
                distance(thing) > 0.0 && own.iter().any(touches)
            }),
            Goal::Within(thing, least, most, in_sight) => holds(thing, &|thing| {
                let (distance, pairs) = nearest_pairs(terrain, &own, thing);
                (f32::from(least)..=f32::from(most)).contains(&distance)
                    && (!in_sight
                        || pairs
                            .iter()
                            .any(|&(from, to)| sees(terrain, from, to, doubt)))
            }),
            Goal::Flee(thing) => holds(thing, &|thing| distance(thing) >= SAFE_DISTANCE),
            Goal::Wander(_) | Goal::Slot => doubt == Doubt::Possibly,
        }
    }

    fn size_of(&self, name: Name) -> Option<i32> {
        self.characters.get(&name).map(Character::size)
    }

    /// Each set of cells that the plugin may take a thing to cover. It learns of a character's move a tick late.
    fn whereabouts(&self, thing: Thing) -> Vec<Vec<Cell>> {
        match thing {
            Thing::At(spot) => vec![vec![self.terrain.shape.spot(spot)]],
            Thing::Character(name) => {
                let Some(leader) = self.characters.get(&name) else {
                    return Vec::new();
                };
                let places = leader.places.iter().chain(&leader.former_places);
                places
                    .map(|place| place.square(leader.size()).collect())
                    .collect()
            }
        }
    }
}

/// The least distance in tiles between two sets of cells, and the pairs of cells that are so far apart.
fn nearest_pairs(terrain: &Terrain, own: &[Cell], thing: &[Cell]) -> (f32, Vec<(Cell, Cell)>) {
    let distance = |&(a, b): &(Cell, Cell)| {
        let exact = terrain.shape.centre(a).distance(terrain.shape.centre(b));
        if a.floor == b.floor {
            (exact * 1000.0).round() / 1000.0
        } else {
            f32::INFINITY
        }
    };
    let pairs = own.iter().flat_map(|&a| thing.iter().map(move |&b| (a, b)));
    let least = pairs
        .clone()
        .map(|pair| distance(&pair))
        .fold(f32::INFINITY, f32::min);
    (
        least,
        pairs.filter(|pair| distance(pair) == least).collect(),
    )
}

fn touches(terrain: &Terrain, who: &Character, cell: Cell, other: Cell, doubt: Doubt) -> bool {
    let is_open = |a, b| match terrain.edge(a, b) {
        None => true,
        Some(Edge::Wall) => false,
        Some(_) => doubt == Doubt::Possibly,
    };
    let is_way_round = |[first, _]: [(i32, i32); 2]| {
        let via = cell.plus(first);
        is_open(cell, via) && terrain.is_open(who, via) && is_open(via, other)
    };
    let leads_there = |offset: &&(i32, i32)| cell.plus(**offset) == other;
    let by_side = terrain
        .shape
        .sides()
        .iter()
        .find(leads_there)
        .is_some_and(|_| is_open(cell, other));
    let corner = terrain
        .shape
        .corners()
        .iter()
        .find(leads_there)
        .filter(|_| !who.has(Trait::FourWay));
    by_side || corner.is_some_and(|&corner| ways_round(corner).into_iter().any(is_way_round))
}

/// Samples the line between two centres. A sure answer needs a margin from all that blocks sight.
fn sees(terrain: &Terrain, from: Cell, to: Cell, doubt: Doubt) -> bool {
    const SAMPLES: u16 = 100;
    let shape = terrain.shape;
    let margin = if doubt == Doubt::Surely { 0.05 } else { -0.01 };
    let hides = |cell: &Cell| {
        let is_opaque = matches!(
            terrain.ground.get(cell),
            None | Some(Ground::Wall | Ground::Water)
        );
        ![from, to].contains(cell) && (is_opaque || terrain.crates.contains_key(cell))
    };
    let mut passed = vec![from];
    for sample in 0..=SAMPLES {
        let point = shape
            .centre(from)
            .lerp(shape.centre(to), f32::from(sample) / f32::from(SAMPLES));
        passed.extend(shape.cells_at(point, from.floor, margin));
    }
    passed.dedup();
    let is_walled = |(a, b): (&Cell, &Cell)| terrain.edge(*a, *b) == Some(Edge::Wall);
    let meets_wall = match doubt {
        Doubt::Possibly => passed.iter().zip(&passed[1..]).any(is_walled),
        Doubt::Surely => passed
            .iter()
            .any(|a| passed.iter().any(|b| is_walled((a, b)))),
    };
    !meets_wall && !passed.iter().any(hides)
}
