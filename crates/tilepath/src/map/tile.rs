use super::{NavEdge, TileSide};

/// Whether walkers can enter a tile.
///
/// A cell may have tiles on several layers. Its *deciding tile* is the top tile that is not an
/// [`Overlay`](Self::Overlay). The deciding tile gives the cell its collision and its weight. A cell with no deciding
/// tile is not walkable.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Collision {
    /// Walkable ground. This is the default.
    #[default]
    Passable,
    /// The walkable top of a wall, called a *rampart*. For a wall that nobody can walk on, use [`Block`](Self::Block).
    ///
    /// A walker can step between `Wall` tiles of the same [kind](Tile::name). It cannot step between a `Wall` tile and
    /// the ground, so a `Wall` stops walkers that are on the ground.
    /// [`NavGrid::is_walkable`](crate::NavGrid::is_walkable) is true for a `Wall` tile.
    Wall,
    /// Not walkable. By default it also blocks [sight](crate::NavGrid::can_see).
    Block,
    /// Not walkable, like [`Block`](Self::Block), but it does not block [sight](crate::NavGrid::can_see).
    Fence,
    /// The tile below decides the cell's collision and weight. Use this for a tree top, a rug or a room marker.
    Overlay,
}

/// The function of a cell in a building.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Role {
    /// A door. It makes its cell passable, even in a wall, and adds 3 to the cell's weight.
    Door,
    /// A door that is also a [`Destination`](crate::Destination).
    ExitDoor,
    /// Part of a staircase. The cell is not accessible unless one of its tiles sets [`Tile::with_accessible`] to
    /// `true`.
    Stairs,
    /// Part of an elevator's cabin.
    Elevator,
    /// Part of a room.
    Room,
}

impl Role {
    pub(crate) fn is_door(self) -> bool {
        matches!(self, Self::Door | Self::ExitDoor)
    }
}

/// The definition of a tile: its collision, its weight and its other rules for walkers.
///
/// Give a tile a symbol with [`NavGrid::define_tile`](crate::NavGrid::define_tile), and then place it in cells with
/// [`NavGrid::set_tile`](crate::NavGrid::set_tile).
///
/// A tile's name is its *kind*. Any number of tiles may share a kind. [Ramparts](Collision::Wall) and the per-walker
/// rules in [`SearchOptions`](crate::SearchOptions) compare tiles by kind.
///
/// ```
/// use tilepath::{Collision, Tile};
///
/// let swamp = Tile::new("swamp").with_weight(5.0);
/// let water = Tile::new("water").with_collision(Collision::Block);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    pub(crate) name: String,
    pub(crate) collision: Collision,
    pub(crate) weight: f64,
    pub(crate) role: Option<Role>,
    pub(crate) outside: bool,
    pub(crate) accessible: Option<bool>,
    pub(crate) key: Option<String>,
    pub(crate) texture: Option<u32>,
    /// Sorted by side.
    pub(crate) sides: Vec<(TileSide, NavEdge)>,
    pub(crate) opaque: Option<bool>,
}

