//! Links that are walked, that the game animates, or that have a pause of their own.

use super::*;

const FOOT: NavPos = NavPos::new(4, 1);
const HEAD: NavPos = NavPos::new(5, 1).on_floor(1);
const END: NavPos = NavPos::new(9, 1).on_floor(1);
const RISE: f32 = 12.0;
const TRAVELS: [LinkTravel; 3] = [LinkTravel::Instant, LinkTravel::Walked, LinkTravel::ByGame];
/// The ticks that the game takes over a jump.
const JUMP: u32 = 24;

/// A yard of 5×3 whose east side is a terrace of 5×3, with one link from `FOOT` to `HEAD`.
fn terrace(travel: LinkTravel) -> Game {
    terrace_with(|link| link.with_travel(travel))
}

fn terrace_with(change: impl FnOnce(Link) -> Link) -> Game {
    let mut game = game(".....#####/.....#####/.....#####");
    let grid = game.grid_mut();
    grid.add_floor("Terrace", 10, 3).unwrap();
    for tile in crate::discs::block(at(5, 0), 5, 3) {
        grid.set_tile(tile.on_floor(1), 0, Some('.')).unwrap();
    }
    grid.add_link(change(Link::new("Way", LinkKind::Portal, [FOOT, HEAD])))
        .unwrap();
    game.entity(game.map).insert(FloorHeights::new([0.0, RISE]));
    game.app.add_systems(FixedPreUpdate, jump);
    game
}

fn jump(
    mut jumpers: Query<(Entity, &mut LinkCrossing, &mut Transform)>,
    mut ticks: Local<Vec<Entity>>,
) {
    for (entity, mut crossing, mut transform) in &mut jumpers {
        if crossing.awaits_game() {
            ticks.push(entity);
            transform.translation += Vec3::new(0.5, 0.0, 3.0);
            if ticks
                .iter()
                .filter(|&&own| own == entity)
                .count()
                .is_multiple_of(JUMP as usize)
            {
                crossing.finish();
            }
        }
    }
}

impl Game {
    fn place(&self, who: Entity) -> Vec3 {
        self.get::<Transform>(who).translation
    }

    fn is_crossing(&self, who: Entity) -> bool {
        self.get::<LinkCrossing>(who).ends().is_some()
    }

    /// A character that is some ticks into its crossing.
    fn crosser(&mut self, body: Body) -> Entity {
        let who = self.body(body, at(1, 1), TargetPos::tile(END));
        self.until(|game| game.is_crossing(who));
        self.run(8);
        assert!(self.is_crossing(who));
        who
    }

    #[track_caller]
    fn expect_settles_on(&mut self, who: Entity, tile: NavPos) {
        self.run(LONG);
        self.expect_rests_on(who, tile);
        assert_eq!(self.place(who).z, 7.0 + RISE * f32::from(tile.floor));
    }
}

test_each!(a_ramp_is_walked_at_the_characters_speed_and_rises_evenly);
fn a_ramp_is_walked_at_the_characters_speed_and_rises_evenly(body: Body) {
    let mut game = terrace(LinkTravel::Walked);
    let who = game.body(body, at(0, 1), (TargetPos::tile(END), TileEvents));
    let (mut last, mut ticks, mut slow_ticks) = (game.place(who), 0, 0);
    game.until(|game| {
        let now = game.place(who);
        let stride = now.distance(std::mem::replace(&mut last, now));
        assert!(stride < 1.001, "it moved {stride} to {now}");
        let height = 7.0 + RISE * (now.x / TILE - 4.0).clamp(0.0, 1.0);
        assert!((now.z - height).abs() < 1e-3, "it is at {now}");
        if (TILE..8.0 * TILE).contains(&now.x) {
            assert!(
                body == Body::Disc || game.state(who) == PathState::Walking,
                "at {now}"
            );
            (ticks, slow_ticks) = (ticks + 1, slow_ticks + u32::from(stride < 0.7));
        }
        game.state(who) == PathState::Arrived
    });
    // The slope is 20 long, and the six other tiles 96. Only a disc stops at the ends.
    let most = if body == Body::Disc { 10 } else { 2 };
    assert!(
        slow_ticks <= most && ticks <= 116 + most,
        "{slow_ticks} of {ticks} ticks were slow"
    );
    game.expect_settles_on(who, END);
    let started = game
        .heard::<LinkStarted>()
        .iter()
        .map(|e| (e.from, e.to, e.link, e.travel));
    assert!(started.eq([(FOOT, HEAD, Some(0), LinkTravel::Walked)]));
    assert_eq!(
        (
            game.heard::<LinkTaken>().len(),
            game.heard::<FloorChanged>().len()
        ),
        (1, 1)
    );
    assert!(
        game.heard::<TileEntered>()
            .iter()
            .map(|e| e.tile.x)
            .eq(1..=9)
    );

    game.order(who, at(0, 1));
    game.expect_settles_on(who, at(0, 1));
}

