//! [`NavGrid`]: the map's data, with everything derived from it kept up to date.

mod buildings;
mod chunks;
mod destinations;
mod edges;
mod edits;
mod history;
mod obstacles;
mod rooms;
mod upkeep;

pub use destinations::{Destination, DestinationKind};
pub use history::GridHistory;
pub use obstacles::ObstacleId;

use std::fmt;

use destinations::Directory;
use obstacles::Obstacles;
use upkeep::Flag;

use crate::accel::{LazyTables, Tables};
use crate::engine::StorePool;
use crate::map::{EMPTY, Floor, GridShape, MapData, MapError, NavPos, Rect, Role, Tile, weight};
use crate::query::{Profiles, Reachability};
use crate::terrain::{BLOCKED, Cell, Journal, Layout, Revision, Terrain};

/// All floors of one map.
///
/// A floor is a stack of layers of [`Tile`]s, each known by a symbol. Every edit takes effect at once,
/// and searches in progress take it into account. The default map has no floors.
///
/// ```
/// use tilepath::{Collision, NavGrid, NavPos, Tile};
///
/// let mut grid = NavGrid::new(8, 8)?;
/// grid.define_tile('~', Tile::new("water").with_collision(Collision::Block))?;
/// grid.set_tile(NavPos::new(3, 3), 0, Some('~'))?;
/// assert!(!grid.is_walkable(NavPos::new(3, 3)));
///
/// // A plank on the layer above decides the cell instead.
/// grid.define_tile('=', Tile::new("bridge"))?;
/// grid.set_tile(NavPos::new(3, 3), 1, Some('='))?;
/// assert!(grid.is_walkable(NavPos::new(3, 3)));
/// # Ok::<(), tilepath::MapError>(())
/// ```
///
/// Two maps are equal if they would be saved alike: obstacles and preparation do not count.
#[derive(Clone)]
pub struct NavGrid {
    pub(crate) data: MapData,
    pub(crate) terrain: Terrain,
    pub(crate) journal: Journal,
    /// Those of an unrestricted walker.
    tables: LazyTables,
    pub(crate) profiles: Profiles,
    pub(crate) reachability: Reachability,
    pub(crate) obstacles: Obstacles,
    pub(crate) pool: StorePool,
    directory: Directory,
    /// Whether [`catch_up`](Self::catch_up) has left some work for its next call.
    is_catching_up: Flag,
    /// The number of tiles and classes at which the unused ones are next dropped.
    next_compaction: usize,
}

impl NavGrid {
    /// A map of one floor, all of it `'.'`: a passable tile of the kind "floor".
    pub fn new(width: u32, height: u32) -> Result<Self, MapError> {
        let mut data = MapData::default();
        data.check_new_floor(width, height)?;
        let bounds = Rect::sized(width, height);
        Layout::new(data.shape, [bounds])?;
        let tile = data.define_tile('.', Tile::new("floor"))?;
        data.floors.push(Floor::filled(String::new(), bounds, tile));
        Self::from_data(data)
    }

    pub(crate) fn from_data(data: MapData) -> Result<Self, MapError> {
        let layout = Layout::new(data.shape, data.floors.iter().map(|floor| floor.bounds))?;
        let terrain = Terrain::new(&data, layout);
        // Built at once, so that the first query does not pay for them.
        let tables = LazyTables::new(Tables::default());
        if !terrain.layout.is_sparse {
            tables.read(&terrain).number_components();
        }
        let grid = Self {
            tables,
            profiles: Profiles::default(),
            terrain,
            data,
            journal: Journal::new(),
            reachability: Reachability::default(),
            obstacles: Obstacles::default(),
            pool: StorePool::default(),
            directory: Directory::default(),
            is_catching_up: Flag::default(),
            next_compaction: chunks::MIN_COMPACTION,
        };
        if !grid.data.rooms.is_empty() {
            grid.destinations();
        }
        Ok(grid)
    }

    /// Which cells are neighbours.
    pub fn shape(&self) -> GridShape {
        self.data.shape
    }