impl Tile {
    /// Creates a passable tile of weight 1, whose kind is `name`.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            collision: Collision::Passable,
            weight: 1.0,
            role: None,
            outside: false,
            accessible: None,
            key: None,
            texture: None,
            sides: Vec::new(),
            opaque: None,
        }
    }

    /// Sets whether walkers can enter the tile. The default is [`Collision::Passable`].
    #[must_use]
    pub fn with_collision(self, collision: Collision) -> Self {
        Self { collision, ..self }
    }

    /// Sets the cost of a straight step into the tile. The default is 1.
    ///
    /// The weight must be from 0.01 to 10,000, or the map refuses the tile. The map rounds it to two decimals.
    #[must_use]
    pub fn with_weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    /// Makes the tile's cell a door, stairs, an elevator or a room.
    #[must_use]
    pub fn with_role(self, role: Role) -> Self {
        Self {
            role: Some(role),
            ..self
        }
    }

    /// Sets whether the tile's cell is outdoors. See
    /// [`SearchOptions::with_no_outside`](crate::SearchOptions::with_no_outside).
    #[must_use]
    pub fn with_outside(self, outside: bool) -> Self {
        Self { outside, ..self }
    }

    /// Sets whether a wheelchair can enter the tile's cell. By default every tile but stairs is accessible. See
    /// [`SearchOptions::with_accessible_only`](crate::SearchOptions::with_accessible_only).
    #[must_use]
    pub fn with_accessible(self, accessible: bool) -> Self {
        Self {
            accessible: Some(accessible),
            ..self
        }
    }

    /// Sets whether the tile's cell blocks [sight](crate::NavGrid::can_see). This is independent of its collision. For
    /// example, use `false` for water and `true` for tall grass.
    ///
    /// If several of a cell's tiles set this, the top one decides.
    #[must_use]
    pub fn with_opaque(self, opaque: bool) -> Self {
        Self {
            opaque: Some(opaque),
            ..self
        }
    }

    /// Locks the tile, so that only walkers that hold `key` can enter it.
    #[must_use]
    pub fn with_key(self, key: impl Into<String>) -> Self {
        Self {
            key: Some(key.into()),
            ..self
        }
    }

    /// Sets the index of the tileset image that draws the tile. The index is saved with the map, and has no effect on
    /// searches.
    #[must_use]
    pub fn with_texture(self, index: u32) -> Self {
        Self {
            texture: Some(index),
            ..self
        }
    }

    /// Puts an edge on one side of the tile. The edge's forward direction is out of the tile.
    ///
    /// If several of a cell's tiles have an edge on the same side, the top tile decides. If the neighbouring cell's
    /// tile has an edge there too, both edges must allow the crossing, and the walker pays the higher cost.
    ///
    /// A map refuses a tile with a side that its shape does not have, so set the map's shape first.
    ///
    /// ```
    /// use tilepath::{NavEdge, Tile, TileSide};
    ///
    /// let ledge = Tile::new("ledge").with_side(TileSide::South, NavEdge::one_way());
    /// let entrance = Tile::new("turnstile").with_side(TileSide::West, NavEdge::one_way().reversed());
    /// ```
    #[must_use]
    pub fn with_side(mut self, side: TileSide, edge: NavEdge) -> Self {
        self.sides.retain(|&(other, _)| other != side);
        let place = self.sides.partition_point(|&(other, _)| other < side);
        self.sides.insert(place, (side, edge));
        self
    }

    /// Returns the tile with all its edges removed.
    #[must_use]
    pub fn without_sides(mut self) -> Self {
        self.sides.clear();
        self
    }

    /// The tile's name, which is its kind.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether walkers can enter the tile.
    pub fn collision(&self) -> Collision {
        self.collision
    }

    /// The cost of a straight step into the tile.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// The role that the tile gives its cell.
    pub fn role(&self) -> Option<Role> {
        self.role
    }

    /// Whether the tile marks its cell as outdoors.
    pub fn is_outside(&self) -> bool {
        self.outside
    }

    /// Whether a wheelchair can enter the tile.
    pub fn is_accessible(&self) -> bool {
        self.accessible.unwrap_or(self.role != Some(Role::Stairs))
    }

    /// Whether the tile blocks sight. Unless [`with_opaque`](Self::with_opaque) was called, a `Block` or `Wall` tile
    /// blocks sight if it is not a door.
    pub fn is_opaque(&self) -> bool {
        let is_solid = matches!(self.collision, Collision::Block | Collision::Wall);
        (self.opaque).unwrap_or(is_solid && !self.role.is_some_and(Role::is_door))
    }

    /// The key that a walker needs to enter the tile, if any.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// The index of the tileset image that draws the tile, if one was set.
    pub fn texture(&self) -> Option<u32> {
        self.texture
    }

    /// Each side of the tile that has an edge, with that edge.
    pub fn sides(&self) -> impl Iterator<Item = (TileSide, &NavEdge)> {
        self.sides.iter().map(|(side, edge)| (*side, edge))
    }
}
