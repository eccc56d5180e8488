//! Goals with a shape: on, beside, or at some distance from a thing that covers any cells.

use std::ops::{Bound, RangeBounds};

use crate::NavPos;

/// No map is this wide, so a longer side means the same.
const MAX_SIDE: u32 = 1 << 16;

/// Where a route may end: on a thing, beside it, within a range of it, or away from it.
///
/// Name the thing's cells, then say where to stand. A [`Search`](crate::Search::to_goals) finds the cheapest such
/// place, for a walker of any size.
///
/// ```
/// use tilepath::{NavGoal, NavGrid, NavPos, Search, SearchOptions};
///
/// let (bench, ogre) = (NavPos::new(6, 2), NavPos::new(2, 7));
/// let work = NavGoal::rect(bench, 2, 2).beside();
/// let shoot = NavGoal::tile(ogre).within(2.0..=5.0).in_sight();
/// let flee = NavGoal::tile(ogre).within(8.0..);
///
/// let grid = NavGrid::new(10, 10)?;
/// let route = Search::to_goals(NavPos::new(0, 2), [work], &SearchOptions::optimal()).finish(&grid);
/// assert_eq!(route.tiles().last(), Some(&NavPos::new(5, 2)));
/// # Ok::<(), tilepath::MapError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub struct NavGoal {
    pub(super) areas: Vec<Area>,
    pub(super) relation: Relation,
}

/// A rectangle along the grid's axes, of at least one cell.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Area {
    pub(super) corner: NavPos,
    pub(super) width: u32,
    pub(super) height: u32,
}

/// Where the walker must be.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) enum Relation {
    /// As for a plain target.
    At,
    /// Some of its footprint is on the thing.
    On,
    Beside,
    /// Both ends count.
    Within {
        least: f32,
        most: f32,
        in_sight: bool,
    },
}

impl NavGoal {
    /// One tile. As it is, it means what a plain target does.
    pub fn tile(tile: NavPos) -> Self {
        Self {
            relation: Relation::At,
            ..Self::cells([tile])
        }
    }

    /// A rectangle along the grid's [axes](crate::GridShape::to_axial), from its bottom left cell. As it is, the
    /// walker must get any of its footprint onto it.
    pub fn rect(corner: NavPos, width: u32, height: u32) -> Self {
        let area = Area {
            corner,
            width: width.min(MAX_SIDE),
            height: height.min(MAX_SIDE),
        };
        Self {
            areas: Vec::from_iter((width > 0 && height > 0).then_some(area)),
            relation: Relation::On,
        }
    }

    /// Any cells, on any floors. As it is, the walker must get any of its footprint onto one.
    pub fn cells(cells: impl IntoIterator<Item = NavPos>) -> Self {
        let area = |corner| Area {
            corner,
            width: 1,
            height: 1,
        };
        Self {
            areas: cells.into_iter().map(area).collect(),
            relation: Relation::On,
        }
    }

    /// Adds the cells of another thing to this one's.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        self.areas.extend(other.areas);
        if self.relation == Relation::At {
            self.relation = Relation::On;
        }
        self
    }

    /// The walker must touch the thing and not be on it, with no wall between the two.
    ///
    /// With diagonals a corner is enough, unless both ways round that corner are shut. One that
    /// [always cuts corners](crate::CornerCutting::Always) reaches between two blocked cells too.
    #[must_use]
    pub fn beside(self) -> Self {
        Self {
            relation: Relation::Beside,
            ..self
        }
    }

    /// The walker must be this many tiles from the thing, in a straight line between the centres of their nearest
    /// cells. Another floor is infinitely far, so a range with no end means to flee.
    #[must_use]
    pub fn within(self, tiles: impl RangeBounds<f32>) -> Self {
        let least = match tiles.start_bound() {
            Bound::Included(&least) => least,
            Bound::Excluded(&least) => least.next_up(),
            Bound::Unbounded => 0.0,
        };
        let most = match tiles.end_bound() {
            Bound::Included(&most) => most,
            Bound::Excluded(&most) => most.next_down(),
            Bound::Unbounded => f32::INFINITY,
        };
        // No distance is in a range with NaN. An empty one says the same, and equals itself.
        let (least, most) = if least <= most {
            (least, most)
        } else {
            (1.0, 0.0)
        };
        Self {
            relation: Relation::Within {
                least,
                most,
                in_sight: self.needs_sight(),
            },
            ..self
        }
    }

    /// The walker must [see](crate::NavGrid::can_see) the thing, along a line between their nearest cells. With no
    /// [range](Self::within), any distance will do. It adds nothing to [`beside`](Self::beside).
    #[must_use]
    pub fn in_sight(self) -> Self {
        let (least, most) = match self.relation {
            Relation::Beside => return self,
            Relation::Within { least, most, .. } => (least, most),
            Relation::At | Relation::On => (0.0, f32::INFINITY),
        };
        Self {
            relation: Relation::Within {
                least,
                most,
                in_sight: true,
            },
            ..self
        }
    }

    /// Whether it is a range with no end, which any place far enough from the thing meets.
    #[doc(hidden)]
    pub fn flees(&self) -> bool {
        matches!(
            self.relation,
            Relation::Within {
                most: f32::INFINITY,
                in_sight: false,
                ..
            }
        )
    }

    /// Whether it is met only near the thing and off it, so that those who have it must share out a few places.
    #[doc(hidden)]
    pub fn has_places(&self) -> bool {
        matches!(self.relation, Relation::Beside | Relation::Within { .. }) && !self.flees()
    }

    pub(super) fn needs_sight(&self) -> bool {
        matches!(self.relation, Relation::Within { in_sight: true, .. })
    }

    /// The least and the most distance from the thing at which it can be met.
    pub(super) fn range(&self) -> (f32, f32) {
        match self.relation {
            Relation::At | Relation::On => (0.0, 0.0),
            Relation::Beside => (0.0, 1.0),
            Relation::Within { least, most, .. } => (least, most),
        }
    }
}

impl From<NavPos> for NavGoal {
    fn from(tile: NavPos) -> Self {
        Self::tile(tile)
    }
}
