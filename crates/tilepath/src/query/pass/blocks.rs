//! How a pass is handed over to a search by blocks.

use super::Pass;
use crate::accel::{Blocks, Tables, Wish};
use crate::engine::Node;
use crate::query::expander::blocks::{BlockSearch, BlockState};
use crate::query::goal::Goal;
use crate::query::profiles;
use crate::query::view::MapView;
use crate::terrain::{Cell, Edit, dir};

/// A goal within `NEAR` cells of the start is first searched for by single steps, up to `NEAR_STEPS` of them. Setting
/// up a search by blocks takes about as long as those steps.
const NEAR: i32 = 10;
const NEAR_STEPS: u32 = 150;

#[derive(Clone, Debug)]
pub(super) enum ByBlocks {
    Never,
    /// Switch to blocks if the pass has not finished after this many search steps.
    After(u32),
    Running(Box<BlockSearch>),
}

impl ByBlocks {
    /// Decides whether a search that could use landmarks will use blocks. Unless it `is_free` to use any method, it
    /// only requests landmarks.
    pub(super) fn plan(
        view: &MapView<'_>,
        tables: &Tables,
        starts: &[Cell],
        goal: &Goal,
        is_free: bool,
    ) -> Self {
        if !view.can_use_landmarks(tables, starts) {
            return Self::Never;
        }
        // For a walker that is too large for a profile, reading a block would check a whole footprint for every cell,
        // all in one slice.
        if !is_free || view.floor_limit().is_some() || view.options.size > profiles::MAX_SIZE {
            tables.ask_for(Wish::CellLandmarks);
            return Self::Never;
        }
        tables.ask_for(match view.directions {
            dir::STRAIGHTS => Wish::FourWayBlocks,
            _ => Wish::EightWayBlocks,
        });
        let is_near = |&start: &Cell| goal.is_within(view.layout.axial(start), NEAR);
        match blocks_for(view, tables, starts) {
            None => Self::Never,
            Some(_) if starts.iter().any(is_near) => Self::After(NEAR_STEPS),
            Some(_) => Self::After(0),
        }
    }

    /// How many more steps the pass may take without blocks.
    pub(super) fn steps_before(&self) -> u32 {
        match *self {
            Self::Never => u32::MAX,
            Self::After(steps) => steps,
            Self::Running(_) => 0,
        }
    }

    pub(super) fn state(&self) -> &BlockState {
        match self {
            Self::Running(search) => &search.state,
            _ => &BlockState::Searching,
        }
    }

    pub(super) fn memory(&self) -> usize {
        match self {
            Self::Running(search) => search.memory(),
            _ => 0,
        }
    }
}

/// The best blocks for a walker. A four-way walker can use the eight-way blocks, by sweeping them.
fn blocks_for<'a>(view: &MapView<'_>, tables: &'a Tables, starts: &[Cell]) -> Option<&'a Blocks> {
    let serves = |blocks: &&Blocks| view.directions & !blocks.directions == 0;
    let blocks = tables.all_blocks().filter(serves).last();
    blocks.filter(|_| view.can_use_landmarks(tables, starts))
}

impl Pass {
    /// Continues by blocks if it is time to, after a slice has `used` some steps on cells. Returns how much of `budget`
    /// it used.
    pub(super) fn advance_by_blocks(
        &mut self,
        view: &MapView<'_>,
        tables: &Tables,
        (used, budget): (u32, u32),
        log: Option<&mut Vec<Node>>,
    ) -> u32 {
        if self.is_finished() {
            return 0;
        }
        let starts = std::mem::take(&mut self.starts);
        let mut by_blocks = std::mem::replace(&mut self.by_blocks, ByBlocks::Never);
        let (_, base) = self.split(view, tables, log);
        if let ByBlocks::After(steps) = by_blocks {
            by_blocks = match blocks_for(view, tables, &starts) {
                _ if used < steps || budget == 0 => ByBlocks::After(steps - used),
                Some(blocks) => {
                    // The search by blocks starts from nothing, so it must see the elevator rides that the single steps
                    // already took.
                    base.links_met.borrow_mut().rides.clear();
                    ByBlocks::Running(Box::new(BlockSearch::new(&base, blocks, &starts)))
                }
                None => ByBlocks::Never,
            };
        }
        let (used, extra) = match &mut by_blocks {
            ByBlocks::Running(search) => search.advance(base, tables, budget),
            _ => (0, 0),
        };
        (self.starts, self.by_blocks) = (starts, by_blocks);
        let is_broken = matches!(self.by_blocks.state(), BlockState::Broken);
        debug_assert!(
            !is_broken || self.synced != self.began,
            "only an edit breaks a route"
        );
        let links = std::mem::take(&mut self.links_met.looked_at) / 2;
        self.extra_work = self.extra_work.saturating_add(extra).saturating_add(links);
        used
    }

    /// Whether a search by blocks is running, and its blocks are gone or are no longer valid for it.
    pub(super) fn has_lost_blocks(&self, view: &MapView<'_>, tables: &Tables) -> bool {
        matches!(&self.by_blocks, ByBlocks::Running(search)
            if search.blocks_in(tables).is_none()
                || !view.can_use_landmarks(tables, &self.starts)
                || !std::sync::Arc::ptr_eq(&self.layout, &view.terrain.layout))
    }

    /// Applies some edits to a search by blocks.
    pub(super) fn repair_blocks(
        &mut self,
        view: &MapView<'_>,
        tables: &Tables,
        edits: impl Iterator<Item = Edit>,
    ) {
        let mut by_blocks = std::mem::replace(&mut self.by_blocks, ByBlocks::Never);
        if let ByBlocks::Running(search) = &mut by_blocks {
            let units = search.repair(self.split(view, tables, None).1, tables, edits);
            self.extra_work = self.extra_work.saturating_add(units);
        }
        self.by_blocks = by_blocks;
    }
}
