//! Chunks, pasted into both copies of a map and taken out of them.

use fastrand::Rng;
use tilepath::{MapError, NavPos};

use super::World;
use crate::harness::{one_in, pick};
use crate::reference::{CellData, LinkDef, Model, empty_map_steps};

impl World {
    /// Pastes another map, whose floors all start at (0, 0).
    pub fn insert_chunk(&mut self, corner: NavPos, chunk: &Self) {
        let place = |pos: NavPos| {
            NavPos::new(pos.x + corner.x, pos.y + corner.y).on_floor(pos.floor + corner.floor)
        };
        let edges = chunk.model.edges.iter();
        let edges = edges.map(|(&(from, to), &edge)| ((place(from), place(to)), edge));
        let result = self.grid.insert_chunk(corner, &chunk.grid);
        // Where rows or columns are offset, an odd corner gives the cells other neighbours.
        let shape = self.model.shape;
        if (edges.clone()).any(|((from, to), _)| empty_map_steps(shape, false, from, to) != 1) {
            return assert!(matches!(result, Err(MapError::BadEdge { .. })));
        }
        result.unwrap();
        for (&size, floor) in chunk.model.sizes.iter().zip(corner.floor..) {
            self.clear_model(corner.on_floor(floor), size);
        }
        self.take_bounds();
        self.model.edges.extend(edges);
        for (pos, &cell) in chunk.model.cells().zip(&chunk.model.cell_data) {
            *self.cell_mut(place(pos)) = cell;
        }
        let links = chunk.model.links.iter().map(|link| LinkDef {
            stops: link.stops.iter().copied().map(place).collect(),
            ..link.clone()
        });
        self.model.links.extend(links);
    }

    pub fn remove_chunk(&mut self, corner: NavPos, (width, height): (i32, i32)) {
        self.grid
            .remove_chunk(corner, width as u32, height as u32)
            .unwrap();
        self.clear_model(corner, (width, height));
        self.take_bounds();
    }

    fn clear_model(&mut self, corner: NavPos, (width, height): (i32, i32)) {
        let inside = |pos: &NavPos| {
            pos.floor == corner.floor
                && (0..width).contains(&(pos.x - corner.x))
                && (0..height).contains(&(pos.y - corner.y))
        };
        for pos in self.model.cells().filter(inside).collect::<Vec<_>>() {
            *self.cell_mut(pos) = CellData::default();
        }
        let Model { edges, links, .. } = &mut self.model;
        edges.retain(|(from, to), _| !inside(from) && !inside(to));
        links.retain(|link| !link.stops.iter().any(inside));
    }

    /// Gives the reference the library's bounds, which must lose nothing.
    fn take_bounds(&mut self) {
        let (old, floors) = (self.model.clone(), self.grid.floors());
        let origins = floors.iter().map(|f| (f.columns().start, f.rows().start));
        let sizes = floors.iter().map(|f| (f.width() as i32, f.height() as i32));
        (self.model.origins, self.model.sizes) = (origins.collect(), sizes.collect());
        self.keep_cells_of(&old);
        for (pos, cell) in old.cells().zip(&old.cell_data) {
            assert!(self.grid.contains(pos) || *cell == CellData::default());
        }
        assert!(old.edges.keys().all(|&(pos, _)| self.grid.contains(pos)));
    }

    /// Inserts or removes a chunk: at a cell, or at or beyond a side of its floor.
    pub fn edit_chunk(&mut self, rng: &mut Rng, pos: NavPos) {
        let floor = usize::from(pos.floor);
        let ((left, bottom), (width, height)) =
            (self.model.origins[floor], self.model.sizes[floor]);
        let is_large = width * height > 1500;
        if is_large || one_in(rng, 3) {
            let (across, up) = (rng.i32(1..=1 + width / 2), rng.i32(1..=1 + height / 2));
            let cuts = [
                ((pos.x, pos.y), (rng.i32(1..6), rng.i32(1..6))),
                ((left - 3, bottom), (across + 3, height)),
                ((left + width - across, bottom), (across, height)),
                ((left, bottom), (width, up)),
                ((left, bottom + height - up), (width + 3, up + 3)),
            ];
            let ((x, y), size) = pick(rng, &cuts);
            return self.remove_chunk(NavPos::new(x, y).on_floor(pos.floor), size);
        }
        let floors = pick(rng, &[1, 1, 1, 2]);
        let sizes: Vec<_> = (0..floors)
            .map(|_| (rng.i32(1..12), rng.i32(1..12)))
            .collect();
        let chunk = if rng.bool() {
            Self::open(self.model.shape, &sizes)
        } else {
            Self::building_of(rng, self.model.shape, &sizes)
        };
        let (across, up) = sizes[0];
        let corners = [
            (pos.x - across / 2, pos.y - up / 2),
            (left - across, pos.y - up / 2),
            (left + width, pos.y - up / 2),
            (pos.x - across / 2, bottom - up),
            (pos.x - across / 2, bottom + height),
        ];
        let (x, y) = pick(rng, &corners);
        self.insert_chunk(NavPos::new(x, y).on_floor(pos.floor), &chunk);
    }
}
