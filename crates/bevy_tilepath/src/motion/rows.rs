//! One tick of the undisturbed characters of one table. It moves those whose stride holds no surprise,
//! exactly as `step` would, and lists the others.
//!
//! Which of them turn, brake or cross a border cannot be predicted. So each stage is a short loop over rows
//! that are alike, and lists with no branch those that need a later one.

use std::hint::black_box;
use std::ops::Range;

use bevy::prelude::*;
use prefetch_index::prefetch_index;
use tilepath::NavPos;

use super::body::{Body, Mode};
use super::rail::Rail;
use crate::character::Via;
use crate::columns::{BATCH, Column, Shortlist};
use crate::map::{Atlas, Drift};
use crate::{CurrentTile, MovingBehaviour, NavMap, OnMap, Path, Pathfinder};

pub(super) struct Rows<'a> {
    pub(super) entities: &'a [Entity],
    pub(super) bodies: &'a mut [Body],
    pub(super) transforms: Column<'a, Transform>,
    pub(super) movings: Column<'a, MovingBehaviour>,
    pub(super) tiles: Column<'a, CurrentTile>,
    pub(super) paths: Option<Column<'a, Path>>,
    pub(super) pathfinders: &'a [Pathfinder],
    pub(super) on_maps: Option<&'a [OnMap]>,
    pub(super) atlas: &'a Atlas<'a>,
    pub(super) paused: bool,
    pub(super) is_child: bool,
    pub(super) seconds: f32,
}

/// The rows of a batch that have work left.
#[derive(Default)]
struct Agenda {
    /// They are neither cruising nor at rest.
    busy: Shortlist,
    /// Their stride takes them on to another leg.
    passing: Shortlist,
    /// Their stride stays on its leg, and may differ from the last.
    pacing: Shortlist,
    /// They may have entered another tile.
    crossing: Shortlist,
    /// Their velocity has changed.
    veering: Shortlist,
}

impl<'a> Rows<'a> {
    /// Moves all that it can, and adds the others to `unsettled`.
    pub(super) fn advance(&mut self, unsettled: &mut Vec<Entity>) {
        let (count, mut agenda) = (self.entities.len(), Agenda::default());
        for start in (0..count).step_by(BATCH) {
            let batch = start..count.min(start + BATCH);
            if self.atlas.has_drift() {
                batch.clone().for_each(|row| self.take_in_drift(row));
            }
            self.cruise(batch, &mut agenda);
            self.work_off(&mut agenda, unsettled);
        }
    }

    fn work_off(&mut self, agenda: &mut Agenda, unsettled: &mut Vec<Entity>) {
        for row in agenda.busy.take() {
            let Some(rail) = self.bodies[row].rail() else {
                unsettled.push(self.entities[row]);
                continue;
            };
            let stays = rail.left - rail.next_stride() > rail.early;
            agenda.passing.push_if(row, !stays);
            agenda.pacing.push_if(row, stays);
        }
        agenda.passing.iter().for_each(|row| self.fetch_path(row));
        for row in agenda.pacing.take() {
            if let Some((veers, crosses)) = self.pace(row) {
                agenda.veering.push_if(row, veers);
                agenda.crossing.push_if(row, crosses);
            }
        }
        for row in agenda.crossing.take() {
            self.cross_border(row);
        }
        for row in agenda.passing.take() {
            match self.pass_centre(row) {
                Some(veers) => agenda.veering.push_if(row, veers),
                None => unsettled.push(self.entities[row]),
            }
        }
        for row in agenda.veering.take() {
            self.show_velocity(row);
        }
    }

