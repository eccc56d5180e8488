//! Once the input stops, every character must come to rest in a state that the map and the others justify.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use super::{Fault, Rule, require};
use crate::game::TILE;
use crate::model::play::Play;
use crate::model::rules::character::{Character, Order};
use crate::model::rules::geometry::Cell;
use crate::model::rules::goals::Doubt;
use crate::model::rules::terrain::UNIT;
use crate::model::script::{Action, Allowance, Body, Command, Goal, Ground, Repeat, Spot, Trait};

/// Several times as long as the slowest character needs for the longest order.
const PATIENCE: u32 = 6000;
/// A disc may wait for a second before it returns to its place, or finds that a way has opened.
const STILL_TICKS: u32 = 80;
/// After this many ticks with no move and no event, a character that is not in a final state never will be.
const FROZEN_TICKS: u32 = 800;

fn is_final(who: &Character) -> bool {
    use PathState::*;
    matches!(who.state, Idle | Arrived | Blocked | NoRoute(_) | NoTarget)
        || who.state == Waiting && desk_of(who).is_some()
}

/// The tile that a character queues for.
fn desk_of(who: &Character) -> Option<Spot> {
    match who.itinerary()?.goal() {
        Goal::Queue(desk) => Some(desk),
        _ => None,
    }
}

