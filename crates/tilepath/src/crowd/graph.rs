//! The map as a directed graph, for each set of options that agents have.

use super::CrowdStep;
use super::geometry::{self, Cost, DIRECTIONS, STRAIGHT};
use crate::map::weight;
use crate::terrain::Traversal;
use crate::{NavGrid, NavPos, SearchOptions};

/// An index into the distinct [`SearchOptions`] in use.
pub(super) type Profile = u32;

/// A legal step between a cell and its neighbour. `step.to()` is the neighbour, whichever way the step leads.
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

    /// Whether the options choose links by cost alone. If not, only a route search may choose them.
    pub(super) fn may_use_any_link(&self, profile: Profile) -> bool {
        let options = self.options(profile);
        options.max_floor_changes().is_none() && !options.prefer_elevator()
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

    /// Whether a cell is in a zone of control, where an agent that entered would have to stop.
    pub(super) fn is_in_zone(&self, profile: Profile, tile: NavPos) -> bool {
        let (options, zones) = (
            self.options(profile),
            self.options(profile).zones_of_control(),
        );
        !zones.is_empty()
            && geometry::footprint(tile, options.size())
                .any(|cell| zones.binary_search(&cell).is_ok())
    }

    /// Whether an agent may enter a cell only as part of its own route, because it would have to break something there
    /// or to stop there.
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

    /// The legal steps from a cell, without the diagonals. Two straight steps reach every cell that a diagonal reaches.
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
        let edge = |(far, cost)| Edge {
            step: CrowdStep::new(far, true),
            cost: thousandths(weight::total(cost)),
        };
        let ends = grid.link_costs(tile, self.options(profile), traversal);
        ends.into_iter().map(edge).collect()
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
