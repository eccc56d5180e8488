//! The constraints of discs. All the discs of a floor are moved together, so that none passes through another.
//!
//! | Module | Job |
//! |---|---|
//! | `wanted` | turns a disc's intent into the move that it would make alone |
//! | `pursuit` | picks the point of its corridor that a disc heads for |
//! | `walls` | says which edges a disc may not cross, and checks its move against them |
//! | `floors`, `occupants` | gather the discs, and the occupants among them, for the core's solver |
//! | `outcome` | applies the solved move, and records the disc's progress |
//! | `resting` | brings a disc back to its home after it has made way |
//! | `places`, `spots` | share out the room beside a target, or in range of it |
//! | `links` | finds a disc room at the far end of a link, and reserves both ends while it crosses |
//! | `ladder` | counts the time that a disc loses, and says which remedy is due |
//! | `detours` | finds a detour round standing bodies, or says that there is none |
//! | `room` | shares out cell centres among the discs that are to take turns |
//! | `turns`, `stakes` | add a disc to the crowd of occupants, either to take turns or as an obstacle |
//!
//! The comments use these terms:
//!
//! - A disc's *aim* is the point that it heads for. Its *home* is the point where it arrived.
//! - A *place* is a point beside a target, or in range of it, that one disc claims.
//! - A *stake* is a set of cells that a disc reserves in the crowd of occupants.
//! - To *take turns* is to move by the rules of occupants for a while. A disc that does so is a *guest*.
//! - A fast disc's tick is split into *parts*, so that no move is longer than half a tile.
//! - *Potential*, *delay* and *standstill* are those of the core's `Progress`.

mod detours;
mod floors;
mod ladder;
mod links;
mod occupants;
mod outcome;
mod places;
mod pursuit;
mod resting;
mod room;
mod spots;
mod stakes;
mod turns;
mod walls;
mod wanted;

pub(super) use ladder::TAKE_TURNS;
pub(super) use turns::{Guests, end_turns};

use std::cmp::Reverse;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use tilepath::Disc;

use super::character::{Character, MotionContext};
use super::occupants::{Crowds, Occupants, Order};
use super::threads::{self, SharedContext, lock};
use crate::components::{CrowdMember, DiscBody, Mode, Place, Purpose};
use floors::{Floor, Floors};
use ladder::Remedy;
use turns::{Meeting, Request};

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Walker {
    character: Character,
    own: &'static mut DiscBody,
}

pub(super) type Discs<'w, 's> = Query<'w, 's, Walker, Without<CrowdMember>>;

/// Scratch memory that is reused from tick to tick. No move depends on its contents at the start of a tick.
#[derive(Default)]
pub(super) struct DiscStage {
    floors: Floors,
    /// The discs that follow an entity, the discs that wait at a link, and the discs that others hold up.
    followers: Vec<(Entity, (u32, u32))>,
    at_links: Vec<Entity>,
    held_up: Vec<Entity>,
    /// The discs that need a place beside a target, or in range of it.
    seekers: Vec<Entity>,
    /// The discs that have a stake in the crowd of occupants or may need one, and the discs that are to take turns.
    staked: Vec<Entity>,
    requests: Vec<Request>,
    /// The discs that are awake, and whose tick has several parts.
    fast: Vec<Entity>,
}

impl DiscStage {
    pub(super) fn run<'w, 's>(
        &mut self,
        discs: &mut Discs<'w, 's>,
        (occupants, order): (&mut Occupants<'w, 's>, &Order),
        crowds: &mut Crowds,
        context: &mut MotionContext,
        commands: &mut Commands,
    ) {
        let has_occupants = !occupants.is_empty();
        if discs.iter_mut().all(|disc| {
            !has_occupants
                && disc.is_asleep()
                && disc.own.hold_up.is_none()
                && disc.own.stake.is_none()
                && !disc.own.place.is_sought()
        }) {
            return;
        }
        let any_awake = begin_ticks(discs, context);
        self.gather(discs, has_occupants, context);
        let walking = occupants::gather(occupants, order, &mut self.floors, context);
        self.move_fast(discs, has_occupants, context);
        self.floors.iter_mut().for_each(Floor::step);
        occupants::slow_down(
            occupants,
            &self.floors,
            &walking,
            &mut self.requests,
            context,
        );
        if any_awake || !walking.is_empty() {
            self.apply(discs, context);
        }
        self.help(discs, context);
        context.ids.sort(&mut self.staked);
        for entity in self.staked.drain(..) {
            if let Ok(mut walker) = discs.get_mut(entity) {
                walker.keep_stake(&self.floors, has_occupants, crowds, context, commands);
            }
        }
        let meeting = &mut Meeting {
            discs,
            occupants,
            floors: &self.floors,
            crowds,
            commands,
        };
        self.requests
            .sort_by_cached_key(|request| context.ids.of(request.disc));
        self.requests
            .drain(..)
            .for_each(|request| request.serve(meeting, context));
    }

