//! An app that takes one tick for each update.

use bevy::app::Plugins;
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_tilepath::prelude::*;

use crate::logs;

pub fn at(x: i32, y: i32) -> NavPos {
    NavPos::new(x, y)
}

#[derive(Deref, DerefMut)]
pub struct Game(App);

impl Game {
    pub fn new() -> Self {
        Self::with(PathfindingPlugin::default())
    }

    pub fn with<M>(plugins: impl Plugins<M>) -> Self {
        logs::start();
        let mut app = App::new();
        app.add_plugins(MinimalPlugins)
            .add_plugins(plugins)
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        app.finish();
        app.cleanup();
        // These worlds are so small that waking threads would take most of the time.
        for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        // The first update has no tick.
        app.update();
        Self(app)
    }

    pub fn ticks(&mut self, count: usize) {
        (0..count).for_each(|_| self.update());
    }

    pub fn frames_without_a_tick(&mut self, count: usize) {
        self.insert_resource(TimeUpdateStrategy::FixedTimesteps(0));
        self.ticks(count);
        self.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    #[track_caller]
    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.world().get(entity).expect("it has the component")
    }

    #[track_caller]
    pub fn grid(&self, map: Entity) -> &NavGrid {
        self.get::<NavMap>(map).grid()
    }

    pub fn grid_mut(&mut self, map: Entity) -> &mut NavGrid {
        let map = self.world_mut().get_mut::<NavMap>(map).unwrap();
        map.into_inner().grid_mut()
    }

    /// A floor as `NavGrid::from_ascii` would read it, with `/` between rows.
    pub fn picture(&self, map: Entity, floor: u16) -> String {
        let size = &self.grid(map).floors()[usize::from(floor)];
        self.picture_of(map, at(0, 0).on_floor(floor), size.width(), size.height())
    }

    /// The same for a rectangle with this bottom left cell.
    pub fn picture_of(&self, map: Entity, corner: NavPos, width: u32, height: u32) -> String {
        let grid = self.grid(map);
        let pos = |x, y| at(corner.x + x as i32, corner.y + y as i32).on_floor(corner.floor);
        let cell = |x: u32, y: u32| match grid.weight(pos(x, y)) {
            None => '#',
            Some(1.0) => '.',
            Some(weight) => char::from_digit(weight as u32, 10).unwrap(),
        };
        let row = |y| (0..width).map(|x| cell(x, y)).collect::<String>();
        let rows: Vec<_> = (0..height).rev().map(row).collect();
        rows.join("/")
    }

    pub fn send(&mut self, map: Entity, from: NavPos, to: NavPos) -> Entity {
        let start = self.get::<NavMap>(map).tile_to_world(from);
        self.spawn((
            Transform::from_translation(start.extend(0.0)),
            NavFloor(from.floor),
            OnMap(map),
            TargetPos::tile(to),
            Pathfinder::optimal(),
            MovingBehaviour::new(300.0, 20_000.0),
        ))
    }

    pub fn position(&self, walker: Entity) -> Vec2 {
        self.get::<Transform>(walker).translation.xy()
    }

    pub fn state(&self, walker: Entity) -> PathState {
        self.get::<PathStatus>(walker).state()
    }

    /// Runs until a character has arrived, and returns the tiles that it was in.
    #[track_caller]
    pub fn walk(&mut self, walker: Entity) -> Vec<NavPos> {
        self.walk_checking(walker, |_| {})
    }

    /// The same, showing `check` its position after each tick.
    #[track_caller]
    pub fn walk_checking(&mut self, walker: Entity, mut check: impl FnMut(Vec2)) -> Vec<NavPos> {
        let mut tiles = Vec::new();
        for _ in 0..2000 {
            self.update();
            check(self.position(walker));
            tiles.extend(self.get::<CurrentTile>(walker).get());
            if self.state(walker) == PathState::Arrived {
                tiles.dedup();
                return tiles;
            }
        }
        panic!("it never arrived, and is {:?}", self.state(walker));
    }
}
