//! The map as a directed graph, for each set of options that agents have.

use rustc_hash::{FxHashMap, FxHashSet};

use super::CrowdStep;
use super::geometry::{self, Cost, DIRECTIONS, STRAIGHT};
use crate::{LinkKind, NavGrid, NavPos, SearchOptions};

/// The tiles whose steps are remembered before all are forgotten, which bounds memory on any map.
const CACHED_TILES: usize = 28_000;

/// An index into the distinct [`SearchOptions`] in use.
pub(super) type Profile = u32;

/// Whether to follow steps away from a tile or towards it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Heading {
    Forward,
    Backward,
}

/// A legal step between a tile and another. `step.to()` is the other, whatever the heading.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub(super) step: CrowdStep,
    pub(super) cost: Cost,
}

/// For each axis, the side on which a tile is open if it is closed on the other, or else 0.
#[derive(Clone, Copy, Debug)]
pub(super) struct WrongLane([i32; 2]);

impl WrongLane {
    #[inline]
    pub(super) fn has(self, (x, y): (i32, i32)) -> bool {
        self.0[0] * y > 0 || self.0[1] * x < 0
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Graph {
    /// Each set of options, with the number of agents that have it.
    profiles: Vec<(SearchOptions, u32)>,
    /// The same options, with diagonals on.
    with_diagonals: Vec<SearchOptions>,
    /// For each heading and direction, the cost of the step on foot, or 0 if it is not legal.
    costs: FxHashMap<(NavPos, Profile), [[u32; 8]; 2]>,
    /// For each cell of a link's stop, the cells of that link's stops. Built on first use.
    links: Option<LinkCells>,
}

#[derive(Clone, Debug, Default)]
struct LinkCells {
    links_at: FxHashMap<NavPos, Vec<usize>>,
    cells_of: Vec<Vec<NavPos>>,
}

impl Graph {
    pub(super) fn add_profile(&mut self, options: &SearchOptions) -> Profile {
        let known = self.profiles.iter().position(|(other, _)| other == options);
        let index = known.unwrap_or_else(|| {
            let Some(unused) = self.profiles.iter().position(|&(_, users)| users == 0) else {
                self.profiles.push((options.clone(), 0));
                self.with_diagonals
                    .push(options.clone().with_diagonals(true));
                return self.profiles.len() - 1;
            };
            self.profiles[unused].0 = options.clone();
            self.with_diagonals[unused] = options.clone().with_diagonals(true);
            self.costs.clear();
            unused
        });
        self.profiles[index].1 += 1;
        index as Profile
    }

    pub(super) fn remove_profile(&mut self, profile: Profile) {
        self.profiles[profile as usize].1 -= 1;
    }

    pub(super) fn options(&self, profile: Profile) -> &SearchOptions {
        &self.profiles[profile as usize].0
    }

    /// Whether the options leave the choice of links to cost alone. If not, only a search may choose them.
    pub(super) fn may_use_any_link(&self, profile: Profile) -> bool {
        let options = self.options(profile);
        *options
            == options
                .clone()
                .with_max_floor_changes(None)
                .with_prefer_elevator(false)
    }

    /// Drops what an edit may have made untrue. Only an edit to the whole map moves a link's cells.
    pub(super) fn forget(&mut self, whole_map: bool) {
        self.costs.clear();
        if whole_map {
            self.links = None;
        }
    }

    /// What a step costs, if it is legal.
    #[inline]
    pub(super) fn cost(
        &self,
        grid: &NavGrid,
        profile: Profile,
        from: NavPos,
        step: CrowdStep,
    ) -> Option<Cost> {
        step_cost(grid, self.options(profile), from, step)
    }

    /// Whether a tile leaves an agent no room to step aside.
    #[inline]
    pub(super) fn is_narrow(&self, grid: &NavGrid, profile: Profile, tile: NavPos) -> bool {
        // With diagonals, a corner of a room is not taken for a bend in a corridor.
        grid.neighbors(tile, &self.with_diagonals[profile as usize])
            .nth(2)
            .is_none()
    }

    /// The headings in which a tile is hard by a wall on the left, with room on the right.
    pub(super) fn wrong_lane(
        &mut self,
        grid: &NavGrid,
        profile: Profile,
        tile: NavPos,
    ) -> WrongLane {
        let mut sides = [0, 0];
        if !grid.shape().is_hex() {
            for edge in self.on_foot(grid, profile, tile, Heading::Forward) {
                match geometry::offset(grid.shape(), tile, edge.step.to()) {
                    (x, 0) => sides[0] += x,
                    (0, y) => sides[1] += y,
                    _ => {}
                }
            }
        }
        WrongLane(sides)
    }

    /// The legal steps on foot from a tile, or to it.
    #[inline]
    pub(super) fn on_foot(
        &mut self,
        grid: &NavGrid,
        profile: Profile,
        tile: NavPos,
        heading: Heading,
    ) -> impl Iterator<Item = Edge> + use<> {
        if self.costs.len() >= CACHED_TILES {
            self.costs.clear();
        }
        let (shape, options) = (grid.shape(), &self.profiles[profile as usize].0);
        let costs = self.costs.entry((tile, profile)).or_insert_with(|| {
            let around = DIRECTIONS.map(|offset| geometry::shifted(shape, tile, offset));
            let cost = |from, to| {
                step_cost(grid, options, from, CrowdStep::new(to, false)).unwrap_or(0) as u32
            };
            [
                around.map(|to| cost(tile, to)),
                around.map(|from| cost(from, tile)),
            ]
        })[heading as usize];
        (0..8)
            .filter(move |&at| costs[at] != 0)
            .map(move |at| Edge {
                step: CrowdStep::new(geometry::shifted(shape, tile, DIRECTIONS[at]), false),
                cost: costs[at].into(),
            })
    }

    /// The legal steps from a tile, or to it, on foot and by link.
    #[inline]
    pub(super) fn edges(
        &mut self,
        grid: &NavGrid,
        profile: Profile,
        tile: NavPos,
        heading: Heading,
    ) -> impl Iterator<Item = Edge> + use<> {
        let by_link = if grid.links().is_empty() {
            Vec::new()
        } else {
            self.by_link(grid, profile, tile, heading)
        };
        self.on_foot(grid, profile, tile, heading).chain(by_link)
    }

    /// The legal steps from a tile, less the diagonals, which lead nowhere that two straight steps do not.
    pub(super) fn exits(
        &mut self,
        grid: &NavGrid,
        profile: Profile,
        tile: NavPos,
    ) -> impl Iterator<Item = CrowdStep> + use<> {
        let shape = grid.shape();
        self.edges(grid, profile, tile, Heading::Forward)
            .map(|edge| edge.step)
            .filter(move |&step| geometry::corners(shape, tile, step).is_none())
    }

    fn by_link(
        &mut self,
        grid: &NavGrid,
        profile: Profile,
        tile: NavPos,
        heading: Heading,
    ) -> Vec<Edge> {
        let options = &self.profiles[profile as usize].0;
        let links = self.links.get_or_insert_with(|| LinkCells::of(grid));
        let here = links.links_at.get(&tile).into_iter().flatten();
        let edge = |&far: &NavPos| {
            let (from, to) = match heading {
                Heading::Forward => (tile, far),
                Heading::Backward => (far, tile),
            };
            let cost = step_cost(grid, options, from, CrowdStep::new(to, true))?;
            let step = CrowdStep::new(far, true);
            (far != tile).then_some(Edge { step, cost })
        };
        here.flat_map(|&link| &links.cells_of[link])
            .filter_map(edge)
            .collect()
    }
}

impl LinkCells {
    fn of(grid: &NavGrid) -> Self {
        let mut all = Self::default();
        for (index, link) in grid.links().iter().enumerate() {
            let mut cells = link.stops().to_vec();
            let mut seen: FxHashSet<_> = cells.iter().copied().collect();
            // A stop stands for its cluster. Cells too many do no harm, as the map checks each step.
            let mut next = 0;
            while let Some(&cell) = cells.get(next).filter(|_| link.kind() != LinkKind::Portal) {
                let role = grid.role(cell);
                let around = DIRECTIONS.map(|offset| geometry::shifted(grid.shape(), cell, offset));
                let joins = |&other: &NavPos| {
                    role.is_some() && grid.role(other) == role && seen.insert(other)
                };
                cells.extend(around.into_iter().filter(joins));
                next += 1;
            }
            for &cell in &cells {
                all.links_at.entry(cell).or_default().push(index);
            }
            all.cells_of.push(cells);
        }
        all
    }
}

#[inline]
fn step_cost(
    grid: &NavGrid,
    options: &SearchOptions,
    from: NavPos,
    step: CrowdStep,
) -> Option<Cost> {
    let weight = if step.is_link() {
        grid.link_weight(from, step.to(), options)
    } else {
        grid.step_weight(from, step.to(), options)
    };
    weight.map(|weight| ((weight * STRAIGHT as f64 + 0.5) as Cost).max(1))
}
