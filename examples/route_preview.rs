//! Shows the route to the tile under the cursor, and moves nobody. Click to move the start.
//!
//! The game owns the `Search` and gives it a few search steps in each frame, so that no route can make a frame long.
//! That needs only the grid: this app has no `PathfindingPlugin`.

use bevy::prelude::*;
use bevy_egui::egui::{self, Color32};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

#[derive(Resource)]
struct Settings {
    from: NavPos,
    steps_per_frame: u32,
}

/// This is set once the cursor has been over the map.
#[derive(Resource)]
struct Preview {
    ends: (NavPos, NavPos),
    search: Search,
    frames: u32,
    route: Option<Route>,
}

fn main() -> AppExit {
    window_app("route preview")
        .insert_resource(Settings {
            from: NavPos::new(24, 14),
            steps_per_frame: 10,
        })
        .add_systems(Startup, setup)
        .add_systems(
            Update,
            (begin, advance.run_if(resource_exists::<Preview>)).chain(),
        )
        .add_systems(EguiPrimaryContextPass, (draw, controls))
        .run()
}

fn setup(mut commands: Commands, mut view: ResMut<View>) -> Result {
    let map = NavMap::new(shipped_map("village")?, TILE);
    commands.spawn((map, MapPicture::default()));
    view.zoom = Some(2.0);
    Ok(())
}

/// A search that is no longer wanted is simply dropped.
fn begin(
    mut commands: Commands,
    mut settings: ResMut<Settings>,
    preview: Option<Res<Preview>>,
    cursor: Res<Cursor>,
) {
    if let Some(click) = cursor.click(MouseButton::Left) {
        settings.from = click.tile;
    }
    let Some(to) = cursor.tile else { return };
    let ends = (settings.from, to);
    if preview.is_none_or(|preview| preview.ends != ends) {
        let options = SearchOptions::default().with_heuristic(Heuristic::Diagonal);
        commands.insert_resource(Preview {
            ends,
            search: Search::new(settings.from, to, &options).with_visited(true),
            frames: 0,
            route: None,
        });
    }
}

fn advance(mut preview: ResMut<Preview>, settings: Res<Settings>, map: Single<&NavMap>) {
    if preview.route.is_some() {
        return;
    }
    preview.frames += 1;
    let route = preview.search.advance(map.grid(), settings.steps_per_frame);
    preview.route = route.cloned();
    if preview.route.is_some() {
        info!("{}", preview.describe());
    }
}

impl Preview {
    fn describe(&self) -> String {
        let ((from, to), steps, frames) = (self.ends, self.search.steps(), self.frames);
        let answer = match &self.route {
            Some(route) if route.found() => format!("weight {:.2}", route.total_weight()),
            Some(route) => format!("{:?}", route.outcome()),
            None => "searching".to_owned(),
        };
        format!("{from} to {to}: {answer}, {steps} steps in {frames} frames")
    }
}

fn draw(
    mut egui: EguiContexts,
    settings: Res<Settings>,
    preview: Option<Res<Preview>>,
    map: Single<&NavMap>,
    view: Res<View>,
) -> Result {
    let painter = ui::MapPainter::new(egui.ctx_mut()?, &view);
    let centre = |&tile: &NavPos| map.tile_to_world(tile);
    if let Some(preview) = preview {
        for tile in preview.search.visited() {
            painter.fill_tile(centre(tile), ui::SHADE);
        }
        if let Some(route) = &preview.route {
            painter.line(route.tiles().iter().map(centre), Color32::RED);
        }
        painter.frame_tile(centre(&preview.ends.1), Color32::WHITE);
    }
    painter.frame_tile(centre(&settings.from), Color32::RED);
    painter.label(centre(&settings.from) + TILE.with_x(0.0), "Start", ui::GOLD);
    Ok(())
}

fn controls(
    mut egui: EguiContexts,
    mut settings: ResMut<Settings>,
    preview: Option<Res<Preview>>,
) -> Result {
    ui::top_bar(egui.ctx_mut()?, "Route preview", |ui| {
        ui.label("Steps a frame");
        for steps in [1, 10, 100, 1000] {
            ui.selectable_value(&mut settings.steps_per_frame, steps, steps.to_string());
        }
        ui.separator();
        ui.label("Point at a tile. Click to move the start");
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.label(preview.map_or(String::new(), |preview| preview.describe()));
        });
    });
    Ok(())
}
