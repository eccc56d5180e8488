/// The shape of a map's cells, which decides which cells are neighbours. The shapes match those of `bevy_ecs_tilemap`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum GridShape {
    /// Squares, drawn from above or as isometric diamonds.
    #[default]
    Square,
    /// Staggered isometric diamonds. Each column is offset by one row from the previous column.
    Staggered,
    /// Pointy-topped hexagons, each row half a tile to the right of the one below.
    HexRows,
    /// Pointy-topped hexagons with the odd rows half a tile to the right.
    HexOddRows,
    /// Pointy-topped hexagons with the even rows half a tile to the right.
    HexEvenRows,
    /// Flat-topped hexagons, each column half a tile above the one to its left.
    HexColumns,
    /// Flat-topped hexagons with the odd columns half a tile up.
    HexOddColumns,
    /// Flat-topped hexagons with the even columns half a tile up.
    HexEvenColumns,
}

impl GridShape {
    /// Whether the cells are hexagons, which have six neighbours.
    pub const fn is_hex(self) -> bool {
        !matches!(self, Self::Square | Self::Staggered)
    }

    /// Converts a cell's `x` and `y` to axial coordinates, which run along the grid's two straight axes.
    ///
    /// In axial coordinates, every cell has its neighbours at the same offsets. The position of a cell's centre is a
    /// linear function of its axial coordinates.
    #[inline]
    pub const fn to_axial(self, x: i32, y: i32) -> (i32, i32) {
        let (dx, dy) = self.skew(x, y);
        (x.wrapping_sub(dx), y.wrapping_sub(dy))
    }

    /// The inverse of [`to_axial`](Self::to_axial).
    #[inline]
    pub const fn from_axial(self, q: i32, r: i32) -> (i32, i32) {
        let (dx, dy) = self.skew(q, r);
        (q.wrapping_add(dx), r.wrapping_add(dy))
    }

    /// Each shape shifts one coordinate by a function of the other coordinate. That other coordinate does not change,
    /// so the same shift works for both conversions.
    #[inline]
    const fn skew(self, x: i32, y: i32) -> (i32, i32) {
        match self {
            Self::Square | Self::HexRows | Self::HexColumns => (0, 0),
            Self::Staggered => (0, x.wrapping_neg()),
            Self::HexOddRows => (y >> 1, 0),
            Self::HexEvenRows => ((y >> 1) + (y & 1), 0),
            Self::HexOddColumns => (0, x >> 1),
            Self::HexEvenColumns => (0, (x >> 1) + (x & 1)),
        }
    }
}
