//! The position of each level on its floor.

use std::collections::BTreeMap;

use bevy::math::Affine2;
use bevy::prelude::*;
use tilepath::{GridShape, MapError};

use super::LevelCells;
use super::level::Known;
use crate::log_once::LogOnce;
use crate::map::NavMap;
use crate::sources::writer::{self, Area, Location, MAX_FLOORS, is_offset_hex};

/// The shape of a map, and the placement of each of its floors that has a level.
pub(super) struct Layout {
    map: Entity,
    shape: GridShape,
    placements: BTreeMap<u16, Affine2>,
}

impl Layout {
    /// Computes the layout. The map takes the shape of the first level that could be read.
    pub(super) fn of<'a>(
        levels: impl Iterator<Item = &'a Known>,
        map: &NavMap,
        entity: Entity,
    ) -> Self {
        let (mut shape, mut own) = (None, None);
        let mut floors = BTreeMap::<u16, Vec<_>>::new();
        for level in levels {
            if let Some(cells) = &level.cells
                && *shape.get_or_insert(cells.shape) == cells.shape
            {
                let (floor, pose) = level.pose;
                floors
                    .entry(floor)
                    .or_default()
                    .push(pose * cells.placement);
                own = own.or((level.entity == entity).then_some((floor, cells.placement)));
            }
        }
        let shape = shape.unwrap_or(map.grid().shape());
        let placement = |(floor, levels): (u16, Vec<_>)| {
            (floor, floor_placement(&levels, map.placement(floor), shape))
        };
        // A level on the map's own entity keeps its tile coordinates as cell positions.
        let placements = floors.into_iter().map(placement).chain(own).collect();
        Self {
            map: entity,
            shape,
            placements,
        }
    }

    /// A level's area on its floor. If the level does not fit, this logs the reason and returns `None`.
    pub(super) fn area_of(&self, level: &Known, log: &mut LogOnce) -> Option<Area> {
        let cells = level.cells.as_ref()?;
        let location = (self.locate(level, cells))
            .inspect_err(|cause| level.warn(log, format_args!("is left out: {cause}")))
            .ok()?;
        if !location.is_exact() {
            let cure = "Put it a whole number of cells from the other levels";
            level.warn(
                log,
                format_args!("is off the grid, so characters walk up to half a cell aside from its image. {cure}"),
            );
        }
        Some(Area {
            floor: level.pose.0,
            corner: location.corner,
            size: cells.size,
        })
    }

    /// Adds the floor of a level to the map. The level must have an area.
    pub(super) fn add_floor(&self, level: &Known, map: &mut NavMap) -> Result<(), MapError> {
        let floor = level.pose.0;
        map.grid_mut().set_shape(self.shape)?;
        writer::add_floors(map.grid_mut(), floor + 1)?;
        map.set_placement(floor, self.placements[&floor]);
        if level.entity != self.map {
            map.changes.note_streamed(floor);
        }
        Ok(())
    }

    fn locate(&self, level: &Known, cells: &LevelCells) -> Result<Location, String> {
        if cells.shape != self.shape {
            return Err("its orientation differs from the other levels. Give all levels the same orientation".to_owned());
        }
        let (floor, pose) = level.pose;
        if floor >= MAX_FLOORS {
            return Err(format!(
                "its floor is {floor}, but a map has at most {MAX_FLOORS} floors. Use a lower floor number"
            ));
        }
        let placement = self.placements[&floor];
        Ok(Location::of(pose * cells.placement, placement, self.shape)?)
    }
}

/// The placement of a floor that has levels with these placements.
///
/// Its cells are counted from the map entity's origin, so it is the same whichever levels are loaded.
fn floor_placement(levels: &[Affine2], before: Option<Affine2>, shape: GridShape) -> Affine2 {
    let fits = |floor: &Affine2| {
        let mut found = levels
            .iter()
            .filter_map(|&level| Location::of(level, *floor, shape).ok());
        found.any(Location::is_exact)
    };
    before.filter(fits).unwrap_or_else(|| {
        let first = levels[0];
        let period = if is_offset_hex(shape) { 2.0 } else { 1.0 };
        // Anchors put centres at multiples of a quarter of a cell. The 0.2 keeps those values away from the rounding
        // boundary.
        let cells = ((first.matrix2.inverse() * first.translation + 0.2) / period).floor() * period;
        first * Affine2::from_translation(-cells)
    })
}
