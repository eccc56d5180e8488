//! The rows of a block's table, in one of two sizes. Fetching rows takes most of a search's time, so the smaller size
//! is used wherever the costs fit it.

use bytemuck::{cast, cast_ref};
use prefetch_index::prefetch_index;
use wide::{i16x16, i32x8, u16x16};

use super::sweep::{Distance, LANE_FAR, LANES};
use super::tiling::NODES;
use crate::map::weight::{DIAGONAL, ONE, STRAIGHT, Weight};

/// The costs from one node to all nodes, in 32 bits each.
pub(super) type Costs = [i32x8; NODES / LANES];

/// The value that a wide row stores for a node that has no route.
pub(super) const NO_ROUTE: i32 = 2 * LANE_FAR;
/// The value that a narrow row stores, in both bytes, for a node that has no route.
const NO_COUNT: u32 = u8::MAX as u32;
/// The inverse of [`DIAGONAL`] modulo [`STRAIGHT`].
const INVERSE: u32 = 985;
const _: () = assert!(INVERSE as u64 * DIAGONAL % STRAIGHT == 1);

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct WideRow(pub(super) Costs);

/// Two byte-sized counts for each node: the units of weight that its route enters by straight steps, and by diagonals.
/// Each pair of 16-bit lanes has the two counts of node `n` in its low bytes, and those of node `n + 8` in its high
/// bytes.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct NarrowRow([u16x16; NODES / 16]);

impl NarrowRow {
    fn new(row: &WideRow, unit: Weight) -> Option<Self> {
        let (straight, diagonal) = (STRAIGHT as u32, DIAGONAL as u32);
        let (per_unit, limit) = (1.0 / f64::from(unit), span_and_no_route(unit));
        let (mut counts, mut fits) = ([0_u32; NODES], true);
        for (counts, &cost) in counts.iter_mut().zip(cast_ref::<_, [i32; NODES]>(&row.0)) {
            let length = (f64::from(cost) * per_unit + 0.5) as u32;
            let diagonals = (length % straight * INVERSE % straight).min(NO_COUNT);
            let straights = (length.wrapping_sub(diagonals * diagonal) / straight).min(NO_COUNT);
            let is_exact = (straights * straight + diagonals * diagonal) * unit == cost as u32;
            fits &= (cost == NO_ROUTE) | is_exact & (cost < limit.1 - limit.0);
            *counts = match cost {
                NO_ROUTE => NO_COUNT << 16 | NO_COUNT,
                _ => diagonals << 16 | straights,
            };
        }
        let mut lanes = [0_u32; NODES / 2];
        for (node, counts) in counts.into_iter().enumerate() {
            lanes[node / 16 * 8 + node % 8] |= counts << (node & 8);
        }
        fits.then(|| Self(cast(lanes)))
    }

    #[inline(always)]
    fn part(&self, part: usize, unit: Weight) -> i32x8 {
        let counts = match part % 2 {
            0 => self.0[part / 2] & u16x16::splat(0xff),
            _ => self.0[part / 2] >> 8,
        };
        let lengths = i32x8::splat((DIAGONAL << 16 | STRAIGHT) as i32);
        (cast::<_, i16x16>(counts) * i16x16::splat(unit as i16)).dot(cast(lengths))
    }
}

/// For narrow rows, the values of [`Rows::span`] and [`Rows::no_route`].
#[inline(always)]
fn span_and_no_route(unit: Weight) -> (i32, i32) {
    let no_route = (NO_COUNT * unit * (STRAIGHT + DIAGONAL) as u32) as i32;
    (no_route / 4, no_route)
}

#[derive(Clone, Debug)]
pub(super) enum Rows {
    Wide(Box<[WideRow]>),
    /// The rows, and the unit of weight that they count in.
    Narrow(Box<[NarrowRow]>, Weight),
}

impl Rows {
    /// The rows of a block that has these weights.
    pub(super) fn new(rows: Vec<WideRow>, weights: &[Weight]) -> Self {
        let divides_all = |unit: &Weight| weights.iter().all(|weight| weight % unit == 0);
        let narrow = [ONE, ONE / 2, ONE / 4, ONE / 5, ONE / 10]
            .into_iter()
            .find(divides_all)
            .and_then(|unit| {
                let narrow = rows.iter().map(|row| NarrowRow::new(row, unit));
                Some(Self::Narrow(narrow.collect::<Option<_>>()?, unit))
            });
        narrow.unwrap_or_else(|| Self::Wide(rows.into()))
    }

    /// What a row has for a node with no route.
    #[inline(always)]
    pub(super) fn no_route(&self) -> i32 {
        match *self {
            Self::Wide(_) => NO_ROUTE,
            Self::Narrow(_, unit) => span_and_no_route(unit).1,
        }
    }

    /// Any cost in a row, plus any number below this value, is less than [`no_route`](Self::no_route).
    #[inline(always)]
    pub(super) fn span(&self) -> i32 {
        match *self {
            Self::Wide(_) => LANE_FAR,
            Self::Narrow(_, unit) => span_and_no_route(unit).0,
        }
    }

    #[inline(always)]
    pub(super) fn cost(&self, row: usize, node: usize) -> i32 {
        let part = match self {
            Self::Wide(rows) => rows[row].0[node / LANES],
            Self::Narrow(rows, unit) => rows[row].part(node / LANES, *unit),
        };
        part.as_array_ref()[node % LANES]
    }

    /// Lowers each cost in `least` to the row's cost plus `added`.
    #[inline(always)]
    pub(super) fn lower(&self, least: &mut Costs, row: usize, added: i32) {
        let added = i32x8::splat(added);
        match self {
            Self::Wide(rows) => {
                for (least, &costs) in least.iter_mut().zip(&rows[row].0) {
                    *least = least.least(costs + added);
                }
            }
            Self::Narrow(rows, unit) => {
                let row = &rows[row];
                for (part, least) in least.iter_mut().enumerate() {
                    *least = least.least(row.part(part, *unit) + added);
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, row: usize) {
        match self {
            Self::Wide(rows) => (0..4).for_each(|line| prefetch_index(&rows[row].0[..], 2 * line)),
            Self::Narrow(rows, _) => {
                (0..2).for_each(|line| prefetch_index(&rows[row].0[..], 2 * line))
            }
        }
    }
}
