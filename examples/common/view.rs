//! The camera: what it follows, how far it zooms, and which floor it shows.

use bevy::input::mouse::{AccumulatedMouseScroll, MouseScrollUnit};
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::{Cursor, Figure, MapPicture, TILE, ui};

/// How quickly the camera closes on where it should be, as a rate of decay.
const EAGERNESS: f32 = 9.0;

/// What the window shows. The camera keeps within the [`MapPicture`], and centres one that fits.
#[derive(Resource)]
pub struct View {
    /// The floor on view.
    pub floor: u16,
    /// The entity to keep in the middle. With none, the middle button drags the map.
    pub follow: Option<Entity>,
    /// Pixels for each world unit. `None` fits the whole map into the window.
    pub zoom: Option<f32>,
    /// Whether the mouse wheel zooms.
    pub wheel_zooms: bool,
    /// The pixels that panels cover at the left and at the top of the window.
    pub covered: Vec2,
    /// The part of the world to keep within, for a map that has no [`MapPicture`].
    pub bounds: Option<Rect>,
    /// The world position in the middle of what is not covered.
    focus: Vec2,
    scale: f32,
    window: Vec2,
}

impl Default for View {
    fn default() -> Self {
        Self {
            floor: 0,
            follow: None,
            zoom: None,
            wheel_zooms: true,
            covered: Vec2::ZERO,
            bounds: None,
            focus: Vec2::ZERO,
            scale: 1.0,
            window: Vec2::ZERO,
        }
    }
}

impl View {
    /// Where in the window a world position is drawn.
    pub fn to_screen(&self, world: Vec2) -> Vec2 {
        self.middle() + (world - self.focus) * Vec2::new(self.scale, -self.scale)
    }

    /// The world position that is drawn at a point of the window.
    pub fn to_world(&self, screen: Vec2) -> Vec2 {
        self.focus + (screen - self.middle()) / Vec2::new(self.scale, -self.scale)
    }

    /// The pixels for each world unit in this frame, on the way to [`zoom`](Self::zoom).
    pub fn scale(&self) -> f32 {
        self.scale
    }

    fn middle(&self) -> Vec2 {
        (self.window + self.covered) / 2.0
    }

    fn room(&self) -> Vec2 {
        (self.window - self.covered).max(Vec2::ONE)
    }

    /// The nearest focus at which no more is shown beyond the map than must be.
    fn confine(&self, focus: Vec2, map: Rect) -> Vec2 {
        let slack = (map.size() - self.room() / self.scale).max(Vec2::ZERO) / 2.0;
        focus.clamp(map.center() - slack, map.center() + slack)
    }

    /// Pixel art is at its best in whole or half steps, and a large map at whole pixels for a tile.
    fn scale_to_fit(&self, map: Rect) -> f32 {
        let exact = (self.room() / map.size()).min_element();
        let steps = if exact < 1.5 { TILE.x } else { 2.0 };
        (exact * steps).floor().max(1.0) / steps
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<View>()
        .add_systems(PreStartup, |mut commands: Commands| {
            commands.spawn((Camera2d, Msaa::Off));
        })
        .add_systems(
            PostUpdate,
            (zoom_and_pan, aim, place_camera)
                .chain()
                .before(TransformSystems::Propagate)
                .before(bevy_egui::EguiPostUpdateSet::EndPass),
        );
}

fn zoom_and_pan(mut view: ResMut<View>, wheel: Res<AccumulatedMouseScroll>, cursor: Res<Cursor>) {
    let turned = match wheel.unit {
        MouseScrollUnit::Line => wheel.delta.y,
        MouseScrollUnit::Pixel => wheel.delta.y / 50.0,
    };
    let notches = if view.wheel_zooms { turned } else { 0.0 };
    if (notches != 0.0 || cursor.pinch != 0.0) && cursor.world.is_some() {
        let zoom = view.zoom.unwrap_or(view.scale) * 1.2_f32.powf(notches) * cursor.pinch.exp2();
        let zoom = zoom.clamp(0.1, 8.0);
        view.zoom = Some(zoom);
        info!("zoom {zoom:.2}");
    }
    for drag in cursor
        .drags()
        .iter()
        .filter(|drag| drag.button == MouseButton::Middle)
    {
        view.focus -= drag.to - drag.from;
    }
}

fn aim(
    mut view: ResMut<View>,
    window: Single<&Window>,
    map: Option<Single<&NavMap, With<MapPicture>>>,
    followed: Query<(&Transform, Option<Ref<Figure>>)>,
    cursor: Res<Cursor>,
    time: Res<Time<Real>>,
) {
    let is_first = view.window == Vec2::ZERO;
    let ease = if is_first {
        1.0
    } else {
        1.0 - (-EAGERNESS * time.delta_secs()).exp()
    };
    view.window = window.size() / ui::zoom_for(&window);
    let floors = map.as_ref().map_or(&[][..], |map| map.grid().floors());
    if let Some(top) = floors.len().checked_sub(1) {
        view.floor = view.floor.min(top as u16);
    }
    let sizes = floors
        .iter()
        .map(|floor| UVec2::new(floor.width(), floor.height()));
    let bounds = sizes
        .reduce(UVec2::max)
        .map(|size| Rect::from_corners(-TILE / 2.0, (size.as_vec2() - 0.5) * TILE))
        .or(view.bounds);

    let fit = bounds.map_or(1.0, |map| view.scale_to_fit(map));
    view.zoom = view.zoom.map(|zoom| zoom.max(fit.min(1.0)));
    let (old, wanted) = (view.scale, view.zoom.unwrap_or(fit));
    view.scale = if (old / wanted - 1.0).abs() < 1e-3 {
        wanted
    } else {
        old.lerp(wanted, ease)
    };

    let focus = match view.follow.and_then(|entity| followed.get(entity).ok()) {
        Some((_, Some(figure))) if !figure.is_added() => view.focus.lerp(figure.drawn_at(), ease),
        Some((transform, _)) => view.focus.lerp(transform.translation.xy(), ease),
        // What is under the cursor stays there during a zoom.
        None => cursor
            .world
            .filter(|_| !is_first)
            .map_or(view.focus, |pivot| pivot.lerp(view.focus, old / view.scale)),
    };
    view.focus = bounds.map_or(focus, |map| view.confine(focus, map));
}

/// An example that gives the camera a perspective places it too.
fn place_camera(
    view: Res<View>,
    window: Single<&Window>,
    camera: Single<(&mut Transform, &Projection)>,
) {
    let (mut camera, Projection::Orthographic(_)) = camera.into_inner() else {
        return;
    };
    camera.translation = view.to_world(view.window / 2.0).extend(0.0);
    camera.scale = Vec2::splat((view.scale * ui::zoom_for(&window)).recip()).extend(1.0);
}
