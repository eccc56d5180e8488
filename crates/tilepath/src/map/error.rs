use super::{GridShape, NavPos, Rect, Role};

/// The reason that a map refused an edit or a query. A refused edit changes nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields hold")]
pub enum MapError {
    /// The position is outside the bounds of its floor.
    #[error("{pos} is off the map: floor {} is {width}×{height}{}", pos.floor, starting_at(*origin))]
    #[non_exhaustive]
    OutOfBounds {
        pos: NavPos,
        width: u32,
        height: u32,
        origin: (i32, i32),
    },
    /// The map has no floor with this number.
    #[error("there is no floor {floor}: the map has {floors}, counted from 0")]
    #[non_exhaustive]
    NoSuchFloor { floor: u16, floors: usize },
    /// A floor would have a width or a height of 0.
    #[error("a floor of {width}×{height} has no cells")]
    #[non_exhaustive]
    EmptyFloor { width: u32, height: u32 },
    /// The map or a query would exceed one of the library's limits.
    #[error("too many {what}: {found}, and the limit is {limit}")]
    #[non_exhaustive]
    TooLarge {
        what: &'static str,
        found: u64,
        limit: u64,
    },
    /// The weight is not between 0.01 and 10,000, or is NaN.
    #[error("the weight {weight} is not between 0.01 and 10000")]
    #[non_exhaustive]
    BadWeight { weight: f64 },
    /// No tile is defined for this symbol.
    #[error("no tile is defined for {symbol:?}")]
    #[non_exhaustive]
    UnknownTile { symbol: char },
    /// The symbol is white space or a control character, and so cannot be used for a tile.
    #[error("{symbol:?} cannot stand for a tile: use a visible character")]
    #[non_exhaustive]
    BadSymbol { symbol: char },
    /// Another room, exit or link already has this name.
    #[error("the name {name:?} is used twice: each room, exit and link needs a unique name")]
    #[non_exhaustive]
    RepeatedName { name: String },
    /// The name was not found. `what` says what was looked up, such as a link. `similar` lists the near matches, best
    /// first.
    #[error("there is no {what} named {name:?}{}", suggest(similar))]
    #[non_exhaustive]
    UnknownName {
        what: &'static str,
        name: String,
        similar: Vec<String>,
    },
    /// The link's stops, cost or pause are invalid.
    #[error("the link {name:?} {problem}")]
    #[non_exhaustive]
    BadLink { name: String, problem: String },
    /// A link's stop, a room name or an exit name is on a cell that does not have the required role.
    #[error("{name:?} is at {pos}, which does not have the role {role:?}")]
    #[non_exhaustive]
    WrongRole {
        name: String,
        pos: NavPos,
        role: Role,
    },
    /// The feature is not available on this shape of grid.
    #[error("{feature} has no meaning on a {shape:?} grid")]
    #[non_exhaustive]
    WrongShape {
        feature: &'static str,
        shape: GridShape,
    },
    /// A search option is out of range.
    #[error("{problem}")]
    #[non_exhaustive]
    BadOption { problem: String },
    /// The obstacle was removed, or belongs to another map.
    #[error("the obstacle is not on this map")]
    UnknownObstacle,
    /// The chunk has no floors, or its shape is not compatible with the map's.
    #[error("the chunk {problem}")]
    #[non_exhaustive]
    BadChunk { problem: String },
    /// The edge or the tile's side is invalid, or does not exist on this shape of grid.
    #[error("the edge {problem}")]
    #[non_exhaustive]
    BadEdge { problem: String },
}

impl MapError {
    pub(crate) fn out_of_bounds(pos: NavPos, bounds: Rect) -> Self {
        Self::OutOfBounds {
            pos,
            width: bounds.width,
            height: bounds.height,
            origin: (bounds.x, bounds.y),
        }
    }

    pub(crate) fn bad_edge(problem: impl Into<String>) -> Self {
        Self::BadEdge {
            problem: problem.into(),
        }
    }

    pub(crate) fn bad_chunk(problem: impl Into<String>) -> Self {
        Self::BadChunk {
            problem: problem.into(),
        }
    }

    /// An error for a `name` that is not in `known`. It suggests the known names that are similar.
    pub(crate) fn unknown_name<'a>(
        what: &'static str,
        name: &str,
        known: impl Iterator<Item = &'a str>,
    ) -> Self {
        let wanted = name.to_lowercase();
        let similarity = |other: &str| {
            let other = other.to_lowercase();
            let contained = !wanted.is_empty() && other.contains(&wanted);
            strsim::jaro_winkler(&wanted, &other) + f64::from(u8::from(contained))
        };
        let mut scored: Vec<_> = known.map(|other| (similarity(other), other)).collect();
        scored.retain(|&(score, _)| score > 0.75);
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        scored.dedup();
        let similar = scored.iter().take(5).map(|&(_, other)| other.to_owned());
        Self::UnknownName {
            what,
            name: name.to_owned(),
            similar: similar.collect(),
        }
    }

    pub(crate) fn check_limit(what: &'static str, found: u64, limit: u64) -> Result<(), Self> {
        if found > limit {
            return Err(Self::TooLarge { what, found, limit });
        }
        Ok(())
    }
}

fn starting_at(origin: (i32, i32)) -> String {
    match origin {
        (0, 0) => String::new(),
        (x, y) => format!(" and starts at ({x}, {y})"),
    }
}

fn suggest(similar: &[String]) -> String {
    if similar.is_empty() {
        return String::new();
    }
    let quoted: Vec<_> = similar.iter().map(|name| format!("{name:?}")).collect();
    format!("; did you mean {}?", quoted.join(" or "))
}
