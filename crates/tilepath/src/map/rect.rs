use std::ops::{Range, RangeInclusive};

use super::NavPos;

/// A rectangle of cells. It does not include a floor number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rect {
    pub(crate) x: i32,
    pub(crate) y: i32,
    pub(crate) width: u32,
    pub(crate) height: u32,
}

impl Rect {
    pub(crate) fn new(corner: NavPos, width: u32, height: u32) -> Self {
        let NavPos { x, y, .. } = corner;
        Self {
            x,
            y,
            width,
            height,
        }
    }

    /// A rectangle whose bottom left cell is (0, 0).
    pub(crate) fn sized(width: u32, height: u32) -> Self {
        Self::new(NavPos::default(), width, height)
    }

    pub(crate) fn of_cell(pos: NavPos) -> Self {
        Self::new(pos, 1, 1)
    }

    /// The rectangle of these columns and rows, unless it has no cells.
    pub(crate) fn spanning(columns: Range<i32>, rows: Range<i32>) -> Option<Self> {
        (!columns.is_empty() && !rows.is_empty()).then(|| Self {
            x: columns.start,
            y: rows.start,
            width: columns.end.abs_diff(columns.start),
            height: rows.end.abs_diff(rows.start),
        })
    }

    /// The first column past the rectangle.
    pub(crate) fn right(self) -> i32 {
        self.x.saturating_add_unsigned(self.width)
    }

    /// The first row past the rectangle.
    pub(crate) fn top(self) -> i32 {
        self.y.saturating_add_unsigned(self.height)
    }

    pub(crate) fn columns(self) -> Range<i32> {
        self.x..self.right()
    }

    pub(crate) fn rows(self) -> Range<i32> {
        self.y..self.top()
    }

    pub(crate) fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    pub(crate) fn corner(self, floor: u16) -> NavPos {
        NavPos::new(self.x, self.y).on_floor(floor)
    }

    #[inline]
    pub(crate) fn contains(self, pos: NavPos) -> bool {
        (pos.x.wrapping_sub(self.x) as u32) < self.width
            && (pos.y.wrapping_sub(self.y) as u32) < self.height
    }

    pub(crate) fn intersection(self, other: Self) -> Option<Self> {
        Self::spanning(
            self.x.max(other.x)..self.right().min(other.right()),
            self.y.max(other.y)..self.top().min(other.top()),
        )
    }

    /// The smallest rectangle that holds both.
    pub(crate) fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Self {
            x,
            y,
            width: self.right().max(other.right()).abs_diff(x),
            height: self.top().max(other.top()).abs_diff(y),
        }
    }

    /// What is left without `other`, as up to four rectangles.
    pub(crate) fn without(self, other: Self) -> impl Iterator<Item = Self> {
        let parts = match self.intersection(other) {
            None => [Some(self), None, None, None],
            Some(cut) => [
                Self::spanning(self.columns(), self.y..cut.y),
                Self::spanning(self.columns(), cut.top()..self.top()),
                Self::spanning(self.x..cut.x, cut.rows()),
                Self::spanning(cut.right()..self.right(), cut.rows()),
            ],
        };
        parts.into_iter().flatten()
    }

    /// The rectangle with more columns and rows before and after it.
    pub(crate) fn grown(self, before: (u32, u32), after: (u32, u32)) -> Self {
        Self {
            x: self.x.saturating_sub_unsigned(before.0),
            y: self.y.saturating_sub_unsigned(before.1),
            width: self.width + before.0 + after.0,
            height: self.height + before.1 + after.1,
        }
    }

    /// The rectangle grown to include every neighbour of its cells. A diagonal on a staggered grid spans two rows.
    pub(crate) fn with_neighbours(self) -> Self {
        self.grown((1, 2), (1, 2))
    }

    /// The first cell of each row, from the bottom.
    pub(crate) fn row_starts(self, floor: u16) -> impl Iterator<Item = NavPos> + Clone {
        self.rows()
            .map(move |y| NavPos::new(self.x, y).on_floor(floor))
    }

    /// Each column as a range of positions. Because of how positions are ordered, a range includes cells of other
    /// floors too.
    pub(crate) fn column_ranges(self, floor: u16) -> impl Iterator<Item = RangeInclusive<NavPos>> {
        let at = move |x, y| NavPos::new(x, y).on_floor(floor);
        self.columns()
            .map(move |x| at(x, self.y)..=at(x, self.top() - 1))
    }

    /// Every cell, row by row.
    pub(crate) fn positions(self, floor: u16) -> impl Iterator<Item = NavPos> {
        self.row_starts(floor)
            .flat_map(move |start| self.columns().map(move |x| NavPos { x, ..start }))
    }
}
