//! The path limit, which no public component sets directly.

use std::time::Duration;

use bevy::prelude::*;
use tilepath::{Link, LinkKind, NavGrid, NavPos};

use crate::components::Body;
use crate::prelude::{MovingBehaviour, NavMap, Pathfinder, PathfindingPlugin, TargetPos};

const HZ: f32 = 64.0;

/// A character on its way east along a row of 40 tiles of 16 units.
fn walker(moving: MovingBehaviour, links: impl IntoIterator<Item = Link>) -> (App, Entity) {
    let (mut app, mut time) = (App::new(), Time::<()>::default());
    time.advance_by(Duration::from_secs_f32(1.0 / HZ));
    app.add_plugins(PathfindingPlugin::new(Update))
        .insert_resource(time);
    let mut grid = NavGrid::new(40, 1).unwrap();
    links
        .into_iter()
        .for_each(|link| grid.add_link(link).unwrap());
    app.world_mut().spawn(NavMap::new(grid, Vec2::splat(16.0)));
    let order = (TargetPos::tile(NavPos::new(39, 0)), Pathfinder::optimal());
    let who = app.world_mut().spawn((order, moving)).id();
    (app, who)
}

/// Runs a tick in which the character may not pass `stop`, and returns its x.
fn tick(app: &mut App, who: Entity, stop: f32) -> f32 {
    let x = |app: &App| app.world().get::<Transform>(who).unwrap().translation.x;
    let limit = (stop - x(app)).max(0.0);
    app.world_mut().get_mut::<Body>(who).unwrap().path_limit = limit;
    app.update();
    x(app)
}

#[test]
fn it_brakes_within_its_force_to_stop_on_the_limit_and_goes_on_when_that_is_lifted() {
    for (speed, force) in [(100.0, 4000.0), (300.0, 200.0), (3000.0, 1e5)] {
        let (mut app, who) = walker(MovingBehaviour::new(speed, force), None);
        let (mut x, mut last) = (0.0, 0.0);
        for _ in 0..300 {
            let moved = tick(&mut app, who, 203.0) - x;
            assert!(
                (moved - last).abs() * HZ * HZ <= force * 1.02,
                "{speed}: {last} to {moved}"
            );
            (x, last) = (x + moved, moved);
            assert!(x < 203.001);
        }
        assert!(x > 202.999 && last == 0.0, "{speed}: {x}");
        let end = (0..400).map(|_| tick(&mut app, who, f32::INFINITY)).last();
        assert_eq!(end, Some(39.0 * 16.0));
    }
}

#[test]
fn a_limit_that_comes_too_late_to_brake_for_still_holds() {
    let (mut app, who) = walker(MovingBehaviour::new(300.0, 200.0), None);
    let x = (0..60)
        .map(|_| tick(&mut app, who, f32::INFINITY))
        .last()
        .unwrap();
    assert!((tick(&mut app, who, x + 0.5) - x - 0.5).abs() < 1e-3);
}

#[test]
fn a_link_waits_for_the_limit() {
    let portal = Link::new(
        "",
        LinkKind::Portal,
        [NavPos::new(1, 0), NavPos::new(38, 0)],
    );
    let (mut app, who) = walker(MovingBehaviour::default(), [portal]);
    assert_eq!(
        (0..200).map(|_| tick(&mut app, who, 16.0)).last(),
        Some(16.0)
    );
    assert_eq!(tick(&mut app, who, f32::INFINITY), 38.0 * 16.0);
}
