//! The map rules applied to each cell, and the rule for a legal step between cells.

mod class;
pub(crate) mod dir;
mod edges;
mod journal;
mod layout;
mod links;
mod step;
mod window;

pub(crate) use class::{BLOCKED, CellClass, GROUND, Surface};
pub(crate) use edges::EdgeEffect;
pub use journal::Revision;
pub(crate) use journal::{Edit, Journal};
pub(crate) use layout::{Axial, Cell, Layout};
pub(crate) use links::{Boarding, Cluster, ClusterKey, Hop, Links, Rides};
pub use step::CornerCutting;
pub(crate) use step::{EdgeCosts, Neighbourhood, Traversal, across_edges, can_step, edge_cost};

use std::collections::BTreeMap;
use std::sync::Arc;

use class::{ClassKey, Classes};
use prefetch_index::prefetch_index;

use crate::map::weight::{ONE, Weight};
use crate::map::{EMPTY, Link, MapData, NavPos, Rect, Role, TileId};

/// An obstacle stands on the cell.
const OBSTRUCTED: u32 = 1 << 31;
/// The cell belongs to a link's stop.
const LINKED: u32 = 1 << 30;
/// The cell's class declares an edge.
const EDGED: u32 = 1 << 29;
const CLASS: u32 = EDGED - 1;

/// Every cell's class and weight, with the links between cells.
#[derive(Clone, Debug)]
pub(crate) struct Terrain {
    /// Shared with the queries in progress, which need the old layout to convert their cells to a new layout.
    pub(crate) layout: Arc<Layout>,
    /// Changes whenever cells, links or classes are renumbered.
    pub(crate) numbering: u64,
    pub(crate) links: Links,
    /// The cost of entering each cell, with its door.
    pub(crate) weights: Vec<Weight>,
    /// Each cell's class and flags.
    cells: Vec<u32>,
    classes: Classes,
    /// How many cells have each weight that an override set.
    overridden: BTreeMap<Weight, u32>,
    /// A scratch value, kept to avoid an allocation for each edit.
    class_key: ClassKey,
}

impl Terrain {
    pub(crate) fn new(data: &MapData, layout: Layout) -> Self {
        let mut terrain = Self {
            links: Links::default(),
            weights: vec![if layout.is_sparse { 0 } else { ONE }; layout.len()],
            cells: vec![0; layout.len()],
            classes: Classes::new(data, layout.len()),
            overridden: BTreeMap::new(),
            class_key: ClassKey::default(),
            layout: Arc::new(layout),
            numbering: 0,
        };
        for (floor, number) in data.floors.iter().zip(0..) {
            terrain.classify_by_tiles(data, number, floor.bounds);
        }
        for pos in data.overrides.keys().copied().chain(data.edges.cells()) {
            terrain.classify(data, pos);
        }
        terrain.rebuild_links(data);
        terrain
    }

    /// Switches to a layout with different windows, and returns the old layout. Cells that the new layout does not have
    /// must be empty.
    pub(crate) fn move_cells(&mut self, data: &MapData, layout: Layout) -> Arc<Layout> {
        self.take_links();
        self.weights = layout.copy_cells(&self.layout, &self.weights, ONE);
        self.cells = layout.copy_cells(&self.layout, &self.cells, 0);
        self.classes.resize(self.layout.len(), layout.len());
        let old = std::mem::replace(&mut self.layout, Arc::new(layout));
        self.rebuild_links(data);
        old
    }

    /// Forgets the classes that no cell has. `tile_ids` gives each tile's new id.
    pub(crate) fn drop_unused_classes(&mut self, data: &MapData, tile_ids: &[TileId]) {
        let ids = self.classes.drop_unused(data, tile_ids);
        for cell in &mut self.cells {
            *cell = *cell & !CLASS | ids[(*cell & CLASS) as usize];
        }
        self.numbering += 1;
    }

    /// Applies the map rules again to a rectangle within a floor.
    pub(crate) fn classify_area(&mut self, data: &MapData, floor: u16, rect: Rect) {
        self.classify_by_tiles(data, floor, rect);
        for column in rect.column_ranges(floor) {
            let overridden = data.overrides.range(column).map(|(&pos, _)| pos);
            for pos in overridden.filter(|pos| pos.floor == floor) {
                self.classify(data, pos);
            }
        }
        for (pos, _) in data.edges.in_area(floor, rect) {
            self.classify(data, pos);
        }
    }

