//! The steps of a walker that covers several cells.
//!
//! Its nine footprints, here and one step away, overlap almost wholly. Reading each cell under them once
//! keeps a step of the largest walker within a few times that of a small one.

use super::view::{Around, View};
use crate::map::weight::Weight;
use crate::terrain::dir::{self, DELTAS};
use crate::terrain::{BARRED, Cell};

/// The weight of a cell of another surface. It outweighs all others, and so marks each footprint it is in.
const UNFIT: Weight = Weight::MAX;

impl View<'_> {
    /// [`around`](Self::around), unless the walker cannot stand at `corner`.
    pub(super) fn around_wide(&self, corner: Cell) -> Option<Around> {
        let (size, stride) = (self.options.size as usize, self.layout.stride);
        let surface = self.ground(corner).0;
        let top_right = corner + size * stride + size;
        if surface == BARRED || top_right >= self.layout.len() {
            return None;
        }
        let weight = |cell| match self.ground(cell) {
            (under, weight) if under == surface => weight,
            _ => UNFIT,
        };
        let in_row = |up: usize| {
            let first = corner + up * stride - stride - 1;
            windows(size, |right| weight(first + right), Weight::max)
        };
        let highest = windows(size, in_row, |a, b| std::array::from_fn(|x| a[x].max(b[x])));
        let weights = DELTAS.map(|(x, y)| highest[(y + 1) as usize][(x + 1) as usize]);
        let fits = |set, dir| set | u8::from(weights[dir] != UNFIT) << dir;
        (highest[1][1] != UNFIT).then(|| Around {
            moves: self
                .layout
                .legal_moves(dir::each(self.directions).fold(0, fits)),
            weights,
            standing: true,
        })
    }
}

/// Merges each of the three runs of `size` items among `size + 2`, and makes each item only once.
#[inline(always)]
fn windows<T: Copy>(size: usize, item: impl Fn(usize) -> T, merge: impl Fn(T, T) -> T) -> [T; 3] {
    let (second, last_but_one) = (item(1), item(size));
    let (low, high) = (2..size)
        .map(&item)
        .fold((second, last_but_one), |(low, high), shared| {
            (merge(low, shared), merge(high, shared))
        });
    [
        merge(item(0), low),
        merge(low, high),
        merge(high, item(size + 1)),
    ]
}
