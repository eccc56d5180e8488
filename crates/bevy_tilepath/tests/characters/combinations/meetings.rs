//! Meetings that must end, and end well: in corridors, at doors and on stairs, for occupants, discs and both.

use super::*;
use crate::discs::{block, field};

impl Game {
    /// Runs until nobody has moved or been on its way for a second, and lets on at once whoever halts. Returns the tick of
    /// the last move, and the tiles that all have entered.
    #[track_caller]
    pub(super) fn finish(&mut self) -> (u32, usize) {
        let (mut last, mut entered, mut before) = (0, 0, Vec::new());
        for tick in 1..20_000 {
            self.run(1);
            let world = self.app.world_mut();
            for mut stop in world
                .query::<&mut StopBefore>()
                .iter_mut(world)
                .filter(|stop| stop.tile().is_some())
            {
                stop.let_on();
            }
            let is_final = |status: &PathStatus| {
                matches!(
                    status.state(),
                    PathState::Idle
                        | PathState::Arrived
                        | PathState::Blocked
                        | PathState::NoRoute(_)
                )
            };
            let is_busy = !world.query::<&PathStatus>().iter(world).all(is_final);
            let mut places = world.query::<(Entity, &CurrentTile, &Transform)>();
            let mut now: Vec<_> = places
                .iter(world)
                .map(|(who, tile, place)| (who, tile.get(), place.translation))
                .collect();
            now.sort_by_key(|place| place.0);
            entered += now
                .iter()
                .zip(&before)
                .filter(|(now, then): &(_, &(_, _, _))| now.1 != then.1)
                .count();
            if is_busy || now != before {
                last = tick;
            } else if tick > last + HZ as u32 {
                return (last, entered);
            }
            before = now;
        }
        panic!("they never came to rest");
    }

    fn walker(&mut self, body: Body, from: NavPos, to: NavPos) -> Entity {
        self.body(body, from, TargetPos::tile(to))
    }
}

#[test]
fn an_idle_occupant_steps_into_a_door_or_a_swamp_at_once() {
    for (case, idle, goal) in [
        ("........./####+####/.........", 4, 7),
        ("##3##/.....", 2, 4),
    ] {
        let mut game = game(case);
        let idle_one = game.body(Body::Occupant, at(idle, 0), ());
        let walker = game.walker(Body::Occupant, at(0, 0), at(goal, 0));
        assert_eq!(game.finish().1, goal as usize + 2, "{case}");
        game.expect_arrived(walker, at(goal, 0));
        game.expect_rests_on(idle_one, at(idle, 0));
    }
}

#[test]
fn an_idle_occupant_between_sentries_steps_aside() {
    let mut game = game("..../....");
    for tile in [at(1, 1), at(2, 0)] {
        game.body(
            Body::Occupant,
            tile,
            Occupant::default().with_holds_ground(true),
        );
    }
    game.body(Body::Occupant, at(2, 1), ());
    let walker = game.walker(Body::Occupant, at(0, 0), at(3, 1));
    assert!(game.finish().1 <= 8);
    game.expect_arrived(walker, at(3, 1));
}

test_each!(one_that_cannot_pass_another_at_a_door_is_blocked_and_still if solid);
fn one_that_cannot_pass_another_at_a_door_is_blocked_and_still(body: Body) {
    let mut game = game("...+..");
    game.body(body, at(2, 0), StopBefore::doors());
    let walker = game.body(
        body,
        at(0, 0),
        (StopBefore::doors(), TargetPos::tile(at(5, 0))),
    );
    assert!(game.finish().0 < 2000);
    assert!(
        matches!(game.state(walker), PathState::Blocked)
            || game.ends(walker)[0].0 == RouteOutcome::Partial
    );
}

#[test]
fn an_occupant_goes_through_a_diagonal_pack() {
    let mut game = field(16, 16);
    let pack = block(at(0, 0), 16, 16).filter(|tile| (14..=16).contains(&(tile.x + tile.y)));
    let mut all: Vec<_> = pack
        .map(|tile| (game.walker(Body::Occupant, tile, tile), tile))
        .collect();
    game.finish();
    all.push((game.walker(Body::Occupant, at(11, 11), at(2, 2)), at(2, 2)));
    let ticks = game.finish().0;
    assert!(ticks < 40 * 16, "{ticks}");
    all.into_iter()
        .for_each(|(who, tile)| game.expect_arrived(who, tile));
}

