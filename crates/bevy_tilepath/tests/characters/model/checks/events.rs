//! The second rule of movement: each cause fires its event exactly once, and each event is true.

use std::mem::discriminant;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use super::{Fault, Rule, Seen, require};
use crate::model::play::{Play, Report};
use crate::model::rules::character::{Arrival, Character, Door, Itinerary, Order};
use crate::model::rules::geometry::Cell;
use crate::model::rules::goals::Doubt;
use crate::model::script::{Body, Edge, Goal, Ground, Trait};

/// Message readers must get the events of each type that observers hear, in the same order.
pub(super) fn check_readers(
    observed: &[(Entity, Report)],
    read: &[(Entity, Report)],
) -> Result<(), Fault> {
    let agree = observed.iter().chain(read).all(|(_, sample)| {
        let is_alike =
            |(_, report): &&(Entity, Report)| discriminant(report) == discriminant(sample);
        observed
            .iter()
            .filter(is_alike)
            .eq(read.iter().filter(is_alike))
    });
    require!(
        agree,
        ReadersDisagree,
        "observers heard {observed:?}, and readers got {read:?}"
    );
    Ok(())
}

impl Play<'_> {
    pub(super) fn check_events(&mut self, who: &mut Character, seen: &Seen) -> Result<(), Fault> {
        if who.moved_on == self.tick {
            who.heard.halt = None;
            if who.quiet_ticks > 0
                && seen.state != PathState::Halted
                && seen.state != PathState::Blocked
            {
                (who.heard.explains_halt, who.heard.explains_block) = (false, false);
            }
        }
        if who.state != PathState::Blocked {
            who.heard.blocker = None;
        }
        for &report in &seen.reports {
            match report {
                Report::Arrived(outcome, place) => self.check_arrival(who, outcome, place)?,
                Report::Waypoint(index, place) => self.check_waypoint(who, index, place)?,
                Report::Stopped(_) | Report::Spent(_) => self.check_halt(who, report)?,
                Report::Blocked(blocker) => self.check_block(who, blocker)?,
                Report::Entered(from, to) => {
                    let follows_on = from != to && who.heard.tile.is_none_or(|last| last == from);
                    require!(
                        follows_on && who.has(Trait::TileEvents),
                        WrongTileEvent,
                        "fired {report:?} after {:?}",
                        who.heard.tile
                    );
                    who.heard.tile = Some(to);
                    self.tally.count("tile entered");
                }
                Report::Computed(_) | Report::Link(..) | Report::Floor(..) => {}
            }
        }
        check_floor_changes(&seen.reports)?;
        self.check_tile(who)
    }

    /// `CurrentTile` and the last `TileEntered` must name the tile that the character is in.
    fn check_tile(&self, who: &mut Character) -> Result<(), Fault> {
        let is_on_map = who
            .places
            .iter()
            .all(|place| self.model.terrain.ground.contains_key(place));
        if !is_on_map || self.model.is_map_disabled {
            who.heard.tile = None;
        } else if !who.is_disabled {
            let current = self.game.get::<CurrentTile>(who.entity).get();
            let place = current.map(|tile| self.script.shape.cell(tile));
            // On a border the plugin may name a tile that no legal step leads to, so this goes by position alone.
            let shape = self.script.shape;
            let point = shape.in_tiles(self.standing(who).xy(), who.size());
            let is_here = |place: Cell| {
                place.floor == who.places[0].floor && shape.outside(place, point) < 0.01
            };
            require!(
                place.is_some_and(is_here),
                WrongCurrentTile,
                "has the current tile {current:?}"
            );
            // A character that cuts a corner reports the tiles of its path, which need not be those under it.
            if who.has(Trait::TileEvents) && self.standing(who).xy() == who.point {
                require!(
                    who.heard.tile.is_none_or(is_here),
                    WrongTileEvent,
                    "last entered {:?}",
                    who.heard.tile
                );
                who.heard.tile = who.heard.tile.or(who.sure_place());
            }
        }
        Ok(())
    }

    fn check_arrival(
        &mut self,
        who: &mut Character,
        outcome: RouteOutcome,
        place: Cell,
    ) -> Result<(), Fault> {
        require!(
            who.places.contains(&place),
            FalseArrival,
            "says that it has arrived on {place:?}"
        );
        let last_cause = match &who.order {
            Order::None => {
                require!(false, FalseArrival, "has arrived with no order");
                return Ok(());
            }
            Order::Keys => Some(who.moved_on),
            Order::Given(itinerary) => {
                require!(
                    !itinerary.has_waypoints_left(),
                    FalseArrival,
                    "has waypoints left in {itinerary:?}"
                );
                let is_true = match outcome {
                    RouteOutcome::Found => {
                        self.model
                            .meets(who, place, itinerary.goal(), Doubt::Possibly)
                    }
                    _ => outcome == RouteOutcome::Partial && itinerary.allows_partial(),
                };
                require!(
                    is_true,
                    FalseArrival,
                    "says {outcome:?} for {:?}",
                    itinerary.goal()
                );
                self.leader_moved_on(who, itinerary)
            }
        };
        if let Some(first) = who.heard.arrival {
            // One that was left over steps up when a place is freed.
            let goal = who.itinerary().map(Itinerary::goal);
            let may_step_up = first.outcome == RouteOutcome::Partial
                && !matches!(goal, Some(Goal::Tile(_) | Goal::AnyOf(..) | Goal::Slot));
            let has_cause = first.may_repeat
                || may_step_up
                || last_cause.is_some_and(|tick| tick >= first.tick);
            require!(has_cause, ArrivedTwice, "says {outcome:?} after {first:?}");
        }
        who.heard.arrival = Some(Arrival {
            outcome,
            tick: self.tick,
            may_repeat: false,
            is_outdated: false,
        });
        self.tally.count(match who.body {
            Body::Walker => "walker arrived",
            Body::Occupant => "occupant arrived",
            Body::Disc(_) => "disc arrived",
        });
        Ok(())
    }

    /// The last tick on which the goal's leader can have given a cause to move, if there is a leader.
    fn leader_moved_on(&self, who: &Character, itinerary: &Itinerary) -> Option<u32> {
        let leader = self.model.characters.get(&itinerary.goal().leader()?);
        // A follower of another size centres itself on its leader, and any makes way for one that the game drives.
        let leader = leader.filter(|leader| {
            leader.size() == who.size()
                && leader.quiet_ticks + who.heard.arrival.map_or(0, |first| first.tick)
                    > self.tick + 32
        });
        Some(leader.map_or(self.tick, |leader| {
            leader.moved_on.max(leader.stirred_on) + 1
        }))
    }

    fn check_waypoint(
        &mut self,
        who: &mut Character,
        index: usize,
        place: Cell,
    ) -> Result<(), Fault> {
        require!(
            !matches!(who.order, Order::None),
            WrongWaypoint,
            "has reached a waypoint with no order"
        );
        if let Some(itinerary) = who.itinerary() {
            let is_next = itinerary.has_waypoints_left() && index == itinerary.index();
            require!(
                is_next,
                WrongWaypoint,
                "has reached waypoint {index} of {itinerary:?}"
            );
            let is_met = itinerary.allows_partial()
                || self
                    .model
                    .meets(who, place, itinerary.goal(), Doubt::Possibly);
            require!(
                is_met,
                WrongWaypoint,
                "has reached {:?} on {place:?}",
                itinerary.goal()
            );
        }
        if let Order::Given(itinerary) = &mut who.order {
            itinerary.reached += 1;
        }
        self.tally.count("waypoint");
        Ok(())
    }

    fn check_halt(&mut self, who: &mut Character, report: Report) -> Result<(), Fault> {
        let terrain = &self.model.terrain;
        // A pursuer gets a new route whenever its leader moves, and that route may halt it anew.
        let pursues = who
            .itinerary()
            .is_some_and(|itinerary| itinerary.goal().leader().is_some());
        require!(
            pursues || who.heard.halt != Some(report),
            HaltedTwice,
            "fired {report:?} again"
        );
        let is_true = match report {
            Report::Stopped(cell) => {
                let has_door = |&side| {
                    matches!(
                        terrain.edge(cell, cell.plus(side)),
                        Some(Edge::Door | Edge::Locked)
                    )
                };
                let is_door =
                    matches!(terrain.ground.get(&cell), Some(Ground::Door | Ground::Trap));
                who.door = Some(Door::Shut { cell, ticks: 0 });
                who.has(Trait::Cautious) && (is_door || terrain.shape.sides().iter().any(has_door))
            }
            // No step costs as much as 8: a diagonal on to a door, through two doors in thin walls.
            Report::Spent(place) => {
                who.places.contains(&place) && who.purse.is_some_and(|purse| purse.shown < 8.0)
            }
            _ => unreachable!("it is no halt"),
        };
        require!(is_true, FalseHalt, "fired {report:?}");
        (who.heard.halt, who.heard.explains_halt) = (Some(report), true);
        self.tally.count(if matches!(report, Report::Spent(_)) {
            "allowance spent"
        } else {
            "stopped before"
        });
        Ok(())
    }

    fn check_block(&mut self, who: &mut Character, blocker: Entity) -> Result<(), Fault> {
        let mut others = self.model.characters.values();
        let is_solid = others.any(|other| other.entity == blocker && other.collides_with(who));
        require!(
            is_solid,
            FalseBlock,
            "names {blocker}, which cannot be in its way"
        );
        require!(
            who.heard.blocker != Some(blocker),
            FalseBlock,
            "names {blocker} again"
        );
        (who.heard.blocker, who.heard.explains_block) = (Some(blocker), true);
        self.tally.count("blocked");
        Ok(())
    }

    /// A state that has lasted for a few ticks must have had its event.
    pub(super) fn check_state_is_explained(&self, who: &Character) -> Result<(), Fault> {
        let is_explained = match who.state {
            PathState::Arrived => who.heard.arrival.is_some() || who.itinerary().is_none(),
            PathState::Halted => who.heard.explains_halt,
            PathState::Blocked => who.heard.explains_block,
            _ => true,
        };
        let has_lasted = who.ticks_in_state > 2 && who.quiet_ticks > 2;
        require!(
            is_explained || !has_lasted,
            EventMissing,
            "has fired no event for its state"
        );
        Ok(())
    }
}

/// `FloorChanged` must come just after each link to another floor, and at no other time.
fn check_floor_changes(reports: &[Report]) -> Result<(), Fault> {
    let mut expected = None;
    for &report in reports {
        let change = matches!(report, Report::Floor(..)).then_some(report);
        require!(change == expected, FalseLink, "fired {reports:?}");
        expected = match report {
            Report::Link(from, to) if from.floor != to.floor => Some(Report::Floor(from, to)),
            _ => None,
        };
    }
    require!(expected.is_none(), EventMissing, "fired {reports:?}");
    Ok(())
}
