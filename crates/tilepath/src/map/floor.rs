use std::ops::Range;

use super::limits::{MAX_COORDINATE, MAX_SIDE};
use super::{EMPTY, MapError, NavPos, Rect, TileId};

/// One floor of a map: a stack of layers of tiles.
#[derive(Clone, Debug)]
pub struct Floor {
    pub(crate) name: String,
    pub(crate) bounds: Rect,
    /// There is at least one layer. The bottom layer comes first, and each layer starts with its bottom row.
    pub(crate) layers: Vec<Vec<TileId>>,
    /// The remaining parts of the inserted chunks. The floor keeps their cells even if they are empty.
    pub(super) chunks: Vec<Rect>,
    /// The remaining parts of the area that the floor was created or resized with. Cells that are neither here nor in
    /// `chunks` are gaps.
    own: Vec<Rect>,
}

impl Floor {
    /// The floor's name, which may be empty.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of columns.
    pub fn width(&self) -> u32 {
        self.bounds.width
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.bounds.height
    }

    /// The range of `x` coordinates. It starts at 0 unless a chunk or a map file has moved the floor's left side.
    pub fn columns(&self) -> Range<i32> {
        self.bounds.columns()
    }

    /// The range of `y` coordinates. It starts at 0 unless a chunk or a map file has moved the floor's bottom.
    pub fn rows(&self) -> Range<i32> {
        self.bounds.rows()
    }

    /// The number of layers.
    pub fn layers(&self) -> usize {
        self.layers.len()
    }

    pub(crate) fn new(name: String, bounds: Rect, layers: Vec<Vec<TileId>>) -> Self {
        Self {
            name,
            bounds,
            layers,
            chunks: Vec::new(),
            own: vec![bounds],
        }
    }

    /// A floor of one layer that has the same tile everywhere.
    pub(crate) fn filled(name: String, bounds: Rect, tile: TileId) -> Self {
        Self::new(name, bounds, vec![vec![tile; bounds.area()]])
    }

    pub(crate) fn check_size(width: u32, height: u32) -> Result<(), MapError> {
        if width == 0 || height == 0 {
            return Err(MapError::EmptyFloor { width, height });
        }
        let side = width.max(height).into();
        MapError::check_limit("cells along a side", side, MAX_SIDE.into())
    }

    pub(crate) fn check_bounds(bounds: Rect) -> Result<(), MapError> {
        Self::check_size(bounds.width, bounds.height)?;
        let sides = [bounds.x, bounds.y, bounds.right(), bounds.top()];
        let furthest = sides.map(i32::unsigned_abs).into_iter().fold(0, u32::max);
        MapError::check_limit("cells from (0, 0)", furthest.into(), MAX_COORDINATE.into())
    }

    /// Where a cell of this floor is in each layer.
    pub(crate) fn index_of(&self, pos: NavPos) -> usize {
        index_in(self.bounds, pos)
    }

    /// Adds empty layers until there are this many.
    pub(crate) fn ensure_layers(&mut self, count: usize) {
        let area = self.bounds.area();
        self.layers
            .resize_with(self.layers.len().max(count), || vec![EMPTY; area]);
    }

    /// Roughly how many cells the game has created. The gaps between chunks do not count.
    pub(crate) fn existing_cells(&self) -> usize {
        let rects = self.own.iter().chain(&self.chunks);
        let asked: usize = rects.map(|rect| rect.area()).sum();
        if asked >= self.bounds.area() {
            return asked;
        }
        // The game may have filled the gaps tile by tile.
        let tiles = |layer: &Vec<TileId>| layer.iter().filter(|&&id| id != EMPTY).count();
        self.layers.iter().map(tiles).fold(asked, usize::max)
    }

    /// [`set_bounds`](Self::set_bounds), with the new cells counted as existing.
    pub(crate) fn resize(&mut self, bounds: Rect) {
        self.own.extend(bounds.without(self.bounds));
        self.set_bounds(bounds);
    }

    /// Grows or crops the floor on any side. Every tile keeps its position, and new cells are empty.
    pub(crate) fn set_bounds(&mut self, bounds: Rect) {
        let old = std::mem::replace(&mut self.bounds, bounds);
        if old == bounds {
            return;
        }
        for layer in &mut self.layers {
            let mut resized = vec![EMPTY; bounds.area()];
            if let Some(kept) = old.intersection(bounds) {
                let width = kept.width as usize;
                for start in kept.row_starts(0) {
                    resized[index_in(bounds, start)..][..width]
                        .copy_from_slice(&layer[index_in(old, start)..][..width]);
                }
            }
            *layer = resized;
        }
        for parts in [&mut self.own, &mut self.chunks] {
            let inside = parts.iter().filter_map(|part| part.intersection(bounds));
            *parts = inside.collect();
        }
    }

    /// Takes the tiles off a rectangle within the floor.
    pub(super) fn clear(&mut self, rect: Rect) {
        for start in rect.row_starts(0) {
            let first = self.index_of(start);
            for layer in &mut self.layers {
                layer[first..][..rect.width as usize].fill(EMPTY);
            }
        }
        for parts in [&mut self.own, &mut self.chunks] {
            *parts = parts.iter().flat_map(|part| part.without(rect)).collect();
        }
    }

    /// Copies another floor's tiles to a cleared rectangle of its size. `ids` translates their ids.
    pub(super) fn paste(&mut self, rect: Rect, chunk: &Self, ids: &[TileId]) {
        self.ensure_layers(chunk.layers());
        for (layer, theirs) in self.layers.iter_mut().zip(&chunk.layers) {
            for (start, row) in rect.row_starts(0).zip(theirs.chunks(rect.width as usize)) {
                let ours = &mut layer[index_in(self.bounds, start)..];
                for (id, &their_id) in ours.iter_mut().zip(row) {
                    *id = ids[usize::from(their_id)];
                }
            }
        }
        self.chunks.push(rect);
    }

    /// The smallest rectangle that holds every tile, every chunk and the cells of `kept`.
    pub(super) fn used_bounds(&self, kept: impl Iterator<Item = Rect>) -> Option<Rect> {
        let known = kept.chain(self.chunks.iter().copied()).reduce(Rect::union);
        let unknown = match known {
            Some(known) => self.bounds.without(known).collect(),
            None => vec![self.bounds],
        };
        let tiles_in_row = |layer: &[TileId], start: NavPos, width: u32| {
            let row = &layer[self.index_of(start)..][..width as usize];
            let first = row.iter().position(|&id| id != EMPTY)? as i32;
            let last = row.iter().rposition(|&id| id != EMPTY)? as i32;
            Rect::spanning(start.x + first..start.x + last + 1, start.y..start.y + 1)
        };
        let rows = unknown
            .into_iter()
            .flat_map(|rect| rect.row_starts(0).map(move |start| (start, rect.width)));
        let tiles = rows.flat_map(|(start, width)| {
            let layers = self.layers.iter();
            layers.filter_map(move |layer| tiles_in_row(layer, start, width))
        });
        tiles.chain(known).reduce(Rect::union)
    }
}

#[inline]
fn index_in(bounds: Rect, pos: NavPos) -> usize {
    (pos.y - bounds.y) as usize * bounds.width as usize + (pos.x - bounds.x) as usize
}
