//! Draws a level with one pixel for each cell, and its characters as dots.

use bevy::asset::RenderAssetUsages;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy_egui::egui::{self, Color32};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

use crate::depot::{Depot, Guard};
use crate::town::Town;
use crate::{Bound, Level};

const COLOURS: [Color32; 4] = [
    Color32::from_rgb(255, 110, 100),
    Color32::from_rgb(255, 215, 90),
    Color32::from_rgb(110, 225, 140),
    Color32::from_rgb(110, 190, 255),
];
const STREET: Color = Color::srgb_u8(30, 32, 44);
pub const HOUSE: Color = Color::srgb_u8(68, 66, 92);
pub const PAINT: Color = Color::srgb_u8(235, 230, 220);
/// A dot that is wider than this many pixels is drawn as a circle.
const LARGEST_SQUARE: f32 = 10.0;

pub fn plugin(app: &mut App) {
    let marks = (
        draw_flags.run_if(in_state(Level::Town)),
        draw_meeting.run_if(in_state(Level::Depot)),
    );
    app.add_systems(Startup, style_gizmos)
        .add_systems(EguiPrimaryContextPass, (draw_crowd, marks).chain());
}

/// Thousands of paths would hide everything else.
fn style_gizmos(mut store: ResMut<GizmoConfigStore>) {
    store.config_mut::<PathGizmos>().1.paths = false;
}

pub fn blank_picture(size: UVec2) -> Image {
    Image::new_fill(
        Extent3d {
            width: size.x,
            height: size.y,
            depth_or_array_layers: 1,
        },
        TextureDimension::D2,
        &STREET.to_srgba().to_u8_array(),
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::default(),
    )
}

/// Blocks a cell and draws it in a colour, or with `None` opens it.
pub fn set_wall(
    grid: &mut NavGrid,
    picture: &mut Image,
    cell: NavPos,
    wall: Option<Color>,
) -> Result {
    grid.set_blocked(cell, wall.is_some())?;
    picture.set_color_at(cell.x as u32, cell.y as u32, wall.unwrap_or(STREET))?;
    Ok(())
}

/// Spawns a level's map and its picture, and brings them into view.
pub fn spawn_map(
    commands: &mut Commands,
    level: Level,
    grid: NavGrid,
    picture: Handle<Image>,
    view: &mut View,
) {
    let size = UVec2::new(grid.floors()[0].width(), grid.floors()[0].height());
    let bounds = Rect::from_corners(-TILE / 2.0, (size.as_vec2() - 0.5) * TILE);
    let mut sprite = Sprite::from_image(picture);
    (sprite.custom_size, sprite.flip_y) = (Some(bounds.size()), true);
    let place = Transform::from_translation(bounds.center().extend(0.0));
    commands.spawn((sprite, place, DespawnOnExit(level)));
    commands.spawn((NavMap::new(grid, TILE), DespawnOnExit(level)));
    (view.bounds, view.zoom) = (Some(bounds), None);
}

/// Draws all characters as one mesh. In a debug build, a sprite for each would take longer than moving them.
fn draw_crowd(
    mut egui: EguiContexts,
    crowd: Query<(&Transform, &MovingBehaviour, Option<&Bound>), Or<(With<Bound>, With<Guard>)>>,
    view: Res<View>,
    time: Res<Time<Fixed>>,
) -> Result {
    let painter = egui.ctx_mut()?.layer_painter(egui::LayerId::background());
    let size = (TILE.x * view.scale() * 0.7).max(3.0);
    // Frames fall between ticks, so each character is drawn part of the way through its last move.
    let lag = (time.timestep() - time.overstep()).as_secs_f32();
    let mut dots = egui::Mesh::default();
    for (transform, moving, bound) in &crowd {
        let at = view.to_screen(transform.translation.xy() - moving.velocity * lag);
        let at = egui::pos2(at.x, at.y);
        let colour = bound.map_or(Color32::WHITE, |bound| COLOURS[bound.0]);
        if size > LARGEST_SQUARE && bound.is_some() {
            painter.circle_filled(at, size / 2.0, colour);
        } else {
            dots.add_colored_rect(
                egui::Rect::from_center_size(at, egui::Vec2::splat(size)),
                colour,
            );
        }
    }
    painter.add(dots);
    Ok(())
}

fn draw_flags(
    mut egui: EguiContexts,
    map: Single<&NavMap>,
    town: Res<Town>,
    view: Res<View>,
) -> Result {
    let painter = ui::MapPainter::new(egui.ctx_mut()?, &view);
    for (&flag, colour) in town.flags.iter().zip(COLOURS) {
        painter.label(map.tile_to_world(flag), "Flag", colour);
    }
    Ok(())
}

fn draw_meeting(
    mut egui: EguiContexts,
    map: Single<&NavMap>,
    depot: Res<Depot>,
    view: Res<View>,
) -> Result {
    if let Some(tile) = depot.meeting {
        ui::MapPainter::new(egui.ctx_mut()?, &view)
            .frame_tile(map.tile_to_world(tile), Color32::WHITE);
    }
    Ok(())
}