    /// Classifies the cells of a rectangle by their tiles, ignoring overrides and set edges.
    fn classify_by_tiles(&mut self, data: &MapData, number: u16, rect: Rect) {
        let floor = &data.floors[usize::from(number)];
        let (bottom, above) = floor.layers.split_first().expect("a floor has a layer");
        // Most cells have only a bottom tile, and caching their class by tile skips the hashing.
        let mut class_by_tile = vec![None; data.tiles.len().min(rect.area()) + 1];
        for start in rect.row_starts(number) {
            let (first, first_cell) = (floor.index_of(start), self.layout.cell_unchecked(start));
            for (along, x) in rect.columns().enumerate() {
                let (pos, index) = (NavPos { x, ..start }, first + along);
                let bottom_only = above.iter().all(|layer| layer[index] == EMPTY);
                let mut find = || {
                    self.class_key.read(data, pos, None);
                    self.classes.intern(data, &self.class_key)
                };
                let class = match class_by_tile.get_mut(usize::from(bottom[index])) {
                    Some(known) if bottom_only => *known.get_or_insert_with(find),
                    _ => find(),
                };
                self.assign(first_cell + along, class, None);
            }
        }
    }

    /// Applies the map rules to one cell again.
    pub(crate) fn classify(&mut self, data: &MapData, pos: NavPos) {
        let custom = data.overrides.get(&pos);
        self.class_key.read(data, pos, custom);
        if !data.edges.is_empty() {
            self.class_key.read_edges(data, pos);
        }
        let class = self.classes.intern(data, &self.class_key);
        let weight = custom.and_then(|custom| custom.weight);
        self.assign(self.layout.cell_unchecked(pos), class, weight);
    }

    #[inline(always)]
    fn assign(&mut self, cell: Cell, id: u32, weight: Option<Weight>) {
        let old = self.cells[cell] & CLASS;
        if self.classes[old].weight.is_none() {
            let was = self.weights[cell];
            let count = self
                .overridden
                .get_mut(&was)
                .expect("an override is counted");
            *count -= 1;
            if *count == 0 {
                self.overridden.remove(&was);
            }
        }
        self.classes.move_cell(old, id);
        let class = &self.classes[id];
        let edged = if class.sides.is_empty() { 0 } else { EDGED };
        self.cells[cell] = self.cells[cell] & !(CLASS | EDGED) | edged | id;
        self.weights[cell] = weight.or(class.weight).unwrap_or(ONE) + class.door_weight();
        if weight.is_some() {
            *self.overridden.entry(self.weights[cell]).or_default() += 1;
        }
    }

    fn take_links(&mut self) -> Links {
        let links = std::mem::take(&mut self.links);
        for cell in links.cells() {
            self.cells[cell] &= !LINKED;
        }
        links
    }

    /// Rebuilds the index of links, and returns the old one.
    pub(crate) fn rebuild_links(&mut self, data: &MapData) -> Links {
        let old = self.take_links();
        let mut links = Links::default();
        data.links.iter().for_each(|link| links.push(link, self));
        for cell in links.cells() {
            self.cells[cell] |= LINKED;
        }
        self.links = links;
        self.numbering += 1;
        old
    }

    /// Adds the map's last link to the index, and returns its cells.
    pub(crate) fn push_link(&mut self, link: &Link, index: usize) -> Vec<Cell> {
        let mut links = std::mem::take(&mut self.links);
        links.push(link, self);
        self.links = links;
        self.flag_links(self.links.cells_of(index).collect())
    }

    /// Removes a link from the index, and returns the cells that it had. The last link takes its index.
    pub(crate) fn swap_remove_link(&mut self, index: usize) -> Vec<Cell> {
        let cells = self.links.cells_of(index).collect();
        self.links.swap_remove(index);
        self.flag_links(cells)
    }

    /// Applies a change to a cell's role or edges. Returns the cells whose hops have changed, and whether any hop is
    /// new.
    pub(crate) fn regroup_stops(&mut self, cell: Cell) -> (Vec<Cell>, bool) {
        let mut links = std::mem::take(&mut self.links);
        let (cells, gains) = links.regroup(cell, self);
        self.links = links;
        (self.flag_links(cells), gains)
    }

    /// Updates the `LINKED` flag of some cells, and returns the same cells.
    fn flag_links(&mut self, cells: Vec<Cell>) -> Vec<Cell> {
        for &cell in &cells {
            self.cells[cell] &= !LINKED;
            if self.links.clusters_at(cell).next().is_some() {
                self.cells[cell] |= LINKED;
            }
        }
        cells
    }

