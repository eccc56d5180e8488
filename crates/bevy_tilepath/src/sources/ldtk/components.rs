//! What a game puts beside its `LdtkWorldBundle`.

use bevy::prelude::*;
use tilepath::{Link, Tile};

use crate::sources::levels::LevelSync;
use crate::sources::writer::blocked;

/// A map that is made of the levels that `bevy_ecs_ldtk` has spawned, joined as they lie in the world.
///
/// Put it on the entity with the `LdtkWorldBundle`, and name what counts. All else in a level is floor. The entity
/// gets its [`NavMap`](crate::NavMap) with the first level, and follows as levels come, go and are reloaded.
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
/// Any other selector beats one of a layer, and otherwise the last that matches counts. The topmost layer that has
/// something selected in a cell decides it.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[type_path = "bevy_tilepath::ldtk"]
#[reflect(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[require(Transform, LevelSync)]
pub struct NavLdtkWorld {
    /// What has no tile is ignored.
    pub(crate) rules: Vec<(LdtkSelector, Option<Tile>)>,
    pub(crate) destinations: Vec<LdtkSelector>,
    pub(crate) background: Tile,
    pub(crate) cell_size: Option<u32>,
    pub(crate) links: Vec<Link>,
}

impl NavLdtkWorld {
    /// Makes what is selected block. Its kind is "blocked".
    #[must_use]
    pub fn with_blocked(self, selector: LdtkSelector) -> Self {
        self.with_tile(selector, blocked())
    }

    /// Gives what is selected a kind, a collision, a weight, a role or sides.
    #[must_use]
    pub fn with_tile(mut self, selector: LdtkSelector, tile: Tile) -> Self {
        self.rules.push((selector, Some(tile)));
        self
    }

    /// Leaves out a layer, or part of what another selector takes in.
    #[must_use]
    pub fn with_ignored(mut self, selector: LdtkSelector) -> Self {
        self.rules.push((selector, None));
        self
    }

    /// Makes the selected entities [destinations](crate::TargetPos::destination).
    ///
    /// Each is called by its text field `name`, or else by its identifier.
    #[must_use]
    pub fn with_destinations(mut self, selector: LdtkSelector) -> Self {
        self.destinations.push(selector);
        self
    }

    /// Says what a cell is in which nothing is selected. By default it is passable, of the kind "floor".
    #[must_use]
    pub fn with_background(self, background: Tile) -> Self {
        Self { background, ..self }
    }

    /// Sets the side of a cell, in pixels. By default it is the largest that fits the grid of each selected layer.
    #[must_use]
    pub fn with_cell_size(self, pixels: u32) -> Self {
        Self {
            cell_size: Some(pixels),
            ..self
        }
    }

    /// Adds stairs, an elevator or a portal whenever the levels of its stops are there.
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

/// Some of the values, tiles or entities of an LDtk project, for a [`NavLdtkWorld`].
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
    /// Every value but 0 of an IntGrid layer, whatever its auto-tiles. Of any other layer, every tile or entity.
    pub fn layer(identifier: impl Into<String>) -> Self {
        Self(Selector::Layer(identifier.into()))
    }

    /// One value of an IntGrid layer.
    pub fn value(layer: impl Into<String>, value: i32) -> Self {
        Self(Selector::Value(layer.into(), value))
    }

    /// The IntGrid values that have this identifier, or whose group has, in any layer.
    pub fn named_value(identifier: impl Into<String>) -> Self {
        Self(Selector::NamedValue(identifier.into()))
    }

    /// The tiles that their tileset marks with this enum value, and the entities that have this tag.
    pub fn tag(tag: impl Into<String>) -> Self {
        Self(Selector::Tag(tag.into()))
    }

    /// The entities with this identifier.
    pub fn entity(identifier: impl Into<String>) -> Self {
        Self(Selector::Entity(identifier.into()))
    }
}
