//! Thousands of characters cross a town of 512×320 tiles, each to one of four flags. Drag to paint walls.
//!
//! However many want a route at once, a tick searches no more than the `SearchBudget` allows. With flow
//! fields, all who are bound for one flag share one search of the whole town, which pays for the larger crowds.
//!
//! Run it with `--release` for its real speed: the dev profile leaves Bevy and the plugin unoptimised.

use std::time::Duration;

use bevy::asset::RenderAssetUsages;
use bevy::diagnostic::{DiagnosticPath, DiagnosticsStore, FrameTimeDiagnosticsPlugin};
use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy_egui::egui::{self, Color32};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

const SIZE: UVec2 = UVec2::new(512, 320);
/// The side of a plot. Each has at most one house, clear of its edges, so no street is ever shut.
const PLOT: i32 = 16;
const IS_DEV: bool = cfg!(debug_assertions);
const CROWDS: [usize; 4] = [2000, 5000, 10_000, 50_000];
const TEAMS: [Color32; 4] = [
    Color32::from_rgb(255, 110, 100),
    Color32::from_rgb(255, 215, 90),
    Color32::from_rgb(110, 225, 140),
    Color32::from_rgb(110, 190, 255),
];
const STREET: Color = Color::srgb_u8(30, 32, 44);
const HOUSE: Color = Color::srgb_u8(68, 66, 92);
const PAINT: Color = Color::srgb_u8(235, 230, 220);

#[derive(Resource)]
struct Town {
    flags: [NavPos; 4],
    /// One pixel for each cell.
    picture: Handle<Image>,
    rng: fastrand::Rng,
}

/// Any change gives everybody a new order on one tick.
#[derive(Resource, Clone, Copy, PartialEq)]
struct Settings {
    characters: usize,
    flow_fields: bool,
}

/// How those orders are getting on.
#[derive(Resource, Default)]
struct Wave {
    waiting: EntityHashSet,
    ticks: u32,
    from_fields: usize,
}

/// How many characters are doing what.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
struct Census {
    walking: usize,
    searching: usize,
    cut_off: usize,
}

/// An index into the flags and the colours.
#[derive(Component)]
struct Team(usize);

fn main() -> AppExit {
    window_app("crowd")
        .add_plugins((
            PathfindingPlugin::default(),
            PathfindingDiagnosticsPlugin::default(),
            FrameTimeDiagnosticsPlugin::default(),
        ))
        .insert_resource(Settings {
            characters: if IS_DEV { 2000 } else { 10_000 },
            flow_fields: false,
        })
        .insert_resource(Time::<Fixed>::from_hz(if IS_DEV { 20.0 } else { 64.0 }))
        // A machine that cannot keep up slows the walk down, instead of running ever more ticks in a frame.
        .insert_resource(Time::<Virtual>::from_max_delta(Duration::from_millis(100)))
        .init_resource::<Wave>()
        .init_resource::<Census>()
        .add_systems(Startup, setup)
        .add_systems(
            Update,
            (
                (resize_crowd, give_orders)
                    .chain()
                    .run_if(resource_changed::<Settings>),
                paint,
                take_census,
            ),
        )
        .add_systems(
            FixedUpdate,
            (follow_wave, start_again).after(PathfindingSystems::Move),
        )
        .add_systems(EguiPrimaryContextPass, (draw_crowd, show_panels))
        .run()
}

fn setup(
    mut commands: Commands,
    mut images: ResMut<Assets<Image>>,
    mut view: ResMut<View>,
) -> Result {
    let mut rng = fastrand::Rng::with_seed(5);
    let mut grid = NavGrid::new(SIZE.x, SIZE.y)?;
    let mut picture = blank_picture();
    for cell in houses(&mut rng) {
        set_wall(&mut grid, &mut picture, cell, Some(HOUSE))?;
    }
    let picture = images.add(picture);
    let bounds = Rect::from_corners(-TILE / 2.0, (SIZE.as_vec2() - 0.5) * TILE);
    let mut sprite = Sprite::from_image(picture.clone());
    (sprite.custom_size, sprite.flip_y) = (Some(bounds.size()), true);
    commands.spawn((
        sprite,
        Transform::from_translation(bounds.center().extend(0.0)),
    ));
    commands.spawn(NavMap::new(grid, TILE));
    commands.insert_resource(Town {
        flags: default(),
        picture,
        rng,
    });
    view.bounds = Some(bounds);
    view.covered = Vec2::new(ui::SIDE_WIDTH, ui::BAR_HEIGHT);
    Ok(())
}

fn blank_picture() -> Image {
    Image::new_fill(
        Extent3d {
            width: SIZE.x,
            height: SIZE.y,
            depth_or_array_layers: 1,
        },
        TextureDimension::D2,
        &STREET.to_srgba().to_u8_array(),
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::default(),
    )
}

