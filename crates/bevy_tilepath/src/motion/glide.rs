//! The lean pass over all characters. It moves those that nothing has disturbed and whose stride holds no
//! surprise, exactly as `step` would, and lists the others.

use std::hint::black_box;
use std::ops::Range;

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use tilepath::NavPos;

use super::body::{Body, Mode};
use super::rail::Rail;
use crate::character::Via;
use crate::columns::{Column, for_changed};
use crate::map::{Atlas, Drift, LastSeen};
use crate::{
    CurrentTile, MovingBehaviour, NavFloor, NavMap, OnMap, Path, Pathfinder, PathfindingPaused,
    VelocityOnly,
};

/// The rows that are finished before the next are begun, while they are still in the cache.
const BATCH: usize = 512;

#[derive(Default)]
pub(super) struct Glide {
    /// The characters that are left for `step`.
    pub(super) unsettled: Vec<Entity>,
    /// The rows of this batch that are not cruising: those that may pass a centre, and the others.
    passing: Shortlist,
    adjusting: Shortlist,
    maps: LastSeen,
    seconds: f32,
}

/// Rows of one batch.
struct Shortlist {
    rows: [usize; BATCH],
    len: usize,
}

impl Default for Shortlist {
    fn default() -> Self {
        Self {
            rows: [0; BATCH],
            len: 0,
        }
    }
}

impl Shortlist {
    /// With no branch, as none could be predicted.
    #[inline]
    fn push_if(&mut self, row: usize, wanted: bool) {
        self.rows[self.len % BATCH] = row;
        self.len += usize::from(wanted);
    }

    fn take(&mut self) -> &[usize] {
        &self.rows[..std::mem::take(&mut self.len)]
    }
}

#[derive(QueryData)]
#[query_data(mutable, contiguous(mutable))]
pub(super) struct Character {
    entity: Entity,
    body: &'static mut Body,
    transform: &'static mut Transform,
    moving: &'static mut MovingBehaviour,
    tile: &'static mut CurrentTile,
    path: Option<&'static mut Path>,
    floor: Ref<'static, NavFloor>,
    pathfinder: Ref<'static, Pathfinder>,
    on_map: Option<Ref<'static, OnMap>>,
    paused: Has<PathfindingPaused>,
    velocity_only: Has<VelocityOnly>,
    is_child: Has<ChildOf>,
}

/// The characters of one table.
struct Rows<'a> {
    entities: &'a [Entity],
    bodies: &'a mut [Body],
    transforms: Column<'a, Transform>,
    movings: Column<'a, MovingBehaviour>,
    tiles: Column<'a, CurrentTile>,
    paths: Option<Column<'a, Path>>,
    pathfinders: &'a [Pathfinder],
    on_maps: Option<&'a [OnMap]>,
    atlas: &'a Atlas<'a>,
    paused: bool,
    is_child: bool,
    seconds: f32,
}

impl Glide {
    pub(super) fn run(
        &mut self,
        mut characters: Query<Character>,
        atlas: &mut Atlas,
        seconds: f32,
    ) {
        let same_length = std::mem::replace(&mut self.seconds, seconds) == seconds;
        let is_regular = atlas.since(&mut self.maps) && same_length;
        if seconds <= 0.0 {
            return;
        }
        // There are no whole columns in a game that disables entities by a sparse component.
        if let (true, Ok(tables)) = (is_regular, characters.contiguous_iter_mut()) {
            return tables.for_each(|table| self.table(table, atlas));
        }
        for mut character in &mut characters {
            character.body.unsettle();
            self.unsettled.push(character.entity);
        }
    }

