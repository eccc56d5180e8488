//! The controls along the top, and the marks on the map.

use bevy::color::palettes::css::{GOLD, LIME, TOMATO, WHITE};
use bevy::prelude::*;
use bevy_egui::egui::{Align2, Button, Color32, RichText};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

use super::battle::{self, Fighter, RELOAD_SECONDS, Stance};
use super::commands::{Controls, Selected};
use super::{Army, Kind, muster};

const FAST: f32 = 3.0;
/// How long an arrow flies.
const FLIGHT_SECONDS: f32 = 0.25;

pub fn plugin(app: &mut App) {
    app.add_systems(
        EguiPrimaryContextPass,
        (show_controls, show_orders, show_winner),
    )
    .add_systems(Update, (draw_marks, log_state));
}

fn show_controls(
    mut egui: EguiContexts,
    mut commands: Commands,
    mut controls: ResMut<Controls>,
    mut gizmos: ResMut<GizmoConfigStore>,
    mut time: ResMut<Time<Virtual>>,
    armies: Query<&Army>,
    selected: Query<(), With<Selected>>,
) -> Result {
    let egui = egui.ctx_mut()?;
    ui::top_bar(egui, "RTS", |ui| {
        for (formation, name) in [
            (Formation::Keep, "As they stand"),
            (Formation::Line, "Line"),
            (Formation::Box, "Box"),
        ] {
            ui.selectable_value(&mut controls.formation, formation, name);
        }
        let shift = ui.add(Button::new("Shift").selected(controls.shift));
        controls.shift ^= shift
            .on_hover_text("The same as holding the Shift key")
            .clicked();
        ui.checkbox(&mut controls.has_common_pace, "Common pace");
        ui.checkbox(&mut gizmos.config_mut::<PathGizmos>().1.paths, "Paths");
        let mut is_fast = time.relative_speed() == FAST;
        ui.checkbox(&mut is_fast, "Fast");
        time.set_relative_speed(if is_fast { FAST } else { 1.0 });
        ui.separator();
        if ui.button("Enemy charge").clicked() {
            commands.run_system_cached(battle::charge);
        }
        if ui.button("Start again").clicked() {
            commands.run_system_cached(muster);
        }
        let own = armies.iter().filter(|army| **army == Army::Player).count();
        ui::status(ui, format!("{own} against {}", armies.iter().len() - own));
    });
    ui::card(egui, Align2::CENTER_BOTTOM, |ui| {
        ui.label(match selected.is_empty() {
            true => ui::mouse_or_touch(
                "Drag a box round your soldiers to select them.",
                "Drag a box round your soldiers to select them. Two fingers pan and zoom.",
            ),
            false => ui::mouse_or_touch(
                "Right-click the ground to move, or the enemy to attack. Shift adds a waypoint.",
                "Long-press the ground to move, or the enemy to attack. Shift adds a waypoint.",
            ),
        });
    });
    Ok(())
}

/// Draws a cross on each cell that the selected soldiers were sent to.
fn show_orders(
    mut egui: EguiContexts,
    controls: Res<Controls>,
    view: Res<View>,
    map: Single<&NavMap>,
) -> Result {
    let painter = ui::MapPainter::new(egui.ctx_mut()?, &view);
    for &(cell, stance) in &controls.marks {
        let (text, colour) = match stance {
            Stance::Attack => ("Attack", ui::RED),
            _ => ("Move", ui::GOLD),
        };
        let at = map.tile_to_world(cell);
        for arm in [TILE / 2.0, TILE.perp() / 2.0] {
            painter.line([at - arm, at + arm], colour);
        }
        painter.label(at + Vec2::Y * TILE, text, Color32::WHITE);
    }
    Ok(())
}

fn show_winner(
    mut egui: EguiContexts,
    mut commands: Commands,
    mut controls: ResMut<Controls>,
    armies: Query<&Army>,
    mut was_shown: Local<bool>,
) -> Result {
    let survives = |army| armies.iter().any(|other| *other == army);
    let (text, colour) = match (survives(Army::Player), survives(Army::Enemy)) {
        (true, true) => {
            *was_shown = false;
            return Ok(());
        }
        (true, false) => ("You win", ui::GREEN),
        (false, true) => ("The enemy wins", ui::RED),
        (false, false) => ("Nobody wins", ui::GOLD),
    };
    if !std::mem::replace(&mut *was_shown, true) {
        controls.marks.clear();
        info!("{text}");
    }
    ui::card(egui.ctx_mut()?, Align2::CENTER_TOP, |ui| {
        ui.horizontal(|ui| {
            ui.label(RichText::new(text).size(24.0).color(colour));
            if ui.button("Play again").clicked() {
                commands.run_system_cached(muster);
            }
        });
    });
    Ok(())
}

fn draw_marks(
    mut gizmos: Gizmos,
    controls: Res<Controls>,
    soldiers: Query<(&Figure, &Fighter, &Avoidance, &Kind, Has<Selected>)>,
) {
    if let Some([start, end]) = controls.selecting {
        gizmos.rect_2d(start.midpoint(end), end - start, WHITE);
    }
    for (figure, fighter, avoidance, kind, is_selected) in &soldiers {
        let (at, radius) = (figure.drawn_at(), avoidance.radius);
        if is_selected {
            gizmos
                .arc_2d(Isometry2d::new(at, Rot2::degrees(120.0)), 2.1, radius, GOLD)
                .resolution(6);
        }
        if fighter.health < 1.0 {
            let start = at + Vec2::new(-radius, radius + 8.0);
            gizmos.line_2d(
                start,
                start + Vec2::X * 2.0 * radius * fighter.health,
                TOMATO.mix(&LIME, fighter.health),
            );
        }
        let flown = (RELOAD_SECONDS - fighter.reload) / FLIGHT_SECONDS;
        if let Some((foe, ..)) = fighter
            .foe
            .and_then(|foe| soldiers.get(foe).ok())
            .filter(|_| *kind == Kind::Archer && flown < 1.0)
        {
            let tip = at.lerp(foe.drawn_at(), flown);
            gizmos.line_2d(tip.move_towards(at, 6.0), tip, WHITE);
        }
    }
}

fn log_state(
    soldiers: Query<(&Army, &MovingBehaviour, Option<&PathStatus>)>,
    mut last: Local<(usize, usize, bool)>,
) {
    let count = |army| soldiers.iter().filter(|(own, ..)| **own == army).count();
    let is_still = soldiers.iter().all(|(_, moving, status)| {
        moving.velocity == Vec2::ZERO
            && status
                .is_none_or(|status| matches!(status.state(), PathState::Arrived | PathState::Idle))
    });
    let now = (count(Army::Player), count(Army::Enemy), is_still);
    if std::mem::replace(&mut *last, now) != now {
        info!(
            "{} against {}, {}",
            now.0,
            now.1,
            if is_still {
                "all at rest"
            } else {
                "on the move"
            }
        );
    }
}
