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

/// A map that is made of `bevy_ecs_tilemap` tilemaps, and follows every edit to them.
///
/// Spawn one, and mark each tilemap that counts with a [`NavLayer`]. The entity gets its
/// [`NavMap`](crate::NavMap) as soon as its layers are read, and characters wait until then. That takes one tick for up to
/// 65,536 cells, and beyond that about three for each 16,384, unless [`NavChunks::with_cells_per_tick`] says otherwise. Size, spacing,
/// type, anchor and transform all come from the tilemaps, and a `TilePos` is the [`NavPos`] of its cell.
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
/// Tilemaps that lie side by side are joined into one floor, and may come and go as chunks do. The first one keeps its
/// `TilePos`, the others count on from it, and no `NavPos` ever shifts. [`NavChunks`] can count them from this entity.
///
/// The tilemaps own the grid's tiles, floors and shape. All else that the game sets through
/// [`grid_mut`](crate::NavMap::grid_mut), such as overrides and links, outlasts edits to them. On a joined floor it
/// goes when its tilemap is despawned.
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
    /// Adds stairs, an elevator or a portal as soon as the tiles of its stops are there.
    #[must_use]
    pub fn with_link(mut self, link: Link) -> Self {
        self.links.push(link);
        self
    }

    /// Names the room or the exit door at a cell as soon as its tile is there.
    #[must_use]
    pub fn with_name(mut self, name: impl Into<String>, at: NavPos) -> Self {
        self.names.push((name.into(), at));
        self
    }

    /// Says whether to look for tiles that were changed through `&mut`. It is on by default.
    ///
    /// Bevy keeps no list of those, so finding them takes a glance at every tile in every tick. With it off
    /// an idle map costs nothing at any size, and only spawning, despawning, `insert` and `remove` are sure
    /// to be noticed.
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

/// How the tilemaps of a [`NavTilemap`] that lie side by side count their cells, and how fast they load.
///
/// A map gets one by itself once two tilemaps have joined. Save it with the map: the cells then keep their positions
/// whichever chunks are spawned after a load.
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
    /// The floors that have had tilemaps side by side, which one chunk alone would not show.
    pub(crate) joined_floors: Vec<u16>,
}

impl NavChunks {
    /// Counts cells from the map entity's origin: (0, 0) is where a tilemap with no translation has its first tile.
    ///
    /// The chunk that is 3 chunks of 32 tiles to the east then starts at x = 96, whichever was loaded first. Moving a
    /// tilemap moves its tiles to other cells. To move the whole map, move the map entity along with them.
    #[must_use]
    pub fn with_fixed_origin(self) -> Self {
        Self {
            has_fixed_origin: true,
            ..self
        }
    }

    /// Sets how many cells a tick takes onto the map, and how many off it, before it leaves the other chunks to the
    /// next tick. The default is 1024. At least one chunk gets its turn, and always with all its layers.
    ///
    /// With `u32::MAX` every chunk, and a new map of any size, is there in the tick after it is spawned.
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

/// Makes a tilemap a layer of a [`NavTilemap`], and says what its texture indices mean.
///
/// Layers stack as they are drawn: by z, and at equal z in the order that they were marked. A layer is on
/// floor 0 unless it has a [`NavFloor`](crate::NavFloor). It belongs to the map that its
/// [`OnMap`](crate::OnMap) names, or else to one on itself or an ancestor, or else to the only one.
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
    /// A layer on which every tile is `unlisted`, but for those that are then listed.
    ///
    /// On the default layer they are passable, of weight 1 and of the kind "floor".
    pub fn new(unlisted: Tile) -> Self {
        Self {
            unlisted,
            listed: BTreeMap::new(),
        }
    }

    /// Makes the tiles with these texture indices block. Their kind is "blocked".
    #[must_use]
    pub fn with_blocked(self, textures: impl IntoIterator<Item = u32>) -> Self {
        self.with_tile(textures, blocked())
    }

    /// Gives the tiles with these texture indices a kind, a collision, a weight, a role or sides.
    ///
    /// Sides follow the picture when a tile has a `TileFlip`.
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

/// What one tile entity means, whatever its [`NavLayer`] says of its texture index.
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
    /// A tile that blocks, of the kind "blocked".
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
