//! Cells with the same tiles, overrides and edges share a class, so the rules are applied once for each.

use std::ops::Index;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use super::edges::{Side, SideMasks};
use crate::map::weight::{self, DOOR, ONE, Weight};
use crate::map::{Collision, MapData, NavPos, Override, Role, Tile, TileId};

/// What a walker stands on in a cell: nothing, the ground, or one kind of rampart.
pub(crate) type Surface = u32;
pub(crate) const BLOCKED: Surface = 0;
pub(crate) const GROUND: Surface = 1;

/// Everything that decides a cell's class.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct ClassKey {
    stack: Vec<TileId>,
    blocked: Option<bool>,
    has_weight_override: bool,
    key: Option<String>,
    set_edges: Vec<Side>,
}

impl ClassKey {
    pub(super) fn read(&mut self, data: &MapData, pos: NavPos, custom: Option<&Override>) {
        data.stack(pos, &mut self.stack);
        self.blocked = custom.and_then(|custom| custom.blocked);
        self.has_weight_override = custom.is_some_and(|custom| custom.weight.is_some());
        self.key = custom.and_then(|custom| custom.key.clone());
        self.set_edges.clear();
    }

    pub(super) fn read_edges(&mut self, data: &MapData, pos: NavPos) {
        let side = |(from, to, edge)| Some(Side::new(data.shape.edge_delta(from, to).ok()?, edge));
        self.set_edges
            .extend(data.edges.of_cells(pos..=pos).filter_map(side));
    }
}

/// The result of applying the map rules to a stack of tiles and its overrides.
#[derive(Clone, Debug)]
pub(crate) struct CellClass {
    pub(crate) surface: Surface,
    /// Equal for two classes if they have the same key and the same `outside` and `accessible` flags.
    pub(crate) access_id: u32,
    /// The deciding tile's weight, or `None` where each cell's override gives it.
    pub(crate) weight: Option<Weight>,
    pub(crate) role: Option<Role>,
    pub(crate) outside: bool,
    pub(crate) accessible: bool,
    pub(crate) opaque: bool,
    pub(crate) key: Option<String>,
    /// The tiles that count, top first.
    pub(crate) stack: Vec<TileId>,
    /// The tile that decides the cell, unless there is none or an override has blocked the cell.
    pub(crate) deciding_tile: Option<TileId>,
    /// The edges that the cell declares, at most one in each direction.
    pub(crate) sides: Vec<Side>,
    pub(super) side_masks: SideMasks,
    /// How many cells are of this class.
    pub(crate) cell_count: u32,
}

impl CellClass {
    pub(crate) fn is_rampart(&self) -> bool {
        self.surface > GROUND
    }

    /// The weight of the class's cells, including any door. It is `None` if each cell's override gives the weight.
    #[inline]
    pub(crate) fn full_weight(&self) -> Option<Weight> {
        Some(self.weight? + self.door_weight())
    }

    /// What a door adds to the cell's weight.
    #[inline]
    pub(crate) fn door_weight(&self) -> Weight {
        if self.role.is_some_and(Role::is_door) {
            DOOR
        } else {
            0
        }
    }
}

/// Every class that the map has had since the unused ones were dropped. The first is that of a cell with no tiles.
#[derive(Clone, Debug)]
pub(super) struct Classes {
    list: Vec<CellClass>,
    /// Whether any of them declares an edge.
    pub(super) has_sides: bool,
    /// See [`Terrain::class_revision`](super::Terrain::class_revision).
    pub(super) revision: u64,
    ids: FxHashMap<ClassKey, u32>,
    /// The surface of each rampart, keyed by its kind. An unnamed tile is keyed by its id.
    ramparts: FxHashMap<(String, Option<TileId>), Surface>,
    access_ids: FxHashMap<(bool, bool, Option<String>), u32>,
}

impl Classes {
    pub(super) fn new(data: &MapData, cell_count: usize) -> Self {
        let mut classes = Self {
            list: Vec::new(),
            has_sides: false,
            revision: new_revision(),
            ids: FxHashMap::default(),
            ramparts: FxHashMap::default(),
            access_ids: FxHashMap::default(),
        };
        classes.intern(data, &ClassKey::default());
        classes.list[0].cell_count = cell_count as u32;
        classes
    }

    pub(super) fn all(&self) -> &[CellClass] {
        &self.list
    }

    #[inline]
    pub(super) fn move_cell(&mut self, from: u32, to: u32) {
        self.list[from as usize].cell_count -= 1;
        self.list[to as usize].cell_count += 1;
        if from != to
            && (self.list[from as usize].cell_count == 0 || self.list[to as usize].cell_count == 1)
        {
            self.revision = new_revision();
        }
    }

