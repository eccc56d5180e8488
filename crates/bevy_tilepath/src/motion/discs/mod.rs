//! The constraints of discs: all the discs of a floor are moved together, so that none passes through another.
//!
//! | Module | Job |
//! |---|---|
//! | `wanted` | turns a disc's intent into the move that it would make alone |
//! | `pursuit` | picks the point of its corridor that a disc heads for |
//! | `walls` | says which edges a disc may not cross, and checks its move against them |
//! | `floors`, `occupants` | gather the discs, and the occupants among them, for the core's solver |
//! | `outcome` | applies the solved move, and notes how far that has got the disc |
//! | `resting` | brings a disc back to its place after it has made way |
//! | `places`, `spots` | share out the room beside a thing, or in range of it |
//! | `links` | finds a disc room at the far end of a link, and holds both ends while it crosses |
//! | `ladder` | counts the time that a disc loses, and says which remedy is due |
//! | `detours` | finds the way round bodies that stand, or says that there is none |
//! | `room` | shares out the centres of tiles among the discs that are to take turns |
//! | `turns`, `stakes` | enter a disc in the crowd of occupants: to take turns there, or to be gone round |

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

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use tilepath::DiscSolver;

use super::character::{Character, MotionContext};
use super::occupants::{Crowds, Occupants, Order};
use crate::components::{Carry, CrowdMember, DiscBody, Mode, Place, Purpose};
use floors::Floors;
use ladder::Remedy;
use turns::{Meeting, Request};

/// A tick is cut into as many parts as keep every move under half a tile, but no more than this.
const MAX_PARTS: u32 = 16;

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Walker {
    character: Character,
    own: &'static mut DiscBody,
}

pub(super) type Discs<'w, 's> = Query<'w, 's, Walker, Without<CrowdMember>>;

/// Memory that is reused from tick to tick. No move depends on what it holds when a tick begins.
#[derive(Default)]
pub(super) struct DiscStage {
    solver: DiscSolver,
    floors: Floors,
    /// The discs that follow an entity, that wait at a link, and that others hold up.
    followers: Vec<(Entity, (u32, u32))>,
    at_links: Vec<Entity>,
    held_up: Vec<Entity>,
    /// Those that need a place beside a thing, or in range of it.
    seekers: Vec<Entity>,
    /// The discs that have a stake in the crowd of occupants or may need one, and those that are to take turns.
    staked: Vec<Entity>,
    requests: Vec<Request>,
    any_awake: bool,
}

