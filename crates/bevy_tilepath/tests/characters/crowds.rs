//! The lean pass over whole columns, against the long way through a tick.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use fastrand::Rng;

use crate::game::*;
use crate::random_walks::{any_pathfinder, any_tile, pick, rough_grid, seeds};

const SIDE: i32 = 12;
/// More than are moved in one batch.
const CROWD: usize = 300;

/// A game in which this disables entities has no whole columns, so every character takes the long way.
#[derive(Component)]
#[component(storage = "SparseSet")]
struct Frozen;

/// In the first seed all are alike, so that whole batches turn on one tick.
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

fn compare(seed: u64) {
    let ((mut lean, members), (mut long, twins)) = (crowd(seed, false), crowd(seed, true));
    let mut parted = std::collections::BTreeSet::new();
    for tick in 0..150 {
        lean.run(1);
        long.run(1);
        for (&who, &twin) in members.iter().zip(&twins) {
            let motion = |game: &Game, who| [game.position(who), game.velocity(who) / HZ];
            let (ours, theirs) = (motion(&lean, who), motion(&long, twin));
            if (0..2).any(|part| ours[part].distance(theirs[part]) > 0.02) {
                parted.insert(who);
            }
            let tile = lean.get::<CurrentTile>(who).get();
            assert_eq!(tile, Some(lean.tile(who)), "seed {seed}, tick {tick}");
        }
    }
    // The two round differently, which now and then puts a turn on another tick.
    assert!(parted.len() <= CROWD / 100, "seed {seed}: {parted:?}");
    let arrivals = lean.heard::<Arrived>().len();
    assert!(
        arrivals > CROWD / 10,
        "seed {seed}: only {arrivals} arrived"
    );
}

#[test]
fn a_crowd_walks_the_same_where_a_sparse_component_disables_entities() {
    (0..seeds(4)).for_each(compare);
}
