//! Seeded thin walls and ledges.

use std::collections::HashSet;

use tilepath::{NavEdge, NavGrid, NavPos};

use super::{Map, Scenario};
use crate::Result;

const ROOMS: usize = 20;
const ROOM_SIDE: i32 = 16;
const LEDGES: usize = 4000;
const LEDGE_LENGTH: i32 = 8;

/// Edges for a map, each with its two cells.
pub struct Edges(Vec<(NavPos, NavPos, NavEdge)>);

impl Edges {
    /// Square rooms that lie apart. Each stretch of their walls has a door, so no cell is cut off.
    pub fn rooms(scenario: &Scenario, door: &NavEdge) -> Self {
        let mut corners: Vec<NavPos> = Vec::new();
        for pos in scenario.mainland() {
            let is_apart = |other: &NavPos| {
                (pos.x - other.x).abs().max((pos.y - other.y).abs()) > ROOM_SIDE + 1
            };
            if corners.len() < ROOMS && corners.iter().all(is_apart) {
                corners.push(pos);
            }
        }
        let mut edges = Self(Vec::new());
        for corner in corners {
            let at = |x, y| NavPos::new(corner.x + x, corner.y + y);
            for line in [0, ROOM_SIDE] {
                edges.add_wall(&scenario.map, door, |along| {
                    [at(along, line - 1), at(along, line)]
                });
                edges.add_wall(&scenario.map, door, |along| {
                    [at(line - 1, along), at(line, along)]
                });
            }
        }
        edges
    }

    fn add_wall(&mut self, map: &Map, door: &NavEdge, cells: impl Fn(i32) -> [NavPos; 2]) {
        let wall: Vec<_> = (0..ROOM_SIDE).map(cells).collect();
        for stretch in wall.split(|cells| !cells.iter().all(|&pos| map.is_open(pos))) {
            for (index, &[from, to]) in stretch.iter().enumerate() {
                let is_door = index == stretch.len() / 2;
                let edge = if is_door {
                    door.clone()
                } else {
                    NavEdge::wall()
                };
                self.0.push((from, to, edge));
            }
        }
    }

    /// Short rows of ledges that start at some cells.
    pub fn ledges(map: &Map, starts: &[NavPos]) -> Self {
        let row =
            |&start: &NavPos| (0..LEDGE_LENGTH).map(move |x| NavPos::new(start.x + x, start.y));
        let mut seen = HashSet::new();
        let ledges = (starts.iter().flat_map(row))
            .map(|top| (top, NavPos::new(top.x, top.y - 1), NavEdge::one_way()))
            .filter(|&(top, foot, _)| map.is_open(top) && map.is_open(foot) && seen.insert(top));
        Self(ledges.take(LEDGES).collect())
    }

    /// The straight steps that the edges forbid.
    pub fn closed(&self) -> HashSet<(NavPos, NavPos)> {
        let ways = self.0.iter().flat_map(|&(from, to, ref edge)| {
            [
                ((from, to), edge.allows_forward()),
                ((to, from), edge.allows_backward()),
            ]
        });
        ways.filter_map(|(step, is_open)| (!is_open).then_some(step))
            .collect()
    }

    pub fn grid(&self, map: &Map) -> Result<NavGrid> {
        let mut grid = map.grid()?;
        for (from, to, edge) in &self.0 {
            grid.set_edge(*from, *to, edge.clone())?;
        }
        Ok(grid)
    }
}
