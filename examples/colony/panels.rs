//! The controls along the top, and the marks on the map.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_egui::egui::{Align2, Button, Color32, RichText};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

use super::building::{Blueprint, DOOR, Tool, WALL};
use super::colonists::Job;
use super::guard::{Guard, RELOAD_SECONDS, ShiftButton};
use super::raiders::Raider;
use super::{Busy, Colony, saving};

const PLAN: Color32 = Color32::from_rgba_premultiplied(35, 60, 110, 70);
const FAST: f32 = 3.0;

/// The result of the last save or load. It is shown until the next click on the map.
#[derive(Resource, Default)]
struct News(Option<Result<&'static str, String>>);

pub fn plugin(app: &mut App) {
    app.init_resource::<News>()
        .add_systems(EguiPrimaryContextPass, (show_controls, show_marks))
        .add_systems(Update, (show_loads, dismiss_news, note_edits));
}

#[derive(SystemParam)]
struct Settings<'w> {
    tool: ResMut<'w, Tool>,
    time: ResMut<'w, Time<Virtual>>,
    gizmos: ResMut<'w, GizmoConfigStore>,
    shift: ResMut<'w, ShiftButton>,
    news: Res<'w, News>,
}

/// A command that saves or loads, and reports the result.
fn report(
    name: &'static str,
    done: &'static str,
    action: impl FnOnce(&mut World) -> Result + Send + 'static,
) -> impl FnOnce(&mut World) + Send + 'static {
    move |world| {
        let first_line = |error: BevyError| error.to_string().lines().take(1).collect();
        let news = action(world).map(|()| done).map_err(first_line);
        info!("{name}: {news:?}");
        world.resource_mut::<Unsaved>().0 &= news.is_err();
        world.insert_resource(News(Some(news)));
    }
}

fn show_controls(
    mut egui: EguiContexts,
    mut commands: Commands,
    mut settings: Settings,
    mut colony: Single<&mut Colony>,
    mut request: Local<FileRequest>,
) -> Result {
    if let Some((name, bytes)) = request.take() {
        commands.queue(report("Load", "Loaded", move |world| {
            let bytes = bytes.map_err(|error| format!("Cannot open {name}: {error}"))?;
            saving::load(world, &name, &bytes)
        }));
    }
    let egui = egui.ctx_mut()?;
    ui::top_bar(egui, "Colony", |ui| {
        for (symbol, name) in [(Some(WALL), "Wall"), (Some(DOOR), "Door"), (None, "Remove")] {
            ui.selectable_value(&mut settings.tool.symbol, symbol, name);
        }
        let shift = ui.add(Button::new("Shift").selected(settings.shift.0));
        settings.shift.0 ^= shift
            .on_hover_text("The same as holding the Shift key")
            .clicked();
        ui.separator();
        if ui.button("Raid now").clicked() {
            colony.seconds_to_raid = 0.0;
        }
        if ui.button("Save").clicked() {
            commands.queue(report("Save", "Saved", saving::save));
        }
        if ui.button("Load").clicked() {
            request.ask(saving::FILE);
        }
        let mut is_fast = settings.time.relative_speed() == FAST;
        ui.checkbox(&mut is_fast, "Fast");
        settings
            .time
            .set_relative_speed(if is_fast { FAST } else { 1.0 });
        ui.checkbox(
            &mut settings.gizmos.config_mut::<PathGizmos>().1.paths,
            "Paths",
        );
        ui::status(
            ui,
            format!(
                "{} barrels. Next raid in {:.0} s",
                colony.barrels, colony.seconds_to_raid
            ),
        );
        if let Some(Ok(done)) = settings.news.0 {
            ui::status(ui, RichText::new(done).color(ui::GREEN));
        }
    });
    ui::card(egui, Align2::CENTER_BOTTOM, |ui| {
        let hint = match settings.tool.symbol {
            Some(WALL) => "Drag to plan walls.",
            Some(_) => "Click a wall or the ground to add a door.",
            None => "Drag to remove walls, doors and plans.",
        };
        let guard_hint = ui::mouse_or_touch(
            "Right-click to send the guard. Shift adds a post to his patrol.",
            "Long-press to send the guard. Shift adds a post to his patrol. Two fingers pan and zoom.",
        );
        match (&settings.news.0, settings.tool.refusal) {
            (Some(Err(error)), _) => ui.colored_label(ui::RED, error),
            (_, Some(refusal)) => ui.colored_label(ui::RED, refusal),
            _ => ui.label(format!("{hint} {guard_hint}")),
        };
    });
    Ok(())
}

fn note_edits(cursor: Res<Cursor>, mut unsaved: ResMut<Unsaved>) {
    if cursor.click(MouseButton::Left).is_some() {
        unsaved.set_if_neq(Unsaved(true));
    }
}

fn dismiss_news(cursor: Res<Cursor>, mut news: ResMut<News>, mut tool: ResMut<Tool>) {
    if cursor.drags().iter().any(|drag| drag.is_press) {
        news.0 = None;
    }
    if cursor.click(MouseButton::Right).is_some() {
        tool.refusal = None;
    }
}

fn show_marks(
    mut egui: EguiContexts,
    (view, map): (Res<View>, Single<&NavMap>),
    blueprints: Query<&Blueprint>,
    guard: Single<(&Guard, &Busy, &Figure)>,
    breakers: Query<&StopBefore, With<Raider>>,
) -> Result {
    let painter = ui::MapPainter::new(egui.ctx_mut()?, &view);
    for plan in &blueprints {
        let colour = if plan.symbol == DOOR {
            ui::GOLD.gamma_multiply(0.6)
        } else {
            PLAN
        };
        painter.fill_tile(map.tile_to_world(plan.tile), colour);
    }
    for tile in breakers.iter().filter_map(StopBefore::tile) {
        painter.frame_tile(map.tile_to_world(tile), ui::RED);
    }
    let (guard, busy, figure) = *guard;
    for &post in &guard.posts {
        painter.frame_tile(map.tile_to_world(post), ui::GOLD);
    }
    if busy.0 > 0.8 * RELOAD_SECONDS {
        painter.line([figure.drawn_at(), guard.shot], ui::GOLD);
    }
    Ok(())
}

/// Draws the stone or the barrel that a character carries. The picture is a child entity, and is not saved.
fn show_loads(
    mut commands: Commands,
    carriers: Query<(Entity, AnyOf<(&Job, &Raider)>, Has<Children>)>,
    art: Res<Art>,
) {
    for (entity, (job, raider), is_shown) in &carriers {
        let stone = matches!(job, Some(Job::Carry(_) | Job::Build(_))).then_some(Prop::Rock);
        match stone.or(raider
            .filter(|raider| raider.has_barrel)
            .map(|_| Prop::Barrel))
        {
            Some(prop) if !is_shown => {
                let overhead = Transform::from_xyz(0.0, 13.0, 3.0).with_scale(Vec3::splat(0.6));
                commands
                    .entity(entity)
                    .with_child((art.prop(prop), overhead));
            }
            None if is_shown => _ = commands.entity(entity).despawn_related::<Children>(),
            _ => {}
        }
    }
}
