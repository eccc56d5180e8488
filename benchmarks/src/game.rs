//! A headless app whose ticks are run, and timed, one by one.

use std::time::{Duration, Instant};

use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

pub const TILE: f32 = 16.0;

pub struct Game(pub App);

impl Game {
    /// An app with no plugin, whose ticks are 1/64 of a second.
    pub fn bare() -> Self {
        let mut time = Time::<()>::default();
        time.advance_by(Duration::from_secs(1) / 64);
        let mut app = App::new();
        app.add_plugins(TaskPoolPlugin::default())
            .insert_resource(time);
        Self(app)
    }

    pub fn on(grid: NavGrid) -> Self {
        let mut game = Self::bare();
        game.0.add_plugins((
            PathfindingPlugin::default(),
            PathfindingDiagnosticsPlugin::default(),
        ));
        game.0
            .world_mut()
            .spawn(NavMap::new(grid, Vec2::splat(TILE)));
        game
    }

    /// Runs its systems on this thread. Waking the executor's threads would be most of a short tick.
    pub fn in_line(mut self) -> Self {
        self.0.edit_schedule(FixedUpdate, |schedule| {
            schedule.set_executor(SingleThreadedExecutor::new());
        });
        self
    }

    pub fn send(&mut self, from: NavPos, to: NavPos, with: impl Bundle) -> EntityWorldMut<'_> {
        let place = Transform::from_xyz(from.x as f32 * TILE, from.y as f32 * TILE, 0.0);
        self.0.world_mut().spawn((place, TargetPos::tile(to), with))
    }

    /// Runs a tick, and returns its wall time in microseconds.
    pub fn tick(&mut self) -> f64 {
        let start = Instant::now();
        self.0.world_mut().run_schedule(FixedUpdate);
        start.elapsed().as_secs_f64() * 1e6
    }

    /// The first map.
    pub fn map(&mut self) -> Mut<'_, NavMap> {
        let world = self.0.world_mut();
        let found = world.query::<&mut NavMap>().iter_mut(world).next();
        found.expect("the game has a map")
    }

    /// Those who have arrived since the last call.
    pub fn arrivals(&mut self) -> Vec<Entity> {
        let mut messages = self.0.world_mut().resource_mut::<Messages<Arrived>>();
        messages.drain().map(|arrived| arrived.entity).collect()
    }

    pub fn count(&mut self, wanted: impl Fn(&PathStatus) -> bool) -> usize {
        let world = self.0.world_mut();
        world
            .query::<&PathStatus>()
            .iter(world)
            .filter(|status| wanted(status))
            .count()
    }
}

/// Walks a tile in this many ticks, and reaches that speed within two.
pub fn pace(ticks_a_step: u8) -> MovingBehaviour {
    let speed = TILE * 64.0 / f32::from(ticks_a_step);
    MovingBehaviour::new(speed, 40.0 * speed)
}

/// The value that this share of them does not exceed.
pub fn quantile(values: &mut [f64], share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}
