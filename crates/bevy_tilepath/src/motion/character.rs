//! The data of a character that every stage of motion uses.

use bevy::ecs::entity::EntityHashMap;
use bevy::ecs::query::QueryData;
use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use tilepath::{NavGoal, NavPos};

use super::follow::Limit;
use crate::components::{
    Avoidance, Body, Chase, CurrentTile, Delay, Exemptions, Gate, GivenVelocity, Ids, Intent,
    LinkCrossing, Mode, MoveRecord, MovingBehaviour, NavFloor, NavId, NavObstacle, Occupant, OnMap,
    OrderState, Path, Pathfinder, PathfindingPaused, Planner, StaleStatuses, TargetPos, TileTrail,
    VelocityOnly,
};
use crate::controls::Gates;
use crate::kinematics::Limits;
use crate::map::{FloorView, MapLookup, MapRef, NavMap, OFF_MAP};
use crate::plan::Buried;
use crate::search::BudgetUsage;

/// Logs a message, unless a message with the same cause has already been logged.
pub(super) type Warn<'a> = dyn Fn(&str, std::fmt::Arguments) + Sync + 'a;

/// What all characters share in a tick.
pub(super) struct MotionContext<'a> {
    pub(super) maps: &'a MapLookup<'a>,
    /// Whether an entity is still a map, even if it is disabled.
    pub(super) map_exists: &'a (dyn Fn(Entity) -> bool + Sync),
    pub(super) seconds: f32,
    pub(super) ids: &'a Ids<'a, 'a>,
    /// For each map, the cells that carriers of obstacles have entered in this tick. The next tick blocks them.
    pub(super) entered: EntityHashMap<HashSet<NavPos>>,
    pub(super) stale: &'a mut StaleStatuses,
    pub(super) buried: &'a mut Buried,
    pub(super) warn: &'a Warn<'a>,
    pub(super) usage: &'a mut BudgetUsage,
}

#[derive(QueryData)]
#[query_data(mutable, contiguous(mutable))]
pub(super) struct Character {
    pub(super) entity: Entity,
    pub(super) id: &'static NavId,
    pub(super) body: &'static mut Body,
    pub(super) intent: &'static mut Intent,
    pub(super) record: &'static mut MoveRecord,
    pub(super) transform: &'static mut Transform,
    pub(super) moving: &'static mut MovingBehaviour,
    pub(super) given: &'static mut GivenVelocity,
    pub(super) floor: &'static mut NavFloor,
    pub(super) tile: &'static mut CurrentTile,
    pub(super) crossing: &'static mut LinkCrossing,
    pub(super) path: Option<&'static mut Path>,
    pub(super) trail: Option<&'static mut TileTrail>,
    pub(super) gates: Gates,
    pub(super) pathfinder: &'static Pathfinder,
    pub(super) exemptions: &'static Exemptions,
    pub(super) target: Option<&'static TargetPos>,
    pub(super) planner: Option<&'static Planner>,
    pub(super) on_map: Option<&'static OnMap>,
    pub(super) occupant: Option<&'static Occupant>,
    pub(super) avoidance: Option<&'static Avoidance>,
    pub(super) obstacle: Option<&'static NavObstacle>,
    pub(super) paused: Has<PathfindingPaused>,
    pub(super) velocity_only: Has<VelocityOnly>,
    pub(super) is_child: Has<ChildOf>,
}

/// Where a character is before it moves.
#[derive(Clone, Copy)]
pub(super) struct Start<'a> {
    /// The character's map, and a view of its floor under its own options.
    pub(super) ground: Option<(&'a NavMap, FloorView<'a>)>,
    pub(super) position: Vec2,
    /// The cell under the character, which may be off the map.
    pub(super) tile: NavPos,
}

impl<'a> Start<'a> {
    #[inline]
    pub(super) fn view(&self) -> Option<&FloorView<'a>> {
        self.ground.as_ref().map(|(_, view)| view)
    }
}