    /// Gathers the discs, each with the move that it wants.
    fn gather(&mut self, discs: &mut Discs, has_occupants: bool, context: &MotionContext) {
        self.floors.clear();
        self.held_up.clear();
        self.seekers.clear();
        let (mut last, mut is_in_order) = (None, true);
        discs.iter_mut().for_each(|mut walker| {
            is_in_order &= last.replace(*walker.character.id) <= Some(*walker.character.id);
            let found = context.maps.find(walker.character.on_map);
            let floor = self.floors.find(found, walker.character.floor.0);
            let (character, own) = (&walker.character, walker.own.bypass_change_detection());
            own.choose_move();
            own.slot = self
                .floors
                .push(floor, character.entity, &own.disc, own.tile);
            if let Some(leader) = own.leader {
                self.followers.push((leader, own.slot));
            }
            let is_crossing = own.purpose == Purpose::AtLink && character.is_crossing();
            if own.parts > 1 && !is_crossing && !matches!(character.body.mode, Mode::Resting) {
                self.fast.push(character.entity);
            } else {
                self.list(character.entity, own, has_occupants);
            }
            if is_crossing && let Some((_, landing)) = character.crossing.ends() {
                self.floors.hold_far_end(
                    found,
                    (character.entity, character.body.size),
                    own.disc,
                    landing,
                );
            } else if own.purpose == Purpose::AtLink
                && let Some(far_end) = character
                    .path
                    .as_ref()
                    .and_then(|path| path.corridor.current())
            {
                // The disc must not land on an occupant, and occupants are gathered only on the floors that are listed.
                self.floors.find(found, far_end.floor);
            }
        });
        if !is_in_order {
            let places = self.floors.sort(context.ids);
            let follow =
                |(floor, index): &mut (u32, u32)| *index = places[*floor as usize][*index as usize];
            discs
                .iter_mut()
                .for_each(|mut walker| follow(&mut walker.own.bypass_change_detection().slot));
            self.followers.iter_mut().for_each(|(_, slot)| follow(slot));
        }
        // Many followers often have the same leader, so the last look-up is cached.
        let mut last = (Entity::PLACEHOLDER, None);
        for (leader, (floor, index)) in self.followers.drain(..) {
            if leader != last.0 {
                last = (leader, discs.get(leader).map(|leader| leader.own.slot).ok());
            }
            self.floors[floor].discs[index as usize].leader =
                last.1.filter(|slot| slot.0 == floor).map(|slot| slot.1);
        }
    }

    /// Lists a disc for the help that it needs after its move.
    #[inline(always)]
    fn list(&mut self, entity: Entity, own: &DiscBody, has_occupants: bool) {
        match own.place {
            Place::Unsought => {}
            Place::Own(point) => self.floors.claim(own.slot.0, point, &own.disc),
            _ => self.seekers.push(entity),
        }
        if own.hold_up.is_some() {
            self.held_up.push(entity);
        }
        if own.stake.is_some() || has_occupants && stakes::stands_fast(&own.disc) {
            self.staked.push(entity);
        }
    }

    /// Moves the fast discs through all but the last part of their ticks, while the other discs stand still. All discs
    /// make the last part together.
    fn move_fast(&mut self, discs: &mut Discs, has_occupants: bool, context: &mut MotionContext) {
        let mut fast = std::mem::take(&mut self.fast);
        let parts =
            |discs: &Discs, entity: Entity| discs.get(entity).map_or(1, |walker| walker.own.parts);
        fast.sort_by_cached_key(|&entity| (Reverse(parts(discs, entity)), context.ids.of(entity)));
        let mut begun = 0;
        for left in (2..=fast.first().map_or(1, |&entity| parts(discs, entity))).rev() {
            while let Some(walker) = fast.get(begun).and_then(|&entity| discs.get(entity).ok())
                && walker.own.parts == left
            {
                self.floors[walker.own.slot.0]
                    .movers
                    .push(walker.own.slot.1);
                begun += 1;
            }
            self.floors.iter_mut().for_each(Floor::step_movers);
            for &entity in &fast[..begun] {
                let Ok(mut walker) = discs.get_mut(entity) else {
                    continue;
                };
                let (floor, index) = walker.own.slot;
                let (floor, index) = (&mut self.floors[floor], index as usize);
                if let Some(Remedy::TakeTurns) = walker.end_part(floor, context) {
                    self.requests.push(Request::of(entity));
                }
                walker.begin_part(context);
                let leader = walker.own.leader.and(floor.discs[index].leader);
                floor.discs[index] = walker.own.disc;
                floor.discs[index].leader = leader;
            }
        }
        for entity in fast.drain(..) {
            if let Ok(walker) = discs.get(entity) {
                self.list(entity, walker.own, has_occupants);
            }
        }
        self.fast = fast;
    }

