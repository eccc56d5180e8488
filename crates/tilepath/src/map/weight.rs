//! Weights as whole hundredths and costs as integers, so that sums are exact and the same on every
//! platform.

use super::MapError;

/// A weight in hundredths.
pub(crate) type Weight = u32;

pub(crate) const ONE: Weight = 100;
/// What a door adds to its cell.
pub(crate) const DOOR: Weight = 3 * ONE;

/// The length of a straight step. `DIAGONAL / STRAIGHT` is √2 to five parts in a hundred million.
pub(crate) const STRAIGHT: u64 = 2378;
pub(crate) const DIAGONAL: u64 = 3363;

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
    // The margin lets in 0.01 as an `f32` holds it.
    if (0.009_999..=10_000.0).contains(&weight) {
        Ok(hundredths(weight))
    } else {
        Err(MapError::BadWeight { weight })
    }
}

/// The total weight that a sum of step costs stands for.
pub(crate) fn total(cost: u64) -> f64 {
    cost as f64 / UNIT
}

/// The highest cost whose total is no more than `weight`, within the precision of totals.
pub(crate) fn cost_within(weight: f64) -> u64 {
    (weight * UNIT * (1.0 + 1e-7)) as u64
}
