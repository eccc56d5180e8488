//! Straight walks between cell centres, and any-angle smoothing of routes.

use super::view::MapView;
use super::{Route, RouteOutcome, SearchOptions};
use crate::engine::Cost;
use crate::map::weight::{Diagonal, STRAIGHT, Weight};
use crate::terrain::dir::{self, DELTAS, Dir};
use crate::terrain::{BLOCKED, Cell};
use crate::{NavGrid, NavPos};

/// Testing a line costs one unit of budget for each this many tiles that it replaces.
const TILES_PER_UNIT: usize = 128;

impl NavGrid {
    /// Whether a walker with these options could walk in a straight line from the centre of one cell to the centre of
    /// another.
    ///
    /// The line must not touch a cell that the walker cannot enter, even at a corner. It must not touch an
    /// [edge](crate::NavEdge) that the walker cannot cross in that direction.
    ///
    /// To test what a character can see or shoot at, use [`can_see`](Self::can_see).
    pub fn line_of_sight(&self, from: NavPos, to: NavPos, options: &SearchOptions) -> bool {
        MapView::new(self, options)
            .line(from, to, Weight::MAX)
            .is_some()
    }

    /// Builds a route from these tiles, and smooths it if the options ask for that. `link_steps` means the same as in a
    /// [`Route`].
    #[doc(hidden)]
    pub fn smooth(
        &self,
        tiles: Vec<NavPos>,
        link_steps: Vec<usize>,
        options: &SearchOptions,
    ) -> Route {
        let route = Route {
            tiles,
            link_steps,
            ..Route::empty(RouteOutcome::Found)
        };
        route.smoothed(&MapView::new(self, options))
    }
}

impl MapView<'_> {
    /// The highest weight that a line enters, if it crosses only sides that a step could, and no edge
    /// that costs more than `max_edge_cost`.
    fn line(&self, from: NavPos, to: NavPos, max_edge_cost: Weight) -> Option<Weight> {
        let (start, end) = (self.layout.cell(from)?, self.layout.cell(to)?);
        let (mut surface, _) = self.footprint(start);
        if surface == BLOCKED || from.floor != to.floor {
            return None;
        }
        let (mut highest, has_edges) = (0, self.terrain.has_edges());

        let (a, b) = (self.layout.axial(start), self.layout.axial(end));
        let (mut cell, mut offset, along) = (start, (0, 0), (b.q - a.q, b.r - a.r));
        while cell != end {
            let (exit, touched) = self.exit(offset, along);
            let mut enter = |dir| {
                let next = self.layout.neighbour(cell, dir);
                let (entered, weight) = self.footprint(next);
                highest = highest.max(weight);
                // A short cut must not cross extra costs or zones of control, which the route may have avoided on
                // purpose.
                if max_edge_cost == 0
                    && entered != BLOCKED
                    && next != end
                    && (self.extra_cost(|| next) > 0 || self.is_in_zone(next))
                {
                    return None;
                }
                self.surfaces_allow(cell, dir, [surface, entered])
                    .then_some((next, entered))
            };
            if let Some(touched) = touched {
                enter(touched)?;
            }
            let next = enter(exit)?;
            if has_edges && self.exit_cost(cell, exit, touched, along)? > max_edge_cost {
                return None;
            }
            (cell, surface) = next;
            offset = (offset.0 + DELTAS[exit].0, offset.1 + DELTAS[exit].1);
        }
        Some(highest)
    }

    /// The highest cost of the edges that a line touches as it leaves a cell, if it may cross them all.
    #[inline(never)]
    fn exit_cost(
        &self,
        cell: Cell,
        exit: Dir,
        touched: Option<Dir>,
        line: (i32, i32),
    ) -> Option<Weight> {
        let cost = self.cross(cell, exit)?;
        let Some(touched) = touched else {
            return Some(cost);
        };
        let beyond = self.cross_corner(cell, [exit, touched], line)?;
        Some(cost.max(self.cross(cell, touched)?).max(beyond))
    }

    /// Checks the far edges of the cell that a line touches as it leaves `cell` by a corner, and returns
    /// their highest cost.
    fn cross_corner(
        &self,
        cell: Cell,
        [exit, touched]: [Dir; 2],
        line: (i32, i32),
    ) -> Option<Weight> {
        let beside = self.layout.neighbour(cell, touched);
        if !self.layout.shape.is_hex() {
            return self.cross(beside, exit);
        }
        let between = (
            DELTAS[exit].0 - DELTAS[touched].0,
            DELTAS[exit].1 - DELTAS[touched].1,
        );
        let across = dir::of_delta(between)?;
        let cost = self.cross(beside, across)?;
        if self.layout.dot2(line, between) != 0 {
            return Some(cost);
        }
        // The line runs along the edge between the two hexagons, and on to the corner at its other end.
        let back = self.cross(self.layout.neighbour(cell, exit), dir::rotate(across, 2))?;
        Some(cost.max(back).max(self.cross(beside, exit)?))
    }

    /// The side by which `line` leaves the cell at `offset` from its start. If it leaves by a
    /// corner, also the other side there.
    pub(super) fn exit(&self, offset: (i32, i32), line: (i32, i32)) -> (Dir, Option<Dir>) {
        // The line meets a side at the fraction `distance / speed` of its length.
        let (mut exit, mut touched, mut first) = (0, None, (1, 0));
        for dir in dir::each(self.layout.edge_dirs) {
            let speed = self.layout.dot2(line, DELTAS[dir]);
            let reach = self.layout.dot2(offset, DELTAS[dir]) + 1;
            if speed <= 0 {
                continue;
            }
            match (reach * first.1).cmp(&(first.0 * speed)) {
                std::cmp::Ordering::Less => (exit, touched, first) = (dir, None, (reach, speed)),
                std::cmp::Ordering::Equal if speed > first.1 => {
                    (exit, touched, first) = (dir, Some(exit), (reach, speed))
                }
                std::cmp::Ordering::Equal => touched = Some(dir),
                std::cmp::Ordering::Greater => {}
            }
        }
        (exit, touched)
    }

    /// Whether the line between the first and the last of some tiles is clear, touches no edge
    /// that has a cost and, even at its highest weight, costs no more than their steps.
    fn can_shortcut(&self, tiles: &[NavPos]) -> bool {
        let (from, to) = (tiles[0], tiles[tiles.len() - 1]);
        let Some(weight) = self.line(from, to, 0) else {
            return false;
        };
        let walked: Option<Cost> = tiles
            .windows(2)
            .map(|step| {
                // A line has its geometric length, so compare it with diagonals of √2 whatever the options say.
                let cost = self
                    .with_diagonal(Diagonal::USUAL)
                    .step_cost(step[0], step[1])?;
                let extra = self.extra_cost(|| self.layout.cell_unchecked(step[1]));

                Some(cost - Cost::from(extra) * STRAIGHT)
            })
            .sum();
        let axial = |pos| self.layout.axial(self.layout.cell_unchecked(pos));
        let length = (self.layout.distance2(axial(from), axial(to)) as f64 / 2.0).sqrt();
        walked.is_some_and(|walked| {
            length * f64::from(weight) * STRAIGHT as f64 <= walked as f64 * (1.0 + 1e-7)
        })
    }
}

