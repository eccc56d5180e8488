//! A headless app with one map, in which a frame is a tick.

use bevy::ecs::component::Mutable;
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::prelude::*;
use bevy::time::{TimePlugin, TimeUpdateStrategy};
use bevy_tilepath::prelude::*;

pub const TILE: f32 = 16.0;
pub const HZ: f32 = 64.0;

pub struct Game {
    pub app: App,
    pub map: Entity,
    /// The cells marked `S` and `G`.
    pub start: NavPos,
    pub goal: NavPos,
}

/// Every event of one type, as observers heard it.
#[derive(Resource)]
struct Heard<E: Send + Sync + 'static>(Vec<E>);

pub fn at(x: i32, y: i32) -> NavPos {
    NavPos::new(x, y)
}

pub fn centre(tile: NavPos) -> Vec2 {
    Vec2::new(tile.x as f32, tile.y as f32) * TILE
}

pub fn standing_on(tile: NavPos) -> impl Bundle {
    (
        Transform::from_translation(centre(tile).extend(7.0)),
        NavFloor(tile.floor),
    )
}

pub fn four_way() -> Pathfinder {
    Pathfinder::default().with_options(SearchOptions::default().with_diagonals(false))
}

/// Runs a claim for a plain character and for an occupant, each with the default search and the optimal one.
pub fn for_each_sort(claim: impl Fn(Sort)) {
    for is_occupant in [false, true] {
        for is_optimal in [false, true] {
            let sort = Sort {
                is_occupant,
                is_optimal,
            };
            println!("{sort:?}");
            claim(sort);
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Sort {
    pub is_occupant: bool,
    pub is_optimal: bool,
}

/// One corridor that winds through every other row.
pub fn maze(side: i32) -> NavGrid {
    let mut grid = NavGrid::new(side as u32, side as u32).unwrap();
    for y in (1..side).step_by(2) {
        let gap = if y % 4 == 1 { side - 1 } else { 0 };
        for x in (0..side).filter(|&x| x != gap) {
            grid.set_blocked(at(x, y), true).unwrap();
        }
    }
    grid
}

pub fn new_app(plugin: PathfindingPlugin) -> App {
    new_app_with(|app| _ = app.add_plugins(plugin))
}

pub fn new_app_with(set_up: impl FnOnce(&mut App)) -> App {
    crate::logs::start();
    let mut app = App::new();
    set_up(&mut app);
    app.add_plugins(TimePlugin)
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    for (_, schedule) in app.world_mut().resource_mut::<Schedules>().iter_mut() {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    listen::<ComputedPath>(&mut app);
    listen::<Arrived>(&mut app);
    listen::<PathBlocked>(&mut app);
    listen::<LinkStarted>(&mut app);
    listen::<LinkTaken>(&mut app);
    listen::<FloorChanged>(&mut app);
    listen::<WaypointReached>(&mut app);
    listen::<TileEntered>(&mut app);
    listen::<StoppedBefore>(&mut app);
    listen::<AllowanceSpent>(&mut app);
    // The first frame has no tick.
    app.update();
    app
}

fn listen<E: Event + Copy>(app: &mut App) {
    app.insert_resource(Heard::<E>(Vec::new()))
        .add_observer(|event: On<E>, mut heard: ResMut<Heard<E>>| heard.0.push(*event));
}

impl Game {
    /// Rows are parted by `/`, top first.
    pub fn new(case: &str) -> Self {
        let rows: Vec<_> = case.split('/').map(str::trim).collect();
        let find = |mark| {
            let mut marks = rows.iter().rev().zip(0..);
            marks
                .find_map(|(row, y)| Some(at(row.find(mark)? as i32, y)))
                .unwrap_or(at(0, 0))
        };
        let grid = NavGrid::from_ascii(&rows.join("\n").replace(['S', 'G'], ".")).unwrap();
        Self {
            start: find('S'),
            goal: find('G'),
            ..Self::on(grid)
        }
    }

    pub fn on(grid: NavGrid) -> Self {
        let mut app = new_app(PathfindingPlugin::default());
        let map = app
            .world_mut()
            .spawn(NavMap::new(grid, Vec2::splat(TILE)))
            .id();
        Self {
            app,
            map,
            start: at(0, 0),
            goal: at(0, 0),
        }
    }

    pub fn at_hz(mut self, hz: f32) -> Self {
        self.app.insert_resource(Time::<Fixed>::from_hz(hz.into()));
        self
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    /// A character at `S` that is sent to `G`.
    pub fn send(&mut self, with: impl Bundle) -> Entity {
        let who = self.spawn((
            standing_on(self.start),
            four_way(),
            TargetPos::new(centre(self.goal)),
        ));
        self.entity(who).insert(with).id()
    }

    /// A character of some sort, eight-way, with no order.
    pub fn character(&mut self, sort: Sort, tile: NavPos, with: impl Bundle) -> Entity {
        let pathfinder = if sort.is_optimal {
            Pathfinder::optimal()
        } else {
            default()
        };
        let who = self.spawn((standing_on(tile), pathfinder, MovingBehaviour::default()));
        if sort.is_occupant {
            self.entity(who).insert(Occupant::default());
        }
        self.entity(who).insert(with).id()
    }

    pub fn change_options(
        &mut self,
        who: Entity,
        change: impl FnOnce(SearchOptions) -> SearchOptions,
    ) {
        let options = &mut self.get_mut::<Pathfinder>(who).into_inner().options;
        *options = change(options.clone());
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(entity)
    }

    pub fn order(&mut self, who: Entity, tile: NavPos) {
        self.entity(who).insert(TargetPos::tile(tile));
    }

    pub fn get<C: Component>(&self, entity: Entity) -> &C {
        self.app.world().get(entity).unwrap()
    }

    pub fn get_mut<C: Component<Mutability = Mutable>>(&mut self, entity: Entity) -> Mut<'_, C> {
        self.app.world_mut().get_mut(entity).unwrap()
    }

    pub fn grid(&self) -> &NavGrid {
        self.get::<NavMap>(self.map).grid()
    }

    pub fn grid_mut(&mut self) -> &mut NavGrid {
        self.get_mut::<NavMap>(self.map).into_inner().grid_mut()
    }

    pub fn block(&mut self, tile: NavPos, blocked: bool) {
        self.grid_mut().set_blocked(tile, blocked).unwrap();
    }

    pub fn position(&self, who: Entity) -> Vec2 {
        self.get::<Transform>(who).translation.xy()
    }

    pub fn put(&mut self, who: Entity, point: Vec2) {
        self.get_mut::<Transform>(who).translation = point.extend(7.0);
    }

    pub fn velocity(&self, who: Entity) -> Vec2 {
        self.get::<MovingBehaviour>(who).velocity
    }

    /// Worked out from its position, not read from `CurrentTile`.
    pub fn tile(&self, who: Entity) -> NavPos {
        let floor = self.get::<NavFloor>(who).0;
        let tile = self
            .get::<NavMap>(self.map)
            .world_to_tile(self.position(who), floor);
        tile.expect("it is on the map")
    }

    pub fn state(&self, who: Entity) -> PathState {
        self.get::<PathStatus>(who).state()
    }

    pub fn heard<E: Event>(&self) -> &[E] {
        &self.app.world().resource::<Heard<E>>().0
    }

    pub fn forget<E: Event>(&mut self) {
        self.app.world_mut().resource_mut::<Heard<E>>().0.clear();
    }

    pub fn outcomes(&self) -> Vec<RouteOutcome> {
        self.heard::<ComputedPath>()
            .iter()
            .map(|path| path.outcome)
            .collect()
    }

    pub fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.app.update());
    }

    /// Ticks at least once, and returns how often.
    #[track_caller]
    pub fn until(&mut self, mut done: impl FnMut(&mut Self) -> bool) -> u32 {
        for tick in 1..20_000 {
            self.app.update();
            if done(self) {
                return tick;
            }
        }
        panic!("it never happened");
    }

    /// Every position of a character from now until it has arrived or failed, and is at rest.
    #[track_caller]
    pub fn walk(&mut self, who: Entity) -> Vec<Vec2> {
        let mut trail = vec![self.position(who)];
        self.until(|game| {
            let before = trail[trail.len() - 1];
            trail.push(game.position(who));
            let is_over = matches!(game.state(who), PathState::Arrived | PathState::NoRoute(_));
            is_over && game.position(who) == before && game.velocity(who) == Vec2::ZERO
        });
        trail
    }

    #[track_caller]
    pub fn expect_arrived(&self, who: Entity, tile: NavPos) {
        assert_eq!(self.state(who), PathState::Arrived);
        assert_eq!(
            (self.position(who), self.velocity(who)),
            (centre(tile), Vec2::ZERO)
        );
        assert_eq!(self.get::<CurrentTile>(who).get(), Some(tile));
    }

    #[track_caller]
    pub fn expect_walkable(&self, trail: &[Vec2]) {
        let map = self.get::<NavMap>(self.map);
        for &point in trail {
            let tile = map.world_to_tile(point, 0);
            assert!(
                tile.is_some_and(|tile| map.grid().is_walkable(tile)),
                "{point} is blocked"
            );
        }
    }
}

pub fn strides(trail: &[Vec2]) -> Vec<Vec2> {
    trail.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

#[track_caller]
pub fn expect_same(trail: &[Vec2], other: &[Vec2]) {
    assert_eq!(trail.len(), other.len());
    assert!(
        trail.iter().zip(other).all(|(a, b)| a.distance(*b) < 1e-2),
        "{trail:?}\n{other:?}"
    );
}
