//! The `pathfinding` crate at its best: `u32` cells, move masks made ahead of time, integer costs, the
//! tightest plain heuristic, and successors that allocate nothing. Its weights are the optimum.

use std::collections::HashSet;
use std::hint::black_box;

use pathfinding::prelude::{astar, dijkstra_all};
use tilepath::NavPos;

use crate::maps::{Map, Query};
use crate::measure::{Answer, Lap};

/// Their ratio is √2 to better than one part in a million.
const STRAIGHT: u32 = 985;
const DIAGONAL: u32 = 1393;
const STAIRS: u32 = 10 * STRAIGHT;

/// The straight moves come first.
const MOVES: [(i32, i32); 8] = [
    (1, 0),
    (0, 1),
    (-1, 0),
    (0, -1),
    (1, 1),
    (-1, 1),
    (-1, -1),
    (1, -1),
];

pub struct AStar {
    width: u32,
    /// For each cell, a bit for each of the [`MOVES`] that is legal.
    masks: Vec<u8>,
    offsets: [i32; 8],
    /// `None` if every weight is 1.
    weights: Option<Vec<u8>>,
    lightest: u32,
    diagonals: bool,
}

impl AStar {
    pub fn new(map: &Map, diagonals: bool) -> Self {
        let moves = &MOVES[..if diagonals { 8 } else { 4 }];
        let mask = |pos: NavPos| {
            let legal = |&(x, y): &(i32, i32)| map.allows(pos, NavPos::new(pos.x + x, pos.y + y));
            moves
                .iter()
                .rev()
                .fold(0, |mask, step| mask << 1 | u8::from(legal(step)))
        };
        Self {
            width: map.width as u32,
            masks: map.cells().map(mask).collect(),
            offsets: MOVES.map(|(x, y)| y * map.width + x),
            weights: map
                .weights
                .iter()
                .any(|&weight| weight > 1)
                .then(|| map.weights.clone()),
            lightest: (map.weights.iter().filter(|&&weight| weight > 0).min())
                .map_or(1, |&weight| weight.into()),
            diagonals,
        }
    }

    /// Forbids some straight steps, and each diagonal that has one of them on a way round it.
    pub fn without_steps(mut self, map: &Map, closed: &HashSet<(NavPos, NavPos)>) -> Self {
        for (from, mask) in map.cells().zip(&mut self.masks) {
            for (bit, (x, y)) in MOVES.into_iter().enumerate() {
                let to = NavPos::new(from.x + x, from.y + y);
                let is_closed = |via| closed.contains(&(from, via)) || closed.contains(&(via, to));
                if is_closed(NavPos::new(to.x, from.y)) || is_closed(NavPos::new(from.x, to.y)) {
                    *mask &= !(1 << bit);
                }
            }
        }
        self
    }

    pub fn lap(&self, queries: &[Query]) -> Lap {
        // Each case is compiled by itself, so that none pays for what it does not use.
        match (&self.weights, self.diagonals) {
            (None, true) => self.lap_with(queries, |_| 1, octile),
            (None, false) => self.lap_with(queries, |_| 1, manhattan),
            (Some(weights), true) => self.lap_with(
                queries,
                |cell| weights[cell as usize].into(),
                |x, y| self.lightest * octile(x, y),
            ),
            (Some(weights), false) => self.lap_with(
                queries,
                |cell| weights[cell as usize].into(),
                |x, y| self.lightest * manhattan(x, y),
            ),
        }
    }

    fn lap_with(
        &self,
        queries: &[Query],
        weight: impl Fn(u32) -> u32 + Copy,
        guess: impl Fn(u32, u32) -> u32,
    ) -> Lap {
        Lap::run(queries, |query| {
            let (target, mut steps) = (self.cell(query.to), 0);
            let successors = |&cell: &u32| {
                steps += 1;
                self.successors(cell, weight)
            };
            let heuristic = |&cell: &u32| self.estimate(cell, query.to, &guess);
            let found = black_box(astar(
                &self.cell(query.from),
                successors,
                heuristic,
                |&cell| cell == target,
            ));
            Answer {
                weight: found.map(|(_, cost)| total(cost)),
                steps,
            }
        })
    }

    /// The least weight when a copy of an even map lies above it, with stairs at some cells.
    pub fn across_floors(&self, query: &Query, stairs: &[NavPos]) -> Option<f64> {
        let stairs: Vec<_> = stairs.iter().map(|&pos| self.cell(pos)).collect();
        let node = |pos: NavPos| (self.cell(pos), pos.floor);
        let successors = |&(cell, floor): &(u32, u16)| {
            let climb = stairs
                .contains(&cell)
                .then_some(((cell, 1 - floor), STAIRS));
            self.successors(cell, |_| 1)
                .map(move |(next, cost)| ((next, floor), cost))
                .chain(climb)
        };
        let heuristic = |&(cell, _): &(u32, u16)| self.estimate(cell, query.to, octile);
        let found = astar(&node(query.from), successors, heuristic, |&at| {
            at == node(query.to)
        });
        found.map(|(_, cost)| total(cost))
    }

    /// The least weight between a cell of an even map and each cell, row by row.
    pub fn flood(&self, from: NavPos) -> Vec<Option<f64>> {
        let mut weights = vec![None; self.masks.len()];
        weights[self.cell(from) as usize] = Some(0.0);
        for (cell, (_, cost)) in
            dijkstra_all(&self.cell(from), |&cell| self.successors(cell, |_| 1))
        {
            weights[cell as usize] = Some(total(cost));
        }
        weights
    }

    fn cell(&self, pos: NavPos) -> u32 {
        pos.y as u32 * self.width + pos.x as u32
    }

    fn estimate(&self, cell: u32, to: NavPos, guess: impl Fn(u32, u32) -> u32) -> u32 {
        guess(
            (cell % self.width).abs_diff(to.x as u32),
            (cell / self.width).abs_diff(to.y as u32),
        )
    }

    fn successors(
        &self,
        cell: u32,
        weight: impl Fn(u32) -> u32,
    ) -> impl Iterator<Item = (u32, u32)> {
        let mut mask = self.masks[cell as usize];
        std::iter::from_fn(move || {
            let bit = mask.trailing_zeros() as usize;
            let next = cell.wrapping_add_signed(*self.offsets.get(bit)?);
            mask &= mask - 1;
            Some((
                next,
                weight(next) * if bit < 4 { STRAIGHT } else { DIAGONAL },
            ))
        })
    }
}

fn octile(columns: u32, rows: u32) -> u32 {
    STRAIGHT * columns.max(rows) + (DIAGONAL - STRAIGHT) * columns.min(rows)
}

fn manhattan(columns: u32, rows: u32) -> u32 {
    STRAIGHT * (columns + rows)
}

fn total(cost: u32) -> f64 {
    f64::from(cost) / f64::from(STRAIGHT)
}
