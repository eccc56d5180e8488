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
const LOOK_AFTER: f32 = 2.0;
const GIVE_UP: f32 = 12.0;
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
    /// Whether it has just been stalled for long enough, against one that stands.
    #[inline]
    pub(super) fn needs_detour(&self, before: f32, floor: &Floor) -> bool {
        let disc = &self.own.disc;
        (disc.stalled() / LOOK_AFTER) as u32 > (before / LOOK_AFTER) as u32
            && matches!(
                self.own.purpose,
                Purpose::Pass | Purpose::End | Purpose::ToLink
            )
            && (disc.obstacle())
                .is_some_and(|index| floor.discs[index as usize].mode == DiscMode::Resting)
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
        self.own.blocked = None;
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
        (path.next, self.own.detour_end) = (usize::from(!start.is_empty()), Some(end));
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
                    let walker = entity.and_then(|entity| walkers.get_mut(entity).ok());
                    walker.map_or(0, |mut walker| self.begin(&mut walker, floors, context))
                }
            };
            context.usage.charge(used);
            left = left.saturating_sub(used.max(1));
        }
    }

    /// Starts a search if discs that stand cover its route, and returns the steps that looking was worth.
    fn begin(
        &mut self,
        walker: &mut WalkerItem,
        floors: &Floors,
        context: &mut MotionContext,
    ) -> u32 {
        let (character, own) = (&walker.character, &*walker.own);
        let (Some(path), Some(found)) = (
            character.path.as_deref(),
            context.maps.find(character.on_map),
        ) else {
            return 0;
        };
        let (floor, view) = (
            &floors[own.slot.0],
            found
                .map
                .floor_view(character.floor.0, &character.pathfinder.options),
        );
        let covered = covered_tiles(floor, own.slot.1 as usize, &view, own.tile);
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
        let touched = (own.disc.obstacle())
            .filter(|_| own.blocked.is_none())
            .map(|index| index as usize);
        let touched = touched.filter(|&index| {
            floor
                .discs
                .get(index)
                .is_some_and(|other| other.mode == DiscMode::Resting)
        });
        let fixed = touched.filter(|&index| !floor.discs[index].yields_to(&own.disc));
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
        match (blocker, end, touched) {
            (Some(blocker), Some(&end), _) => {
                let cells = covered
                    .iter()
                    .map(|&(tile, _)| tile)
                    .chain(view.options.blocked_cells().iter().copied());
                let options = local_options(view.options)
                    .with_blocked_cells(cells)
                    .with_max_steps(MAX_STEPS);
                self.running = Some(Detour {
                    entity: character.entity,
                    search: Search::new(own.tile, end, &options),
                    end,
                    blocker: name(blocker),
                });
            }
            (Some(blocker), None, _) => walker.block(name(blocker), obstructions, context),
            (None, _, Some(touched)) => {
                let (blocker, stalled) = (name(touched), own.disc.stalled());
                let is_unmoved = |&(by, position, since): &(Entity, Vec2, f32)| {
                    by == blocker.0
                        && position.distance(blocker.1) < own.disc.radius / 4.0
                        && since < stalled
                };
                match own.pushing.filter(is_unmoved) {
                    Some((.., since)) if stalled - since > GIVE_UP => {
                        walker.block(blocker, obstructions, context)
                    }
                    Some(_) => {}
                    None => walker.own.pushing = Some((blocker.0, blocker.1, stalled)),
                }
            }
            (None, ..) => walker.unblock(context),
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
    view: &FloorView,
    here: NavPos,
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
        if is_in_the_way && centre.distance(position) < reach {
            let tiles = transform.tiles_within(centre, disc.radius + other.radius);
            covered.extend(tiles.filter(|&tile| tile != here).map(|tile| (tile, index)));
        }
    }
    covered.sort_unstable();
    covered
}
