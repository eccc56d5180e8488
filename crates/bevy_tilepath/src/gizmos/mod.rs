//! Draws paths, blocked cells, visited cells and occupants.

mod occupants;

use bevy::gizmos::{GizmoMeshSystems, GizmoPlugin};
use bevy::prelude::*;
use tilepath::NavPos;

use crate::components::{NavFloor, OnMap, Path, Pathfinder, footprint};
use crate::map::{MapLookup, NavMap};

/// A cell's corners, as axial offsets from its centre.
const SQUARE: [Vec2; 4] = [
    vec2(0.5, 0.5),
    vec2(-0.5, 0.5),
    vec2(-0.5, -0.5),
    vec2(0.5, -0.5),
];
const HEXAGON: [Vec2; 6] = [
    vec2(THIRD, THIRD),
    vec2(-THIRD, 2.0 * THIRD),
    vec2(-2.0 * THIRD, THIRD),
    vec2(-THIRD, -THIRD),
    vec2(THIRD, -2.0 * THIRD),
    vec2(2.0 * THIRD, -THIRD),
];
const THIRD: f32 = 1.0 / 3.0;
/// Outlines are drawn a little small, so that those of neighbours do not cover each other.
const INSET: f32 = 0.85;

/// A debugging plugin that draws every character's path as a red line. [`PathGizmos`] sets what else it draws.
///
/// It draws nothing in an app that lacks Bevy's `GizmoPlugin`.
#[derive(Clone, Copy, Debug, Default)]
pub struct PathGizmosPlugin;

impl Plugin for PathGizmosPlugin {
    fn build(&self, app: &mut App) {
        // The settings exist immediately and in every app, so that code that changes them needs no check.
        let mut store = app.world_mut().get_resource_or_init::<GizmoConfigStore>();
        if store.get_config::<PathGizmos>().is_none() {
            store.insert(GizmoConfig::default(), PathGizmos::default());
        }
        app.register_type::<PathGizmos>();
    }

    fn finish(&self, app: &mut App) {
        if !app.is_plugin_added::<GizmoPlugin>() {
            return;
        }
        let (config, settings) = app
            .world()
            .resource::<GizmoConfigStore>()
            .config::<PathGizmos>();
        let (config, settings) = (config.clone(), settings.clone());
        let draw = (draw_blocked, draw_visited, draw_paths).chain_ignore_deferred();
        let occupants = (occupants::draw_held, occupants::draw_waiting).chain_ignore_deferred();
        let draw = (draw, occupants).chain_ignore_deferred();
        app.insert_gizmo_config(settings, config)
            .add_systems(Last, draw.before(GizmoMeshSystems));
    }
}

/// The settings of [`PathGizmosPlugin`]. By default, only paths are drawn.
///
/// This is a gizmo config group, so Bevy's `GizmoConfig` sets the line width.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// fn show_walls(mut store: ResMut<GizmoConfigStore>) {
///     let (_, gizmos) = store.config_mut::<PathGizmos>();
///     gizmos.blocked = true;
/// }
/// ```
#[derive(GizmoConfigGroup, Reflect, Clone, Debug, PartialEq)]
#[type_path = "bevy_tilepath::gizmos"]
#[reflect(Default, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathGizmos {
    /// Whether to draw the remaining part of each path. The default is `true`.
    pub paths: bool,
    /// Whether to outline every cell that is not walkable. This is slow on a large map.
    pub blocked: bool,
    /// Whether to outline the cells that searches have visited, for characters with
    /// [`Pathfinder::record_visited`].
    pub visited: bool,
    /// Whether to outline the cells that each [`Occupant`](crate::Occupant) stands on or has reserved.
    pub held: bool,
    /// Whether to draw a ring round each occupant that is [`Waiting`](crate::PathState::Waiting) or
    /// [`Blocked`](crate::PathState::Blocked). A blocked occupant also gets a line to its blocker.
    pub waiting: bool,
    /// The only floor to draw, or `None` to draw every floor.
    pub floor: Option<u16>,
    /// The only character to draw the path, cells and ring of, or `None` to draw them for every character.
    pub character: Option<Entity>,
    /// The colour of paths.
    pub path_color: Color,
    /// The colour of blocked cells.
    pub blocked_color: Color,
    /// The colour of visited cells.
    pub visited_color: Color,
    /// The colour of the cells that occupants stand on or have reserved.
    pub held_color: Color,
    /// The colour of a waiting occupant's ring.
    pub waiting_color: Color,
    /// The colour of a blocked occupant's ring, and of the line to its blocker.
    pub blocker_color: Color,
}

