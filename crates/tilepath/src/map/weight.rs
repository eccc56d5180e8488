//! Weights as whole hundredths and costs as integers, so that sums are exact and the same on every
//! platform.

use super::MapError;

/// A weight in hundredths.
pub(crate) type Weight = u32;

pub(crate) const ONE: Weight = 100;
/// The highest weight or cost that a game may set.
pub(crate) const MOST: f64 = 10_000.0;
/// What a door adds to its cell.
pub(crate) const DOOR: Weight = 3 * ONE;

/// The length of a straight step. `DIAGONAL / STRAIGHT` is √2 to five parts in a hundred million.
pub(crate) const STRAIGHT: u64 = 2378;
pub(crate) const DIAGONAL: u64 = 3363;

/// The number of fractional bits in a [`Diagonal`]. With this many, a multiplier such as 1.4 is exact at whole weights.
const PLACES: u32 = 10;
const HALF: i64 = 1 << (PLACES - 1);

/// What a diagonal step costs for each weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Diagonal {
    length: i64,
    /// Added to each diagonal step to break ties among routes of equal cost. It is subtracted from the final cost.
    bias: i64,
}

impl Diagonal {
    pub(crate) const USUAL: Self = Self {
        length: (DIAGONAL as i64) << PLACES,
        bias: 0,
    };
    const ONE: Self = Self {
        length: (STRAIGHT as i64) << PLACES,
        bias: 0,
    };

    #[inline]
    pub(crate) fn new(multiplier: f64) -> Self {
        let length = (multiplier * Self::ONE.length as f64 + 0.5) as i64;
        // A search refuses a multiplier that is out of range, but a single-step query does not check it.
        Self {
            length: length.clamp(Self::ONE.length, 2 * Self::ONE.length),
            bias: 0,
        }
    }

    #[inline(always)]
    pub(crate) fn cost(self, weight: Weight) -> u64 {
        (((i64::from(weight) * self.length + HALF) >> PLACES) + self.bias) as u64
    }

    /// Whether a diagonal step costs the same as a straight step.
    pub(crate) fn is_straight(self) -> bool {
        self.length == Self::ONE.length
    }

    pub(crate) fn is_longer_than(self, other: Self) -> bool {
        self.length > other.length
    }

    /// Adds a bias if a diagonal costs exactly as much as one or two straight steps. The bias breaks the tie so that
    /// routes look straight, and jump point search (JPS) relies on it too. True costs then differ by at least
    /// [`STRAIGHT`], so the bias could change their order only over that many diagonals.
    pub(crate) fn with_bias(self) -> Self {
        let is_double = self.cost(1) == 2 * STRAIGHT;
        Self {
            bias: i64::from(self.is_straight()) - i64::from(is_double),
            ..self
        }
    }

    /// Removes the bias from a route's cost. `diagonals` counts the route's diagonal steps.
    pub(crate) fn without_bias(self, cost: u64, diagonals: impl FnOnce() -> usize) -> u64 {
        match self.bias {
            0 => cost,
            bias => cost.saturating_add_signed(-bias * diagonals() as i64),
        }
    }
}

/// The cost of one straight step at weight 1.
const UNIT: f64 = (STRAIGHT * ONE as u64) as f64;

/// Rounds a weight that is known to be in range.
pub(crate) fn hundredths(weight: f64) -> Weight {
    (weight * f64::from(ONE)).round() as Weight
}

pub(crate) fn to_f64(weight: Weight) -> f64 {
    f64::from(weight) / f64::from(ONE)
}

pub(crate) fn checked(weight: f64) -> Result<Weight, MapError> {
    // The margin accepts 0.01 after it has been rounded to an `f32`.
    if (0.009_999..=MOST).contains(&weight) {
        Ok(hundredths(weight))
    } else {
        Err(MapError::BadWeight { weight })
    }
}

/// Converts a sum of step costs to a total weight.
pub(crate) fn total(cost: u64) -> f64 {
    cost as f64 / UNIT
}

/// The highest cost whose total is no more than `weight`, within the precision of totals.
pub(crate) fn cost_within(weight: f64) -> u64 {
    (weight * UNIT * (1.0 + 1e-7)) as u64
}
