use super::{NavEdge, TileSide};

/// What a tile does to those who walk into it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Collision {
    /// Ordinary ground.
    #[default]
    Passable,
    /// The top of a rampart: characters walk along tiles of one kind, but not on or off them.
    Wall,
    /// Not walkable.
    Block,
    /// Not walkable, like [`Block`](Self::Block), but it does not block [sight](crate::NavGrid::can_see).
    Fence,
    /// Leaves the decision to the tile below: a tree top, a rug, a room marker.
    Overlay,
}

/// What a cell is to a building.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Role {
    /// Makes its cell passable, even in a wall, and adds 3 to its weight.
    Door,
    /// A door that is also a destination.
    ExitDoor,
    /// Part of a staircase. Not accessible unless a tile of the cell says so.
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

/// What one tile means to those who walk.
///
/// Its name is its *kind*. Any number of tiles may share a kind, which is what ramparts and a
/// character's own rules go by.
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
    /// In the order of the sides.
    pub(crate) sides: Vec<(TileSide, NavEdge)>,
    pub(crate) opaque: Option<bool>,
}

impl Tile {
    /// A passable tile of weight 1, of the kind `name`.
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

    /// Sets what the tile does to those who walk into it.
    #[must_use]
    pub fn with_collision(self, collision: Collision) -> Self {
        Self { collision, ..self }
    }

    /// Sets the cost of entering the tile: from 0.01 to 10,000, kept to two decimals.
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

    /// Marks the tile's cell as out of doors.
    #[must_use]
    pub fn with_outside(self, outside: bool) -> Self {
        Self { outside, ..self }
    }

    /// Says whether a wheelchair can enter the tile's cell.
    #[must_use]
    pub fn with_accessible(self, accessible: bool) -> Self {
        Self {
            accessible: Some(accessible),
            ..self
        }
    }

    /// Says whether the tile's cell blocks [sight](crate::NavGrid::can_see), whether or not it can be walked on:
    /// water does not, and tall grass does. Of a cell's tiles, the top one that says so counts.
    #[must_use]
    pub fn with_opaque(self, opaque: bool) -> Self {
        Self {
            opaque: Some(opaque),
            ..self
        }
    }

    /// Lets in only those who hold `key`.
    #[must_use]
    pub fn with_key(self, key: impl Into<String>) -> Self {
        Self {
            key: Some(key.into()),
            ..self
        }
    }

    /// Notes which picture of a tileset draws the tile. It is saved with the map, and no search reads it.
    #[must_use]
    pub fn with_texture(self, index: u32) -> Self {
        Self {
            texture: Some(index),
            ..self
        }
    }

    /// Declares an edge on one side of the tile. Forward is out of the tile.
    ///
    /// Of a cell's tiles, the top one that declares a side counts. If the neighbour declares the edge too,
    /// both must let a walker across, and the higher cost is paid. A map refuses a tile with a side that
    /// its shape lacks, so set the shape first.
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

    /// The same tile with no edge on any side.
    #[must_use]
    pub fn without_sides(mut self) -> Self {
        self.sides.clear();
        self
    }

    /// The tile's kind.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the tile does to those who walk into it.
    pub fn collision(&self) -> Collision {
        self.collision
    }

    /// The cost of entering the tile.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// The role that the tile gives its cell.
    pub fn role(&self) -> Option<Role> {
        self.role
    }

    /// Whether the tile marks its cell as out of doors.
    pub fn is_outside(&self) -> bool {
        self.outside
    }

    /// Whether a wheelchair can enter the tile.
    pub fn is_accessible(&self) -> bool {
        self.accessible.unwrap_or(self.role != Some(Role::Stairs))
    }

    /// Whether the tile blocks sight. Unless it says otherwise, a `Block` or a `Wall` that is no door does.
    pub fn is_opaque(&self) -> bool {
        let is_solid = matches!(self.collision, Collision::Block | Collision::Wall);
        (self.opaque).unwrap_or(is_solid && !self.role.is_some_and(Role::is_door))
    }

    /// The key that the tile asks for.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// Which picture of a tileset draws the tile.
    pub fn texture(&self) -> Option<u32> {
        self.texture
    }

    /// The sides on which the tile declares an edge.
    pub fn sides(&self) -> impl Iterator<Item = (TileSide, &NavEdge)> {
        self.sides.iter().map(|(side, edge)| (*side, edge))
    }
}
