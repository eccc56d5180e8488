//! Finds a disc a detour round the bodies that stand in its way, or else blocks the disc until something changes.
//!
//! A search ends in the tick in which it begins, because a search in progress cannot be saved. The disc that has waited
//! longest goes first, for as long as the budget of the crowds lasts.

use std::cmp::Reverse;

use bevy::prelude::*;
use tilepath::{Disc, DiscMode, NavPos, Route};

use super::floors::{Floor, Floors};
use super::ladder::GIVE_UP;
use super::turns::Request;
use super::{Discs, WalkerItem};
use crate::components::{Blocked, HoldUp, Obstacles, Via, footprint};
use crate::map::{FloorView, local_options};
use crate::motion::character::{MotionContext, Start};

/// Only bodies within this many tiles are considered. A detour replaces at most this many cells of the route, and its
/// search takes at most `4 * REACH²` search steps.
const REACH: usize = 64;
/// The least time between two searches of a disc that is blocked.
pub(super) const RETRY_SECONDS: f32 = 0.5;
/// How many times a blocked disc may set out again and fail. After that it takes only a route with no body on it, and
/// at most this many more times.
const MOST_TRIES: u8 = 4;

/// The cells that bodies cover, in order, each with the body's index.
struct Cover(Vec<(NavPos, usize)>);

impl Cover {
    /// The cells that a disc must keep its footprint off, so that it touches no body for which `counts` is true.
    fn new(floor: &Floor, own: usize, view: &FloorView, counts: impl Fn(&Disc) -> bool) -> Self {
        let (disc, transform) = (&floor.discs[own], floor.transform.unwrap_or(view.transform));
        let overhang = disc.radius - footprint(view.options) as f32 * transform.half_tile();
        let (position, reach) = (
            Vec2::from(disc.position),
            REACH as f32 * transform.shortest_step(),
        );
        let mut cells = Vec::new();
        for (index, other) in floor.discs.iter().enumerate() {
            let centre = Vec2::from(other.position);
            if counts(other)
                && index != own
                && other.layers & disc.layers != 0
                && centre.distance(position) < reach
            {
                cells.extend(
                    transform
                        .tiles_under(centre, other.radius + overhang)
                        .map(|cell| (cell, index)),
                );
            }
        }
        cells.sort_unstable();
        Self(cells)
    }

    /// A body that is in the way of a footprint on a tile.
    fn on(&self, view: &FloorView, tile: NavPos) -> Option<usize> {
        let find = |cell| self.0.binary_search_by_key(&cell, |&(cell, _)| cell).ok();
        view.footprint(tile).find_map(find).map(|at| self.0[at].1)
    }
}

/// Lets each held-up disc search for a detour in turn, until the budget runs out.
pub(super) fn update(
    held_up: &[Entity],
    discs: &mut Discs,
    floors: &Floors,
    context: &mut MotionContext,
    requests: &mut Vec<Request>,
) {
    let turn = |&entity: &Entity| {
        Some((
            Reverse(discs.get_mut(entity).ok()?.wait(floors, context)?),
            entity,
        ))
    };
    let mut queue: Vec<_> = held_up.iter().filter_map(turn).collect();
    queue.sort_by_key(|&(turn, _)| turn);
    let mut left = context.usage.for_crowds();
    for (_, entity) in queue {
        let Some(mut walker) = discs.get_mut(entity).ok().filter(|_| left > 0) else {
            continue;
        };
        let used = walker.seek_detour(floors, context, requests);
        walker.own.hold_up.take_if(|own| own.blocked.is_none());
        context.usage.charge_motion(used);
        left = left.saturating_sub(used.max(1));
    }
}

impl WalkerItem<'_, '_> {
    /// Counts one tick of a disc's wait. If the disc needs a search, returns how many ticks it has been queued.
    fn wait(&mut self, floors: &Floors, context: &MotionContext) -> Option<u32> {
        let obstructions = self.obstructions(floors, context);
        let hold_up = self.own.hold_up.as_mut()?;
        if let Some(blocked) = &mut hold_up.blocked {
            blocked.retry_in -= context.seconds;
            if blocked.retry_in > 0.0 || blocked.obstructions == obstructions {
                return None;
            }
        }
        hold_up.queued += 1;
        Some(hold_up.queued)
    }

    /// A hash of what a detour depends on: the resting bodies, and the last edit that opened the map.
    pub(super) fn obstructions(&self, floors: &Floors, context: &MotionContext) -> u64 {
        let opened =
            (context.maps.find(self.character.on_map)).map(|found| found.map.changes.opened);
        floors
            .obstructions()
            .wrapping_add(opened.unwrap_or_default().into())
    }

    /// Whether the disc has stopped pushing, so that only a clear route is of use to it.
    fn has_given_up(&self) -> bool {
        self.own
            .blocked()
            .map_or(self.time_stuck() >= GIVE_UP, |blocked| !blocked.is_by_fixed)
    }

