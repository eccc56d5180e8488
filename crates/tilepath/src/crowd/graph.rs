//! The map as a directed graph, for each set of options that agents have.

use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::CrowdStep;
use super::geometry::{self, Cost, DIRECTIONS, STRAIGHT};
use crate::map::weight;
use crate::terrain::Traversal;
use crate::{LinkKind, NavGrid, NavPos, SearchOptions};

/// An index into the distinct [`SearchOptions`] in use.
pub(super) type Profile = u32;

/// A legal step between a tile and another. `step.to()` is the other, whichever way the step leads.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub(super) step: CrowdStep,
    pub(super) cost: Cost,
}

#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Graph {
    /// Each set of options, with the number of agents that have it.
    profiles: Vec<(SearchOptions, u32)>,
    /// The same options, with diagonals on.
    with_diagonals: Vec<SearchOptions>,
    /// For each cell of a link's stop, the cells of that link's stops. Built on first use.
    #[cfg_attr(feature = "unstable_serde", serde(skip))]
    links: OnceLock<LinkCells>,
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
        options.max_floor_changes().is_none() && !options.prefer_elevator()
    }

    /// Only an edit to the whole map moves a link's cells.
    pub(super) fn forget_links(&mut self) {
        self.links.take();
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

    /// Whether an agent that came to a tile would have to stop there.
    pub(super) fn is_in_zone(&self, profile: Profile, tile: NavPos) -> bool {
        let (options, zones) = (
            self.options(profile),
            self.options(profile).zones_of_control(),
        );
        !zones.is_empty()
            && geometry::footprint(tile, options.size())
                .any(|cell| zones.binary_search(&cell).is_ok())
    }

    /// Whether an agent enters a tile only on its own way: it would have to break what is there, or to stop there.
    #[inline]
    pub(super) fn is_off_limits(&self, grid: &NavGrid, profile: Profile, tile: NavPos) -> bool {
        let options = self.options(profile);
        let is_on = |kind| {
            geometry::footprint(tile, options.size())
                .any(|cell| grid.kinds_at(cell).any(|own| own == kind))
        };
        options.breakable_kinds().any(is_on) || self.is_in_zone(profile, tile)
    }

    /// The legal steps on foot from a tile, or to it.
    #[inline]
    pub(super) fn on_foot(
        &self,
        grid: &NavGrid,
        profile: Profile,
        tile: NavPos,
        traversal: Traversal,
    ) -> impl Iterator<Item = Edge> + use<> {
        let (shape, costs) = (
            grid.shape(),
            grid.step_costs(tile, self.options(profile), traversal),
        );
        (0..8)
            .filter(move |&at| costs[at] != 0)
            .map(move |at| Edge {
                step: CrowdStep::new(geometry::shifted(shape, tile, DIRECTIONS[at]), false),
                cost: thousandths(weight::total(costs[at])),
            })
    }

    /// The legal steps from a tile, or to it, on foot and by link.
    #[inline]
    pub(super) fn edges(
        &self,
        grid: &NavGrid,
        profile: Profile,
        tile: NavPos,
        traversal: Traversal,
    ) -> impl Iterator<Item = Edge> + use<> {
        let by_link = if grid.links().is_empty() {
            Vec::new()
        } else {
            self.by_link(grid, profile, tile, traversal)
        };
        self.on_foot(grid, profile, tile, traversal).chain(by_link)
    }

    /// The legal steps from a tile, less the diagonals, which lead nowhere that two straight steps do not.
    pub(super) fn exits(
        &self,
        grid: &NavGrid,
        profile: Profile,
        tile: NavPos,
    ) -> impl Iterator<Item = CrowdStep> + use<> {
        let shape = grid.shape();
        self.edges(grid, profile, tile, Traversal::Forward)
            .map(|edge| edge.step)
            .filter(move |&step| geometry::corners(shape, tile, step).is_none())
    }

    fn by_link(
        &self,
        grid: &NavGrid,
        profile: Profile,
        tile: NavPos,
        traversal: Traversal,
    ) -> Vec<Edge> {
        let options = &self.profiles[profile as usize].0;
        let links = self.links.get_or_init(|| LinkCells::of(grid));
        let here = links.links_at.get(&tile).into_iter().flatten();
        let edge = |&far: &NavPos| {
            let (from, to) = match traversal {
                Traversal::Forward => (tile, far),
                Traversal::Backward => (far, tile),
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
    weight.map(thousandths)
}

#[inline]
fn thousandths(weight: f64) -> Cost {
    ((weight * STRAIGHT as f64 + 0.5) as i64).max(1) as Cost
}
