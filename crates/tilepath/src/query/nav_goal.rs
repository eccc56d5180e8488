//! Goals with a shape: on, beside, or at some distance from an object that covers any set of cells.

use std::ops::{Bound, RangeBounds};

use crate::NavPos;

/// A longer side is clamped to this. No map is this wide, so the result is the same.
const MAX_SIDE: u32 = 1 << 16;

/// Where a route may end: on an object, beside it, within a range of it, or away from it.
///
/// First give the cells of the object, with [`tile`](Self::tile), [`rect`](Self::rect) or [`cells`](Self::cells). Then
/// say where the walker must stand, with [`beside`](Self::beside), [`within`](Self::within) or
/// [`in_sight`](Self::in_sight). [`Search::to_goals`](crate::Search::to_goals) finds the cheapest such place, for a
/// walker of any size.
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
    /// Part of the walker's footprint is on the object.
    On,
    Beside,
    /// Both ends of the range are inclusive.
    Within {
        least: f32,
        most: f32,
        in_sight: bool,
    },
}

impl NavGoal {
    /// A goal for one cell. By default it is met exactly as a plain target is: the route ends on that cell, or within
    /// the options' [`stop_within`](crate::SearchOptions::with_stop_within) distance of it.
    pub fn tile(tile: NavPos) -> Self {
        Self {
            relation: Relation::At,
            ..Self::cells([tile])
        }
    }

    /// A goal for a rectangle of `width` × `height` cells along the grid's [axes](crate::GridShape::to_axial). `corner`
    /// is its bottom left cell. By default the goal is met when any part of the walker's footprint is on the rectangle.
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

    /// A goal for any set of cells, on any floors. By default it is met when any part of the walker's footprint is on
    /// one of the cells.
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

    /// Adds the cells of `other` to this goal's object. Where `other` tells the walker to stand is ignored.
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        self.areas.extend(other.areas);
        if self.relation == Relation::At {
            self.relation = Relation::On;
        }
        self
    }

    /// Makes the walker stand next to the object and not on it, with no wall between them.
    ///
    /// If the walker takes diagonal steps, touching at a corner is enough, unless both ways round that corner are
    /// closed. A walker that [always cuts corners](crate::CornerCutting::Always) can also reach the object between two
    /// blocked cells.
    #[must_use]
    pub fn beside(self) -> Self {
        Self {
            relation: Relation::Beside,
            ..self
        }
    }

    /// Makes the walker stand within a range of distances from the object, in tiles.
    ///
    /// The distance is a straight line between the centres of the nearest cells of the walker and the object. Another
    /// floor counts as infinitely far away. A range with no upper bound, such as `8.0..`, makes the walker flee. A
    /// range that is empty or has a NaN is never met.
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
        // A range with a NaN contains no distance. Store it as an empty range, which means the same and compares equal
        // to itself.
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

    /// Makes the walker stand where it can [see](crate::NavGrid::can_see) the object, along a line between their
    /// nearest cells.
    ///
    /// Without a [range](Self::within), any distance is accepted. This has no effect on a [`beside`](Self::beside)
    /// goal.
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

    /// Whether the goal is a range with no upper bound, so that any place far enough from the object meets it.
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

    /// Whether the goal is met only near the object, so that characters with this goal must share a few places.
    #[doc(hidden)]
    pub fn has_places(&self) -> bool {
        matches!(self.relation, Relation::Beside | Relation::Within { .. }) && !self.flees()
    }

    pub(super) fn needs_sight(&self) -> bool {
        matches!(self.relation, Relation::Within { in_sight: true, .. })
    }

    /// The minimum and maximum distance from the object at which the goal can be met.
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
