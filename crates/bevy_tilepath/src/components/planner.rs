//! The state that planning keeps for a character between reviews of its order.

use std::sync::Arc;

use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use tilepath::{NavGoal, NavGrid, NavPos, SearchOptions};

use super::backoff::Backoff;
use super::{Chase, NextLeg, Timestamp, Zone};

#[derive(Component, Clone, Debug, Default)]
#[component(clone_behavior = Custom(super::leave_out), map_entities)]
#[cfg_attr(
    feature = "serde",
    derive(Reflect, serde::Serialize, serde::Deserialize),
    serde(remote = "Self")
)]
#[cfg_attr(
    feature = "serde",
    type_path = "bevy_tilepath::memory",
    reflect(opaque, Component, Clone, Serialize, Deserialize)
)]
pub(crate) struct Planner {
    /// Whether a `TargetPos`, and whether a `Path`, has been inserted since the order was last reviewed.
    pub(crate) target_inserted: bool,
    pub(crate) path_inserted: bool,
    pub(crate) hold: Option<Hold>,
    /// The last map that the character was on.
    pub(crate) map: Option<Entity>,
    pub(crate) ticks_without_map: u32,
    /// The change tick of the `TargetPos` at the last review.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) target_changed: Tick,
    /// Whether any edit may change where the order ends, as for a named destination or a place in sight.
    pub(crate) follows_edits: bool,
    /// The parts of the goal that the cells in `Path::goal` cannot express, if there are any.
    #[cfg_attr(feature = "serde", serde(with = "tilepath::saved_shared"))]
    pub(crate) shape: Option<Arc<Shape>>,
    pub(crate) goal_check: Option<GoalCheck>,
    /// The cell that the character was walking to when it last searched for a short cut.
    pub(crate) shortcut_tried_at: Option<NavPos>,
    /// The character's options, its `record_visited`, and whether its `steps_per_tick` was above 0, at the last review.
    #[cfg_attr(feature = "serde", serde(with = "tilepath::saved_shared"))]
    pub(crate) options: Option<Arc<SearchOptions>>,
    pub(crate) record_visited: bool,
    pub(crate) has_steps: bool,
    /// Whether the last search missed its target and took more than a first slice. The next search will probably do the
    /// same.
    pub(crate) failed_slowly: bool,
    pub(crate) backoff: Backoff,
    pub(crate) give_way: Option<GiveWay>,
    pub(crate) next_leg: Option<Box<NextLeg>>,
    /// The character's search request, while it waits for a later tick of a lockstep game.
    pub(crate) queued: Option<Queued>,
    pub(crate) chase: Option<Box<Chase>>,
    pub(crate) ticket: Option<Box<QueueTicket>>,
    /// Whether the character last came to rest short of its goal because other characters had taken the goal.
    pub(crate) is_left_over: bool,
    /// For `TargetPos::along`: the number of cells that the character had passed at its last request. A count is needed
    /// because the list may contain a cell twice.
    pub(crate) passed: usize,
}

impl MapEntities for Planner {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        self.map.map_entities(mapper);
        if let Some(chase) = &mut self.chase {
            chase.target.map_entities(mapper);
        }
    }
}

impl Planner {
    /// Whether the path leads to a temporary goal instead of the goal of the order.
    pub(crate) fn is_interim(&self) -> bool {
        self.shape.as_ref().is_some_and(|shape| shape.is_interim)
    }

    /// The cells of a `TargetPos::along` order. It is empty for other orders.
    pub(crate) fn along(&self) -> &[NavPos] {
        self.shape.as_deref().map_or(&[], |shape| &shape.along)
    }

    /// The ring in which a disc meets its order, if the order is measured by exact distance rather than by cells.
    pub(crate) fn zone(&self) -> Option<&Zone> {
        self.chase.as_ref()?.zone.as_ref()
    }

    /// The next leg, if the character's search job is looking for it.
    pub(crate) fn sought_leg(&self) -> Option<&NextLeg> {
        self.next_leg.as_deref().filter(|leg| leg.answer.is_none())
    }

