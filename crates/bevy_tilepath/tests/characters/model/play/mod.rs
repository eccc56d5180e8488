//! Applies the actions of a script to an app and to the model alike, and has every tick checked.

mod commands;
mod components;
mod edits;
#[cfg(feature = "serde")]
pub mod replays;
mod reports;
#[cfg(feature = "serde")]
mod saves;

use std::f32::consts::FRAC_PI_2;
use std::panic::{AssertUnwindSafe, catch_unwind};

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

pub use self::reports::Report;
use super::checks::{Fault, Rule, Tally};
use super::rules::Model;
use super::rules::character::Door;
use super::rules::geometry::Cell;
use super::script::{Action, Plane, Script};
use crate::game::Game;

/// Every character's distance from the plane of the map.
pub const HEIGHT: f32 = 3.0;

pub struct Play<'a> {
    pub script: &'a Script,
    pub game: Game,
    pub model: Model,
    /// How many ticks have run.
    pub tick: u32,
    pub tally: Tally,
    pose: Transform,
    #[cfg(feature = "serde")]
    saved: Option<saves::Saved>,
    #[cfg(feature = "serde")]
    replay: Option<replays::Replay>,
}

/// Plays a script to its end, or to the first rule that it breaks.
pub fn play(script: &Script) -> Result<Tally, Fault> {
    play_until(script, u32::MAX).1
}

/// As [`play`], but it does not wait for rest beyond a tick. It also returns how many ticks have run.
pub fn play_until(script: &Script, last_tick: u32) -> (u32, Result<Tally, Fault>) {
    let mut play = Play::new(script);
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        play.run_actions()?;
        play.check_end(last_tick)
    }));
    let panic = |_| {
        Err(Fault {
            rule: Rule::Panic,
            detail: "the message is printed above".into(),
        })
    };
    (
        play.tick,
        outcome.unwrap_or_else(panic).map(|()| play.tally),
    )
}

impl<'a> Play<'a> {
    pub fn new(script: &'a Script) -> Self {
        let pose = match script.plane {
            Plane::Flat => Transform::IDENTITY,
            Plane::Ground => Transform::from_rotation(Quat::from_rotation_x(-FRAC_PI_2)),
            Plane::Tilted => Transform::from_xyz(100.0, -50.0, 20.0)
                .with_rotation(Quat::from_euler(EulerRot::XYZ, -1.0, 0.3, 0.4)),
        };
        let (map, terrain) = edits::open_map(script);
        let mut game = Game::new(".");
        game.entity(game.map).insert((map, pose));
        let model = Model {
            terrain,
            characters: default(),
            names: Vec::new(),
            is_map_disabled: false,
        };
        let mut play = Self {
            script,
            game,
            model,
            tick: 0,
            tally: default(),
            pose,
            #[cfg(feature = "serde")]
            saved: None,
            #[cfg(feature = "serde")]
            replay: None,
        };
        play.set_up_app();
        script.ground.iter().for_each(|&edit| play.edit(edit));
        play
    }

    fn set_up_app(&mut self) {
        reports::listen(&mut self.game.app);
        if self.script.tight_budget {
            self.game.app.insert_resource(SearchBudget::new(200));
        }
    }

    pub fn run_actions(&mut self) -> Result<(), Fault> {
        for (tick, action) in &self.script.actions {
            while self.tick < u32::from(*tick) {
                self.run_tick()?;
            }
            self.act(action);
        }
        Ok(())
    }

    pub fn act(&mut self, action: &Action) {
        self.trace(format_args!("{action:?}"));
        match action {
            Action::Spawn(name, spot, body, speed, traits) => {
                self.spawn(*name, *spot, *body, *speed, traits)
            }
            Action::Tell(name, command) => self.tell(*name, command),
            Action::Group(group) => self.order_group(group),
            Action::Edit(edit) => self.edit(*edit),
            Action::DisableMap(is_disabled) => {
                components::set(
                    &mut self.game.entity(self.game.map),
                    is_disabled.then_some(Disabled),
                );
                self.model.is_map_disabled = *is_disabled;
                for who in self.model.characters.values_mut() {
                    who.disturb();
                    // Steering needs no map, so it would go on with no walls to stop it.
                    if *is_disabled && who.is_steered {
                        self.game.get_mut::<MovingBehaviour>(who.entity).stop();
                    }
                }
            }
            Action::Save | Action::Rewind | Action::LoadInPlace | Action::LoadAfresh => {
                #[cfg(feature = "serde")]
                self.save_or_load(action);
            }
        }
    }

    /// Runs and checks one tick, and says whether anybody moved or any event fired.
    pub fn run_tick(&mut self) -> Result<bool, Fault> {
        self.open_doors();
        self.animate_links();
        #[cfg(feature = "serde")]
        self.interrupt();
        self.game.run(1);
        self.tick += 1;
        let (observed, read) = reports::take(&mut self.game.app, self.script.shape);
        #[cfg(feature = "serde")]
        self.record(&observed);
        self.check_tick(&observed, &read)
    }

    fn animate_links(&mut self) {
        for who in self.model.characters.values() {
            let mut entity = self.game.entity(who.entity);
            if entity
                .get::<LinkCrossing>()
                .is_some_and(LinkCrossing::awaits_game)
            {
                entity.get_mut::<Transform>().unwrap().translation += Vec3::ONE;
                if self.tick.is_multiple_of(16) {
                    entity.get_mut::<LinkCrossing>().unwrap().finish();
                }
            }
        }
    }

    /// Lets on each character that has waited long enough before a door.
    fn open_doors(&mut self) {
        for who in self.model.characters.values_mut() {
            let Some(Door::Shut { cell, ticks }) = &mut who.door else {
                continue;
            };
            *ticks += 1;
            let stop = self.game.app.world_mut().get_mut::<StopBefore>(who.entity);
            if let Some(mut stop) = stop.filter(|stop| stop.tile().is_some())
                && *ticks > self.script.door_delay.into()
            {
                stop.let_on();
                who.door = Some(Door::Open(*cell));
                (who.heard.halt, who.heard.explains_halt, who.ticks_in_state) = (None, false, 0);
            }
        }
    }

    /// The position in the world of the middle of a footprint.
    fn position_of(&self, place: Cell, size: i32) -> Vec3 {
        self.pose
            .transform_point(self.script.shape.middle(place, size).extend(HEIGHT))
    }

    /// An entity's position in the map's own space.
    pub fn local_position(&self, entity: Entity) -> Vec3 {
        self.to_local(self.game.get::<Transform>(entity).translation)
    }

    pub fn to_local(&self, position: Vec3) -> Vec3 {
        self.pose.rotation.inverse() * (position - self.pose.translation)
    }

    /// Prints a line if `TILEPATH_TRACE` is set.
    pub fn trace(&self, line: std::fmt::Arguments) {
        static IS_WANTED: std::sync::LazyLock<bool> =
            std::sync::LazyLock::new(|| std::env::var_os("TILEPATH_TRACE").is_some());
        if *IS_WANTED {
            println!("{:5} {line}", self.tick);
        }
    }
}
