//! Straight lines between cell centres: whether one is clear, and routes smoothed into them.

use super::view::View;
use super::{Route, SearchOptions};
use crate::engine::Cost;
use crate::map::weight::{STRAIGHT, Weight};
use crate::terrain::dir::{self, DELTAS, Dir};
use crate::terrain::{BARRED, Cell};
use crate::{NavGrid, NavPos};

/// The most tiles that one line replaces, which bounds the time of a step.
const MAX_SPAN: usize = 128;

impl NavGrid {
    /// Whether a walker with these options could go from the centre of one cell straight to the centre of
    /// another, touching no cell that it may not enter, not even at a corner.
    ///
    /// To see across water or over fences, [allow](SearchOptions::with_allowed_kinds) those kinds.
    pub fn line_of_sight(&self, from: NavPos, to: NavPos, options: &SearchOptions) -> bool {
        View::new(self, options).line(from, to).is_some()
    }
}

impl View<'_> {
    /// The highest weight that a line enters, if it is clear.
    pub(super) fn line(&self, from: NavPos, to: NavPos) -> Option<Weight> {
        let (start, end) = (self.layout.cell(from)?, self.layout.cell(to)?);
        let (surface, _) = self.footing(start);
        if surface == BARRED || from.floor != to.floor {
            return None;
        }
        let mut highest = 0;
        let mut enter = |cell: Cell| {
            let (under, weight) = self.footing(cell);
            highest = highest.max(weight);
            (under == surface).then_some(cell)
        };
        let (a, b) = (self.layout.axial(start), self.layout.axial(end));
        let (mut cell, mut gone) = (start, (0, 0));
        while cell != end {
            let (exit, grazed) = self.exit(gone, (b.q - a.q, b.r - a.r));
            if let Some(grazed) = grazed {
                enter(self.layout.neighbour(cell, grazed))?;
            }
            cell = enter(self.layout.neighbour(cell, exit))?;
            gone = (gone.0 + DELTAS[exit].0, gone.1 + DELTAS[exit].1);
        }
        Some(highest)
    }

    /// The edge by which a line leaves the cell at `gone` from its start, and another if it leaves by their corner.
    fn exit(&self, gone: (i32, i32), line: (i32, i32)) -> (Dir, Option<Dir>) {
        // The line meets an edge at the fraction `reach / speed` of its length.
        let (mut exit, mut grazed, mut first) = (0, None, (1, 0));
        for dir in dir::each(self.layout.edges) {
            let speed = self.layout.dot2(line, DELTAS[dir]);
            let reach = self.layout.dot2(gone, DELTAS[dir]) + 1;
            if speed <= 0 {
                continue;
            }
            match (reach * first.1).cmp(&(first.0 * speed)) {
                std::cmp::Ordering::Less => (exit, grazed, first) = (dir, None, (reach, speed)),
                std::cmp::Ordering::Equal if speed > first.1 => {
                    (exit, grazed, first) = (dir, Some(exit), (reach, speed))
                }
                std::cmp::Ordering::Equal => grazed = Some(dir),
                std::cmp::Ordering::Greater => {}
            }
        }
        (exit, grazed)
    }

    /// Whether a line between the ends of some steps is clear, and no dearer than they are even at its
    /// highest weight.
    fn can_straighten(&self, tiles: &[NavPos]) -> bool {
        let (from, to) = (tiles[0], tiles[tiles.len() - 1]);
        let Some(weight) = self.line(from, to) else {
            return false;
        };
        let walked: Option<Cost> = tiles
            .windows(2)
            .map(|step| self.step_cost(step[0], step[1]))
            .sum();
        let axial = |pos| self.layout.axial(self.layout.cell_unchecked(pos));
        let length = (self.layout.distance2(axial(from), axial(to)) as f64 / 2.0).sqrt();
        walked.is_some_and(|walked| {
            length * f64::from(weight) * STRAIGHT as f64 <= walked as f64 * (1.0 + 1e-7)
        })
    }
}

/// Picks a route's waypoints, a few lines at a time. From each it doubles its reach, then halves the gap.
#[derive(Clone, Debug)]
pub(super) struct Smoother {
    pub(super) route: Route,
    /// Indices into the route's tiles.
    kept: Vec<usize>,
    /// The most tiles ahead known to be in a clear line, and the fewest known not to be.
    clear: usize,
    barred: Option<usize>,
}

impl Smoother {
    pub(super) fn new(route: Route) -> Self {
        Self {
            route,
            kept: vec![0],
            clear: 1,
            barred: None,
        }
    }

    fn anchor(&self) -> usize {
        self.kept[self.kept.len() - 1]
    }

    pub(super) fn is_finished(&self) -> bool {
        self.anchor() + 1 >= self.route.tiles.len()
    }

    /// Tries at most `steps` lines, and returns how many it did.
    pub(super) fn advance(&mut self, view: &View<'_>, steps: u32) -> u32 {
        let mut taken = 0;
        while taken < steps && !self.is_finished() {
            taken += 1;
            let (
                anchor,
                Route {
                    tiles, link_steps, ..
                },
            ) = (self.anchor(), &self.route);
            let next_link = link_steps.get(link_steps.partition_point(|&step| step <= anchor));
            let on_foot = (next_link.unwrap_or(&tiles.len()) - 1 - anchor).min(MAX_SPAN);
            let reach = self.barred.map_or((2 * self.clear).min(on_foot), |barred| {
                self.clear.midpoint(barred)
            });
            if reach <= self.clear {
                self.kept.push(anchor + self.clear);
                (self.clear, self.barred) = (1, None);
            } else if view.can_straighten(&tiles[anchor..=anchor + reach]) {
                self.clear = reach;
            } else {
                self.barred = Some(reach);
            }
        }
        taken
    }

    /// The route with its waypoints. If the map was `edited` meanwhile, lines that it broke are left as steps.
    pub(super) fn finish(mut self, view: &View<'_>, edited: bool) -> Route {
        let Route {
            tiles, waypoints, ..
        } = &mut self.route;
        waypoints.extend(tiles.first());
        for pair in self.kept.windows(2) {
            let line = &tiles[pair[0]..=pair[1]];
            let broken = edited && line.len() > 2 && !view.can_straighten(line);
            waypoints.extend(&line[if broken { 1 } else { line.len() - 1 }..]);
        }
        self.route
    }
}

impl Route {
    /// Smooths the whole route at once, if the options ask for it.
    pub(super) fn smoothed(self, view: &View<'_>) -> Self {
        if !view.options.smoothing {
            return self;
        }
        let mut smoother = Smoother::new(self);
        smoother.advance(view, u32::MAX);
        smoother.finish(view, false)
    }
}