#[test]
fn nobody_breaks_a_wall_only_to_make_way() {
    let mut game = game("ttttttttt/........./ttttttttt");
    game.grid_mut()
        .define_tile('t', Tile::new("wall").with_collision(Collision::Block))
        .unwrap();
    let pair = [at(4, 1), at(0, 1)]
        .map(|tile| game.body(Body::Occupant, tile, StopBefore::kinds(["wall"])));
    for who in pair {
        game.change_options(who, |options| options.with_breakable_kind("wall", 30.0));
    }
    game.order(pair[1], at(8, 1));
    game.watch(5 * LONG, |game| {
        if let Some(wall) = game.get::<StopBefore>(pair[1]).tile() {
            game.grid_mut().set_tile(wall, 0, Some('.')).unwrap();
        }
    });
    assert_eq!(game.halts(pair[0]), []);
    assert!(game.halts(pair[1]).len() <= 1, "{:?}", game.halts(pair[1]));
    game.expect_arrived(pair[1], at(8, 1));
}

test_each!(one_that_flees_an_idle_one_in_a_corridor_rests if solid);
fn one_that_flees_an_idle_one_in_a_corridor_rests(body: Body) {
    for distance in [3.0, 4.0, 5.0, 6.0] {
        let mut game = game(".........");
        let idle = game.body(body, at(2, 0), ());
        game.body(body, at(0, 0), TargetPos::within(idle, distance..));
        assert!(game.finish().0 < 3 * LONG, "{distance}");
    }
}

#[test]
fn nobody_bounces_between_the_floors_of_a_stairwell() {
    const FLOORS: u16 = 6;
    let mut game = field(9, 9);
    let grid = game.grid_mut();
    for floor in 1..=FLOORS {
        let side = if floor == FLOORS { 9 } else { 3 };
        grid.add_floor(format!("Floor {floor}"), side as u32, side as u32)
            .unwrap();
        block(at(0, 0), side, side)
            .for_each(|tile| grid.set_tile(tile.on_floor(floor), 0, Some('.')).unwrap());
        let corner = if floor % 2 == 0 { at(2, 2) } else { at(0, 0) };
        let stops = [floor - 1, floor].map(|floor| corner.on_floor(floor));
        grid.add_link(Link::new(
            format!("Stairs {floor}"),
            LinkKind::Portal,
            stops,
        ))
        .unwrap();
    }
    let trips: Vec<_> = block(at(1, 4), 8, 5)
        .map(|tile| {
            (
                game.walker(Body::Occupant, tile, tile.on_floor(FLOORS)),
                tile,
            )
        })
        .collect();
    game.finish();
    trips
        .into_iter()
        .for_each(|(who, tile)| game.expect_arrived(who, tile.on_floor(FLOORS)));
    assert_eq!(game.heard::<LinkTaken>().len(), 40 * usize::from(FLOORS));
}

#[test]
fn any_two_bodies_swap_ends_by_a_niche() {
    for bodies in SOLID
        .into_iter()
        .flat_map(|west| SOLID.map(|east| [west, east]))
    {
        let (mut game, ends) = (game("######.#/........"), [at(0, 0), at(7, 0)]);
        let pair = [0, 1].map(|index| game.walker(bodies[index], ends[index], ends[1 - index]));
        assert!(game.finish().0 < 2 * LONG, "{bodies:?}");
        game.expect_arrived(pair[0], ends[1]);
        game.expect_arrived(pair[1], ends[0]);
    }
}

#[test]
fn one_that_has_arrived_below_a_niche_lets_another_by_and_ends_in_place() {
    for [first, second] in SOLID
        .into_iter()
        .flat_map(|first| SOLID.map(|second| [first, second]))
    {
        let mut game = game("###.###/.......");
        let arrived = game.walker(first, at(3, 0), at(3, 0));
        let walker = game.walker(second, at(0, 0), at(6, 0));
        assert!(game.finish().0 < 2 * LONG, "{first:?} {second:?}");
        game.expect_arrived(walker, at(6, 0));
        game.expect_arrived(arrived, at(3, 0));
        assert_eq!(game.heard::<Arrived>().len(), 2);
    }
}

#[test]
fn a_disc_rounds_the_corner_of_a_ledge() {
    for ledge in [[at(1, 0), at(1, 1)], [at(1, 1), at(1, 0)]] {
        let mut game = field(3, 3);
        game.grid_mut()
            .set_edge(ledge[0], ledge[1], NavEdge::one_way())
            .unwrap();
        let disc = game.walker(Body::Disc, at(0, 0), at(2, 2));
        let ticks = game.finish().0;
        assert!(ticks < 6 * 16, "{ticks}");
        game.expect_arrived(disc, at(2, 2));
    }
}

