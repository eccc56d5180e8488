//! One level: as a loader has it in this tick, and as it was last seen.

use std::fmt::Arguments;

use bevy::asset::UntypedAssetId;
use bevy::math::Affine2;
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::TilemapAnchor;

use super::LevelCells;
use super::reloads::Version;
use crate::log_once::LogOnce;
use crate::sources::writer::Area;

/// What a level is to the game. It outlasts a reload and a respawn, which the level's entity may not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct LevelId {
    /// The entity that the game has given to the loader, and the file that it has put there.
    pub(crate) root: (Entity, UntypedAssetId),
    /// The level's own file, and its number in that.
    pub(crate) part: (UntypedAssetId, i32),
}

/// A level that is loaded in this tick.
pub(crate) struct Level<'a, T> {
    /// No two that are loaded have the same. Where they overlap, the lowest counts.
    pub(crate) key: u64,
    pub(crate) id: LevelId,
    pub(crate) entity: Entity,
    pub(crate) name: &'a str,
    pub(crate) floor: u16,
    /// It is read again when one of these two changes.
    pub(crate) versions: [Version; 2],
    pub(crate) anchor: TilemapAnchor,
    /// What it is read from.
    pub(crate) data: T,
}

/// A level as it was last seen.
pub(super) struct Known {
    pub(super) id: LevelId,
    pub(super) entity: Entity,
    pub(super) name: String,
    pub(super) source: ([Version; 2], TilemapAnchor),
    /// Its floor, and the transform from its entity's space to the map's.
    pub(super) pose: (u16, Affine2),
    /// `None` if it could not be read.
    pub(super) cells: Option<LevelCells>,
    /// Where the grid has it.
    pub(super) area: Option<Area>,
    /// The grid's character for each of its tiles.
    pub(super) symbols: Vec<Option<char>>,
    pub(super) is_written: bool,
}

impl Known {
    /// A level that has just been read. Its faults are logged.
    pub(super) fn new<T>(
        level: &Level<T>,
        pose: (u16, Affine2),
        cells: Result<LevelCells, String>,
        log: &mut LogOnce,
    ) -> Self {
        let mut known = Self {
            id: level.id,
            entity: level.entity,
            name: level.name.to_owned(),
            source: (level.versions, level.anchor),
            pose,
            cells: None,
            area: None,
            symbols: Vec::new(),
            is_written: false,
        };
        match cells {
            Ok(cells) => {
                for fault in &cells.faults {
                    known.warn(log, format_args!("has a problem: {fault}"));
                }
                known.cells = Some(cells);
            }
            Err(cause) => known.warn(log, format_args!("is left out: {cause}")),
        }
        known
    }

    pub(super) fn warn(&self, log: &mut LogOnce, what: Arguments) {
        let line = format!("the level {:?} {what}", self.name);
        log.warn(&line, &line);
    }
}
