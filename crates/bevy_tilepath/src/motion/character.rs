//! One tick of one character: its wanted motion, the constraints on that, and the writing of its components.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::query::QueryData;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use tilepath::NavPos;

use super::follow::{Follower, Intent, Progress};
use crate::components::{
    Body, Control, CrowdMember, CurrentTile, GrantedSteps, Mode, MovingBehaviour, NavFloor,
    NavObstacle, OnMap, OrderEvent, OrderState, Path, Pathfinder, PathfindingPaused, StaleStatuses,
    Steering, TileTrail, VelocityOnly,
};
use crate::crowd::Crowds;
use crate::events::{AnyEvent, Arrived, EventBuffer, LinkTaken};
use crate::kinematics::Limits;
use crate::log_once::LogOnce;
use crate::map::{FloorView, MapLookup, MapRef, NavMap, OFF_MAP};
use crate::search::BudgetUsage;

const NO_SPEED: &str =
    "its `MovingBehaviour` has no speed or no force: set `max_speed` and `max_force` above 0";
const NO_PARENT_SIZE: &str =
    "its parent is scaled to nothing: give that a scale that is not zero or NaN";
const NOT_FINITE: &str =
    "its velocity, or the point that it was steered to, is not finite: give it numbers";

/// What all characters share in a tick.
pub(super) struct MotionContext<'a> {
    pub(super) maps: MapLookup<'a>,
    pub(super) seconds: f32,
    pub(super) crowds: &'a mut Crowds,
    /// For each map, the cells that carriers of obstacles have entered in this tick. The next tick blocks them.
    pub(super) entered: EntityHashMap<HashSet<NavPos>>,
    pub(super) events: &'a mut EventBuffer,
    pub(super) stale: &'a mut StaleStatuses,
    pub(super) log: &'a mut LogOnce,
    pub(super) usage: &'a mut BudgetUsage,
}

#[derive(QueryData)]
#[query_data(mutable, contiguous(mutable))]
pub(super) struct Character {
    pub(super) entity: Entity,
    pub(super) body: &'static mut Body,
    pub(super) transform: &'static mut Transform,
    pub(super) moving: &'static mut MovingBehaviour,
    pub(super) floor: &'static mut NavFloor,
    pub(super) tile: &'static mut CurrentTile,
    pub(super) path: Option<&'static mut Path>,
    pub(super) pathfinder: &'static Pathfinder,
    pub(super) on_map: Option<&'static OnMap>,
    pub(super) member: Option<&'static CrowdMember>,
    pub(super) steps: Option<&'static mut GrantedSteps>,
    pub(super) obstacle: Option<&'static NavObstacle>,
    pub(super) trail: Option<&'static mut TileTrail>,
    pub(super) paused: Has<PathfindingPaused>,
    pub(super) velocity_only: Has<VelocityOnly>,
    pub(super) is_child: Has<ChildOf>,
}

/// What a tick makes of a character, once the constraints have had their say.
pub(super) struct Motion {
    pub(super) position: Vec2,
    /// In units a second.
    pub(super) velocity: Vec2,
    /// It may be off the map.
    pub(super) tile: NavPos,
}

/// What decides a character's wanted motion.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Source {
    /// Its path, or an occupant's granted steps.
    Path,
    /// The game's steering, or its own velocity.
    Free,
    /// It is an occupant with no step to take.
    None,
}

