//! Queries about one cell or one step, which need no search.

use super::SearchOptions;
use super::ranking::Ranking;
use super::view::MapView;
use crate::engine::Cost;
use crate::map::weight;
use crate::terrain::{BLOCKED, Traversal, dir};
use crate::{GridShape, MapError, NavGrid, NavPos, Role};

pub(crate) const MAX_SIZE: u32 = 16;

impl NavGrid {
    /// Whether a walker with these options can stand at a position. It is false off the map.
    pub fn can_enter(&self, pos: NavPos, options: &SearchOptions) -> bool {
        let view = MapView::new(self, options);
        view.layout
            .cell(pos)
            .is_some_and(|cell| view.can_stand(cell))
    }

    /// The cost of one step on foot to a neighbouring cell, or `None` if the step is not legal for this walker.
    pub fn step_weight(&self, from: NavPos, to: NavPos, options: &SearchOptions) -> Option<f64> {
        MapView::new(self, options)
            .step_cost(from, to)
            .map(weight::total)
    }

    /// The cost of taking a link from one cell to another, or `None` if this walker can use no link between them.
    pub fn link_weight(&self, from: NavPos, to: NavPos, options: &SearchOptions) -> Option<f64> {
        MapView::new(self, options)
            .link_cost(from, to)
            .map(weight::total)
    }

    /// The link that this walker would take from one cell to another, as an index into [`links`](Self::links). Returns
    /// `None` if it can use no link between them.
    pub fn link_between(&self, from: NavPos, to: NavPos, options: &SearchOptions) -> Option<usize> {
        let hop = |stairs| {
            MapView::new(self, options)
                .with_stairs(stairs)
                .cheapest_hop(from, to)
        };
        Some(hop(!options.prefer_elevator).or_else(|| hop(true))?.link)
    }

    /// The weight that this walker pays for a straight step into a cell, or `None` if it cannot stand there. The costs
    /// of edges and the options' extra costs are not included.
    pub fn weight_for(&self, pos: NavPos, options: &SearchOptions) -> Option<f64> {
        let view = MapView::new(self, options);
        let (surface, weight) = view.footprint(view.layout.cell(pos)?);
        (surface != BLOCKED).then(|| weight::to_f64(weight))
    }

    /// Lists the kinds of a cell's tiles from the top down: first the overlays, and then the
    /// [deciding tile](crate::Collision).
    pub fn kinds_at(&self, pos: NavPos) -> impl Iterator<Item = &str> {
        let cell = self.terrain.layout.cell(pos);
        let stack = cell
            .into_iter()
            .flat_map(|cell| &self.terrain.class(cell).stack);
        stack.map(|&id| self.data.entry(id).1.name())
    }

    /// Whether a step between two cells that share a side passes a door. It does if `to` has a door role, or if the
    /// [edge](crate::NavEdge) between the cells has a cost or a key.
    pub fn passes_door(&self, from: NavPos, to: NavPos) -> bool {
        let by_edge = || {
            let cell = self
                .terrain
                .layout
                .cell(from)
                .filter(|_| self.contains(to))?;
            let dir = dir::of_delta(self.shape().edge_delta(from, to).ok()?)?;
            Some(self.terrain.edge_kind(cell, dir).1)
        };
        self.role(to).is_some_and(Role::is_door) || by_edge() == Some(true)
    }

