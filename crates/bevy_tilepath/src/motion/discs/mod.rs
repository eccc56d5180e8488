//! Moves the characters that have [`Avoidance`], all of a floor together.
//!
//! | Module | Job |
//! |---|---|
//! | `wanted` | says how each would move alone. `pursuit` picks the point of its path to head for |
//! | `floors` | gathers them, with the occupants among them, for the core's solver |
//! | `outcome` | writes the moves, and notes arrivals. `links` takes stairs |
//! | `detours` | finds the way round discs that will not move, or says that there is none |

mod detours;
mod floors;
mod links;
mod occupants;
mod outcome;
mod pursuit;
mod wanted;

use bevy::ecs::query::QueryData;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use tilepath::{Disc, DiscSolver, NavGoal};

use super::character::{Character, MotionContext};
use crate::compat::OnRemove;
use crate::components::{
    Avoidance, Body, CrowdMember, DiscBody, DiscVelocity, Mode, MovingBehaviour, Planner, Purpose,
    StaleStatuses, TargetPos,
};
use detours::Detours;
use floors::Floors;
pub(super) use occupants::Occupants;

/// A tick is cut into as many parts as keep every move under half a tile, but no more than this.
const MAX_PARTS: u32 = 16;

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Walker {
    character: Character,
    own: &'static mut DiscBody,
    velocity: &'static mut DiscVelocity,
    avoidance: &'static Avoidance,
    target: Option<&'static TargetPos>,
    planner: Option<&'static Planner>,
}

pub(super) type Walkers<'w, 's> = Query<'w, 's, Walker, Without<CrowdMember>>;

/// What is kept from tick to tick, which but for the detours is only memory.
#[derive(Default)]
pub(super) struct Discs {
    solver: DiscSolver,
    floors: Floors,
    detours: Detours,
    /// Those that follow an entity, and those that wait at a link or to be unblocked.
    followers: Vec<(Entity, (u32, u32))>,
    at_links: Vec<Entity>,
    held_up: Vec<Entity>,
    any_awake: bool,
    /// Of those that are awake, in units a second.
    top_speed: f32,
    seconds: f32,
}

impl Discs {
    /// How many parts this tick needs, which is none if all are asleep. It goes by the speeds of the last tick.
    pub(super) fn parts(
        &self,
        walkers: &mut Walkers,
        has_occupants: bool,
        context: &MotionContext,
    ) -> u32 {
        let mut walkers = walkers.iter_mut();
        if walkers
            .all(|walker| !has_occupants && walker.is_asleep() && walker.own.blocked.is_none())
        {
            return 0;
        }
        let half_tiles = context
            .maps
            .iter()
            .map(|found| found.map.grid_transform(0).half_tile());
        let parts = self.top_speed * context.seconds / half_tiles.fold(f32::INFINITY, f32::min);
        (parts.ceil() as u32).clamp(1, MAX_PARTS)
    }

    /// Gathers the discs, each with the move that it wants.
    pub(super) fn gather(&mut self, walkers: &mut Walkers, context: &mut MotionContext) {
        let is_new_length =
            std::mem::replace(&mut self.seconds, context.seconds) != context.seconds;
        self.floors.clear();
        (self.any_awake, self.top_speed) = (false, 0.0);
        for mut walker in walkers.iter_mut() {
            let found = context.maps.find(walker.character.on_map).copied();
            let floor = self.floors.find(found.as_ref(), walker.character.floor.0);
            if is_new_length {
                walker.character.body.invalidate();
            }
            if !walker.is_asleep() {
                self.any_awake = true;
                walker.choose_move(context, found.map(|found| found.map), &self.floors[floor]);
                self.top_speed = self.top_speed.max(walker.own.speed);
            }
            let own = walker.own.bypass_change_detection();
            own.slot = self
                .floors
                .push(floor, walker.character.entity, own.disc, own.tile);
            if let Some(leader) = own.leader {
                self.followers.push((leader, own.slot));
            }
            if own.blocked.is_some() {
                self.held_up.push(walker.character.entity);
            }
        }
        for (leader, (floor, index)) in self.followers.drain(..) {
            let slot = walkers.get(leader).map(|leader| leader.own.slot).ok();
            self.floors[floor].discs[index as usize].leader =
                slot.filter(|slot| slot.0 == floor).map(|slot| slot.1);
        }
    }

    /// Moves them among the occupants, and slows those occupants that they cannot make way for in time.
    pub(super) fn solve(&mut self, occupants: &mut Occupants, context: &MotionContext, parts: u32) {
        let slots = occupants::gather(occupants, &mut self.floors, context);
        self.any_awake |= !slots.is_empty();
        for floor in self.floors.iter_mut() {
            let axes = floor.axes();
            self.solver.step(&mut floor.discs, axes);
        }
        occupants::slow_down(occupants, &self.floors, &slots, parts);
    }

    pub(super) fn apply(&mut self, walkers: &mut Walkers, context: &mut MotionContext) {
        if self.any_awake {
            for mut walker in walkers.iter_mut() {
                let (floor, index) = walker.own.slot;
                let floor = &self.floors[floor];
                let moved = &floor.discs[index as usize];
                if moved.is_asleep() && matches!(walker.character.body.mode, Mode::Resting) {
                    continue;
                }
                walker.take_move(moved, floor, context);
                if walker.own.purpose == Purpose::AtLink {
                    self.at_links.push(walker.character.entity);
                } else if walker.needs_detour(floor) {
                    self.held_up.push(walker.character.entity);
                }
            }
        }
        for entity in self.at_links.drain(..) {
            if let Ok(mut walker) = walkers.get_mut(entity) {
                walker.wait_at_link(&mut self.floors, context);
            }
        }
        self.detours
            .update(&self.held_up, walkers, &self.floors, context);
        self.held_up.clear();
    }
}

/// One tick, in the unit of [`Disc::stalled`].
#[inline]
fn pace(disc: &Disc) -> f32 {
    disc.max_speed / (2.0 * disc.radius)
}

/// The places that meet its order, if that is not just for a tile.
fn shaped_goals(planner: Option<&Planner>) -> &[NavGoal] {
    let shape = planner.and_then(|planner| planner.shape.as_deref());
    shape.map_or(&[], |shape| &shape.goals)
}

pub(super) fn drop_disc(removed: OnRemove<Avoidance>, mut commands: Commands) {
    let remove = |mut entity: EntityWorldMut| {
        // The game may have put it back by now.
        if !entity.contains::<Avoidance>() {
            entity.remove::<(DiscBody, DiscVelocity)>();
        }
    };
    commands.entity(removed.entity).queue_silenced(remove);
}

/// A character that becomes a disc, or ceases to be one, takes up its path afresh.
pub(super) fn change_over(entity: Entity, mut world: DeferredWorld) {
    let velocity = world
        .get::<MovingBehaviour>(entity)
        .map(|moving| moving.velocity);
    let own = world.get::<DiscVelocity>(entity).map(|own| own.0);
    if let Some(mut body) = world.get_mut::<Body>(entity) {
        body.path_velocity = own.filter(|_| own == velocity).or(body.path_velocity);
        body.note_push();
    }
    world.resource_mut::<StaleStatuses>().push(entity);
}
