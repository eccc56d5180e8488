//! What the game has told a character, and what the checks remember of it from tick to tick.

use bevy::prelude::*;
use bevy_tilepath::{PathState, RouteOutcome};

use super::geometry::Cell;
use crate::game::TILE;
use crate::model::play::Report;
use crate::model::script::{Body, Direction, Goal, Repeat, Trait};

#[derive(Clone)]
pub struct Character {
    pub entity: Entity,
    pub body: Body,
    pub speed: f32,
    pub traits: Vec<Trait>,
    pub order: Order,
    pub key: Option<Key>,
    pub is_paused: bool,
    pub is_disabled: bool,
    /// Whether the game steers it or has left it coasting. Doors and allowances only halt a walk on a path.
    pub is_steered: bool,
    /// The most speed that shoves may still give it.
    pub thrown: f32,
    pub purse: Option<Purse>,
    pub door: Option<Door>,
    /// Where the portal led when it began the crossing that it is in. That is finished even if the portal closes.
    pub crossing: Option<Vec<Cell>>,

    /// Where it was at the end of the last tick, as a local point.
    pub point: Vec2,
    /// The places that it can be in. There are several only while it is on a border.
    pub places: Vec<Cell>,
    /// The places that it could be in at the start of the last tick.
    pub former_places: Vec<Cell>,
    /// The last tick on which its places changed.
    pub moved_on: u32,
    /// The last tick on which it moved at all.
    pub stirred_on: u32,
    /// The last tick on which the game changed its footprint.
    pub resized_on: Option<u32>,
    pub state: PathState,
    /// The ticks since its state changed, and since the last input that could bear on it.
    pub ticks_in_state: u32,
    pub quiet_ticks: u32,
    pub heard: Heard,
}

#[derive(Clone, Debug)]
pub enum Order {
    None,
    /// A held key has taken over, so the character has no goal that the checks know.
    Keys,
    Given(Itinerary),
}

#[derive(Clone, Debug)]
pub struct Itinerary {
    pub goals: Vec<Goal>,
    pub repeat: Repeat,
    /// Whether the goals are waypoints, each of which fires `WaypointReached`.
    pub has_waypoints: bool,
    /// How many waypoints it has reached, repeats included.
    pub reached: usize,
    /// Whether the game has cleared the path, after which the character may stay idle.
    pub was_cleared: bool,
    /// Whether at any time since the order it has had a solid body or `with_nearest`.
    pub may_fall_short: bool,
}

#[derive(Clone, Copy)]
pub struct Key {
    pub direction: Direction,
    /// Whether the plugin has had a tick in which to act on this direction.
    pub is_seen: bool,
}

/// The model of a `MoveAllowance`.
#[derive(Clone, Copy)]
pub struct Purse {
    pub left: i64,
    pub by_weight: bool,
    /// The place up to which the character has paid.
    pub paid_to: Option<Cell>,
    /// What the component said was left at the end of the last tick.
    pub shown: f64,
}

/// The cell that `StoppedBefore` last named, and how far the character has got with it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Door {
    Shut { cell: Cell, ticks: u32 },
    Open(Cell),
    Entered(Cell),
}

/// The events that may not come again until there is a new cause.
#[derive(Clone, Default)]
pub struct Heard {
    pub arrival: Option<Arrival>,
    pub halt: Option<Report>,
    pub blocker: Option<Entity>,
    pub tile: Option<Cell>,
    /// Whether an event has explained its being `Halted` or `Blocked` where it now is.
    pub explains_halt: bool,
    pub explains_block: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    pub outcome: RouteOutcome,
    pub tick: u32,
    /// Whether something has happened since that may make it arrive again.
    pub may_repeat: bool,
    /// Whether the game has since moved it, or changed what it may do, so that it need not be at its goal.
    pub is_outdated: bool,
}

