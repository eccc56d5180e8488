//! One level, both as the loader has it in this tick and as it was last seen.

use std::fmt::Arguments;

use bevy::asset::UntypedAssetId;
use bevy::math::Affine2;
use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::TilemapAnchor;

use super::LevelCells;
use super::reloads::Version;
use crate::log_once::LogOnce;
use crate::sources::writer::Area;

/// The identity of a level. It stays the same across a reload and a respawn, unlike the level's entity.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct LevelId {
    /// The entity that the game has given to the loader, and the file on that entity.
    pub(crate) root: (Entity, UntypedAssetId),
    /// The level's own file, and the level's number in that file.
    pub(crate) part: (UntypedAssetId, i32),
}

/// A level that is loaded in this tick.
pub(crate) struct Level<'a, T> {
    /// Unique among the loaded levels. Where levels overlap, the level with the lowest key wins.
    pub(crate) key: u64,
    pub(crate) id: LevelId,
    pub(crate) entity: Entity,
    pub(crate) name: &'a str,
    pub(crate) floor: u16,
    /// The level is read again when either of these versions changes.
    pub(crate) versions: [Version; 2],
    pub(crate) anchor: TilemapAnchor,
    /// The data that the level is read from.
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
    /// `None` if the level could not be read.
    pub(super) cells: Option<LevelCells>,
    /// The level's area in the grid.
    pub(super) area: Option<Area>,
    /// The grid's symbol for each of the level's tiles.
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
