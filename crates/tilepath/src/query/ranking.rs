//! What a pass minimises, where that is more than cost.
//!
//! A route's *rank* packs its number of moves, its cost and a tie-breaking count into separate bits. So the same A* can
//! minimise any of them.

use super::SearchOptions;
use super::view::MapView;
use crate::engine::Cost;

/// The bits for the count that breaks ties. A count that overflows adds less than a millionth to its route's cost.
const TIE_BITS: u32 = 10;
/// The bits that the number of moves and the cost share. A node's record has room for these and `TIE_BITS`.
const STEP_BITS: u32 = 48;
/// A walker has one of eight headings, or none at its start and after a link.
const HEADINGS: u32 = 9;

/// What is counted to choose among routes of equal cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Ties {
    #[default]
    Nothing,
    Diagonals,
    Turns,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Ranking {
    ties: Ties,
    /// Set if moves take precedence over cost: the rank of one move, and the most that a move's cost may add to it.
    steps: Option<(Cost, Cost)>,
}

impl Ranking {
    /// The ranking for a search. A search breaks ties among diagonals by a bias instead, because that lets it use the
    /// tables.
    pub(super) fn for_search(options: &SearchOptions) -> Self {
        Self {
            ties: if options.fewest_turns {
                Ties::Turns
            } else {
                Ties::Nothing
            },
            steps: None,
        }
    }

    /// For a range, which counts up to `steps` if that is given.
    pub(super) fn for_range(view: &MapView<'_>, steps: Option<u32>) -> Self {
        let ties = match Self::for_search(view.options).ties {
            Ties::Nothing if view.diagonal.is_straight() => Ties::Diagonals,
            ties => ties,
        };
        let shares = steps.map(|steps| {
            let count = Cost::from(steps).min(view.layout.len() as Cost) + 2;
            let step = (1 << STEP_BITS) / count;
            (step, step / count)
        });
        Self {
            ties,
            steps: shares,
        }
    }

    /// How many nodes a search with these options has for each cell and each number of floor changes.
    pub(super) fn headings_for(options: &SearchOptions) -> u32 {
        Self::for_search(options).headings()
    }

    #[inline]
    pub(super) fn headings(self) -> u32 {
        if self.ties == Ties::Turns {
            HEADINGS
        } else {
            1
        }
    }

    /// Whether a route's rank is just its cost.
    #[inline]
    pub(super) fn is_cost(self) -> bool {
        self == Self::default()
    }

    #[inline]
    fn shift(self) -> u32 {
        if self.ties == Ties::Nothing {
            0
        } else {
            TIE_BITS
        }
    }

    /// What a step or a link adds to a rank.
    #[inline]
    pub(super) fn of_move(self, cost: Cost, is_diagonal: bool, turns: bool) -> Cost {
        let counts = match self.ties {
            Ties::Nothing => false,
            Ties::Diagonals => is_diagonal,
            Ties::Turns => turns,
        };
        let cost = self
            .steps
            .map_or(cost, |(step, most)| step + cost.min(most));
        (cost << self.shift()) + Cost::from(counts)
    }

    /// The least rank of a route of some cost, where steps do not count.
    #[inline]
    pub(super) fn of_cost(self, cost: Cost) -> Cost {
        cost << self.shift()
    }

    /// The highest rank of a route that measures no more than this.
    pub(super) fn limit(self, measure: Cost) -> Cost {
        let unit = self.steps.map_or(1, |(step, _)| step) << self.shift();
        measure.saturating_add(1).saturating_mul(unit) - 1
    }

    /// The cost of a route of some rank or, where steps come first, its steps.
    pub(super) fn measure(self, rank: Cost) -> Cost {
        (rank >> self.shift()) / self.steps.map_or(1, |(step, _)| step)
    }
}
