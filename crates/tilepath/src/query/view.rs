//! The map under one walker's options: where it can stand, which steps it may take, and their costs.

use super::access::{Access, AccessTable, ClassRules};
use super::{Route, SearchOptions};
use crate::NavGrid;
use crate::engine::Cost;
use crate::map::NavPos;
use crate::map::weight::{Diagonal, STRAIGHT, Weight};
use crate::terrain::dir::{self, Dir};
use crate::terrain::{
    self, BLOCKED, Boarding, Cell, CornerCutting, EdgeCosts, Edit, Layout, Neighbourhood, Rides,
    Surface, Terrain, Traversal,
};

/// The legal steps out of a cell, and the weight paid for each.
#[derive(Clone, Copy, Debug)]
pub(super) struct Steps {
    pub(super) outgoing: u8,
    pub(super) weights: [Weight; 8],
    /// False for a blocked or excluded cell, which can only be left.
    pub(super) can_stand: bool,
    /// `None` away from edges.
    pub(super) edge_costs: Option<EdgeCosts>,
}

impl Steps {
    /// What a step from a cell costs.
    #[inline(always)]
    pub(super) fn cost(&self, view: &MapView<'_>, cell: Cell, dir: Dir) -> Cost {
        view.cost_of_step(dir, self.weights[dir], self.added(view, cell, dir))
    }

    /// What edges and extra costs add to a step from a cell.
    #[inline(always)]
    pub(super) fn added(&self, view: &MapView<'_>, cell: Cell, dir: Dir) -> Weight {
        let by_edges = self.edge_costs.as_ref().map_or(0, |costs| costs[dir]);
        by_edges + view.extra_cost(|| view.layout.neighbour(cell, dir))
    }
}

#[derive(Clone, Copy)]
pub(super) struct MapView<'a> {
    pub(super) grid: &'a NavGrid,
    pub(super) terrain: &'a Terrain,
    pub(super) layout: &'a Layout,
    pub(super) options: &'a SearchOptions,
    pub(super) class_rules: Option<&'a ClassRules>,
    /// Empty with no class rules.
    access_table: &'a [Access],
    /// Whether anything but a key can make a class differ for this walker.
    has_access_rules: bool,
    has_cell_rules: bool,
    pub(super) has_breakables: bool,
    /// The directions that the options allow.
    pub(super) directions: u8,
    /// `diagonal` and `corners` have their default values for a walker that takes no diagonal steps.
    pub(super) diagonal: Diagonal,
    pub(super) corners: CornerCutting,
    /// Whether stairs may change floor.
    pub(super) stairs: bool,
    /// Whether every lock opens, whatever keys the options have.
    pub(super) holds_every_key: bool,
}

impl<'a> MapView<'a> {
    pub(super) fn new(grid: &'a NavGrid, options: &'a SearchOptions) -> Self {
        let (terrain, layout) = (&grid.terrain, &*grid.terrain.layout);
        let directions = if options.diagonals {
            dir::ALL
        } else {
            layout.edge_dirs
        };
        let has_diagonals = options.diagonals && !layout.shape.is_hex();
        Self {
            grid,
            terrain,
            layout,
            options,
            diagonal: if has_diagonals {
                Diagonal::new(options.diagonal_cost)
            } else {
                Diagonal::USUAL
            },
            corners: if has_diagonals {
                options.corner_cutting
            } else {
                CornerCutting::Never
            },
            class_rules: None,
            access_table: &[],
            has_access_rules: options.no_outside
                || options.accessible_only
                || options.has_kind_rules(),
            has_cell_rules: options.has_cell_rules(),
            has_breakables: !options.breakable_kinds.is_empty(),
            directions,
            stairs: true,
            holds_every_key: false,
        }
    }

    pub(super) fn without_cutting(self) -> Self {
        Self {
            corners: CornerCutting::Never,
            ..self
        }
    }

