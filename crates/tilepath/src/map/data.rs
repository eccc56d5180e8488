//! A map as it is saved, and the checks that keep it well formed.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::limits::{MAX_FLOORS, MAX_TILES};
use super::weight::{self, Weight};
use super::{Collision, Edges, Floor, GridShape, Link, LinkKind, MapError, NavPos, Tile};

/// One more than a tile's index in [`MapData::tiles`].
pub(crate) type TileId = u16;
pub(crate) const EMPTY: TileId = 0;

/// The values that are set for one cell and take precedence over its tiles.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Override {
    pub(crate) weight: Option<Weight>,
    pub(crate) blocked: Option<bool>,
    pub(crate) key: Option<String>,
}

/// A name for the room or the exit at a cell.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Label {
    pub(crate) name: String,
    pub(crate) at: NavPos,
}

/// Everything about a map that is saved.
#[derive(Clone, Debug, Default)]
pub(crate) struct MapData {
    pub(crate) shape: GridShape,
    pub(crate) tiles: Vec<(char, Tile)>,
    pub(crate) floors: Vec<Floor>,
    /// An entry is removed when all its fields are `None`.
    pub(crate) overrides: BTreeMap<NavPos, Override>,
    pub(crate) edges: Edges,
    pub(crate) rooms: Vec<Label>,
    pub(crate) exits: Vec<Label>,
    pub(crate) links: Vec<Link>,
    ids: FxHashMap<char, TileId>,
    /// The names of the rooms, exits and links. For a link, the value is its last known index, which may be stale.
    names: FxHashMap<String, usize>,
    /// The symbols that only chunks have defined.
    pub(super) imported: FxHashSet<char>,
}

impl MapData {
    pub(crate) fn tile_id(&self, symbol: char) -> Result<TileId, MapError> {
        let id = self.ids.get(&symbol).copied();
        id.ok_or(MapError::UnknownTile { symbol })
    }

    /// The symbol and the tile of an id other than [`EMPTY`].
    pub(crate) fn entry(&self, id: TileId) -> &(char, Tile) {
        &self.tiles[usize::from(id) - 1]
    }

    pub(crate) fn define_tile(&mut self, symbol: char, mut tile: Tile) -> Result<TileId, MapError> {
        if symbol.is_whitespace() || symbol.is_control() {
            return Err(MapError::BadSymbol { symbol });
        }
        tile.weight = weight::to_f64(weight::checked(tile.weight)?);
        for (side, edge) in std::mem::take(&mut tile.sides) {
            side.check(self.shape)?;
            tile = tile.with_side(side, edge.checked()?);
        }
        if let Ok(id) = self.tile_id(symbol) {
            self.imported.remove(&symbol);
            self.tiles[usize::from(id) - 1].1 = tile;
            return Ok(id);
        }
        MapError::check_limit("tiles", self.tiles.len() as u64 + 1, MAX_TILES as u64)?;
        Ok(self.push_tile(symbol, tile))
    }

    pub(super) fn push_tile(&mut self, symbol: char, tile: Tile) -> TileId {
        self.tiles.push((symbol, tile));
        let id = self.tiles.len() as TileId;
        self.ids.insert(symbol, id);
        id
    }

    pub(super) fn take_tiles(&mut self) -> Vec<(char, Tile)> {
        self.ids.clear();
        std::mem::take(&mut self.tiles)
    }

    /// Checks that a floor of this size may be added, before its layers are allocated.
    pub(crate) fn check_new_floor(&self, width: u32, height: u32) -> Result<(), MapError> {
        Floor::check_size(width, height)?;
        MapError::check_limit("floors", self.floors.len() as u64 + 1, MAX_FLOORS as u64)
    }

    pub(crate) fn floor(&self, floor: u16) -> Result<&Floor, MapError> {
        let floors = self.floors.len();
        let found = self.floors.get(usize::from(floor));
        found.ok_or(MapError::NoSuchFloor { floor, floors })
    }

    pub(crate) fn check_pos(&self, pos: NavPos) -> Result<(), MapError> {
        let bounds = self.floor(pos.floor)?.bounds;
        if bounds.contains(pos) {
            return Ok(());
        }
        Err(MapError::out_of_bounds(pos, bounds))
    }

    /// The positions of all overrides, edges, names and link stops.
    pub(crate) fn referenced_positions(&self) -> impl Iterator<Item = NavPos> {
        let labels = self.rooms.iter().chain(&self.exits).map(|label| label.at);
        let stops = self.links.iter().flat_map(|link| &link.stops);
        self.overrides
            .keys()
            .copied()
            .chain(self.edges.cells())
            .chain(labels)
            .chain(stops.copied())
    }

    /// Checks that the tiles' sides and the edges are valid on a grid of this shape. `place` first moves each edge's
    /// cells.
    pub(crate) fn check_edges(
        &self,
        shape: GridShape,
        place: impl Fn(NavPos) -> NavPos,
    ) -> Result<(), MapError> {
        for (side, _) in self.tiles.iter().flat_map(|(_, tile)| tile.sides()) {
            side.check(shape)?;
        }
        for (from, to, _) in self.edges.iter() {
            shape.edge_delta(place(from), place(to))?;
        }
        Ok(())
    }

