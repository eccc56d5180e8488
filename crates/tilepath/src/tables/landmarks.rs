//! Distances from a few far-apart cells, which bound any route from below (Goldberg and Harrelson).
//!
//! A step is paid on entry, so it costs differently each way. Moving a share of each cell's weight from
//! the steps into it to the steps out of it changes every route by a known amount and makes the two ways
//! nearly equal. The tables use the cheaper way, so each bounds routes in both directions.
//!
//! The tables need not be true distances. They are right as long as no step changes a value by more
//! than it costs. Blocking a cell cannot break that; an edit that does is mended by lowering values.

use super::Sites;
use crate::engine::{Buckets, Queue};
use crate::map::weight::STRAIGHT;
use crate::terrain::{BARRED, Cell, Terrain, dir};

const COUNT: usize = 8;
/// Values stop here, which keeps them right on routes too dear to count.
const UNREACHED: i32 = 1 << 30;
/// The share of a straight step that is moved. At 0.6, straight and diagonal steps are equally uneven.
const SHARE: u64 = STRAIGHT * 3 / 5;
/// A smaller island is searched in no time anyway.
const LEAST_ISLAND: usize = 32;
/// How many cells are cleared or passed over for the price of one step.
const CELLS_A_STEP: usize = 16;
/// The table that holds the first survey of the map until its own turn comes.
const SURVEY: usize = COUNT - 1;

#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
struct Row([i32; COUNT]);

/// The values that a search's goal cells span.
#[derive(Clone, Debug)]
pub(crate) struct Bearing {
    low: [i32; COUNT],
    high: [i32; COUNT],
    least_share: u64,
    version: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Allocate,
    /// Finds each island, and a cell at one end of it.
    Survey {
        next: Cell,
    },
    Clear {
        next: Cell,
    },
    /// Fills one table, an island at a time.
    Fill {
        table: usize,
        next_island: usize,
    },
    /// Brings each table in turn into line with the edited cells.
    Mend {
        table: usize,
        next: usize,
    },
    Ready,
}

#[derive(Clone, Copy, Debug, Default)]
struct Flood {
    cells: usize,
    /// The cell furthest from all landmarks so far, and that distance.
    furthest: (i32, Cell),
}

#[derive(Clone, Debug)]
pub(crate) struct Landmarks {
    rows: Vec<Row>,
    /// The cost that one unit of a table stands for.
    unit: u64,
    stage: Stage,
    queue: Buckets,
    flood: Flood,
    /// The next landmark of each island.
    seeds: Vec<Cell>,
    mending: Vec<Cell>,
    edited: Vec<Cell>,
    /// Edits that changed a value. Each may blunt the bounds a little.
    wear: usize,
    /// Changes whenever a bound that was given out may have become too high.
    version: u64,
}

impl Landmarks {
    /// Empty tables, which disown any bearing from those that they replace.
    pub(crate) fn new(terrain: &Terrain, replaced: Option<Self>) -> Self {
        let version = replaced.map_or(0, |old| old.version + 1);
        Self {
            rows: Vec::with_capacity(terrain.layout.len()),
            unit: terrain.usual_weight().into(),
            stage: Stage::Allocate,
            queue: Buckets::new(STRAIGHT / 2),
            flood: Flood::default(),
            seeds: Vec::new(),
            mending: Vec::new(),
            edited: Vec::new(),
            wear: 0,
            version,
        }
    }

    pub(crate) fn is_ready(&self) -> bool {
        self.stage == Stage::Ready && self.edited.is_empty()
    }

    /// Whether the map has changed so much that new tables would serve better than mended ones.
    pub(crate) fn is_worn(&self, terrain: &Terrain) -> bool {
        self.wear + self.edited.len() > terrain.layout.len() / 16 + 64
    }

    /// Takes note of an edit that did more than block a cell. `reweighed` says that its weight changed.
    pub(crate) fn cell_changed(&mut self, terrain: &Terrain, cell: Cell, reweighed: bool) {
        // Worn tables will be replaced, not mended, so the list need not grow if that is put off for good.
        if self.is_worn(terrain) && !self.edited.is_empty() {
            self.version += 1;
            return;
        }
        if !reweighed && self.is_ready() && self.fits(terrain, cell) {
            return;
        }
        self.version += 1;
        self.wear += 1;
        if self.is_ready() {
            // Most edits open no short cut, and then the cell's own values are all that must change.
            for table in 0..COUNT {
                self.rows[cell].0[table] = self.best_from_around(terrain, cell, table);
            }
            if self.fits(terrain, cell) {
                return;
            }
        }
        self.edited.push(cell);
    }

    fn best_from_around(&self, terrain: &Terrain, cell: Cell, table: usize) -> i32 {
        let mut best = UNREACHED;
        edges(
            terrain,
            self.unit,
            cell,
            terrain.moves(cell),
            |other, cost| {
                best = best.min(self.rows[other].0[table] + cost);
            },
        );
        best
    }

