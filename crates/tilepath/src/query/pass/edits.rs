//! How a pass takes in the edits made between its slices.
//!
//! A pass that expands neighbours is repaired, by expanding the nodes round an opened cell again.
//! Its costs are then never too high, so a route that is still legal at its cost is optimal. A JPS
//! pass cannot be repaired. It keeps a lower bound on the routes that touch an edit, and its result
//! stands if it is cheaper than that.
//!
//! When chunks have moved the cells or changed the links, the nodes are first numbered anew.

use std::cell::Cell as Counter;
use std::sync::Arc;

use super::{Pass, PassConfig, goal_bounds, node_count, open_list, tag_and_parent};
use crate::accel::Tables;
use crate::engine::{Cost, Node};
use crate::map::NavPos;
use crate::query::expander::ExpanderKind;
use crate::query::expander::grid::tag;
use crate::query::marks::Marks;
use crate::query::view::MapView;
use crate::terrain::{Cell, Edit};

impl Pass {
    /// Takes in the edits since the last slice. Returns false if the pass must restart, and then
    /// updates `config` so that the next one is less likely to.
    pub(in crate::query) fn catch_up(
        &mut self,
        view: &MapView<'_>,
        tables: &Tables,
        config: &mut PassConfig,
    ) -> bool {
        if !self.follow_chunks(view, tables) {
            return false;
        }
        if !self.follow_landmarks(view, tables) {
            config.landmark_tries -= 1;
            return false;
        }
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
        if self.expander == ExpanderKind::Neighbours {
            self.repair(view, tables, edits.filter(|edit| edit.opens));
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

    /// Takes in what has happened to the landmarks. Returns false if the pass must restart.
    fn follow_landmarks(&mut self, view: &MapView<'_>, tables: &Tables) -> bool {
        let Some(bounds) = &self.goal_bounds else {
            return true;
        };
        let landmarks = tables
            .landmarks
            .as_ref()
            .filter(|_| view.can_use_landmarks(tables, &self.starts));
        if landmarks.is_some_and(|landmarks| landmarks.is_current(bounds)) {
            return true;
        }
        // Earlier estimates are too high only for routes through an edit, and JPS keeps a bound on those.
        let may_go_on = self.expander == ExpanderKind::JumpPoints
            || landmarks.is_some_and(|landmarks| landmarks.upholds(bounds));
        self.goal_bounds = goal_bounds(view, tables, &self.starts, &self.goal);
        may_go_on
    }

    /// Expands the nodes round some edits again.
    fn repair(&mut self, view: &MapView<'_>, tables: &Tables, edits: impl Iterator<Item = Edit>) {
        let layers = self.layers();
        let starts = self.starts.clone();
        let hops = Counter::new(0);
        let (astar, mut base) = self.split(view, tables, None, &hops);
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
        edits.for_each(|edit| view.for_each_affected(edit, &mut expand_again));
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
            let on_foot = view.terrain.links.is_empty().then(|| layout.axial(start));
            self.estimator
                .estimate_via(on_foot, edit.corner.floor.into(), bounds)
        };
        let cost = self.starts.iter().filter_map(from_start).min()?;
        Some(cost.saturating_sub(self.estimator.metric.cost(4, 4)))
    }

    /// Whether the links still call for the same layers of nodes, and for the same use of stairs.
    pub(in crate::query) fn suits_links(&self, view: &MapView<'_>) -> bool {
        (self.floor_limit, self.avoids_stairs) == (view.floor_limit(), view.avoids_stairs())
            && view.check().is_ok()
    }

    /// Follows the map to its present layout and links. Returns false if the pass must restart.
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
            // A node whose parent is gone becomes its own, and a route through it has no start.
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
