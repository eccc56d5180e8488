//! The first level: small squares of cells, each split into *regions* that free two-way steps connect.

use super::level::{Edge, Level, Node};
use super::{Ground, Valve};
use crate::terrain::{Cell, Layout, Terrain, dir};

/// A sector has 256 cells, so a byte can number them, and its regions.
const SIDE: usize = 16;
pub(super) const CELLS: usize = SIDE * SIDE;

#[derive(Clone, Debug, Default)]
pub(super) struct Sectors<G> {
    /// An exit is a cell's index in its sector, with the directions of its steps that may leave its region.
    pub(super) level: Level<G, (u8, u8)>,
    /// Which region of its sector each walkable cell is in.
    pub(super) region_of: Vec<u8>,
    /// By a cell's index and a direction, the index of the neighbour, or `CELLS` if that is in another sector.
    neighbours: Vec<[u16; 8]>,
}

impl<G: Valve> Sectors<G> {
    pub(super) fn new(layout: &Layout) -> Self {
        // Sectors start on even rows and columns, so their own coordinates have the right parity.
        let neighbours = |index: usize| {
            let (q, r) = (layout.shape).to_axial((index % SIDE) as i32, (index / SIDE) as i32);
            dir::DELTAS.map(|(dq, dr)| {
                let (x, y) = layout.shape.from_axial(q + dq, r + dr);
                let is_inside = (x as usize) < SIDE && (y as usize) < SIDE;
                if is_inside {
                    (y * SIDE as i32 + x) as u16
                } else {
                    CELLS as u16
                }
            })
        };
        Self {
            level: Level::unlabelled(layout.stride.div_ceil(SIDE), layout.rows().div_ceil(SIDE)),
            region_of: vec![0; layout.len()],
            neighbours: (0..CELLS).map(neighbours).collect(),
        }
    }

    #[inline]
    fn sector_of(&self, layout: &Layout, cell: Cell) -> usize {
        let (x, row) = layout.column_and_row(cell);
        row / SIDE * self.level.columns + x / SIDE
    }

    /// The column and the row of a sector's first cell.
    fn corner(&self, sector: usize) -> (usize, usize) {
        let columns = self.level.columns;
        (sector % columns * SIDE, sector / columns * SIDE)
    }

    /// The region of a walkable cell.
    #[inline]
    pub(super) fn region(&self, layout: &Layout, cell: Cell) -> Node {
        (
            self.sector_of(layout, cell) as u32,
            self.region_of[cell].into(),
        )
    }

    /// Notes that a cell's steps have changed. That may also change whether its neighbours' steps have a step back.
    pub(super) fn mark(&mut self, layout: &Layout, cell: Cell) {
        let own = self.sector_of(layout, cell);
        self.level.to_label.insert(own);
        for near in layout.with_neighbours(cell) {
            let other = self.sector_of(layout, near);
            self.level
                .to_connect
                .extend((other != own).then_some(other));
        }
    }

    /// Numbers a sector's regions by flood fill. Returns whether the number of regions changed, or a region that
    /// contains a link was renumbered.
    pub(super) fn label(&mut self, terrain: &Terrain, ground: &impl Ground, sector: usize) -> bool {
        let (layout, (x, y)) = (&*terrain.layout, self.corner(sector));
        let (width, height) = (SIDE.min(layout.stride - x), SIDE.min(layout.rows() - y));
        let cell = |index: usize| (y + index / SIDE) * layout.stride + x + index % SIDE;
        // The last entry stands for all cells of other sectors, and has no step back.
        let (mut free, mut exits, mut unseen) = ([0; CELLS + 1], [0; CELLS], [false; CELLS + 1]);
        for row in 0..height {
            for index in row * SIDE..row * SIDE + width {
                if let Some(steps) = ground.steps(layout, cell(index)) {
                    (free[index], exits[index], unseen[index]) = (steps.free, steps.all, true);
                }
            }
        }
        let (mut count, mut is_renumbered, mut moves_link) = (0, false, false);
        let mut stack = Vec::with_capacity(CELLS);
        for first in 0..CELLS {
            if !std::mem::take(&mut unseen[first]) {
                continue;
            }
            stack.push(first);
            while let Some(index) = stack.pop() {
                if std::mem::replace(&mut self.region_of[cell(index)], count as u8) != count as u8 {
                    is_renumbered = true;
                    moves_link |= terrain.is_linked(cell(index));
                }
                for dir in dir::each(free[index]) {
                    let next = usize::from(self.neighbours[index][dir]);
                    if dir::has(free[next], dir::rotate(dir, 2)) {
                        exits[index] &= !(1 << dir);
                        if std::mem::take(&mut unseen[next]) {
                            stack.push(next);
                        }
                    }
                }
            }
            count += 1;
        }
        if is_renumbered {
            self.level.mark_renumbered(sector);
        }
        let block = &mut self.level.blocks[sector];
        if count + block.nodes > 0 {
            self.level.to_connect.insert(sector);
        }
        block.exits = (0..=u8::MAX)
            .zip(exits)
            .filter(|exit| exit.1 != 0)
            .collect();
        std::mem::replace(&mut block.nodes, count) != count || moves_link
    }

    /// Turns a sector's exits into edges, and returns whether those changed.
    pub(super) fn connect(
        &mut self,
        layout: &Layout,
        ground: &impl Ground<Valve = G>,
        sector: usize,
    ) -> bool {
        let ((x, y), mut edges) = (self.corner(sector), Vec::new());
        let is_free =
            |cell, dir| (ground.steps(layout, cell)).is_some_and(|at| dir::has(at.free, dir));
        for &(index, dirs) in &self.level.blocks[sector].exits {
            let cell =
                (y + usize::from(index) / SIDE) * layout.stride + x + usize::from(index) % SIDE;
            for dir in dir::each(dirs) {
                let next = layout.neighbour(cell, dir);
                let valve = match is_free(cell, dir) && is_free(next, dir::rotate(dir, 2)) {
                    // One edge stands for the steps in both directions.
                    true if next < cell => continue,
                    true => G::default(),
                    false => ground.step_valve(cell, dir),
                };
                let (from, to) = (self.region(layout, cell), self.region(layout, next));
                let edge = Edge { from, to, valve };
                if edges.last() != Some(&edge) {
                    edges.push(edge);
                }
            }
        }
        self.level.set_edges(sector, edges)
    }
}