    /// Flood-fills from `seed` through the cells of its `role` that share a side with no edge on it.
    pub(crate) fn flood_role(&self, seed: Cell, role: Role) -> Vec<Cell> {
        let mut seen = rustc_hash::FxHashSet::from_iter([seed]);
        let mut cells = vec![seed];
        let mut next = 0;
        while let Some(&cell) = cells.get(next) {
            let alike = |&other: &Cell| self.class(other).role == Some(role) && seen.insert(other);
            let dirs = dir::each(self.layout.edge_dirs).filter(|&dir| !self.has_edge(cell, dir));
            cells.extend(
                dirs.map(|dir| self.layout.neighbour(cell, dir))
                    .filter(alike),
            );
            next += 1;
        }
        cells
    }

    /// Prefetches a cell's class and weight.
    #[inline]
    pub(crate) fn prefetch(&self, cell: Cell) {
        prefetch_index(&self.cells, cell);
        prefetch_index(&self.weights, cell);
    }

    #[inline]
    pub(crate) fn class_id(&self, cell: Cell) -> usize {
        (self.cells[cell] & CLASS) as usize
    }

    #[inline]
    pub(crate) fn class(&self, cell: Cell) -> &CellClass {
        &self.classes[self.cells[cell] & CLASS]
    }

    pub(crate) fn classes(&self) -> &[CellClass] {
        self.classes.all()
    }

    /// Changes whenever a class gets its first cell or loses its last, or the classes are renumbered. Two terrains have
    /// the same class revision only if they have the same classes.
    pub(crate) fn class_revision(&self) -> u64 {
        self.classes.revision
    }

    #[inline]
    pub(crate) fn is_linked(&self, cell: Cell) -> bool {
        self.cells[cell] & LINKED != 0
    }

    #[inline]
    pub(crate) fn is_obstructed(&self, cell: Cell) -> bool {
        self.cells[cell] & OBSTRUCTED != 0
    }

    /// How many cells in a line, up to `most`, come before the first that is opaque or obstructed.
    #[inline(always)]
    pub(crate) fn count_clear(&self, first: Cell, offset: isize, most: usize) -> usize {
        // Neighbours are mostly alike, which saves looking up their class.
        let mut known = None;
        let is_clear = |&steps: &usize| {
            let cell = first.wrapping_add_signed(offset * steps as isize);
            known.replace(self.cells[cell]) == known
                || !(self.class(cell).opaque || self.is_obstructed(cell))
        };
        (0..most).take_while(is_clear).count()
    }

    pub(crate) fn set_obstructed(&mut self, cell: Cell, obstructed: bool) {
        self.cells[cell] &= !OBSTRUCTED;
        if obstructed {
            self.cells[cell] |= OBSTRUCTED;
        }
    }

    /// The cell's surface for an unrestricted walker, which holds every key and avoids nothing.
    #[inline]
    pub(crate) fn surface(&self, cell: Cell) -> Surface {
        if self.is_obstructed(cell) {
            BLOCKED
        } else {
            self.class(cell).surface
        }
    }

    /// The surfaces of a cell and its neighbours for an unrestricted walker, or `None` if the cell is blocked.
    #[inline(always)]
    pub(crate) fn neighbourhood(&self, cell: Cell) -> Option<Neighbourhood> {
        let centre = Some(self.surface(cell)).filter(|&surface| surface != BLOCKED)?;
        let surface_of = |_, neighbour| self.surface(neighbour);
        Some(Neighbourhood::read(
            &self.layout,
            cell,
            centre,
            dir::ALL,
            surface_of,
        ))
    }

    /// The directions of an unrestricted walker's steps out of a cell or, going backward, into it,
    /// unless the cell is blocked.
    #[inline(always)]
    pub(crate) fn steps(&self, cell: Cell, traversal: Traversal) -> Option<u8> {
        let around = self.neighbourhood(cell)?;
        let dirs = match traversal {
            Traversal::Forward => around.outgoing(),
            Traversal::Backward => around.incoming(),
        };
        if !(self.has_edges() && self.is_near_edge(cell)) {
            return Some(dirs);
        }
        let cross = |cell, dir| self.cross(cell, dir, |_| true);
        Some(self.across_edges(cell, dirs, traversal, cross).0)
    }

    /// The lowest weight that any override has set.
    pub(crate) fn min_override(&self) -> Option<Weight> {
        self.overridden.keys().next().copied()
    }

    /// The weight that most walkable cells have.
    pub(crate) fn common_weight(&self) -> Weight {
        let walkable = self
            .classes()
            .iter()
            .filter(|class| class.surface != BLOCKED);
        let by_tile = walkable.filter_map(|class| Some((class.cell_count, class.full_weight()?)));
        // A sample is enough: the answer only tunes a search, and never changes a route's weight.
        let custom = self
            .overridden
            .iter()
            .take(16)
            .map(|(&weight, &cells)| (cells, weight));
        by_tile
            .chain(custom)
            .max()
            .map_or(ONE, |(_, weight)| weight)
    }
}
