//! With `TILEPATH_TRACE` set, or `trace` in a page's address, logs where the widgets and the tiles are on the screen,
//! so that a script can click on them by name.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_egui::egui::accesskit::{Action, Role};
use bevy_egui::{EguiContext, EguiOutput};

use crate::{TILE, View};

pub(crate) fn plugin(app: &mut App) {
    if crate::platform::is_traced() {
        app.add_systems(
            Last,
            (log_widgets, log_view, log_buttons, log_caught_up).chain(),
        );
    }
}

/// The renderer, the swap chain and egui's fonts and fades each run a frame or two behind.
const SCREEN_LAG: u32 = 6;

type Places = BTreeMap<String, IVec2>;

/// A widget counts once it has been in one place for two frames: egui lays a new panel out over several frames.
fn log_widgets(
    egui: Single<(&mut EguiContext, &EguiOutput)>,
    mut before: Local<Places>,
    mut logged: Local<Places>,
) {
    let (mut context, output) = egui.into_inner();
    context.get_mut().enable_accesskit();
    let nodes = output
        .platform_output
        .accesskit_update
        .iter()
        .flat_map(|tree| &tree.nodes);
    let now: Places = nodes
        .filter(|(_, node)| node.supports_action(Action::Click) && node.role() != Role::Label)
        .filter(|(_, node)| !node.is_disabled())
        .filter_map(|(_, node)| {
            let (label, rect) = (node.label()?, node.bounds()?);
            let centre = IVec2::new((rect.x0 + rect.x1) as i32, (rect.y0 + rect.y1) as i32) / 2;
            Some((label.to_owned(), centre))
        })
        .collect();
    for (label, _) in logged.extract_if(.., |label, at| now.get(label) != Some(at)) {
        info!("widget [{label}] is gone");
    }
    for (label, &at) in now
        .iter()
        .filter(|&(label, at)| before.get(label) == Some(at))
    {
        if logged.insert(label.clone(), at).is_none() {
            info!("widget [{label}] is at {} {}", at.x, at.y);
        }
    }
    *before = now;
}

fn log_view(view: Res<View>, mut before: Local<(Vec2, f32)>, mut is_still: Local<bool>) {
    let (origin, side) = (view.to_screen(Vec2::ZERO), TILE.x * view.scale());
    let still = origin.distance(before.0) < 0.05 && side == before.1;
    match (std::mem::replace(&mut *is_still, still), still) {
        (false, true) => info!(
            "view is at {:.0} {:.0} with tiles of {side:.0}",
            origin.x, origin.y
        ),
        (true, false) => info!("view is moving"),
        _ => {}
    }
    *before = (origin, side);
}

/// Logged last in the frame, so the immediate effects of a click come before this line.
fn log_buttons(mouse: Res<ButtonInput<MouseButton>>) {
    for button in mouse.get_just_released() {
        info!("{button:?} button released");
    }
}

/// F12 asks for a line once what has happened so far is on the screen.
fn log_caught_up(keys: Res<ButtonInput<KeyCode>>, mut frames_left: Local<u32>) {
    if keys.just_pressed(KeyCode::F12) {
        *frames_left = SCREEN_LAG;
    } else if *frames_left == 1 {
        info!("the screen has caught up");
    }
    *frames_left = frames_left.saturating_sub(1);
}
