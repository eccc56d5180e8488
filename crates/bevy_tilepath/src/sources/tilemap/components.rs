//! What a game puts on its map, its tilemaps and its tiles.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::{TileFlip, TilemapType};
use tilepath::{Link, NavPos, Tile};

use super::edits::Detection;
use super::sync::TilemapSync;
use crate::sources::writer::{CellBudget, blocked, flipped};

/// Builds a map from `bevy_ecs_tilemap` tilemaps, and updates it on every edit to them.
///
/// Spawn an entity with this component, and add a [`NavLayer`] to each tilemap that affects walking. The map's size,
/// spacing, type, anchor and transform all come from the tilemaps. A tile's `TilePos` is the [`NavPos`] of its cell.
///
/// The entity gets its [`NavMap`](crate::NavMap) as soon as its layers have been read, and characters wait until then.
/// Reading takes one tick for up to 65,536 cells. A larger map takes about three ticks for each 16,384 cells, unless
/// [`NavChunks::with_cells_per_tick`] sets a higher rate.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// # const WATER: u32 = 1;
/// # const ROCK: u32 = 2;
/// fn make_walkable(mut commands: Commands, tilemap: Entity) {
///     commands.spawn(NavTilemap::default());
///     commands.entity(tilemap).insert(NavLayer::default().with_blocked([WATER, ROCK]));
/// }
/// ```
///
/// Tilemaps that are side by side are joined into one floor, and may be spawned and despawned as chunks. The cells of
/// the first tilemap keep their `TilePos` as their position, and the cells of the others are counted on from there. A
/// cell's `NavPos` never changes afterwards. To count cells from this entity's origin instead, see [`NavChunks`].
///
/// The tilemaps control the grid's tiles, floors and shape. Everything else that the game sets through
/// [`grid_mut`](crate::NavMap::grid_mut), such as overrides and links, survives edits to the tilemaps. On a joined
/// floor, those settings are removed when their tilemap is despawned.
#[doc(alias = "chunk")]
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "bevy_tilepath::tilemap::components"]
#[reflect(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[require(Transform, TilemapSync)]
pub struct NavTilemap {
    pub(crate) links: Vec<Link>,
    pub(crate) names: Vec<(String, NavPos)>,
    pub(crate) change_detection: bool,
}

impl NavTilemap {
    /// Adds a link (stairs, an elevator or a portal) to the map, as soon as the tiles of its stops exist.
    #[must_use]
    pub fn with_link(mut self, link: Link) -> Self {
        self.links.push(link);
        self
    }

    /// Gives a name to the room or the exit door at a cell, as soon as the tile of that cell exists.
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>, at: NavPos) -> Self {
        self.names.push((name.into(), at));
        self
    }

    /// Sets whether the plugin looks for tiles that were changed through `&mut`. The default is `true`.
    ///
    /// Bevy keeps no list of changed components, so this takes a quick check of every tile in every tick. With `false`,
    /// an idle map of any size costs nothing. The plugin is then only sure to notice spawning, despawning, `insert` and
    /// `remove`.
    #[must_use]
    pub fn with_change_detection(self, change_detection: bool) -> Self {
        Self {
            change_detection,
            ..self
        }
    }

    pub(super) fn detection(&self, has_sides: bool) -> Detection {
        match (self.change_detection, has_sides) {
            (false, _) => Detection::Inserts,
            (true, false) => Detection::Changes,
            (true, true) => Detection::Flips,
        }
    }
}

impl Default for NavTilemap {
    fn default() -> Self {
        Self {
            links: Vec::new(),
            names: Vec::new(),
            change_detection: true,
        }
    }
}

/// Settings for a [`NavTilemap`] that is made of chunks, which are tilemaps side by side: how cells are numbered, and
/// how fast chunks load.
///
/// A map gets this component automatically when two tilemaps have been joined. Save it with the map, so that the cells
/// keep their positions whichever chunks are spawned after loading.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// fn spawn_endless_map(mut commands: Commands) {
///     commands.spawn((NavTilemap::default(), NavChunks::default().with_fixed_origin()));
/// }
/// ```
#[doc(alias = "streaming", alias = "infinite", alias = "endless")]
#[derive(Component, Clone, Debug, PartialEq, Eq, Reflect)]
#[type_path = "bevy_tilepath::tilemap::components"]
#[reflect(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NavChunks {
    pub(crate) has_fixed_origin: bool,
    pub(crate) cells_per_tick: u32,
    /// The floors that have had tilemaps side by side. This cannot be detected while only one chunk is loaded.
    pub(crate) joined_floors: Vec<u16>,
}