    pub(super) fn with_access(self, access_table: &'a AccessTable) -> Self {
        let class_rules = access_table.rules(self.terrain);
        Self {
            class_rules,
            access_table: class_rules.map_or(&[], ClassRules::by_class),
            ..self
        }
    }

    /// Whether the walker's diagonals are not those of the map's own tables.
    pub(super) fn has_own_diagonals(&self) -> bool {
        self.diagonal != Diagonal::USUAL || self.cuts_corners()
    }

    #[inline]
    pub(super) fn cuts_corners(&self) -> bool {
        self.corners != CornerCutting::Never
    }

    /// The cost of a step into a cell of some weight, with what edges and extra costs add.
    #[inline(always)]
    pub(super) fn cost_of_step(&self, dir: Dir, weight: Weight, added: Weight) -> Cost {
        self.layout.step_cost(dir, weight, self.diagonal) + Cost::from(added) * STRAIGHT
    }

    pub(super) fn with_diagonal(self, diagonal: Diagonal) -> Self {
        Self { diagonal, ..self }
    }

    /// The view of a walker with the same size, diagonals and access, and with no other rule.
    pub(super) fn with_step_rules(self, options: &'a SearchOptions) -> Self {
        Self {
            options,
            ..self.with_diagonals()
        }
    }

    pub(super) fn with_stairs(self, stairs: bool) -> Self {
        Self { stairs, ..self }
    }

    pub(super) fn with_diagonals(self) -> Self {
        Self {
            directions: dir::ALL,
            ..self
        }
    }

    #[inline]
    fn access(&self, class: usize) -> Access {
        if let Some(&known) = self.access_table.get(class) {
            return known;
        }
        let class = &self.terrain.classes()[class];
        // Most walkers have no table, and meet most cells as they are.
        if !self.has_access_rules && class.key.is_none() {
            return Access {
                surface: class.surface,
                weight: None,
            };
        }
        Access::new(self, class)
    }

    #[inline]
    pub(super) fn holds(&self, key: Option<&str>) -> bool {
        key.is_none_or(|key| self.holds_every_key || self.options.keys().any(|held| held == key))
    }

    /// One cell's surface and weight for this walker, whatever its size.
    #[inline]
    pub(super) fn cell_access(&self, cell: Cell) -> (Surface, Weight) {
        if self.has_cell_rules {
            return self.with_cell_rules(cell, self.class_access(cell));
        }
        self.class_access(cell)
    }

    #[inline(always)]
    fn class_access(&self, cell: Cell) -> (Surface, Weight) {
        if self.terrain.is_obstructed(cell) && !self.is_own(cell) {
            return (BLOCKED, 0);
        }
        let Access { surface, weight } = self.access(self.terrain.class_id(cell));
        (surface, weight.unwrap_or(self.terrain.weights[cell]))
    }

    fn is_own(&self, cell: Cell) -> bool {
        let alone = |id| self.grid.obstacles.only_one_on(self.layout.pos(cell)) == Some(id);
        self.options.own_obstacle.is_some_and(alone)
    }

    /// The surface under the whole footprint, and the highest weight there.
    #[inline]
    pub(super) fn footprint(&self, cell: Cell) -> (Surface, Weight) {
        let (surface, weight) = self.cell_access(cell);
        if self.options.size <= 1 || surface == BLOCKED {
            return (surface, weight);
        }
        self.footprint_weight(cell, surface)
            .map_or((BLOCKED, 0), |weight| (surface, weight))
    }

    /// The padding round a floor is blocked, so the loops end before they could leave the array.
    fn footprint_weight(&self, corner: Cell, surface: Surface) -> Option<Weight> {
        let size = self.options.size as usize;
        let mut highest = 0;
        for row in (0..size).map(|up| corner + up * self.layout.stride) {
            for cell in row..row + size {
                let (under, weight) = self.cell_access(cell);
                if under != surface {
                    return None;
                }
                highest = highest.max(weight);
            }
        }
        (!(self.terrain.has_edges() && self.is_divided(corner))).then_some(highest)
    }