    fn table(&mut self, mut table: CharacterContiguousItem, atlas: &Atlas) {
        let bodies = table.body.bypass_change_detection();
        let (movings, paths) = (Column::new(table.moving), table.path.map(Column::new));
        if table.velocity_only {
            // The game moves them, so no rail lasts.
            let rolls = |body: &&mut Body| matches!(body.mode, Mode::Rolling(_));
            bodies.iter_mut().filter(rolls).for_each(Body::unsettle);
        }
        let mut unsettle = |row: usize| bodies[row].unsettle();
        movings.for_changed(&mut unsettle);
        paths
            .iter()
            .for_each(|paths| paths.for_changed(&mut unsettle));
        for_changed(&table.floor, &mut unsettle);
        for_changed(&table.pathfinder, &mut unsettle);
        table
            .on_map
            .iter()
            .for_each(|on_map| for_changed(on_map, &mut unsettle));
        let mut rows = Rows {
            entities: table.entity,
            bodies,
            transforms: Column::new(table.transform),
            movings,
            tiles: Column::new(table.tile),
            paths,
            pathfinders: &table.pathfinder,
            on_maps: table.on_map.as_deref(),
            atlas,
            paused: table.paused,
            is_child: table.is_child,
            seconds: self.seconds,
        };
        let count = table.entity.len();
        for start in (0..count).step_by(BATCH) {
            let batch = start..count.min(start + BATCH);
            if atlas.has_drift() {
                batch.clone().for_each(|row| rows.take_in_drift(row));
            }
            rows.cruise(batch, self);
            let passing = self.passing.take();
            rows.fetch_paths(passing);
            for &row in passing.iter().chain(self.adjusting.take()) {
                match rows.adjust(row).or_else(|| rows.pass_centre(row)) {
                    Some(is_steady) => rows.commit(row, is_steady),
                    None => self.unsettled.push(table.entity[row]),
                }
            }
        }
    }
}

impl<'a> Rows<'a> {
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

    /// Moves those that are at full speed in the clear, and sorts the others.
    fn cruise(&mut self, batch: Range<usize>, glide: &mut Glide) {
        let (paused, is_child) = (self.paused, self.is_child);
        let (transforms, now) = self.transforms.rows(batch.clone());
        let bodies = batch.clone().zip(&mut self.bodies[batch]);
        for ((row, body), (transform, changed)) in bodies.zip(transforms) {
            if body.placed != transform.translation.xy()
                || body.paused != paused
                || !is_child && body.parent.is_some()
            {
                body.unsettle();
            }
            if let Mode::Rolling(rail) = &mut body.mode {
                let (cruises, may_pass) = (rail.left > rail.calm, rail.left <= rail.pace.top);
                glide.passing.push_if(row, may_pass);
                glide.adjusting.push_if(row, !cruises & !may_pass);
                rail.left -= rail.stride * f32::from(cruises);
                let position = rail.position();
                body.place(position, transform);
                *changed = now;
            } else if !matches!(body.mode, Mode::Resting) {
                glide.unsettled.push(self.entities[row]);
            }
        }
    }

    /// Writes out a character's place on its rail.
    #[inline(always)]
    fn commit(&mut self, row: usize, is_steady: bool) {
        let body = &mut self.bodies[row];
        let Mode::Rolling(rail) = &mut body.mode else {
            return;
        };
        rail.find_calm();
        if !is_steady {
            let velocity = rail.velocity(self.seconds);
            (self.movings.write(row).velocity, body.driven) = (velocity, Some(velocity));
        }
        let position = rail.position();
        body.place(position, self.transforms.write(row));
    }

    /// Paths lie all over the heap. Read in one short loop, their cache misses overlap.
    fn fetch_paths(&self, rows: &[usize]) {
        let Some(paths) = &self.paths else {
            return;
        };
        let sample = |&row: &usize| {
            let path = paths.read(row);
            path.tiles.get(path.next + 2).map_or(0, |tile| tile.x)
        };
        black_box(rows.iter().map(sample).fold(0, i32::wrapping_add));
    }

    /// Takes a stride that stays on its leg. If it can, it says whether the velocity is as it was, as does `pass_centre`.
    #[inline]
    fn adjust(&mut self, row: usize) -> Option<bool> {
        let map = self.map(row)?;
        let Mode::Rolling(rail) = &mut self.bodies[row].mode else {
            return None;
        };
        let stride = rail.next_stride();
        if rail.left - stride <= rail.early {
            return None;
        }
        let is_steady = rail.stride == stride;
        (rail.left, rail.stride) = (rail.left - stride, stride);
        if rail.left > rail.border {
            return Some(is_steady);
        }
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
        Some(is_steady)
    }

    /// Goes on to the first half of a plain step.
    #[inline]
    fn pass_centre(&mut self, row: usize) -> Option<bool> {
        let map = self.map(row)?;
        let (Mode::Rolling(rail), Some(paths)) = (&mut self.bodies[row].mode, &mut self.paths)
        else {
            return None;
        };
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
        let is_steady = (rail.stride, rail.direction) == (stride, next.direction);
        (*rail, paths.write(row).next) = (next, index);
        Some(is_steady)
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