    /// Applies the move that the solver has given each disc.
    fn apply(&mut self, discs: &mut Discs, context: &mut MotionContext) {
        let (floors, shared) = (&self.floors, &SharedContext::new(context));
        let lists = &Mutex::new((&mut self.held_up, &mut self.requests, &mut self.at_links));
        threads::for_each(
            discs,
            #[inline(always)]
            move |mut walker| {
                let (floor, index) = walker.own.slot;
                let (floor, entity) = (&floors[floor], walker.character.entity);
                let moved = &floor.discs[index as usize];
                if walker.cruise(moved, floor, shared.seconds) || walker.sleeps_on(moved) {
                    return;
                }
                // The query item is large. With a new binding, it is written to the stack only for the discs that get
                // here.
                let mut walker = walker;
                if walker.own.purpose == Purpose::AtLink && walker.character.is_crossing() {
                    return shared.with(|context| walker.cross(context));
                }
                match shared.with(|context| walker.end_part(floor, context)) {
                    Some(Remedy::GoRound) => lock(lists).0.push(entity),
                    Some(Remedy::TakeTurns) => lock(lists).1.push(Request::of(entity)),
                    None if walker.own.purpose == Purpose::AtLink => lock(lists).2.push(entity),
                    None => {}
                }
            },
        );
    }

    /// Handles the discs that wait at a link, need a place, or are held up.
    fn help(&mut self, discs: &mut Discs, context: &mut MotionContext) {
        context.ids.sort(&mut self.at_links);
        for entity in self.at_links.drain(..) {
            let may_take_turns = discs
                .get(entity)
                .is_ok_and(|own| own.may_take_turns(context));
            let walker = discs.get_mut(entity).ok();
            let Some(blocker) =
                walker.and_then(|mut own| own.take_link(may_take_turns, &mut self.floors, context))
            else {
                continue;
            };
            let is_at_link = blocker != entity
                && (discs.get(blocker)).is_ok_and(|other| {
                    other.own.purpose == Purpose::AtLink && !other.character.crossing.is_under_way()
                });
            if let Ok(mut walker) = discs.get_mut(entity) {
                walker.wait_to_land(
                    (blocker, is_at_link),
                    &self.floors,
                    context,
                    &mut self.requests,
                );
            }
        }
        context.ids.sort(&mut self.seekers);
        places::share_out(&self.seekers, discs, &mut self.floors, context);
        context.ids.sort(&mut self.held_up);
        detours::update(
            &self.held_up,
            discs,
            &self.floors,
            context,
            &mut self.requests,
        );
    }
}

/// Refreshes each disc's invalidated state, and returns whether any disc is awake.
fn begin_ticks(discs: &mut Discs, context: &mut MotionContext) -> bool {
    let (shared, any_awake) = (&SharedContext::new(context), &AtomicBool::new(false));
    threads::for_each(
        discs,
        #[inline(always)]
        move |walker| {
            if walker.is_asleep() {
                return;
            }
            // Writing the flag for every disc would make the threads contend for its cache line.
            if !any_awake.load(Ordering::Relaxed) {
                any_awake.store(true, Ordering::Relaxed);
            }
            if !walker.is_current() {
                let mut walker = walker;
                shared.with(|context| walker.begin_tick(context));
            }
        },
    );
    any_awake.load(Ordering::Relaxed)
}

impl WalkerItem<'_, '_> {
    #[inline(always)]
    fn sleeps_on(&self, moved: &Disc) -> bool {
        moved.is_asleep() && matches!(self.character.body.mode, Mode::Resting)
    }

    /// Applies the disc's move for one part of its tick, and returns the remedy that has become due.
    #[inline(never)]
    fn end_part(&mut self, floor: &Floor, context: &mut MotionContext) -> Option<Remedy> {
        let moved = &floor.discs[self.own.slot.1 as usize];
        if self.sleeps_on(moved) {
            return None;
        }
        let remedy = self.in_part(context, |own, context| {
            own.take_move(moved, floor, context);
            own.count_time(floor, context)
        });
        // A shove may end between two parts, and the number of parts must then be computed again for the next tick.
        if self.own.parts > 1 && self.is_current() && self.own.parts != self.count_parts(context) {
            self.character.body.invalidate();
        }
        remedy
    }
}
