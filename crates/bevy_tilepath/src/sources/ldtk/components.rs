//! What a game puts beside its `LdtkWorldBundle`.

use bevy::prelude::*;
use tilepath::{Link, Tile};

use crate::sources::levels::LevelSync;
use crate::sources::writer::blocked;

/// Builds a map from the levels that `bevy_ecs_ldtk` has spawned. The levels are joined according to their positions in
/// the world.
///
/// Put this component on the entity that has the `LdtkWorldBundle`, and use [selectors](LdtkSelector) to say which
/// parts of a level affect walking. Everything else in a level is walkable floor. The entity gets its
/// [`NavMap`](crate::NavMap) when the first level has spawned. The map is updated as levels are spawned, despawned and
/// reloaded.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_ecs_ldtk::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// fn load_world(mut commands: Commands, assets: Res<AssetServer>) {
///     commands.spawn((
///         LdtkWorldBundle {
///             ldtk_handle: assets.load("world.ldtk").into(),
///             ..default()
///         },
///         NavLdtkWorld::default()
///             .with_blocked(LdtkSelector::layer("Collisions"))
///             .with_tile(LdtkSelector::value("Collisions", 2), Tile::new("marsh").with_weight(4.0))
///             .with_destinations(LdtkSelector::entity("Shop")),
///     ));
/// }
/// ```
///
/// If several selectors match the same thing, a [`layer`](LdtkSelector::layer) selector has the lowest priority.
/// Otherwise the last matching selector wins. Each cell is decided by the topmost layer that has something selected in
/// that cell.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "bevy_tilepath::ldtk"]
#[reflect(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[require(Transform, LevelSync)]
pub struct NavLdtkWorld {
    /// A rule with no tile means that the selection is ignored.
    pub(crate) rules: Vec<(LdtkSelector, Option<Tile>)>,
    pub(crate) destinations: Vec<LdtkSelector>,
    pub(crate) background: Tile,
    pub(crate) cell_size: Option<u32>,
    pub(crate) links: Vec<Link>,
}

impl NavLdtkWorld {
    /// Makes everything that the selector matches block movement. Those tiles get the kind "blocked".
    #[must_use]
    pub fn with_blocked(self, selector: LdtkSelector) -> Self {
        self.with_tile(selector, blocked())
    }

    /// Treats everything that the selector matches as this tile, which sets its kind, collision, weight, role and
    /// sides.
    #[must_use]
    pub fn with_tile(mut self, selector: LdtkSelector, tile: Tile) -> Self {
        self.rules.push((selector, Some(tile)));
        self
    }

    /// Ignores everything that the selector matches. Use it to leave out a layer, or a part of what another selector
    /// matches.
    #[must_use]
    pub fn with_ignored(mut self, selector: LdtkSelector) -> Self {
        self.rules.push((selector, None));
        self
    }

    /// Makes the selected entities [destinations](crate::TargetPos::destination).
    ///
    /// The name of each destination is the entity's text field `name`, or the entity's identifier if it has no such
    /// text.
    #[must_use]
    pub fn with_destinations(mut self, selector: LdtkSelector) -> Self {
        self.destinations.push(selector);
        self
    }

    /// Sets the tile for cells in which nothing is selected. The default is a passable tile of the kind "floor".
    #[must_use]
    pub fn with_background(self, background: Tile) -> Self {
        Self { background, ..self }
    }

    /// Sets the side of a cell, in pixels.
    ///
    /// The default is the largest size that divides the grid size of every selected layer. With 0, no level is read and
    /// a warning is logged.
    #[must_use]
    pub fn with_cell_size(self, pixels: u32) -> Self {
        Self {
            cell_size: Some(pixels),
            ..self
        }
    }

    /// Adds a link (stairs, an elevator or a portal). The link exists whenever the levels that contain its stops are
    /// loaded.
    #[must_use]
    pub fn with_link(mut self, link: Link) -> Self {
        self.links.push(link);
        self
    }
}

impl Default for NavLdtkWorld {
    fn default() -> Self {
        Self {
            rules: Vec::new(),
            destinations: Vec::new(),
            background: Tile::new("floor"),
            cell_size: None,
            links: Vec::new(),
        }
    }
}

/// Selects IntGrid values, tiles or entities of an LDtk project, for a [`NavLdtkWorld`].
///
/// A warning is logged for a selector that matches nothing in the project.
///
/// ```
/// # use bevy_tilepath::prelude::*;
/// let world = NavLdtkWorld::default().with_blocked(LdtkSelector::tag("Solid"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Reflect, serde::Serialize, serde::Deserialize)]
#[type_path = "bevy_tilepath::ldtk"]
#[reflect(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LdtkSelector(pub(super) Selector);

#[derive(Clone, Debug, PartialEq, Eq, Reflect)]
pub(crate) enum Selector {
    Layer(String),
    Value(String, i32),
    NamedValue(String),
    Tag(String),
    Entity(String),
}

impl LdtkSelector {
    /// Selects the contents of the layer with this identifier.
    ///
    /// In an IntGrid layer, it selects every value except 0, and ignores the auto-tiles. In any other layer, it selects
    /// every tile or entity.
    pub fn layer(identifier: impl Into<String>) -> Self {
        Self(Selector::Layer(identifier.into()))
    }

    /// Selects one value of an IntGrid layer.
    pub fn value(layer: impl Into<String>, value: i32) -> Self {
        Self(Selector::Value(layer.into(), value))
    }

    /// Selects the IntGrid values that have this identifier, or whose group has it, in any layer.
    pub fn named_value(identifier: impl Into<String>) -> Self {
        Self(Selector::NamedValue(identifier.into()))
    }

    /// Selects the tiles that their tileset marks with this enum value, and the entities that have this tag.
    pub fn tag(tag: impl Into<String>) -> Self {
        Self(Selector::Tag(tag.into()))
    }

    /// Selects the entities that have this identifier.
    pub fn entity(identifier: impl Into<String>) -> Self {
        Self(Selector::Entity(identifier.into()))
    }
}