impl Play<'_> {
    /// Stops the input and waits for rest. After `last_tick` it gives up with no verdict.
    pub fn check_end(&mut self, last_tick: u32) -> Result<(), Fault> {
        self.run_tick()?;
        self.release_everybody();
        let deadline = self.tick + PATIENCE;
        let (mut still, mut last_stir) = (0, self.tick);
        while still < STILL_TICKS {
            if self.tick >= last_tick {
                return Ok(());
            }
            let is_astir = self.run_tick()?;
            if is_astir {
                last_stir = self.tick;
            }
            let is_over = self.model.characters.values().all(is_final);
            still = if is_over && !is_astir { still + 1 } else { 0 };
            require!(
                self.tick <= deadline.min(last_stir + FROZEN_TICKS),
                NeverRests,
                "{}",
                self.describe_restless()
            );
        }
        self.tally.count("game at rest");
        for (&name, who) in &self.model.characters {
            self.check_rest(who)
                .map_err(|fault| self.blame(fault, name, who))?;
        }
        for who in self.model.characters.values() {
            if matches!(who.state, PathState::NoRoute(_)) {
                self.tally.count("ended with no route");
            } else if who.state == PathState::Waiting {
                self.tally.count("waits in a queue");
            }
        }
        Ok(())
    }

    /// Ends all that holds a character back or keeps it going, and gives no new order where the old one has an end.
    fn release_everybody(&mut self) {
        self.act(&Action::DisableMap(false));
        for (name, who) in self.model.characters.clone() {
            let mut commands = vec![Command::Disable(false), Command::Pause(false)];
            commands.extend(who.key.map(|_| Command::Hold(Some((0, 0)))));
            commands.extend(
                who.purse
                    .map(|_| Command::Allow(Some(Allowance::Steps(u16::MAX)))),
            );
            let is_endless = who
                .itinerary()
                .is_some_and(|itinerary| itinerary.repeat != Repeat::Once);
            if is_endless || matches!(who.order, Order::Keys) {
                commands.push(Command::RemoveOrder);
            }
            if let Some(itinerary) = who.itinerary().filter(|_| is_endless) {
                commands.push(Command::Through(itinerary.goals.clone(), Repeat::Once));
            }
            commands
                .into_iter()
                .for_each(|command| self.act(&Action::Tell(name, command)));
            if who.is_steered {
                self.game.get_mut::<MovingBehaviour>(who.entity).stop();
            }
        }
    }

    fn describe_restless(&self) -> String {
        let velocity = |who: &Character| self.game.get::<MovingBehaviour>(who.entity).velocity;
        let restless = self
            .model
            .characters
            .iter()
            .filter(|(_, who)| !is_final(who) || velocity(who) != Vec2::ZERO);
        let describe = |(name, who): (_, &Character)| {
            format!(
                "#{name} ({:?}) is {:?} on {}",
                who.body,
                who.state,
                self.script.shape.tile(who.places[0])
            )
        };
        format!(
            "on tick {}, {:?}",
            self.tick,
            restless.map(describe).collect::<Vec<_>>()
        )
    }

    fn check_rest(&self, who: &Character) -> Result<(), Fault> {
        let velocity = self.game.get::<MovingBehaviour>(who.entity).velocity;
        require!(
            velocity.length() < 0.01,
            NeverRests,
            "stands still with the velocity {velocity}"
        );
        let status = self.game.app.world().get::<PathStatus>(who.entity);
        require!(
            status.is_none_or(|status| !status.is_searching()),
            NeverRests,
            "is still searching"
        );
        if !who
            .places
            .iter()
            .all(|&place| self.model.terrain.can_stand(who, place))
        {
            return self.check_rest_in_wall(who);
        }
        let Some(itinerary) = who.itinerary().filter(|itinerary| !itinerary.was_cleared) else {
            return Ok(());
        };
        let goal = itinerary.goal();
        let fellows = self.model.characters.values().filter(|other| {
            other.entity != who.entity && desk_of(other).is_some() && desk_of(other) == desk_of(who)
        });
        match who.state {
            PathState::Waiting => {
                require!(
                    fellows
                        .clone()
                        .any(|other| other.state != PathState::Waiting),
                    OutOfTurn,
                    "waits at a free desk"
                );
            }
            // The line may have led it anywhere.
            PathState::Blocked | PathState::NoRoute(_) if fellows.clone().count() > 0 => {}
            PathState::Idle | PathState::NoTarget => {
                let is_gone = goal
                    .leader()
                    .is_some_and(|name| !self.model.characters.contains_key(&name));
                require!(is_gone, OrderLost, "should be bound for {goal:?}");
            }
            PathState::NoRoute(_) => {
                let steps = self.steps_to(who, goal, |_| true);
                require!(
                    steps.is_none(),
                    NoRouteDespiteWay,
                    "is {steps:?} steps from {goal:?}"
                );
            }
            PathState::Blocked => {
                let steps = self.steps_to(who, goal, |place| self.is_clear_of_others(who, place));
                require!(
                    steps.is_none(),
                    BlockedDespiteWay,
                    "is {steps:?} free steps from {goal:?}"
                );
            }
            _ => self.check_rests_at_goal(who, goal)?,
        }
        Ok(())
    }

    /// A character that has arrived must be at its goal, or as near as the others may have kept it.
    fn check_rests_at_goal(&self, who: &Character, goal: Goal) -> Result<(), Fault> {
        let Some(arrival) = who.heard.arrival.filter(|arrival| !arrival.is_outdated) else {
            return Ok(());
        };
        let is_found = arrival.outcome == RouteOutcome::Found;
        if who
            .places
            .iter()
            .any(|&place| self.model.meets(who, place, goal, Doubt::Possibly))
        {
            return Ok(());
        }
        let has_places = matches!(goal, Goal::Beside(_) | Goal::Within(..));
        // Those that gather round a taken tile do not move up later, and a disc returns only along a straight line.
        let slack = match (who.body, is_found) {
            (Body::Walker, _) | (Body::Occupant, true) => 0,
            (Body::Disc(_), true) => 3,
            (Body::Occupant, false) if has_places => 0,
            (_, false) => 5,
        };
        let steps = self.steps_to(who, goal, |place| self.is_clear_of_others(who, place));
        let is_near = steps.is_none()
            || self
                .steps_to(who, goal, |_| true)
                .is_some_and(|steps| steps <= slack);
        require!(
            is_near,
            RestsAwayFromGoal,
            "is {steps:?} free steps from {goal:?} after {arrival:?}"
        );
        Ok(())
    }

    /// An idle or arrived character must have stepped out of a wall or a crate, if a plain tile beside it is free.
    fn check_rest_in_wall(&self, who: &Character) -> Result<(), Fault> {
        let terrain = &self.model.terrain;
        let is_built_over = |place: &Cell| {
            let ground = terrain.ground.get(place);
            let is_wall = ground == Some(&Ground::Wall)
                || (ground == Some(&Ground::Open) && terrain.crates.contains_key(place));
            // A character that the game puts into a wall stays there, so the wall must be the later of the two.
            is_wall
                && terrain
                    .edited
                    .get(place)
                    .is_some_and(|&tick| tick >= who.moved_on)
        };
        let should_leave =
            who.size() == 1 && matches!(who.state, PathState::Idle | PathState::Arrived);
        if let Some(place) = who
            .sure_place()
            .filter(|place| should_leave && is_built_over(place))
        {
            let is_exit = |&side: &(i32, i32)| {
                let is_door = terrain.enters_door(who, place, place.plus(side))
                    || terrain.crosses_door(who, place, side);
                terrain.can_step(who, place, side)
                    && !(is_door && who.has(Trait::Cautious))
                    && self.is_clear_of_others(who, place.plus(side))
            };
            require!(
                !terrain.shape.sides().iter().any(is_exit),
                RestsInWall,
                "could step out"
            );
        }
        Ok(())
    }

    /// The fewest steps to a place that surely meets a goal. From a border, there must be a way from either side.
    fn steps_to(&self, who: &Character, goal: Goal, is_free: impl Fn(Cell) -> bool) -> Option<u32> {
        let is_end = |place| is_free(place) && self.model.meets(who, place, goal, Doubt::Surely);
        let is_free = |place| is_free(place) && !self.model.is_dangerous(who, place, goal);
        let costs = who.places.iter().map(|&from| {
            self.model
                .terrain
                .least_cost(who, from, false, is_free, is_end)
        });
        costs.min().flatten().map(|cost| cost / UNIT)
    }

    /// Whether a character could stand on a place, and walk to the next, without touching another body.
    fn is_clear_of_others(&self, who: &Character, place: Cell) -> bool {
        let others = self
            .model
            .characters
            .values()
            .filter(|other| other.entity != who.entity);
        let mut in_reach =
            others.filter(|other| other.collides_with(who) && other.places[0].floor == place.floor);
        in_reach.all(|other| {
            if who.body == Body::Occupant && other.body == Body::Occupant {
                let mut held = other
                    .places
                    .iter()
                    .flat_map(|place| place.square(other.size()));
                held.all(|cell| !place.covers(who.size(), cell))
            } else {
                let distance = self
                    .script
                    .shape
                    .middle(place, who.size())
                    .distance(other.point);
                distance > who.radius() + other.radius() + TILE / 2.0
            }
        })
    }
}
