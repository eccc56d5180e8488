//! Thousands of characters cross a town of 512×320 tiles, each to one of four flags. Drag to paint walls.
//!
//! However many characters need a route, a tick searches no more than the `SearchBudget` allows. With flow
//! fields, the characters that go to one flag share one search of the whole town. That is faster for the larger crowds.

use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

use crate::drawing::{HOUSE, PAINT, blank_picture, set_wall, spawn_map};
use crate::{Bound, IS_DEV, Level, Occupants};

const SIZE: UVec2 = UVec2::new(512, 320);
/// The side of a plot. Each plot has at most one house, away from its edges, so no street is blocked.
const PLOT: i32 = 16;
pub const CROWDS: [usize; 4] = [2000, 5000, 10_000, 50_000];

#[derive(Resource)]
pub struct Town {
    pub flags: [NavPos; 4],
    /// One pixel for each cell.
    picture: Handle<Image>,
    rng: fastrand::Rng,
}

/// Any change gives everybody a new order on one tick.
#[derive(Resource, Clone, Copy, PartialEq)]
pub struct Settings {
    pub characters: usize,
    pub flow_fields: bool,
}

/// The progress of those orders.
#[derive(Resource, Default)]
pub struct Wave {
    pub waiting: EntityHashSet,
    pub ticks: u32,
    pub from_fields: usize,
}

pub fn plugin(app: &mut App) {
    let orders = (resize_crowd, give_orders)
        .chain()
        .run_if(resource_changed::<Settings>);
    let after_moving = (follow_wave, start_again).after(PathfindingSystems::Move);
    app.init_resource::<Wave>()
        .add_systems(OnEnter(Level::Town), setup)
        .add_systems(Update, (orders, paint).run_if(in_state(Level::Town)))
        .add_systems(FixedUpdate, after_moving.run_if(in_state(Level::Town)));
}

fn setup(
    mut commands: Commands,
    mut images: ResMut<Assets<Image>>,
    mut view: ResMut<View>,
) -> Result {
    let mut rng = fastrand::Rng::with_seed(5);
    let mut grid = NavGrid::new(SIZE.x, SIZE.y)?;
    let mut picture = blank_picture(SIZE);
    for cell in houses(&mut rng) {
        set_wall(&mut grid, &mut picture, cell, Some(HOUSE))?;
    }
    let picture = images.add(picture);
    spawn_map(&mut commands, Level::Town, grid, picture.clone(), &mut view);
    commands.insert_resource(Occupants(false));
    commands.insert_resource(Settings {
        characters: if IS_DEV { 2000 } else { 10_000 },
        flow_fields: false,
    });
    commands.insert_resource(Town {
        flags: default(),
        picture,
        rng,
    });
    Ok(())
}

fn houses(rng: &mut fastrand::Rng) -> Vec<NavPos> {
    let mut span = |plot: i32| plot * PLOT + rng.i32(1..7)..(plot + 1) * PLOT - rng.i32(1..7);
    let (plots, mut cells) = (SIZE.as_ivec2() / PLOT, Vec::new());
    for plot in 0..plots.element_product() {
        let (columns, rows) = (span(plot % plots.x), span(plot / plots.x));
        cells.extend(rows.flat_map(|y| columns.clone().map(move |x| NavPos::new(x, y))));
    }
    cells
}

impl Town {
    /// Returns a blocked cell if the whole town has been painted over.
    fn open_cell(&mut self, grid: &NavGrid) -> NavPos {
        let size = SIZE.as_ivec2();
        let any = || NavPos::new(self.rng.i32(0..size.x), self.rng.i32(0..size.y));
        let mut tries = std::iter::repeat_with(any).take(100);
        tries
            .find(|&cell| grid.is_walkable(cell))
            .unwrap_or_default()
    }

    fn somewhere(&mut self, map: &NavMap) -> Vec3 {
        map.tile_to_world(self.open_cell(map.grid())).extend(0.0)
    }
}

fn resize_crowd(
    mut commands: Commands,
    crowd: Query<Entity, With<Bound>>,
    settings: Res<Settings>,
    map: Single<&NavMap>,
    mut town: ResMut<Town>,
) {
    for entity in crowd.iter().skip(settings.characters) {
        commands.entity(entity).despawn();
    }
    for index in crowd.count()..settings.characters {
        let speed = 160.0 + 160.0 * town.rng.f32();
        commands.spawn((
            Bound(index % town.flags.len()),
            Transform::from_translation(town.somewhere(&map)),
            MovingBehaviour::new(speed, 40.0 * speed),
            DespawnOnExit(Level::Town),
        ));
    }
}

fn give_orders(
    mut commands: Commands,
    crowd: Query<(Entity, &Bound)>,
    settings: Res<Settings>,
    map: Single<&NavMap>,
    mut town: ResMut<Town>,
) {
    town.flags = std::array::from_fn(|_| town.open_cell(map.grid()));
    for (entity, bound) in &crowd {
        commands.entity(entity).insert((
            TargetPos::tile(town.flags[bound.0]),
            Pathfinder::optimal().with_flow_field(settings.flow_fields),
        ));
    }
    commands.insert_resource(Wave {
        waiting: crowd.iter().map(|(entity, _)| entity).collect(),
        ..default()
    });
}

fn follow_wave(
    mut paths: MessageReader<ComputedPath>,
    mut wave: ResMut<Wave>,
    settings: Res<Settings>,
) {
    if wave.waiting.is_empty() {
        paths.clear();
        return;
    }
    wave.ticks += 1;
    for path in paths.read() {
        let is_shared = path.steps == 0 && path.length > 1;
        if wave.waiting.remove(&path.entity) && is_shared {
            wave.from_fields += 1;
        }
    }
    if wave.waiting.is_empty() {
        info!(
            "answered {} orders in {} ticks, {} from flow fields",
            settings.characters, wave.ticks, wave.from_fields
        );
    }
}

/// A character that reaches its flag starts again from another place.
fn start_again(
    mut arrivals: MessageReader<Arrived>,
    mut crowd: Query<(&mut Transform, &mut TargetPos, &Bound)>,
    map: Single<&NavMap>,
    mut town: ResMut<Town>,
) {
    for arrived in arrivals.read() {
        if let Ok((mut transform, mut target, bound)) = crowd.get_mut(arrived.entity) {
            transform.translation = town.somewhere(&map);
            *target = TargetPos::tile(town.flags[bound.0]);
        }
    }
}

/// Only edits the grid. The plugin searches again for the characters whose paths break.
fn paint(
    mut map: Single<&mut NavMap>,
    mut images: ResMut<Assets<Image>>,
    town: Res<Town>,
    cursor: Res<Cursor>,
) -> Result {
    for drag in cursor.drags() {
        let (wall, brush) = match drag.button {
            MouseButton::Left => (Some(PAINT), 0..2),
            MouseButton::Right => (None, -3..4),
            _ => continue,
        };
        let mut picture = images
            .get_mut(&town.picture)
            .ok_or("the town has no picture")?;
        for at in drag.cells() {
            for (x, y) in brush
                .clone()
                .flat_map(|x| brush.clone().map(move |y| (x, y)))
            {
                let cell = NavPos::new(at.x + x, at.y + y);
                if map.grid().contains(cell) {
                    set_wall(map.grid_mut(), &mut picture, cell, wall)?;
                }
            }
        }
    }
    Ok(())
}
