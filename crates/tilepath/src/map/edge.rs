//! Edges between neighbouring cells, and the sides by which a tile declares them.

use super::{GridShape, MapError, NavPos, weight};

/// The highest cost of an edge. With this cost on both edges of a diagonal, the most expensive step still fits the
/// engine's 32 bits.
const MAX_COST: f64 = 1000.0;

/// A rule for the side that two neighbouring cells share: a thin wall, a ledge, a door or a toll.
///
/// An edge has a direction. *Forward* is from the first cell given to [`set_edge`](crate::NavGrid::set_edge) to the
/// second. For an edge on a [tile's side](crate::Tile::with_side), forward is out of the tile.
///
/// ```
/// use tilepath::{NavEdge, NavGrid, NavPos, SearchOptions};
///
/// let mut grid = NavGrid::new(2, 1)?;
/// let (hall, vault) = (NavPos::new(0, 0), NavPos::new(1, 0));
/// grid.set_edge(hall, vault, NavEdge::open().with_key("brass").with_cost(3.0))?;
///
/// let guard = SearchOptions::optimal().with_keys(["brass"]);
/// assert_eq!(grid.step_weight(hall, vault, &guard), Some(4.0));
/// assert_eq!(grid.step_weight(hall, vault, &SearchOptions::optimal()), None);
/// # Ok::<(), tilepath::MapError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct NavEdge {
    pub(crate) forward: bool,
    pub(crate) backward: bool,
    pub(crate) cost: f64,
    pub(crate) key: Option<String>,
    pub(crate) opaque: Option<bool>,
}

impl NavEdge {
    /// An edge that cannot be crossed in either direction, such as a fence or a thin wall.
    pub const fn wall() -> Self {
        Self::new(false, false)
    }

    /// An edge that can be crossed only forward, such as a ledge or a turnstile.
    pub const fn one_way() -> Self {
        Self::new(true, false)
    }

    /// An edge that can be crossed in both directions, such as a doorway. With a cost or a key, it is a door.
    pub const fn open() -> Self {
        Self::new(true, true)
    }

    const fn new(forward: bool, backward: bool) -> Self {
        Self {
            forward,
            backward,
            cost: 0.0,
            key: None,
            opaque: None,
        }
    }

    /// Returns the same edge with forward and backward swapped.
    #[must_use]
    pub fn reversed(self) -> Self {
        Self {
            forward: self.backward,
            backward: self.forward,
            ..self
        }
    }

    /// Sets the cost that is added to a step across the edge. The default is 0.
    ///
    /// The cost must be from 0 to 1,000, and is rounded to two decimals. A map refuses a cost outside that range, or a
    /// [`wall`](Self::wall) with a cost, with [`MapError::BadEdge`].
    #[must_use]
    pub fn with_cost(self, cost: f64) -> Self {
        // An out-of-range cost is not rounded, so that the map can report it unchanged.
        let cost = if (0.0..=MAX_COST).contains(&cost) {
            rounded(cost)
        } else {
            cost
        };
        Self { cost, ..self }
    }

    /// Locks the edge, so that only walkers that hold `key` can cross it.
    ///
    /// A map refuses a [`wall`](Self::wall) with a key, with [`MapError::BadEdge`].
    #[must_use]
    pub fn with_key(self, key: impl Into<String>) -> Self {
        Self {
            key: Some(key.into()),
            ..self
        }
    }

    /// Sets whether the edge blocks [sight](crate::NavGrid::can_see). For example, use `false` for a fence and `true`
    /// for a closed door. By default only a [`wall`](Self::wall) blocks sight.
    #[must_use]
    pub fn with_opaque(self, opaque: bool) -> Self {
        Self {
            opaque: Some(opaque),
            ..self
        }
    }

    /// Whether the edge blocks sight. Unless [`with_opaque`](Self::with_opaque) was called, only a [`wall`](Self::wall)
    /// does.
    pub fn is_opaque(&self) -> bool {
        self.opaque.unwrap_or(!self.forward && !self.backward)
    }

    /// Whether the edge can be crossed from its first cell to its second.
    pub fn allows_forward(&self) -> bool {
        self.forward
    }

    /// Whether the edge can be crossed from its second cell to its first.
    pub fn allows_backward(&self) -> bool {
        self.backward
    }

