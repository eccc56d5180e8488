//! Random scripts. Each has a theme of a few features, so that these meet often within one game.

mod input;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::Union;
use proptest::{bool as flag, option};

use super::script::*;

/// The tick after which only the ends of pauses and the like come.
const LAST_TICK: u16 = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Feature {
    ShapedGoals,
    Waypoints,
    Pursuit,
    Groups,
    Pauses,
    Disabling,
    Doors,
    Allowances,
    Keys,
    Terrain,
    Steering,
    Teleports,
    Cancelling,
    Options,
    Footprints,
    Teams,
    Speeds,
    Despawns,
    BodyChanges,
    Painting,
    Edges,
    Portals,
    Chunks,
    Crates,
    Saves,
    Queues,
    Shoves,
}

const FEATURES: [Feature; 27] = {
    use Feature::*;
    [
        ShapedGoals,
        Waypoints,
        Pursuit,
        Groups,
        Pauses,
        Disabling,
        Doors,
        Allowances,
        Keys,
        Terrain,
        Steering,
        Teleports,
        Cancelling,
        Options,
        Footprints,
        Teams,
        Speeds,
        Despawns,
        BodyChanges,
        Painting,
        Edges,
        Portals,
        Chunks,
        Crates,
        Saves,
        Queues,
        Shoves,
    ]
};

/// The traits that any game may use, at a spawn or as a change of options.
const OPTIONS: [Trait; 15] = {
    use Trait::*;
    [
        FourWay,
        SlowSearch,
        FlowField,
        Smoothing,
        Nearest,
        HasKey,
        Swims,
        CutsCorners,
        Heavy,
        Nimble,
        WallMargin,
        Priority,
        TakeShortcuts,
        Facing,
        Rests,
    ]
};

/// The traits that decide who makes way for whom.
const MANNERS: [Trait; 4] = [
    Trait::HoldsGround,
    Trait::Team(0),
    Trait::Team(1),
    Trait::Flies,
];

const SHAPES: [Shape; 9] = {
    use Shape::*;
    [
        Square,
        Diamond,
        Staggered,
        HexRows,
        HexOddRows,
        HexEvenRows,
        HexColumns,
        HexOddColumns,
        HexEvenColumns,
    ]
};

const DISCS: [Body; 5] = [
    Body::Disc(35),
    Body::Disc(35),
    Body::Disc(25),
    Body::Disc(45),
    Body::Disc(10),
];

/// Actions that belong together, each with its delay after the first.
type Burst = BoxedStrategy<Vec<(u16, Action)>>;

#[derive(Clone, Debug)]
struct Theme {
    features: Vec<Feature>,
    bodies: Vec<Body>,
    size: (i8, i8, u8),
    /// How many names there are for characters.
    names: u8,
    /// Up to how many tiles in a hundred are walls.
    walls: usize,
}

pub fn scripts() -> impl Strategy<Value = Script> {
    themes().prop_flat_map(|theme| theme.scripts())
}

fn themes() -> impl Strategy<Value = Theme> {
    let features =
        prop_oneof![7 => vec(select(&FEATURES[..]), 2..=5), 1 => Just(FEATURES.to_vec())];
    let bodies = prop_oneof![
        1 => Just(vec![Body::Walker]),
        2 => Just(vec![Body::Occupant]),
        2 => Just(DISCS.to_vec()),
        2 => Just(vec![Body::Walker, Body::Occupant, Body::Occupant, DISCS[0], DISCS[2]]),
    ];
    let tiles_for_each = prop_oneof![7 => Just(10), 1 => Just(3)];
    let size = (5..=11_i8, 3..=9_i8, flag::weighted(0.7));
    let parts = (
        features,
        bodies,
        size,
        tiles_for_each,
        select(&[0, 20, 40][..]),
    );
    parts.prop_map(
        |(features, bodies, (width, height, is_tall), each, walls)| {
            let floors = 1 + u8::from(is_tall && features.contains(&Feature::Portals));
            let is_roomy = features.contains(&Feature::Footprints);
            Theme {
                size: (width, height, floors),
                names: 2 + (width * height / each) as u8,
                walls: if is_roomy { walls / 3 } else { walls },
                features,
                bodies,
            }
        },
    )
}

fn allowance() -> impl Strategy<Value = Allowance> {
    prop_oneof![
        (0..6_u16).prop_map(Allowance::Steps),
        (0..9_u16).prop_map(Allowance::Weight)
    ]
}

