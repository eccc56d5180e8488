//! The solver of discs by itself. The plugin's tests walk whole crowds.

use fastrand::Rng;
use tilepath::{Disc, DiscMode, DiscSolver, DiscWalls, NavGrid, NavPos, SearchOptions};

use crate::harness::for_seeds;

fn any_walker(rng: &mut Rng, grid: &NavGrid) -> Disc {
    let position = [1.0 + 2.0 * rng.f32(), 0.85 + 0.6 * rng.f32()];
    let centre = position.map(f32::round);
    let tile = NavPos::new(centre[0] as i32, centre[1] as i32);
    let mut disc = Disc::new(position, 0.35);
    disc.walls = DiscWalls::new(grid, tile, centre, &SearchOptions::optimal(), false);
    (disc.mode, disc.max_speed) = (DiscMode::Walking, 0.1 + 0.3 * rng.f32());
    let (sine, cosine) = (rng.f32() * std::f32::consts::TAU).sin_cos();
    disc.wanted = [cosine, sine].map(|part| part * disc.max_speed);
    disc
}

#[test]
fn a_wall_turns_no_disc_into_another() {
    let grid = NavGrid::from_ascii(".....\n.....\n#####").unwrap();
    let gap = |[one, other]: &[Disc; 2]| {
        let [x, y] = [0, 1].map(|axis| one.position[axis] - other.position[axis]);
        x.hypot(y) / (one.radius + other.radius)
    };
    for_seeds(100, |rng, tally| {
        let mut solver = DiscSolver::default();
        for _ in 0..500 {
            let before = [any_walker(rng, &grid), any_walker(rng, &grid)];
            let mut after = before;
            solver.step(&mut after, [[1.0, 0.0], [0.0, 1.0]]);
            if gap(&before) >= 0.84 {
                assert!(gap(&after) > 0.839, "{} from {before:?}", gap(&after));
                tally.note("squeezed", gap(&before) > 1.0 && gap(&after) < 0.9);
            }
        }
    });
}

#[test]
fn a_disc_with_a_senseless_number_is_left_out_and_disturbs_no_other() {
    let grid = NavGrid::from_ascii(".....\n.....\n#####").unwrap();
    let spoilers: [fn(&mut Disc); 7] = [
        |disc| disc.radius = -0.35,
        |disc| disc.radius = f32::NAN,
        |disc| disc.max_speed = -50.0,
        |disc| disc.max_speed = f32::NAN,
        |disc| disc.wanted[0] = f32::NAN,
        |disc| disc.velocity[1] = f32::INFINITY,
        |disc| disc.position[0] = f32::INFINITY,
    ];
    let axes = [[1.0, 0.0], [0.0, 1.0]];
    for_seeds(20, |rng, tally| {
        for spoil in spoilers {
            let mut alone = [(); 4].map(|()| any_walker(rng, &grid));
            let mut all = alone.to_vec();
            all.push(any_walker(rng, &grid));
            spoil(&mut all[4]);
            let position = all[4].position;
            DiscSolver::default().step(&mut alone, axes);
            DiscSolver::default().step(&mut all, axes);
            assert_eq!((&all[..4], all[4].position), (&alone[..], position));
            tally.note(
                "others touch",
                alone.iter().any(|disc| disc.obstacle().is_some()),
            );
        }
    });
}
