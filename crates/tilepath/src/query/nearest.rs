//! Finding the cells nearest to a target that cannot be reached.

use super::goal::{Goal, Target};
use super::view::MapView;
use crate::accel::Tables;
use crate::map::NavPos;
use crate::terrain::{Axial, Cell, CornerCutting};

/// How many cells a ring search tests for one unit of budget.
const CELLS_PER_UNIT: u32 = 16;

/// Distances from a range are fractional, so ranks are scaled by this before they are rounded.
const FINENESS: i64 = 1 << 12;

/// The connected components that a walker's starts are in, or can step into.
#[derive(Clone, Debug)]
pub(super) struct StartComponents(Vec<u32>);

impl StartComponents {
    /// Returns `None` if the components are stale, or if the walker can enter cells that they count as blocked.
    pub(super) fn new(view: &MapView<'_>, tables: &Tables, starts: &[Cell]) -> Option<Self> {
        if !tables.is_fresh()
            || view.enters_blocked_cells(tables, starts)
            || view.corners == CornerCutting::Always
        {
            return None;
        }
        let component = |cell| tables.component(view.terrain, cell);
        let mut components = Vec::new();
        for &start in starts {
            match component(start).filter(|_| view.can_stand(start)) {
                Some(own) => components.push(own),
                None => {
                    let first_steps = crate::terrain::dir::each(view.steps_from(start).outgoing);
                    components.extend(
                        first_steps.filter_map(|dir| component(view.layout.neighbour(start, dir))),
                    );
                }
            }
        }
        Some(Self(components))
    }

    /// Whether a cell that the walker can stand on may be reachable.
    pub(super) fn may_reach(&self, view: &MapView<'_>, tables: &Tables, cell: Cell) -> bool {
        // A cell with no component is the start, under the walker's own obstacle.
        let component = tables.component(view.terrain, cell);
        component.is_none_or(|component| self.0.contains(&component))
    }
}

/// The cells nearest to any target, among those considered so far.
#[derive(Clone, Debug, Default)]
pub(super) struct NearestCells {
    /// Twice the squared distance of the nearest cells, times [`FINENESS`].
    rank: Option<i64>,
    /// Each with the index of its nearest target.
    pub(super) ties: Vec<(NavPos, usize)>,
}

impl NearestCells {
    /// Returns how many targets it compared the cell with.
    pub(super) fn consider(&mut self, view: &MapView<'_>, goal: &Goal, cell: Cell) -> usize {
        let floor = view.layout.floor(cell);
        let rank = |target: &Target| Some((rank(view, goal, target, cell)?, target.index));
        let near = self.targets_near(view, goal, cell);
        let on_floor = near.iter().filter(|target| target.floor == floor);
        if let Some((rank, target)) = on_floor.filter_map(rank).min() {
            self.offer(view, cell, rank, target);
        }
        near.len()
    }

    /// The targets, without some that are too many rows from a cell to match the best distance so far.
    fn targets_near<'a>(&self, view: &MapView<'_>, goal: &'a Goal, cell: Cell) -> &'a [Target] {
        let Some(best) = self.rank.filter(|_| goal.shapes.is_none()) else {
            return &goal.targets;
        };
        // No shape of grid has more than two rows to a tile of distance.
        let reach = ((2 * best / FINENESS).isqrt() as usize + 2).saturating_mul(view.layout.stride);
        let before = |end: Cell| goal.targets.partition_point(|target| target.cell < end);
        &goal.targets[before(cell.saturating_sub(reach))..before(cell.saturating_add(reach))]
    }

    /// Ranks a cell by a hash of its position, so that every cell is equally likely to win. `last` wins only if it is
    /// the only cell.
    pub(super) fn draw(&mut self, view: &MapView<'_>, cell: Cell, seed: u64, last: NavPos) {
        let pos = view.layout.pos(cell);
        let parts = [pos.x as u64, pos.y as u64, pos.floor.into()];
        let hash = parts
            .into_iter()
            .fold(mix(seed), |hash, part| mix(hash ^ part));
        self.offer(
            view,
            cell,
            if pos == last { i64::MAX } else { hash as i64 },
            0,
        );
    }