test_each!(the_game_has_the_character_until_it_says_that_it_is_done);
fn the_game_has_the_character_until_it_says_that_it_is_done(body: Body) {
    let mut game = terrace(LinkTravel::ByGame);
    let who = game.body(body, at(1, 1), TargetPos::tile(END));
    game.until(|game| !game.heard::<LinkStarted>().is_empty());
    assert_eq!(game.get::<LinkCrossing>(who).ends(), Some((FOOT, HEAD)));
    let mut last = game.place(who);
    game.watch(JUMP - 1, |game| {
        last += Vec3::new(0.5, 0.0, 3.0);
        assert_eq!(
            (game.place(who), game.state(who)),
            (last, PathState::AtLink)
        );
        assert_eq!(game.get::<CurrentTile>(who).get(), Some(FOOT));
    });
    assert!(game.heard::<LinkTaken>().is_empty());
    game.run(1);
    assert_eq!(game.place(who), centre(HEAD).extend(7.0 + RISE));
    game.expect_settles_on(who, END);
    assert_eq!(
        (
            game.heard::<LinkStarted>().len(),
            game.heard::<LinkTaken>().len()
        ),
        (1, 1)
    );
}

test_each!(a_links_own_pause_replaces_the_characters);
fn a_links_own_pause_replaces_the_characters(body: Body) {
    let ticks_until_it_leaves = |travel, pause| {
        let mut game = terrace_with(|link| link.with_travel(travel).with_pause(pause));
        let who = game.body(body, FOOT, TargetPos::tile(END));
        game.until(|game| game.is_crossing(who) || game.tile(who) == HEAD)
    };
    for travel in TRAVELS {
        let [short, long] = [0.25, 2.0].map(|pause| ticks_until_it_leaves(travel, pause));
        assert!(
            (16..20).contains(&short) && long - short == 112,
            "{travel:?}: {short} and {long}"
        );
    }
}

test_each!(a_crossing_is_finished_before_the_game_is_obeyed);
fn a_crossing_is_finished_before_the_game_is_obeyed(body: Body) {
    for travel in [LinkTravel::Walked, LinkTravel::ByGame] {
        for goal in [FOOT, at(0, 0), HEAD, at(7, 2).on_floor(1)] {
            let mut game = terrace(travel);
            let who = game.crosser(body);
            game.order(who, goal);
            game.expect_settles_on(who, goal);
            assert_eq!(game.ends(who), [(RouteOutcome::Found, goal)], "{travel:?}");
            assert_eq!(game.heard::<LinkTaken>().len(), 2 - usize::from(goal.floor));
        }
        let mut game = terrace(travel);
        let who = game.crosser(body);
        game.entity(who).remove::<TargetPos>();
        game.expect_settles_on(who, HEAD);
        assert_eq!((game.state(who), game.ends(who)), (PathState::Idle, vec![]));

        let mut game = terrace(travel);
        let who = game.crosser(body);
        game.entity(who).insert(PathfindingPaused);
        game.run(LONG);
        assert_eq!(
            (game.state(who), game.tile(who).floor),
            (PathState::Paused, 1)
        );
        game.entity(who).remove::<PathfindingPaused>();
        game.expect_settles_on(who, END);

        for other in BODIES {
            let mut game = terrace(travel);
            let who = game.crosser(body);
            game.set_body(who, other);
            game.expect_settles_on(who, END);
            assert_eq!(game.heard::<LinkStarted>().len(), 1);
        }
    }
}

