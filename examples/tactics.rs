//! Turn-based movement. Click a unit to see how far it can go, and a shaded tile to move it there.
//!
//! All units share one map, and each brings its own rules in its `SearchOptions`. Each is also an obstacle
//! to the others. The keep's door opens for whoever has picked up the key.

use std::collections::HashSet;

use bevy::prelude::*;
use bevy_egui::egui::{Align2, Color32};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

const KEY_TILE: NavPos = NavPos::new(9, 12);
const DOOR_TILE: NavPos = NavPos::new(17, 9);

#[derive(Component)]
struct Unit {
    name: &'static str,
    rules: &'static str,
}

#[derive(Component)]
struct Selected;

#[derive(Component)]
struct Key;

/// The selected unit's route to the cursor, if that is within its range.
#[derive(Resource, Default, PartialEq)]
struct Plan(Option<(Vec<NavPos>, f64)>);

fn main() -> AppExit {
    window_app("tactics")
        .add_plugins(PathfindingPlugin::default())
        .init_resource::<Plan>()
        .add_systems(Startup, setup)
        .add_systems(Update, (log_range, plan_route, take_click).chain())
        .add_systems(EguiPrimaryContextPass, (draw, show_panels))
        .add_observer(end_move)
        .run()
}

/// Each unit with its looks, its start, the weight that one move may cost, and its options.
fn army() -> [(Unit, Costume, NavPos, f64, SearchOptions); 4] {
    let unit = |name, rules| Unit { name, rules };
    let walker = || SearchOptions::optimal().with_diagonals(false);
    [
        (
            unit("Knight", "Fast on roads, and too heavy for a marsh"),
            Costume::Knight,
            NavPos::new(4, 7),
            5.0,
            walker()
                .with_kind_weight("road", 0.5)
                .with_kind_weight("bridge", 0.5)
                .with_forbidden_kinds(["marsh"]),
        ),
        (
            unit("Soldier", "No slower in a forest than on grass"),
            Costume::Hero,
            NavPos::new(3, 9),
            7.0,
            walker().with_kind_weight("forest", 1.0),
        ),
        (
            unit("Ogre", "Two tiles wide: goes only where it fits"),
            Costume::Ogre,
            NavPos::new(2, 2),
            6.0,
            walker().with_size(2),
        ),
        (
            unit("Boat", "Keeps to the water, and passes under the bridge"),
            Costume::Boat,
            NavPos::new(13, 3),
            9.0,
            walker().with_only_kinds(["water", "bridge"]),
        ),
    ]
}

fn setup(mut commands: Commands, art: Res<Art>, mut view: ResMut<View>) -> Result {
    let map = NavMap::new(shipped_map("tactics")?, TILE);
    for (index, (unit, costume, start, reach, options)) in army().into_iter().enumerate() {
        let at = map.tile_to_world(start) + to_middle(&options);
        commands
            .spawn((
                unit,
                art.figure(costume),
                Transform::from_translation(at.extend(0.0)),
                Pathfinder::optimal().with_options(options),
                MovingBehaviour::new(80.0, 3000.0),
                NavRange::new(reach),
                NavObstacle::default(),
            ))
            .insert_if(Selected, || index == 0);
    }
    let place = Transform::from_translation(map.tile_to_world(KEY_TILE).extend(5.0));
    commands.spawn((Key, art.prop(Prop::Key), place));
    commands.spawn((map, MapPicture::default()));
    view.covered = Vec2::new(0.0, ui::BAR_HEIGHT);
    Ok(())
}

/// A big unit's tiles are those of its bottom left corner. This leads from there to its middle.
fn to_middle(options: &SearchOptions) -> Vec2 {
    TILE * (options.size() - 1) as f32 / 2.0
}

/// The tiles that a unit covers when its corner is on this one.
fn footprint(corner: NavPos, options: &SearchOptions) -> impl Iterator<Item = NavPos> + use<> {
    let size = options.size() as i32;
    (0..size * size).map(move |n| NavPos::new(corner.x + n % size, corner.y + n / size))
}

fn covers(corner: NavPos, options: &SearchOptions, tile: NavPos) -> bool {
    footprint(corner, options).any(|covered| covered == tile)
}

/// The cheapest move that puts some part of a unit on a tile. The range knows the way, so this needs no search.
fn route_to(
    tile: NavPos,
    range: &NavRange,
    options: &SearchOptions,
    map: &NavMap,
) -> Option<Route> {
    let range = range.get()?;
    let covering = range
        .cells()
        .filter(|&(corner, _)| covers(corner, options, tile));
    let (corner, _) = covering.min_by(|a, b| a.1.total_cmp(&b.1))?;
    range
        .route_to(map.grid(), corner)
        .filter(|route| route.tiles().len() > 1)
}

fn plan_route(
    unit: Option<Single<(&NavRange, &Pathfinder), (With<Selected>, Without<TargetPos>)>>,
    map: Single<&NavMap>,
    cursor: Res<Cursor>,
    mut plan: ResMut<Plan>,
) {
    let route = unit.zip(cursor.tile).and_then(|(unit, tile)| {
        let route = route_to(tile, unit.0, &unit.1.options, &map)?;
        Some((route.tiles().to_vec(), route.total_weight()))
    });
    if plan.set_if_neq(Plan(route))
        && let Some((tiles, cost)) = &plan.0
    {
        debug!("the route to {} costs {cost}", tiles[tiles.len() - 1]);
    }
}

