//! Edges, set on both copies of a map.

use fastrand::Rng;
use tilepath::NavPos;

use super::World;
use crate::harness::{one_in, pick};
use crate::reference::{EdgeDef, neighbours};

/// The tiles of the palette that have sides.
const SIDED: &[char] = &['|', 'v', 'g'];

fn any_edge(rng: &mut Rng) -> EdgeDef {
    if rng.bool() {
        return EdgeDef::WALL;
    }
    let ways = [EdgeDef::OPEN, EdgeDef::ONE_WAY, EdgeDef::ONE_WAY.reversed()];
    EdgeDef {
        cost: pick(rng, &[0.0, 0.0, 0.0, 0.01, 0.5, 3.0, 1000.0]),
        key: pick(rng, &[None, None, None, Some("red"), Some("blue")]),
        ..pick(rng, &ways)
    }
}

impl World {
    /// Sets or clears an edge, unless one of its cells is off the map.
    pub fn set_edge(&mut self, from: NavPos, to: NavPos, edge: Option<EdgeDef>) {
        if !self.grid.contains(from) || !self.grid.contains(to) {
            return;
        }
        let edges = &mut self.model.edges;
        if let Some(edge) = edge {
            self.grid.set_edge(from, to, edge.to_edge()).unwrap();
            edges.extend([((from, to), edge), ((to, from), edge.reversed())]);
        } else {
            self.grid.clear_edge(from, to).unwrap();
            edges.remove(&(from, to));
            edges.remove(&(to, from));
        }
    }

    /// Sets or clears one edge of a cell, or gives it a tile with sides.
    pub fn edit_edge(&mut self, rng: &mut Rng, pos: NavPos) {
        let around: Vec<_> = neighbours(self.model.shape, false, pos).collect();
        let mut set = around.clone();
        set.retain(|&to| self.model.edges.contains_key(&(pos, to)));
        match (rng.u32(..6), rng.choice(set)) {
            (0, _) => self.set_tile(pos, rng.usize(1..3), Some(pick(rng, SIDED))),
            (1 | 2, Some(to)) => self.set_edge(pos, to, None),
            (3, Some(to)) => self.set_edge(to, pos, Some(any_edge(rng))),
            _ => self.set_edge(pos, pick(rng, &around), Some(any_edge(rng))),
        }
    }

    /// Rings a rectangle with one sort of edge, forward being outward, but for a few other edges and gaps.
    pub fn enclose(&mut self, rng: &mut Rng, corner: NavPos, (width, height): (i32, i32)) {
        let usual = if one_in(rng, 4) {
            any_edge(rng)
        } else {
            EdgeDef::WALL
        };
        let inside = |pos: &NavPos| {
            (0..width).contains(&(pos.x - corner.x)) && (0..height).contains(&(pos.y - corner.y))
        };
        let odds = pick(rng, &[6, 20, 1000]);
        for i in 0..width * height {
            let from =
                NavPos::new(corner.x + i % width, corner.y + i / width).on_floor(corner.floor);
            for to in neighbours(self.model.shape, false, from).filter(|to| !inside(to)) {
                let other = Some(any_edge(rng)).filter(|_| rng.bool());
                let edge = if one_in(rng, odds) {
                    other
                } else {
                    Some(usual)
                };
                self.set_edge(from, to, edge);
            }
        }
    }

    /// Adds a few thin-walled rooms, and about this many single edges.
    pub(super) fn scatter_edges(&mut self, rng: &mut Rng, singles: usize) {
        for _ in 0..rng.u32(..5) {
            let (corner, size) = (self.any_cell(rng), (rng.i32(1..12), rng.i32(1..12)));
            self.enclose(rng, corner, size);
        }
        for _ in 0..singles {
            let pos = self.any_cell(rng);
            self.edit_edge(rng, pos);
        }
    }
}
