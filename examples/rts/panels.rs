//! The controls along the top, and the marks on the map.

use bevy::color::palettes::css::{GOLD, LIME, TOMATO, WHITE};
use bevy::prelude::*;
use bevy_egui::egui::Align2;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

use super::battle::{self, Fighter, RELOAD_SECONDS};
use super::commands::{Controls, Selected};
use super::{Army, Kind, muster};

/// How long an arrow flies.
const FLIGHT_SECONDS: f32 = 0.25;

pub fn plugin(app: &mut App) {
    app.add_systems(EguiPrimaryContextPass, show_controls)
        .add_systems(Update, (draw_marks, log_state));
}

fn show_controls(
    mut egui: EguiContexts,
    mut commands: Commands,
    mut controls: ResMut<Controls>,
    mut gizmos: ResMut<GizmoConfigStore>,
    armies: Query<&Army>,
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
        ui.checkbox(&mut controls.has_common_pace, "Common pace");
        ui.checkbox(&mut gizmos.config_mut::<PathGizmos>().1.paths, "Paths");
        ui.separator();
        if ui.button("Enemy charge").clicked() {
            commands.run_system_cached(battle::charge);
        }
        if ui.button("Start again").clicked() {
            commands.run_system_cached(muster);
        }
        let own = armies.iter().filter(|army| **army == Army::Player).count();
        ui.label(format!("{own} against {}", armies.iter().len() - own));
    });
    ui::card(egui, Align2::CENTER_BOTTOM, |ui| {
        ui.weak("Drag to select. Right-click to send, with Shift to add a waypoint.");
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
