//! The map as a graph of single steps and links. It serves every walker on every shape of grid.

use std::hint::select_unpredictable;

use super::goal::Goal;
use super::guide::Guide;
use super::view::{Fit, View};
use crate::engine::{Arrival, Cost, Frontier, Graph, IMPLIED, Node, Record, Store};
use crate::tables::{Bearing, Landmarks, Sites};
use crate::terrain::dir;
use crate::terrain::{Axial, Cell};

/// A node's tag is the direction of the last step to it, which implies its parent, or one of these.
pub(super) mod tag {
    /// Reached by a step that rules out no next step.
    pub(in crate::query) const ANY: u8 = 8;
    pub(in crate::query) const LINK: u8 = 9;
    pub(in crate::query) const START: u8 = 10;
}

/// By tag, the steps that do not end on or beside the cell just left, which reaches those more cheaply.
pub(super) const ONWARD: [u8; 16] = {
    let mut onward = [dir::ALL; 16];
    let mut dir = 0;
    while dir < 4 {
        let back = dir::turn(dir, 2);
        let [(left, left_corner), (_, right_corner)] = dir::flanks(back);
        onward[dir] = !(1 << back | 1 << left_corner | 1 << right_corner);
        onward[4 + dir] = !(1 << back | 1 << left | 1 << left_corner);
        dir += 1;
    }
    onward
};

/// A node as a place. Under a limit on floor changes, each number of them has a copy of the map.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) node: Node,
    pub(super) cell: Cell,
    pub(super) at: Axial,
}

pub(super) struct Stepper<'a> {
    pub(super) view: View<'a>,
    pub(super) sites: &'a Sites,
    pub(super) fit: Fit,
    pub(super) goal: &'a Goal,
    pub(super) guide: &'a Guide,
    pub(super) landmarks: Option<(&'a Landmarks, &'a Bearing)>,
    pub(super) floor_limit: Option<u32>,
    /// No node is offered at a higher cost.
    pub(super) cost_limit: Cost,
    /// Takes each node as it is examined.
    pub(super) log: Option<&'a mut Vec<Node>>,
}

impl Stepper<'_> {
    #[inline(always)]
    fn cell_of(&self, node: Node) -> Cell {
        match self.floor_limit {
            Some(_) => node as Cell % self.view.layout.len(),
            None => node as Cell,
        }
    }

    /// Starts to fetch what is needed to estimate and examine a cell. Any number will do.
    #[inline(always)]
    pub(super) fn prefetch(&self, cell: Cell) {
        self.sites.prefetch(cell);
        if let Some((marks, _)) = self.landmarks {
            marks.prefetch(cell);
        }
    }

    /// Takes note of a node that is being examined, and says where it is.
    #[inline(always)]
    pub(super) fn visit(&mut self, node: Node) -> Cell {
        if let Some(log) = &mut self.log {
            log.push(node);
        }
        self.cell_of(node)
    }

    #[inline(always)]
    pub(super) fn is_goal(&self, place: Place) -> bool {
        self.goal.contains(place.cell, place.at) && self.view.can_stand(place.cell)
    }

    /// Offers the steps that the map's tables list.
    #[inline(always)]
    fn offer_listed(
        &self,
        from: Place,
        record: Record,
        moves: u8,
        frontier: &mut Frontier<'_, impl Store>,
    ) {
        let layout = self.view.layout;
        let offsets = layout.offsets_at(from.cell);
        for dir in dir::each(moves & self.view.directions & ONWARD[usize::from(record.tag())]) {
            let cell = from.cell.wrapping_add_signed(offsets[dir]);
            let weight = self.sites[cell].weight();
            let cost = record.cost() + Cost::from(weight) * layout.lengths[dir];
            let node = from.node.wrapping_add_signed(offsets[dir] as i32);
            frontier.offer(node, Record::new(cost, dir as u8), IMPLIED);
        }
    }

    /// Offers the steps and links that the rules allow.
    #[inline(never)]
    pub(super) fn offer_ruled(
        &self,
        from: Place,
        record: Record,
        frontier: &mut Frontier<'_, impl Store>,
    ) {
        let (layout, around) = (self.view.layout, self.view.around(from.cell));
        if !around.standing && record.tag() != tag::START {
            return;
        }
        for dir in dir::each(around.moves & ONWARD[usize::from(record.tag())]) {
            let offset = layout.offsets_at(from.cell)[dir];
            let cost = record.cost() + Cost::from(around.weights[dir]) * layout.lengths[dir];
            // The tables may not know of the start's steps, so nothing is concluded from them.
            let (tag, parent) = if record.tag() == tag::START {
                (tag::ANY, from.node)
            } else {
                (dir as u8, IMPLIED)
            };
            if cost <= self.cost_limit {
                let node = from.node.wrapping_add_signed(offset as i32);
                frontier.offer(node, Record::new(cost, tag), parent);
            }
        }
        if around.standing && self.view.terrain.is_linked(from.cell) {
            self.offer_links(from, record, frontier);
        }
    }

    #[inline(never)]
    pub(super) fn offer_links(
        &self,
        from: Place,
        record: Record,
        frontier: &mut Frontier<'_, impl Store>,
    ) {
        let layout = self.view.layout;
        let node_at = |changes: u32, cell: Cell| changes * layout.len() as Node + cell as Node;
        for (cell, hop) in self.view.hops(from.cell, true) {
            let cost = record.cost() + hop.cost;
            let counted = self.floor_limit.is_some() && hop.changes_floor;
            let changes = from.node / layout.len() as Node + u32::from(counted);
            let as_cheaply = |fewer| {
                frontier
                    .cost(node_at(fewer, cell))
                    .is_some_and(|known| known <= cost)
            };
            if cost > self.cost_limit
                || changes > self.floor_limit.unwrap_or(0)
                || (0..changes).any(as_cheaply)
            {
                continue;
            }
            if self.guide.beacons(layout.floor(cell)).is_some() {
                frontier.offer(
                    node_at(changes, cell),
                    Record::new(cost, tag::LINK),
                    from.node,
                );
            }
        }
    }
}

impl Graph for Stepper<'_> {
    #[inline(always)]
    fn examine(
        &mut self,
        node: Node,
        record: Record,
        frontier: &mut Frontier<'_, impl Store>,
    ) -> bool {
        let cell = self.visit(node);
        let place = Place {
            node,
            cell,
            at: self.view.layout.axial(cell),
        };
        if self.is_goal(place) {
            return true;
        }
        let site = self.sites[place.cell];
        let listed = match self.fit {
            Fit::Everywhere => !site.is_linked(),
            Fit::OffRims => !site.is_rim(),
            Fit::Nowhere => false,
        };
        if listed && record.tag() != tag::START {
            self.offer_listed(place, record, site.moves(), frontier);
        } else {
            self.offer_ruled(place, record, frontier);
        }
        false
    }

    #[inline(always)]
    fn estimate(&self, arrivals: &mut [Arrival]) {
        self.guide
            .estimate(self.view.layout, arrivals, |node| self.cell_of(node));
        if let Some((marks, bearing)) = self.landmarks {
            for arrival in arrivals {
                let cell = self.cell_of(arrival.node);
                let bound = marks.bound(bearing, cell, self.sites[cell].weight());
                arrival.rest = select_unpredictable(bound > arrival.rest, bound, arrival.rest);
            }
        }
    }
}
