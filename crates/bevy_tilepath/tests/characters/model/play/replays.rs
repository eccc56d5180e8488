//! Plays a script as two machines would: one straight through, and one that saves, loads, rolls back and has entities
//! and queries of its own. Both note every bit that a game can read.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use super::{Play, Report, reports};
use crate::model::checks::Fault;
use crate::model::script::Script;
use crate::saving::{load_in_place, save};

/// The ticks that are played after the last action.
const LAST_TICKS: u32 = 150;

/// A component that only one player's machine has.
#[derive(Component)]
struct Selected;

pub struct Replay {
    is_lockstep: bool,
    /// Chooses the interruptions, if there are to be any.
    rng: Option<Rng>,
    /// A line for each character and each event of each tick.
    pub lines: Vec<String>,
    /// The tick and the kind of each interruption.
    pub interruptions: Vec<(u32, &'static str)>,
}

pub fn replay(script: &Script, is_lockstep: bool, rng: Option<Rng>) -> (Replay, Result<(), Fault>) {
    let mut play = Play::new(script);
    play.replay = Some(Replay {
        is_lockstep,
        rng,
        lines: Vec::new(),
        interruptions: Vec::new(),
    });
    let outcome = play
        .run_actions()
        .and_then(|()| (0..LAST_TICKS).try_for_each(|_| play.run_tick().map(drop)));
    (play.replay.take().unwrap(), outcome)
}

impl Play<'_> {
    pub(super) fn interrupt(&mut self) {
        let Some(mut replay) = self.replay.take() else {
            return;
        };
        let start = |play: &mut Self| {
            if replay.is_lockstep {
                play.game.app.init_resource::<Lockstep>();
            }
        };
        start(self);
        // Without `Lockstep`, a search that is under way starts again.
        let is_searching = |entity| {
            self.game
                .app
                .world()
                .get::<PathStatus>(entity)
                .is_some_and(|own| own.is_searching())
        };
        let may_save = self.may_save()
            && (replay.is_lockstep || !self.entities().into_iter().any(is_searching));
        if let Some(rng) = &mut replay.rng {
            let kind = match rng.u8(..100) {
                0 if may_save => Some("new app").inspect(|_| self.load_afresh()),
                1 | 2 if may_save => Some("rollback").inspect(|_| self.roll_back(rng.u32(..9))),
                3..10 => Some("selection").inspect(|_| self.toggle_selection(rng)),
                10 if replay.is_lockstep => Some("query").inspect(|_| self.preview_routes()),
                _ => None,
            };
            replay
                .interruptions
                .extend(kind.map(|kind| (self.tick, kind)));
        }
        start(self);
        self.replay = Some(replay);
    }

    /// Saves, plays some ticks in which a wall is built and somebody is pushed, and loads in place.
    fn roll_back(&mut self, ticks: u32) {
        let entities = self.entities();
        let text = save(&self.game, &entities);
        if ticks > 4 {
            self.game
                .grid_mut()
                .set_blocked(NavPos::new(2, 2), true)
                .ok();
            self.game
                .get_mut::<Transform>(*entities.last().unwrap())
                .translation
                .x += 5.0;
        }
        self.game.run(ticks);
        load_in_place(&mut self.game, &text, &entities);
        reports::take(&mut self.game.app, self.script.shape);
    }

    fn toggle_selection(&mut self, rng: &mut Rng) {
        let mut entity = self.game.entity(rng.choice(self.entities()).unwrap());
        if entity.take::<Selected>().is_none() {
            entity.insert(Selected);
        }
    }

    fn preview_routes(&mut self) {
        let swimmer = SearchOptions::optimal().with_allowed_kinds(["water"]);
        for options in [swimmer, SearchOptions::optimal().with_size(2)] {
            self.game
                .grid()
                .find_route(NavPos::new(0, 0), NavPos::new(4, 4), &options);
        }
        self.game.grid().prepare_shared(u32::MAX);
    }

    pub(super) fn record(&mut self, events: &[(Entity, Report)]) {
        let Some(replay) = &mut self.replay else {
            return;
        };
        let (world, characters, tick) = (self.game.app.world(), &self.model.characters, self.tick);
        let name = |entity| {
            characters
                .iter()
                .find(|(_, who)| who.entity == entity)
                .map(|(name, _)| name)
        };
        for (name, who) in characters {
            let own = world.entity(who.entity);
            // `Debug` prints as many digits as tell one float from every other.
            let motion = (
                own.get::<Transform>().map(|own| own.translation),
                own.get::<MovingBehaviour>().map(|own| own.velocity),
            );
            let state = (
                own.get::<NavFloor>(),
                own.get::<PathStatus>(),
                own.get::<NavFacing>().map(NavFacing::index),
            );
            let route: Vec<_> = own
                .get::<Path>()
                .map_or(&[][..], Path::remaining)
                .iter()
                .map(|tile| (tile.x, tile.y, tile.floor))
                .collect();
            replay.lines.push(format!(
                "tick {tick}, {name} is a {:?}: {motion:?} {state:?} {route:?}",
                who.body
            ));
        }
        for &(entity, event) in events {
            replay.lines.push(match event {
                Report::Blocked(by) => format!(
                    "tick {tick}, {:?} is blocked by {:?}",
                    name(entity),
                    name(by)
                ),
                _ => format!("tick {tick}, {:?} fires {event:?}", name(entity)),
            });
        }
    }
}
