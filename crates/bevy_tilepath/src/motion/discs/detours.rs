//! Finds a stalled disc a way round those that will not make way, or else blocks it until something changes.
//!
//! One search runs at a time, in slices of the budget that crowds get. The disc that has waited longest goes first.

use std::cmp::Reverse;

use bevy::prelude::*;
use tilepath::{Disc, DiscMode, NavPos, Search};

use super::floors::{Floor, Floors, is_obstruction};
use super::{Discs, WalkerItem};
use crate::components::{Blocked, Detour, HoldUp, Via};
use crate::map::{FloorView, local_options};
use crate::motion::character::MotionContext;

/// In the unit of [`Disc::stalled`]: how often it looks for a way round, and when it stops pushing one that cannot move.
const LOOK_AFTER: f32 = 4.0;
const GIVE_UP: f32 = 16.0;
/// The tiles of its route that a way round replaces at least, and the steps of its search at most.
const REPLACED_TILES: usize = 24;
const MAX_STEPS: u32 = 16_384;
/// Discs count within this many tiles.
const REACH: f32 = 64.0;
const RETRY_SECONDS: f32 = 1.0;
/// Passing over this many discs takes as long as one step of a search.
const DISCS_PER_STEP: usize = 32;

/// Gives the discs that are held up their turns to look for a way round, as far as the budget goes.
pub(super) fn update(
    held_up: &[Entity],
    discs: &mut Discs,
    floors: &Floors,
    context: &mut MotionContext,
) {
    let turn = |&entity: &Entity| Some((Reverse(wait(entity, discs, floors, context)?), entity));
    let mut queue: Vec<_> = held_up.iter().filter_map(turn).collect();
    queue.sort_by_key(|&(turn, _)| turn);
    let mut left = context.usage.for_crowds();
    for (Reverse((is_searching, _)), entity) in queue {
        if left == 0 {
            break;
        }
        let fixed = fixed_obstacle(entity, discs, floors);
        let Ok(mut walker) = discs.get_mut(entity) else {
            continue;
        };
        let mut used = if is_searching {
            0
        } else {
            walker.begin_detour(fixed, floors, context)
        };
        used += walker.advance_detour(left.saturating_sub(used), floors, context);
        walker
            .own
            .hold_up
            .take_if(|own| own.detour.is_none() && own.blocked.is_none());
        context.usage.charge(used);
        left = left.saturating_sub(used.max(1));
    }
}

/// Counts a tick of a disc's wait. If it wants a turn, this returns whether its search has begun, and its ticks in the queue.
fn wait(
    entity: Entity,
    discs: &mut Discs,
    floors: &Floors,
    context: &mut MotionContext,
) -> Option<(bool, u32)> {
    let blocker = discs
        .get(entity)
        .ok()?
        .own
        .blocked()
        .and_then(|blocked| discs.get(blocked.by).ok());
    let blocker = blocker.map(|blocker| blocker.own.disc);
    let mut walker = discs.get_mut(entity).ok()?;
    let obstructions = walker.obstructions(floors, context);
    let hold_up = walker.own.hold_up.as_mut()?;
    if let Some(blocked) = &mut hold_up.blocked {
        blocked.retry_in -= context.seconds;
        blocked.is_by_disc |= blocker.is_some();
        let has_left =
            |now: Disc| blocked.position.distance(now.position.into()) > now.radius / 2.0;
        // A blocker that is no disc is an occupant, whose going shows among the obstructions.
        if blocker.map_or(blocked.is_by_disc, has_left) {
            walker.unblock(context);
            return None;
        } else if blocked.retry_in > 0.0
            || blocked.obstructions == obstructions && hold_up.detour.is_none()
        {
            return None;
        }
    }
    hold_up.queued += 1;
    Some((hold_up.detour.is_some(), hold_up.queued))
}

