//! The camera: what it follows, how far it zooms, and which floor it shows.

use bevy::input::mouse::{AccumulatedMouseScroll, MouseScrollUnit};
use bevy::prelude::*;
use bevy_egui::{EguiContext, PrimaryEguiContext};
use bevy_tilepath::prelude::*;

use crate::{Cursor, Figure, MapPicture, TILE, ui};

/// How quickly the camera approaches its target, as a rate of decay per second.
const EASING: f32 = 9.0;
/// How many pixels the user can drag the map past its edge, to see what a card covers.
const OVERSHOOT: f32 = 110.0;

/// What the window shows. The camera stays within the [`MapPicture`], and centres a map that fits.
#[derive(Resource)]
pub struct View {
    /// The floor that is shown.
    pub floor: u16,
    /// The entity to keep in the middle. If the user drags the map, following pauses until the entity next starts to walk.
    pub follow: Option<Entity>,
    /// Pixels for each world unit. `None` fits the whole map into the window.
    pub zoom: Option<f32>,
    /// The zoom for a narrow window. It is swapped with `zoom` when the window becomes narrow, and swapped back later.
    pub narrow_zoom: Option<f32>,
    /// Whether the mouse wheel zooms.
    pub wheel_zooms: bool,
    /// Whether one finger drags the map. If not, it acts as the left button. Two fingers always drag the map.
    pub finger_pans: bool,
    /// The part of the world to stay within, for a map that has no [`MapPicture`].
    pub bounds: Option<Rect>,
    /// The world position in the middle of the space that the bars leave.
    focus: Vec2,
    scale: f32,
    /// The part of the window that the bars leave for the map.
    room: Rect,
    is_narrow: bool,
    /// Whether the user has dragged the map since the camera last followed an entity.
    is_panned: bool,
}

impl Default for View {
    fn default() -> Self {
        Self {
            floor: 0,
            follow: None,
            zoom: None,
            narrow_zoom: None,
            wheel_zooms: true,
            finger_pans: false,
            bounds: None,
            focus: Vec2::ZERO,
            scale: 1.0,
            room: Rect::default(),
            is_narrow: false,
            is_panned: false,
        }
    }
}

impl View {
    /// Where in the window a world position is drawn.
    pub fn to_screen(&self, world: Vec2) -> Vec2 {
        self.room.center() + (world - self.focus) * Vec2::new(self.scale, -self.scale)
    }

    /// The world position that is drawn at a point of the window.
    pub fn to_world(&self, screen: Vec2) -> Vec2 {
        self.focus + (screen - self.room.center()) / Vec2::new(self.scale, -self.scale)
    }

    /// The pixels for each world unit in this frame. The value eases towards [`zoom`](Self::zoom).
    pub fn scale(&self) -> f32 {
        self.scale
    }

    /// The nearest focus that shows as little as possible beyond the map.
    fn confine(&self, focus: Vec2, map: Rect) -> Vec2 {
        let overshoot = if self.is_panned { OVERSHOOT } else { 0.0 };
        let slack =
            (map.size() / 2.0 + (overshoot - self.room.half_size()) / self.scale).max(Vec2::ZERO);
        focus.clamp(map.center() - slack, map.center() + slack)
    }

    /// Pixel art looks best at a whole or half scale. A large map gets a whole number of pixels for each tile.
    fn scale_to_fit(&self, map: Rect) -> f32 {
        let exact = (self.room.size() / map.size()).min_element();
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
            (zoom_and_pan, resume_following, aim, place_camera)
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
        view.is_panned = true;
    }
}

/// Follows again when there is another entity to follow, or when the same entity starts to walk.
fn resume_following(
    mut view: ResMut<View>,
    characters: Query<&MovingBehaviour>,
    mut before: Local<(Option<Entity>, bool)>,
) {
    let moving = view.follow.and_then(|entity| characters.get(entity).ok());
    let is_walking = moving.is_some_and(|moving| moving.velocity != Vec2::ZERO);
    let (followed, was_walking) = std::mem::replace(&mut *before, (view.follow, is_walking));
    if view.follow.is_some() && (followed != view.follow || is_walking && !was_walking) {
        view.is_panned = false;
    }
}

fn aim(
    mut view: ResMut<View>,
    mut egui: Single<&mut EguiContext, With<PrimaryEguiContext>>,
    map: Option<Single<&NavMap, With<MapPicture>>>,
    followed: Query<(&Transform, Option<Ref<Figure>>)>,
    cursor: Res<Cursor>,
    time: Res<Time<Real>>,
) {
    let (view, egui) = (&mut *view, egui.get_mut());
    if std::mem::replace(&mut view.is_narrow, ui::is_narrow(egui)) != view.is_narrow {
        std::mem::swap(&mut view.zoom, &mut view.narrow_zoom);
    }
    let free = ui::free_rect(egui);
    let room = Rect::new(free.left(), free.top(), free.right(), free.bottom());
    let is_resized = std::mem::replace(&mut view.room, room) != room;
    let ease = if is_resized {
        1.0
    } else {
        1.0 - (-EASING * time.delta_secs()).exp()
    };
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

    let follow = view.follow.filter(|_| !view.is_panned);
    let focus = match follow.and_then(|entity| followed.get(entity).ok()) {
        Some((_, Some(figure))) if !figure.is_added() => view.focus.lerp(figure.drawn_at(), ease),
        Some((transform, _)) => view.focus.lerp(transform.translation.xy(), ease),
        // What is under the cursor stays there during a zoom.
        None => cursor
            .world
            .filter(|_| !is_resized)
            .map_or(view.focus, |pivot| pivot.lerp(view.focus, old / view.scale)),
    };
    view.focus = bounds.map_or(focus, |map| view.confine(focus, map));
}

/// An example that gives the camera a perspective also places the camera.
fn place_camera(
    view: Res<View>,
    window: Single<&Window>,
    camera: Single<(&mut Transform, &Projection)>,
) {
    let (mut camera, Projection::Orthographic(_)) = camera.into_inner() else {
        return;
    };
    camera.translation = view.to_world(window.size() / 2.0).extend(0.0);
    camera.scale = Vec2::splat(view.scale.recip()).extend(1.0);
}
