//! Orders to stand on a thing, beside it, in range of it or away from it.

use std::ops::{Bound, RangeBounds};

use bevy::prelude::*;
use tilepath::{NavGoal, NavPos};

use super::{Target, TargetPos};

/// Where to stand relative to a thing.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
pub(crate) enum Relation {
    On,
    Beside,
    /// A range of distances in tiles. Both bounds are inclusive and finite.
    Within {
        least: f32,
        most: Option<f32>,
        in_sight: bool,
    },
    /// This many tiles back on the trail of an entity.
    Behind(u32),
}

/// The longest trail that a follower remembers.
const MAX_BEHIND: u32 = 256;

impl Relation {
    pub(crate) fn apply(self, thing: NavGoal) -> NavGoal {
        match self {
            Self::On => thing,
            Self::Beside => thing.beside(),
            // This goal is used until the entity has left a trail. The extra half tile includes the diagonal cells.
            Self::Behind(tiles) => thing.within(..=tiles as f32 + 0.5).in_sight(),
            Self::Within {
                least,
                most,
                in_sight,
            } => {
                let goal = thing.within(least..=most.unwrap_or(f32::INFINITY));
                if in_sight { goal.in_sight() } else { goal }
            }
        }
    }

    pub(crate) fn flees(self) -> bool {
        matches!(
            self,
            Self::Within {
                most: None,
                in_sight: false,
                ..
            }
        )
    }

    pub(crate) fn is_empty(self) -> bool {
        matches!(self, Self::Within { least, most: Some(most), .. } if most < least.max(0.0))
    }
}

impl TargetPos {
    /// Goes to a rectangle of cells along the grid's axes. `corner` is its bottom left cell.
    ///
    /// The order is met when any part of the character's footprint is on the rectangle. A width or a height of 0 makes
    /// the order invalid.
    pub fn rect(corner: NavPos, width: u32, height: u32) -> Self {
        let parts = vec![Target::Rect(corner, UVec2::new(width, height))];
        Self::from_targets(vec![Target::Thing(parts, Relation::On)])
    }

    /// Goes to a single target that covers these cells.
    ///
    /// The order is met when any part of the character's footprint is on one of the cells.
    pub fn cells(cells: impl IntoIterator<Item = NavPos>) -> Self {
        let parts = cells.into_iter().map(Target::Tile).collect();
        Self::from_targets(vec![Target::Thing(parts, Relation::On)])
    }

    /// Goes next to a thing, for example to talk to it or to attack it in melee.
    ///
    /// The character goes to the cheapest place where it touches the thing without standing on it. No wall or sealed
    /// corner may be between the two. If the character can reach no such place, it has no route.
    ///
    /// The *thing* is an entity, a tile or any other target, such as a [`rect`](Self::rect) or [`cells`](Self::cells).
    /// An entity covers the cells of its [`NavObstacle`](crate::NavObstacle), or its footprint if it has no obstacle.
    /// The entity may move. A [disc](crate::Avoidance) walks up to the edge of another disc or of an occupant.
    #[doc(alias = "adjacent")]
    pub fn beside(thing: impl Into<Self>) -> Self {
        let mut order = thing.into();
        order.edit_stops(&mut |targets| relate(targets, Relation::Beside));
        order
    }

    /// Walks in a leader's footsteps, this many tiles behind the leader. The distance is clamped to between 1 and 256
    /// tiles.
    ///
    /// To make a party walk in single file, give its members the distances 1, 2, 3 and so on.
    #[doc(alias = "party", alias = "trail", alias = "caterpillar")]
    pub fn behind(leader: Entity, tiles: u32) -> Self {
        let relation = Relation::Behind(tiles.clamp(1, MAX_BEHIND));
        Self::from_targets(vec![Target::Thing(
            vec![Target::Entity(leader, None)],
            relation,
        )])
    }

    /// Goes to the cheapest place whose distance from a [thing](Self::beside) is in this range, in tiles.
    ///
    /// The distance is a straight line between the centres of the nearest cells of the character and the thing. A
    /// [disc](crate::Avoidance) measures its distance to an entity from their exact positions instead. An empty range,
    /// or NaN, makes the order invalid.
    ///
    /// A range with no upper bound, such as `8.0..`, means to flee. The character takes a route that keeps clear of the
    /// thing. If the thing is an [`any_of`](Self::any_of), the character flees from all of its targets together. A
    /// character that is cornered goes as far as it can, and the outcome is `Partial`.
    #[doc(alias = "flee", alias = "range")]
    pub fn within(thing: impl Into<Self>, tiles: impl RangeBounds<f32>) -> Self {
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
        let (least, most) = if least <= most {
            (least, most)
        } else {
            (1.0, 0.0)
        };
        let relation = Relation::Within {
            least: least.clamp(0.0, f32::MAX),
            most: (most < f32::INFINITY).then_some(most.max(-1.0)),
            in_sight: false,
        };
        let mut order = thing.into();
        order.edit_stops(&mut |targets| relate(targets, relation));
        order
    }

    /// Adds the condition that the character can [see](crate::NavGrid::can_see) the target from where it stops.
    ///
    /// Without [`within`](Self::within), any distance is accepted. This method has no effect on
    /// [`beside`](Self::beside) or [`behind`](Self::behind).
    #[must_use]
    #[doc(alias = "line_of_sight")]
    pub fn in_sight(mut self) -> Self {
        self.edit_stops(&mut |targets| require_sight(targets));
        self
    }
}

fn relate(targets: &mut Vec<Target>, relation: Relation) {
    if let [Target::Queue(targets)] = &mut targets[..] {
        return relate(targets, relation);
    }
    let things = std::mem::take(targets)
        .into_iter()
        .map(|target| match target {
            Target::Thing(parts, _) => parts,
            other => vec![other],
        });
    *targets = if relation.flees() {
        vec![Target::Thing(things.flatten().collect(), relation)]
    } else {
        things.map(|parts| Target::Thing(parts, relation)).collect()
    };
}

fn require_sight(targets: &mut [Target]) {
    let anywhere = Relation::Within {
        least: 0.0,
        most: None,
        in_sight: true,
    };
    for target in targets {
        match target {
            Target::Queue(targets) => require_sight(targets),
            Target::Thing(_, Relation::Within { in_sight, .. }) => *in_sight = true,
            Target::Thing(_, relation @ Relation::On) => *relation = anywhere,
            Target::Thing(_, Relation::Beside | Relation::Behind(_)) => {}
            plain => *plain = Target::Thing(vec![plain.clone()], anywhere),
        }
    }
}
