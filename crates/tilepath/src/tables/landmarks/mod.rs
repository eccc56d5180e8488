//! Distances from a few far-apart cells, which bound any route from below (Goldberg and Harrelson).
//!
//! The tables need not be true distances. They are right as long as no step changes a value by more
//! than it costs. Blocking a cell cannot break that; an edit that does is mended by lowering values.

mod scale;

use prefetch_index::prefetch_index;
use scale::{Scale, Value};

use super::{Sites, Tables};
use crate::engine::{Buckets, Cost, Queue};
use crate::map::weight::{STRAIGHT, Weight};
use crate::terrain::{BARRED, Cell, Terrain};

const COUNT: usize = 16;
/// Values stop here, which keeps them right on routes too dear to count.
const UNREACHED: Value = Value::MAX;
/// A smaller island is searched in no time anyway.
const LEAST_ISLAND: usize = 32;
/// How many cells are cleared or passed over for the price of one step.
const CELLS_A_STEP: usize = 16;
/// The survey's scale must count this many steps.
const SURVEYED: u64 = 30_000;
/// The table that holds the first survey of the map until its own turn comes.
const SURVEY: usize = COUNT - 1;

#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
struct Row([Value; COUNT]);

impl Row {
    /// How good a place the cell is for a landmark, by the tables from `first` to `last`.
    ///
    /// A landmark helps where it lies beyond the start or the target. So it should be far from all the
    /// others, and at the edge of the map, from where the furthest of them is furthest.
    #[inline]
    fn merit(&self, first: usize, last: usize) -> u64 {
        let values = self.0[first..=last].iter();
        let (least, most) = values.fold((Value::MAX, 0), |(least, most), &value| {
            (least.min(value), most.max(value))
        });
        u64::from(least) * u64::from(most).pow(2)
    }
}

/// The values that a search's goal cells span.
#[derive(Clone, Debug)]
pub(crate) struct Bearing {
    low: [Value; COUNT],
    high: [Value; COUNT],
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
    /// The best place for the next landmark so far, with its [merit](Row::merit).
    best: (u64, Cell),
}