impl NavChunks {
    /// Counts cells from the map entity's origin. Cell (0, 0) is where a tilemap with no translation has its first
    /// tile.
    ///
    /// For example, with chunks that are 32 tiles wide, the chunk that is 3 chunks to the east starts at x = 96,
    /// whichever chunk was loaded first. Moving a tilemap moves its tiles to other cells. To move the whole map, move
    /// the map entity together with the tilemaps.
    #[must_use]
    pub fn with_fixed_origin(self) -> Self {
        Self {
            has_fixed_origin: true,
            ..self
        }
    }

    /// Sets how many cells one tick may add to the map, and how many it may remove. The default is 1024.
    ///
    /// The remaining chunks wait for the next tick. Each tick processes at least one chunk, and always all the layers
    /// of a chunk together.
    ///
    /// With `u32::MAX`, every chunk, and a new map of any size, is ready in the tick after it is spawned.
    #[must_use]
    pub fn with_cells_per_tick(self, cells_per_tick: u32) -> Self {
        Self {
            cells_per_tick,
            ..self
        }
    }

    pub(super) fn budget(&self) -> CellBudget {
        CellBudget(self.cells_per_tick.max(1))
    }
}

impl Default for NavChunks {
    fn default() -> Self {
        Self {
            has_fixed_origin: false,
            cells_per_tick: 1024,
            joined_floors: Vec::new(),
        }
    }
}

/// Makes a tilemap a layer of a [`NavTilemap`], and says what its texture indices mean for walking.
///
/// Layers stack in the order in which they are drawn: by z, and at equal z in the order in which they got this
/// component. A layer is on floor 0 unless it has a [`NavFloor`](crate::NavFloor).
///
/// A layer belongs to the map that its [`OnMap`](crate::OnMap) names. Without `OnMap`, it belongs to the `NavTilemap`
/// on the same entity or on an ancestor, or else to the only `NavTilemap` in the world. If a layer has no map or does
/// not fit its map, it is left out and an error is logged.
///
/// ```
/// # use bevy_tilepath::prelude::*;
/// let ground = NavLayer::default()
///     .with_blocked(23..=35)
///     .with_tile([37, 38], Tile::new("marsh").with_weight(4.0));
/// let tree_tops = NavLayer::new(Tile::new("leaves").with_collision(Collision::Overlay));
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "bevy_tilepath::tilemap::components"]
#[reflect(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[require(InsertionOrder)]
pub struct NavLayer {
    pub(crate) unlisted: Tile,
    pub(crate) listed: BTreeMap<u32, Tile>,
}

impl NavLayer {
    /// Creates a layer that treats every texture index as the tile `unlisted`, except for the indices that you list
    /// afterwards.
    ///
    /// In the default layer, unlisted tiles are passable, and have weight 1 and the kind "floor".
    pub fn new(unlisted: Tile) -> Self {
        Self {
            unlisted,
            listed: BTreeMap::new(),
        }
    }

    /// Makes the tiles with these texture indices block movement. They get the kind "blocked".
    #[must_use]
    pub fn with_blocked(self, textures: impl IntoIterator<Item = u32>) -> Self {
        self.with_tile(textures, blocked())
    }

    /// Treats the tiles with these texture indices as this tile, which sets their kind, collision, weight, role and
    /// sides.
    ///
    /// If a tile has a `TileFlip`, its sides are flipped together with its image.
    #[must_use]
    pub fn with_tile(mut self, textures: impl IntoIterator<Item = u32>, tile: Tile) -> Self {
        let entries = textures.into_iter().map(|index| (index, tile.clone()));
        self.listed.extend(entries);
        self
    }

    pub(super) fn tile(
        &self,
        texture: Option<u32>,
        flip: TileFlip,
        kind: TilemapType,
    ) -> Cow<'_, Tile> {
        match texture.and_then(|index| self.listed.get(&index)) {
            Some(tile) => flipped(tile, flip, matches!(kind, TilemapType::Isometric(_))),
            None => Cow::Borrowed(&self.unlisted),
        }
    }
}

impl Default for NavLayer {
    fn default() -> Self {
        Self::new(Tile::new("floor"))
    }
}

/// Sets what one tile entity means for walking. It overrides what the [`NavLayer`] says about the tile's texture index.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// fn flood(mut commands: Commands, tile: Entity) {
///     commands.entity(tile).insert(NavTile(Tile::new("puddle").with_weight(3.0)));
/// }
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "bevy_tilepath::tilemap::components"]
#[reflect(Component, Clone, Debug, PartialEq)]
pub struct NavTile(pub Tile);

impl NavTile {
    /// Creates a tile that blocks movement, of the kind "blocked".
    pub fn blocked() -> Self {
        Self(blocked())
    }
}

/// Orders layers of equal z. Entity ids would not do, as Bevy reuses them in any order.
#[derive(Component, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct InsertionOrder(u64);

impl Default for InsertionOrder {
    fn default() -> Self {
        static MARKED: AtomicU64 = AtomicU64::new(0);
        Self(MARKED.fetch_add(1, Ordering::Relaxed))
    }
}
