//! The links that one walker can use, and their costs.

use super::view::MapView;
use super::{Route, SearchOptions};
use crate::NavGrid;
use crate::engine::Cost;
use crate::map::weight::STRAIGHT;
use crate::map::{LinkKind, NavPos};
use crate::terrain::{Boarding, Cell, Hop, Rides, Traversal};

impl NavGrid {
    /// Each cell that this walker can reach from `from` by one link, with the link's index in [`links`](Self::links).
    #[doc(hidden)]
    pub fn links_from(&self, from: NavPos, options: &SearchOptions) -> Vec<(NavPos, usize)> {
        let view = MapView::new(self, options);
        let start = view.layout.cell(from).filter(|&cell| view.can_stand(cell));
        let stops = start
            .into_iter()
            .flat_map(|cell| self.terrain.links.stops_at(cell));
        let ends = stops.flat_map(|stop| self.terrain.links.ends(stop, Some(Traversal::Forward)));
        let open = ends.filter(|&(far, hop)| view.can_take(far, hop));
        open.map(|(far, hop)| (view.layout.pos(far), hop.link))
            .collect()
    }

    /// The other cells that a link leads to from a cell, or leads to it from, each once and with the least cost.
    pub(crate) fn link_costs(
        &self,
        pos: NavPos,
        options: &SearchOptions,
        traversal: Traversal,
    ) -> Vec<(NavPos, Cost)> {
        let view = MapView::new(self, options);
        let is_stop = |&cell: &Cell| view.terrain.is_linked(cell) && view.can_stand(cell);
        let Some(cell) = view.layout.cell(pos).filter(is_stop) else {
            return Vec::new();
        };
        let mut rides = Rides::default();
        let mut ends: Vec<_> = view
            .hops(cell, Boarding::free(Some(traversal)), &mut rides)
            .filter(|&(far, _)| far != cell)
            .map(|(far, hop)| (view.layout.pos(far), hop.cost))
            .collect();
        ends.sort_unstable();
        ends.dedup_by_key(|end| end.0);
        ends
    }
}

impl MapView<'_> {
    /// Whether the walker may use a hop when its link is enabled.
    pub(super) fn permits(&self, hop: Hop) -> bool {
        let link = &self.grid.data.links[hop.link];
        let by_stairs = link.kind == LinkKind::Stairs && hop.changes_floor;
        (self.stairs || !by_stairs) && self.holds(link.key())
    }

    /// The far ends of the hops that the walker can take from, or to, a cell that it can stand on. It omits the ends
    /// that an earlier ride reached at the same or a lower cost.
    pub(super) fn hops(
        &self,
        cell: Cell,
        boarding: Boarding,
        rides: &mut Rides,
    ) -> impl Iterator<Item = (Cell, Hop)> {
        let is_forward = boarding.traversal == Some(Traversal::Forward);
        // Going backward, every ride pays this cell's extra cost, so that is a part of boarding here.
        let own = Cost::from(if is_forward {
            0
        } else {
            self.extra_cost(|| cell)
        }) * STRAIGHT;
        let boarding = Boarding {
            cost: boarding.cost + own,
            ..boarding
        };
        let ends = self.terrain.links.new_ends(cell, boarding, rides);
        ends.filter(|&(far, hop)| self.can_take(far, hop))
            .map(move |(far, hop)| {
                let end = if is_forward { far } else { cell };
                (far, self.with_extra_cost(hop, end))
            })
    }

    /// The hops that the walker can take from a cell that it can stand on to another.
    pub(super) fn hops_between(&self, from: Cell, to: Cell) -> impl Iterator<Item = Hop> {
        let hops = self.terrain.links.hops_between(from, to);
        hops.filter(move |&hop| self.can_take(to, hop))
            .map(move |hop| self.with_extra_cost(hop, to))
    }

    fn with_extra_cost(&self, hop: Hop, end: Cell) -> Hop {
        Hop {
            cost: hop.cost + Cost::from(self.extra_cost(|| end)) * STRAIGHT,
            ..hop
        }
    }

    fn can_take(&self, far: Cell, hop: Hop) -> bool {
        self.grid.data.links[hop.link].enabled && self.permits(hop) && self.can_stand(far)
    }

    /// The cheapest hop from one cell to another, if one can be used.
    pub(super) fn cheapest_hop(&self, from: NavPos, to: NavPos) -> Option<Hop> {
        let (start, end) = (self.layout.cell(from)?, self.layout.cell(to)?);
        self.hops_between(start, end)
            .min_by_key(|hop| (hop.cost, hop.link))
            .filter(|_| self.can_stand(start))
    }

    pub(super) fn link_cost(&self, from: NavPos, to: NavPos) -> Option<Cost> {
        Some(self.cheapest_hop(from, to)?.cost)
    }

    /// Records which link each of a route's link steps takes. Some may be missing if an edit has broken the route.
    pub(super) fn name_links(&self, route: &mut Route) {
        let hop = |&step: &usize| self.cheapest_hop(route.tiles[step - 1], route.tiles[step]);
        route.links = route
            .link_steps
            .iter()
            .filter_map(hop)
            .map(|hop| hop.link)
            .collect();
    }
}
