//! No call panics or spins, whatever it is given.

use fastrand::Rng;
use tilepath::{Crowd, CrowdAgent, GridShape, NavGrid, NavPos, SearchOptions};

use crate::game::at;
use crate::seeds::{for_seeds, pick};

#[test]
fn a_removed_agents_id_names_nobody() {
    let mut crowd = Crowd::new();
    let old = crowd.add(CrowdAgent::default(), at(0, 0));
    assert!(crowd.remove(old));
    let new = crowd.add(CrowdAgent::default(), at(1, 0));
    crowd.place(old, at(2, 0));
    assert!(!crowd.remove(old) && !crowd.hold(old, &[at(3, 0)]));
    assert_eq!(
        (crowd.position(old), crowd.state(old), crowd.limit(old)),
        (None, None, 0.0)
    );
    assert_eq!((crowd.position(new), crowd.len()), (Some(at(1, 0)), 1));
}

fn any_tile(rng: &mut Rng) -> NavPos {
    let mut coordinate = || {
        if rng.u8(..30) == 0 {
            pick(rng, &[i32::MIN, i32::MAX, -1])
        } else {
            rng.i32(0..5)
        }
    };
    at(coordinate(), coordinate()).on_floor(u16::from(rng.u8(..30) == 0))
}

fn any_settings(rng: &mut Rng) -> CrowdAgent {
    let options = SearchOptions::optimal()
        .with_size(pick(rng, &[1, 1, 1, 1, 1, 2, 2, 0, u32::MAX]))
        .with_diagonals(rng.bool());
    CrowdAgent::new(options)
        .with_layers(rng.u32(..4))
        .with_priority(pick(rng, &[0, i32::MIN, i32::MAX]))
        .with_holds_ground(rng.u8(..8) == 0)
}

#[test]
fn any_calls_in_any_order_end_at_rest() {
    for_seeds(60, |rng| {
        let (mut grid, mut crowd) = (NavGrid::new(5, 5).unwrap(), Crowd::new());
        let mut ids = vec![crowd.add(any_settings(rng), any_tile(rng))];
        for _ in 0..300 {
            let id = pick(rng, &ids);
            let number = pick(
                rng,
                &[
                    0.0,
                    0.3,
                    0.5,
                    0.9,
                    1.0,
                    7.5,
                    -1.0,
                    f32::NAN,
                    f32::INFINITY,
                    1e-40,
                ],
            );
            let tiles: Vec<_> = (0..rng.usize(..4)).map(|_| any_tile(rng)).collect();
            match rng.u8(..24) {
                0 if crowd.len() < 8 => ids.push(crowd.add(any_settings(rng), any_tile(rng))),
                1 if rng.u8(..4) == 0 => _ = crowd.remove(id),
                2 => crowd.set_agent(id, any_settings(rng)),
                3 | 4 => crowd.send(id, any_tile(rng)),
                5 => crowd.set_route(id, &tiles, &[rng.usize(..9), usize::MAX]),
                6 => crowd.follow(id, pick(rng, &ids), &tiles, &[]),
                7 => crowd.place_between(id, any_tile(rng), any_tile(rng), number),
                8 => _ = crowd.hold(id, &tiles),
                9 => crowd.set_speed(id, number),
                10 | 11 => crowd.request_steps(id, pick(rng, &[0, 1, 2, u32::MAX])),
                12..=15 => _ = crowd.set_progress(id, number),
                16 => _ = grid.set_blocked(any_tile(rng), rng.bool()),
                17 if rng.u8(..4) == 0 => grid
                    .set_shape(pick(
                        rng,
                        &[GridShape::Square, GridShape::Staggered, GridShape::HexRows],
                    ))
                    .unwrap(),
                18 => crowd.step(&if rng.u8(..8) == 0 {
                    NavGrid::default()
                } else {
                    grid.clone()
                }),
                _ => _ = crowd.update(&grid, pick(rng, &[0, 1, 100, u32::MAX])),
            }
        }
        let rests = (0..3000).any(|_| {
            crowd.step(&grid);
            crowd.is_settled()
        });
        assert!(rests);
    });
}
