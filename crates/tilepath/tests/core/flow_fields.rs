//! One search that serves every start, and its repair.

use tilepath::{FlowField, NavGrid, NavPos, Route, SearchOptions, Tile};

use crate::harness::{for_seeds, one_in, pick};
use crate::reference::{Graph, Rules};
use crate::world::World;

#[test]
fn a_field_gives_the_reference_answer_and_while_it_lags_a_legal_route() {
    for_seeds(300, |rng, tally| {
        let mut world = World::any(rng);
        let rules = Rules {
            nearest: false,
            ..world.rules(rng)
        };
        let targets = world.targets(rng, &rules);
        let mut field = FlowField::new(
            targets.clone(),
            &rules.options().with_smoothing(one_in(rng, 4)),
        );
        let mut busy = targets.clone();
        for _ in 0..4 {
            for _ in 0..rng.u32(..8) {
                field.advance(&world.grid, pick(rng, &[0, 3, 20, 200]));
                let pos = world.cell_near(rng, &busy);
                world.edit(rng, pos);
                let lagging = field
                    .route_from(&world.grid, world.any_cell(rng))
                    .filter(Route::found);
                tally.note("served while lagging", lagging.is_some());
                if let Some(route) = lagging {
                    Graph::new(&world.model, &rules).assert_legal(&route);
                }
            }
            assert!(field.advance(&world.grid, u32::MAX));
            let graph = Graph::new(&world.model, &rules);
            for _ in 0..5 {
                let from = world.any_cell(rng);
                let route = field
                    .route_from(&world.grid, from)
                    .expect("the field is whole");
                graph.assert_answers(&route, &graph.answer(&[from], &targets), 1.0);
                busy.extend(route.tiles());
                tally.note(
                    "another floor",
                    route.floor_changes() > 0 && rules.max_floor_changes.is_some(),
                );
                tally.note("blocked start", route.found() && !graph.stands(from));
            }
        }
    });
}

#[test]
fn a_field_and_a_search_agree_on_a_very_wide_goal() {
    for_seeds(60, |rng, tally| {
        let world = World::mostly_uniform(rng, 80);
        let rules = Rules {
            within: rng.u32(16..30),
            nearest: false,
            ..World::plain_rules(rng)
        };
        let (graph, to) = (Graph::new(&world.model, &rules), world.any_cell(rng));
        let mut field = FlowField::new([to], &rules.options());
        while !field.advance(&world.grid, 100) {}
        for _ in 0..4 {
            let from = world.any_cell(rng);
            let answer = graph.answer(&[from], &[to]);
            graph.assert_answers(&field.route_from(&world.grid, from).unwrap(), &answer, 1.0);
            graph.assert_answers(
                &world.grid.find_route(from, to, &rules.options()),
                &answer,
                1.0,
            );
            tally.note("far", answer.weight > 5.0);
        }
    });
}

#[test]
fn a_field_repairs_only_what_an_edit_changed() {
    let mut grid = NavGrid::new(100, 100).unwrap();
    let mut field = FlowField::new([NavPos::new(0, 0)], &SearchOptions::optimal());
    field.advance(&grid, u32::MAX);
    let whole = field.steps();
    grid.set_blocked(NavPos::new(95, 90), true).unwrap();
    field.advance(&grid, u32::MAX);
    assert!((1..whole / 20).contains(&(field.steps() - whole)));
}

#[test]
fn a_stream_of_edits_never_starves_a_field() {
    let mut grid = NavGrid::new(30, 30).unwrap();
    let mut field = FlowField::new([NavPos::new(0, 0)], &SearchOptions::optimal());
    let whole = (0..200).any(|tick| {
        grid.set_blocked(NavPos::new(1, 1), tick % 2 == 0).unwrap();
        field.advance(&grid, 10)
    });
    assert!(whole);
}

#[test]
fn a_sliced_field_leaves_the_tables_to_whoever_is_catching_them_up() {
    let mut grid = NavGrid::new(50, 50).unwrap();
    let mud = Tile::new("mud").with_weight(3.0);
    grid.define_tile('.', mud).unwrap();
    grid.catch_up(10);
    let backlog = grid.backlog();
    let mut field = FlowField::new([NavPos::new(0, 0)], &SearchOptions::optimal());
    while !field.advance(&grid, 100) {}
    let route = field.route_from(&grid, NavPos::new(40, 0)).unwrap();
    assert_eq!((route.total_weight(), grid.backlog()), (120.0, backlog));
}
