//! A search for a safe place, by a route that keeps away from the danger.

use super::Search;
use crate::query::relation::{point, position};
use crate::query::view::MapView;
use crate::{NavGoal, NavGrid, NavPos, SearchOptions};

/// Distances from the danger, in tiles. A route keeps the first distance if it can, and always keeps the second.
const BERTHS: [f32; 2] = [4.0, 1.5];
/// Only danger within this many tiles of the start is avoided, which bounds the work for an object of any size.
const HORIZON: i64 = 32;

impl Search {
    /// Like [`to_goals`](Self::to_goals) for a range with no upper bound, but the route does not lead past the object.
    /// A walker that is cornered goes as far from the object as it can.
    #[doc(hidden)]
    pub fn flee(grid: &NavGrid, from: NavPos, goal: &NavGoal, options: &SearchOptions) -> Self {
        // A walker that is already closer than one of the distances only has to avoid getting closer still.
        let present = MapView::new(grid, options).distance(from, goal);
        let [wide, narrow] = BERTHS.map(|berth| {
            let mut cells = cells_near(grid, from, goal, berth.min(present));
            cells.extend(options.blocked_cells());
            options.clone().with_blocked_cells(cells)
        });
        let is_same = wide == narrow;
        let last = Self::to_goals(from, [goal.clone()], &narrow.with_nearest(true));
        if is_same {
            return last;
        }
        let work = wide.blocked_cells().len() as u32;
        let mut first = Self::to_goals(from, [goal.clone()], &wide.with_nearest(false));
        (first.fallback, first.state.extra_work) = (Some(Box::new(last)), work);
        first
    }
}

/// The cells round the start that are closer to the goal's object than `distance`.
fn cells_near(grid: &NavGrid, from: NavPos, goal: &NavGoal, distance: f32) -> Vec<NavPos> {
    let (shape, small) = (grid.shape(), SearchOptions::optimal());
    let (view, start) = (MapView::new(grid, &small), point(shape, from));
    // On hexagons, a cell's offset along an axis can be greater than its distance.
    let reach = (distance * 1.2) as i64 + 1;
    let mut cells = Vec::new();
    for &area in goal
        .areas
        .iter()
        .filter(|area| area.corner.floor == from.floor)
    {
        let ([low, high], part) = (
            area.bounds(shape),
            NavGoal::rect(area.corner, area.width, area.height),
        );
        let span = |low: i64, high: i64, own: i64| {
            (low - reach).max(own - HORIZON)..=(high + reach).min(own + HORIZON)
        };
        for q in span(low.0, high.0, start.0) {
            let column = span(low.1, high.1, start.1).map(|r| position(shape, (q, r), from.floor));
            cells.extend(
                column.filter(|&cell| grid.contains(cell) && view.distance(cell, &part) < distance),
            );
        }
    }
    cells
}
