use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::{NavEdge, NavPos, Rect};

/// The edges that are set on a map. Each edge is stored under both its cells, so that one range lookup finds all the
/// edges of a cell.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Edges(BTreeMap<(NavPos, NavPos), NavEdge>);

impl Edges {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn get(&self, from: NavPos, to: NavPos) -> Option<&NavEdge> {
        self.0.get(&(from, to))
    }

    /// Sets or clears an edge, and returns the old one.
    pub(crate) fn set(
        &mut self,
        from: NavPos,
        to: NavPos,
        edge: Option<NavEdge>,
    ) -> Option<NavEdge> {
        let Some(edge) = edge else {
            self.0.remove(&(to, from));
            return self.0.remove(&(from, to));
        };
        self.0.insert((to, from), edge.clone().reversed());
        self.0.insert((from, to), edge)
    }

    /// Each edge once: forward if it is one-way, and otherwise from the lower position.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (NavPos, NavPos, &NavEdge)> {
        let all = self.0.iter().map(|(&(from, to), edge)| (from, to, edge));
        all.filter(|&(from, to, edge)| (edge.forward, to) > (edge.backward, from))
    }

    /// The edges of the cells in a range of positions. Each edge is directed away from its cell in the range.
    pub(crate) fn of_cells(
        &self,
        cells: RangeInclusive<NavPos>,
    ) -> impl Iterator<Item = (NavPos, NavPos, &NavEdge)> {
        let (lowest, highest) = (NavPos::new(i32::MIN, 0), NavPos::new(i32::MAX, 0));
        let found = self
            .0
            .range((*cells.start(), lowest)..=(*cells.end(), highest));
        found.map(|(&(from, to), edge)| (from, to, edge))
    }

    /// Each cell in a rectangle that has an edge, paired with the cell across that edge.
    pub(crate) fn in_area(&self, floor: u16, rect: Rect) -> impl Iterator<Item = (NavPos, NavPos)> {
        rect.column_ranges(floor)
            .flat_map(|column| self.of_cells(column))
            .filter_map(move |(from, to, _)| (from.floor == floor).then_some((from, to)))
    }

    /// The cells that have an edge, with repeats.
    pub(crate) fn cells(&self) -> impl Iterator<Item = NavPos> {
        self.0.keys().map(|&(from, _)| from)
    }
}