/// The index of the resting disc that a disc touches, if that is not worth pushing on.
fn fixed_obstacle(entity: Entity, discs: &mut Discs, floors: &Floors) -> Option<usize> {
    let own = discs.get(entity).ok()?.own;
    let (floor, index) = (
        &floors[own.slot.0],
        own.disc.obstacle().filter(|_| own.blocked().is_none())? as usize,
    );
    let other = floor
        .discs
        .get(index)
        .filter(|other| other.mode == DiscMode::Resting)?;
    let is_blocked = discs
        .get(floor.entities[index])
        .is_ok_and(|other| other.own.blocked().is_some());
    let is_fixed = own.headway.since > GIVE_UP && is_blocked || !other.yields_to(&own.disc);
    (is_fixed
        || discs
            .get_mut(entity)
            .ok()?
            .has_pushed_in_vain(floor.entities[index], other))
    .then_some(index)
}

impl WalkerItem<'_, '_> {
    /// Counts a tick without headway, and says whether it has had enough of those, against one that stands.
    #[inline]
    pub(super) fn needs_detour(&mut self, floor: &Floor) -> bool {
        let own = &mut *self.own;
        let (disc, headway) = (&own.disc, &mut own.headway);
        headway.since += super::pace(disc);
        let is_due = disc
            .obstacle()
            .is_some_and(|index| floor.discs[index as usize].mode == DiscMode::Resting)
            && own.purpose.is_walking()
            && headway.since > headway.looked + LOOK_AFTER;
        if is_due {
            headway.looked = headway.since;
        }
        is_due
    }

    /// Whether it has pushed a resting disc for long, and got it nowhere.
    fn has_pushed_in_vain(&mut self, other: Entity, disc: &Disc) -> bool {
        let (headway, position) = (&mut self.own.headway, Vec2::from(disc.position));
        let is_same = |&(by, from, _): &(Entity, Vec2, f32)| {
            by == other && from.distance(position) < disc.radius
        };
        let (.., began) = *headway
            .pushing
            .insert(
                headway
                    .pushing
                    .filter(is_same)
                    .unwrap_or((other, position, headway.since)),
            );
        headway.since - began > GIVE_UP
    }

    fn block(
        &mut self,
        (by, position): (Entity, Vec2),
        floors: &Floors,
        context: &mut MotionContext,
    ) {
        let blocked = Some(Blocked {
            by,
            is_by_disc: false,
            position,
            end: self
                .character
                .path
                .as_ref()
                .and_then(|path| path.corridor.tiles().last().copied()),
            obstructions: self.obstructions(floors, context),
            retry_in: RETRY_SECONDS,
        });
        self.own.hold_up = Some(Box::new(HoldUp {
            blocked,
            ..default()
        }));
        self.character.body.invalidate();
        self.note_delay(context);
    }

    fn unblock(&mut self, context: &mut MotionContext) {
        (self.own.hold_up, self.own.headway) = (None, default());
        self.character.body.invalidate();
        self.note_delay(context);
    }

    /// What a way round depends on: the discs that stand on its floor, and the last opening of the map.
    fn obstructions(&self, floors: &Floors, context: &MotionContext) -> u64 {
        let opened =
            (context.maps.find(self.character.on_map)).map(|found| found.map.changes.opened);
        floors[self.own.slot.0]
            .obstructions
            .wrapping_add(opened.unwrap_or_default().count())
    }