impl Theme {
    fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }

    fn scripts(&self) -> impl Strategy<Value = Script> + use<> {
        let bursts = self
            .features
            .iter()
            .map(|&feature| (2, self.burst(feature)));
        let orders = (self.features.len() as u32, self.tell(self.order()));
        let burst = Union::new_weighted(bursts.chain([orders]).collect());
        let input = vec((1..LAST_TICK, burst), 0..60);
        let cast = vec(self.entrance(), 0..4 * usize::from(self.names));
        let shapes = if self.has(Feature::Footprints) {
            &SHAPES[..2]
        } else {
            &SHAPES[..]
        };
        let shape = prop_oneof![1 => Just(Shape::Square), 2 => select(shapes)];
        let plane = select(&[Plane::Flat, Plane::Flat, Plane::Ground, Plane::Tilted][..]);
        let settings = (shape, plane, flag::weighted(0.1), select(&[0, 0, 20][..]));
        let size = self.size;
        (input, cast, self.ground(), settings).prop_map(move |(input, cast, ground, settings)| {
            let later = input.into_iter().flat_map(|(tick, burst)| {
                burst
                    .into_iter()
                    .map(move |(delay, action)| (tick + delay, action))
            });
            let mut actions: Vec<_> = cast.into_iter().flatten().chain(later).collect();
            actions.sort_by_key(|(tick, _)| *tick);
            let (shape, plane, tight_budget, door_delay) = settings;
            Script {
                shape,
                plane,
                size,
                tight_budget,
                door_delay,
                travel: Travel::Instant,
                ground,
                actions,
            }
        })
    }

    fn spot(&self) -> BoxedStrategy<Spot> {
        (0..self.size.0, 0..self.size.1, 0..self.size.2).boxed()
    }

    fn ground(&self) -> impl Strategy<Value = Vec<Edit>> + use<> {
        use Feature::*;
        let tiles = self.size.0 as usize * self.size.1 as usize * usize::from(self.size.2);
        let most =
            |is_wanted: bool, percent: usize| 0..=usize::from(is_wanted) * tiles * percent / 100;
        let paint = |ground: &'static [Ground], count| {
            vec(
                (self.spot(), select(ground))
                    .prop_map(|(spot, ground)| Edit::Paint(spot, ground))
                    .boxed(),
                count,
            )
        };
        let parts = vec![
            paint(&[Ground::Wall], most(true, self.walls)),
            paint(
                &[Ground::Door, Ground::Door, Ground::Trap],
                most(self.has(Doors), 25),
            ),
            paint(
                &[Ground::Mud],
                most(self.has(Terrain) || self.has(Allowances), 30),
            ),
            paint(&[Ground::Water], most(self.has(Options), 15)),
            vec(self.edge(), most(self.has(Edges), 50)),
            vec(self.portal(), 0..=6 * usize::from(self.has(Portals))),
        ];
        parts.prop_map(|parts| parts.concat())
    }

    fn edge(&self) -> BoxedStrategy<Edit> {
        let kinds = select(
            &[
                Edge::Wall,
                Edge::Wall,
                Edge::OneWay,
                Edge::Door,
                Edge::Locked,
            ][..],
        );
        let parts = (self.spot(), 0..6_u8, option::weighted(0.85, kinds));
        parts
            .prop_map(|(spot, side, edge)| Edit::Edge(spot, side, edge))
            .boxed()
    }

    fn portal(&self) -> BoxedStrategy<Edit> {
        let parts = (self.spot(), self.spot(), flag::weighted(0.2));
        parts
            .prop_map(|(from, to, is_one_way)| Edit::Portal(from, to, is_one_way))
            .boxed()
    }

    fn speed(&self) -> impl Strategy<Value = u16> + use<> {
        let speeds = [128, 128, 64, 200, 256, 400, 700, 3000];
        select(speeds[..if self.has(Feature::Speeds) { 8 } else { 5 }].to_vec())
    }

    fn traits(&self) -> impl Strategy<Value = Vec<Trait>> + use<> {
        let chance = |feature, chance| if self.has(feature) { chance } else { 0.0 };
        let themed = [
            (Trait::TileEvents, 0.5),
            (Trait::Cautious, chance(Feature::Doors, 0.7)),
            (Trait::TerrainSpeed, chance(Feature::Terrain, 0.7)),
            (Trait::Big, chance(Feature::Footprints, 0.3)),
        ];
        let manners = MANNERS.map(|manner| (manner, chance(Feature::Teams, 0.15)));
        let all = themed
            .into_iter()
            .chain(manners)
            .chain(OPTIONS.map(|option| (option, 0.12)));
        let each =
            all.map(|(own, chance)| flag::weighted(chance).prop_map(move |has| has.then_some(own)));
        each.collect::<Vec<_>>()
            .prop_map(|traits| traits.into_iter().flatten().collect())
    }

    /// A spawn, mostly with a first order.
    fn entrance(&self) -> Burst {
        let body = select(self.bodies.clone());
        let allowance = (flag::weighted(0.6), allowance());
        let order = (flag::weighted(0.8), self.order());
        let has_turns = self.has(Feature::Allowances);
        let parts = (
            0..self.names,
            self.spot(),
            body,
            self.speed(),
            self.traits(),
            allowance,
            order,
        );
        let actions =
            move |(name, spot, body, speed, traits, (is_limited, allowance), (is_sent, order))| {
                let tell = |command| (0, Action::Tell(name, command));
                let mut actions = vec![(0, Action::Spawn(name, spot, body, speed, traits))];
                actions.extend(
                    (has_turns && is_limited).then_some(tell(Command::Allow(Some(allowance)))),
                );
                if is_sent {
                    actions.push(tell(order));
                }
                actions
            };
        parts.prop_map(actions).boxed()
    }
}

/// Games whose portals take time. Those with no portal would show nothing new.
pub fn scripts_with_crossings() -> impl Strategy<Value = Script> {
    let has_portal = |script: &Script| {
        script
            .ground
            .iter()
            .any(|edit| matches!(edit, Edit::Portal(..)))
    };
    let travel = select(&[Travel::Walked, Travel::ByGame][..]);
    (scripts().prop_filter("no portal", has_portal), travel)
        .prop_map(|(script, travel)| Script { travel, ..script })
}
