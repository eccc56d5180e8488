//! One profile's components, and how they follow the map's edits.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::ground::{KeyedGround, LINKED, LOCKED, Locks, Record, Valve, WALKABLE};
use super::valves::ValveGraph;
use crate::accel::Components;
use crate::map::Rect;
use crate::query::SearchOptions;
use crate::query::access::AccessTable;
use crate::query::view::MapView;
use crate::terrain::{Cell, CornerCutting, Layout, Revision, dir};
use crate::{NavGrid, NavPos};

/// Checking round more blocked positions than this takes about as long as relabelling their sectors.
const MAX_IGNORED: usize = 36;
/// The records that are out of date are listed by squares of this side, each of which is one piece of work.
const PATCH_SIDE: i32 = 16;
/// How many records are derived for one unit of budget.
const RECORDS_PER_UNIT: usize = 3;
/// A table is rebuilt, to drop unused locks, once it has twice its initial number of locks plus this many.
const SPARE_LOCKS: usize = 4096;

#[derive(Debug)]
pub(super) struct Table {
    /// The profile, and the blocked cells that the records are derived for.
    options: SearchOptions,
    /// Whether the table is valid for walkers with any keys, and not only the keys in its options.
    serves_any_keys: bool,
    access_table: AccessTable,
    /// The map's revision and its terrain's numbering when its edits were last listed.
    seen: Option<(Revision, u64)>,
    layout: Arc<Layout>,
    records: Vec<Record>,
    /// For each floor and square, a box round the stale records. The boxes are in positions, so chunks do not move
    /// them.
    stale: BTreeMap<(u16, i32, i32), Rect>,
    components: Components<Valve>,
    locks: RefCell<Locks>,
    /// How many locks it had when it was first ready.
    first_locks: Option<usize>,
    /// `None` until a call needs it.
    graph: Option<ValveGraph>,
}

impl Table {
    pub(super) fn new(grid: &NavGrid, options: SearchOptions, serves_any_keys: bool) -> Self {
        let diagonals = options.corner_cutting == CornerCutting::Always;
        Self {
            options: options.with_diagonals(diagonals),
            serves_any_keys,
            access_table: AccessTable::default(),
            seen: None,
            layout: grid.terrain.layout.clone(),
            records: Vec::new(),
            stale: BTreeMap::new(),
            components: Components::default(),
            locks: RefCell::default(),
            first_locks: None,
            graph: None,
        }
    }

    pub(super) fn blocked_cells(&self) -> &[NavPos] {
        &self.options.blocked_cells
    }

    /// Whether the table has applied all the edits that it has listed, and so can answer queries.
    #[inline]
    pub(super) fn is_ready(&self) -> bool {
        self.stale.is_empty() && self.components.is_fresh()
    }

    #[inline]
    fn is_current(&self, grid: &NavGrid) -> bool {
        self.seen == Some((grid.revision(), grid.terrain.numbering)) && self.is_ready()
    }

    /// Applies the map's edits and a new list of blocked cells, for about `budget` units of work. Returns how many it
    /// did.
    #[inline]
    pub(super) fn update(&mut self, grid: &NavGrid, blocked: &[NavPos], budget: u32) -> u32 {
        if self.is_current(grid) && self.blocked_cells() == blocked {
            return 0;
        }
        self.list_edits(grid, blocked);
        self.catch_up(grid, budget)
    }

    fn list_edits(&mut self, grid: &NavGrid, blocked: &[NavPos]) {
        let seen = self.seen.replace((grid.revision(), grid.terrain.numbering));
        let locks = self.locks.get_mut();
        let seen = seen.filter(|_| {
            (self.first_locks).is_none_or(|first| locks.len() <= 2 * first + SPARE_LOCKS)
        });
        let layout = &grid.terrain.layout;
        let old = std::mem::replace(&mut self.layout, layout.clone());
        if let Some(edits) = seen.and_then(|(revision, _)| grid.journal.since(revision)) {
            if !Arc::ptr_eq(layout, &old) && !layout.has_same_cells(&old) {
                self.records = layout.copy_cells(&old, &self.records, [0; 3]);
                self.components = Components::default();
            }
            edits.for_each(|edit| self.mark(edit.corner.floor, edit.rect()));
        } else {
            (self.records, self.components) = (vec![[0; 3]; layout.len()], Components::default());
            (self.stale, self.locks, self.first_locks) = Default::default();
            (grid.data.floors.iter().zip(0..)).for_each(|(floor, at)| self.mark(at, floor.bounds));
        }
        if self.blocked_cells() != blocked {
            let old = std::mem::replace(&mut self.options.blocked_cells, blocked.to_vec());
            for &pos in old.iter().chain(blocked).filter(|&&pos| grid.contains(pos)) {
                self.mark(pos.floor, Rect::of_cell(pos));
            }
        }
    }

    /// How far the cells that a record depends on lie before it and beyond it.
    fn reach(&self) -> [(u32, u32); 2] {
        // A diagonal between staggered cells spans two rows.
        let (size, more) = (self.options.size, u32::from(self.options.diagonals));
        [(1, 1 + more), (size, size + more)]
    }

    /// Lists the records that depend on some cells.
    fn mark(&mut self, floor: u16, rect: Rect) {
        let [before, beyond] = self.reach();
        let rect = rect.grown(beyond, before);
        let span =
            |first: i32, end: i32| first.div_euclid(PATCH_SIDE)..=(end - 1).div_euclid(PATCH_SIDE);
        for y in span(rect.y, rect.top()) {
            for x in span(rect.x, rect.right()) {
                let corner = NavPos::new(x * PATCH_SIDE, y * PATCH_SIDE);
                let square = Rect::new(corner, PATCH_SIDE as u32, PATCH_SIDE as u32);
                if let Some(patch) = rect.intersection(square) {
                    let listed = self.stale.entry((floor, y, x)).or_insert(patch);
                    *listed = listed.union(patch);
                }
            }
        }
    }

