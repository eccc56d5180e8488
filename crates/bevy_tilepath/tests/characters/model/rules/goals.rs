//! Whether a place meets a goal.

use super::Model;
use super::character::Character;
use super::geometry::Cell;
use super::terrain::{Terrain, ways_round};
use crate::game::{HZ, TILE};
use crate::model::script::{Body, Edge, Goal, Ground, Name, Thing, Trait};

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
        if doubt == Doubt::Possibly && self.is_met_by_true_distance(who, goal) {
            return true;
        }
        match goal {
            Goal::Tile(spot) | Goal::Queue(spot) => place == shape.spot(spot),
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
            Goal::Behind(name, tiles) => {
                doubt == Doubt::Possibly
                    && holds(Thing::Character(name), &|thing| {
                        distance(thing) <= 1.5 * f32::from(tiles)
                    })
            }
            Goal::WanderRound(_, home) => {
                let is_near = distance(&[shape.spot(home)]) <= 5.0;
                doubt == Doubt::Possibly && (is_near || terrain.has_had_portals)
            }
            Goal::Wander(_) | Goal::Slot => doubt == Doubt::Possibly,
        }
    }

    /// Whether a disc is beside another body or in range of a character, give or take what both walk in a tick or two.
    fn is_met_by_true_distance(&self, who: &Character, goal: Goal) -> bool {
        let other = goal.leader().and_then(|name| self.characters.get(&name));
        let Some(other) = other.filter(|other| {
            matches!(who.body, Body::Disc(_)) && other.places[0].floor == who.places[0].floor
        }) else {
            return false;
        };
        let (shape, offset) = (self.terrain.shape, who.point - other.point);
        let slack = 2.0 * (who.top_speed() + other.top_speed()) / HZ + 0.25 * TILE;
        // Discs see a large occupant as wider than the model's least distance does.
        let touches = offset.length()
            <= who.radius() + other.radius() + slack + 0.15 * TILE * (other.size() - 1) as f32;
        let (tiles, give) = (
            shape.in_tiles(offset, 1).length(),
            shape.most_tiles(slack) + (who.size() + other.size() - 2) as f32 / 2.0,
        );
        match goal {
            Goal::Beside(_) => touches,
            Goal::Within(_, least, most, _) => {
                (f32::from(least) - give..=f32::from(most) + give).contains(&tiles)
            }
            _ => false,
        }
    }

    /// Whether a place is too near to a danger for one that flees it to pass.
    pub fn is_dangerous(&self, who: &Character, place: Cell, goal: Goal) -> bool {
        let own: Vec<_> = place.square(who.size()).collect();
        // A diagonal step needs the cells beside it too.
        matches!(goal, Goal::Flee(thing) if self.whereabouts(thing).iter().any(|cells| nearest_pairs(&self.terrain, &own, cells).0 < 2.3))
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
