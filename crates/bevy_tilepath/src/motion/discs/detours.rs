//! Finds a stalled disc a way round those that will not make way, or else blocks it until something changes.
//!
//! One search runs at a time, in slices of the budget that crowds get.

use bevy::ecs::entity::EntityIndexSet;
use bevy::prelude::*;
use tilepath::{Disc, DiscMode, NavPos, Route, Search};

use super::floors::{Floor, Floors, is_obstruction};
use super::{WalkerItem, Walkers};
use crate::components::{Blocked, Purpose, Via};
use crate::events::{AnyEvent, PathBlocked};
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

#[derive(Default)]
pub(super) struct Detours {
    queue: EntityIndexSet,
    running: Option<Detour>,
}

struct Detour {
    entity: Entity,
    search: Search,
    /// The tile of its route that the search leads to, and the first disc that is in the way.
    end: NavPos,
    blocker: (Entity, Vec2),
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
            && matches!(own.purpose, Purpose::Pass | Purpose::End | Purpose::ToLink)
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
        obstructions: u64,
        context: &mut MotionContext,
    ) {
        let entity = self.character.entity;
        let blocked = Blocked {
            by,
            is_by_disc: false,
            position,
            end: (self.character.path.as_ref()).and_then(|path| path.tiles.last().copied()),
            obstructions,
            retry_in: RETRY_SECONDS,
        };
        if self
            .own
            .blocked
            .replace(Box::new(blocked))
            .is_none_or(|old| old.by != by)
        {
            (context.events).push(AnyEvent::Blocked(PathBlocked {
                entity,
                blocker: by,
            }));
        }
        self.character.body.invalidate();
        context.stale.push(entity);
    }

    fn unblock(&mut self, context: &mut MotionContext) {
        (self.own.blocked, self.own.headway) = (None, default());
        self.character.body.invalidate();
        context.stale.push(self.character.entity);
    }

    /// What a way round depends on: the discs that stand on its floor, and the last opening of the map.
    fn obstructions(&self, floors: &Floors, context: &MotionContext) -> u64 {
        let opened =
            (context.maps.find(self.character.on_map)).map(|found| found.map.changes.opened);
        floors[self.own.slot.0]
            .obstructions
            .wrapping_add(opened.unwrap_or_default().count())
    }

    /// Puts a way round in place of the start of its path, and says whether that still has the tile that it leads to.
    fn take_detour(&mut self, way: &Route) -> bool {
        let (Some(path), Some((&end, start))) =
            (&mut self.character.path, way.tiles().split_last())
        else {
            return false;
        };
        let Some(at) = path.tiles.iter().rposition(|&tile| tile == end) else {
            return false;
        };
        let line = at..path.waypoint_from(at).min(path.vias.len()).max(at);
        path.vias.get_mut(line).unwrap_or_default().fill(Via::Step);
        path.replace_start(start, at);
        (path.next, self.own.detour_end) = (0, Some(end));
        true
    }
}

impl Detours {
    /// `held_up` are those that are blocked, and those that need a detour.
    pub(super) fn update(
        &mut self,
        held_up: &[Entity],
        walkers: &mut Walkers,
        floors: &Floors,
        context: &mut MotionContext,
    ) {
        for &entity in held_up {
            let blocker = walkers
                .get(entity)
                .ok()
                .and_then(|walker| walker.own.blocked.as_ref().map(|blocked| blocked.by));
            let now = blocker
                .and_then(|by| walkers.get(by).ok())
                .map(|by| by.own.disc);
            let Ok(mut walker) = walkers.get_mut(entity) else {
                continue;
            };
            let obstructions = walker.obstructions(floors, context);
            let Some(blocked) = &mut walker.own.blocked else {
                self.queue.insert(entity);
                continue;
            };
            blocked.retry_in -= context.seconds;
            blocked.is_by_disc |= now.is_some();
            let has_left =
                |now: Disc| blocked.position.distance(now.position.into()) > now.radius / 2.0;
            // A blocker that is no disc is an occupant, whose going shows among the obstructions.
            if now.map_or(blocked.is_by_disc, has_left) {
                walker.unblock(context);
            } else if blocked.retry_in <= 0.0 && blocked.obstructions != obstructions {
                blocked.retry_in = RETRY_SECONDS;
                self.queue.insert(entity);
            }
        }
        let mut left = context.usage.for_crowds();
        while left > 0 {
            let used = match self.running.take() {
                Some(detour) => self.advance(detour, left, walkers, floors, context),
                None if self.queue.is_empty() => return,
                None => {
                    let entity = self.queue.shift_remove_index(0);
                    entity
                        .and_then(|entity| self.look(entity, walkers, floors, context))
                        .unwrap_or(0)
                }
            };
            context.usage.charge(used);
            left = left.saturating_sub(used.max(1));
        }
    }

