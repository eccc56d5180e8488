//! Tracks which level owns each cell's overrides, edges, links and names. They last as long as that level stays in that
//! place.

use std::hash::{BuildHasher, Hash, Hasher};

use bevy::platform::hash::FixedHasher;
use bevy::prelude::*;
use tilepath::NavGrid;

use super::LevelId;
use crate::sources::writer::{Area, Chunks};

#[derive(Default)]
pub(super) struct Claims(Vec<Claim>);

pub(super) struct Claim {
    id: LevelId,
    entity: Entity,
    area: Area,
    /// A disabled level keeps its claim, although its cells are emptied.
    is_disabled: bool,
    /// A hash of the tiles that were last written to the area.
    fingerprint: u64,
}

impl Claim {
    pub(super) fn new(id: LevelId, entity: Entity, area: Area) -> Self {
        Self {
            id,
            entity,
            area,
            is_disabled: false,
            fingerprint: 0,
        }
    }
}

impl Claims {
    /// Whether a level that was disabled has been enabled or despawned.
    pub(super) fn are_outdated(&self, is_disabled: impl Fn(Entity) -> bool) -> bool {
        (self.0.iter()).any(|claim| claim.is_disabled && !is_disabled(claim.entity))
    }

    /// Assigns the cells to the levels that are currently loaded, and clears the cells whose owner changes.
    pub(super) fn hand_over(
        &mut self,
        mut loaded: Vec<Claim>,
        is_disabled: impl Fn(Entity) -> bool,
        may_be_replaced: bool,
        grid: &mut NavGrid,
        chunks: &mut Chunks,
    ) {
        let shared = |old: &Claim| -> Vec<_> {
            let same = loaded.iter().filter(|new| new.id == old.id);
            same.filter_map(|new| new.area.overlap(old.area)).collect()
        };
        let enabled = self.0.iter().filter(|old| !old.is_disabled);
        let held: Vec<_> = enabled.flat_map(shared).collect();
        let (mut freed, mut disabled) = (Vec::new(), Vec::new());
        for mut old in std::mem::take(&mut self.0) {
            let same = |new: &&mut Claim| (new.id, new.area) == (old.id, old.area);
            if let Some(new) = loaded.iter_mut().find(same) {
                new.fingerprint = old.fingerprint;
            } else if may_be_replaced && old.fingerprint != fingerprint(grid, old.area) {
                // The game has loaded a save of another level, whose overrides must stay.
            } else if is_disabled(old.entity) {
                freed.extend(loaded.iter().filter_map(|new| new.area.overlap(old.area)));
                if !std::mem::replace(&mut old.is_disabled, true) {
                    chunks.mark_dirty(old.area);
                }
                disabled.push(old);
            } else {
                let own = loaded.iter().filter(|new| new.id == old.id);
                freed.extend(without(vec![old.area], own.map(|new| new.area)));
                for covered in held.iter().filter_map(|area| area.overlap(old.area)) {
                    chunks.mark_dirty(covered);
                }
            }
        }
        self.0 = loaded;
        self.0.append(&mut disabled);
        let kept = self.0.iter().map(|claim| claim.area);
        chunks.discard(grid, &without(freed, held.into_iter()), kept);
    }

    pub(super) fn note_written(&mut self, grid: &NavGrid, areas: &[Area]) {
        for claim in &mut self.0 {
            if areas.iter().any(|area| area.overlap(claim.area).is_some()) {
                claim.fingerprint = fingerprint(grid, claim.area);
            }
        }
    }
}

fn without(areas: Vec<Area>, holes: impl Iterator<Item = Area>) -> Vec<Area> {
    holes.fold(areas, |areas, hole| {
        let parts = areas.into_iter().flat_map(|area| area.without(hole));
        parts.collect()
    })
}

/// A hash of an area's tiles. A revision cannot distinguish a replaced grid from a grid with too many edits to list,
/// but the tiles can.
fn fingerprint(grid: &NavGrid, area: Area) -> u64 {
    let mut hasher = FixedHasher.build_hasher();
    for cell in area.cells() {
        grid.symbol_at(area.pos(cell), 0).hash(&mut hasher);
    }
    hasher.finish()
}
