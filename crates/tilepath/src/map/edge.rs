//! Edges between neighbouring cells, and the sides by which a tile declares them.

use super::{GridShape, MapError, NavPos, weight};

/// With this much on both edges of a diagonal, the costliest step still fits the engine's 32 bits.
const MAX_COST: f64 = 1000.0;

/// What lies between two neighbouring cells: a thin wall, a ledge, a door or a toll.
///
/// It is directed, from the first cell of [`set_edge`](crate::NavGrid::set_edge) to the second, or
/// from a tile [out across its side](crate::Tile::with_side).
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
    /// An edge that nobody crosses: a fence or a thin wall.
    pub const fn wall() -> Self {
        Self::new(false, false)
    }

    /// An edge that is crossed only forward: a ledge or a turnstile.
    pub const fn one_way() -> Self {
        Self::new(true, false)
    }

    /// An edge that is crossed both ways: a doorway or, with a cost or a key, a door.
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

    /// The same edge as seen from its other cell.
    #[must_use]
    pub fn reversed(self) -> Self {
        Self {
            forward: self.backward,
            backward: self.forward,
            ..self
        }
    }

    /// Sets what a crossing adds to its step: from 0 to 1,000, kept to two decimals. A wall has no cost.
    #[must_use]
    pub fn with_cost(self, cost: f64) -> Self {
        // One out of range is kept as it is, for the error that a map gives it.
        let cost = if (0.0..=MAX_COST).contains(&cost) {
            rounded(cost)
        } else {
            cost
        };
        Self { cost, ..self }
    }

    /// Lets across only those who hold `key`. A wall has no key.
    #[must_use]
    pub fn with_key(self, key: impl Into<String>) -> Self {
        Self {
            key: Some(key.into()),
            ..self
        }
    }

    /// Says whether it blocks [sight](crate::NavGrid::can_see): a fence does not, and a shut door does.
    #[must_use]
    pub fn with_opaque(self, opaque: bool) -> Self {
        Self {
            opaque: Some(opaque),
            ..self
        }
    }

    /// Whether it blocks sight. Unless it says otherwise, only a [`wall`](Self::wall) does.
    pub fn is_opaque(&self) -> bool {
        self.opaque.unwrap_or(!self.forward && !self.backward)
    }

    /// Whether it may be crossed from its first cell to its second.
    pub fn allows_forward(&self) -> bool {
        self.forward
    }

    /// Whether it may be crossed from its second cell to its first.
    pub fn allows_backward(&self) -> bool {
        self.backward
    }

    /// What a crossing adds to its step.
    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// The key that the edge asks for.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// The edge with its cost rounded, unless it makes no sense.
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

/// One side of a tile, with north up.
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
    /// The cell across this side of a cell, unless the shape has no such side.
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