    #[inline]
    pub(super) fn can_stand(&self, cell: Cell) -> bool {
        self.footprint(cell).0 != BLOCKED
    }

    /// Calls `judge` with what the step rule reads round a cell, and with each neighbour's weight.
    /// A callback lets the rule be optimised together with each of the two ways of reading.
    #[inline(always)]
    fn with_neighbourhood<T>(
        &self,
        cell: Cell,
        is_near_edge: bool,
        judge: impl Fn(Neighbourhood, [Weight; 8]) -> T,
    ) -> T {
        if self.options.size > 1
            && !is_near_edge
            && let Some((around, weights)) = self.footprint_neighbourhood(cell)
        {
            return judge(around.with_corners(self.corners), weights);
        }
        let (surface, mut weights) = (self.footprint(cell).0, [0; 8]);
        let around = Neighbourhood::read(
            self.layout,
            cell,
            surface,
            self.directions,
            |dir, neighbour| {
                let (surface, weight) = self.footprint(neighbour);
                weights[dir] = weight;
                surface
            },
        );
        judge(around.with_corners(self.corners), weights)
    }

    /// The steps out of a cell of the map, computed without the cell table.
    pub(super) fn steps_from(&self, cell: Cell) -> Steps {
        let is_near_edge = self.is_near_edge(cell);
        let mut steps = self.with_neighbourhood(
            cell,
            is_near_edge,
            #[inline(always)]
            |around, weights| Steps {
                outgoing: around.outgoing() & self.directions,
                weights,
                can_stand: around.can_stand(),
                edge_costs: None,
            },
        );
        if self.has_breakables && !self.cuts_corners() {
            steps.outgoing &= !self.past_breakables(cell);
        }
        if is_near_edge {
            let (outgoing, costs) = self.across_edges(cell, steps.outgoing, Traversal::Forward);
            (steps.outgoing, steps.edge_costs) = (outgoing, Some(costs));
        }
        steps
    }

    /// The steps out of a cell that only an edge could forbid.
    pub(super) fn steps_by_surface(&self, cell: Cell) -> u8 {
        self.with_neighbourhood(cell, true, |around, _| around.outgoing())
    }

    /// The directions of the neighbours that the walker can stand on, and step into a cell from, with what
    /// edges add to each step.
    pub(super) fn steps_into(&self, cell: Cell) -> (u8, EdgeCosts) {
        let is_near_edge = self.is_near_edge(cell);
        let mut incoming = self.directions
            & self.with_neighbourhood(cell, is_near_edge, |around, _| around.incoming());
        if self.has_breakables && !self.cuts_corners() {
            incoming &= !self.past_breakables(cell);
        }
        if is_near_edge {
            return self.across_edges(cell, incoming, Traversal::Backward);
        }
        (incoming, [0; 8])
    }

    /// The cost of one step on foot, if it is legal.
    pub(super) fn step_cost(&self, from: NavPos, to: NavPos) -> Option<Cost> {
        let (start, end) = (self.layout.cell(from)?, self.layout.cell(to)?);
        let dir = self.direction(from, to)?;
        let (surface, weight) = self.footprint(end);
        if !self.surfaces_allow(start, dir, [self.footprint(start).0, surface])
            || self.has_breakables
                && !self.cuts_corners()
                && dir::has(self.past_breakables(start), dir)
        {
            return None;
        }
        let added = if self.terrain.has_edges() || self.has_breakables {
            self.edge_cost(start, dir)?
        } else {
            0
        };
        Some(self.cost_of_step(dir, weight, added + self.extra_cost(|| end)))
    }

