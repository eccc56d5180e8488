//! The map, the rule for a step, and the cheapest way between places.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use bevy::prelude::Entity;

use super::character::Character;
use super::geometry::Cell;
use crate::model::script::{Edge, Ground, Shape, Trait};

pub const MUD_WEIGHT: u32 = 3;
/// Costs are whole numbers of this part of a weight, and a diagonal is rounded down.
pub const UNIT: u32 = 1000;
const DIAGONAL: u32 = 1414;

#[derive(Clone, Default)]
pub struct Terrain {
    pub shape: Shape,
    pub ground: BTreeMap<Cell, Ground>,
    /// Each edge is listed once. A one-way edge leads from the first cell to the second.
    pub edges: BTreeMap<(Cell, Cell), Edge>,
    pub portals: Vec<Portal>,
    /// Whether a portal may ever have brought a far place within a small weight.
    pub has_had_portals: bool,
    pub crates: BTreeMap<Cell, Entity>,
    /// The tick on which each cell was last edited. A character may leave a wall through cells of the same tick.
    pub edited: BTreeMap<Cell, u32>,
}

#[derive(Clone)]
pub struct Portal {
    pub name: String,
    pub ends: [Cell; 2],
    pub is_one_way: bool,
    pub is_enabled: bool,
}

impl Terrain {
    pub fn edge(&self, one: Cell, other: Cell) -> Option<Edge> {
        self.edges
            .get(&(one, other))
            .or(self.edges.get(&(other, one)))
            .copied()
    }

    pub fn is_open(&self, who: &Character, cell: Cell) -> bool {
        let is_passable = match self.ground.get(&cell) {
            None | Some(Ground::Wall) => false,
            Some(Ground::Water) => who.has(Trait::Swims),
            Some(_) => true,
        };
        is_passable && !self.crates.contains_key(&cell)
    }

    fn is_shut(&self, who: &Character, one: Cell, other: Cell) -> bool {
        match self.edge(one, other) {
            Some(Edge::Wall) => true,
            Some(Edge::Locked) => !who.has(Trait::HasKey),
            _ => false,
        }
    }

    /// Whether every cell of the footprint is open, and no wall runs between two of them.
    pub fn can_stand(&self, who: &Character, place: Cell) -> bool {
        let inner = [
            ((0, 0), (1, 0)),
            ((0, 0), (0, 1)),
            ((1, 0), (1, 1)),
            ((0, 1), (1, 1)),
        ];
        let is_split = || {
            inner
                .iter()
                .any(|&(a, b)| self.is_shut(who, place.plus(a), place.plus(b)))
        };
        place.square(who.size()).all(|cell| self.is_open(who, cell))
            && (who.size() == 1 || !is_split())
    }

    /// Whether the edges let every cell of the footprint move across one side.
    pub fn can_cross(&self, who: &Character, from: Cell, side: (i32, i32)) -> bool {
        from.square(who.size()).all(|cell| {
            let next = cell.plus(side);
            !self.is_shut(who, cell, next) && self.edges.get(&(next, cell)) != Some(&Edge::OneWay)
        })
    }

    pub fn can_step(&self, who: &Character, from: Cell, side: (i32, i32)) -> bool {
        self.can_stand(who, from.plus(side)) && self.can_cross(who, from, side)
    }

    /// A diagonal is legal only if both ways round it are.
    pub fn can_step_diagonally(&self, who: &Character, from: Cell, corner: (i32, i32)) -> bool {
        ways_round(corner).into_iter().all(|[first, second]| {
            self.can_step(who, from, first) && self.can_step(who, from.plus(first), second)
        })
    }

    /// Whether a character that has been built over may take a step on its way out.
    pub fn can_escape(&self, who: &Character, from: Cell, side: (i32, i32)) -> bool {
        let under = from
            .square(who.size())
            .filter(|&cell| !self.is_open(who, cell));
        let is_of_same_wall = |cell| {
            under
                .clone()
                .any(|own| self.edited.get(&own) == self.edited.get(&cell))
        };
        let mut ahead = from.plus(side).square(who.size());
        // A large footprint may have a thin wall running through it, which it cannot leave without crossing.
        !self.can_stand(who, from)
            && (who.size() > 1 || self.can_cross(who, from, side))
            && ahead.all(|cell| self.is_open(who, cell) || is_of_same_wall(cell))
    }