/// A unit has a `TargetPos` only while it moves, and one moves at a time.
fn take_click(
    mut commands: Commands,
    selected: Single<(Entity, &NavRange, &Pathfinder), (With<Selected>, Without<TargetPos>)>,
    others: Query<(Entity, &CurrentTile, &Pathfinder), (With<Unit>, Without<Selected>)>,
    map: Single<&NavMap>,
    cursor: Res<Cursor>,
) {
    let Some(click) = cursor.click(MouseButton::Left) else {
        return;
    };
    let (selected, range, pathfinder) = *selected;
    let clicked = others.iter().find(|(_, corner, pathfinder)| {
        corner
            .get()
            .is_some_and(|corner| covers(corner, &pathfinder.options, click.tile))
    });
    let route = route_to(click.tile, range, &pathfinder.options, &map);
    if let Some((other, ..)) = clicked {
        commands.entity(selected).remove::<Selected>();
        commands.entity(other).insert(Selected);
    } else if let Some(&end) = route.as_ref().and_then(|route| route.tiles().last()) {
        commands.entity(selected).insert(TargetPos::tile(end));
    } else {
        info!("no move to {}", click.tile);
    }
}

fn end_move(
    arrived: On<Arrived>,
    mut commands: Commands,
    mut units: Query<(&Unit, &mut Pathfinder)>,
    key: Option<Single<Entity, With<Key>>>,
) -> Result {
    let (unit, mut pathfinder) = units.get_mut(arrived.entity)?;
    info!("{} moved to {}", unit.name, arrived.tile);
    commands.entity(arrived.entity).remove::<TargetPos>();
    let is_on_key = covers(arrived.tile, &pathfinder.options, KEY_TILE);
    if let Some(key) = key.filter(|_| is_on_key) {
        info!("{} took the key", unit.name);
        commands.entity(*key).despawn();
        pathfinder.options = pathfinder.options.clone().with_keys(["brass"]);
    }
    Ok(())
}

fn log_range(
    unit: Single<(&Unit, &NavRange), (With<Selected>, Without<TargetPos>)>,
    mut last: Local<String>,
) {
    let Some(range) = unit.1.get() else { return };
    let tiles = range
        .cells()
        .map(|(tile, _)| format!(" {},{}", tile.x, tile.y));
    let line = format!("{} can reach{}", unit.0.name, tiles.collect::<String>());
    if line != *last {
        debug!("{line}");
        *last = line;
    }
}

fn draw(
    mut egui: EguiContexts,
    unit: Single<(&NavRange, &Pathfinder, &CurrentTile), (With<Selected>, Without<TargetPos>)>,
    plan: Res<Plan>,
    map: Single<&NavMap>,
    view: Res<View>,
) -> Result {
    let painter = ui::MapPainter::new(egui.ctx_mut()?, &view);
    let (range, Pathfinder { options, .. }, here) = *unit;
    let middle = |&corner: &NavPos| map.tile_to_world(corner) + to_middle(options);
    let Some(here) = here.get() else {
        return Ok(());
    };
    let corners = range.get().into_iter().flat_map(MovementRange::cells);
    let tiles = corners.flat_map(|(corner, _)| footprint(corner, options));
    let shaded: HashSet<_> = tiles.filter(|&tile| !covers(here, options, tile)).collect();
    for tile in shaded {
        painter.fill_tile(map.tile_to_world(tile), ui::SHADE);
    }
    painter.frame_square(middle(&here), options.size(), ui::GOLD);
    if let Some((tiles, cost)) = &plan.0 {
        let end = tiles[tiles.len() - 1];
        painter.line(tiles.iter().map(middle), Color32::RED);
        painter.frame_square(middle(&end), options.size(), Color32::RED);
        let text = format!("{cost} of {}", range.max_weight);
        painter.label(middle(&end), &text, Color32::WHITE);
    }
    Ok(())
}

fn show_panels(
    mut egui: EguiContexts,
    unit: Single<(&Unit, &Pathfinder), With<Selected>>,
    map: Single<&NavMap>,
    view: Res<View>,
) -> Result {
    let (egui, (unit, pathfinder)) = (egui.ctx_mut()?, *unit);
    let (sign, colour) = match map.grid().can_enter(DOOR_TILE, &pathfinder.options) {
        true => ("The key fits", ui::GREEN),
        false => ("Locked", ui::RED),
    };
    let above = map.tile_to_world(DOOR_TILE) + TILE.with_x(0.0) * 0.7;
    ui::MapPainter::new(egui, &view).label(above, sign, colour);
    ui::top_bar(egui, "Tactics", |ui| {
        ui.label(
            "Click a unit, then a shaded tile. Fetch the key from the marsh to enter the keep",
        );
    });
    ui::card(egui, Align2::LEFT_BOTTOM, |ui| {
        ui.set_width(90.0);
        ui::heading(ui, unit.name);
        ui.label(unit.rules);
    });
    Ok(())
}
