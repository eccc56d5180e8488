//! How a pass handles the edits that are made between its slices.
//!
//! A pass that expands neighbours is repaired, by expanding the nodes round an opened cell again. Its costs are then
//! never too high, so a route that is still legal at its recorded cost is optimal. A search by blocks is repaired in
//! much the same way. A jump point search (JPS) pass cannot be repaired. It keeps a lower bound on the cost of the
//! routes that touch an edit, and its result is valid if it is cheaper than that bound.
//!
//! A new link or a short cut may make a pass's estimates too high, and its open nodes then get new estimates. When
//! chunks have moved the cells, the nodes are renumbered first.

use std::sync::Arc;

use super::{
    ByBlocks, ITEMS_PER_UNIT, Pass, PassConfig, goal_bounds, node_count, open_list, tag_and_parent,
};
use crate::accel::Tables;
use crate::engine::{Cost, Node};
use crate::map::NavPos;
use crate::query::expander::ExpanderKind;
use crate::query::expander::grid::tag;
use crate::query::marks::Marks;
use crate::query::view::MapView;
use crate::terrain::{Cell, Edit};

impl Pass {
    /// Applies the edits since the last slice. Returns false if the pass must restart, and then updates `config` so
    /// that the next pass is less likely to restart.
    pub(in crate::query) fn catch_up(
        &mut self,
        view: &MapView<'_>,
        tables: &Tables,
        config: &mut PassConfig,
    ) -> bool {
        if self.has_lost_blocks(view, tables) || !self.follow_chunks(view, tables) {
            return false;
        }
        self.follow_landmarks(view, tables);
        if self.expander == ExpanderKind::JumpPoints && !view.can_jump(tables, &self.starts) {
            return false;
        }
        let journal = &view.grid.journal;
        if journal.now() == self.synced {
            return true;
        }
        let Some(edits) = journal.since(self.synced) else {
            return false;
        };
        self.synced = journal.now();
        if view.min_weight(tables) < self.min_weight {
            config.min_weight = view.min_weight(tables);
            return false;
        }
        if !self.suits_links(view) || !self.follow_links(view) {
            return false;
        }
        // Any route through a dead end takes a link that is new, so the bound of a JPS pass covers it.
        let is_searched = |pos: &mut NavPos| self.estimator.boxes(pos.floor.into()).is_some();
        let reopened: Vec<_> = (self.links_met.dead_ends.extract_if(.., is_searched)).collect();
        if self.expander == ExpanderKind::Neighbours {
            let reopened = reopened.into_iter().map(Edit::opening);
            if let ByBlocks::Running(_) = self.by_blocks {
                self.repair_blocks(view, tables, edits.chain(reopened));
            } else {
                self.repair(
                    view,
                    tables,
                    edits.filter(|edit| edit.opens).chain(reopened),
                );
            }
            return true;
        }
        let bounds = edits.filter_map(|edit| self.min_cost_through(view, edit));
        self.edit_bound = bounds.fold(self.edit_bound, Cost::min);
        // If the result is going to be invalid, restart now, with this whole slice to finish in.
        let will_be_invalid = config
            .invalidated_cost
            .is_some_and(|cost| self.edit_bound <= cost);
        !will_be_invalid
    }

    /// Updates the estimates if the landmarks have changed.
    fn follow_landmarks(&mut self, view: &MapView<'_>, tables: &Tables) {
        let Some(bounds) = &self.goal_bounds else {
            return;
        };
        let landmarks = tables
            .landmarks
            .as_ref()
            .filter(|_| view.can_use_landmarks(tables, &self.starts));
        if landmarks.is_some_and(|landmarks| landmarks.is_current(bounds)) {
            return;
        }
        if !landmarks.is_some_and(|landmarks| landmarks.upholds(bounds)) {
            self.estimate_again();
        }
        self.goal_bounds = goal_bounds(view, tables, &self.starts, &self.goal);
    }

    /// Makes the heuristic allow for the hops that are new. Returns false if the pass must restart.
    fn follow_links(&mut self, view: &MapView<'_>) -> bool {
        let gains = view.terrain.links.gains;
        if std::mem::replace(&mut self.link_gains, gains) == gains {
            return true;
        }
        let biased = view.with_diagonal(self.diagonal);
        let estimator = self.estimator.renewed(&biased, &self.goal, self.min_weight);
        self.add_work(estimator.work);
        if self.estimator.is_never_above(&estimator) {
            return true;
        }
        self.astar.reopens |= estimator.has_merged_boxes;
        self.estimator = estimator;
        self.estimate_again();
        // A start was left out if no route led from its floor.
        self.starts.iter().all(|&start| {
            self.astar.record(start as Node).is_some()
                || self.estimator.boxes(view.layout.floor(start)).is_none()
        })
    }

    fn estimate_again(&mut self) {
        // Earlier estimates are too high only for routes through an edit, and JPS keeps a bound on those.
        if let ByBlocks::Running(search) = &mut self.by_blocks {
            search.forget_estimates();
        } else if self.expander == ExpanderKind::Neighbours {
            let nodes = self.astar.estimate_again();
            self.add_work(nodes);
        }
    }

