//! The picture of the floor on view, and the controls.

use bevy::prelude::*;
use bevy_ecs_tilemap::prelude::*;
use bevy_egui::egui::Color32;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

use super::dwarves::Dwarf;
use super::works::{Plans, Work};
use super::{FLOORS, SIDE};

const ROCK: u32 = 77;
const PLAN: Color32 = Color32::from_rgba_premultiplied(35, 60, 110, 70);
const FAST: f32 = 4.0;

#[derive(Resource, Default)]
struct Tool(Work);

pub fn plugin(app: &mut App) {
    app.init_resource::<Tool>()
        .add_systems(Startup, spawn_picture)
        .add_systems(Update, (take_clicks, paint))
        .add_systems(EguiPrimaryContextPass, (show_controls, show_plans));
}

/// One tilemap shows every floor in turn. Sixty would be a million entities.
fn spawn_picture(mut commands: Commands, mut view: ResMut<View>, art: Res<Art>) {
    let (size, tilemap) = (TilemapSize::new(SIDE, SIDE), commands.spawn_empty().id());
    let mut storage = TileStorage::empty(size);
    fill_tilemap(
        TileTextureIndex(ROCK),
        size,
        TilemapId(tilemap),
        &mut commands,
        &mut storage,
    );
    commands.entity(tilemap).insert(TilemapBundle {
        size,
        storage,
        grid_size: TILE.into(),
        tile_size: TILE.into(),
        texture: TilemapTexture::Single(art.tiles.clone()),
        ..default()
    });
    view.bounds = Some(Rect::from_corners(-TILE / 2.0, (SIDE as f32 - 0.5) * TILE));
    view.zoom = Some(2.5);
}

fn paint(
    mut tiles: Query<(&TilePos, &mut TileTextureIndex)>,
    (map, view): (Single<Ref<NavMap>>, Res<View>),
    mut shown: Local<Option<u16>>,
) {
    if shown.replace(view.floor) == Some(view.floor) && !map.is_changed() {
        return;
    }
    for (position, mut texture) in &mut tiles {
        let cell = NavPos::new(position.x as i32, position.y as i32).on_floor(view.floor);
        let tile = map
            .grid()
            .symbol_at(cell, 0)
            .and_then(|symbol| map.grid().tile(symbol));
        texture.set_if_neq(TileTextureIndex(
            tile.and_then(Tile::texture).unwrap_or(ROCK),
        ));
    }
}

fn take_clicks(
    mut plans: ResMut<Plans>,
    (cursor, tool, view): (Res<Cursor>, Res<Tool>, Res<View>),
) {
    for drag in cursor
        .drags()
        .iter()
        .filter(|drag| drag.button == MouseButton::Left)
    {
        for cell in drag.cells() {
            let plan = (NavPos::new(cell.x, cell.y).on_floor(view.floor), tool.0);
            if !plans.sites.contains(&plan) {
                info!("planned {:?} at {}", plan.1, plan.0);
                plans.sites.insert(0, plan);
            }
        }
    }
}

fn show_controls(
    mut egui: EguiContexts,
    (mut tool, mut view, mut time): (ResMut<Tool>, ResMut<View>, ResMut<Time<Virtual>>),
    (plans, map): (Res<Plans>, Single<&NavMap>),
    dwarves: Query<(Entity, &NavFloor), With<Dwarf>>,
) -> Result {
    ui::top_bar(egui.ctx_mut()?, "Fortress", |ui| {
        for work in [Work::Tunnel, Work::Stairs, Work::Ramp, Work::Chute] {
            ui.selectable_value(&mut tool.0, work, format!("{work:?}"));
        }
        ui.separator();
        for (label, floor) in [
            ("Up", view.floor.saturating_sub(1)),
            ("Down", (view.floor + 1).min(FLOORS - 1)),
        ] {
            if ui.button(label).clicked() {
                (view.floor, view.follow) = (floor, None);
                info!("showing depth {floor}");
            }
        }
        let mut follows = view.follow.is_some();
        if ui.checkbox(&mut follows, "Follow").changed() {
            let deepest = dwarves.iter().max_by_key(|(_, floor)| floor.0);
            view.follow = deepest.map(|(dwarf, _)| dwarf).filter(|_| follows);
        }
        let mut is_fast = time.relative_speed() == FAST;
        ui.checkbox(&mut is_fast, "Fast");
        time.set_relative_speed(if is_fast { FAST } else { 1.0 });
        ui.separator();
        ui.label(format!(
            "Depth {} of {}. {} links",
            view.floor,
            plans.deepest,
            map.grid().links().len()
        ));
    });
    if let Some((_, floor)) = view.follow.and_then(|dwarf| dwarves.get(dwarf).ok()) {
        view.floor = floor.0;
    }
    Ok(())
}

fn show_plans(
    mut egui: EguiContexts,
    (plans, view): (Res<Plans>, Res<View>),
    map: Single<&NavMap>,
) -> Result {
    let painter = ui::MapPainter::new(egui.ctx_mut()?, &view);
    for &(site, work) in plans
        .sites
        .iter()
        .filter(|(site, _)| site.floor == view.floor)
    {
        match work {
            Work::Tunnel => painter.fill_tile(map.tile_to_world(site), PLAN),
            _ => painter.frame_tile(map.tile_to_world(site), ui::GOLD),
        }
    }
    Ok(())
}
