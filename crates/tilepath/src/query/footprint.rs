//! The steps of a walker that covers several cells.
//!
//! The walker has nine footprints to check: where it stands, and one step away in each direction. They overlap almost
//! completely. Reading each cell only once keeps an expansion for the largest walker within a few times the cost for a
//! small walker.

use super::view::MapView;
use crate::map::weight::Weight;
use crate::terrain::dir::{self, DELTAS};
use crate::terrain::{BLOCKED, Cell, Neighbourhood};

/// The weight given to a cell of another surface. As the maximum, it marks every footprint that it is in.
const OTHER_SURFACE: Weight = Weight::MAX;

impl MapView<'_> {
    /// The surfaces and weights of the footprints round `corner`, unless the walker cannot stand there.
    ///
    /// A footprint must lie on one surface. Each of the eight overlaps the middle one, so it either
    /// shares that one's surface or is blocked.
    #[inline(always)]
    pub(super) fn footprint_neighbourhood(
        &self,
        corner: Cell,
    ) -> Option<(Neighbourhood, [Weight; 8])> {
        let (size, stride) = (self.options.size as usize, self.layout.stride);
        let surface = self.cell_access(corner).0;
        let top_right = corner + size * stride + size;
        if surface == BLOCKED || top_right >= self.layout.len() {
            return None;
        }
        let weight = |cell| match self.cell_access(cell) {
            (under, weight) if under == surface => weight,
            _ => OTHER_SURFACE,
        };
        let in_row = |up: usize| {
            let first = corner + up * stride - stride - 1;
            windows(size, |right| weight(first + right), Weight::max)
        };
        let highest = windows(size, in_row, |a, b| std::array::from_fn(|x| a[x].max(b[x])));
        let weights = DELTAS.map(|(x, y)| highest[(y + 1) as usize][(x + 1) as usize]);
        let surface_of = |dir: usize, _| {
            if weights[dir] == OTHER_SURFACE {
                BLOCKED
            } else {
                surface
            }
        };
        let around = Neighbourhood::read(self.layout, corner, surface, dir::ALL, surface_of);
        (highest[1][1] != OTHER_SURFACE).then_some((around, weights))
    }
}

/// Folds the three windows of `size` items in a row of `size + 2`, computing each item only once.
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