#[derive(Clone, Debug)]
pub(crate) struct Landmarks {
    rows: Vec<Row>,
    /// A coarse one for the survey, and then the finest that the map's size allows.
    scale: Scale,
    /// The weight that most others are multiples of.
    base_weight: Weight,
    /// The furthest that the survey has come from the first cell of an island.
    radius: Value,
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
    pub(crate) fn new(terrain: &Terrain, tables: &Tables, replaced: Option<Self>) -> Self {
        let (usual, least) = (tables.usual_weight, tables.least_weight);
        let base_weight = (1..=4)
            .filter(|parts| usual % parts == 0)
            .map(|parts| usual / parts)
            .find(|part| least % part == 0)
            .unwrap_or(usual);
        let version = replaced.map_or(0, |old| old.version + 1);
        Self {
            rows: Vec::with_capacity(terrain.layout.len()),
            scale: Scale::fitting(SURVEYED * STRAIGHT * Cost::from(base_weight), base_weight),
            base_weight,
            radius: 0,
            stage: Stage::Allocate,
            queue: Buckets::new(1),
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

    /// How many tables, from the first, hold for the map as it is. Searches use each as soon as it is done.
    fn sound_tables(&self) -> usize {
        match self.stage {
            _ if !self.edited.is_empty() => 0,
            Stage::Allocate | Stage::Survey { .. } | Stage::Clear { .. } => 0,
            Stage::Fill { table, .. } | Stage::Mend { table, .. } => table,
            Stage::Ready => COUNT,
        }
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

    fn best_from_around(&self, terrain: &Terrain, cell: Cell, table: usize) -> Value {
        let mut best = UNREACHED;
        self.scale
            .edges(terrain, cell, terrain.moves(cell), |other, cost| {
                best = best.min(self.rows[other].0[table].saturating_add(cost));
            });
        best
    }

    /// Whether every step that the cell has a part in is within the tables' bounds.
    fn fits(&self, terrain: &Terrain, cell: Cell) -> bool {
        let mut fits = true;
        for near in terrain.layout.block(cell) {
            self.scale
                .edges(terrain, near, terrain.moves(near), |other, cost| {
                    let pairs = self.rows[near].0.iter().zip(self.rows[other].0);
                    fits &= pairs.into_iter().all(|(a, b)| a.abs_diff(b) <= cost);
                });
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
            self.seeds.push(flood.best.1);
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
            None => {
                // An island is one to two radii across. Values that do not fit are only less sharp.
                let across = Cost::from(self.radius) * self.scale.unit * 3 / 2;
                self.scale = Scale::fitting(across, self.base_weight);
                self.queue =
                    Buckets::new(STRAIGHT * Cost::from(self.base_weight) / self.scale.unit);
                Stage::Clear { next: 0 }
            }
        }
    }

    fn fill(&mut self, table: usize, island: usize) -> Stage {
        let flood = std::mem::take(&mut self.flood);
        if island > 0 && flood.cells > 0 {
            self.seeds[island - 1] = flood.best.1;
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
        self.flood.best = (0, cell);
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
                self.queue.push(u64::from(value), 0, near as u32);
            }
        }
    }

    /// Lowers the neighbours of the next queued cell, or says that none is left.
    /// The cell's merit is judged by the tables from `first` to `table`.
    fn spread(&mut self, terrain: &Terrain, sites: &Sites, table: usize, first: usize) -> bool {
        let Some((key, cell)) = self.queue.pop() else {
            self.queue.rewind();
            return false;
        };
        let cell = cell as Cell;
        let value = self.rows[cell].0[table];
        if key != u64::from(value) {
            return true;
        }
        let merit = self.rows[cell].merit(first, table);
        self.flood.best = self.flood.best.max((merit, cell));
        self.radius = self.radius.max(value);
        self.flood.cells += 1;
        self.scale
            .edges(terrain, cell, sites[cell].moves(), |other, cost| {
                let known = &mut self.rows[other].0[table];
                if value.saturating_add(cost) < *known {
                    *known = value + cost;
                    self.queue.push((*known).into(), 0, other as u32);
                    // The flood will most likely go on the same way.
                    let ahead = (3 * other).wrapping_sub(2 * cell);
                    prefetch_index(&self.rows, ahead);
                    prefetch_index(&terrain.weights, ahead);
                    sites.prefetch(ahead);
                }
            });
        true
    }

    /// What a search needs to bound its way to any of `goals`, if the tables are of use.
    pub(crate) fn bearing(
        &self,
        terrain: &Terrain,
        goals: impl Iterator<Item = Cell>,
    ) -> Option<Bearing> {
        let sound = self.sound_tables();
        if sound == 0 {
            return None;
        }
        let (mut low, mut high, mut least_share) = ([UNREACHED; COUNT], [0; COUNT], u64::MAX);
        for cell in goals {
            let row = self.rows[cell].0;
            // A blocked cell that has values may open again with no change to the tables.
            if terrain.surface(cell) != BARRED || row != [UNREACHED; COUNT] {
                low = std::array::from_fn(|table| low[table].min(row[table]));
                high = std::array::from_fn(|table| high[table].max(row[table]));
                least_share = least_share.min(self.scale.share(terrain, cell));
            }
        }
        let is_charted = low != [UNREACHED; COUNT];
        // A goal that spans every value makes a table bound nothing.
        low[sound..].fill(0);
        high[sound..].fill(UNREACHED);
        let version = self.version;
        is_charted.then_some(Bearing {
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
    #[inline(always)]
    pub(crate) fn bound(&self, bearing: &Bearing, cell: Cell, weight: Weight) -> Cost {
        let row = &self.rows[cell].0;
        let gaps: [Value; COUNT] = std::array::from_fn(|table| {
            bearing.low[table].saturating_sub(row[table])
                | row[table].saturating_sub(bearing.high[table])
        });
        let widest = u64::from(gaps.into_iter().fold(0, Value::max));
        (widest + bearing.least_share).saturating_sub(self.scale.share_of(weight)) * self.scale.unit
    }

    /// Starts to fetch what [`bound`](Self::bound) will read of a cell.
    #[inline(always)]
    pub(crate) fn prefetch(&self, cell: Cell) {
        prefetch_index(&self.rows, cell);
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
