//! Finding the cells nearest to a target that cannot be reached.

use super::goal::{Goal, Spot};
use super::view::View;
use crate::map::NavPos;
use crate::tables::Tables;
use crate::terrain::{Axial, Cell};

/// How many cells a scan looks at for the price of one step.
const CELLS_A_STEP: u32 = 16;

/// The components that a walker's starts lead into. No option can take it out of them.
#[derive(Clone, Debug)]
pub(super) struct Homeland(Vec<u32>);

impl Homeland {
    /// `None` for a walker that goes where the map's tables do not.
    pub(super) fn new(view: &View<'_>, tables: &Tables, starts: &[Cell]) -> Option<Self> {
        if view.leaves_tables(starts) {
            return None;
        }
        let component = |cell| tables.component(view.terrain, &view.grid.plan.links, cell);
        let mut components = Vec::new();
        for &start in starts {
            match component(start).filter(|_| view.can_stand(start)) {
                Some(own) => components.push(own),
                None => {
                    let ways_out = crate::terrain::dir::each(view.around(start).moves);
                    components.extend(
                        ways_out.filter_map(|dir| component(view.layout.neighbour(start, dir))),
                    );
                }
            }
        }
        Some(Self(components))
    }

    /// Whether a cell that the walker can stand on may be reachable.
    pub(super) fn may_reach(&self, view: &View<'_>, tables: &Tables, cell: Cell) -> bool {
        // A cell that the tables call blocked is the start, under the walker's own obstacle.
        let component = tables.component(view.terrain, &view.grid.plan.links, cell);
        component.is_none_or(|component| self.0.contains(&component))
    }
}

/// The cells nearest to any target, among those offered.
#[derive(Clone, Debug, Default)]
pub(super) struct Closest {
    distance2: Option<i64>,
    /// Each with the target that it is near.
    pub(super) ties: Vec<(NavPos, usize)>,
}

impl Closest {
    pub(super) fn offer(&mut self, view: &View<'_>, goal: &Goal, cell: Cell) {
        let (at, floor) = (view.layout.axial(cell), view.layout.floor(cell));
        let rank = |spot: &Spot| (view.layout.distance2(at, spot.at), spot.index);
        let nearest = goal
            .spots
            .iter()
            .filter(|spot| spot.floor == floor)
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

/// Looks in ever wider rings round one target for the nearest cells that may be reachable.
/// That spares a click on a wall a search of the whole map.
#[derive(Clone, Debug)]
pub(super) struct Scan {
    pub(super) goal: Goal,
    pub(super) closest: Closest,
    ring: i32,
    along: i32,
    finished: bool,
}

impl Scan {
    pub(super) fn new(goal: Goal) -> Self {
        Self {
            goal,
            closest: Closest::default(),
            ring: 1,
            along: 0,
            finished: false,
        }
    }

    pub(super) fn is_finished(&self) -> bool {
        self.finished
    }

    /// Takes at most `steps` steps, and returns how many it did.
    pub(super) fn advance(
        &mut self,
        view: &View<'_>,
        tables: &Tables,
        starts: &[Cell],
        steps: u32,
    ) -> u32 {
        let homeland = Homeland::new(view, tables, starts);
        let &Spot {
            at: centre, floor, ..
        } = &self.goal.spots[0];
        let size = &view.grid.plan.floors[floor];
        let skewed = view.layout.shape != crate::GridShape::Square;
        let widest = if skewed {
            size.width + size.height
        } else {
            size.width.max(size.height)
        };
        let mut taken = 0;
        while taken < steps && !self.finished {
            taken += 1;
            for _ in 0..CELLS_A_STEP {
                let reachable = |&cell: &Cell| {
                    view.can_stand(cell)
                        && homeland
                            .as_ref()
                            .is_none_or(|home| home.may_reach(view, tables, cell))
                };
                if let Some(cell) = view
                    .layout
                    .cell_at(floor, self.next_place(centre))
                    .filter(reachable)
                {
                    self.closest.offer(view, &self.goal, cell);
                }
            }
            // On a hex grid a ring's nearest point is √3/2 of its radius away.
            let ring2 = i64::from(self.ring).pow(2);
            let least2 = if view.layout.shape.is_hex() {
                ring2 * 3 / 2
            } else {
                ring2 * 2
            };
            self.finished = self.ring as u32 > widest
                || self.closest.distance2.is_some_and(|best| best < least2);
        }
        taken
    }

    fn next_place(&mut self, centre: Axial) -> Axial {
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
