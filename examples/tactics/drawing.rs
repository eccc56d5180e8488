//! The fog of war, the selected unit's range and route, and the panels.

use std::collections::HashSet;

use bevy::prelude::*;
use bevy_egui::EguiContexts;
use bevy_egui::egui::{Align2, Button, Color32};
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

use crate::player::{Plan, Selected};
use crate::{Place, Raider, Turn, Unit, footprint, to_middle};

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

pub fn draw_fog(
    mut egui: EguiContexts,
    units: Query<(&Unit, &Transform, &Figure, &Pathfinder, Has<Raider>)>,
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
    for (unit, transform, _, pathfinder, is_raider) in units.iter().filter(|unit| !unit.2.is_hidden)
    {
        let above =
            transform.translation.xy() + Vec2::Y * TILE.y * 0.6 * pathfinder.options.size() as f32;
        painter.label(
            above,
            &unit.health.to_string(),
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
        ui.label(match raiders {
            0 => "You have won",
            _ if raiders == units.iter().count() => "The raiders have won",
            _ => "Click a unit, then a shaded tile or a raider beside it. A move ends beside an enemy",
        });
    });
    if let Some(unit) = selected {
        ui::card(egui, Align2::LEFT_BOTTOM, |ui| {
            ui.set_width(90.0);
            ui::heading(ui, unit.name);
            ui.label(unit.rules);
        });
    }
    Ok(())
}