#[test]
fn discs_do_not_circle_their_last_waypoint() {
    for count in [12, 13, 14, 25] {
        let mut game = field(30, 30);
        for tile in block(at(1, 1), 5, 5).take(count) {
            game.disc(tile, TargetPos::through([at(24, 4), at(24, 24)]));
        }
        let ticks = game.finish().0;
        assert!(ticks < 800, "{count} take {ticks}");
        assert_eq!(game.heard::<Arrived>().len(), count);
    }
}

#[test]
fn a_big_disc_goes_round_two_small_sentries() {
    for gap in 1..=3 {
        let mut game = field(30, 30);
        for y in [14, 14 + gap] {
            game.disc(at(15, y), Avoidance::new(4.0).with_holds_ground(true));
        }
        let big = game.disc(
            at(5, 15),
            (Avoidance::new(22.0), TargetPos::tile(at(24, 14))),
        );
        game.change_options(big, |options| options.with_size(3));
        game.finish();
        assert_eq!(game.ends(big), [(RouteOutcome::Found, at(24, 14))]);
        assert!(game.heard::<PathBlocked>().is_empty());
    }
}

/// A wall at x = 12 has a door in each of these rows.
fn rooms(height: i32, doors: &[i32]) -> Game {
    let mut game = field(25, height as u32);
    (0..height)
        .filter(|y| !doors.contains(y))
        .for_each(|y| game.block(at(12, y), true));
    game
}

#[test]
fn some_discs_leave_a_queue_for_a_free_door() {
    let mut game = rooms(17, &[4, 12]);
    let discs: Vec<_> = block(at(0, 0), 9, 7)
        .map(|tile| game.disc(tile, (TileEvents, TargetPos::tile(at(tile.x + 16, tile.y)))))
        .collect();
    game.finish();
    assert!(
        discs
            .iter()
            .all(|&who| game.state(who) == PathState::Arrived)
    );
    let by_far_door = game
        .heard::<TileEntered>()
        .iter()
        .filter(|entered| entered.tile == at(12, 12))
        .count();
    assert!((3..32).contains(&by_far_door), "{by_far_door}");
}

#[test]
fn a_disc_that_queues_at_a_door_turns_at_most_twice_a_second() {
    let mut game = rooms(9, &[4]);
    let discs: Vec<_> = block(at(2, 2), 6, 5)
        .map(|tile| {
            game.disc(
                tile,
                (NavFacing::new(8), TargetPos::tile(at(tile.x + 15, tile.y))),
            )
        })
        .collect();
    let (mut facings, mut turns, mut ticks) = (vec![0; discs.len()], 0, 0);
    game.until(|game| {
        let under_way = discs
            .iter()
            .zip(&mut facings)
            .filter(|(who, _)| game.state(**who) != PathState::Arrived);
        let changes: Vec<_> = under_way
            .map(|(&who, old)| std::mem::replace(old, game.get::<NavFacing>(who).index()) != *old)
            .collect();
        (turns, ticks) = (
            turns + changes.iter().filter(|&&has_turned| has_turned).count(),
            ticks + changes.len(),
        );
        changes.is_empty()
    });
    assert!(
        turns as f32 * HZ <= 2.0 * ticks as f32,
        "{turns} in {ticks} ticks"
    );
}

#[test]
fn occupants_and_discs_cross_at_one_door() {
    let mut game = rooms(9, &[4]);
    let mut trips = Vec::new();
    for (index, west) in block(at(5, 2), 4, 5).enumerate() {
        let east = at(24 - west.x, west.y);
        trips.extend(
            [(west, east), (east, west)]
                .map(|(from, to)| (game.walker(SOLID[index % 2], from, to), to)),
        );
    }
    game.finish();
    trips
        .into_iter()
        .for_each(|(who, to)| game.expect_arrived(who, to));
}

test_each!(one_that_has_walked_out_of_a_wall_returns_when_that_is_gone);
fn one_that_has_walked_out_of_a_wall_returns_when_that_is_gone(body: Body) {
    for ticks in [2, 12, 100] {
        let mut game = game(".../.../...");
        let who = game.walker(body, at(0, 0), at(1, 1));
        game.finish();
        game.block(at(1, 1), true);
        game.run(ticks);
        game.block(at(1, 1), false);
        game.finish();
        game.expect_arrived(who, at(1, 1));
        assert_eq!(game.ends(who).len(), 1);
    }
}