    fn add_work(&mut self, items: usize) {
        self.extra_work = (self.extra_work).saturating_add((items / ITEMS_PER_UNIT) as u32);
    }

    /// Expands the nodes round some edits again.
    fn repair(&mut self, view: &MapView<'_>, tables: &Tables, edits: impl Iterator<Item = Edit>) {
        let layers = self.layers();
        let starts = self.starts.clone();
        let (astar, mut base) = self.split(view, tables, None);
        let mut expand_again = |cell: Cell| {
            for node in (0..layers).map(|layer| layer * view.layout.len() as Node + cell as Node) {
                // Pruning by the arrival direction may no longer be valid, so that tag is replaced
                // by `ANY`, which needs an explicit parent.
                if let Some((tag, parent)) =
                    tag_and_parent(astar, view.layout, node, ExpanderKind::Neighbours)
                {
                    astar.expand_again(&mut base, node, tag.max(tag::ANY), parent);
                }
            }
        };
        view.for_each_affected(edits, &mut expand_again);
        // A start that has been blocked has new steps out.
        starts.into_iter().for_each(expand_again);
    }

    /// A lower bound on the cost of any route through or beside an edit.
    fn min_cost_through(&self, view: &MapView<'_>, edit: Edit) -> Option<Cost> {
        let (layout, rect) = (view.layout, edit.rect());
        let overhang = view.options.size as i32 - 1;
        let (columns, rows) = (rect.columns(), rect.rows());
        let corner = |x, y| {
            layout.axial_of(NavPos {
                x,
                y,
                ..edit.corner
            })
        };
        let [west, south] = [columns.start, rows.start].map(|side| side - overhang);
        let [east, north] = [columns.end - 1, rows.end - 1];
        let others = [
            corner(east, south),
            corner(west, north),
            corner(east, north),
        ];
        let bounds =
            (others.into_iter()).fold([corner(west, south); 2], |bounds, at| at.added_to(bounds));
        let from_start = |&start: &Cell| {
            (self.estimator).estimate_via(view, start, edit.corner.floor.into(), bounds)
        };
        let cost = self.starts.iter().filter_map(from_start).min()?;
        Some(cost.saturating_sub(self.estimator.metric.cost(4, 4)))
    }

    /// Whether the pass counts floor changes and avoids stairs, if the current links need that. Doing either when it is
    /// no longer needed does no harm, unless the map has grown too large for the layers of nodes.
    pub(in crate::query) fn suits_links(&self, view: &MapView<'_>) -> bool {
        let has_layers = self.floor_limit == view.floor_limit()
            || view.floor_limit().is_none() && self.layout.len() == view.layout.len();
        has_layers && (self.avoids_stairs || !view.avoids_stairs()) && view.check().is_ok()
    }

    /// Updates the pass for the map's current layout and links. Returns false if the pass must restart.
    pub(in crate::query) fn follow_chunks(&mut self, view: &MapView<'_>, tables: &Tables) -> bool {
        let is_renumbered = self.numbering != view.terrain.numbering;
        if !is_renumbered && Arc::ptr_eq(&self.layout, &view.terrain.layout) {
            return true;
        }
        let moved = |&start: &Cell| view.layout.cell(self.layout.pos(start));
        let starts = self.starts.iter().map(moved).collect();
        let (Some(starts), Some(goal)) = (starts, self.goal.moved(view, &self.layout)) else {
            return false;
        };
        // A chunk outdates the landmarks, and the pass goes on without them.
        if is_renumbered || self.goal_bounds.is_some() {
            let estimator =
                self.estimator
                    .renewed(&view.with_diagonal(self.diagonal), &goal, self.min_weight);
            let is_searched = |floor| self.estimator.boxes(floor).is_some();
            let has_new_floor = (0..view.layout.floors())
                .any(|floor| estimator.boxes(floor).is_some() && !is_searched(floor));
            if has_new_floor || !self.suits_links(view) {
                return false;
            }
            self.renumber(view, tables);
            self.astar.reopens |= estimator.has_merged_boxes;
            (self.estimator, self.goal_bounds) = (estimator, None);
            self.link_gains = view.terrain.links.gains;
        }
        (self.starts, self.goal) = (starts, goal);
        self.marks = self.marks.take().and_then(|_| Marks::new(view));
        (self.layout, self.numbering) = (view.terrain.layout.clone(), view.terrain.numbering);
        true
    }

    fn renumber(&mut self, view: &MapView<'_>, tables: &Tables) {
        let (old, new) = (&*self.layout, view.layout);
        let renumber = |node| {
            let (tag, parent) = tag_and_parent(&self.astar, old, node, self.expander)?;
            let node = new.translate_node(old, node)?;
            // A node whose parent is gone becomes its own parent, so a route through it does not begin at a start.
            Some(match new.translate_node(old, parent) {
                Some(parent) => (node, tag, parent),
                None => (node, tag::ANY, node),
            })
        };

        let open = open_list(self.astar.has_buckets().then_some(tables));
        self.astar = self.astar.renumbered(
            node_count(new, self.floor_limit, self.ranking),
            open,
            renumber,
        );
    }
}
