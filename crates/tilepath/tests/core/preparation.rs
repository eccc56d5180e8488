//! Preparing a map saves steps and never changes a weight, however it is sliced and edited.

use tilepath::{NavGrid, NavPos, SearchOptions};

use crate::harness::{for_seeds, one_in, pick};
use crate::reference::{Graph, assert_close};
use crate::world::World;

#[test]
fn edits_amid_and_after_preparation_change_no_weight() {
    for_seeds(150, |rng, tally| {
        let mut world = if one_in(rng, 3) {
            World::building(rng)
        } else {
            World::mostly_uniform(rng, 44)
        };
        world.is_dug = rng.bool();
        let (area, mut edited) = (world.model.cell_data.len() as u32, Vec::<NavPos>::new());
        for _ in 0..6 {
            // Edits come back to the same cells, so that what one shuts another opens.
            for _ in 0..pick(rng, &[1, 3, 20]) {
                let steps = rng.u32(..area);
                assert!(world.grid.prepare(steps) <= steps);
                tally.note("edited amid preparation", !world.grid.is_prepared());
                edited.push(world.cell_near(rng, &edited));
                world.edit(rng, edited[edited.len() - 1]);
            }
            tally.note("still prepared after an edit", world.grid.is_prepared());
            while !world.grid.is_prepared() {
                assert!(world.grid.prepare(500) > 0);
            }
            let bare = world.rebuilt();

            let mut rules = world.rules(rng);
            (rules.within, rules.prefer_elevator) = (0, false);
            rules.pass_through.clear();
            let (graph, options) = (Graph::new(&world.model, &rules), rules.options());
            let from = world.likely_cell(rng, &rules);
            let costs = graph.costs(&[from], true);
            for &(to, cost) in rng.choose_multiple(&costs[1..], 30) {
                let route = world.grid.find_route(from, to, &options);
                assert_close(route.total_weight(), cost);
                graph.assert_legal(&route);
                let saved = route.steps() * 3 < bare.find_route(from, to, &options).steps();
                tally.note("saved steps on squares", saved && !bare.shape().is_hex());
                tally.note("saved steps on hexagons", saved && bare.shape().is_hex());
                tally.note("saved steps across floors", saved && from.floor != to.floor);
            }
        }
    });
}

#[test]
fn unfinished_preparation_saves_steps_and_changes_no_weight() {
    for_seeds(60, |rng, tally| {
        let mut world = World::mostly_uniform(rng, 44);
        let (area, options) = (world.model.cell_data.len() as u32, SearchOptions::optimal());
        world.is_dug = rng.bool();
        let mut was_prepared = false;
        for _ in 0..16 {
            if was_prepared || one_in(rng, 6) {
                let pos = world.any_cell(rng);
                world.edit(rng, pos);
                world.set_weight(pos, Some(pick(rng, &[0.1, 1.0, 5.0])));
            }
            world
                .grid
                .prepare(rng.u32(..if was_prepared { 100 } else { 5 * area }));
            was_prepared |= world.grid.is_prepared();
            let bare = world.rebuilt();
            for _ in 0..6 {
                let (from, to) = (world.any_cell(rng), world.any_cell(rng));
                let [route, plain] =
                    [&world.grid, &bare].map(|grid| grid.find_route(from, to, &options));
                assert_eq!(route.total_weight(), plain.total_weight());
                let saved = !world.grid.is_prepared() && route.steps() * 2 < plain.steps();
                tally.note("saved steps while building", saved && !was_prepared);
                tally.note("saved steps while repairing", saved && was_prepared);
            }
        }
    });
}

#[test]
fn routes_too_costly_for_the_tables_to_count_keep_their_weight() {
    for_seeds(60, |rng, tally| {
        // A few costly bands across a strip put its ends up to a million steps apart.
        let mut bare = NavGrid::new(60, 4).unwrap();
        let heaviest = pick(rng, &[30, 300, 3000, 10_000]);
        for _ in 0..rng.u32(1..20) {
            let x = rng.i32(0..60);
            for y in 0..4 {
                let weight = if one_in(rng, 20) {
                    0.01
                } else {
                    rng.u32(heaviest / 2..=heaviest).into()
                };
                bare.set_weight(NavPos::new(x, y), weight).unwrap();
            }
        }
        let mut prepared = bare.clone();
        prepared.prepare(u32::MAX);
        assert!(prepared.is_prepared());
        for _ in 0..40 {
            let [from, to] = [(); 2].map(|()| NavPos::new(rng.i32(0..60), rng.i32(0..4)));
            let weight = |grid: &NavGrid| {
                grid.find_route(from, to, &SearchOptions::optimal())
                    .total_weight()
            };
            assert_eq!(weight(&prepared), weight(&bare));
            tally.note("beyond sixteen bits", weight(&bare) > 65_536.0);
        }
    });
}