impl Default for PathGizmos {
    fn default() -> Self {
        Self {
            paths: true,
            blocked: false,
            visited: false,
            held: false,
            waiting: false,
            floor: None,
            character: None,
            path_color: Color::srgb(1.0, 0.0, 0.0),
            blocked_color: Color::srgba(1.0, 0.6, 0.1, 0.7),
            visited_color: Color::srgba(0.6, 0.9, 1.0, 0.5),
            held_color: Color::srgba(0.4, 1.0, 0.6, 0.4),
            waiting_color: Color::srgb(1.0, 0.9, 0.2),
            blocker_color: Color::srgb(1.0, 0.2, 0.8),
        }
    }
}

impl PathGizmos {
    fn shows(&self, floor: u16) -> bool {
        self.floor.is_none_or(|only| only == floor)
    }

    fn follows(&self, character: Entity) -> bool {
        self.character.is_none_or(|only| only == character)
    }
}

fn draw_paths(
    mut gizmos: Gizmos<PathGizmos>,
    maps: Query<(Entity, &NavMap)>,
    characters: Query<(
        Entity,
        &Path,
        &Pathfinder,
        &NavFloor,
        &GlobalTransform,
        Option<&OnMap>,
    )>,
) {
    let settings = gizmos.config_ext;
    if !gizmos.config.enabled || !settings.paths {
        return;
    }
    let maps = MapLookup::new(maps);
    for (entity, path, pathfinder, floor, transform, on_map) in &characters {
        let Some(found) = maps.find(on_map).filter(|_| settings.follows(entity)) else {
            continue;
        };
        let size = UVec2::splat(footprint(&pathfinder.options));
        let (mut from, mut from_floor) = (drawn_position(found.map, transform), floor.0);
        for (tile, by_link) in path.waypoints() {
            let to = found
                .map
                .grid_transform(tile.floor)
                .for_footprint(size)
                .centre(tile);
            if !by_link && tile.floor == from_floor && settings.shows(tile.floor) {
                let [from, to] = [from, to].map(|point| found.map.on_floor(point, tile.floor));
                gizmos.line(from, to, settings.path_color);
            }
            (from, from_floor) = (to, tile.floor);
        }
    }
}

fn draw_blocked(mut gizmos: Gizmos<PathGizmos>, maps: Query<&NavMap>) {
    let settings = gizmos.config_ext;
    if !gizmos.config.enabled || !settings.blocked {
        return;
    }
    for map in &maps {
        let floors = (0..).zip(map.grid().floors());
        for (number, floor) in floors.filter(|&(number, _)| settings.shows(number)) {
            let row = |y| {
                floor
                    .columns()
                    .map(move |x| NavPos::new(x, y).on_floor(number))
            };
            let cells = floor.rows().flat_map(row);
            for cell in cells.filter(|&cell| !map.grid().is_walkable(cell)) {
                outline(&mut gizmos, map, cell, settings.blocked_color);
            }
        }
    }
}

fn draw_visited(
    mut gizmos: Gizmos<PathGizmos>,
    maps: Query<(Entity, &NavMap)>,
    characters: Query<(Entity, &Path, Option<&OnMap>)>,
) {
    let settings = gizmos.config_ext;
    if !gizmos.config.enabled || !settings.visited {
        return;
    }
    let maps = MapLookup::new(maps);
    for (entity, path, on_map) in &characters {
        let Some(found) = maps.find(on_map).filter(|_| settings.follows(entity)) else {
            continue;
        };
        for &cell in path
            .visited()
            .iter()
            .filter(|cell| settings.shows(cell.floor))
        {
            outline(&mut gizmos, found.map, cell, settings.visited_color);
        }
    }
}

fn outline(gizmos: &mut Gizmos<PathGizmos>, map: &NavMap, cell: NavPos, color: Color) {
    let transform = map.grid_transform(cell.floor);
    let centre = transform.centre(cell);
    let corners: &[Vec2] = if map.grid().shape().is_hex() {
        &HEXAGON
    } else {
        &SQUARE
    };
    let closed = corners.iter().chain(&corners[..1]);
    let points = closed.map(|&corner| centre + transform.to_world.matrix2 * corner * INSET);
    gizmos.linestrip(points.map(|point| map.on_floor(point, cell.floor)), color);
}

/// The point of a map's plane that an entity is drawn over in this frame.
fn drawn_position(map: &NavMap, transform: &GlobalTransform) -> Vec2 {
    map.plane().project(transform.translation()).xy()
}