impl DiscStage {
    pub(super) fn run<'w, 's>(
        &mut self,
        discs: &mut Discs<'w, 's>,
        (occupants, order): (&mut Occupants<'w, 's>, &Order),
        crowds: &mut Crowds,
        context: &mut MotionContext,
        carry: &mut Carry,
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
        let seconds = context.seconds;
        // The number of parts depends on what gathering finds, and is nearly always that of the last tick.
        context.seconds = seconds / carry.disc_parts.max(1) as f32;
        let top_speed = self.gather(discs, has_occupants, context, carry);
        carry.disc_parts = ((top_speed * seconds).ceil() as u32).clamp(1, MAX_PARTS);
        context.seconds = seconds / carry.disc_parts as f32;
        for part in 0..carry.disc_parts {
            if part > 0 || context.seconds != carry.disc_seconds {
                self.gather(discs, has_occupants, context, carry);
            }
            self.solve(occupants, order, carry.disc_parts, context);
            self.apply(discs, context);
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
        context.seconds = seconds;
    }

    /// Gathers the discs, each with the move that it wants. Returns the top speed of those that are awake.
    fn gather(
        &mut self,
        discs: &mut Discs,
        has_occupants: bool,
        context: &mut MotionContext,
        carry: &mut Carry,
    ) -> f32 {
        let is_new_length =
            std::mem::replace(&mut carry.disc_seconds, context.seconds) != context.seconds;
        let mut top_speed = 0.0_f32;
        self.floors.clear();
        self.held_up.clear();
        self.seekers.clear();
        self.staked.clear();
        self.any_awake = false;
        let (mut last, mut is_in_order) = (None, true);
        for mut walker in discs.iter_mut() {
            is_in_order &= last.replace(*walker.character.id) <= Some(*walker.character.id);
            let found = context.maps.find(walker.character.on_map).copied();
            let floor = self.floors.find(found.as_ref(), walker.character.floor.0);
            let is_asleep = walker.is_asleep();
            if is_new_length {
                walker.character.body.invalidate();
            }
            if !is_asleep || is_new_length {
                self.any_awake = true;
                walker.choose_move(context, &self.floors[floor]);
                top_speed = top_speed.max(if is_asleep { 0.0 } else { walker.own.speed });
            }
            let (character, own) = (&walker.character, walker.own.bypass_change_detection());
            own.slot = self
                .floors
                .push(floor, character.entity, own.disc, own.tile);
            self.followers
                .extend(own.leader.map(|leader| (leader, own.slot)));
            match own.place {
                Place::Unsought => {}
                Place::Own(point) => self.floors.claim(floor, point, &own.disc),
                _ => self.seekers.push(character.entity),
            }
            if own.hold_up.is_some() {
                self.held_up.push(character.entity);
            }
            if own.stake.is_some() || has_occupants && stakes::stands_fast(&own.disc) {
                self.staked.push(character.entity);
            }
            if let Some((_, landing)) = character
                .crossing
                .ends()
                .filter(|_| character.is_crossing())
            {
                self.floors
                    .hold_far_end(found.as_ref(), character, own.disc, landing);
            } else if own.purpose == Purpose::AtLink
                && let Some(far_end) = character
                    .path
                    .as_ref()
                    .and_then(|path| path.corridor.current())
            {
                // The disc must not land on an occupant, and those are gathered only on floors that are listed.
                self.floors.find(found.as_ref(), far_end.floor);
            }
        }
        if !is_in_order {
            let places = self.floors.sort(context.ids);
            let follow =
                |(floor, index): &mut (u32, u32)| *index = places[*floor as usize][*index as usize];
            discs
                .iter_mut()
                .for_each(|mut walker| follow(&mut walker.own.bypass_change_detection().slot));
            self.followers.iter_mut().for_each(|(_, slot)| follow(slot));
        }
        for (leader, (floor, index)) in self.followers.drain(..) {
            let slot = discs.get(leader).map(|leader| leader.own.slot).ok();
            self.floors[floor].discs[index as usize].leader =
                slot.filter(|slot| slot.0 == floor).map(|slot| slot.1);
        }
        top_speed
    }

    /// Moves the discs among the occupants, and slows those occupants that they cannot make way for in time.
    fn solve(
        &mut self,
        occupants: &mut Occupants,
        order: &Order,
        parts: u32,
        context: &mut MotionContext,
    ) {
        let seconds = context.seconds * parts as f32;
        let walking = occupants::gather(occupants, order, &mut self.floors, seconds, context);
        self.any_awake |= !walking.is_empty();
        for floor in self.floors.iter_mut() {
            let axes = floor.axes();
            self.solver.step(&mut floor.discs, axes);
        }
        occupants::slow_down(
            occupants,
            &self.floors,
            &walking,
            parts,
            &mut self.requests,
            context,
        );
    }

    fn apply(&mut self, discs: &mut Discs, context: &mut MotionContext) {
        if self.any_awake {
            for mut walker in discs.iter_mut() {
                if walker.character.is_crossing() {
                    walker.cross(context);
                    continue;
                }
                let (floor, index) = walker.own.slot;
                let floor = &self.floors[floor];
                let moved = &floor.discs[index as usize];
                if moved.is_asleep() && matches!(walker.character.body.mode, Mode::Resting) {
                    continue;
                }
                walker.take_move(moved, floor, context);

                let entity = walker.character.entity;
                match walker.count_time(floor, context) {
                    Some(Remedy::GoRound) => self.held_up.push(entity),
                    Some(Remedy::TakeTurns) => self.requests.push(Request::of(entity)),
                    None if walker.own.purpose == Purpose::AtLink => self.at_links.push(entity),
                    None => {}
                }
            }
        }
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
