//! The field of view, against single lines of sight.

use std::collections::BTreeSet;

use tilepath::{NavGrid, NavPos};

use crate::harness::{for_seeds, pick};
use crate::reference::distance_squared;
use crate::world::World;

#[test]
fn an_open_cell_is_in_view_exactly_when_a_line_of_sight_reaches_it() {
    for_seeds(400, |rng, tally| {
        let world = World::any(rng);
        let (grid, model) = (&world.grid, &world.model);
        let is_obstructed = |pos| {
            model
                .obstacles
                .iter()
                .any(|(_, cells)| cells.contains(&pos))
        };
        let unit = if model.shape.is_hex() { 4.0 } else { 1.0 };
        for _ in 0..6 {
            let (from, radius) = (
                world.any_cell(rng),
                pick(rng, &[0.0, 1.0, 2.5, 5.0, 13.0, f64::INFINITY]),
            );
            let listed = grid.field_of_view(from, radius);
            let seen = BTreeSet::from_iter(listed.iter().copied());
            assert_eq!((listed[0], listed.len()), (from, seen.len()));
            assert!(
                seen.iter()
                    .all(|&pos| pos.floor == from.floor && grid.contains(pos))
            );
            for to in model.cells().filter(|to| to.floor == from.floor) {
                let is_near =
                    distance_squared(model.shape, from, to) as f64 <= radius * radius * unit;
                let is_open = !model.cell_data[model.index(to).unwrap()].is_opaque();
                let (has_line, is_seen) = (is_near && grid.can_see(from, to), seen.contains(&to));
                let is_right = match (is_open, is_obstructed(to)) {
                    (_, true) => is_near || !is_seen,
                    (true, _) => is_seen == has_line,
                    (false, _) => is_seen == has_line || is_seen && is_near,
                };
                assert!(is_right, "{from} to {to} within {radius} on {grid:?}");
                tally.note(
                    "hidden on hexagons",
                    is_near && !is_seen && model.shape.is_hex(),
                );
                tally.note("part of a wall", is_seen && !has_line);
                tally.note("among thin walls", is_seen && !model.edges.is_empty());
            }
        }
    });
}

#[test]
fn every_wall_of_a_corridor_is_seen_from_its_end_and_nothing_beyond() {
    let grid =
        NavGrid::from_ascii("##########\n##########\n#........#\n##########\n##########").unwrap();
    let seen = BTreeSet::from_iter(grid.field_of_view(NavPos::new(1, 2), 20));
    assert_eq!(
        seen,
        (0..30)
            .map(|at| NavPos::new(at % 10, 1 + at / 10))
            .collect()
    );
}

#[test]
fn nothing_is_seen_from_off_the_map_or_within_a_radius_that_is_no_length() {
    let grid = NavGrid::new(3, 3).unwrap();
    assert_eq!(grid.field_of_view(NavPos::new(9, 0), 5), []);
    assert_eq!(grid.field_of_view(NavPos::new(0, 0), -1), []);
    assert_eq!(grid.field_of_view(NavPos::new(0, 0), f32::NAN), []);
}