    /// Whether every step that the cell has a part in is within the tables' bounds.
    fn fits(&self, terrain: &Terrain, cell: Cell) -> bool {
        let mut fits = true;
        for near in terrain.layout.block(cell) {
            edges(
                terrain,
                self.unit,
                near,
                terrain.moves(near),
                |other, cost| {
                    let pairs = self.rows[near].0.iter().zip(self.rows[other].0);
                    fits &= pairs.into_iter().all(|(a, b)| (a - b).abs() <= cost);
                },
            );
        }
        fits
    }

    /// Works for at most `steps` steps, and returns how many it took.
    pub(crate) fn advance(&mut self, terrain: &Terrain, sites: &Sites, steps: u32) -> u32 {
        let mut taken = 0;
        while taken < steps && !self.is_ready() {
            self.step(terrain, sites);
            taken += 1;
        }
        taken
    }

    fn step(&mut self, terrain: &Terrain, sites: &Sites) {
        let len = terrain.layout.len();
        let stage = self.stage;
        self.stage = match stage {
            Stage::Allocate => {
                self.rows
                    .resize(len.min(self.rows.len() + 4), Row([UNREACHED; COUNT]));
                if self.rows.len() < len {
                    Stage::Allocate
                } else {
                    Stage::Survey { next: 0 }
                }
            }
            Stage::Survey { .. } if self.spread(terrain, sites, SURVEY, SURVEY) => return,
            Stage::Survey { next } => self.survey(sites, next, len),
            Stage::Clear { next } => {
                let end = len.min(next + CELLS_A_STEP);
                self.rows[next..end]
                    .iter_mut()
                    .for_each(|row| row.0[SURVEY] = UNREACHED);
                if end < len {
                    Stage::Clear { next: end }
                } else {
                    Stage::Fill {
                        table: 0,
                        next_island: 0,
                    }
                }
            }
            Stage::Fill { table, .. } if self.spread(terrain, sites, table, 0) => return,
            Stage::Fill { table, next_island } => self.fill(table, next_island),
            Stage::Mend { table, next } if next < self.mending.len() => {
                self.requeue_around(terrain, self.mending[next], table);
                Stage::Mend {
                    table,
                    next: next + 1,
                }
            }
            Stage::Mend { table, .. } if self.spread(terrain, sites, table, table) => return,
            Stage::Mend { table, .. } if table + 1 < COUNT => Stage::Mend {
                table: table + 1,
                next: 0,
            },
            Stage::Mend { .. } => Stage::Ready,
            Stage::Ready => {
                self.mending = std::mem::take(&mut self.edited);
                Stage::Mend { table: 0, next: 0 }
            }
        };
    }

    fn survey(&mut self, sites: &Sites, next: Cell, len: usize) -> Stage {
        let flood = std::mem::take(&mut self.flood);
        if flood.cells >= LEAST_ISLAND {
            self.seeds.push(flood.furthest.1);
        }
        let end = len.min(next + CELLS_A_STEP);
        let is_new =
            |&cell: &Cell| sites[cell].is_walkable() && self.rows[cell].0[SURVEY] == UNREACHED;
        match (next..end).find(is_new) {
            Some(cell) => {
                self.start_flood(cell, SURVEY);
                Stage::Survey { next: cell + 1 }
            }
            None if next < len => Stage::Survey { next: end },
            None => Stage::Clear { next: 0 },
        }
    }

    fn fill(&mut self, table: usize, island: usize) -> Stage {
        let flood = std::mem::take(&mut self.flood);
        if island > 0 && flood.cells > 0 {
            self.seeds[island - 1] = flood.furthest.1;
        }
        match self.seeds.get(island) {
            Some(&seed) => {
                self.start_flood(seed, table);
                Stage::Fill {
                    table,
                    next_island: island + 1,
                }
            }
            None if table + 1 < COUNT => Stage::Fill {
                table: table + 1,
                next_island: 0,
            },
            None => Stage::Ready,
        }
    }

    fn start_flood(&mut self, cell: Cell, table: usize) {
        self.rows[cell].0[table] = 0;
        self.flood.furthest = (0, cell);
        self.queue.push(0, 0, cell as u32);
    }

    fn requeue_around(&mut self, terrain: &Terrain, cell: Cell, table: usize) {
        let far_ends = terrain
            .links
            .ends(cell, true)
            .chain(terrain.links.ends(cell, false));
        for near in terrain
            .layout
            .block(cell)
            .chain(far_ends.map(|(far, _)| far))
        {
            let value = self.rows[near].0[table];
            if value < UNREACHED && terrain.surface(near) != BARRED {
                self.queue.push(value as u64, 0, near as u32);
            }
        }
    }

