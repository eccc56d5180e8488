//! Group orders with walls, smoothing, other targets and repeated clicks, and long smoothed lines.

use bevy::ecs::system::Command;

use super::*;
use crate::discs::{block, field};

impl Game {
    fn army(&mut self, body: Body, corner: NavPos, side: i32) -> Vec<Entity> {
        block(corner, side, side)
            .map(|tile| self.body(body, tile, ()))
            .collect()
    }

    fn command(&mut self, order: GroupOrder) {
        order.apply(self.app.world_mut());
    }

    fn until_arrived(&mut self, all: &[Entity]) {
        self.until(|game| {
            all.iter().all(|&who| {
                game.state(who) == PathState::Arrived && game.velocity(who) == Vec2::ZERO
            })
        });
    }

    /// How many tiles a character strays from the line to a tile, on its way there from the origin.
    fn straying(&mut self, who: Entity, to: NavPos) -> f32 {
        let trail = self.walk(who);
        self.expect_arrived(who, to);
        trail
            .iter()
            .map(|point| point.perp_dot(centre(to).normalize()).abs() / TILE)
            .fold(0.0, f32::max)
    }
}

test_each!(a_smoothed_route_over_open_ground_is_one_line: walker Walker, disc Disc);
fn a_smoothed_route_over_open_ground_is_one_line(body: Body) {
    for (width, height, to) in [(300, 130, at(290, 120)), (3000, 1300, at(2900, 1200))] {
        let mut game = field(width, height);
        let who = game.body(body, at(0, 0), (TargetPos::tile(to), tiles_a_second(30.0)));
        game.change_options(who, |options| options.with_smoothing(true));
        game.until(|game| game.state(who) == PathState::Walking);
        assert_eq!(
            Vec::from_iter(game.get::<Path>(who).waypoints()),
            [(to, false)]
        );
        assert!(game.straying(who, to) < 0.1);
    }
}

test_each!(a_group_order_keeps_its_smoothing_past_an_obstacle: walker Walker, disc Disc);
fn a_group_order_keeps_its_smoothing_past_an_obstacle(body: Body) {
    let mut game = field(80, 40);
    game.block(at(36, 15), true);
    let who = game.body(body, at(0, 0), ());
    game.change_options(who, |options| options.with_smoothing(true));
    game.command(GroupOrder::new([who], at(72, 30)));
    let straying = game.straying(who, at(72, 30));
    assert!(straying < 1.6, "it strays {straying} tiles");
}

test_each!(a_formation_keeps_to_the_side_of_a_wall_that_was_clicked);
fn a_formation_keeps_to_the_side_of_a_wall_that_was_clicked(body: Body) {
    for click in [at(21, 4), at(20, 9), at(21, 12)] {
        let mut game = field(40, 20);
        (0..8)
            .chain(11..20)
            .for_each(|y| game.block(at(19, y), true));
        let army = game.army(body, at(2, 6), 7);
        game.command(GroupOrder::new(army.clone(), click).with_formation(Formation::Box));
        game.until_arrived(&army);
        assert!(
            army.iter().all(|&who| game.tile(who).x > 19),
            "clicked on {click}"
        );
    }
}

test_each!(a_repeated_group_order_is_as_one);
fn a_repeated_group_order_is_as_one(body: Body) {
    let route = TargetPos::through([at(25, 15), at(32, 6)]);
    for (formation, target) in [
        (Formation::Keep, at(32, 6).into()),
        (Formation::Box, at(32, 6).into()),
        (Formation::Line, route),
    ] {
        let [once, often] = [1, 50].map(|clicks| {
            let mut game = field(40, 20);
            (0..8)
                .chain(11..20)
                .for_each(|y| game.block(at(19, y), true));
            let army = game.army(body, at(2, 6), 4);
            for _ in 0..clicks {
                game.command(
                    GroupOrder::new(army.clone(), target.clone()).with_formation(formation),
                );
                game.run(10);
            }
            game.until_arrived(&army);
            Vec::from_iter(army.iter().map(|&who| game.tile(who)))
        });
        assert_eq!(once, often, "{formation:?}");
    }
}

test_each!(clicks_on_one_tile_after_another_keep_the_arrangement);
fn clicks_on_one_tile_after_another_keep_the_arrangement(body: Body) {
    let mut game = field(40, 20);
    (0..9)
        .chain(10..20)
        .for_each(|y| game.block(at(15, y), true));
    let army = game.army(body, at(2, 8), 3);
    for click in 0..40 {
        game.command(GroupOrder::new(army.clone(), at(30 + click % 2, 9)));
        game.run(10);
    }
    game.until_arrived(&army);
    assert_eq!(
        Vec::from_iter(army.iter().map(|&who| game.tile(who))),
        Vec::from_iter(block(at(30, 8), 3, 3))
    );
}

test_each!(a_group_obeys_any_target);
fn a_group_obeys_any_target(body: Body) {
    let mut game = field(30, 30);
    let (army, danger) = (game.army(body, at(12, 14), 3), at(16, 15));
    game.command(GroupOrder::new(
        army.clone(),
        TargetPos::within(danger, 6.0..),
    ));
    game.until_arrived(&army);
    assert!(
        army.iter()
            .all(|&who| centre(game.tile(who)).distance(centre(danger)) >= 6.0 * TILE)
    );

    let is_round = |game: &Game, tile| {
        army.iter()
            .all(|&who| game.position(who).distance(centre(tile)) < 3.0 * TILE)
    };
    game.command(
        GroupOrder::new(army.clone(), TargetPos::through([at(25, 25), at(25, 4)]))
            .with_formation(Formation::Box),
    );
    game.until_arrived(&army);
    assert!(is_round(&game, at(25, 4)));
    assert_eq!(game.heard::<WaypointReached>().len(), 2 * army.len());

    game.command(GroupOrder::new(
        army.clone(),
        TargetPos::any_of([at(3, 25), at(15, 4)].map(TargetPos::tile)),
    ));
    game.until_arrived(&army);
    assert!(is_round(&game, at(15, 4)));
}

test_each!(a_group_speeds_up_when_its_slowest_member_dies);
fn a_group_speeds_up_when_its_slowest_member_dies(body: Body) {
    for target in [at(55, 4).into(), TargetPos::within(at(55, 4), ..=3.0)] {
        let mut game = field(60, 9);
        let [slow, quick] =
            [(2, 1.0), (6, 4.0)].map(|(y, tiles)| game.body(body, at(0, y), tiles_a_second(tiles)));
        game.command(GroupOrder::new([slow, quick], target).with_common_pace(true));
        game.run(40);
        assert!((game.velocity(quick).length() - TILE).abs() < 0.1);
        game.entity(slow).despawn();
        game.run(10);
        assert!((game.velocity(quick).length() - 4.0 * TILE).abs() < 0.1);
    }
}