    /// Whether the step from a cell in a direction is legal but for edges, given the surfaces of its ends.
    #[inline(always)]
    pub(super) fn surfaces_allow(&self, cell: Cell, dir: Dir, ends: [Surface; 2]) -> bool {
        terrain::can_step(self.layout, cell, dir, self.corners, ends, |side| {
            self.footprint(side).0
        })
    }

    /// The direction from one position on the map to the next, if the options allow it.
    fn direction(&self, from: NavPos, to: NavPos) -> Option<Dir> {
        let shape = self.layout.shape;
        let (a, b) = (shape.to_axial(from.x, from.y), shape.to_axial(to.x, to.y));
        let dir = dir::of_delta((b.0 - a.0, b.1 - a.1))?;
        (from.floor == to.floor && dir::has(self.directions, dir)).then_some(dir)
    }

    /// What a route costs on the map as it is now, if it is still legal.
    pub(super) fn route_cost(&self, route: &Route) -> Option<Cost> {
        let end = self.layout.cell(*route.tiles.last()?)?;
        let cost = |(from, to, by_link)| {
            if by_link {
                self.link_cost(from, to)
            } else {
                self.step_cost(from, to)
            }
        };
        route
            .moves()
            .map(cost)
            .sum::<Option<Cost>>()
            .filter(|_| self.can_stand(end))
    }

    /// The true cost of a route that was found with this view's bias on diagonals.
    pub(super) fn unbiased_cost(&self, route: &Route) -> Cost {
        let is_diagonal = |&(from, to, by_link): &(_, _, bool)| {
            !by_link
                && self
                    .direction(from, to)
                    .is_some_and(|dir| !dir::has(self.layout.edge_dirs, dir))
        };
        self.diagonal
            .without_bias(route.cost, || route.moves().filter(is_diagonal).count())
    }

    /// The limit on floor changes, unless it cannot bind: no cheapest route enters a cluster twice.
    pub(super) fn floor_limit(&self) -> Option<u32> {
        let binds = |&limit: &u32| (limit as usize) < self.terrain.links.clusters.len();
        self.options.max_floor_changes.filter(binds)
    }

    /// Whether a route that avoids stairs must be tried first.
    pub(super) fn avoids_stairs(&self) -> bool {
        self.options.prefer_elevator && self.terrain.links.has_stairs()
    }

    /// Calls `visit` with every cell that has a step or a hop which some edits can have changed.
    pub(super) fn for_each_affected(
        &self,
        edits: impl Iterator<Item = Edit>,
        mut visit: impl FnMut(Cell),
    ) {
        let (mut rides, backward) = (Rides::default(), Boarding::free(Some(Traversal::Backward)));
        for edit in edits {
            self.for_each_near(edit, |cell, may_be_edited| {
                visit(cell);
                if may_be_edited && self.terrain.is_linked(cell) {
                    let ends = self.terrain.links.new_ends(cell, backward, &mut rides);
                    ends.for_each(|(far, _)| visit(far));
                }
            });
        }
    }

    /// Calls `visit` with every cell that has a step which an edit can have changed, and with whether the footprint
    /// there may hold an edited cell.
    fn for_each_near(&self, edit: Edit, mut visit: impl FnMut(Cell, bool)) {
        let (layout, pos) = (self.layout, edit.corner);
        let size = self.options.size as i32;
        if edit.is_one_cell() && layout.cell(pos).is_some() {
            let corners = (0..size * size).map(|at| NavPos {
                x: pos.x - at % size,
                y: pos.y - at / size,
                ..pos
            });
            for corner in corners.filter_map(|corner| layout.window_cell(corner)) {
                layout
                    .with_neighbours(corner)
                    .for_each(|cell| visit(cell, cell == corner));
            }
            return;
        }
        let overhang = self.options.size.saturating_sub(1);
        let corners = edit.rect().grown((overhang, overhang), (0, 0));
        (layout.cells_in(pos.floor, corners.with_neighbours())).for_each(|cell| visit(cell, true));
    }
}
