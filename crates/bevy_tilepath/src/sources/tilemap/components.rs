//! What a game puts on its map, its tilemaps and its tiles.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use bevy::prelude::*;
use tilepath::{Collision, Link, NavPos, Tile};

use super::edits::Detection;
use super::sync::TilemapSync;

/// A map that is made of `bevy_ecs_tilemap` tilemaps, and follows every edit to them.
///
/// Spawn one, and mark each tilemap that counts with a [`NavLayer`]. The entity gets its
/// [`NavMap`](crate::NavMap) as soon as there is a layer, and characters wait until then. Size, spacing,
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
/// The tilemaps own the grid's tiles, floors and shape. All else that the game sets through
/// [`grid_mut`](crate::NavMap::grid_mut), such as overrides and links, outlasts edits to them.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "bevy_tilepath::tilemap::components"]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, TilemapSync)]
pub struct NavTilemap {
    pub(super) links: Vec<Link>,
    pub(super) names: Vec<(String, NavPos)>,
    change_detection: bool,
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

    pub(super) fn detection(&self) -> Detection {
        if self.change_detection {
            Detection::Changes
        } else {
            Detection::Inserts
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
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(InsertionOrder)]
pub struct NavLayer {
    unlisted: Tile,
    listed: BTreeMap<u32, Tile>,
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

    /// Gives the tiles with these texture indices a kind, a collision, a weight or a role.
    #[must_use]
    pub fn with_tile(mut self, textures: impl IntoIterator<Item = u32>, tile: Tile) -> Self {
        let entries = textures.into_iter().map(|index| (index, tile.clone()));
        self.listed.extend(entries);
        self
    }

    pub(super) fn tile(&self, texture: Option<u32>) -> &Tile {
        let listed = texture.and_then(|index| self.listed.get(&index));
        listed.unwrap_or(&self.unlisted)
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

pub(super) fn blocked() -> Tile {
    Tile::new("blocked").with_collision(Collision::Block)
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