    /// The tiles that count at a cell, top first: the overlays, then the deciding tile if there is one.
    pub(crate) fn stack(&self, pos: NavPos, stack: &mut Vec<TileId>) {
        let floor = &self.floors[usize::from(pos.floor)];
        let index = floor.index_of(pos);
        stack.clear();
        for layer in floor.layers.iter().rev() {
            let id = layer[index];
            if id != EMPTY {
                stack.push(id);
                if self.entry(id).1.collision != Collision::Overlay {
                    return;
                }
            }
        }
    }

    pub(crate) fn claim_name(&mut self, name: &str) -> Result<(), MapError> {
        if let Entry::Vacant(entry) = self.names.entry(name.to_owned()) {
            entry.insert(self.links.len());
            return Ok(());
        }
        Err(MapError::RepeatedName {
            name: name.to_owned(),
        })
    }

    pub(crate) fn release_name(&mut self, name: &str) {
        self.names.remove(name);
    }

    /// Adds a link, after checking that its stops are on the map. `NavGrid` checks the roles of their cells.
    pub(crate) fn push_link(&mut self, mut link: Link) -> Result<(), MapError> {
        if link.name.is_empty() {
            link.name = self.free_name(link.kind);
        }
        if let Some(problem) = link.pause_problem().or_else(|| self.link_problem(&link)) {
            return Err(MapError::BadLink {
                name: link.name,
                problem,
            });
        }
        self.claim_name(&link.name)?;
        link.cost = weight::to_f64(weight::hundredths(link.cost));
        self.links.push(link);
        Ok(())
    }

    /// A name for the next link, numbered after its place in the list.
    fn free_name(&self, kind: LinkKind) -> String {
        let name = |skipped: usize| format!("{kind:?} {}", self.links.len() + 1 + skipped);
        let is_taken = |skipped| self.names.contains_key(&name(skipped));
        // After many links are added and removed, thousands of consecutive numbers may be taken. A binary search finds
        // the end of such a run.
        let (mut after_taken, mut free) = (0, 0);
        while is_taken(free) {
            (after_taken, free) = (free + 1, 2 * free + 1);
        }
        while after_taken < free {
            match usize::midpoint(after_taken, free) {
                middle if is_taken(middle) => after_taken = middle + 1,
                middle => free = middle,
            }
        }
        name(free)
    }

    pub(crate) fn link_index(&mut self, name: &str) -> Result<usize, MapError> {
        let look_up = |data: &Self| {
            let index = *data.names.get(name)?;
            (data.links.get(index)?.name == name).then_some(index)
        };
        // Removing a chunk's links shifts the rest of the list.
        if look_up(self).is_none() {
            (0..self.links.len()).for_each(|index| self.note_link_index(index));
        }
        let names = self.links.iter().map(Link::name);
        look_up(self).ok_or_else(|| MapError::unknown_name("link", name, names))
    }

    fn note_link_index(&mut self, index: usize) {
        let link = self.links.get(index);
        if let Some(known) = link.and_then(|link| self.names.get_mut(&link.name)) {
            *known = index;
        }
    }

    /// Removes a link. The last link takes its index.
    pub(crate) fn swap_remove_link(&mut self, index: usize) -> Link {
        let link = self.links.swap_remove(index);
        self.release_name(&link.name);
        self.note_link_index(index);
        link
    }

    fn link_problem(&self, link: &Link) -> Option<String> {
        let count = link.stops.len();
        if link.kind == LinkKind::Portal && count != 2 {
            return Some(format!("is a portal, which needs 2 stops, but has {count}"));
        }
        if count < 2 {
            return Some(format!("needs at least 2 stops, but has {count}"));
        }
        if !(0.0..=10_000.0).contains(&link.cost) {
            return Some(format!(
                "costs {}, which is not between 0 and 10000",
                link.cost
            ));
        }
        let mut seen = BTreeSet::new();
        link.stops
            .iter()
            .find_map(|&stop| match self.check_pos(stop) {
                Err(error) => Some(format!("has a bad stop: {error}")),
                Ok(()) if !seen.insert(stop) => Some(format!("lists the stop {stop} twice")),
                Ok(()) => None,
            })
    }

    /// Whether two floors show the same symbols, whatever ids their maps gave them.
    fn same_floor(&self, ours: &Floor, other: &Self, theirs: &Floor) -> bool {
        let symbol = |data: &Self, id| (id != EMPTY).then(|| data.entry(id).0);
        let cells = ours
            .layers
            .iter()
            .flatten()
            .zip(theirs.layers.iter().flatten());
        (&ours.name, ours.bounds, ours.layers()) == (&theirs.name, theirs.bounds, theirs.layers())
            && cells
                .into_iter()
                .all(|(&a, &b)| symbol(self, a) == symbol(other, b))
    }
}

impl PartialEq for MapData {
    fn eq(&self, other: &Self) -> bool {
        let has_tile = |entry: &(char, Tile)| {
            other
                .tile_id(entry.0)
                .is_ok_and(|id| other.entry(id) == entry)
        };
        let mut floors = self.floors.iter().zip(&other.floors);
        (self.shape, self.tiles.len(), self.floors.len())
            == (other.shape, other.tiles.len(), other.floors.len())
            && (&self.overrides, &self.rooms, &self.exits, &self.links)
                == (&other.overrides, &other.rooms, &other.exits, &other.links)
            && self.edges == other.edges
            && self.tiles.iter().all(has_tile)
            && floors.all(|(ours, theirs)| self.same_floor(ours, other, theirs))
    }
}