    /// Searches for a detour, if standing bodies cover the route. Returns the cost in search steps.
    fn seek_detour(
        &mut self,
        floors: &Floors,
        context: &mut MotionContext,
        requests: &mut Vec<Request>,
    ) -> u32 {
        let (floor, index, start) = (
            &floors[self.own.slot.0],
            self.own.slot.1 as usize,
            self.character.start(context),
        );
        let obstructions = self.obstructions(floors, context);
        if let Some(blocked) = self
            .own
            .hold_up
            .as_mut()
            .and_then(|own| own.blocked.as_mut())
        {
            (blocked.obstructions, blocked.retry_in) = (obstructions, RETRY_SECONDS);
        }
        let Some(view) = start.view() else { return 0 };
        // A push may have left bodies between the disc and its corridor.
        if self.has_given_up() && self.character.has_tiles_left() {
            self.character.rejoin(context, view, &start, true);
        }
        let (ahead, near, past_link) = self.tiles_ahead(view, &start);
        // The disc may be at rest itself, but the question is which bodies would make way for it if it walked.
        let mut walker = self.own.disc;
        walker.mode = DiscMode::Walking;
        let (has_given_up, is_spent) = (self.has_given_up(), self.own.effort.tries >= MOST_TRIES);
        let is_unpushable =
            |other: &Disc| other.mode == DiscMode::Resting && !other.yields_to(&walker);
        let is_standing =
            |other: &Disc| other.mode == DiscMode::Resting || other.stalled() > 0.0 || is_spent;
        let covers = |counts: &dyn Fn(&Disc) -> bool| {
            let cover = Cover::new(floor, index, view, counts);
            (near.iter().find_map(|&tile| cover.on(view, tile)), cover)
        };
        let (blocker, cover, obstacles) = match covers(&is_unpushable) {
            (Some(other), cover) if !has_given_up => {
                let other = (other, &floor.discs[other]);
                let takes_turns = other.1.is_reserved
                    && other.1.precedence().yields_to(walker.precedence(), true);
                (Some(other.0), cover, Obstacles::Unpushable(!takes_turns))
            }
            _ if self.own.blocked().is_some() && !has_given_up => {
                (None, Cover(Vec::new()), Obstacles::Standing)
            }
            _ => {
                let (blocker, cover) = covers(&is_standing);
                (blocker, cover, Obstacles::Standing)
            }
        };
        let is_free = |tile: &NavPos| cover.on(view, *tile).is_none();
        // A detour must end after the first blocker.
        let is_past = |end: &NavPos| {
            near.iter().position(|tile| !is_free(tile)) < near.iter().rposition(|tile| tile == end)
        };
        let end = ahead
            .iter()
            .copied()
            .rfind(is_free)
            .filter(is_past)
            .or(past_link);
        // A disc that is pressed between two bodies may stand in a cell that they cover. A detour must not start there,
        // or it could lead straight through to their far side.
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
        let ends = around
            .filter(is_free)
            .min_by_key(gap)
            .zip(end)
            .filter(|_| self.own.effort.tries < 2 * MOST_TRIES);
        let is_beside = |blocked: &Blocked| {
            let other = floor
                .entities
                .iter()
                .position(|&entity| entity == blocked.by)
                .map(|index| &floor.discs[index]);
            other.is_some_and(|other| {
                start.position.distance(other.position.into())
                    < 2.0 * (other.radius + walker.radius)
            })
        };
        let mut steps = 2 * floor.work() + cover.0.len() as u32;
        match (blocker.map(|index| floor.entities[index]), ends) {
            (Some(blocker), Some((from, end))) => {
                let cells = cover
                    .0
                    .iter()
                    .map(|&(cell, _)| cell)
                    .chain(view.options.blocked_cells().iter().copied());
                let options = local_options(view.options)
                    .with_blocked_cells(cells)
                    .with_max_steps(4 * REACH.pow(2) as u32);
                let way = view.grid.find_route(from, end, &options);
                steps += way.steps();
                match way.found() {
                    true => self.take_detour(&way, end, obstacles, context),
                    false => self.fail_detour(blocker, obstacles, floors, context, requests),
                }
            }
            // If the goal is covered, the disc must try first to find out whether it can get any nearer.
            (Some(_), None) if !has_given_up && self.own.blocked().is_none() && end.is_none() => {}
            (Some(blocker), None) => {
                self.fail_detour(blocker, obstacles, floors, context, requests)
            }
            (None, _) if is_spent && self.own.blocked().is_some_and(is_beside) => {}
            (None, _) if self.own.blocked().is_some() => self.set_out_again(context),
            (None, _) if has_given_up => {
                let by = self
                    .own
                    .disc
                    .obstacle()
                    .map_or(self.character.entity, |index| {
                        floor.entities[index as usize]
                    });
                self.fail_detour(by, obstacles, floors, context, requests);
            }
            (None, _) => {}
        }
        steps
    }

