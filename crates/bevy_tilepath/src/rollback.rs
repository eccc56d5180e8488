//! Registers all the state that movement depends on for rollback with `bevy_ggrs`.

use std::marker::PhantomData;

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use bevy_ggrs::{
    ChecksumFlag, ChecksumPart, ComponentSnapshotPlugin, LoadWorld, LoadWorldSystems, Rollback,
    RollbackEntityMap, SaveWorld, SaveWorldSystems, Strategy,
};

use crate::checksum::{Summed, checksum};
use crate::components::*;
use crate::map::NavMap;
use crate::restores::Restores;
use crate::search::{Lockstep, NavRange};

/// Registers every character, obstacle and map for rollback with `bevy_ggrs`, and adds the characters to its checksum.
///
/// This plugin also inserts [`Lockstep`].
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_ggrs::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// App::new().add_plugins((
///     GgrsPlugin::<GgrsConfig<u8>>::default(),
///     PathfindingPlugin::new(GgrsSchedule),
///     PathfindingRollbackPlugin,
/// ));
/// ```
///
/// Characters, obstacles and maps get the `Rollback` component automatically. Add `Rollback` yourself to any other
/// entity that a character follows.
#[derive(Clone, Copy, Debug, Default)]
#[doc(alias = "ggrs", alias = "netcode")]
pub struct PathfindingRollbackPlugin;

impl Plugin for PathfindingRollbackPlugin {
    fn build(&self, app: &mut App) {
        macro_rules! roll_back {
            ($($type:ty),+ $(,)?) => {
                $(app.add_plugins(ComponentSnapshotPlugin::<ByClone<$type>>::default());)+
            };
        }
        roll_back!(
            Avoidance,
            Body,
            CrowdMember,
            CurrentTile,
            DiscBody,
            Exemptions,
            FloorHeights,
            GivenVelocity,
            HeldHeading,
            Intent,
            LinkCrossing,
            MapCrowd,
            MapState,
            MoveAllowance,
            MoveRecord,
            MovingBehaviour,
            NavFacing,
            NavFloor,
            NavHeading,
            NavId,
            NavMap,
            NavObstacle,
            NavRange,
            Occupant,
            OnMap,
            Path,
            PathStatus,
            Pathfinder,
            PathfindingPaused,
            Planner,
            Seen,
            SteeredLast,
            StopBefore,
            TakeLinks,
            TakeShortcuts,
            TurnBased,
            TargetPos,
            TerrainSpeed,
            TileEvents,
            TileTrail,
            Transform,
            VelocityOnly,
        );
        let mappings = (
            map_entities::<Body>,
            map_entities::<CrowdMember>,
            map_entities::<DiscBody>,
            map_entities::<Intent>,
            map_entities::<MapCrowd>,
            map_entities::<MoveRecord>,
            map_entities::<NavMap>,
            map_entities::<OnMap>,
            map_entities::<Planner>,
            map_entities::<Seen>,
            map_entities::<TargetPos>,
        );
        let has_respawned = |map: Res<RollbackEntityMap>| map.iter().any(|(old, new)| old != new);
        let load = (
            begin_rollback.before(LoadWorldSystems::EntityResurrect),
            mappings
                .run_if(has_respawned)
                .in_set(LoadWorldSystems::Mapping),
            end_rollback.after(LoadWorldSystems::Mapping),
        );
        app.init_resource::<Lockstep>()
            .register_required_components::<NavId, Rollback>()
            .add_systems(LoadWorld, load)
            .add_systems(SaveWorld, sum_characters.in_set(SaveWorldSystems::Checksum));
        app.world_mut()
            .spawn((ChecksumPart::default(), ChecksumFlag::<NavId>::default()));
    }
}

/// The same as `bevy_ggrs`'s own clone strategy, but a separate type, so that the game can also register `Transform`.
struct ByClone<C>(PhantomData<C>);

struct Snapshot<C>(C);

impl<C: Clone> Strategy for ByClone<C> {
    type Target = C;
    type Stored = Snapshot<C>;

    fn store(component: &C) -> Snapshot<C> {
        Snapshot(component.clone())
    }

    fn load(snapshot: &Snapshot<C>) -> C {
        snapshot.0.clone()
    }
}

fn begin_rollback(mut restores: ResMut<Restores>) {
    restores.is_writing = true;
}

fn end_rollback(entities: Query<Entity, With<NavId>>, mut restores: ResMut<Restores>) {
    restores.is_writing = false;
    for entity in &entities {
        restores.entities.entry(entity).or_default().has_memory = true;
    }
}

/// Remaps entity references, because an entity that a rollback respawns has a new id.
fn map_entities<C: Component<Mutability = Mutable>>(
    mut components: Query<&mut C>,
    map: Res<RollbackEntityMap>,
) {
    for mut component in &mut components {
        C::map_entities(&mut component, &mut &*map);
    }
}

fn sum_characters(
    characters: Query<Summed>,
    mut part: Single<&mut ChecksumPart, With<ChecksumFlag<NavId>>>,
) {
    part.0 = checksum(characters.iter()).into();
}
