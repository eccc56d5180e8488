//! Lets a character that has been built over walk out, by allowing it the cells of its way out until it has.
//!
//! They go into its options, so that searches, motion and crowds all agree on them.

use bevy::math::UVec2;
use tilepath::NavPos;

use super::review::{OrderItem, ReviewParams};
use crate::components::Timestamp;
use crate::map::NavMap;

impl ReviewParams<'_, '_> {
    pub(super) fn begin_way_out(&mut self, order: &mut OrderItem, map: &NavMap) {
        let (grid, tile, options) = (map.grid(), self.tile(order, map), &order.pathfinder.options);
        let is_trapped =
            !grid.can_enter(tile, options) && grid.neighbors(tile, options).next().is_none();
        if !is_trapped || !options.allowed_cells().is_empty() {
            return;
        }
        let transform = map.floor_view(tile.floor, options).transform;
        let under = transform
            .cells(tile, UVec2::splat(options.size()))
            .map(|cell| cell.on_floor(tile.floor));
        let cells = grid.way_out(tile, &map.changes.blocked_along_with(under), options);
        if !cells.is_empty() {
            allow(order, cells);
        }
    }

    pub(super) fn end_way_out(&mut self, order: &mut OrderItem, map: &NavMap) {
        if !order.planner.has_way_out {
            return;
        }
        let (tile, options) = (self.tile(order, map), &order.pathfinder.options);
        if !map.grid().can_enter(tile, options)
            || map
                .grid()
                .can_enter(tile, &options.clone().with_allowed_cells([]))
        {
            allow(order, Vec::new());
            // Its route may lead through them again.
            order.path.validated = Timestamp::default();
        }
    }

    fn tile(&self, order: &OrderItem, map: &NavMap) -> NavPos {
        let view = map.floor_view(order.floor.0, &order.pathfinder.options);
        view.transform.tile(self.position(order.entity, map))
    }
}

/// It is no change of options that calls for a search.
fn allow(order: &mut OrderItem, cells: Vec<NavPos>) {
    order.planner.has_way_out = !cells.is_empty();
    let known = order.planner.options.as_deref_mut();
    for options in known.into_iter().chain([&mut order.pathfinder.options]) {
        *options = options.clone().with_allowed_cells(cells.iter().copied());
    }
}