    /// Returns the cells of the corridor that a detour may lead to on foot, the cells on which a body would be in the
    /// disc's way, and the far end of the next link.
    fn tiles_ahead(
        &self,
        view: &FloorView,
        start: &Start,
    ) -> (Vec<NavPos>, Vec<NavPos>, Option<NavPos>) {
        let Some(corridor) = self.character.path.as_ref().map(|path| &path.corridor) else {
            return default();
        };
        let (cursor, leg) = (corridor.cursor(), corridor.leg());
        // The disc aims some way ahead, so it may not have passed the cells before its cursor yet.
        let distance = |&index: &usize| {
            view.transform
                .centre(leg[index])
                .distance(start.position)
                .to_bits()
        };
        let behind = (0..(cursor + 1).min(leg.len()))
            .rev()
            .take(REACH)
            .take_while(|&index| leg[index].floor == start.tile.floor);
        let first = behind.min_by_key(distance).unwrap_or(cursor);
        let on_foot = (first..leg.len())
            .take(REACH)
            .take_while(|&index| index <= cursor || corridor.via(index) != Via::Link);
        let tiles: Vec<_> = on_foot.map(|index| leg[index]).collect();
        let mut near = Vec::from_iter(tiles.first().copied());
        for &[from, to] in tiles.array_windows() {
            let corners = view
                .transform
                .diagonal(from, to)
                .map(|(q, r)| [(q, 0), (0, r)].map(|side| view.transform.offset(from, side)));
            near.extend(corners.into_iter().flatten().chain([to]));
        }
        let after = first + tiles.len();
        let past_link = leg
            .get(after)
            .copied()
            .filter(|_| corridor.via(after) == Via::Link);
        (
            tiles.get(cursor - first..).unwrap_or_default().to_vec(),
            near,
            past_link,
        )
    }

    fn take_detour(
        &mut self,
        way: &Route,
        end: NavPos,
        obstacles: Obstacles,
        context: &mut MotionContext,
    ) {
        let is_urgent = obstacles != Obstacles::Standing || self.has_given_up();
        let (own, Some(path)) = (&mut *self.own, &mut self.character.path) else {
            return;
        };
        let Some(replaced) = path.remaining().iter().position(|&tile| tile == end) else {
            return;
        };
        // It is unknown how long a queue will take, so a detour may add only as many steps as the disc has already
        // waited.
        if !is_urgent
            && way.tiles().len().saturating_sub(replaced) as f32 > own.disc.progress.delay()
        {
            return;
        }
        let at = path.corridor.cursor() + replaced;
        path.corridor.splice_route(way, at);
        own.detour_end = Some(end);
        own.disc
            .progress
            .reroute(path.corridor.steps_in_leg() as u32);
        if own.blocked().is_some() || self.has_given_up() {
            self.set_out_again(context);
        }
        self.character.body.invalidate();
    }

    /// Escalates to the next remedy, because there is no detour.
    pub(super) fn fail_detour(
        &mut self,
        by: Entity,
        obstacles: Obstacles,
        floors: &Floors,
        context: &mut MotionContext,
        requests: &mut Vec<Request>,
    ) {
        let is_by_fixed = obstacles == Obstacles::Unpushable(true);
        if !is_by_fixed && !self.has_given_up() {
            if self.own.blocked().is_some() {
                self.set_out_again(context);
            } else if obstacles != Obstacles::Standing && self.own.ask_for_turn() {
                requests.push(Request::of(self.character.entity));
            }
        } else if self.character.has_arrived() {
            self.give_up_home(context);
        } else {
            // A new blocker is reported only when the blocker that was reported before has gone.
            let is_there =
                |old: &&Blocked| old.by == by || floors[self.own.slot.0].entities.contains(&old.by);
            let blocked = Blocked {
                by: self.own.blocked().filter(is_there).map_or(by, |old| old.by),
                is_by_fixed,
                obstructions: self.own.blocked().map_or(0, |old| old.obstructions),
                retry_in: RETRY_SECONDS,
            };
            self.own.hold_up = Some(Box::new(HoldUp {
                blocked: Some(blocked),
                ..default()
            }));
            self.character.body.invalidate();
            self.note_delay(context);
        }
    }

    /// Resets the disc's remedies, because the way is clear. This uses up a try only if the disc had given up pushing.
    fn set_out_again(&mut self, context: &mut MotionContext) {
        let tries = self
            .own
            .effort
            .tries
            .saturating_add(self.has_given_up().into());
        let own = &mut *self.own;
        (own.hold_up, own.effort.tries) = (None, tries);
        (own.effort.looked, own.effort.asked) = (0.0, None);
        own.disc.progress.disturb(&default());
        self.character.body.invalidate();
        self.note_delay(context);
    }
}
