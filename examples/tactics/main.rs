//! A turn-based skirmish. Click a unit, and then a shaded tile to move it or a raider beside it to strike.
//!
//! `TurnBased` gives every unit its allies, its enemies and their zones of control. `NavRange` has the route to show, and
//! `TargetPos::along` walks exactly that route. The fog of war is the `field_of_view` of your units.

mod drawing;
mod player;
mod raiders;

use bevy::prelude::*;
use bevy_egui::EguiPrimaryContextPass;
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

const RAIDERS: [NavPos; 4] = [
    NavPos::new(14, 7),
    NavPos::new(16, 8),
    NavPos::new(8, 13),
    NavPos::new(19, 4),
];

#[derive(Component)]
struct Unit {
    name: &'static str,
    rules: &'static str,
    health: u32,
    /// The weight that one move may cost.
    reach: f64,
    has_moved: bool,
    has_struck: bool,
}

#[derive(Component)]
struct Raider;

#[derive(Resource, Clone, Copy, Default, PartialEq)]
enum Turn {
    #[default]
    Yours,
    Raiders,
}

pub(crate) fn main() -> AppExit {
    window_app("tactics")
        .add_plugins(PathfindingPlugin::default())
        .init_resource::<Turn>()
        .init_resource::<player::Plan>()
        .init_resource::<drawing::InSight>()
        .add_systems(Startup, (setup, muster).chain())
        .add_systems(
            Update,
            (
                end_moves,
                drawing::look_round,
                drawing::follow_selected,
                player::log_range,
                player::plan_route,
                player::take_click.run_if(resource_equals(Turn::Yours)),
                raiders::play.run_if(resource_equals(Turn::Raiders)),
            )
                .chain(),
        )
        .add_systems(
            EguiPrimaryContextPass,
            (
                drawing::draw_fog,
                drawing::draw_range,
                drawing::draw_health,
                drawing::show_panels,
            )
                .chain(),
        )
        .run()
}

impl Unit {
    fn new(name: &'static str, rules: &'static str, health: u32, reach: f64) -> Self {
        Self {
            name,
            rules,
            health,
            reach,
            has_moved: false,
            has_struck: false,
        }
    }

    fn take_blow(&mut self, entity: Entity, commands: &mut Commands) {
        self.health = self.health.saturating_sub(1);
        info!("{} has {} health left", self.name, self.health);
        if self.health == 0 {
            commands.entity(entity).despawn();
        }
    }
}

fn walker() -> SearchOptions {
    SearchOptions::optimal()
        .with_diagonals(false)
        .with_fewest_turns(true)
}

/// Each of your units with its costume, its start and its search options.
fn army() -> [(Unit, Costume, NavPos, SearchOptions); 4] {
    [
        (
            Unit::new(
                "Knight",
                "Fast on roads, and too heavy for a marsh.",
                4,
                5.0,
            ),
            Costume::Knight,
            NavPos::new(4, 7),
            walker()
                .with_kind_weight("road", 0.5)
                .with_kind_weight("bridge", 0.5)
                .with_forbidden_kinds(["marsh"]),
        ),
        (
            Unit::new("Soldier", "No slower in a forest than on grass.", 3, 7.0),
            Costume::Hero,
            NavPos::new(5, 7),
            walker().with_kind_weight("forest", 1.0),
        ),
        (
            Unit::new(
                "Ogre",
                "Two tiles wide, so it goes only where it fits.",
                6,
                6.0,
            ),
            Costume::Ogre,
            NavPos::new(2, 2),
            walker().with_size(2),
        ),
        (
            Unit::new(
                "Boat",
                "Keeps to the water, and passes under the bridge.",
                2,
                9.0,
            ),
            Costume::Boat,
            NavPos::new(14, 0),
            walker().with_only_kinds(["water", "bridge"]),
        ),
    ]
}

fn setup(mut commands: Commands, mut view: ResMut<View>) -> Result {
    commands.spawn((
        NavMap::new(shipped_map("tactics")?, TILE),
        MapPicture::default(),
    ));
    (view.narrow_zoom, view.finger_pans) = (Some(1.5), true);
    Ok(())
}

/// Starts a new game: replaces every unit.
fn muster(
    mut commands: Commands,
    old: Query<Entity, With<Unit>>,
    map: Single<&NavMap>,
    art: Res<Art>,
) {
    old.iter().for_each(|unit| commands.entity(unit).despawn());
    commands.insert_resource(Turn::Yours);
    let figure = |team, costume, start, options: SearchOptions| {
        (
            art.figure(costume),
            Transform::from_translation(
                (map.tile_to_world(start) + to_middle(&options)).extend(0.0),
            ),
            Pathfinder::optimal().with_options(options),
            MovingBehaviour::new(80.0, 3000.0),
            Occupant::default().with_team(team),
            TurnBased::default().with_zones_of_control(true),
        )
    };
    for (index, (unit, costume, start, options)) in army().into_iter().enumerate() {
        commands
            .spawn((
                NavRange::new(unit.reach),
                unit,
                figure(0, costume, start, options),
            ))
            .insert_if(player::Selected, || index == 0);
    }
    for start in RAIDERS {
        commands.spawn((
            Raider,
            Unit::new("Raider", "", 2, 5.0),
            figure(1, Costume::Chaser, start, walker()),
        ));
    }
}

/// A unit has a `TargetPos` only while it moves, and only one unit moves at a time.
fn end_moves(
    mut commands: Commands,
    mut units: Query<(Entity, &mut Unit, &PathStatus, &CurrentTile), With<TargetPos>>,
) {
    for (entity, mut unit, status, tile) in &mut units {
        if matches!(
            status.state(),
            PathState::Arrived | PathState::Halted | PathState::Blocked | PathState::NoRoute(_)
        ) && let Some(tile) = tile.get()
        {
            info!("{} moved to {tile}", unit.name);
            unit.has_moved = true;
            commands.entity(entity).remove::<TargetPos>();
        }
    }
}

/// A big unit's position is the cell of its bottom left corner. This is the offset from that cell to its middle.
fn to_middle(options: &SearchOptions) -> Vec2 {
    TILE * (options.size() - 1) as f32 / 2.0
}

/// The tiles that a unit covers when its corner is on `corner`.
fn footprint(corner: NavPos, options: &SearchOptions) -> impl Iterator<Item = NavPos> + use<> {
    let size = options.size() as i32;
    (0..size * size).map(move |n| NavPos::new(corner.x + n % size, corner.y + n / size))
}

/// Where a unit stands, and its rules.
type Place<'a> = (&'a CurrentTile, &'a Pathfinder);

fn can_strike(map: &NavMap, (tile, own): Place, (other, theirs): Place) -> bool {
    tile.get().zip(other.get()).is_some_and(|(tile, other)| {
        let target = NavGoal::cells(footprint(other, &theirs.options)).beside();
        map.grid().meets_goal(tile, &target, &own.options)
    })
}
