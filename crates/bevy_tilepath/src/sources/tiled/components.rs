//! What a game puts beside its `TiledMap`.

use bevy::prelude::*;
use tilepath::{Link, Tile};

use crate::sources::levels::LevelSync;
use crate::sources::writer::blocked;

/// A map that is made of what `bevy_ecs_tiled` has loaded, and follows each reload.
///
/// Put it on the entity with the `TiledMap`, and name what counts. On a `TiledWorld`, or any other ancestor, it joins
/// the maps below it. The entity gets its [`NavMap`](crate::NavMap) once a file has loaded.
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
/// With no selector, collision shapes block and the properties `collision` and `weight` count. Any other tile is
/// floor, but never opens a cell that is blocked below it.
///
/// What is said of an object beats what is said of its tile, that beats its layer, and that its group. At each of
/// these, the last selector that matches beats the properties.
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[type_path = "bevy_tilepath::tiled"]
#[reflect(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[require(Transform, LevelSync)]
pub struct NavTiledMap {
    /// What has no tile is ignored.
    pub(crate) rules: Vec<(TiledSelector, Option<Tile>)>,
    pub(crate) destinations: Vec<TiledSelector>,
    pub(crate) background: Option<Tile>,
    pub(crate) links: Vec<Link>,
}

impl NavTiledMap {
    /// Makes what is selected block. Its kind is "blocked".
    #[must_use]
    pub fn with_blocked(self, selector: TiledSelector) -> Self {
        self.with_tile(selector, blocked())
    }

    /// Gives what is selected a kind, a collision, a weight, a role or sides.
    #[must_use]
    pub fn with_tile(mut self, selector: TiledSelector, tile: Tile) -> Self {
        self.rules.push((selector, Some(tile)));
        self
    }

    /// Leaves out what is selected, and all that is in it.
    #[must_use]
    pub fn with_ignored(mut self, selector: TiledSelector) -> Self {
        self.rules.push((selector, None));
        self
    }

    /// Makes the selected objects that have a name [destinations](crate::TargetPos::destination).
    #[must_use]
    pub fn with_destinations(mut self, selector: TiledSelector) -> Self {
        self.destinations.push(selector);
        self
    }

    /// Says what a cell with no tile is. By default it is not walkable.
    #[must_use]
    pub fn with_background(self, background: Tile) -> Self {
        Self {
            background: Some(background),
            ..self
        }
    }

    /// Adds stairs, an elevator or a portal whenever the maps of its stops are there.
    #[must_use]
    pub fn with_link(mut self, link: Link) -> Self {
        self.links.push(link);
        self
    }
}

/// Some of the layers, tiles or objects of a Tiled map, for a [`NavTiledMap`].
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
    /// Every tile and object in the layers or groups of this name.
    pub fn layer(name: impl Into<String>) -> Self {
        Self(Selector::Layer(name.into()))
    }

    /// The tiles, objects, collision shapes and layers of this class, which Tiled also calls their type.
    pub fn class(class: impl Into<String>) -> Self {
        Self(Selector::Class(class.into()))
    }

    /// Those that have this custom property, unless it is false, 0 or empty.
    pub fn property(name: impl Into<String>) -> Self {
        Self(Selector::Property(name.into()))
    }

    /// Those whose custom property is this text, number or truth value.
    pub fn property_value(name: impl Into<String>, value: impl ToString) -> Self {
        Self(Selector::PropertyValue(name.into(), value.to_string()))
    }

    /// The tiles of which this terrain of a terrain set marks at least half.
    pub fn terrain(name: impl Into<String>) -> Self {
        Self(Selector::Terrain(name.into()))
    }

    /// The tiles with these ids in the tileset of this name.
    pub fn tiles(tileset: impl Into<String>, ids: impl IntoIterator<Item = u32>) -> Self {
        Self(Selector::Tiles(tileset.into(), ids.into_iter().collect()))
    }

    /// The shapes that were drawn on tiles in the collision editor.
    pub fn collision_shapes() -> Self {
        Self(Selector::CollisionShapes)
    }
}
