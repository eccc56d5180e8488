//! A hero for the examples that are about where the map comes from.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;

use crate::{Art, Costume, Cursor, View, ui};

/// Once there is a `NavMap`, sends a hero across it, and then wherever the player clicks.
///
/// The map should be about 21×11 tiles, and centred on the world's origin.
#[derive(Resource, Clone)]
pub struct ErrandPlugin {
    title: &'static str,
    from: NavPos,
    to: NavPos,
}

impl ErrandPlugin {
    /// The title of the top bar, and the ends of the first walk.
    pub fn new(title: &'static str, from: NavPos, to: NavPos) -> Self {
        Self { title, from, to }
    }
}

impl Plugin for ErrandPlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(self.clone())
            .add_systems(Update, spawn_hero.run_if(not(any_with_component::<Path>)))
            .add_plugins((click_to_walk, show_title(self.title.to_owned())));
    }
}

/// A click sends every character to that tile. Routes and arrivals are logged.
pub fn click_to_walk(app: &mut App) {
    app.add_systems(Update, send_to_click)
        .add_observer(log_route)
        .add_observer(log_arrival);
}

fn spawn_hero(
    mut commands: Commands,
    map: Single<&NavMap>,
    errand: Res<ErrandPlugin>,
    art: Res<Art>,
    mut view: ResMut<View>,
) {
    view.zoom = Some(3.5);
    commands.spawn((
        art.figure(Costume::Hero),
        Transform::from_translation(map.tile_to_world(errand.from).extend(0.0)),
        TargetPos::tile(errand.to),
        Pathfinder::optimal(),
    ));
}

pub(crate) fn show_title(title: String) -> impl Plugin {
    move |app: &mut App| {
        let title = title.clone();
        let show = move |mut egui: EguiContexts| -> Result {
            ui::top_bar(egui.ctx_mut()?, &title, |ui| {
                ui.label("Click to walk");
            });
            Ok(())
        };
        app.add_systems(EguiPrimaryContextPass, show);
    }
}

fn send_to_click(mut targets: Query<&mut TargetPos>, cursor: Res<Cursor>) {
    if let Some(click) = cursor.click(MouseButton::Left) {
        for mut target in &mut targets {
            *target = TargetPos::tile(click.tile);
        }
    }
}

fn log_route(path: On<ComputedPath>) {
    let (outcome, length, weight) = (path.outcome, path.length, path.total_weight);
    info!("route {outcome:?}, {length} tiles, weight {weight:.2}");
}

fn log_arrival(arrived: On<Arrived>) {
    info!("arrived at {}", arrived.tile);
}
