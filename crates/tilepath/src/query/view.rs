//! The map as one walker sees it: which steps its options allow, and what each costs.

use super::{Route, SearchOptions};
use crate::NavGrid;
use crate::engine::Cost;
use crate::map::weight::{self, Weight};
use crate::map::{LinkKind, NavPos, TileId};
use crate::tables::Tables;
use crate::terrain::dir::{self, DELTAS, Dir};
use crate::terrain::{BARRED, Cell, Class, Hop, Layout, OPEN, Surface, Terrain};

/// What a class of cell is to one walker.
#[derive(Clone, Copy, Debug)]
pub(super) struct Access {
    surface: Surface,
    /// The walker's own weight for it, with any door.
    weight: Option<Weight>,
}

/// [`Access`] for each class, worked out once for a search and not once for a step.
#[derive(Clone, Debug, Default)]
pub(super) struct AccessTable(Vec<Access>);

impl AccessTable {
    /// Takes in the classes that edits have added. The grid must be in the same era as before.
    pub(super) fn update(&mut self, grid: &NavGrid, options: &SearchOptions) {
        if options.has_kind_rules() || !options.keys.is_empty() {
            let new = &grid.terrain.classes()[self.0.len()..];
            self.0
                .extend(new.iter().map(|class| access(grid, options, class)));
        }
    }
}

fn access(grid: &NavGrid, options: &SearchOptions, class: &Class) -> Access {
    let excluded = options.no_outside && class.outside
        || options.accessible_only && !class.accessible
        || !options.holds(class.key.as_deref());
    if excluded {
        return Access {
            surface: BARRED,
            weight: None,
        };
    }
    if !options.has_kind_rules() {
        return Access {
            surface: class.surface,
            weight: None,
        };
    }
    let kind = |id: TileId| &grid.plan.entry(id).1.name;
    let ground_is = |kinds: &[String]| class.ground.is_some_and(|id| kinds.contains(kind(id)));
    let surface = if class
        .stack
        .iter()
        .any(|&id| options.forbidden_kinds.contains(kind(id)))
    {
        BARRED
    } else if ground_is(&options.allowed_kinds) || ground_is(&options.only_kinds) {
        OPEN
    } else if options.only_kinds.is_empty() {
        class.surface
    } else {
        BARRED
    };
    let own = |&id: &TileId| {
        options
            .kind_weights
            .iter()
            .find(|(name, _)| name == kind(id))
    };
    let own = class
        .stack
        .iter()
        .find_map(own)
        .filter(|_| class.weight.is_some());
    Access {
        surface,
        weight: own.map(|&(_, own)| weight::hundredths(own).clamp(1, 1_000_000) + class.toll()),
    }
}

/// Where the map's own tables of legal steps hold for a walker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    Everywhere,
    /// The walker differs only at gates, and every cell beside one is a rim.
    OffRims,
    Nowhere,
}

/// The legal steps from a cell, and the weight paid for each.
#[derive(Clone, Copy, Debug)]
pub(super) struct Around {
    pub(super) moves: u8,
    pub(super) weights: [Weight; 8],
    /// False for a blocked or excluded cell, which can only be left.
    pub(super) standing: bool,
}

#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub(super) grid: &'a NavGrid,
    pub(super) terrain: &'a Terrain,
    pub(super) layout: &'a Layout,
    pub(super) options: &'a SearchOptions,
    table: &'a [Access],
    /// The directions that the options allow.
    pub(super) directions: u8,
    /// Whether stairs may change floor.
    pub(super) stairs: bool,
}

impl<'a> View<'a> {
    pub(super) fn new(grid: &'a NavGrid, options: &'a SearchOptions) -> Self {
        let (terrain, layout) = (&grid.terrain, &grid.terrain.layout);
        let directions = if options.diagonals {
            dir::ALL
        } else {
            layout.edges
        };
        Self {
            grid,
            terrain,
            layout,
            options,
            table: &[],
            directions,
            stairs: true,
        }
    }

