//! What is drawn on the floor on view: the route, the names of places and the way on.

use bevy::prelude::*;
use bevy_egui::egui::Color32;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_tilepath::prelude::*;
use tilepath_examples::{Editor, TILE, View, ui};

use super::floor_name;
use super::trip::{Answer, Trip};

const ROUTE: Color = Color::srgb(0.15, 0.45, 1.0);

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (limit_paths_to_floor, draw_route))
        .add_systems(EguiPrimaryContextPass, (name_places, name_links).chain());
}

/// The name of the link that a route takes between two cells. A route may use any cell of a
/// staircase, not only its stop.
pub fn link_name(grid: &NavGrid, from: NavPos, to: NavPos) -> &str {
    let gap = |link: &Link, end: NavPos| {
        let stops = link.stops().iter().filter(|stop| stop.floor == end.floor);
        stops
            .map(|stop| stop.x.abs_diff(end.x) + stop.y.abs_diff(end.y))
            .min()
    };
    let links = grid.links().iter().filter(|link| link.is_enabled());
    let gaps = links.filter_map(|link| Some((gap(link, from)? + gap(link, to)?, link.name())));
    gaps.min().map_or("a link", |(_, name)| name)
}

fn limit_paths_to_floor(
    mut gizmos: ResMut<GizmoConfigStore>,
    view: Res<View>,
    map: Single<&NavMap>,
) {
    let floor = &mut gizmos.config_mut::<PathGizmos>().1.floor;
    if floor.replace(view.floor) != Some(view.floor) {
        info!("showing {}", floor_name(map.grid(), view.floor));
    }
}

fn draw_route(mut gizmos: Gizmos, answer: Res<Answer>, map: Single<&NavMap>, view: Res<View>) {
    let Ok(route) = &answer.0 else { return };
    for leg in legs(route).filter(|leg| leg[0].floor == view.floor) {
        gizmos.linestrip_2d(leg.iter().map(|&tile| map.tile_to_world(tile)), ROUTE);
    }
}

/// The parts of a route that are walked, between its links.
pub fn legs(route: &Route) -> impl Iterator<Item = &[NavPos]> {
    let links = || route.link_steps().iter().copied();
    let starts = std::iter::once(0).chain(links());
    let ends = links().chain([route.tiles().len()]);
    starts
        .zip(ends)
        .map(|(start, end)| &route.tiles()[start..end])
}

fn name_places(
    mut egui: EguiContexts,
    map: Single<&NavMap>,
    trip: Res<Trip>,
    view: Res<View>,
) -> Result {
    let painter = ui::MapPainter::new(egui.ctx_mut()?, &view);
    for place in map
        .grid()
        .destinations()
        .iter()
        .filter(|place| place.pos().floor == view.floor)
    {
        let centre = map.tile_to_world(place.pos());
        let is_chosen = place.name() == trip.from || place.name() == trip.to;
        if is_chosen {
            painter.frame_tile(centre, ui::GOLD);
        }
        let colour = match place.kind() {
            _ if is_chosen => ui::GOLD,
            DestinationKind::Room => Color32::WHITE,
            DestinationKind::Exit => ui::GREEN,
            _ => continue,
        };
        painter.label(centre - TILE.with_x(0.0), place.name(), colour);
    }
    Ok(())
}

fn name_links(
    mut egui: EguiContexts,
    map: Single<&NavMap>,
    answer: Res<Answer>,
    editor: Res<Editor>,
    view: Res<View>,
) -> Result {
    let (Ok(route), false) = (&answer.0, editor.is_open()) else {
        return Ok(());
    };
    let painter = ui::MapPainter::new(egui.ctx_mut()?, &view);
    for &step in route.link_steps() {
        let (from, to) = (route.tiles()[step - 1], route.tiles()[step]);
        if from.floor == view.floor {
            let sign = format!("To {}", floor_name(map.grid(), to.floor));
            painter.label(
                map.tile_to_world(from) + TILE.with_x(0.0) * 1.3,
                &sign,
                ui::GOLD,
            );
        }
    }
    Ok(())
}