    /// The cost that is added to a step across the edge.
    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// The key that a walker needs to cross the edge, if any.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// Validates the edge, and returns it with its cost rounded.
    pub(crate) fn checked(self) -> Result<Self, MapError> {
        if !(0.0..=MAX_COST).contains(&self.cost) {
            let problem = format!("costs {}, which is not between 0 and {MAX_COST}", self.cost);
            return Err(MapError::bad_edge(problem));
        }
        if !self.forward && !self.backward && (self.cost > 0.0 || self.key.is_some()) {
            let problem = "is a wall, which has no cost or key: for a door, use an open edge";
            return Err(MapError::bad_edge(problem));
        }
        Ok(Self {
            cost: rounded(self.cost),
            ..self
        })
    }
}

fn rounded(cost: f64) -> f64 {
    weight::to_f64(weight::hundredths(cost))
}

/// One side of a tile, named by compass direction with north up. The available sides depend on the [`GridShape`].
///
/// | Shape | Sides |
/// |---|---|
/// | `Square`, `Staggered` | `East`, `North`, `West`, `South`; drawn as diamonds, `North` is at the top right |
/// | hexagons in rows | all but `North` and `South` |
/// | hexagons in columns | all but `East` and `West` |
///
/// ```
/// use tilepath::{NavEdge, Tile, TileSide};
///
/// let fenced = Tile::new("grass").with_side(TileSide::North, NavEdge::wall());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[allow(missing_docs, reason = "they are the points of the compass")]
pub enum TileSide {
    East,
    NorthEast,
    North,
    NorthWest,
    West,
    SouthWest,
    South,
    SouthEast,
}

impl TileSide {
    /// Returns the neighbouring cell across this side of `pos`, or `None` if the shape has no such side.
    pub fn neighbor(self, shape: GridShape, pos: NavPos) -> Option<NavPos> {
        let ((q, r), (dq, dr)) = (shape.to_axial(pos.x, pos.y), self.delta(shape)?);
        let (x, y) = shape.from_axial(q.wrapping_add(dq), r.wrapping_add(dr));
        Some(NavPos { x, y, ..pos })
    }

    /// The step across this side, in axial coordinates.
    pub(crate) fn delta(self, shape: GridShape) -> Option<(i32, i32)> {
        use GridShape::{HexColumns, HexEvenColumns, HexOddColumns};
        let in_columns = matches!(shape, HexColumns | HexOddColumns | HexEvenColumns);
        let in_rows = shape.is_hex() && !in_columns;
        Some(match self {
            Self::East if !in_columns => (1, 0),
            Self::West if !in_columns => (-1, 0),
            Self::North if !in_rows => (0, 1),
            Self::South if !in_rows => (0, -1),
            Self::NorthEast if in_columns => (1, 0),
            Self::SouthWest if in_columns => (-1, 0),
            Self::NorthEast if in_rows => (0, 1),
            Self::SouthWest if in_rows => (0, -1),
            Self::NorthWest if shape.is_hex() => (-1, 1),
            Self::SouthEast if shape.is_hex() => (1, -1),
            _ => return None,
        })
    }

    pub(crate) fn check(self, shape: GridShape) -> Result<(), MapError> {
        let problem = || format!("is on a tile's {self:?} side, which a {shape:?} grid lacks");
        let delta = self.delta(shape).map(drop);
        delta.ok_or_else(|| MapError::bad_edge(problem()))
    }
}

impl GridShape {
    /// The step in axial coordinates between two cells of a map, if they share an edge.
    pub(crate) fn edge_delta(self, from: NavPos, to: NavPos) -> Result<(i32, i32), MapError> {
        let (a, b) = (self.to_axial(from.x, from.y), self.to_axial(to.x, to.y));
        let delta = (b.0 - a.0, b.1 - a.1);
        let shares_edge = match delta {
            (0, 1 | -1) | (1 | -1, 0) => true,
            (1, -1) | (-1, 1) => self.is_hex(),
            _ => false,
        };
        if shares_edge && from.floor == to.floor {
            return Ok(delta);
        }
        Err(MapError::bad_edge(format!(
            "from {from} to {to} is between cells that share no side on a {self:?} grid"
        )))
    }
}
