//! The fog of war, the selected unit's range and route, and the panels.

use std::collections::HashSet;

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::{Button, Color32, RichText};
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

use super::player::{Plan, Selected};
use super::{Place, Raider, Turn, Unit, footprint, muster, to_middle};

const SIGHT: u32 = 6;
const FOG: Color32 = Color32::from_black_alpha(150);

/// The tiles that any of your units sees.
#[derive(Resource, Default)]
pub struct InSight(HashSet<NavPos>);

pub fn look_round(
    yours: Query<&CurrentTile, (With<Unit>, Without<Raider>)>,
    mut raiders: Query<(&CurrentTile, &mut Figure), With<Raider>>,
    map: Single<&NavMap>,
    mut seen: ResMut<InSight>,
) {
    let viewers = yours.iter().filter_map(|tile| tile.get());
    seen.0 = viewers
        .flat_map(|tile| map.grid().field_of_view(tile, SIGHT))
        .collect();
    for (tile, mut figure) in &mut raiders {
        let tile = tile.get().filter(|tile| seen.0.contains(tile));
        if std::mem::replace(&mut figure.is_hidden, tile.is_none())
            && let Some(tile) = tile
        {
            info!("a raider comes into sight at {tile}");
        }
    }
}

/// This matters only when the map does not fit the window, as on a phone.
pub fn follow_selected(unit: Single<Entity, With<Selected>>, mut view: ResMut<View>) {
    view.follow = Some(*unit);
}

pub fn draw_fog(
    mut egui: EguiContexts,
    seen: Res<InSight>,
    map: Single<&NavMap>,
    view: Res<View>,
) -> Result {
    let painter = ui::MapPainter::new(egui.ctx_mut()?, &view);
    let floor = &map.grid().floors()[0];
    let rows = (0..floor.height() as i32)
        .flat_map(|y| (0..floor.width() as i32).map(move |x| NavPos::new(x, y)));
    for tile in rows.filter(|tile| !seen.0.contains(tile)) {
        painter.veil_tile(map.tile_to_world(tile), FOG);
    }
    Ok(())
}

pub fn draw_health(
    mut egui: EguiContexts,
    units: Query<(&Unit, &Transform, &Figure, &Pathfinder, Has<Raider>)>,
    view: Res<View>,
) -> Result {
    let painter = ui::MapPainter::new(egui.ctx_mut()?, &view);
    for (unit, transform, _, pathfinder, is_raider) in units.iter().filter(|unit| !unit.2.is_hidden)
    {
        let above =
            transform.translation.xy() + Vec2::Y * TILE.y * 0.75 * pathfinder.options.size() as f32;
        painter.pips(
            above,
            unit.health,
            if is_raider { ui::RED } else { ui::GREEN },
        );
    }
    Ok(())
}

pub fn draw_range(
    mut egui: EguiContexts,
    unit: Single<(&Unit, &NavRange, Place), (With<Selected>, Without<TargetPos>)>,
    plan: Res<Plan>,
    map: Single<&NavMap>,
    view: Res<View>,
) -> Result {
    let painter = ui::MapPainter::new(egui.ctx_mut()?, &view);
    let (unit, range, (here, Pathfinder { options, .. })) = *unit;
    let middle = |&corner: &NavPos| map.tile_to_world(corner) + to_middle(options);
    let Some(here) = here.get() else {
        return Ok(());
    };
    let corners = range
        .get()
        .filter(|_| !unit.has_moved)
        .into_iter()
        .flat_map(MovementRange::cells);
    let mut shaded: HashSet<_> = corners
        .flat_map(|(corner, _)| footprint(corner, options))
        .collect();
    footprint(here, options).for_each(|own| _ = shaded.remove(&own));
    for tile in shaded {
        painter.fill_tile(map.tile_to_world(tile), ui::SHADE);
    }
    painter.frame_square(middle(&here), options.size(), ui::GOLD);
    if let Some(route) = &plan.0
        && let Some(end) = route.tiles().last()
    {
        painter.line(route.tiles().iter().map(middle), Color32::RED);
        painter.frame_square(middle(end), options.size(), Color32::RED);
        painter.label(
            middle(end),
            &format!("{} of {}", route.total_weight(), unit.reach),
            Color32::WHITE,
        );
    }
    Ok(())
}

pub fn show_panels(
    mut commands: Commands,
    mut egui: EguiContexts,
    selected: Option<Single<&Unit, With<Selected>>>,
    units: Query<(Has<Raider>, Has<TargetPos>), With<Unit>>,
    mut turn: ResMut<Turn>,
) -> Result {
    let egui = egui.ctx_mut()?;
    let raiders = units.iter().filter(|unit| unit.0).count();
    ui::top_bar(egui, "Tactics", |ui| {
        let may_end = *turn == Turn::Yours && units.iter().all(|unit| !unit.1);
        let button = ui.add_enabled(may_end, Button::new("End turn"));
        ui::name(&button, "End turn");
        if button.clicked() {
            *turn = Turn::Raiders;
        }
        if ui.button("Start again").clicked() {
            commands.run_system_cached(muster);
        }
        let status = match (raiders, *turn) {
            (0, _) => "You have won".to_owned(),
            _ if raiders == units.iter().count() => "The raiders have won".to_owned(),
            (_, Turn::Yours) => format!("Your turn. Raiders left: {raiders}"),
            (_, Turn::Raiders) => "The raiders' turn".to_owned(),
        };
        ui::status(ui, RichText::new(status).color(ui::GOLD));
    });
    ui::side_bar(egui, "unit", 185.0, |ui| {
        if let Some(unit) = selected {
            ui::heading(ui, unit.name);
            ui.label(unit.rules);
            ui.label(match (unit.has_moved, unit.has_struck) {
                (_, true) => "It has finished its turn.",
                (true, _) => "It has moved, and can still strike.",
                _ => "It can move and strike.",
            });
            ui.separator();
        }
        ui.weak(ui::mouse_or_touch(
            "Click a unit, and then click a shaded tile to move it.",
            "Tap a unit. Tap a shaded tile to see the route, and tap it again to move.",
        ));
        ui.weak("A move ends beside an enemy. Pick a raider beside the unit to strike it.");
    });
    Ok(())
}