    /// The floors. A [`NavPos::floor`] is an index into them.
    pub fn floors(&self) -> &[Floor] {
        &self.data.floors
    }

    /// Whether a position is on the map.
    pub fn contains(&self, pos: NavPos) -> bool {
        self.terrain.layout.cell(pos).is_some()
    }

    /// Whether any layer has a tile on a cell. None has where a chunk is not loaded.
    #[doc(hidden)]
    pub fn has_tile(&self, pos: NavPos) -> bool {
        let floor = self.floors().get(usize::from(pos.floor));
        (0..floor.map_or(0, Floor::layers)).any(|layer| self.symbol_at(pos, layer).is_some())
    }

    /// Whether a cell is open to someone who holds every key. Nothing off the map is.
    ///
    /// [`can_enter`](Self::can_enter) answers for one character's options.
    pub fn is_walkable(&self, pos: NavPos) -> bool {
        self.terrain
            .layout
            .cell(pos)
            .is_some_and(|cell| self.terrain.surface(cell) != BLOCKED)
    }

    /// What a straight step into a walkable cell costs, with its door if it has one.
    pub fn weight(&self, pos: NavPos) -> Option<f64> {
        let cell = self
            .terrain
            .layout
            .cell(pos)
            .filter(|_| self.is_walkable(pos))?;
        Some(weight::to_f64(self.terrain.weights[cell]))
    }

    /// The role that a cell's tiles give it.
    pub fn role(&self, pos: NavPos) -> Option<Role> {
        self.terrain.class(self.terrain.layout.cell(pos)?).role
    }

    /// Every defined tile, with its symbol.
    pub fn tiles(&self) -> impl Iterator<Item = (char, &Tile)> {
        self.data.tiles.iter().map(|(symbol, tile)| (*symbol, tile))
    }

    /// The tile that a symbol stands for.
    pub fn tile(&self, symbol: char) -> Option<&Tile> {
        Some(&self.data.entry(self.data.tile_id(symbol).ok()?).1)
    }

    /// The symbol of the tile on one layer of a cell, if there is one.
    pub fn symbol_at(&self, pos: NavPos, layer: usize) -> Option<char> {
        self.data.check_pos(pos).ok()?;
        let floor = &self.data.floors[usize::from(pos.floor)];
        let id = floor.layers.get(layer)?[floor.index_of(pos)];
        (id != EMPTY).then(|| self.data.entry(id).0)
    }

    /// The state that the map is in. Keep it to ask later what has changed.
    pub fn revision(&self) -> Revision {
        self.journal.now()
    }

    /// The cells whose walkability, weight, edges or links have changed since a revision, perhaps with repeats.
    ///
    /// They include every cell of a chunk that was inserted or removed, which may now be off the map.
    /// `None` means that any cell may have: the revision is long past, or is another map's.
    pub fn changed_since(&self, revision: Revision) -> Option<impl Iterator<Item = NavPos>> {
        let edits = self.journal.since(revision)?;
        Some(edits.flat_map(|edit| edit.rect().positions(edit.corner.floor)))
    }

    /// Whether an edit since a revision may have opened a route, or made one cheaper.
    pub fn opened_since(&self, revision: Revision) -> bool {
        self.journal.opened_since(revision)
    }

    fn cell(&self, pos: NavPos) -> Result<Cell, MapError> {
        self.data.check_pos(pos)?;
        Ok(self.terrain.layout.cell_unchecked(pos))
    }
}

impl Default for NavGrid {
    fn default() -> Self {
        Self::from_data(MapData::default()).expect("a map with no floors is within every limit")
    }
}

impl PartialEq for NavGrid {
    fn eq(&self, other: &Self) -> bool {
        self.data == other.data
    }
}

impl fmt::Debug for NavGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sizes: Vec<_> = self
            .floors()
            .iter()
            .map(|floor| (floor.width(), floor.height()))
            .collect();
        f.debug_struct("NavGrid")
            .field("shape", &self.data.shape)
            .field("floors", &sizes)
            .field("links", &self.data.links.len())
            .finish_non_exhaustive()
    }
}
