//! The fields and variants that version 0.2 added to saves, each with a value that is not its default.
//!
//! `saves_4/additions` holds the two components below and `Lockstep` as a world. `saves_4/serde` holds the components by plain serde.

use serde::Deserialize;

use super::*;
use crate::harness::at;

/// The values that a game can build through the public API.
#[derive(Component, Reflect, Serialize, Deserialize, Debug, PartialEq)]
#[type_path = "fixtures"]
#[reflect(Component)]
pub struct Additions {
    options: Vec<SearchOptions>,
    targets: Vec<TargetPos>,
    links: Vec<Link>,
    state: PathState,
    shoved: MovingBehaviour,
    unit: (TurnBased, NavId, TakeLinks),
}

/// The values that only the plugin writes, and those that cannot be compared.
#[derive(Component, Reflect, Serialize, Deserialize)]
#[type_path = "fixtures"]
#[reflect(Component)]
pub struct AddedStates {
    /// Of a character on a ramp, and of one that the game moves.
    crossings: Vec<(LinkCrossing, Path)>,
    resting: (TargetPos, Path, PathStatus),
    range: NavRange,
}

pub fn register(game: &mut Game) {
    game.register_type::<(Additions, AddedStates)>();
}

fn additions() -> Additions {
    let (optimal, leader) = (SearchOptions::optimal, Entity::from_bits(0xffff_fff0));
    let link = |name, y| Link::new(name, LinkKind::Portal, [at(1, y), at(6, y)]);
    let mut shoved = MovingBehaviour::default();
    shoved.shove(Vec2::new(30.0, -40.0));
    Additions {
        options: vec![
            optimal().with_corner_cutting(CornerCutting::PastOneWall),
            optimal().with_fewest_turns(true),
            optimal()
                .with_corner_cutting(CornerCutting::Always)
                .with_diagonal_cost(1.5)
                .with_extra_costs([(at(1, 2), 2.5)])
                .with_zones_of_control([at(3, 4)])
                .with_pass_through_cells([at(5, 6)])
                .with_blocked_cells([at(7, 8)])
                .with_allowed_cells([at(9, 10)]),
        ],
        targets: vec![
            TargetPos::along([at(0, 0), at(1, 1)]),
            TargetPos::behind(leader, 3),
            TargetPos::tile(at(2, 3)).queueing(),
            (TargetPos::wander(4.0, 7).with_home(at(4, 5))).with_rest(1.5),
        ],
        links: vec![
            link("Ramp", 0).with_travel(LinkTravel::Walked),
            (link("Leap", 2).with_travel(LinkTravel::ByGame)).with_pause(0.25),
        ],
        state: PathState::Resting,
        shoved,
        unit: (
            TurnBased::default().with_zones_of_control(true),
            NavId::new(42),
            TakeLinks,
        ),
    }
}

fn assert_states(states: &AddedStates) {
    let [(ramp, _), (leap, path)] = &states.crossings[..] else {
        panic!("two crossings were saved");
    };
    assert_eq!(ramp.ends(), Some((at(1, 0), at(6, 0))));
    assert_eq!((ramp.awaits_game(), leap.awaits_game()), (false, true));
    assert_eq!(path.tiles().last(), Some(&at(7, 2)));
    assert_eq!(states.resting.2.state(), PathState::Resting);
    assert_eq!(states.range.max_weight, 4.0);
}

#[test]
fn a_saved_world_gives_back_every_addition() {
    let game = new_game();
    for format in Format::ALL {
        let world = format.read_world(&game, &format.fixture("saves_4/additions"));
        assert_eq!(component::<Additions>(&world), additions(), "{format:?}");
        assert_states(&component(&world));
        assert!(world.resources[0].represents::<Lockstep>());
    }
}

#[test]
fn serde_gives_back_every_addition() {
    for format in Format::ALL {
        let saved: (Additions, AddedStates) = format.read(&format.fixture("saves_4/serde"));
        assert_eq!(saved.0, additions(), "{format:?}");
        assert_states(&saved.1);
    }
}
