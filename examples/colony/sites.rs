//! Which blueprint to build next, where to stand, and when to wait, so that nobody is walled in.
//!
//! "Outside" means the cells that have a route to the quarry.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::TILE;

use super::building::{Blueprint, WALL};
use super::raiders::Raider;
use super::{YARD, place};

/// Every cell that would be outside if these walls were built, with the weight of its route from the quarry.
fn outside(grid: &NavGrid, walls: impl IntoIterator<Item = NavPos>) -> MovementRange {
    let options = SearchOptions::optimal().with_blocked_cells(walls);
    let mut range = MovementRange::new(YARD, f64::MAX, &options);
    range.advance(grid, u32::MAX);
    range
}

/// Colonists, sheep and the guard. Raiders are left out, because they can break walls.
type IsResident = (With<Occupant>, Without<Raider>);

#[derive(SystemParam)]
pub struct Sites<'w, 's> {
    commands: Commands<'w, 's>,
    pub blueprints: Query<'w, 's, (Entity, &'static Blueprint)>,
    residents: Query<'w, 's, (Entity, &'static CurrentTile, &'static Transform), IsResident>,
}

impl Sites<'_, '_> {
    fn cells(&self) -> impl Iterator<Item = NavPos> {
        self.blueprints.iter().map(|(_, plan)| plan.tile)
    }

    /// The free blueprint that is farthest from the quarry. This order builds a solid block from the inside out.
    pub fn choose(&self, grid: &NavGrid, taken: &[NavPos]) -> Option<NavPos> {
        let mut free = self.cells().filter(|site| !taken.contains(site)).peekable();
        free.peek()?;
        let now = outside(grid, []);
        let reachable = free.filter_map(|site| Some((site, now.weight_to(site)?)));
        Some(reachable.max_by(|a, b| a.1.total_cmp(&b.1))?.0)
    }

    /// The order for a builder: stand next to the site, on a cell that is still outside when every wall is built.
    /// The middle of a solid block has no such cell, so there the builder stands on the side of the quarry.
    pub fn approach(&self, grid: &NavGrid, site: NavPos) -> TargetPos {
        let walls = self
            .blueprints
            .iter()
            .filter(|(_, plan)| plan.symbol == WALL);
        let finished = outside(grid, walls.map(|(_, plan)| plan.tile));
        let options = SearchOptions::optimal();
        let around = || grid.neighbors(site, &options);
        let is_outside = |cell: &NavPos| finished.weight_to(*cell).is_some();
        if around().any(|cell| is_outside(&cell)) {
            return TargetPos::cells(around().filter(is_outside));
        }
        let now = outside(grid, []);
        TargetPos::cells(around().filter(|&cell| now.weight_to(cell) < now.weight_to(site)))
    }

    /// Returns whether a wall here would shut in no blueprint and no character.
    /// If only characters are in the way, it orders them out. Colonists that have a job leave without an order.
    pub fn clear(&mut self, grid: &NavGrid, site: NavPos, workers: &[Entity]) -> bool {
        let (now, after) = (outside(grid, []), outside(grid, [site]));
        let is_shut_in = |cell| now.weight_to(cell).is_some() && after.weight_to(cell).is_none();
        if self.cells().any(|cell| cell != site && is_shut_in(cell)) {
            return false;
        }
        let mut is_clear = true;
        for (resident, tile, transform) in &self.residents {
            let is_inside = tile.get().is_some_and(is_shut_in);
            if is_inside && !workers.contains(&resident) {
                let cells = after.cells().map(|(cell, _)| cell);
                let away =
                    cells.filter(|cell| cell.x.abs_diff(site.x) + cell.y.abs_diff(site.y) > 3);
                self.commands
                    .entity(resident)
                    .insert(TargetPos::cells(away));
                debug!("the wall at {site} waits for a character to leave");
            }
            // A character that is stepping on to the site is still on its previous cell.
            let offset = (transform.translation - place(site).translation).xy();
            is_clear &= !is_inside && offset.length() > 0.9 * TILE.x;
        }
        is_clear
    }
}

/// Checks the rules above after each edit of the map.
pub fn warn_if_walled_in(
    map: Single<&NavMap, Changed<NavMap>>,
    residents: Query<&CurrentTile, IsResident>,
) {
    for cell in residents.iter().filter_map(CurrentTile::get) {
        if !map.grid().reachable(YARD, cell, &SearchOptions::optimal()) {
            warn!("a character is walled in at {cell}");
        }
    }
}