    pub(super) fn with_table(self, table: &'a AccessTable) -> Self {
        Self {
            table: &table.0,
            ..self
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
        match self.table.get(class) {
            Some(&known) => known,
            None => access(self.grid, self.options, &self.terrain.classes()[class]),
        }
    }

    /// One cell's surface and weight.
    #[inline]
    pub(super) fn ground(&self, cell: Cell) -> (Surface, Weight) {
        if self.terrain.is_obstructed(cell) && !self.is_own(cell) {
            return (BARRED, 0);
        }
        let Access { surface, weight } = self.access(self.terrain.class_id(cell));
        (surface, weight.unwrap_or(self.terrain.weights[cell]))
    }

    fn is_own(&self, cell: Cell) -> bool {
        let alone = |id| self.grid.obstacles.is_alone_on(id, self.layout.pos(cell));
        self.options.own_obstacle.is_some_and(alone)
    }

    /// The surface under the whole footprint, and the highest weight there.
    #[inline]
    pub(super) fn footing(&self, cell: Cell) -> (Surface, Weight) {
        let (surface, weight) = self.ground(cell);
        if self.options.size <= 1 || surface == BARRED {
            return (surface, weight);
        }
        self.wide_footing(cell, surface)
            .map_or((BARRED, 0), |weight| (surface, weight))
    }

    /// The borders of the sheet are barred, so the scan stops before it could leave the floor.
    fn wide_footing(&self, corner: Cell, surface: Surface) -> Option<Weight> {
        let size = self.options.size as usize;
        let mut highest = 0;
        for row in (0..size).map(|up| corner + up * self.layout.stride) {
            for cell in row..row + size {
                let (under, weight) = self.ground(cell);
                if under != surface {
                    return None;
                }
                highest = highest.max(weight);
            }
        }
        Some(highest)
    }

    #[inline]
    pub(super) fn can_stand(&self, cell: Cell) -> bool {
        self.footing(cell).0 != BARRED
    }

    /// The steps from a cell of the map, by the rules themselves.
    pub(super) fn around(&self, cell: Cell) -> Around {
        if self.options.size > 1
            && let Some(around) = self.around_wide(cell)
        {
            return around;
        }
        let (surface, _) = self.footing(cell);
        let standing = surface != BARRED;
        let (wanted, directions) = if standing {
            (surface, self.directions)
        } else {
            (OPEN, self.layout.edges)
        };
        let offsets = self.layout.offsets_at(cell);
        let (mut alike, mut weights) = (0, [0; 8]);
        for dir in dir::each(directions) {
            let (surface, weight) = self.footing(cell.wrapping_add_signed(offsets[dir]));
            alike |= u8::from(surface == wanted) << dir;
            weights[dir] = weight;
        }
        Around {
            moves: self.layout.legal_moves(alike),
            weights,
            standing,
        }
    }

    /// The cost of one step on foot, if it is legal.
    pub(super) fn step_cost(&self, from: NavPos, to: NavPos) -> Option<Cost> {
        let (start, end) = (self.layout.cell(from)?, self.layout.cell(to)?);
        let dir = self.direction(from, to)?;
        let (surface, weight) = self.footing(end);
        let here = self.footing(start).0;
        let legal = if dir::has(self.layout.edges, dir) {
            surface == here.max(OPEN)
        } else {
            let beside = |side: Dir| self.footing(self.layout.neighbour(start, side)).0 == surface;
            surface != BARRED && surface == here && beside(dir & 3) && beside((dir + 1) & 3)
        };
        legal.then(|| Cost::from(weight) * self.layout.lengths[dir])
    }

    /// The direction of a step that the options allow, between two positions on the map.
    fn direction(&self, from: NavPos, to: NavPos) -> Option<Dir> {
        let shape = self.layout.shape;
        let (a, b) = (shape.to_axial(from.x, from.y), shape.to_axial(to.x, to.y));
        let dir = DELTAS
            .iter()
            .position(|&delta| delta == (b.0 - a.0, b.1 - a.1))?;
        let possible = self.layout.legal_moves(self.directions);
        (from.floor == to.floor && dir::has(possible, dir)).then_some(dir)
    }

    /// Whether the walker may use a hop when its link is in service.
    pub(super) fn permits(&self, hop: Hop) -> bool {
        let link = &self.grid.plan.links[hop.link];
        let by_stairs = link.kind == LinkKind::Stairs && hop.changes_floor;
        (self.stairs || !by_stairs) && self.options.holds(link.key())
    }

    /// The far ends of the hops that the walker can take from, or to, a cell that it can stand on.
    pub(super) fn hops(&self, cell: Cell, leaving: bool) -> impl Iterator<Item = (Cell, Hop)> {
        let usable = |&(far, hop): &(Cell, Hop)| {
            self.grid.plan.links[hop.link].enabled && self.permits(hop) && self.can_stand(far)
        };
        self.terrain.links.ends(cell, leaving).filter(usable)
    }

    /// The cost of the cheapest link from one cell to another, if one can be used.
    pub(super) fn link_cost(&self, from: NavPos, to: NavPos) -> Option<Cost> {
        let (start, end) = (self.layout.cell(from)?, self.layout.cell(to)?);
        let costs = self
            .hops(start, true)
            .filter(|&(far, _)| far == end)
            .map(|(_, hop)| hop.cost);
        costs.min().filter(|_| self.can_stand(start))
    }

    /// What a route costs on the map as it is now, if it is still legal.
    pub(super) fn price(&self, route: &Route) -> Option<Cost> {
        let end = self.layout.cell(*route.tiles.last()?)?;
        let cost = |(from, to, by_link)| {
            if by_link {
                self.link_cost(from, to)
            } else {
                self.step_cost(from, to)
            }
        };
        route
            .legs()
            .map(cost)
            .sum::<Option<Cost>>()
            .filter(|_| self.can_stand(end))
    }

    /// Whether the walker can be somewhere that the map's tables call blocked, other than at its start.
    pub(super) fn leaves_tables(&self, starts: &[Cell]) -> bool {
        let own = self
            .options
            .own_obstacle
            .map_or(&[][..], |id| self.grid.obstacles.cover(id));
        let only_under_start = |pos: NavPos| matches!(*starts, [start] if self.layout.cell(pos) == Some(start) && !self.terrain.is_linked(start));
        self.options.opens_kinds() || !own.iter().copied().all(only_under_start)
    }

    pub(super) fn fit(&self, tables: &Tables, starts: &[Cell]) -> Fit {
        let options = self.options;
        if options.has_kind_rules() || options.size > 1 || self.leaves_tables(starts) {
            Fit::Nowhere
        } else if options.no_outside || options.accessible_only || tables.has_locks {
            Fit::OffRims
        } else {
            Fit::Everywhere
        }
    }

    /// Whether no step is legal or cheaper for the walker than the map's tables say.
    pub(super) fn is_no_better_off(&self, starts: &[Cell]) -> bool {
        let cheaper = |(id, class): (usize, &Class)| {
            let usual = class.weight.map(|weight| weight + class.toll());
            self.access(id).weight.is_some_and(|own| Some(own) < usual)
        };
        let classes = || self.terrain.classes().iter().enumerate();
        !self.leaves_tables(starts)
            && (self.options.kind_weights.is_empty() || !classes().any(cheaper))
    }

    /// No cell that the walker can enter weighs less.
    pub(super) fn least_weight(&self, tables: &Tables) -> Weight {
        if !self.options.has_kind_rules() {
            return tables.least_weight;
        }
        let weight = |(id, class): (usize, &Class)| {
            let own =
                Some(self.access(id)).filter(|own| class.cells > 0 && own.surface != BARRED)?;
            let tiled = class.weight.map(|weight| weight + class.toll());
            own.weight.or(tiled).or(self.terrain.least_override())
        };
        self.terrain
            .classes()
            .iter()
            .enumerate()
            .filter_map(weight)
            .min()
            .unwrap_or(Weight::MAX)
    }

    /// The limit on floor changes, unless no cheapest route could reach it: none arrives at a cluster twice.
    pub(super) fn floor_limit(&self) -> Option<u32> {
        let binds = |&limit: &u32| (limit as usize) < self.terrain.links.clusters.len();
        self.options.max_floor_changes.filter(binds)
    }

    /// Whether a route that avoids stairs must be tried first.
    pub(super) fn shuns_stairs(&self) -> bool {
        self.options.prefer_elevator
            && self
                .grid
                .plan
                .links
                .iter()
                .any(|link| link.kind == LinkKind::Stairs)
    }

    /// Every cell with a step that an edit of `cell` can have changed.
    pub(super) fn affected_by(&self, cell: Cell) -> impl Iterator<Item = Cell> + use<'a> {
        let (layout, links) = (self.layout, &self.terrain.links);
        let (pos, size) = (layout.pos(cell), self.options.size as i32);
        let corners = (0..size * size).map(move |at| NavPos {
            x: pos.x - at % size,
            y: pos.y - at / size,
            ..pos
        });
        corners
            .filter_map(|corner| layout.cell(corner))
            .flat_map(move |corner| {
                layout
                    .block(corner)
                    .chain(links.ends(corner, false).map(|(far, _)| far))
            })
    }
}
