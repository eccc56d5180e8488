//! Compares what the plugin does with what the model allows.

mod distances;
mod ends;
mod events;
mod safety;

use std::collections::BTreeMap;
use std::fmt;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use super::play::{Play, Report};
use super::rules::character::{Character, Order};
use super::script::{Body, Name, Trait};

/// The kinds of fault. A failing script is shrunk only as far as it breaks the same rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    Panic,

    LeftPlane,
    TooFast,
    MovedWhileStopped,
    EnteredWall,
    CrossedEdge,
    FalseLink,
    DoorUnannounced,
    AllowanceExceeded,
    AllowanceLost,
    Overlap,

    ReadersDisagree,
    WrongCurrentTile,
    WrongTileEvent,
    WrongWaypoint,
    FalseArrival,
    ArrivedTwice,
    FalseHalt,
    HaltedTwice,
    FalseBlock,
    EventMissing,

    NeverRests,
    OrderLost,
    OutOfTurn,
    RestsAwayFromGoal,
    RestsInWall,
    NoRouteDespiteWay,
    BlockedDespiteWay,
}

#[derive(Debug)]
pub struct Fault {
    pub rule: Rule,
    pub detail: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?}: {}", self.rule, self.detail)
    }
}

/// Returns a fault of a rule unless a condition holds. The rest formats the detail.
macro_rules! require {
    ($holds:expr, $rule:ident, $($detail:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err(Fault { rule: Rule::$rule, detail: format!($($detail)+) });
        }
    };
}
use require;

/// How often each thing happened that the checks are about.
#[derive(Debug, Default)]
pub struct Tally(pub BTreeMap<&'static str, u64>);

impl Tally {
    pub fn count(&mut self, what: &'static str) {
        *self.0.entry(what).or_default() += 1;
    }

    pub fn add(&mut self, other: Self) {
        other
            .0
            .into_iter()
            .for_each(|(what, count)| *self.0.entry(what).or_default() += count);
    }
}

/// What can be seen of one character after a tick.
struct Seen {
    /// In the map's own space.
    position: Vec3,
    floor: u16,
    state: PathState,
    reports: Vec<Report>,
}

impl Play<'_> {
    /// Checks the tick that has just run, and says whether anybody moved or any event fired.
    pub fn check_tick(
        &mut self,
        observed: &[(Entity, Report)],
        read: &[(Entity, Report)],
    ) -> Result<bool, Fault> {
        events::check_readers(observed, read)?;
        let points_before: Vec<_> = self
            .model
            .characters
            .values()
            .map(|who| who.point)
            .collect();
        let mut is_astir = !observed.is_empty();
        // A leader has a lower name than its pursuers, so its places are up to date when their events are checked.
        for name in self.model.characters.keys().copied().collect::<Vec<_>>() {
            let mut who = self.model.characters.remove(&name).unwrap();
            let own = observed.iter().filter(|(entity, _)| *entity == who.entity);
            let status = self.game.app.world().get::<PathStatus>(who.entity);
            let crossing = self.game.get::<LinkCrossing>(who.entity).ends();
            is_astir |= crossing.is_some() && self.model.is_active(&who);
            let seen = Seen {
                position: self.standing(&who),
                floor: self.game.get::<NavFloor>(who.entity).0,
                state: status.copied().unwrap_or_default().state(),
                reports: own.map(|&(_, report)| report).collect(),
            };
            let has_moved = seen.position.xy().distance(who.point) > 1e-3;
            if has_moved || seen.state != who.state || !seen.reports.is_empty() {
                let point = self.script.shape.in_tiles(seen.position.xy(), who.size());
                self.trace(format_args!(
                    "#{name} {point:.3} {:?} {:?}",
                    seen.state, seen.reports
                ));
            }
            is_astir |= has_moved;
            self.check_character(&mut who, &seen)
                .map_err(|fault| self.blame(fault, name, &who))?;
            self.model.characters.insert(name, who);
        }
        self.check_distances(&points_before, observed)?;
        Ok(is_astir)
    }

    /// A character's local position. One that is crossing a link counts as where it set out.
    fn standing(&self, who: &Character) -> Vec3 {
        let crossing = self.game.get::<LinkCrossing>(who.entity);
        match crossing.ends() {
            Some(_) => self.to_local(*crossing.path::<Vec3>(".0.0.start").unwrap()),
            None => self.local_position(who.entity),
        }
    }

    fn check_character(&mut self, who: &mut Character, seen: &Seen) -> Result<(), Fault> {
        let is_solid = who.body != Body::Walker;
        if let Order::Given(itinerary) = &mut who.order {
            itinerary.may_fall_short |= is_solid || who.traits.contains(&Trait::Nearest);
        }
        self.check_move(who, seen)?;
        self.check_events(who, seen)?;
        self.remember(who, seen);
        self.check_state_is_explained(who)
    }

    /// Brings the model of a character up to date with a tick that has passed its checks.
    fn remember(&mut self, who: &mut Character, seen: &Seen) {
        use PathState::*;
        who.point = seen.position.xy();
        if !self.model.is_active(who) {
            return;
        }
        who.ticks_in_state = if seen.state == who.state {
            who.ticks_in_state + 1
        } else {
            0
        };
        (who.state, who.quiet_ticks) = (seen.state, who.quiet_ticks + 1);
        let moving = self.game.get::<MovingBehaviour>(who.entity);
        if who.thrown > 0.0 {
            self.tally.count("thrown");
            who.displace();
            who.thrown *= f32::from(moving.is_shoved());
        }
        who.is_steered &=
            moving.is_steering() || (moving.velocity != Vec2::ZERO && seen.state != Walking);
        if let Some(key) = who.key.as_mut().filter(|_| !who.is_paused) {
            key.is_seen = true;
            // An order that took over from a held key gives way to it again when it can get no further.
            if matches!(seen.state, Idle | Arrived | NoRoute(_) | NoTarget | Blocked)
                || who.heard.arrival.is_some()
            {
                who.order = Order::Keys;
            }
        }
    }

    /// Adds the tick and the character to a fault.
    fn blame(&self, fault: Fault, name: Name, who: &Character) -> Fault {
        let tiles: Vec<_> = who
            .places
            .iter()
            .map(|&place| self.script.shape.tile(place).to_string())
            .collect();
        let (tick, body, state) = (self.tick, who.body, who.state);
        let detail = format!(
            "on tick {tick}, #{name} ({body:?}, {state:?} on {}) {}",
            tiles.join(" or "),
            fault.detail
        );
        Fault { detail, ..fault }
    }
}