    fn offer(&mut self, view: &MapView<'_>, cell: Cell, rank: i64, target: usize) {
        if self.rank.is_some_and(|best| best < rank) || !view.can_end(cell) {
            return;
        }
        if self.rank.replace(rank) != Some(rank) {
            self.ties.clear();
        }
        self.ties.push((view.layout.pos(cell), target));
    }
}

/// The distance from a cell to a target, or to the target's range if that has a minimum distance. Returns `None` for a
/// cell on the goal's object.
fn rank(view: &MapView<'_>, goal: &Goal, target: &Target, cell: Cell) -> Option<i64> {
    if let Some(shapes) = goal.shapes.as_ref().filter(|_| target.is_shaped) {
        let shape = &shapes[target.index];
        let ((least, most), distance) =
            (shape.range(), view.distance(view.layout.pos(cell), shape));
        if distance == 0.0 {
            return None;
        }
        if least > 0.0 {
            // A minimum distance beyond the width of any map can be clamped without changing the order of the cells.
            let gap = f64::from((least.min(1e5) - distance).max(distance - most).max(0.0));
            return Some((2.0 * gap * gap * FINENESS as f64) as i64);
        }
    }
    Some(view.layout.distance2(view.layout.axial(cell), target.at) * FINENESS)
}

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014). It is the same on every platform.
fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

/// Searches ever wider rings round one target for the nearest cells that may be reachable, so that a
/// click on a wall does not cost a search of the whole map.
#[derive(Clone, Debug)]
pub(super) struct RingSearch {
    pub(super) goal: Goal,
    pub(super) nearest_cells: NearestCells,
    ring: i32,
    along: i32,
    finished: bool,
}

impl RingSearch {
    pub(super) fn new(goal: Goal) -> Self {
        Self {
            goal,
            nearest_cells: NearestCells::default(),
            ring: 1,
            along: 0,
            finished: false,
        }
    }

    pub(super) fn is_finished(&self) -> bool {
        self.finished
    }

    /// Does at most `budget` units of work, and returns how many it did.
    pub(super) fn advance(
        &mut self,
        view: &MapView<'_>,
        tables: &Tables,
        starts: &[Cell],
        budget: u32,
    ) -> u32 {
        let components = StartComponents::new(view, tables, starts);
        let &Target {
            at: centre, floor, ..
        } = &self.goal.targets[0];
        let size = &view.grid.data.floors[floor];
        let skewed = view.layout.shape != crate::GridShape::Square;
        let widest = if skewed {
            size.width() + size.height()
        } else {
            size.width().max(size.height())
        };
        let mut used = 0;
        while used < budget && !self.finished {
            used += 1;
            for _ in 0..CELLS_PER_UNIT {
                let reachable = |&cell: &Cell| {
                    view.can_stand(cell)
                        && components
                            .as_ref()
                            .is_none_or(|components| components.may_reach(view, tables, cell))
                };
                if let Some(cell) = view
                    .layout
                    .cell_at(floor, self.next_cell(centre))
                    .filter(reachable)
                {
                    self.nearest_cells.consider(view, &self.goal, cell);
                }
            }
            // On a hex grid a ring's nearest point is √3/2 of its radius away.
            let ring2 = i64::from(self.ring).pow(2);
            let min_distance2 = if view.layout.shape.is_hex() {
                ring2 * 3 / 2
            } else {
                ring2 * 2
            };
            self.finished = self.ring as u32 > widest
                || self
                    .nearest_cells
                    .rank
                    .is_some_and(|best| best < min_distance2 * FINENESS);
        }
        used
    }

    fn next_cell(&mut self, centre: Axial) -> Axial {
        let (ring, side, offset) = (
            self.ring,
            self.along / (2 * self.ring),
            self.along % (2 * self.ring),
        );
        self.along += 1;
        if self.along == 8 * ring {
            (self.ring, self.along) = (ring + 1, 0);
        }
        let (dq, dr) = match side {
            0 => (ring, offset - ring),
            1 => (ring - offset, ring),
            2 => (-ring, ring - offset),
            _ => (offset - ring, -ring),
        };
        Axial {
            q: centre.q + dq,
            r: centre.r + dr,
        }
    }
}