fn houses(rng: &mut fastrand::Rng) -> Vec<NavPos> {
    let mut span = |plot: i32| plot * PLOT + rng.i32(1..7)..(plot + 1) * PLOT - rng.i32(1..7);
    let (plots, mut cells) = (SIZE.as_ivec2() / PLOT, Vec::new());
    for plot in 0..plots.element_product() {
        let (columns, rows) = (span(plot % plots.x), span(plot / plots.x));
        cells.extend(rows.flat_map(|y| columns.clone().map(move |x| NavPos::new(x, y))));
    }
    cells
}

/// Blocks a cell and draws it in a colour, or with `None` opens it.
fn set_wall(grid: &mut NavGrid, picture: &mut Image, cell: NavPos, wall: Option<Color>) -> Result {
    grid.set_blocked(cell, wall.is_some())?;
    picture.set_color_at(cell.x as u32, cell.y as u32, wall.unwrap_or(STREET))?;
    Ok(())
}

impl Town {
    /// Falls back on a blocked cell, should the whole town be painted over.
    fn open_cell(&mut self, grid: &NavGrid) -> NavPos {
        let size = SIZE.as_ivec2();
        let any = || NavPos::new(self.rng.i32(0..size.x), self.rng.i32(0..size.y));
        let mut tries = std::iter::repeat_with(any).take(100);
        tries
            .find(|&cell| grid.is_walkable(cell))
            .unwrap_or_default()
    }

    fn somewhere(&mut self, map: &NavMap) -> Vec3 {
        map.tile_to_world(self.open_cell(map.grid())).extend(0.0)
    }
}

fn resize_crowd(
    mut commands: Commands,
    crowd: Query<Entity, With<Team>>,
    settings: Res<Settings>,
    map: Single<&NavMap>,
    mut town: ResMut<Town>,
) {
    for entity in crowd.iter().skip(settings.characters) {
        commands.entity(entity).despawn();
    }
    for index in crowd.count()..settings.characters {
        let speed = 160.0 + 160.0 * town.rng.f32();
        commands.spawn((
            Team(index % TEAMS.len()),
            Transform::from_translation(town.somewhere(&map)),
            MovingBehaviour::new(speed, 40.0 * speed),
        ));
    }
}

fn give_orders(
    mut commands: Commands,
    crowd: Query<(Entity, &Team)>,
    settings: Res<Settings>,
    map: Single<&NavMap>,
    mut town: ResMut<Town>,
) {
    town.flags = std::array::from_fn(|_| town.open_cell(map.grid()));
    for (entity, team) in &crowd {
        commands.entity(entity).insert((
            TargetPos::tile(town.flags[team.0]),
            Pathfinder::optimal().with_flow_field(settings.flow_fields),
        ));
    }
    commands.insert_resource(Wave {
        waiting: crowd.iter().map(|(entity, _)| entity).collect(),
        ..default()
    });
}

fn follow_wave(
    mut paths: MessageReader<ComputedPath>,
    mut wave: ResMut<Wave>,
    settings: Res<Settings>,
) {
    if wave.waiting.is_empty() {
        paths.clear();
        return;
    }
    wave.ticks += 1;
    for path in paths.read() {
        let is_shared = path.steps == 0 && path.length > 1;
        if wave.waiting.remove(&path.entity) && is_shared {
            wave.from_fields += 1;
        }
    }
    if wave.waiting.is_empty() {
        info!(
            "answered {} orders in {} ticks, {} from flow fields",
            settings.characters, wave.ticks, wave.from_fields
        );
    }
}

/// Whoever reaches a flag sets out for it again from somewhere else.
fn start_again(
    mut arrivals: MessageReader<Arrived>,
    mut crowd: Query<(&mut Transform, &mut TargetPos, &Team)>,
    map: Single<&NavMap>,
    mut town: ResMut<Town>,
) {
    for arrived in arrivals.read() {
        if let Ok((mut transform, mut target, team)) = crowd.get_mut(arrived.entity) {
            transform.translation = town.somewhere(&map);
            *target = TargetPos::tile(town.flags[team.0]);
        }
    }
}

/// Only edits the grid. The characters whose paths break find new ones by themselves.
fn paint(
    mut map: Single<&mut NavMap>,
    mut images: ResMut<Assets<Image>>,
    town: Res<Town>,
    cursor: Res<Cursor>,
) -> Result {
    for drag in cursor.drags() {
        let (wall, brush) = match drag.button {
            MouseButton::Left => (Some(PAINT), 0..2),
            MouseButton::Right => (None, -3..4),
            _ => continue,
        };
        let mut picture = images
            .get_mut(&town.picture)
            .ok_or("the town has no picture")?;
        for at in drag.cells() {
            for (x, y) in brush
                .clone()
                .flat_map(|x| brush.clone().map(move |y| (x, y)))
            {
                let cell = NavPos::new(at.x + x, at.y + y);
                if map.grid().contains(cell) {
                    set_wall(map.grid_mut(), &mut picture, cell, wall)?;
                }
            }
        }
    }
    Ok(())
}