    /// The goals that meet the order. It is empty if the order's targets are plain cells.
    pub(crate) fn shaped_goals(&self) -> &[NavGoal] {
        self.shape.as_deref().map_or(&[], |shape| &shape.goals)
    }

    /// Whether a character that stands on `tile` meets its order. `goal` has one cell for each of the order's targets.
    pub(crate) fn is_met(
        &self,
        goal: &[NavPos],
        tile: NavPos,
        grid: &NavGrid,
        options: &SearchOptions,
    ) -> bool {
        let wanders = self
            .shape
            .as_ref()
            .is_some_and(|shape| shape.wander.is_some());
        let meets = |goal: &NavGoal| grid.meets_goal(tile, goal, options);
        match self.shaped_goals() {
            _ if wanders || goal.is_empty() => true,
            [] => goal.contains(&tile) || goal.iter().any(|&own| meets(&NavGoal::tile(own))),
            goals => goals.iter().any(meets),
        }
    }
}

/// The parts of a goal that go beyond one cell for each target.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Shape {
    /// One goal for each target. It is empty if the plain cells are enough.
    pub(crate) goals: Vec<NavGoal>,
    /// The indices of the targets that are followed obstacles. A place beside such a target is the nearest possible.
    pub(crate) obstacles: Vec<usize>,
    /// Whether the character goes as near as it can, whatever its options say.
    pub(crate) nearest: bool,
    /// The centre of the formation, if the target is a slot of a formation.
    pub(crate) group: Option<NavPos>,
    /// The maximum weight, the seed and the home, if the character wanders.
    pub(crate) wander: Option<(f64, u64, Option<NavPos>)>,
    /// Whether this is a temporary goal: ahead of a moving target, out of a leader's way, or in a queue. Reaching it
    /// does not count as an arrival.
    pub(crate) is_interim: bool,
    /// The cells of a `TargetPos::along` order.
    pub(crate) along: Vec<NavPos>,
}

impl Shape {
    /// Whether this is the default shape. Every chasing character calls this on every tick. `==` would call `memcmp` on
    /// an empty list, which takes hundreds of cycles on some processors.
    pub(crate) fn is_plain(&self) -> bool {
        let Self {
            goals,
            obstacles,
            nearest: false,
            group: None,
            wander: None,
            is_interim: false,
            along,
        } = self
        else {
            return false;
        };
        goals.is_empty() && obstacles.is_empty() && along.is_empty()
    }
}

/// A character's place in a queue.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct QueueTicket {
    /// The character with the lowest number goes first.
    pub(crate) number: u64,
    /// The tiles that the queue's targets stand for.
    pub(crate) goal: Vec<NavPos>,
    /// The cells on which the character can take its turn. If there are none, the character is in no line, and its
    /// order ends like an ordinary order.
    pub(crate) places: Vec<NavPos>,
    /// The cells of the line, from its front to the cell that the character waits on. Each character keeps its own
    /// copy, because any other character may leave.
    pub(crate) line: Vec<NavPos>,
    /// The place that the character has been given, once its turn has come.
    pub(crate) place: Option<NavPos>,
}

/// A cached check of whether the end of a path meets the goal's shape, with the edit that it was made after.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct GoalCheck {
    pub(crate) end: NavPos,
    pub(crate) edited: Timestamp,
    pub(crate) is_met: bool,
}

/// How a character with an obstacle keeps out of the way of a leader that also has an obstacle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum GiveWay {
    /// The follower finishes its path, and takes no new path.
    Wait,
    /// The follower is standing on its leader's target, and moves to this cell.
    StepTo(NavPos),
}

/// Why a character's order cannot be worked on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Hold {
    Paused,
    NoMap,
    NoTarget,
}

/// The scheduler's whole state for a request that has had no search steps yet.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Queued {
    pub(crate) ticks: u32,
    pub(crate) is_retry: bool,
    pub(crate) misses: u32,
}
