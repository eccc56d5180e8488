//! What a game puts beside its `TiledMap`.

use bevy::prelude::*;
use tilepath::{Link, Tile};

use crate::sources::levels::LevelSync;
use crate::sources::writer::blocked;

/// Builds a map from the Tiled maps that `bevy_ecs_tiled` has loaded, and updates it on each reload.
///
/// Put this component on the entity that has the `TiledMap`, and use [selectors](TiledSelector) to say which parts of
/// the file affect walking. On a `TiledWorld`, or on any other ancestor, it joins all the Tiled maps below that entity.
/// The entity gets its [`NavMap`](crate::NavMap) when a file has loaded.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_ecs_tiled::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// fn load_map(mut commands: Commands, assets: Res<AssetServer>) {
///     commands.spawn((
///         TiledMap(assets.load("town.tmx")),
///         NavTiledMap::default()
///             .with_blocked(TiledSelector::layer("Walls"))
///             .with_tile(TiledSelector::class("marsh"), Tile::new("marsh").with_weight(4.0))
///             .with_destinations(TiledSelector::layer("Shops")),
///     ));
/// }
/// ```
///
/// Where no selector matches, collision shapes block, and the custom properties `collision` and `weight` are used. Any
/// other tile is walkable floor, but it never opens a cell that a lower layer blocks.
///
/// The settings of an object override those of its tile. The settings of a tile override those of its layer, and the
/// settings of a layer override those of its group. At each of these levels, the last matching selector overrides the
/// custom properties.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[type_path = "bevy_tilepath::tiled"]
#[reflect(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[require(Transform, LevelSync)]
pub struct NavTiledMap {
    /// A rule with no tile means that the selection is ignored.
    pub(crate) rules: Vec<(TiledSelector, Option<Tile>)>,
    pub(crate) destinations: Vec<TiledSelector>,
    pub(crate) background: Option<Tile>,
    pub(crate) links: Vec<Link>,
}

impl NavTiledMap {
    /// Makes everything that the selector matches block movement. Those tiles get the kind "blocked".
    #[must_use]
    pub fn with_blocked(self, selector: TiledSelector) -> Self {
        self.with_tile(selector, blocked())
    }

    /// Treats everything that the selector matches as this tile, which sets its kind, collision, weight, role and
    /// sides.
    #[must_use]
    pub fn with_tile(mut self, selector: TiledSelector, tile: Tile) -> Self {
        self.rules.push((selector, Some(tile)));
        self
    }

    /// Ignores everything that the selector matches, including its contents.
    #[must_use]
    pub fn with_ignored(mut self, selector: TiledSelector) -> Self {
        self.rules.push((selector, None));
        self
    }

    /// Makes the selected objects [destinations](crate::TargetPos::destination), under their names in Tiled. Objects
    /// with no name are skipped.
    #[must_use]
    pub fn with_destinations(mut self, selector: TiledSelector) -> Self {
        self.destinations.push(selector);
        self
    }

    /// Sets the tile for cells that have no tile in the file. By default those cells are not walkable.
    #[must_use]
    pub fn with_background(self, background: Tile) -> Self {
        Self {
            background: Some(background),
            ..self
        }
    }

    /// Adds a link (stairs, an elevator or a portal). The link exists whenever the Tiled maps that contain its stops
    /// are loaded.
    #[must_use]
    pub fn with_link(mut self, link: Link) -> Self {
        self.links.push(link);
        self
    }
}

/// Selects layers, tiles or objects of a Tiled map, for a [`NavTiledMap`].
///
/// A warning is logged for a selector that matches nothing in a file.
///
/// ```
/// # use bevy_tilepath::prelude::*;
/// let map = NavTiledMap::default().with_blocked(TiledSelector::terrain("Water"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Reflect, serde::Serialize, serde::Deserialize)]
#[type_path = "bevy_tilepath::tiled"]
#[reflect(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TiledSelector(pub(super) Selector);

#[derive(Clone, Debug, PartialEq, Eq, Reflect)]
pub(crate) enum Selector {
    Layer(String),
    Class(String),
    Property(String),
    PropertyValue(String, String),
    Terrain(String),
    Tiles(String, Vec<u32>),
    CollisionShapes,
}

impl TiledSelector {
    /// Selects every tile and object in the layers or groups that have this name.
    pub fn layer(name: impl Into<String>) -> Self {
        Self(Selector::Layer(name.into()))
    }

    /// Selects the tiles, objects, collision shapes and layers of this class. Tiled also calls the class their type.
    pub fn class(class: impl Into<String>) -> Self {
        Self(Selector::Class(class.into()))
    }

    /// Selects everything that has this custom property, unless its value is false, "no", 0 or empty.
    pub fn property(name: impl Into<String>) -> Self {
        Self(Selector::Property(name.into()))
    }

    /// Selects everything whose custom property has this value, which may be a string, a number or a boolean.
    pub fn property_value(name: impl Into<String>, value: impl ToString) -> Self {
        Self(Selector::PropertyValue(name.into(), value.to_string()))
    }

    /// Selects the tiles that are at least half marked with this terrain in a terrain set.
    pub fn terrain(name: impl Into<String>) -> Self {
        Self(Selector::Terrain(name.into()))
    }

    /// Selects the tiles with these ids in the tileset that has this name.
    pub fn tiles(tileset: impl Into<String>, ids: impl IntoIterator<Item = u32>) -> Self {
        Self(Selector::Tiles(tileset.into(), ids.into_iter().collect()))
    }

    /// Selects the shapes that were drawn on tiles in Tiled's collision editor.
    pub fn collision_shapes() -> Self {
        Self(Selector::CollisionShapes)
    }
}