fn take_census(crowd: Query<&PathStatus>, mut census: ResMut<Census>) {
    let mut now = Census::default();
    for status in &crowd {
        match status.state() {
            PathState::NoRoute(_) => now.cut_off += 1,
            PathState::Searching => now.searching += 1,
            _ => now.walking += 1,
        }
    }
    if census.set_if_neq(now) {
        debug!("{now:?}");
    }
}

/// One mesh for all: unoptimised, a sprite for each would cost more than their walking does.
fn draw_crowd(
    mut egui: EguiContexts,
    crowd: Query<(&Transform, &MovingBehaviour, &Team)>,
    map: Single<&NavMap>,
    town: Res<Town>,
    view: Res<View>,
    time: Res<Time<Fixed>>,
) -> Result {
    let egui = egui.ctx_mut()?;
    let size = egui::Vec2::splat((TILE.x * view.scale() * 0.7).max(3.0));
    // Frames fall between ticks, so each is drawn that far back along its last move.
    let lag = (time.timestep() - time.overstep()).as_secs_f32();
    let mut dots = egui::Mesh::default();
    for (transform, moving, team) in &crowd {
        let at = view.to_screen(transform.translation.xy() - moving.velocity * lag);
        let dot = egui::Rect::from_center_size(egui::pos2(at.x, at.y), size);
        dots.add_colored_rect(dot, TEAMS[team.0]);
    }
    egui.layer_painter(egui::LayerId::background()).add(dots);
    for (&flag, colour) in town.flags.iter().zip(TEAMS) {
        ui::MapPainter::new(egui, &view).label(map.tile_to_world(flag), "Flag", colour);
    }
    Ok(())
}

fn show_panels(
    mut egui: EguiContexts,
    mut settings: ResMut<Settings>,
    diagnostics: Res<DiagnosticsStore>,
    budget: Res<SearchBudget>,
    census: Res<Census>,
    wave: Res<Wave>,
) -> Result {
    let (egui, mut asked) = (egui.ctx_mut()?, *settings);
    ui::top_bar(egui, "Crowd", |ui| {
        ui::drop_down(
            ui,
            "Characters",
            &asked.characters.to_string(),
            70.0,
            |ui| {
                for count in CROWDS {
                    ui.selectable_value(&mut asked.characters, count, count.to_string());
                }
            },
        );
        ui.checkbox(&mut asked.flow_fields, "Flow fields");
        if ui.button("Move the flags").clicked() {
            settings.set_changed();
        }
        ui.separator();
        ui.label("Drag to paint walls, with the right button to erase. The wheel zooms");
    });
    settings.set_if_neq(asked);
    ui::side_bar(egui, "figures", |ui| {
        show_diagnostics(ui, &diagnostics, &budget);
        ui.separator();
        show_crowd(ui, &census, &wave);
        if IS_DEV {
            ui.separator();
            ui.weak("This build is not optimised. Run it with --release for its real speed.");
        }
    });
    Ok(())
}

fn show_diagnostics(ui: &mut egui::Ui, store: &DiagnosticsStore, budget: &SearchBudget) {
    type Measured = PathfindingDiagnosticsPlugin;
    let read = |path: DiagnosticPath| store.get(&path).and_then(|it| it.smoothed()).unwrap_or(0.0);
    ui::heading(ui, "Each tick");
    ui::figures(
        ui,
        [
            ("Searching", format!("{:.2} ms", read(Measured::TIME))),
            ("Searches", format!("{:.0}", read(Measured::SEARCHES))),
            ("Steps", format!("{:.0}", read(Measured::STEPS))),
            ("Budget", budget.steps_per_tick.to_string()),
            ("Queue", format!("{:.0}", read(Measured::QUEUE))),
        ],
    );
    let frames = read(FrameTimeDiagnosticsPlugin::FPS);
    ui.weak(format!("{frames:.0} frames a second"));
}

fn show_crowd(ui: &mut egui::Ui, census: &Census, wave: &Wave) {
    ui::heading(ui, "Characters");
    ui::figures(
        ui,
        [
            ("Walking", census.walking.to_string()),
            ("Waiting", census.searching.to_string()),
            ("Cut off", census.cut_off.to_string()),
        ],
    );
    ui.separator();
    ui::heading(ui, "The last order to all");
    ui::figures(
        ui,
        [
            ("Unanswered", wave.waiting.len().to_string()),
            ("Ticks taken", wave.ticks.to_string()),
            ("From flow fields", wave.from_fields.to_string()),
        ],
    );
}