    fn map(&self, row: usize) -> Option<&'a NavMap> {
        let sheet = self.atlas.find(self.on_maps.map(|on_maps| &on_maps[row]));
        sheet.map(|sheet| sheet.map)
    }

    fn take_in_drift(&mut self, row: usize) {
        let Some(sheet) = self.atlas.find(self.on_maps.map(|on_maps| &on_maps[row])) else {
            return;
        };
        let body = &mut self.bodies[row];
        let is_disturbed = match (sheet.drift, &body.mode) {
            (Drift::Edited(since), Mode::Rolling(rail)) => {
                !rail.is_local || sheet.map.changes.touched(rail.tile, since)
            }
            (drift, _) => drift == Drift::Wholly,
        };
        if is_disturbed {
            body.unsettle();
        }
    }

    /// Moves those that are at full speed in the clear. Inlined, its loop would run out of registers.
    #[inline(never)]
    fn cruise(&mut self, batch: Range<usize>, agenda: &mut Agenda) {
        let (paused, is_child) = (self.paused, self.is_child);
        let (transforms, now) = self.transforms.rows(batch.clone());
        let bodies = batch.clone().zip(&mut self.bodies[batch]);
        let rows = bodies
            .zip(transforms)
            .map(|((row, body), (transform, changed))| {
                if body.placed != transform.translation.xy()
                    || body.paused != paused
                    || !is_child && body.parent.is_some()
                {
                    body.unsettle();
                    return (row, [true, false]);
                }
                let Mode::Rolling(rail) = &mut body.mode else {
                    return (row, [!matches!(body.mode, Mode::Resting), false]);
                };
                let cruises = rail.left > rail.calm;
                rail.left -= rail.stride * f32::from(cruises);
                let (position, crosses) = (rail.position(), rail.left <= rail.border);
                body.place(position, transform);
                *changed = now;
                (row, [!cruises, cruises & crosses])
            });
        Shortlist::fill([&mut agenda.busy, &mut agenda.crossing], rows);
    }

    /// Takes a stride along its leg, and says whether it veers and whether it may cross a border.
    #[inline]
    fn pace(&mut self, row: usize) -> Option<(bool, bool)> {
        let body = &mut self.bodies[row];
        let rail = body.rail()?;
        let stride = rail.next_stride();
        let veers = std::mem::replace(&mut rail.stride, stride) != stride;
        rail.left -= stride;
        let crosses = rail.left <= rail.border;
        body.roll_on(self.transforms.write(row));
        Some((veers, crosses))
    }

    /// Paths lie all over the heap. Asked for in one short loop, their cache misses overlap.
    #[inline]
    fn fetch_path(&self, row: usize) {
        if let Some(path) = self.paths.as_ref().map(|paths| paths.read(row)) {
            prefetch_index(&path.tiles, path.next + 1);
            prefetch_index(&path.tiles, path.next + 3);
            black_box((path.vias.len(), path.stale));
        }
    }

    #[inline]
    fn cross_border(&mut self, row: usize) -> Option<()> {
        let map = self.map(row)?;
        let rail = self.bodies[row].rail()?;
        let here = match (rail.is_past_border(), rail.is_local) {
            (true, _) => rail.tile,
            (_, true) => map.frame(rail.tile.floor).tile(rail.position()),
            _ => map
                .ground(rail.tile.floor, &self.pathfinders[row].options)
                .frame
                .tile(rail.position()),
        };
        if here == rail.tile {
            (rail.border, self.tiles.write(row).0) = (0.0, Some(here));
        } else if self.tiles.read(row).0 != Some(here) {
            self.tiles.write(row).0 = Some(here).filter(|&here| map.grid().contains(here));
        }
        Some(())
    }

    /// Goes on to the first half of a plain step. If it can, it says whether the velocity has changed.
    #[inline]
    fn pass_centre(&mut self, row: usize) -> Option<bool> {
        let map = self.map(row)?;
        let (body, paths) = (&mut self.bodies[row], self.paths.as_mut()?);
        let rail = body.rail()?;
        let (path, stride) = (paths.read(row), rail.next_stride());
        let index = path.next + 1;
        let &tile = path
            .tiles
            .get(index)
            .filter(|_| path.via(index) == Via::Step)?;
        let is_plain = stride >= rail.left && rail.border == 0.0 && rail.is_local;
        if !is_plain
            || !is_verified(path, tile, map) && !can_step(rail, tile, &self.pathfinders[row], map)
        {
            return None;
        }
        // `early` is the character's own distance wherever a step follows.
        let start = (rail.end, rail.direction);
        let mut next = Rail::new(
            path,
            index,
            &map.frame(tile.floor),
            start,
            rail.pace,
            rail.early,
        );
        next.note_start(0.0);
        (next.left, next.stride) = (next.left - (stride - rail.left), stride);
        if next.left <= next.border || stride > rail.pace.turning(rail.direction, next.direction) {
            return None;
        }
        let veers = (rail.stride != stride) | rail.direction.cmpne(next.direction).any();
        (*rail, paths.write(row).next) = (next, index);
        body.roll_on(self.transforms.write(row));
        Some(veers)
    }

    #[inline]
    fn show_velocity(&mut self, row: usize) {
        let body = &mut self.bodies[row];
        if let Some(velocity) = body.rail().map(|rail| rail.velocity(self.seconds)) {
            (self.movings.write(row).velocity, body.driven) = (velocity, Some(velocity));
        }
    }
}

/// Whether a step of a path is known to be legal, which saves asking the map.
fn is_verified(path: &Path, to: NavPos, map: &NavMap) -> bool {
    !path.stale && path.has_route() && !map.changes.touched(to, path.verified)
}

fn can_step(rail: &Rail, to: NavPos, pathfinder: &Pathfinder, map: &NavMap) -> bool {
    map.grid()
        .step_weight(rail.tile, to, &pathfinder.options)
        .is_some()
}
