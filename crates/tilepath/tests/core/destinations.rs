//! Rooms, exits and stops, and routes between them.

use std::collections::BTreeSet;

use tilepath::{
    Destination, DestinationKind, GridShape, LinkKind, MapError, NavPos, Role, Search,
    SearchOptions,
};

use crate::harness::{amid_edits, for_seeds, methods};
use crate::reference::{Graph, Model, Rules, distance_squared, neighbours};
use crate::world::World;

fn doors_of(model: &Model, room: &[NavPos]) -> BTreeSet<NavPos> {
    let (bare, keyholder) = (without_obstacles(model), keyholder());
    let mut doors = BTreeSet::new();
    for &cell in room {
        let around = neighbours(model.shape, false, cell);
        for next in around.filter(|&next| !model.is_wall(cell, next, &keyholder)) {
            if matches!(model.role(next), Some(Role::Door | Role::ExitDoor)) {
                doors.insert(next);
            } else if !model.edges_between(cell, next).is_empty()
                && !room.contains(&next)
                && bare.access(next, &keyholder).is_some()
            {
                doors.insert(cell);
            }
        }
    }
    doors
}

fn without_obstacles(model: &Model) -> Model {
    Model {
        obstacles: Vec::new(),
        ..model.clone()
    }
}

fn keyholder() -> Rules {
    Rules {
        keys: vec!["red", "blue"],
        ..Rules::default()
    }
}

fn ends(place: &Destination) -> Vec<NavPos> {
    if place.doors().is_empty() {
        vec![place.pos()]
    } else {
        place.doors().to_vec()
    }
}

/// A building with more rooms and doors than chance would give it.
fn offices(rng: &mut fastrand::Rng) -> World {
    let mut world = World::building(rng);
    for _ in 0..4 {
        let corner = world.any_cell(rng);
        world.paint(corner, (rng.i32(1..5), rng.i32(1..5)), 2, 'r');
        for _ in 0..3 {
            world.set_tile(world.cell_near(rng, &[corner]), 2, Some('D'));
        }
    }
    world
}

#[test]
fn every_room_exit_and_stop_is_listed_once_also_after_edits() {
    for_seeds(150, |rng, tally| {
        let mut world = offices(rng);
        for _ in 0..4 {
            let (model, places) = (&world.model, world.grid.destinations());
            let of_kind = |kind| places.iter().filter(move |place| place.kind() == kind);
            let with_role = |role| {
                model
                    .cells()
                    .filter(move |&pos| model.role(pos) == Some(role))
            };
            let mut covered = Vec::new();
            for room in of_kind(DestinationKind::Room) {
                let cells = model.patch(room.pos(), Role::Room);
                assert_eq!(
                    room.doors().iter().copied().collect::<BTreeSet<_>>(),
                    doors_of(model, &cells)
                );
                // The cell nearest the centroid has the least sum of squared distances to them all.
                let (bare, keyholder) = (without_obstacles(model), keyholder());
                let rank = |pos| {
                    let spread: i64 = cells
                        .iter()
                        .map(|&other| distance_squared(model.shape, pos, other))
                        .sum();
                    (bare.access(pos, &keyholder).is_none(), spread)
                };
                assert_eq!(
                    Some(rank(room.pos())),
                    cells.iter().map(|&pos| rank(pos)).min()
                );
                tally.note("doors", room.doors().len() > 1);
                tally.note(
                    "a door in a thin wall",
                    room.doors().iter().any(|door| cells.contains(door)),
                );
                covered.extend(cells);
            }
            assert_eq!(covered.len(), with_role(Role::Room).count());
            assert_eq!(covered.iter().collect::<BTreeSet<_>>().len(), covered.len());
            assert!(
                of_kind(DestinationKind::Exit)
                    .map(Destination::pos)
                    .eq(with_role(Role::ExitDoor))
            );
            for (kind, link_kind) in [
                (DestinationKind::Stairs, LinkKind::Stairs),
                (DestinationKind::Elevator, LinkKind::Elevator),
            ] {
                let stops = model
                    .links
                    .iter()
                    .filter(|link| link.kind == link_kind)
                    .flat_map(|link| link.stops.clone());
                assert!(of_kind(kind).map(Destination::pos).eq(stops));
            }
            for place in places {
                assert_eq!(world.grid.destination(place.name()), Ok(place));
            }
            for _ in 0..4 {
                let pos = world.cell_near(rng, &covered);
                world.edit(rng, pos);
            }
        }
    });
}

#[test]
fn door_to_door_is_the_cheapest_between_any_doors_even_if_one_is_shut_or_opened_meanwhile() {
    for_seeds(500, |rng, tally| {
        let mut world = offices(rng);
        let places = world.grid.destinations().to_vec();
        let rooms: Vec<_> = places
            .iter()
            .filter(|place| place.kind() == DestinationKind::Room)
            .collect();
        for _ in 0..rooms.len().min(4) {
            let (from, to) = (rng.choice(&rooms).unwrap(), rng.choice(&places).unwrap());
            let (Ok(from), Ok(to)) = (
                world.grid.destination(from.name()).cloned(),
                world.grid.destination(to.name()).cloned(),
            ) else {
                continue;
            };
            let rules = World::plain_rules(rng);
            let (options, slack) = methods(&world.grid, &rules)[rng.usize(..4)].clone();
            let mut search =
                Search::door_to_door(&world.grid, from.name(), to.name(), &options).unwrap();
            if search.advance(&world.grid, rng.u32(..10)).is_none() {
                let door = rng.choice(ends(&from)).unwrap();
                tally.note("opened", !world.grid.is_walkable(door));
                world.set_blocked(door, Some(world.grid.is_walkable(door)));
            }
            let (graph, mut starts) = (Graph::new(&world.model, &rules), ends(&from));
            if starts.iter().any(|&door| graph.stands(door)) {
                starts.retain(|&door| graph.stands(door));
            }
            let route = search.finish(&world.grid);
            graph.assert_answers(
                &route,
                &graph.answer(&starts, &ends(&to)),
                amid_edits(slack),
            );
            tally.note(
                "many doors",
                route.found() && starts.len() > 1 && to.doors().len() > 1,
            );
        }
    });
}

#[test]
fn a_name_anchors_its_room_and_a_typo_in_it_gets_a_hint() {
    let mut world = World::open(GridShape::Square, &[(5, 1)]);
    world.paint(NavPos::new(0, 0), (3, 1), 1, 'r');
    let grid = &mut world.grid;
    assert_eq!(grid.destinations()[0].name(), "Room at (1, 0, 0)");
    grid.add_name("Lobby", NavPos::new(2, 0)).unwrap();
    assert_eq!(grid.destinations().len(), 1);
    assert_eq!(grid.destination("Lobby").unwrap().pos(), NavPos::new(2, 0));
    assert!(matches!(
        grid.add_name("Lobby", NavPos::new(0, 0)),
        Err(MapError::RepeatedName { .. })
    ));
    assert!(matches!(
        grid.add_name("Yard", NavPos::new(4, 0)),
        Err(MapError::WrongRole { .. })
    ));
    let error = Search::door_to_door(grid, "Loby", "Lobby", &SearchOptions::default()).unwrap_err();
    assert!(error.to_string().contains("Lobby"), "{error}");
    grid.remove_name("Lobby").unwrap();
    assert_eq!(grid.destinations()[0].pos(), NavPos::new(1, 0));
}
