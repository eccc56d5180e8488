//! Finding the cells nearest to a target that cannot be reached.

use super::goal::{Goal, Target};
use super::view::MapView;
use crate::accel::Tables;
use crate::map::NavPos;
use crate::terrain::{Axial, Cell};

/// How many cells a ring search tests for one unit of budget.
const CELLS_PER_UNIT: u32 = 16;

/// The connected components that a walker's starts are in, or can step into.
#[derive(Clone, Debug)]
pub(super) struct StartComponents(Vec<u32>);

impl StartComponents {
    /// `None` for a walker that can enter cells which the components count as blocked.
    pub(super) fn new(view: &MapView<'_>, tables: &Tables, starts: &[Cell]) -> Option<Self> {
        if view.enters_blocked_cells(starts) {
            return None;
        }
        let component = |cell| tables.component(view.terrain, &view.grid.data.links, cell);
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
        let component = tables.component(view.terrain, &view.grid.data.links, cell);
        component.is_none_or(|component| self.0.contains(&component))
    }
}

/// The cells nearest to any target, among those considered so far.
#[derive(Clone, Debug, Default)]
pub(super) struct NearestCells {
    distance2: Option<i64>,
    /// Each with the index of its nearest target.
    pub(super) ties: Vec<(NavPos, usize)>,
}

impl NearestCells {
    pub(super) fn consider(&mut self, view: &MapView<'_>, goal: &Goal, cell: Cell) {
        let (at, floor) = (view.layout.axial(cell), view.layout.floor(cell));
        let rank = |target: &Target| (view.layout.distance2(at, target.at), target.index);
        let nearest = goal
            .targets
            .iter()
            .filter(|target| target.floor == floor)
            .map(rank)
            .min();
        let Some((distance2, target)) = nearest else {
            return;
        };
        if self.distance2.is_some_and(|best| best < distance2) || !view.can_stand(cell) {
            return;
        }
        if self.distance2.replace(distance2) != Some(distance2) {
            self.ties.clear();
        }
        self.ties.push((view.layout.pos(cell), target));
    }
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
                    .distance2
                    .is_some_and(|best| best < min_distance2);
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
