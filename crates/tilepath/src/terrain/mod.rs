//! The map rules applied: what each cell is, kept up to date by every edit.

mod class;
pub(crate) mod dir;
mod journal;
mod layout;
mod links;

pub(crate) use class::{BARRED, Class, OPEN, Surface};
pub(crate) use journal::Journal;
pub use journal::Revision;
pub(crate) use layout::{Axial, Cell, Layout};
pub(crate) use links::{Hop, Links};

use std::collections::BTreeMap;

use class::{Classes, Recipe};
use prefetch_index::prefetch_index;

use crate::map::weight::{ONE, Weight};
use crate::map::{EMPTY, NavPos, Plan, Role};

/// An obstacle stands on the cell.
const OBSTRUCTED: u32 = 1 << 31;
/// The cell belongs to a link's stop.
const LINKED: u32 = 1 << 30;
const CLASS: u32 = LINKED - 1;

/// Every cell's class and weight, with the links between cells.
#[derive(Clone, Debug)]
pub(crate) struct Terrain {
    pub(crate) layout: Layout,
    pub(crate) links: Links,
    /// The cost of entering each cell, with its door.
    pub(crate) weights: Vec<Weight>,
    /// Each cell's class and flags.
    cells: Vec<u32>,
    classes: Classes,
    /// How many cells have each weight that an override set.
    overridden: BTreeMap<Weight, u32>,
    /// Kept to spare an allocation for each edit.
    recipe: Recipe,
}

impl Terrain {
    pub(crate) fn new(plan: &Plan, layout: Layout) -> Self {
        let mut terrain = Self {
            links: Links::default(),
            weights: vec![ONE; layout.len()],
            cells: vec![0; layout.len()],
            classes: Classes::new(plan, layout.len()),
            overridden: BTreeMap::new(),
            recipe: Recipe::default(),
            layout,
        };
        for floor in 0..plan.floors.len() {
            terrain.read_floor(plan, floor as u16);
        }
        for &pos in plan.overrides.keys() {
            terrain.resolve(plan, pos);
        }
        terrain.relink(plan);
        terrain
    }

    /// Resolves a floor's tiles, but not its overrides.
    fn read_floor(&mut self, plan: &Plan, number: u16) {
        let floor = &plan.floors[usize::from(number)];
        let (bottom, above) = floor.layers.split_first().expect("a floor has a layer");
        // Most cells are one tile on the bottom layer, and need no look-up of their stack.
        let mut lone = vec![None; plan.tiles.len().min(floor.area()) + 1];
        for y in 0..floor.height as i32 {
            for x in 0..floor.width as i32 {
                let pos = NavPos::new(x, y).on_floor(number);
                let slot = floor.slot(pos);
                let alone = above.iter().all(|layer| layer[slot] == EMPTY);
                let mut find = || {
                    self.recipe.read(plan, pos, None);
                    self.classes.intern(plan, &self.recipe)
                };
                let class = match lone.get_mut(usize::from(bottom[slot])) {
                    Some(known) if alone => *known.get_or_insert_with(find),
                    _ => find(),
                };
                self.assign(self.layout.cell_unchecked(pos), class, None);
            }
        }
    }

    /// Applies the map rules to one cell again.
    pub(crate) fn resolve(&mut self, plan: &Plan, pos: NavPos) {
        let set = plan.overrides.get(&pos);
        self.recipe.read(plan, pos, set);
        let class = self.classes.intern(plan, &self.recipe);
        let weight = set.and_then(|set| set.weight);
        self.assign(self.layout.cell_unchecked(pos), class, weight);
    }

    #[inline]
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
        self.cells[cell] = self.cells[cell] & !CLASS | id;
        let class = &self.classes[id];
        self.weights[cell] = weight.or(class.weight).unwrap_or(ONE) + class.toll();
        if weight.is_some() {
            *self.overridden.entry(self.weights[cell]).or_default() += 1;
        }
    }

    /// Finds every stop's cluster again.
    pub(crate) fn relink(&mut self, plan: &Plan) {
        for cell in std::mem::take(&mut self.links).cells() {
            self.cells[cell] &= !LINKED;
        }
        for link in 0..plan.links.len() {
            self.push_link(plan, link);
        }
    }

    /// Indexes the next link of the plan.
    pub(crate) fn push_link(&mut self, plan: &Plan, link: usize) {
        let mut links = std::mem::take(&mut self.links);
        let new_cells = links.push(&plan.links[link], self);
        self.links = links;
        for cell in new_cells {
            self.cells[cell] |= LINKED;
        }
    }

    /// The cells of `role` that edges join to `seed`, which has that role.
    pub(crate) fn patch(&self, seed: Cell, role: Role) -> Vec<Cell> {
        let mut seen = rustc_hash::FxHashSet::from_iter([seed]);
        let mut cells = vec![seed];
        let mut next = 0;
        while let Some(&cell) = cells.get(next) {
            let alike = |&other: &Cell| self.class(other).role == Some(role) && seen.insert(other);
            cells.extend(self.layout.edge_neighbours(cell).filter(alike));
            next += 1;
        }
        cells
    }

    /// Starts to fetch a cell's class and weight.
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
    pub(crate) fn class(&self, cell: Cell) -> &Class {
        &self.classes[self.cells[cell] & CLASS]
    }

    pub(crate) fn classes(&self) -> &[Class] {
        self.classes.all()
    }

    #[inline]
    pub(crate) fn is_linked(&self, cell: Cell) -> bool {
        self.cells[cell] & LINKED != 0
    }

    #[inline]
    pub(crate) fn is_obstructed(&self, cell: Cell) -> bool {
        self.cells[cell] & OBSTRUCTED != 0
    }

    pub(crate) fn set_obstructed(&mut self, cell: Cell, obstructed: bool) {
        self.cells[cell] &= !OBSTRUCTED;
        if obstructed {
            self.cells[cell] |= OBSTRUCTED;
        }
    }

    /// The cell's surface for one who holds every key and avoids nothing.
    #[inline]
    pub(crate) fn surface(&self, cell: Cell) -> Surface {
        if self.is_obstructed(cell) {
            BARRED
        } else {
            self.class(cell).surface
        }
    }

    /// The directions in which such a one may step from the cell.
    #[inline]
    pub(crate) fn moves(&self, cell: Cell) -> u8 {
        let surface = self.surface(cell);
        if surface == BARRED {
            return 0;
        }
        let offsets = self.layout.offsets_at(cell);
        let alike = |dir: usize| self.surface(cell.wrapping_add_signed(offsets[dir])) == surface;
        self.layout
            .legal_moves((0..8).fold(0, |mask, dir| mask | u8::from(alike(dir)) << dir))
    }

    /// The lowest weight that any override has set.
    pub(crate) fn least_override(&self) -> Option<Weight> {
        self.overridden.keys().next().copied()
    }

    /// The weight that most walkable cells have.
    pub(crate) fn usual_weight(&self) -> Weight {
        let walkable = self
            .classes()
            .iter()
            .filter(|class| class.surface != BARRED);
        let tiled = walkable.filter_map(|class| Some((class.cells, class.weight? + class.toll())));
        // Any of the first few will do: the answer only tunes a search, and never changes its result.
        let set = self
            .overridden
            .iter()
            .take(16)
            .map(|(&weight, &cells)| (cells, weight));
        tiled.chain(set).max().map_or(ONE, |(_, weight)| weight)
    }
}