    /// Lowers the neighbours of the next queued cell, or says that none is left.
    /// The flood's furthest cell is judged by the tables from `first` to `table`.
    fn spread(&mut self, terrain: &Terrain, sites: &Sites, table: usize, first: usize) -> bool {
        let Some((key, cell)) = self.queue.pop() else {
            self.queue.rewind();
            return false;
        };
        let cell = cell as Cell;
        let value = self.rows[cell].0[table];
        if key != value as u64 {
            return true;
        }
        let nearest = self.rows[cell].0[first..=table]
            .iter()
            .fold(value, |a, &b| a.min(b));
        self.flood.furthest = self.flood.furthest.max((nearest, cell));
        self.flood.cells += 1;
        edges(
            terrain,
            self.unit,
            cell,
            sites[cell].moves,
            |other, cost| {
                let known = &mut self.rows[other].0[table];
                if value + cost < *known {
                    *known = value + cost;
                    self.queue.push(*known as u64, 0, other as u32);
                }
            },
        );
        true
    }

    /// What a search needs to bound its way to any of `goals`, if the tables are of use.
    pub(crate) fn bearing(
        &self,
        terrain: &Terrain,
        goals: impl Iterator<Item = Cell>,
    ) -> Option<Bearing> {
        if !self.is_ready() {
            return None;
        }
        let (mut low, mut high, mut least_share) = ([UNREACHED; COUNT], [0; COUNT], u64::MAX);
        for cell in goals {
            let row = self.rows[cell].0;
            // A blocked cell that has values may open again with no change to the tables.
            if terrain.surface(cell) != BARRED || row != [UNREACHED; COUNT] {
                low = std::array::from_fn(|table| low[table].min(row[table]));
                high = std::array::from_fn(|table| high[table].max(row[table]));
                least_share = least_share.min(share(terrain, cell));
            }
        }
        let version = self.version;
        (low != [UNREACHED; COUNT]).then_some(Bearing {
            low,
            high,
            least_share,
            version,
        })
    }

    pub(crate) fn upholds(&self, bearing: &Bearing) -> bool {
        self.version == bearing.version
    }

    /// No route from a cell of this weight to the goals costs less.
    #[inline]
    pub(crate) fn bound(&self, bearing: &Bearing, cell: Cell, weight: u32) -> u64 {
        let row = &self.rows[cell].0;
        let gaps: [i32; COUNT] = std::array::from_fn(|table| {
            (bearing.low[table] - row[table]).max(row[table] - bearing.high[table])
        });
        let widest = gaps.into_iter().fold(0, i32::max);
        (widest as u64 * self.unit + bearing.least_share).saturating_sub(u64::from(weight) * SHARE)
    }
}

/// The cost moved from a cell's steps in to its steps out. A link may be too cheap to bear any.
#[inline]
fn share(terrain: &Terrain, cell: Cell) -> u64 {
    if terrain.is_linked(cell) {
        0
    } else {
        u64::from(terrain.weights[cell]) * SHARE
    }
}

/// Calls `visit` with each cell one step or link from a walkable cell, and the cheaper way's cost in units.
#[inline]
fn edges(terrain: &Terrain, unit: u64, cell: Cell, moves: u8, mut visit: impl FnMut(Cell, i32)) {
    let units = |cost: u64| (cost / unit).min(UNREACHED as u64 - 1) as i32;
    let (weight, ours) = (u64::from(terrain.weights[cell]), share(terrain, cell));
    for dir in dir::each(moves) {
        let other = terrain.layout.neighbour(cell, dir);
        let (length, theirs) = (terrain.layout.lengths[dir], share(terrain, other));
        let there = u64::from(terrain.weights[other]) * length - theirs + ours;
        let back = weight * length - ours + theirs;
        visit(other, units(there.min(back)));
    }
    if terrain.is_linked(cell) && terrain.surface(cell) != BARRED {
        // Links that are out of service count too, so that putting one back changes nothing.
        let ends = terrain
            .links
            .ends(cell, true)
            .chain(terrain.links.ends(cell, false));
        for (other, hop) in ends.filter(|&(other, _)| terrain.surface(other) != BARRED) {
            visit(other, units(hop.cost));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{NavGrid, NavPos};

    #[test]
    fn a_map_that_is_never_prepared_again_keeps_a_bounded_list_of_edits() {
        let mut grid = NavGrid::new(16, 16).unwrap();
        grid.prepare(u32::MAX);
        for edit in 0..5000 {
            let weight = if edit % 2 == 0 { 0.1 } else { 9.0 };
            grid.set_weight(NavPos::new(8, 8), weight).unwrap();
        }
        assert!(!grid.is_prepared());
        assert!(grid.landmarks.unwrap().edited.len() < 100);
    }
}