test_each!(it_lands_if_the_link_goes_and_returns_if_the_far_end_does);
fn it_lands_if_the_link_goes_and_returns_if_the_far_end_does(body: Body) {
    for travel in [LinkTravel::Walked, LinkTravel::ByGame] {
        let mut game = terrace(travel);
        let who = game.crosser(body);
        game.grid_mut().remove_link("Way").unwrap();
        game.expect_settles_on(who, END);

        let mut game = terrace(travel);
        let who = game.crosser(body);
        game.block(HEAD, true);
        game.expect_settles_on(who, FOOT);
        assert!(game.heard::<LinkTaken>().is_empty());
        game.block(HEAD, false);
        game.expect_settles_on(who, END);
    }
}

test_each!(the_game_may_put_a_crossing_character_elsewhere);
fn the_game_may_put_a_crossing_character_elsewhere(body: Body) {
    let mut game = terrace(LinkTravel::Walked);
    let who = game.crosser(body);
    let height = game.place(who).z;
    game.get_mut::<Transform>(who).translation = centre(at(0, 0)).extend(height);
    game.run(1);
    assert!(!game.is_crossing(who) && game.place(who) == centre(at(0, 0)).extend(7.0));
    game.expect_settles_on(who, END);

    let mut game = terrace(LinkTravel::ByGame);
    let who = game.crosser(body);
    game.get_mut::<LinkCrossing>(who).cancel();
    game.put(who, centre(at(0, 0)));
    game.expect_settles_on(who, END);
    assert_eq!(
        (
            game.heard::<LinkStarted>().len(),
            game.heard::<LinkTaken>().len()
        ),
        (2, 1)
    );
}

#[test]
fn solid_bodies_take_turns_in_both_directions() {
    use Body::{Disc, Occupant};
    for travel in TRAVELS {
        for bodies in [[Occupant; 2], [Disc; 2], [Occupant, Disc]] {
            let mut game = terrace(travel);
            let low = crate::discs::block(at(0, 0), 2, 3);
            let trips = low.flat_map(|low| {
                let high = at(9 - low.x, low.y).on_floor(1);
                [(low, high), (high, low)]
            });
            let all: Vec<_> = (trips.zip([0, 1, 1, 0].into_iter().cycle()))
                .map(|((from, to), kind)| {
                    let height = 7.0 + RISE * f32::from(from.floor);
                    let who = game.body(bodies[kind], from, TargetPos::tile(to));
                    game.get_mut::<Transform>(who).translation.z = height;
                    (who, to)
                })
                .collect();
            let ticks = game.until(|game| {
                let crossing = all.iter().filter(|(who, _)| game.is_crossing(*who));
                assert!(crossing.count() <= 1, "{travel:?} {bodies:?}");
                let shown = all
                    .iter()
                    .filter(|(who, _)| !game.get::<LinkCrossing>(*who).awaits_game());
                let places: Vec<_> = shown.map(|&(who, _)| game.place(who)).collect();
                for (index, one) in places.iter().enumerate() {
                    let is_clear = places[..index]
                        .iter()
                        .all(|other| one.distance(*other) > 1.2 * RADIUS);
                    assert!(is_clear, "{travel:?} {bodies:?}: {places:?}");
                }
                all.iter()
                    .all(|&(who, _)| game.state(who) == PathState::Arrived)
            });
            println!(
                "{travel:?} {bodies:?}: {ticks} ticks, {} blocks",
                game.heard::<PathBlocked>().len()
            );
            assert!(
                all.iter()
                    .all(|&(who, to)| game.tile(who).floor == to.floor),
                "{travel:?} {bodies:?}"
            );
        }
    }
}

