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

/// A tile map with all its floors. Every search and query runs on one.
///
/// A floor is a stack of layers of [`Tile`]s, and each tile is identified by a symbol. Every edit takes effect
/// immediately, including for searches in progress. The default map has no floors.
///
/// A *walker* is whoever a query is for. [`SearchOptions`](crate::SearchOptions) describes the walker's size, keys and
/// other rules.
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
/// Two maps are equal if their saved data is equal. Obstacles and [preparation](Self::prepare) are not compared.
#[derive(Clone)]
pub struct NavGrid {
    pub(crate) data: MapData,
    pub(crate) terrain: Terrain,
    pub(crate) journal: Journal,
    /// The acceleration tables for an unrestricted walker.
    tables: LazyTables,
    pub(crate) profiles: Profiles,
    pub(crate) reachability: Reachability,
    pub(crate) obstacles: Obstacles,
    pub(crate) pool: StorePool,
    directory: Directory,
    /// Whether [`catch_up`](Self::catch_up) has left some work for its next call.
    is_catching_up: Flag,
    /// The number of tiles and classes at which the unused ones will next be dropped.
    next_compaction: usize,
}

impl NavGrid {
    /// Creates a map with one floor of `width` × `height` cells. Every cell has the tile `'.'`, which is passable and
    /// of the kind "floor".
    ///
    /// Returns an error if a side is 0 or above 16,384, or if the map would have too many cells.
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
        // The tables are built here, so that the first query does not have to build them.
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

    /// The shape of the grid, which decides which cells are neighbours.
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

    /// Whether a cell has a tile on any layer. It is false where a chunk is not loaded.
    #[doc(hidden)]
    pub fn has_tile(&self, pos: NavPos) -> bool {
        let floor = self.floors().get(usize::from(pos.floor));
        (0..floor.map_or(0, Floor::layers)).any(|layer| self.symbol_at(pos, layer).is_some())
    }

    /// Whether a walker that holds every key can stand on a cell. It is false off the map and under an obstacle. It is
    /// true on a [rampart](crate::Collision::Wall).
    ///
    /// To test a cell for one walker's options, use [`can_enter`](Self::can_enter).
    pub fn is_walkable(&self, pos: NavPos) -> bool {
        self.terrain
            .layout
            .cell(pos)
            .is_some_and(|cell| self.terrain.surface(cell) != BLOCKED)
    }

    /// The cost of a straight step into a cell, including the 3 that a door adds. Returns `None` if the cell is not
    /// [walkable](Self::is_walkable).
    pub fn weight(&self, pos: NavPos) -> Option<f64> {
        let cell = self
            .terrain
            .layout
            .cell(pos)
            .filter(|_| self.is_walkable(pos))?;
        Some(weight::to_f64(self.terrain.weights[cell]))
    }

    /// The role of a cell, if any. It comes from the top tile that has a role, down to the
    /// [deciding tile](crate::Collision).
    pub fn role(&self, pos: NavPos) -> Option<Role> {
        self.terrain.class(self.terrain.layout.cell(pos)?).role
    }

    /// Every defined tile, with its symbol.
    pub fn tiles(&self) -> impl Iterator<Item = (char, &Tile)> {
        self.data.tiles.iter().map(|(symbol, tile)| (*symbol, tile))
    }

    /// The tile that is defined for a symbol, if any.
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

    /// Identifies the map's current state. Pass it to [`changed_since`](Self::changed_since) later to learn what has
    /// changed.
    pub fn revision(&self) -> Revision {
        self.journal.now()
    }

    /// Lists the cells whose walkability, weight, edges or links have changed since a revision. A cell may be listed
    /// more than once.
    ///
    /// The list includes every cell of a chunk that was inserted or removed, so some cells may be off the map.
    ///
    /// `None` means that any cell may have changed. That happens if the revision is too old, if it belongs to another
    /// map, or if the whole map was rebuilt.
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