    /// Lists the cells that this walker can reach from `pos` in one step on foot. Links are not included.
    pub fn neighbors(
        &self,
        pos: NavPos,
        options: &SearchOptions,
    ) -> impl Iterator<Item = NavPos> + use<'_> {
        let layout = &self.terrain.layout;
        let cell = layout.cell(pos);
        let outgoing = cell.map_or(0, |cell| {
            MapView::new(self, options).steps_from(cell).outgoing
        });
        let step = move |dir| Some(layout.pos(layout.neighbour(cell?, dir)));
        dir::each(outgoing).filter_map(step)
    }

    /// The directions of the legal steps from a cell, including diagonals whatever the options say. With `two_way`, it
    /// has only the steps that can be reversed, unless the walker cannot stand on the cell. Returns `None` off the map.
    pub(crate) fn open_dirs(
        &self,
        pos: NavPos,
        options: &SearchOptions,
        two_way: bool,
    ) -> Option<u8> {
        let view = MapView::new(self, options).with_diagonals();
        let cell = view.layout.cell(pos)?;
        let steps = view.steps_from(cell);
        // Only an edge makes a step between two open cells one-way.
        Some(
            if two_way && steps.can_stand && steps.edge_costs.is_some() {
                steps.outgoing & view.steps_into(cell).0
            } else {
                steps.outgoing
            },
        )
    }

    /// The cost of each step on foot from a cell, or to it, indexed by the direction of the neighbour. An illegal step
    /// costs 0.
    #[inline]
    pub(crate) fn step_costs(
        &self,
        pos: NavPos,
        options: &SearchOptions,
        traversal: Traversal,
    ) -> [Cost; 8] {
        let view = MapView::new(self, options);
        let mut costs = [0; 8];
        let Some(cell) = view.layout.cell(pos) else {
            return costs;
        };
        if traversal == Traversal::Forward {
            let steps = view.steps_from(cell);
            dir::each(steps.outgoing).for_each(|dir| costs[dir] = steps.cost(&view, cell, dir));
        } else {
            let ((incoming, added), weight) = (view.steps_into(cell), view.footprint(cell).1);
            let extra = view.extra_cost(|| cell);
            dir::each(incoming)
                .for_each(|dir| costs[dir] = view.cost_of_step(dir, weight, added[dir] + extra));
        }
        costs
    }

    /// Validates options for this map. The error says why a search with them would end in
    /// [`InvalidOptions`](crate::RouteOutcome::InvalidOptions).
    ///
    /// It also returns [`MapError::UnknownName`] if the options name a kind that no tile of the map has. That is
    /// probably a typo, although a search ignores such a kind.
    pub fn check_options(&self, options: &SearchOptions) -> Result<(), MapError> {
        MapView::new(self, options).check()?;
        let kinds = || self.tiles().map(|(_, tile)| tile.name());
        let weighed = options.kind_weights.iter().map(|(kind, _)| kind);
        let listed = [
            &options.forbidden_kinds,
            &options.allowed_kinds,
            &options.only_kinds,
        ];
        match weighed
            .chain(listed.into_iter().flatten())
            .find(|&kind| !kinds().any(|known| known == kind))
        {
            Some(kind) => Err(MapError::unknown_name("kind of tile", kind, kinds())),
            None => Ok(()),
        }
    }
}

impl MapView<'_> {
    pub(super) fn check(&self) -> Result<(), MapError> {
        let (size, shape) = (self.options.size, self.layout.shape);
        if !(1..=MAX_SIZE).contains(&size) {
            let problem = format!("the size {size} is not between 1 and {MAX_SIZE}");
            return Err(MapError::BadOption { problem });
        }
        if size > 1 && shape != GridShape::Square {
            return Err(MapError::WrongShape {
                feature: "a footprint of more than one cell",
                shape,
            });
        }
        for &(_, own) in &self.options.kind_weights {
            weight::checked(own)?;
        }
        let diagonal = self.options.diagonal_cost;
        if !(1.0..=2.0).contains(&diagonal) {
            let problem = format!("the diagonal cost {diagonal} is not between 1 and 2");
            return Err(MapError::BadOption { problem });
        }
        let is_bad = |(_, cost): &&(NavPos, f64)| !(0.0..=weight::MOST).contains(cost);
        if let Some((cell, cost)) = self.options.extra_costs.iter().find(is_bad) {
            let problem = format!(
                "the extra cost {cost} of {cell} is not between 0 and {}",
                weight::MOST
            );
            return Err(MapError::BadOption { problem });
        }
        // A search has a layer of nodes for each number of floor changes, and nodes are 32 bits.
        let headings = u64::from(Ranking::headings_for(self.options));
        MapError::check_limit(
            "cells for a search with the fewest turns",
            self.layout.len() as u64,
            u64::from(u32::MAX) / headings,
        )?;
        let most = u64::from(u32::MAX) / headings / self.layout.len() as u64 - 1;
        let changes = self.floor_limit().unwrap_or(0).into();
        MapError::check_limit("floor changes to count on a map this large", changes, most)
    }
}
