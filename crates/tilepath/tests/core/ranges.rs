//! Every cell within a cost.

use std::collections::BTreeMap;

use tilepath::MovementRange;

use crate::harness::{for_seeds, methods, pick};
use crate::reference::{Graph, assert_close};
use crate::world::World;

#[test]
fn a_range_holds_the_cells_within_its_cost_also_after_edits() {
    for_seeds(500, |rng, tally| {
        let mut world = World::any(rng);
        let rules = world.rules(rng);
        let (from, limit) = (
            world.likely_cell(rng, &rules),
            pick(rng, &[0.0, 1.0, 4.0, 7.5, 16.0, 30.0, f64::INFINITY]),
        );
        let options = methods(&world.grid, &rules)[rng.usize(..4)].0.clone();
        let mut range = MovementRange::new(
            from,
            limit,
            &options.with_max_steps(1).with_smoothing(rng.bool()),
        );
        for _ in 0..4 {
            for _ in 0..rng.u32(..3) {
                range.advance(&world.grid, rng.u32(..40));
                let pos =
                    world.cell_near(rng, &range.cells().map(|(pos, _)| pos).collect::<Vec<_>>());
                world.edit(rng, pos);
                tally.note("outlasted an edit", range.is_current(&world.grid));
            }
            while !range.advance(&world.grid, pick(rng, &[7, u32::MAX])) {}

            let graph = Graph::new(&world.model, &rules);
            let mut costs = graph.costs(&[from], true);
            if rules.prefer_elevator {
                costs.extend(graph.costs(&[from], false));
            }
            // Of two costs for a cell, the later is kept.
            let wanted: BTreeMap<_, _> = costs
                .into_iter()
                .filter(|&(pos, cost)| cost <= limit + 1e-9 && (pos == from || graph.may_end(pos)))
                .collect();
            assert_eq!(range.cells().count(), wanted.len());
            assert_eq!(range.cells().next(), Some((from, 0.0)));
            for (pos, cost) in range.cells() {
                assert_close(cost, wanted[&pos]);
                assert_eq!(range.weight_to(pos), Some(cost));
            }
            for _ in 0..10 {
                let pos = world.any_cell(rng);
                let route = range.route_to(&world.grid, pos);
                assert_eq!(
                    route.as_ref().map(|route| route.total_weight()),
                    range.weight_to(pos)
                );
                if let Some(route) = route {
                    graph.assert_legal(&route);
                    assert_eq!((route.tiles()[0], route.tiles().last()), (from, Some(&pos)));
                    tally.note("another floor", route.floor_changes() > 0);
                }
            }
        }
    });
}
