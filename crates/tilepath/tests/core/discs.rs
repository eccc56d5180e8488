//! The solver of discs by itself. The plugin's tests walk whole crowds.

use fastrand::Rng;
use tilepath::{
    Disc, DiscMode, DiscSolver, DiscWalls, DiscWorkers, NavGrid, NavPos, SearchOptions,
};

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

/// Discs of several sizes, speeds and layers on a square of this side, some of them at rest.
fn any_crowd(rng: &mut Rng, count: usize, side: f32) -> Vec<Disc> {
    let any = |_| {
        let mut disc = Disc::new(
            [rng.f32() * side, rng.f32() * side],
            [0.2, 0.35, 0.9][rng.usize(..3)],
        );
        (disc.max_speed, disc.layers) = (0.02 + 0.4 * rng.f32(), rng.u32(1..4));
        if rng.u8(..4) > 0 {
            disc.mode = DiscMode::Walking;
            disc.wanted = [(); 2].map(|()| rng.f32() - 0.5);
        }
        disc
    };
    (0..count).map(any).collect()
}

const AXES: [[f32; 2]; 2] = [[1.0, 0.0], [0.0, 1.0]];

#[test]
fn any_number_of_threads_gives_the_same_moves() {
    let play = |threads: usize| {
        let on_each = |work: &(dyn Fn() + Sync)| {
            std::thread::scope(|scope| (0..threads).for_each(|_| _ = scope.spawn(work)));
        };
        let (mut discs, mut solver) = (
            any_crowd(&mut Rng::with_seed(1), 5000, 100.0),
            DiscSolver::default(),
        );
        for _ in 0..10 {
            match threads {
                0 => solver.step(&mut discs, AXES),
                _ => solver.step_with(&mut discs, AXES, DiscWorkers(&on_each)),
            }
        }
        discs
    };
    let alone = play(0);
    assert!(alone.iter().filter(|disc| disc.was_pushed()).count() > 100);
    assert!([1, 2, 5].into_iter().all(|threads| play(threads) == alone));
}

#[test]
fn no_move_squeezes_two_whether_all_move_or_some_and_beside_a_heap() {
    let gap = |one: &Disc, other: &Disc| {
        let [x, y] = [0, 1].map(|axis| one.position[axis] - other.position[axis]);
        let meets = one.layers & other.layers != 0;
        if meets {
            x.hypot(y) / (one.radius + other.radius)
        } else {
            f32::INFINITY
        }
    };
    for_seeds(20, |rng, tally| {
        let (mut discs, mut solver): (Vec<Disc>, _) = (Vec::new(), DiscSolver::default());
        for disc in any_crowd(rng, 150, 12.0) {
            if discs.iter().all(|other| gap(&disc, other) >= 1.0) {
                discs.push(disc);
            }
        }
        let count = discs.len();
        // These are on a layer of their own, and only crowd the cells.
        let mut heaped = Disc::new([6.0; 2], 0.35);
        heaped.layers = 4;
        discs.extend(vec![heaped; rng.usize(..2) * 50]);
        let movers: Vec<_> = (0..count as u32).filter(|_| rng.bool()).collect();
        for part in (0..4).cycle().take(24) {
            let before = discs.clone();
            if part == 3 {
                solver.step(&mut discs, AXES);
            } else {
                solver.step_some(&mut discs, AXES, &movers, part > 0);
                assert!(
                    (0..count)
                        .all(|index| movers.contains(&(index as u32))
                            || discs[index] == before[index])
                );
            }
            for (index, one) in discs[..count].iter().enumerate() {
                let least = discs[..index]
                    .iter()
                    .map(|other| gap(one, other))
                    .fold(2.0, f32::min);
                assert!(least > 0.839, "{least} for {one:?}");
                tally.note("squeezed", least < 0.9);
            }
        }
    });
}