impl Character {
    pub fn new(entity: Entity, body: Body, speed: f32, traits: Vec<Trait>) -> Self {
        Self {
            entity,
            body,
            speed,
            traits,
            order: Order::None,
            key: None,
            is_paused: false,
            is_disabled: false,
            is_steered: false,
            thrown: 0.0,
            purse: None,
            door: None,
            crossing: None,
            point: Vec2::ZERO,
            places: Vec::new(),
            former_places: Vec::new(),
            moved_on: 0,
            stirred_on: 0,
            resized_on: None,
            state: PathState::Idle,
            ticks_in_state: 0,
            quiet_ticks: 0,
            heard: default(),
        }
    }

    pub fn has(&self, wanted: Trait) -> bool {
        self.traits.contains(&wanted)
    }

    /// In world units a second.
    pub fn top_speed(&self) -> f32 {
        self.speed.max(self.thrown)
    }

    pub fn size(&self) -> i32 {
        1 + i32::from(self.has(Trait::Big))
    }

    /// In world units. Discs see an occupant as a disc of 0.35 tiles.
    pub fn radius(&self) -> f32 {
        let hundredths = match self.body {
            Body::Disc(hundredths) => hundredths,
            _ => 35,
        };
        f32::from(hundredths) / 100.0 * TILE * self.size() as f32
    }

    pub fn collides_with(&self, other: &Self) -> bool {
        let is_solid = |who: &Self| who.body != Body::Walker && !who.is_disabled;
        is_solid(self) && is_solid(other) && self.has(Trait::Flies) == other.has(Trait::Flies)
    }

    /// Its place, unless it is on a border.
    pub fn sure_place(&self) -> Option<Cell> {
        (self.places.len() == 1).then(|| self.places[0])
    }

    pub fn itinerary(&self) -> Option<&Itinerary> {
        match &self.order {
            Order::Given(itinerary) => Some(itinerary),
            _ => None,
        }
    }

    /// Notes a command, an edit or a load, any of which is a new cause for a halt or a block.
    pub fn disturb(&mut self) {
        self.quiet_ticks = 0;
        (self.heard.halt, self.heard.blocker) = (None, None);
        // Only an arrival on a plain target is sure to stay true.
        let goal = self.itinerary().map(Itinerary::goal);
        let is_plain = matches!(goal, Some(Goal::Tile(_) | Goal::AnyOf(..)));
        if let Some(arrival) = &mut self.heard.arrival {
            arrival.may_repeat |= !is_plain || arrival.outcome != RouteOutcome::Found;
        }
    }

    /// Notes that the game has moved it, after which it may stay away from its goal or arrive there again.
    pub fn displace(&mut self) {
        if let Some(arrival) = &mut self.heard.arrival {
            (arrival.is_outdated, arrival.may_repeat) = (true, true);
        }
    }

    pub fn outdate_arrival(&mut self) {
        if let Some(arrival) = &mut self.heard.arrival {
            arrival.is_outdated = true;
        }
    }

    /// Lets it pay only from where it now is, because the way that it came may no longer cost what it did.
    pub fn settle_purse(&mut self) {
        let place = self.sure_place();
        if let Some(purse) = &mut self.purse {
            purse.paid_to = place;
        }
    }
}

impl Itinerary {
    pub fn new(goals: Vec<Goal>, repeat: Repeat, has_waypoints: bool) -> Self {
        Self {
            goals,
            repeat,
            has_waypoints,
            reached: 0,
            was_cleared: false,
            may_fall_short: false,
        }
    }

    /// The index of the goal that the character is bound for, or has ended at.
    pub fn index(&self) -> usize {
        let last = self.goals.len() - 1;
        match self.repeat {
            Repeat::Once => self.reached.min(last),
            Repeat::Looping => self.reached % self.goals.len(),
            Repeat::ToAndFro => last - (self.reached % (2 * last).max(1)).abs_diff(last),
        }
    }

    pub fn goal(&self) -> Goal {
        self.goals[self.index()]
    }

    pub fn has_waypoints_left(&self) -> bool {
        self.has_waypoints && (self.repeat != Repeat::Once || self.reached < self.goals.len())
    }

    /// Whether the character may end short of its present goal, with `Partial`.
    pub fn allows_partial(&self) -> bool {
        self.may_fall_short
            || matches!(
                self.goal(),
                Goal::Flee(_) | Goal::Slot | Goal::Behind(..) | Goal::Queue(_)
            )
    }
}
