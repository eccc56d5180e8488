//! What the mouse or a finger does on the map, leaving out what it does on the UI.

use bevy::input::InputSystems;
use bevy::prelude::*;
use bevy::window::WindowEvent;
use bevy_egui::{EguiContexts, egui};
use bevy_tilepath::prelude::*;

use crate::pointer::{Action, Pointer};
use crate::{TILE, View};

/// The mouse, as far as it concerns the map.
#[derive(Resource, Default)]
pub struct Cursor {
    /// The world position under the cursor, unless it is over the UI or outside the window.
    pub world: Option<Vec2>,
    /// The tile of the floor on view at that position.
    pub tile: Option<NavPos>,
    screen: Option<Vec2>,
    /// A button that went down on the map and is still down.
    held: Option<MouseButton>,
    clicks: Vec<(MouseButton, Spot)>,
    drags: Vec<Drag>,
    pointer: Pointer,
    /// How much two fingers have zoomed in this frame, as a power of two.
    pub(crate) pinch: f32,
}

/// A place on the map.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    /// The exact point.
    pub world: Vec2,
    /// The tile of the floor on view that it is in.
    pub tile: NavPos,
}

/// A straight piece of a drag, in world positions. The press itself is a piece of no length.
#[derive(Clone, Copy, Debug)]
pub struct Drag {
    /// The button that is held.
    pub button: MouseButton,
    /// Where the piece starts.
    pub from: Vec2,
    /// Where it ends.
    pub to: Vec2,
    /// Whether this is the press.
    pub is_press: bool,
}

impl Drag {
    /// The cells that it passes over on a map of [`TILE`]s, each sharing an edge with the last.
    pub fn cells(&self) -> impl Iterator<Item = IVec2> + use<> {
        let cell = |world: Vec2| (world / TILE).round().as_ivec2();
        line(cell(self.from), cell(self.to))
    }
}

impl Cursor {
    /// Where on the map a button went down in this frame. Read it in `Update`.
    pub fn click(&self, button: MouseButton) -> Option<Spot> {
        let last = self.clicks.iter().rfind(|click| click.0 == button);
        last.map(|click| click.1)
    }

    /// Every move of this frame with a button held, in order.
    pub fn drags(&self) -> &[Drag] {
        &self.drags
    }

    /// Whether the last press was a finger's. A finger cannot hover.
    pub fn is_touch(&self) -> bool {
        self.pointer.is_touch
    }

    /// Whether a button that went down on the map is still down.
    pub fn is_dragging(&self) -> bool {
        self.held.is_some()
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Cursor>()
        .add_systems(PreUpdate, track.after(InputSystems));
}

/// Goes event by event, so that a click counts where it was made however far the mouse moves in the frame.
fn track(
    mut cursor: ResMut<Cursor>,
    mut events: MessageReader<WindowEvent>,
    mut egui: EguiContexts,
    map: Option<Single<&NavMap>>,
    view: Res<View>,
    time: Res<Time<Real>>,
) {
    let Ok(egui) = egui.ctx_mut() else { return };
    let off_ui = |screen: Option<Vec2>| {
        screen
            .filter(|&at| !is_on_ui(egui, at))
            .map(|at| view.to_world(at))
    };
    let tile_at = |world| map.as_ref()?.world_to_tile(world, view.floor);
    cursor.clicks.clear();
    cursor.drags.clear();
    cursor.pinch = 0.0;
    cursor.pointer.finger_pans = view.finger_pans;
    let mut actions: Vec<_> = events
        .read()
        .flat_map(|event| cursor.pointer.read(event))
        .collect();
    actions.extend(cursor.pointer.wait(time.delta_secs()));
    for action in actions {
        let from = off_ui(cursor.screen);
        match action {
            Action::Move(to) => {
                cursor.screen = to;
                if let (Some(button), Some(from), Some(to)) =
                    (cursor.held, from, off_ui(cursor.screen))
                {
                    cursor.drags.push(Drag {
                        button,
                        from,
                        to,
                        is_press: false,
                    });
                }
            }
            Action::Press(button) => {
                let Some(world) = from else { continue };
                cursor.held = Some(button);
                cursor.drags.push(Drag {
                    button,
                    from: world,
                    to: world,
                    is_press: true,
                });
                cursor
                    .clicks
                    .extend(tile_at(world).map(|tile| (button, Spot { world, tile })));
            }
            Action::Release => cursor.held = None,
            Action::Zoom(factor) => cursor.pinch += factor.max(0.1).log2(),
        }
    }
    cursor.world = off_ui(cursor.screen);
    cursor.tile = cursor.world.and_then(tile_at);
}

/// A click beside an open drop-down only closes it.
fn is_on_ui(egui: &egui::Context, at: Vec2) -> bool {
    let layer = egui.layer_id_at(egui::pos2(at.x, at.y));
    egui::Popup::is_any_open(egui)
        || layer.is_some_and(|layer| layer.order != egui::Order::Background)
}

/// The cells from one to another, each sharing an edge with the last: a wall with no gaps.
fn line(from: IVec2, to: IVec2) -> impl Iterator<Item = IVec2> {
    let (span, sign) = ((to - from).abs(), (to - from).signum());
    std::iter::successors(Some(from), move |&at| {
        let gone = (at - from).abs();
        let x_is_behind = (2 * gone.x + 1) * span.y < (2 * gone.y + 1) * span.x;
        (at != to).then(|| at + sign * if x_is_behind { IVec2::X } else { IVec2::Y })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drag_of_any_length_and_direction_leaves_no_gap() {
        let from = IVec2::new(2, -1);
        for to in (-9..=9).flat_map(|x| (-9..=9).map(move |y| IVec2::new(x, y))) {
            let cells: Vec<_> = line(from, to).take(100).collect();
            assert_eq!((cells[0], cells[cells.len() - 1]), (from, to));
            assert_eq!(cells.len() as u32, from.manhattan_distance(to) + 1);
            assert!(
                cells
                    .windows(2)
                    .all(|pair| pair[0].manhattan_distance(pair[1]) == 1)
            );
        }
    }
}