impl<'w> CharacterItem<'w, '_> {
    #[inline]
    pub(super) fn tick(mut self, context: &mut MotionContext) {
        let found = context.maps.find(self.on_map).copied();
        match found.zip(self.obstacle) {
            Some((found, obstacle)) => self.tick_carrier(context, found, obstacle),
            None => self.tick_on(context, found.map(|found| found.map), None),
        }
    }

    /// Keeps out of the cells that other carriers have just entered, and adds those that it enters.
    fn tick_carrier(&mut self, context: &mut MotionContext, found: MapRef, obstacle: &NavObstacle) {
        let mut entered = context.entered.remove(&found.entity).unwrap_or_default();
        if !entered.is_empty() {
            self.body.invalidate();
        }
        self.tick_on(context, Some(found.map), Some(&entered));
        let size = obstacle.size(self.body.size);
        let transform = found.map.grid_transform(self.floor.0).for_footprint(size);
        let corner = transform.tile(self.body.position(&self.transform));
        if (found.map.obstacle_of(self.entity)).is_some_and(|placed| placed.corner != corner) {
            entered.extend(transform.cells(corner, size));
        }
        context.entered.insert(found.entity, entered);
    }

    fn tick_on(
        &mut self,
        context: &mut MotionContext,
        map: Option<&NavMap>,
        closed: Option<&HashSet<NavPos>>,
    ) {
        let (view, start, is_displaced) = self.begin(context, map, closed);
        let position = start.position;
        let source = self.source();
        let limits = self.limits(context);
        let is_admitted = self.member.is_none_or(|member| member.agent.is_some());
        let motion = match (source, map.zip(view.as_ref()), limits) {
            (Source::Path, Some((map, view)), Some(limits)) if is_admitted => {
                self.follow_path(context, map, view, limits, start)
            }
            (Source::Free, ..) if !self.body.cannot_move => {
                self.move_freely(context, view.as_ref(), limits, start)
            }
            _ => {
                let is_idle = source == Source::None && !self.body.cannot_move;
                self.body.mode = if is_idle { Mode::Resting } else { Mode::OnPath };
                Motion {
                    velocity: Vec2::ZERO,
                    ..start
                }
            }
        };
        self.apply(&motion, position, map);
        if self.trail.is_some() {
            self.extend_trail(source);
        }
        if is_displaced
            && (source != Source::Path || self.member.is_some())
            && self.tile.0.is_some()
        {
            self.note_displacement(context);
        }
    }

    /// Its floor, where it is as the tick begins, and whether the game has put it on another tile.
    #[inline(always)]
    pub(super) fn begin<'a>(
        &mut self,
        context: &mut MotionContext,
        map: Option<&'a NavMap>,
        closed: Option<&'a HashSet<NavPos>>,
    ) -> (Option<FloorView<'a>>, Motion, bool)
    where
        'w: 'a,
    {
        let pathfinder = self.pathfinder;
        if !matches!(self.body.mode, Mode::Walking(_)) {
            self.body.size = pathfinder.options.size();
            self.body.turn_distance = pathfinder.min_dist_to_move_next_target;
        }
        let view = map.map(|map| FloorView {
            closed,
            ..map.sized_floor_view(self.floor.0, &pathfinder.options, self.body.size)
        });
        if !self.is_child {
            let plane = map.map(NavMap::plane);
            (self.body).set_world_space(plane.or_else(|| context.maps.plane(self.on_map)));
        }
        let (position, tile) = self.locate(view.as_ref());
        // It, its parent or its map may have been moved.
        let is_displaced = !matches!(self.body.mode, Mode::New) && self.tile.0 != Some(tile);
        if is_displaced {
            self.body.note_push();
        }
        if matches!(self.body.mode, Mode::New) && self.has_tiles_left() {
            // It has been loaded or copied in mid-walk.
            (self.body.mode, self.body.path_velocity) = (Mode::OnPath, Some(self.moving.velocity));
        }
        self.drop_non_finite(context);
        if let Some(trail) = self.trail.as_mut().filter(|trail| trail.last.is_none()) {
            trail.last = self
                .tile
                .0
                .or(Some(tile).filter(|&tile| map.is_some_and(|map| map.grid().contains(tile))));
        }

        let start = Motion {
            position,
            velocity: self.moving.velocity,
            tile,
        };
        (view, start, is_displaced)
    }

    #[inline]
    pub(super) fn has_tiles_left(&self) -> bool {
        self.path.as_deref().is_some_and(Path::has_tiles_left)
    }

    #[inline]
    fn source(&self) -> Source {
        match self
            .member
            .filter(|member| member.agent.is_some())
            .zip(self.steps.as_ref())
        {
            Some((member, _)) if member.control == Control::Game => Source::Free,
            Some((member, steps)) if member.is_moving && steps.has_tiles_left() => Source::Path,
            Some(_) => Source::None,
            None if self.has_tiles_left() && !self.paused && !self.moving.is_steering() => {
                Source::Path
            }
            None => Source::Free,
        }
    }

    /// Where it is as the tick begins.
    #[inline]
    fn locate(&mut self, view: Option<&FloorView>) -> (Vec2, NavPos) {
        let body = &mut *self.body;
        body.notice_push(&self.transform);
        if self.velocity_only {
            body.invalidate();
        }
        let position = body.position(&self.transform);
        let tile = match (&body.mode, self.tile.0) {
            (Mode::Walking(_), Some(tile)) => tile,
            _ => view.map_or(OFF_MAP, |view| view.transform.tile(position)),
        };
        (position, tile)
    }

    #[inline]
    fn drop_non_finite(&mut self, context: &mut MotionContext) {
        let is_lost = |steering: Steering| !steering.is_finite();
        if !self.moving.velocity.is_finite() || self.moving.steering.is_some_and(is_lost) {
            self.moving.stop();
            self.warn(context, NOT_FINITE);
        }
    }

    /// Its limits, if it can move at all. If not, that is a fault for one that has somewhere to go.
    #[inline]
    pub(super) fn limits(&mut self, context: &mut MotionContext) -> Option<Limits> {
        let has_space = self.body.has_invertible_parent();
        let limits = self.body.limits(&self.moving, context.seconds);
        let cannot_move = limits.is_none()
            && (self.moving.is_steering() || self.has_tiles_left() && !self.paused);
        if std::mem::replace(&mut self.body.cannot_move, cannot_move) != cannot_move {
            context.stale.push(self.entity);
        }
        if cannot_move {
            self.warn(context, if has_space { NO_SPEED } else { NO_PARENT_SIZE });
        }
        limits
    }

    #[cold]
    fn warn(&self, context: &mut MotionContext, cause: &str) {
        let entity = self.entity;
        (context.log).warn(cause, format_args!("{entity} cannot move, as {cause}"));
    }

    #[inline]
    fn follow_path(
        &mut self,
        context: &mut MotionContext,
        map: &NavMap,
        view: &FloorView,
        limits: Limits,
        start: Motion,
    ) -> Motion {
        let (entity, seconds, body) = (self.entity, context.seconds, &mut *self.body);
        let mut path = match (&mut self.steps, &mut self.path) {
            (Some(steps), _) => steps.reborrow().map_unchanged(|steps| &mut steps.0),
            (None, Some(path)) => path.reborrow(),
            (None, None) => return start,
        };
        let before = path.state();
        let mut follower = Follower {
            path: path.reborrow(),
            map,
            view,
            limits,
            path_limit: body.path_limit,
            size: body.size,
            turn_distance: body.turn_distance,
            velocity_only: self.velocity_only,
            is_granted: self.member.is_some(),
            trail: self.trail.as_deref_mut(),
            position: start.position,
            velocity: start.velocity * seconds,
            here: start.tile,
        };
        let progress = match follower.intent(&mut body.mode) {
            Intent::Walk(segment) => follower.walk(segment),
            Intent::Skid(velocity) => follower.skid(velocity),
            Intent::TakeLink => follower.take_link(seconds, self.pathfinder.link_pause),
            Intent::Stand => follower.stand(),
        };
        let mut motion = Motion {
            position: follower.position,
            velocity: follower.velocity / seconds,
            tile: follower.here,
        };
        let after = path.state();
        if self.velocity_only {
            let velocity = (motion.position - start.position) / seconds;
            motion = Motion { velocity, ..start };
        }
        body.path_velocity = Some(motion.velocity);
        match progress {
            Progress::Walking => {}
            Progress::Skidding => body.mode = Mode::Skidding,
            Progress::Standing | Progress::Linked(_) => body.mode = Mode::OnPath,
        }
        if let Progress::Linked(to) = progress {
            let from = std::mem::replace(&mut motion.tile, to);
            let there = map.floor_view(to.floor, view.options);
            motion.position = there.transform.centre(to);
            self.pass_link(context, map, from, to);
        }
        if let (OrderState::Following(_), OrderState::Arrived(outcome)) = (before, after) {
            let tile = motion.tile;
            context.events.push(AnyEvent::Arrived(Arrived {
                entity,
                outcome,
                tile,
            }));
        }
        if !matches!(progress, Progress::Walking) || before != after {
            context.stale.push(entity);
        }
        motion
    }

    /// Puts it on the floor at the far end of a link, and tells the game.
    pub(super) fn pass_link(
        &mut self,
        context: &mut MotionContext,
        map: &NavMap,
        from: NavPos,
        to: NavPos,
    ) {
        if let Some(rise) = map.rise_between(self.floor.0, to.floor) {
            self.body.raise(rise, &mut self.transform);
        }
        self.floor.set_if_neq(NavFloor(to.floor));
        let (entity, link) = (
            self.entity,
            map.grid().link_between(from, to, &self.pathfinder.options),
        );
        (context.events).push(AnyEvent::LinkTaken(LinkTaken {
            entity,
            from,
            to,
            link,
        }));
        context.stale.push(entity);
    }

    /// Writes only what has changed, so that the game's change detection sees no more.
    #[inline]
    pub(super) fn apply(&mut self, motion: &Motion, start: Vec2, map: Option<&NavMap>) {
        if motion.position != start && motion.position.is_finite() {
            self.body.set_position(motion.position, &mut self.transform);
        }
        if self.moving.velocity != motion.velocity {
            self.moving.velocity = motion.velocity;
        }
        let is_on_map = matches!(self.body.mode, Mode::Walking(_))
            || map.is_some_and(|map| map.grid().contains(motion.tile));
        self.tile
            .set_if_neq(CurrentTile(is_on_map.then_some(motion.tile)));
    }

    /// A diagonal step passes through a corner, where rounding may put it in a third tile that it does not enter.
    pub(super) fn extend_trail(&mut self, source: Source) {
        let walked = self
            .steps
            .as_deref()
            .map(|steps| &steps.0)
            .or(self.path.as_deref());
        let (Some(trail), tile) = (&mut self.trail, self.tile.0) else {
            return;
        };
        let is_on_step = |path: &Path| {
            !path.is_line(path.next)
                && path.tiles.get(path.next.wrapping_sub(1)) == trail.last.as_ref()
        };
        let is_beside = |a: NavPos, b: NavPos| a.x.abs_diff(b.x).max(a.y.abs_diff(b.y)) <= 1;
        match (&self.body.mode, tile) {
            (Mode::Walking(segment), Some(tile))
                if tile != segment.tile && walked.is_some_and(is_on_step) => {}
            (Mode::Avoiding, Some(tile))
                if self.body.path_limit < f32::INFINITY
                    && walked.is_some_and(|path| {
                        is_on_step(path)
                            && path
                                .current()
                                .is_some_and(|next| next != tile && is_beside(next, tile))
                    }) => {}
            (_, Some(tile)) => trail.enter(tile, source == Source::Path),
            (_, None) => trail.last = None,
        }
    }

    /// Where the game has put it there may be a route.
    pub(super) fn note_displacement(&mut self, context: &mut MotionContext) {
        if let Some(path) = self.path.as_mut().filter(|path| path.state().has_failed()) {
            path.handle(OrderEvent::Displaced);
            context.stale.push(self.entity);
        }
    }
}