    /// Starts a search if `fixed` is in the way or discs that stand cover the route. Returns the steps that looking was worth.
    fn begin_detour(
        &mut self,
        fixed: Option<usize>,
        floors: &Floors,
        context: &mut MotionContext,
    ) -> u32 {
        let (own, floor, start) = (
            &*self.own,
            &floors[self.own.slot.0],
            self.character.start(context),
        );
        let (Some(path), Some(view)) = (self.character.path.as_deref(), start.view()) else {
            return 0;
        };
        let covered = covered_tiles(floor, own.slot.1 as usize, fixed, view);
        let cover = |tile: &NavPos| {
            covered
                .binary_search_by_key(tile, |&(tile, _)| tile)
                .ok()
                .map(|at| covered[at].1)
        };
        let (corridor, cursor) = (&path.corridor, path.corridor.cursor());
        let on_foot =
            (cursor..corridor.leg().len()).take_while(|&index| corridor.via(index) != Via::Link);
        let ahead = &corridor.remaining()[..on_foot.take(4 * REPLACED_TILES).count()];
        // The disc aims some way ahead, so the tiles just before that may be the covered ones.
        let near =
            &corridor.tiles()[cursor.saturating_sub(4)..cursor + ahead.len().min(REPLACED_TILES)];
        let blocker = fixed.or_else(|| near.iter().find_map(cover));
        let blocker = blocker.map(|index| {
            (
                floor.entities[index],
                Vec2::from(floor.discs[index].position),
            )
        });
        let is_free = |tile: &&NavPos| cover(tile).is_none();
        let end = ahead
            .iter()
            .skip(REPLACED_TILES)
            .find(is_free)
            .or(ahead.iter().rfind(is_free));
        // A disc that is pressed between two may stand in a tile that they cover, and must not set off from that to their far side.
        let gap = |&tile: &NavPos| {
            view.transform
                .centre(tile)
                .distance(start.position)
                .to_bits()
        };
        let around = view
            .grid
            .neighbors(start.tile, view.options)
            .chain([start.tile]);
        match (
            blocker,
            around
                .filter(|tile| is_free(&tile))
                .min_by_key(gap)
                .zip(end.copied()),
        ) {
            (Some(blocker), Some((from, end))) => {
                let cells = covered
                    .iter()
                    .map(|&(tile, _)| tile)
                    .chain(view.options.blocked_cells().iter().copied());
                let options = local_options(view.options)
                    .with_blocked_cells(cells)
                    .with_max_steps(MAX_STEPS);
                let search = Search::new(from, end, &options);
                self.own.hold_up.get_or_insert_default().detour = Some(Detour {
                    search,
                    end,
                    blocker,
                });
            }
            (Some(blocker), None) => self.block(blocker, floors, context),
            (None, _) if own.blocked().is_some() => self.unblock(context),
            (None, _) => {}
        }
        (floor.discs.len() / DISCS_PER_STEP + covered.len()) as u32
    }

    /// Gives the disc's search some steps, and returns how many it has used.
    fn advance_detour(&mut self, steps: u32, floors: &Floors, context: &mut MotionContext) -> u32 {
        let detour = self.own.hold_up.as_mut().and_then(|own| own.detour.take());
        let place = |end| {
            self.character
                .path
                .as_ref()?
                .remaining()
                .iter()
                .position(|&tile| tile == end)
        };
        let Some((ahead, mut detour, found)) = detour.and_then(|own| {
            Some((
                place(own.end)?,
                own,
                *context.maps.find(self.character.on_map)?,
            ))
        }) else {
            return 0;
        };
        let before = detour.search.steps();
        let way = detour.search.advance(found.map.grid(), steps).cloned();
        let used = detour.search.steps() - before;
        match (
            way.as_ref().map(|way| {
                way.tiles()
                    .split_last()
                    .filter(|_| way.found() && way.link_steps().is_empty())
            }),
            &mut self.character.path,
        ) {
            (None, _) => self.own.hold_up.get_or_insert_default().detour = Some(detour),
            (Some(Some((&end, way))), Some(path)) => {
                let at = path.corridor.cursor() + ahead;
                path.corridor.splice(way, at);
                self.own.detour_end = Some(end);
                self.unblock(context);
            }
            _ => self.block(detour.blocker, floors, context),
        }
        used
    }
}

/// The tiles on which a disc would touch one that will not make way for it, in order, each with that one's index.
fn covered_tiles(
    floor: &Floor,
    own: usize,
    fixed: Option<usize>,
    view: &FloorView,
) -> Vec<(NavPos, usize)> {
    let (disc, transform) = (&floor.discs[own], &view.transform);
    // It may be at rest itself, and is asking as one that walks.
    let mut walker: Disc = *disc;
    walker.mode = DiscMode::Walking;
    let (position, reach) = (Vec2::from(disc.position), REACH * transform.shortest_step());
    let mut covered = Vec::new();
    for (index, other) in floor.discs.iter().enumerate() {
        let centre = Vec2::from(other.position);
        let is_in_the_way = is_obstruction(other)
            && index != own
            && other.layers & disc.layers != 0
            && !other.yields_to(&walker);
        if (is_in_the_way || fixed == Some(index)) && centre.distance(position) < reach {
            let tiles = transform.tiles_within(centre, disc.radius + other.radius);
            covered.extend(tiles.map(|tile| (tile, index)));
        }
    }
    covered.sort_unstable();
    covered
}