    fn catch_up(&mut self, grid: &NavGrid, budget: u32) -> u32 {
        let (terrain, [before, beyond], mut used) = (&grid.terrain, self.reach(), 0);
        let mut view = MapView::new(grid, &self.options);
        view.holds_every_key = self.serves_any_keys;
        self.access_table.update_unshared(&view);
        let view = view.with_access(&self.access_table);
        while used < budget
            && let Some(((floor, ..), patch)) = self.stale.pop_first()
        {
            let near = view.layout.cells_in(floor, patch.grown(before, beyond));
            let locks = near.filter(|&cell| self.serves_any_keys && view.has_lock(cell));
            let near_locks =
                locks.map(|cell| Rect::of_cell(view.layout.pos(cell)).grown(beyond, before));
            let near_locks = near_locks.reduce(Rect::union);
            for cell in view.layout.cells_in(floor, patch) {
                let is_near_lock =
                    near_locks.is_some_and(|near| near.contains(view.layout.pos(cell)));
                let new @ [all, free, flags] = view.derive_record(cell, is_near_lock);
                let old = std::mem::replace(&mut self.records[cell], new);
                // A record does not say which keys a lock asks for, so those may have changed in any case.
                if new != old || free != all || flags & LOCKED != 0 {
                    self.components.mark(terrain, cell);
                }
                if (flags | old[2]) & LINKED != 0 {
                    self.components.mark_links(terrain, cell);
                    self.graph.take_if(|graph| graph.link_cells.contains(&cell));
                }
            }
            used += patch.area().div_ceil(RECORDS_PER_UNIT) as u32;
        }
        if used < budget {
            let (records, locks) = (&self.records, &self.locks);
            let ground = KeyedGround {
                view,
                records,
                locks,
            };
            used += self.components.advance(terrain, &ground, budget - used);
        }
        if self.is_ready() {
            self.first_locks.get_or_insert(self.locks.get_mut().len());
        }
        self.graph.take_if(|_| !self.components.is_numbered());
        used
    }

    /// The component of a cell, if the walker's profile and keys let it stand there. The table must be ready.
    #[inline]
    pub(super) fn component(&self, view: &MapView<'_>, cell: Cell) -> Option<u32> {
        let flags = self.records[cell][2];
        let holds_keys = || view.keys_at(cell).all(|key| view.holds(Some(key)));
        (flags & WALKABLE != 0 && (flags & LOCKED == 0 || holds_keys()))
            .then(|| self.components.component(view.layout, cell))
    }

    #[inline]
    pub(super) fn leads_to(&mut self, view: &MapView<'_>, start: u32, end: u32) -> bool {
        start == end || {
            let (keys, records, locks) = (&view.options.keys, &self.records, &self.locks);
            let build = || {
                ValveGraph::new(
                    &self.components,
                    &KeyedGround {
                        view: *view,
                        records,
                        locks,
                    },
                )
            };
            (self.graph.get_or_insert_with(build)).leads_to([start, end], &locks.borrow(), keys)
        }
    }

    /// Whether the table gives correct answers from this start while ignoring the walker's blocked cells. It does if
    /// any route through those cells can make a short detour round them.
    pub(super) fn can_ignore(&self, view: &MapView<'_>, from: Cell) -> bool {
        let (layout, cells, size) = (view.layout, &view.options.blocked_cells, view.options.size);
        if cells.is_empty()
            || self.options.diagonals
            || cells.len() * size.pow(2) as usize > MAX_IGNORED
            || !self.blocked_cells().is_empty()
            || !self.is_current(view.grid)
        {
            return false;
        }
        let is_walkable = |&cell: &Cell| self.records[cell][2] & WALKABLE != 0;
        let is_free = |cell: Cell, dir| dir::has(self.records[cell][1], dir);
        let places = cells.iter().flat_map(|&pos| corners_over(pos, size));
        let closed: Vec<_> = (places
            .filter_map(|pos| layout.cell(pos))
            .filter(is_walkable))
        .collect();
        let around = |dirs: u8| {
            let near = move |&cell| dir::each(dirs).map(move |dir| layout.neighbour(cell, dir));
            (closed.iter().flat_map(near))
                .filter(|cell| !closed.contains(cell) && is_walkable(cell))
        };
        let mut unreached: Vec<_> = around(dir::ALL).collect();
        let mut open = Vec::from_iter(around(layout.edge_dirs).next());
        while let Some(cell) = open.pop() {
            unreached.retain(|&other| other != cell);
            for dir in dir::each(self.records[cell][1]) {
                let next = layout.neighbour(cell, dir);
                if unreached.contains(&next) && is_free(next, dir::rotate(dir, 2)) {
                    open.push(next);
                }
            }
        }
        !closed.contains(&from)
            && !closed.iter().any(|&cell| view.terrain.is_linked(cell))
            && !around(layout.edge_dirs).any(|cell| unreached.contains(&cell))
    }
}

/// The corners of the footprints that cover a cell.
pub(in crate::query) fn corners_over(pos: NavPos, size: u32) -> impl Iterator<Item = NavPos> {
    (0..size * size).map(move |at| NavPos {
        x: pos.x.saturating_sub_unsigned(at % size),
        y: pos.y.saturating_sub_unsigned(at / size),
        ..pos
    })
}