test_each!(a_follower_comes_up_behind_its_leader);
fn a_follower_comes_up_behind_its_leader(body: Body) {
    for travel in [LinkTravel::Walked, LinkTravel::ByGame] {
        let mut game = terrace(travel);
        let leader = game.body(body, at(2, 1), TargetPos::tile(END));
        let pet = game.body(body, at(0, 1), TargetPos::beside(leader));
        game.watch(LONG, |game| {
            assert!(!matches!(game.state(pet), PathState::NoRoute(_)))
        });
        assert!(
            game.tile(pet).floor == 1 && game.apart(pet, leader) < 1.5,
            "{travel:?}"
        );
    }
}

test_each!(held_keys_take_a_link_only_on_request);
fn held_keys_take_a_link_only_on_request(body: Body) {
    for travel in TRAVELS {
        let mut game = terrace(travel);
        let who = game.body(body, at(1, 1), NavHeading(Vec2::X));
        game.expect_settles_on(who, FOOT);
        game.entity(who).insert(NavHeading(Vec2::NEG_X));
        game.expect_settles_on(who, at(0, 1));

        game.entity(who).insert((NavHeading(Vec2::X), TakeLinks));
        game.expect_settles_on(who, END);
        game.entity(who).insert(NavHeading(Vec2::NEG_X));
        game.expect_settles_on(who, at(0, 1));
        assert_eq!(game.heard::<LinkTaken>().len(), 2, "{travel:?}");
    }
}

test_each!(a_step_onto_a_link_takes_it_once_but_a_ramp_needs_its_heading);
fn a_step_onto_a_link_takes_it_once_but_a_ramp_needs_its_heading(body: Body) {
    for (travel, end) in [
        (LinkTravel::Instant, HEAD),
        (LinkTravel::ByGame, HEAD),
        (LinkTravel::Walked, FOOT),
    ] {
        let mut game = terrace(travel);
        let who = game.body(body, at(4, 0), (NavHeading(Vec2::Y), TakeLinks));
        game.run(4);
        game.entity(who).insert(NavHeading(Vec2::ZERO));
        game.expect_settles_on(who, end);
        assert_eq!(game.ends(who), [(RouteOutcome::Found, end)]);
    }
}

#[test]
fn held_keys_do_not_choose_an_elevators_floor() {
    let mut game = terrace(LinkTravel::Instant);
    let (grid, lobby) = (game.grid_mut(), at(2, 0));
    grid.add_floor("Roof", 10, 3).unwrap();
    grid.define_tile('E', Tile::new("lift").with_role(Role::Elevator))
        .unwrap();
    let stops = [0, 1, 2].map(|floor| lobby.on_floor(floor));
    stops
        .iter()
        .for_each(|&stop| grid.set_tile(stop, 0, Some('E')).unwrap());
    grid.add_link(Link::new("Lift", LinkKind::Elevator, stops))
        .unwrap();
    let who = game.body(Body::Walker, at(0, 0), (NavHeading(Vec2::X), TakeLinks));
    game.expect_settles_on(who, at(4, 0));
}

#[cfg(feature = "serde")]
test_each!(a_save_in_mid_crossing_opens_without_the_plugins_memory);
/// Another release ignores the memory, and has only the public components to go by.
#[cfg(feature = "serde")]
fn a_save_in_mid_crossing_opens_without_the_plugins_memory(body: Body) {
    let mut game = terrace(LinkTravel::Walked);
    let who = game.crosser(body);
    let text = ron::to_string(game.get::<LinkCrossing>(who)).unwrap();
    let (place, moving) = (
        *game.get::<Transform>(who),
        game.get::<MovingBehaviour>(who).clone(),
    );

    let mut game = terrace(LinkTravel::Walked);
    let crossing: LinkCrossing = ron::from_str(&text).unwrap();
    let who = game.body(body, FOOT, (place, moving, crossing, TargetPos::tile(END)));
    game.run(1);
    assert!(game.place(who).distance(place.translation) < 1.001);
    game.expect_settles_on(who, END);
}
