//! Straight lines. The smoothing of random routes is judged wherever they are.

use tilepath::{NavGrid, NavPos, SearchOptions};

use crate::harness::for_seeds;
use crate::reference::Graph;
use crate::world::World;

#[test]
fn a_line_is_clear_exactly_when_it_touches_nothing() {
    for_seeds(300, |rng, tally| {
        let world = World::any(rng);
        let rules = world.rules(rng);
        let (graph, options) = (Graph::new(&world.model, &rules), rules.options());
        for _ in 0..200 {
            let from = world.any_cell(rng);
            let to =
                NavPos::new(from.x + rng.i32(-7..8), from.y + rng.i32(-7..8)).on_floor(from.floor);
            let clear = graph.line(from, to).is_some();
            assert_eq!(
                world.grid.line_of_sight(from, to, &options),
                clear,
                "{from} to {to} on {:?}",
                world.grid
            );
            tally.note(
                "clear on hexagons",
                clear && world.grid.shape().is_hex() && from.x.abs_diff(to.x) > 4,
            );
            tally.note("barred", !clear && graph.stands(from) && graph.stands(to));
        }
    });
}

#[test]
fn a_smoothed_route_over_open_ground_is_one_line() {
    let (from, to) = (NavPos::new(1, 2), NavPos::new(37, 15));
    let route = NavGrid::new(40, 20).unwrap().find_route(
        from,
        to,
        &SearchOptions::optimal().with_smoothing(true),
    );
    assert_eq!(route.waypoints(), [from, to]);
    assert_eq!(route.tiles().len(), 37);
}
