//! The fast path for characters that cruise, against the full one.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use crate::game::*;
use crate::random_walks::{any_pathfinder, any_tile, pick, rough_grid, seeds};

const SIDE: i32 = 12;
const CROWD: usize = 300;

/// A game in which this disables entities has no whole columns, so no character takes the fast path.
#[derive(Component)]
#[component(storage = "SparseSet")]
struct Frozen;

/// In the first seed all are alike, so that all turn on one tick.
fn crowd(seed: u64, can_freeze: bool) -> (Game, Vec<Entity>) {
    let rng = &mut Rng::with_seed(seed);
    let map = NavMap::new(rough_grid(rng, SIDE), Vec2::splat(TILE));
    let mut game = Game::new(".");
    game.app = new_app_with(|app| {
        if can_freeze {
            app.world_mut().register_disabling_component::<Frozen>();
        }
        app.add_plugins(PathfindingPlugin::default())
            .insert_resource(SearchBudget::new(u32::MAX));
    });
    game.map = game.spawn(map.clone());
    let open = |rng: &mut Rng| {
        let mut tiles = std::iter::repeat_with(|| any_tile(rng, SIDE));
        tiles.find(|&tile| map.grid().is_walkable(tile)).unwrap()
    };
    let member = |index| {
        let rng = &mut Rng::with_seed(seed * (index as u64 + 7));
        game.spawn((
            Transform::from_translation(map.tile_to_world(open(rng)).extend(0.0)),
            TargetPos::tile(open(rng)),
            any_pathfinder(rng).with_steps_per_tick(u32::MAX),
            MovingBehaviour::new(70.0 + 130.0 * rng.f32(), pick(rng, &[900.0, 4000.0, 1e6])),
        ))
    };
    let members = (0..CROWD).map(member).collect();
    (game, members)
}

/// Gives some a new order, a push or a pause, and edits the map.
fn disturb(game: &mut Game, members: &[Entity], rng: &mut Rng) {
    let (who, tile) = (pick(rng, members), any_tile(rng, SIDE));
    match rng.u8(..8) {
        0 => game.order(who, tile),
        1 => game.put(who, game.position(who) + Vec2::splat(0.01)),
        2 => _ = game.entity(who).insert(PathfindingPaused),
        3 => game.block(tile, false),
        _ => _ = game.entity(who).remove::<PathfindingPaused>(),
    }
}

fn compare(seed: u64) {
    let ((mut fast, members), (mut full, twins)) = (crowd(seed, false), crowd(seed, true));
    for tick in 0..150 {
        disturb(&mut fast, &members, &mut Rng::with_seed(seed * 1000 + tick));
        disturb(&mut full, &twins, &mut Rng::with_seed(seed * 1000 + tick));
        fast.run(1);
        full.run(1);
        for (&who, &twin) in members.iter().zip(&twins) {
            let all = |game: &Game, who| {
                let progress = (game.get::<Path>(who).current(), game.state(who));
                let tile = game.get::<CurrentTile>(who).get();
                (game.position(who), game.velocity(who), tile, progress)
            };
            assert_eq!(
                all(&fast, who),
                all(&full, twin),
                "seed {seed}, tick {tick}"
            );
            let tile = fast.get::<CurrentTile>(who).get();
            assert_eq!(tile, Some(fast.tile(who)), "seed {seed}, tick {tick}");
        }
    }
    let arrivals = fast.heard::<Arrived>().len();
    assert!(
        arrivals > CROWD / 10,
        "seed {seed}: only {arrivals} arrived"
    );
}

#[test]
fn every_character_walks_the_same_to_the_last_bit_with_and_without_the_fast_path() {
    (0..seeds(4)).for_each(compare);
}
