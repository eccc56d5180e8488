//! Links as one walker meets them.

use super::Route;
use super::view::MapView;
use crate::engine::Cost;
use crate::map::weight::STRAIGHT;
use crate::map::{LinkKind, NavPos};
use crate::terrain::{Cell, Hop, Traversal};

impl MapView<'_> {
    /// Whether the walker may use a hop when its link is enabled.
    pub(super) fn permits(&self, hop: Hop) -> bool {
        let link = &self.grid.data.links[hop.link];
        let by_stairs = link.kind == LinkKind::Stairs && hop.changes_floor;
        (self.stairs || !by_stairs) && self.options.holds(link.key())
    }

    /// The far ends of the hops that the walker can take from, or to, a cell that it can stand on.
    pub(super) fn hops(
        &self,
        cell: Cell,
        traversal: Traversal,
    ) -> impl Iterator<Item = (Cell, Hop)> {
        self.terrain
            .links
            .ends(cell, traversal)
            .filter(|&(far, hop)| self.can_take(far, hop))
            .map(move |(far, hop)| {
                (
                    far,
                    self.with_extra_cost(
                        hop,
                        if traversal == Traversal::Forward {
                            far
                        } else {
                            cell
                        },
                    ),
                )
            })
    }

    /// The forward [`hops`](Self::hops) that are worth taking after one from `boarded_at`.
    pub(super) fn onward_hops(
        &self,
        cell: Cell,
        boarded_at: Option<Cell>,
    ) -> impl Iterator<Item = (Cell, Hop)> {
        self.terrain
            .links
            .onward_ends(cell, boarded_at)
            .filter(|&(far, hop)| self.can_take(far, hop))
            .map(|(far, hop)| (far, self.with_extra_cost(hop, far)))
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
        let hops = self
            .hops(start, Traversal::Forward)
            .filter(|&(far, _)| far == end)
            .map(|(_, hop)| hop);
        hops.min_by_key(|hop| (hop.cost, hop.link))
            .filter(|_| self.can_stand(start))
    }

    pub(super) fn link_cost(&self, from: NavPos, to: NavPos) -> Option<Cost> {
        Some(self.cheapest_hop(from, to)?.cost)
    }

    /// Says which link each of a route's link steps takes. A route that an edit has broken may lack some.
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