/// Picks a route's waypoints by string pulling, a few lines at a time. From each waypoint, an
/// exponential search finds a far tile that is in line of sight.
#[derive(Clone, Debug)]
pub(super) struct Smoother {
    pub(super) route: Route,
    /// Indices into the route's tiles.
    kept: Vec<usize>,
    /// The most tiles ahead known to be in line of sight, and the fewest known not to be.
    clear: usize,
    blocked: Option<usize>,
    /// The units of budget that earlier slices have paid towards the next line.
    paid: usize,
}

impl Smoother {
    pub(super) fn new(route: Route) -> Self {
        Self {
            route,
            kept: vec![0],
            clear: 1,
            blocked: None,
            paid: 0,
        }
    }

    fn anchor(&self) -> usize {
        self.kept[self.kept.len() - 1]
    }

    pub(super) fn is_finished(&self) -> bool {
        self.anchor() + 1 >= self.route.tiles.len()
    }

    /// Uses at most `budget` units, and returns how many it did.
    pub(super) fn advance(&mut self, view: &MapView<'_>, budget: u32) -> u32 {
        let mut used = 0;
        while used < budget && !self.is_finished() {
            used += 1;
            let (
                anchor,
                Route {
                    tiles, link_steps, ..
                },
            ) = (self.anchor(), &self.route);
            let next_link = link_steps.get(link_steps.partition_point(|&step| step <= anchor));
            let on_foot = next_link.unwrap_or(&tiles.len()) - 1 - anchor;
            let reach = self
                .blocked
                .map_or((2 * self.clear).min(on_foot), |blocked| {
                    self.clear.midpoint(blocked)
                });
            self.paid += 1;
            if reach > self.clear && self.paid < reach.div_ceil(TILES_PER_UNIT) {
                continue;
            }
            self.paid = 0;
            if reach <= self.clear {
                self.kept.push(anchor + self.clear);
                (self.clear, self.blocked) = (1, None);
            } else if view.can_shortcut(&tiles[anchor..=anchor + reach]) {
                self.clear = reach;
            } else {
                self.blocked = Some(reach);
            }
        }
        used
    }

    /// The route with its waypoints. If the map was `edited` during smoothing, each line that an edit broke is replaced
    /// by its original steps.
    pub(super) fn finish(mut self, view: &MapView<'_>, edited: bool) -> Route {
        let Route {
            tiles, waypoints, ..
        } = &mut self.route;
        waypoints.extend(tiles.first());
        for pair in self.kept.windows(2) {
            let line = &tiles[pair[0]..=pair[1]];
            let broken = edited && line.len() > 2 && !view.can_shortcut(line);
            waypoints.extend(&line[if broken { 1 } else { line.len() - 1 }..]);
        }
        self.route
    }
}

impl Route {
    /// Smooths the whole route in one call, if the options ask for it.
    pub(super) fn smoothed(self, view: &MapView<'_>) -> Self {
        if !view.options.smoothing {
            return self;
        }
        let mut smoother = Smoother::new(self);
        smoother.advance(view, u32::MAX);
        smoother.finish(view, false)
    }
}