impl<'w> CharacterItem<'w, '_> {
    /// Runs the whole tick of a character that no other character constrains.
    #[inline]
    pub(super) fn tick_alone(&mut self, context: &mut MotionContext) {
        if let Some(obstacle) = self.obstacle
            && let Some(&found) = context.maps.find(self.on_map)
        {
            return self.tick_carrier(context, found, obstacle);
        }
        self.tick_with(context, None);
    }

    #[inline]
    fn tick_with(
        &mut self,
        context: &mut MotionContext,
        closed: Option<&dyn Fn(NavPos, NavPos) -> bool>,
    ) {
        if self.is_crossing() {
            return self.cross(context, self.limit(), true);
        }
        let is_pushed = self.notice_push(context);
        let mut start = self.start(context);
        if let Some((_, view)) = &mut start.ground {
            view.closed = closed;
        }
        if !matches!(self.body.mode, Mode::Walking(_)) || self.watches_gates() {
            self.decide(context, &start, is_pushed, false);
        }
        self.move_alone(context, &start);
    }

    /// Runs the tick of a carrier. It keeps out of the cells that other carriers have just entered, and records the
    /// cells that it enters.
    fn tick_carrier(&mut self, context: &mut MotionContext, found: MapRef, obstacle: &NavObstacle) {
        let mut entered = context.entered.remove(&found.entity).unwrap_or_default();
        if !entered.is_empty() {
            self.body.invalidate();
        }
        let view = found.map.floor_view(self.floor.0, &self.pathfinder.options);
        self.tick_with(
            context,
            Some(&|_, to| view.footprint(to).any(|cell| entered.contains(&cell))),
        );
        let size = obstacle.size(self.body.size);
        let transform = found.map.grid_transform(self.floor.0).for_footprint(size);
        let corner = transform.tile(self.position());
        if (found.map.obstacle_of(self.entity)).is_some_and(|placed| placed.corner != corner) {
            entered.extend(transform.cells(corner, size));
        }
        context.entered.insert(found.entity, entered);
    }

    #[inline(always)]
    pub(super) fn start<'a>(&self, context: &MotionContext<'a>) -> Start<'a>
    where
        'w: 'a,
    {
        let options = self.exemptions.options(self.pathfinder);
        let ground = |found: &MapRef<'a>| {
            (
                found.map,
                found
                    .map
                    .sized_floor_view(self.floor.0, options, self.body.size),
            )
        };
        let (ground, position) = (context.maps.find(self.on_map).map(ground), self.position());
        let tile = match (&self.body.mode, self.tile.0) {
            (Mode::Walking(_), Some(tile)) => tile,
            _ => ground.map_or(OFF_MAP, |(_, view)| view.transform.tile(position)),
        };
        Start {
            ground,
            position,
            tile,
        }
    }

    /// The mode is tested first, because reading the crossing in every tick would miss the cache.
    #[inline(always)]
    pub(super) fn is_crossing(&self) -> bool {
        !matches!(self.body.mode, Mode::Walking(_)) && self.crossing.is_under_way()
    }

    /// The character's logical position on its map's plane. During a crossing, this is the near end of the link.
    #[inline(always)]
    pub(super) fn position(&self) -> Vec2 {
        match self.is_crossing() {
            true => self
                .body
                .position_at(self.crossing.standing(&self.transform)),
            false => self.body.position(&self.transform),
        }
    }

    /// Whether the game has not moved the character, and no control needs to check its corridor again.
    #[inline(always)]
    pub(super) fn is_undisturbed(&self) -> bool {
        self.body.is_where_it_was_left(&self.transform)
            && (self.is_child || !self.body.has_parent)
            && !self.watches_gates()
    }

    /// Whether gates must be checked in every tick. They come into reach as a character walks, and the game may open a
    /// gate at any time.
    #[inline(always)]
    pub(super) fn watches_gates(&self) -> bool {
        !self.gates.is_empty() && self.has_tiles_left()
    }

    #[inline(always)]
    pub(super) fn has_tiles_left(&self) -> bool {
        self.path.as_deref().is_some_and(Path::has_tiles_left)
    }

    /// Whether the character has reached the end of its route. Any cells left in its corridor then lead back there.
    pub(super) fn has_arrived(&self) -> bool {
        self.path
            .as_ref()
            .is_some_and(|path| matches!(path.state(), OrderState::Arrived(_)))
    }

    /// The speed and acceleration limits of the intent. The segment's copy is used if there is one, because reading the
    /// intent in every tick would miss the cache.
    #[inline(always)]
    pub(super) fn limits(&self) -> Option<Limits> {
        match &self.body.mode {
            Mode::Walking(segment) => Some(segment.limits),
            _ => self.intent.limits,
        }
    }

    /// The gate of the intent. For the many characters that can have no gate, this avoids reading the intent.
    #[inline(always)]
    pub(super) fn gate(&self) -> Option<Gate> {
        if self.gates.is_empty() {
            None
        } else {
            self.intent.gate
        }
    }

    /// The limit that the intent puts on the character's walk.
    #[inline]
    pub(super) fn limit(&self) -> Limit {
        match self.gate() {
            Some(gate) => Limit::Steps { end: gate.index },
            None if self.keeps_to_steps() => Limit::Steps { end: usize::MAX },
            None => Limit::Free,
        }
    }

    /// Whether the character must pass the centre of every cell, with no smoothing and no cut corners. That includes a
    /// character with no order, which is walking by held keys or to a centre to rest on.
    #[inline]
    pub(super) fn keeps_to_steps(&self) -> bool {
        !self.gates.is_empty() || self.target.is_none() || self.has_given_route()
    }

    /// Whether the game has given the character the exact cells to walk.
    pub(super) fn has_given_route(&self) -> bool {
        self.planner
            .is_some_and(|planner| !planner.along().is_empty())
    }

    /// The goals of the character's order. The list is empty if the order is only for plain cells.
    pub(super) fn shaped_goals(&self) -> &'w [NavGoal] {
        self.planner.map_or(&[], Planner::shaped_goals)
    }

    pub(super) fn chase(&self) -> Option<&'w Chase> {
        self.planner?.chase.as_deref()
    }

    #[inline]
    pub(super) fn set_delay(&mut self, delay: Option<Delay>, context: &mut MotionContext) {
        if self.record.delay != delay {
            self.record.delay = delay;
            context.stale.push(self.entity);
        }
    }
}
