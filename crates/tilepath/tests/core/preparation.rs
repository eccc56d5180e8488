//! Preparing a map saves steps and never changes a weight, however it is sliced and edited.

use tilepath::NavPos;

use crate::harness::{for_seeds, one_in, pick};
use crate::reference::{Graph, assert_close};
use crate::world::World;

#[test]
fn edits_amid_and_after_preparation_change_no_weight() {
    for_seeds(150, |rng, tally| {
        let mut world = if one_in(rng, 3) {
            World::building(rng)
        } else {
            World::country_of_any_shape(rng, 44)
        };
        let (area, mut edited) = (world.model.spots.len() as u32, Vec::<NavPos>::new());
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