    /// Decides whether the disc that one touches is worth pushing on, and looks for a way round.
    fn look(
        &mut self,
        entity: Entity,
        walkers: &mut Walkers,
        floors: &Floors,
        context: &mut MotionContext,
    ) -> Option<u32> {
        let own = walkers.get(entity).ok()?.own;
        let floor = &floors[own.slot.0];
        let touched = own
            .disc
            .obstacle()
            .filter(|_| own.blocked.is_none())
            .map(|index| index as usize);
        let touched = touched.filter(|&index| {
            floor
                .discs
                .get(index)
                .is_some_and(|other| other.mode == DiscMode::Resting)
        });
        let is_blocked = |index: usize| {
            walkers
                .get(floor.entities[index])
                .is_ok_and(|other| other.own.blocked.is_some())
        };
        let is_in_a_queue = own.headway.since > GIVE_UP && touched.is_some_and(is_blocked);
        let mut walker = walkers.get_mut(entity).ok()?;
        let fixed = touched.filter(|&index| {
            let other = &floor.discs[index];
            is_in_a_queue
                || !other.yields_to(&walker.own.disc)
                || walker.has_pushed_in_vain(floor.entities[index], other)
        });
        Some(self.begin(&mut walker, fixed, floors, context))
    }

    /// Starts a search if `fixed` is in its way or discs that stand cover its route, and returns the steps that looking was worth.
    fn begin(
        &mut self,
        walker: &mut WalkerItem,
        fixed: Option<usize>,
        floors: &Floors,
        context: &mut MotionContext,
    ) -> u32 {
        let floor = &floors[walker.own.slot.0];
        let (character, own) = (&walker.character, &*walker.own);
        let (Some(path), Some(found)) = (
            character.path.as_deref(),
            context.maps.find(character.on_map),
        ) else {
            return 0;
        };
        let view = found
            .map
            .floor_view(character.floor.0, &character.pathfinder.options);
        let covered = covered_tiles(floor, own.slot.1 as usize, fixed, &view);
        let cover = |tile: &NavPos| {
            covered
                .binary_search_by_key(tile, |&(tile, _)| tile)
                .ok()
                .map(|at| covered[at].1)
        };
        let last = path.leg_end.map_or(usize::MAX, |(index, _)| index);
        let on_foot = (path.next..path.tiles.len())
            .take_while(|&index| index <= last && path.via(index) != Via::Link);
        let ahead: Vec<_> = on_foot
            .take(4 * REPLACED_TILES)
            .map(|index| path.tiles[index])
            .collect();
        // It aims some way ahead, so the tiles just before that may be the covered ones.
        let near = path.tiles[path.next.saturating_sub(4)..path.next]
            .iter()
            .chain(ahead.iter().take(REPLACED_TILES));
        let blocker = fixed.or_else(|| near.filter_map(cover).next());
        let free = || ahead.iter().filter(|tile| cover(tile).is_none());
        let end = (ahead
            .iter()
            .skip(REPLACED_TILES)
            .find(|tile| cover(tile).is_none()))
        .or(free().next_back());
        let name = |index: usize| {
            (
                floor.entities[index],
                Vec2::from(floor.discs[index].position),
            )
        };
        let (obstructions, used) = (
            walker.obstructions(floors, context),
            (floor.discs.len() / DISCS_PER_STEP + covered.len()) as u32,
        );
        // Pressed between two, it may stand in a tile that they cover, and must not set off from that to their far side.
        let gap = |&tile: &NavPos| {
            view.transform
                .centre(tile)
                .distance(own.disc.position.into())
                .to_bits()
        };
        let around = view
            .grid
            .neighbors(own.tile, view.options)
            .chain([own.tile]);
        let start = around.filter(|tile| cover(tile).is_none()).min_by_key(gap);
        match (blocker, start.zip(end)) {
            (Some(blocker), Some((start, &end))) => {
                let cells = covered
                    .iter()
                    .map(|&(tile, _)| tile)
                    .chain(view.options.blocked_cells().iter().copied());
                let options = local_options(view.options)
                    .with_blocked_cells(cells)
                    .with_max_steps(MAX_STEPS);
                self.running = Some(Detour {
                    entity: character.entity,
                    search: Search::new(start, end, &options),
                    end,
                    blocker: name(blocker),
                });
            }
            (Some(blocker), None) => walker.block(name(blocker), obstructions, context),
            (None, _) if own.blocked.is_some() => walker.unblock(context),
            (None, _) => {}
        }
        used
    }

    fn advance(
        &mut self,
        mut detour: Detour,
        steps: u32,
        walkers: &mut Walkers,
        floors: &Floors,
        context: &mut MotionContext,
    ) -> u32 {
        let Ok(mut walker) = walkers.get_mut(detour.entity) else {
            return 0;
        };
        let is_wanted = (walker.character.path.as_ref())
            .is_some_and(|path| path.remaining().contains(&detour.end));
        let Some(found) = context
            .maps
            .find(walker.character.on_map)
            .filter(|_| is_wanted)
        else {
            return 0;
        };
        let before = detour.search.steps();
        let way = detour.search.advance(found.map.grid(), steps).cloned();
        let used = detour.search.steps() - before;
        match way {
            None => self.running = Some(detour),
            Some(way) if way.found() && way.link_steps().is_empty() && walker.take_detour(&way) => {
                walker.unblock(context)
            }
            Some(_) => walker.block(
                detour.blocker,
                walker.obstructions(floors, context),
                context,
            ),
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