    /// Whether a move to another place newly covers a door or a trap.
    pub fn enters_door(&self, who: &Character, from: Cell, to: Cell) -> bool {
        let mut new = to
            .square(who.size())
            .filter(|&cell| !from.covers(who.size(), cell));
        new.any(|cell| matches!(self.ground.get(&cell), Some(Ground::Door | Ground::Trap)))
    }

    /// Whether the front of a footprint passes a door in a thin wall as it moves across one side.
    pub fn crosses_door(&self, who: &Character, from: Cell, side: (i32, i32)) -> bool {
        let mut front = from
            .square(who.size())
            .filter(|cell| !from.covers(who.size(), cell.plus(side)));
        front.any(|cell| {
            matches!(
                self.edge(cell, cell.plus(side)),
                Some(Edge::Door | Edge::Locked)
            )
        })
    }

    /// The far ends of the portals that lead from a place.
    pub fn far_ends(&self, from: Cell) -> impl Iterator<Item = Cell> {
        self.portals
            .iter()
            .filter(|portal| portal.is_enabled)
            .filter_map(move |portal| match portal.ends {
                [near, far] if near == from => Some(far),
                [far, near] if near == from && !portal.is_one_way => Some(far),
                _ => None,
            })
    }

    /// The highest weight under a footprint.
    pub fn weight(&self, who: &Character, place: Cell) -> u32 {
        let weight = |cell| match self.ground.get(&cell) {
            Some(Ground::Mud) => MUD_WEIGHT,
            Some(Ground::Door) => 4,
            _ => 1,
        };
        place.square(who.size()).map(weight).max().unwrap()
    }

    /// The least cost of a way to a place that `is_end` accepts, through places that `is_free` accepts.
    ///
    /// It counts steps unless `by_weight` is set. It leaves out the costs of edges, so it never overstates a cost.
    pub fn least_cost(
        &self,
        who: &Character,
        from: Cell,
        by_weight: bool,
        is_free: impl Fn(Cell) -> bool,
        is_end: impl Fn(Cell) -> bool,
    ) -> Option<u32> {
        let (mut queue, mut done) = (BinaryHeap::from([Reverse((0, from))]), BTreeSet::new());
        while let Some(Reverse((cost, place))) = queue.pop() {
            if !done.insert(place) {
                continue;
            }
            if is_end(place) {
                return Some(cost);
            }
            let step = |offset, factor| {
                let to = place.plus(offset);
                (
                    to,
                    if by_weight {
                        self.weight(who, to) * factor
                    } else {
                        UNIT
                    },
                )
            };
            let sides = self
                .shape
                .sides()
                .iter()
                .filter(|&&side| self.can_step(who, place, side));
            let corners = self.shape.corners().iter().filter(|&&corner| {
                let is_clear = ways_round(corner)
                    .iter()
                    .all(|way| is_free(place.plus(way[0])));
                is_clear && self.can_step_diagonally(who, place, corner)
            });
            let links = self.far_ends(place).filter(|&far| self.can_stand(who, far));
            let steps = (sides.map(|&side| step(side, UNIT)))
                .chain(corners.map(|&corner| step(corner, DIAGONAL)))
                .chain(links.map(|far| (far, UNIT)));
            queue.extend(
                steps
                    .filter(|&(to, _)| is_free(to))
                    .map(|(to, more)| Reverse((cost + more, to))),
            );
        }
        None
    }
}

/// The two pairs of straight steps that make up a diagonal.
pub fn ways_round((q, r): (i32, i32)) -> [[(i32, i32); 2]; 2] {
    [[(q, 0), (0, r)], [(0, r), (q, 0)]]
}