    /// Updates the counts after the number of cells has changed. The added or removed cells have no tiles.
    pub(super) fn resize(&mut self, from: usize, to: usize) {
        let empty = &mut self.list[0].cell_count;
        *empty = *empty + to as u32 - from as u32;
    }

    /// Forgets the classes that no cell has, and returns the new id for each old one.
    pub(super) fn drop_unused(&mut self, data: &MapData, tile_ids: &[TileId]) -> Vec<u32> {
        let old = std::mem::replace(self, Self::new(data, 0));
        let mut ids = vec![0; old.list.len()];
        for (mut class_key, old_id) in old.ids {
            let cell_count = old.list[old_id as usize].cell_count;
            if cell_count > 0 {
                for tile in &mut class_key.stack {
                    *tile = tile_ids[usize::from(*tile)];
                }
                let id = self.intern(data, &class_key);
                self.list[id as usize].cell_count = cell_count;
                ids[old_id as usize] = id;
            }
        }
        ids
    }

    pub(super) fn intern(&mut self, data: &MapData, class_key: &ClassKey) -> u32 {
        if let Some(&id) = self.ids.get(class_key) {
            return id;
        }
        let id = self.list.len() as u32;
        let class = self.apply_rules(data, class_key);
        self.has_sides |= !class.sides.is_empty();
        self.list.push(class);
        self.ids.insert(class_key.clone(), id);
        id
    }

    fn apply_rules(&mut self, data: &MapData, class_key: &ClassKey) -> CellClass {
        let tile = |id: TileId| &data.entry(id).1;
        let tiles = || class_key.stack.iter().map(|&id| tile(id));
        let last = class_key.stack.last().copied();
        let deciding_tile = last.filter(|&id| tile(id).collision != Collision::Overlay);
        let role = tiles().find_map(Tile::role);
        let marked = |value| tiles().any(|tile| tile.accessible == Some(value));
        let accessible = !marked(false) && (role != Some(Role::Stairs) || marked(true));
        let outside = tiles().any(Tile::is_outside);
        let key = class_key
            .key
            .as_deref()
            .or_else(|| tiles().find_map(Tile::key));
        let key = key.map(str::to_owned);
        let surface = match (class_key.blocked, deciding_tile) {
            (Some(true), _) => BLOCKED,
            (blocked, deciding_tile) => {
                let by_tile =
                    deciding_tile.map_or(BLOCKED, |id| self.surface_of(id, tile(id), role));
                if blocked == Some(false) {
                    by_tile.max(GROUND)
                } else {
                    by_tile
                }
            }
        };
        let is_solid = || {
            !role.is_some_and(Role::is_door) && deciding_tile.is_none_or(|id| tile(id).is_opaque())
        };
        let opaque = tiles().find_map(|tile| tile.opaque).or(class_key.blocked);
        let mut sides = class_key.set_edges.clone();
        let by_tiles = tiles().flat_map(Tile::sides);
        sides.extend(
            by_tiles.filter_map(|(side, edge)| Some(Side::new(side.delta(data.shape)?, edge))),
        );
        // The sort is stable, so a set edge comes before a tile's, and a tile before those under it.
        sides.sort_by_key(|side| side.dir);
        sides.dedup_by_key(|side| side.dir);
        let next_access_id = self.access_ids.len() as u32;
        let weight = deciding_tile.map_or(ONE, |id| weight::hundredths(tile(id).weight));
        CellClass {
            surface,
            access_id: *self
                .access_ids
                .entry((outside, accessible, key.clone()))
                .or_insert(next_access_id),
            weight: (!class_key.has_weight_override).then_some(weight),
            role,
            outside,
            accessible,
            opaque: opaque.unwrap_or_else(is_solid),
            key,
            stack: class_key.stack.clone(),
            deciding_tile: deciding_tile.filter(|_| class_key.blocked != Some(true)),
            side_masks: SideMasks::of(&sides),
            sides,
            cell_count: 0,
        }
    }

    fn surface_of(&mut self, id: TileId, deciding_tile: &Tile, role: Option<Role>) -> Surface {
        match deciding_tile.collision {
            _ if role.is_some_and(Role::is_door) => GROUND,
            Collision::Passable => GROUND,
            Collision::Wall => {
                let next = GROUND + 1 + self.ramparts.len() as Surface;
                let kind = (
                    deciding_tile.name.clone(),
                    deciding_tile.name.is_empty().then_some(id),
                );
                *self.ramparts.entry(kind).or_insert(next)
            }
            Collision::Block | Collision::Fence | Collision::Overlay => BLOCKED,
        }
    }
}

fn new_revision() -> u64 {
    static REVISIONS: AtomicU64 = AtomicU64::new(0);
    REVISIONS.fetch_add(1, Ordering::Relaxed)
}

impl Index<u32> for Classes {
    type Output = CellClass;

    #[inline]
    fn index(&self, id: u32) -> &CellClass {
        &self.list[id as usize]
    }
}
