//! Worlds in 3D, saved in mid-walk.

use super::floors::{STOREY, UPSTAIRS, tower};
use super::*;
use crate::saving::{load_fixture, load_in_place, reload, save};

#[test]
fn a_world_saved_at_any_tick_walks_and_steers_to_the_same_ends() {
    for pose in [ground(), leaning()] {
        for ticks in (0..100).step_by(11) {
            let mut scene = Scene::new(tower(), pose, Parent::None);
            let target = TargetPos::new_3d(pose * (Vec3::Z * STOREY));
            let walker = scene.character(at(0, 0), (target, Occupant::default()));
            let steered = scene.character(at(0, 0), ());
            (scene.get_mut::<MovingBehaviour>(steered)).arrive_3d(pose * vec3(40.0, 3.0, 0.0));
            scene.run(ticks);
            let entities = [scene.map, walker, steered];
            let (game, [_, walker, steered]) = reload(&mut scene, entities);
            let mut scene = Scene { game, ..scene };
            expect_near(
                scene.nav_map().tile_to_world_3d(UPSTAIRS),
                pose * (Vec3::Z * STOREY),
            );
            scene.trail(walker);
            expect_near(scene.on_map(walker), Vec3::Z * (STOREY + HEIGHT));
            expect_near(scene.on_map(steered), vec3(40.0, 3.0, HEIGHT));
        }
    }
}

#[test]
fn heights_loaded_in_place_replace_those_that_came_later() {
    let mut scene = Scene::new(tower(), ground(), Parent::None);
    let map = scene.map;
    let (text, saved) = (save(&scene, &[map]), scene.get::<FloorHeights>(map).clone());
    scene.entity(map).insert(FloorHeights::new([1.0; 5]));
    load_in_place(&mut scene, &text, &[map]);
    assert_eq!(*scene.get::<FloorHeights>(map), saved);
    expect_near(scene.nav_map().tile_to_world_3d(UPSTAIRS), Vec3::Y * STOREY);
}

#[test]
fn a_saved_world_on_the_ground_loads_whole_and_walks_to_the_same_ends() {
    let (mut game, named) = load_fixture(include_str!("../../fixtures/saves_2/ground.ron"));
    game.until(|game| game.state(named["climber"]) == PathState::Arrived);
    let end = |name: &str| game.get::<Transform>(named[name]).translation;
    expect_near(end("climber"), Vec3::Y * (STOREY + HEIGHT));
    expect_near(end("arriving"), vec3(40.0, HEIGHT, -3.0));
    // It has coasted on to the end of the map.
    assert!(end("seeking").distance(vec3(56.0, HEIGHT, 0.0)) < 0.1);
}
