//! What planning remembers of a character between reviews of its order.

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
    /// Whether a `TargetPos` has been inserted since its order was last read, and whether a `Path` has.
    pub(crate) target_inserted: bool,
    pub(crate) path_inserted: bool,
    pub(crate) hold: Option<Hold>,
    /// The last map that it was on.
    pub(crate) map: Option<Entity>,
    pub(crate) ticks_without_map: u32,
    /// When its `TargetPos` had last changed, as of its last review.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) target_changed: Tick,
    /// Whether any edit may change where its order ends, as for a destination or a place in sight.
    pub(crate) follows_edits: bool,
    /// What its `Path`'s goal leaves unsaid, if anything.
    #[cfg_attr(feature = "serde", serde(with = "tilepath::saved_shared"))]
    pub(crate) shape: Option<Arc<Shape>>,
    pub(crate) goal_check: Option<GoalCheck>,
    /// The tile that it was walking to when it last looked for a short cut.
    pub(crate) shortcut_tried_at: Option<NavPos>,
    /// Its options, `record_visited` and whether it allowed any steps, when its order was last read.
    #[cfg_attr(feature = "serde", serde(with = "tilepath::saved_shared"))]
    pub(crate) options: Option<Arc<SearchOptions>>,
    pub(crate) record_visited: bool,
    pub(crate) has_steps: bool,
    /// Whether its last search took more than a first slice to miss its target, as the next one likely will.
    pub(crate) failed_slowly: bool,
    pub(crate) backoff: Backoff,
    pub(crate) give_way: Option<GiveWay>,
    pub(crate) next_leg: Option<Box<NextLeg>>,
    /// Its request, while that waits for a later tick of a lockstep game.
    pub(crate) queued: Option<Queued>,
    pub(crate) chase: Option<Box<Chase>>,
    pub(crate) ticket: Option<Box<QueueTicket>>,
    /// Whether it last came to rest short of its goal, because others had taken that.
    pub(crate) is_left_over: bool,
    /// How many of the tiles that its order gives it had passed at its last request. They may name one twice.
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
    /// Whether its path leads to a place that is not yet the goal of its order.
    pub(crate) fn is_interim(&self) -> bool {
        self.shape.as_ref().is_some_and(|shape| shape.is_interim)
    }

    /// The tiles that it must walk, if its order gives them.
    pub(crate) fn along(&self) -> &[NavPos] {
        self.shape.as_deref().map_or(&[], |shape| &shape.along)
    }

    /// Where a disc meets its order, if that goes by true distance and not by tiles.
    pub(crate) fn zone(&self) -> Option<&Zone> {
        self.chase.as_ref()?.zone.as_ref()
    }

    /// The leg that the character's job is for, if it is for one.
    pub(crate) fn sought_leg(&self) -> Option<&NextLeg> {
        self.next_leg.as_deref().filter(|leg| leg.answer.is_none())
    }

    /// The places that meet the order, unless that is only for plain tiles.
    pub(crate) fn shaped_goals(&self) -> &[NavGoal] {
        self.shape.as_deref().map_or(&[], |shape| &shape.goals)
    }

    /// Whether a character that stands on a tile meets its order, whose targets stand for the tiles `goal`.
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

/// All there is to a goal besides a tile for each target.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Shape {
    /// One for each target, or none if the tiles will do.
    pub(crate) goals: Vec<NavGoal>,
    /// The indices of those that are followed obstacles. A place beside one is as near as can be.
    pub(crate) obstacles: Vec<usize>,
    /// Whether it goes as near as it can, whatever its options say.
    pub(crate) nearest: bool,
    /// The middle of its formation, if its target is a slot of one.
    pub(crate) group: Option<NavPos>,
    /// The most weight, the seed and the home, if it wanders.
    pub(crate) wander: Option<(f64, u64, Option<NavPos>)>,
    /// Whether it only stands in for the order's goal: ahead of a moving target, out of a leader's way, or in a queue.
    /// To get there is no arrival.
    pub(crate) is_interim: bool,
    /// The tiles that it must walk, if its order gives them.
    pub(crate) along: Vec<NavPos>,
}

impl Shape {
    /// Whether it is the default. Every chaser asks on every tick, and `==` would call `memcmp` on an empty list, which
    /// takes hundreds of cycles on some processors.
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
    /// The lower is served first.
    pub(crate) number: u64,
    /// The tiles that the queue's targets stand for.
    pub(crate) goal: Vec<NavPos>,
    /// The tiles on which the character can be served. With none it is in no line, and its order ends as any other would.
    pub(crate) places: Vec<NavPos>,
    /// The line from its front to the tile that the character waits on. Each keeps its own, as any other may leave.
    pub(crate) line: Vec<NavPos>,
    /// The place that it has been given, once it is its turn.
    pub(crate) place: Option<NavPos>,
}

/// Whether the end of a path met its shape, as of an edit.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct GoalCheck {
    pub(crate) end: NavPos,
    pub(crate) edited: Timestamp,
    pub(crate) is_met: bool,
}

/// How a carrier of an obstacle keeps out of the way of the carrier that it follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum GiveWay {
    /// It finishes its path, and takes no new one.
    Wait,
    /// It stands on its leader's target, and leaves that for this tile.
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

/// All that the scheduler knows of a request that has had no steps yet.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Queued {
    pub(crate) ticks: u32,
    pub(crate) is_retry: bool,
    pub(crate) misses: u32,
}
