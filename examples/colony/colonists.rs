//! Colonists fetch stone from the quarry and build with it, and stroll when there is nothing to build.

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use super::building::{LAYER, WALL};
use super::sites::Sites;
use super::{Busy, Colony, Kind, QUARRY, walker};

const WORK_SECONDS: f32 = 0.5;
const DOOR_SECONDS: f32 = 0.25;

#[derive(Component, Reflect, Clone, Copy, Default, PartialEq)]
#[reflect(Component)]
#[require(Busy)]
pub enum Job {
    #[default]
    Stroll,
    /// This job and the next three contain the cell of the blueprint.
    Fetch(NavPos),
    Dig(NavPos),
    Carry(NavPos),
    Build(NavPos),
}

impl Job {
    fn site(self) -> Option<NavPos> {
        match self {
            Self::Stroll => None,
            Self::Fetch(tile) | Self::Dig(tile) | Self::Carry(tile) | Self::Build(tile) => {
                Some(tile)
            }
        }
    }
}

pub fn colonist() -> impl Bundle {
    let body = walker(Kind::Colonist, 70.0, SearchOptions::optimal());
    (
        body,
        Job::default(),
        Occupant::default(),
        StopBefore::doors(),
        TakeShortcuts,
    )
}

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Colonist {
    entity: Entity,
    job: &'static mut Job,
    busy: &'static mut Busy,
    stop: &'static mut StopBefore,
    facing: &'static mut NavFacing,
    status: &'static PathStatus,
    tile: &'static CurrentTile,
}

pub fn work(
    mut commands: Commands,
    mut colonists: Query<Colonist>,
    mut sites: Sites,
    world: Single<(&mut NavMap, &mut Colony)>,
) -> Result {
    let (mut map, mut colony) = world.into_inner();
    let (workers, mut taken): (Vec<_>, Vec<_>) = colonists
        .iter()
        .filter_map(|colonist| Some((colonist.entity, colonist.job.site()?)))
        .unzip();
    for mut colonist in colonists
        .iter_mut()
        .filter(|colonist| colonist.busy.0 == 0.0)
    {
        let (Some(here), state) = (colonist.tile.get(), colonist.status.state()) else {
            continue;
        };
        let mut order = |target: TargetPos| _ = commands.entity(colonist.entity).insert(target);
        let mut plans = sites
            .blueprints
            .iter()
            .map(|(entity, plan)| (entity, *plan));
        let planned = plans.find(|(_, plan)| Some(plan.tile) == colonist.job.site());
        let is_stuck = matches!(state, PathState::NoRoute(_) | PathState::Blocked);
        *colonist.job = match (*colonist.job, planned) {
            _ if state == PathState::Halted => {
                colonist.stop.let_on();
                continue;
            }
            (Job::Stroll, _) => {
                if let Some(site) = sites.choose(map.grid(), &taken).filter(|_| !is_stuck) {
                    taken.push(site);
                    order(TargetPos::beside(TargetPos::rect(QUARRY, 2, 2)));
                    Job::Fetch(site)
                } else {
                    if is_stuck || matches!(state, PathState::Idle | PathState::Arrived) {
                        order(TargetPos::wander(6.0, colony.next_seed()));
                        colonist.busy.0 = 2.5;
                    }
                    continue;
                }
            }
            (_, None) => Job::Stroll,
            _ if is_stuck => Job::Stroll,
            (Job::Fetch(site), _) if state == PathState::Arrived => {
                colonist.start_work(here, QUARRY);
                Job::Dig(site)
            }
            (Job::Dig(site), _) => {
                order(sites.approach(map.grid(), site));
                Job::Carry(site)
            }
            (Job::Carry(site), _) if state == PathState::Arrived => {
                colonist.start_work(here, site);
                Job::Build(site)
            }
            (Job::Build(site), Some((_, plan)))
                if plan.symbol == WALL && !sites.clear(map.grid(), site, &workers) =>
            {
                // The wall must wait. Take the stone to a blueprint that is farther in, or else try this site again.
                taken.retain(|&other| other != site);
                let site = sites.choose(map.grid(), &taken).unwrap_or(site);
                taken.push(site);
                order(sites.approach(map.grid(), site));
                Job::Carry(site)
            }
            (Job::Build(site), Some((entity, plan))) => {
                map.grid_mut().set_tile(site, LAYER, Some(plan.symbol))?;
                commands.entity(entity).despawn();
                let left = sites.blueprints.count() - 1;
                info!("built {} at {site}, {left} to go", plan.symbol);
                // The blueprint is despawned after this system, so the other colonists wait for the next tick.
                *colonist.job = Job::Stroll;
                break;
            }
            (job, _) => job,
        };
    }
    Ok(())
}

impl ColonistItem<'_, '_> {
    fn start_work(&mut self, here: NavPos, there: NavPos) {
        self.facing
            .look(IVec2::new(there.x - here.x, there.y - here.y).as_vec2());
        self.busy.0 = WORK_SECONDS;
    }
}

/// Makes a colonist wait while a door opens. [`work`] then allows the colonist to continue.
pub fn open_door(stop: On<StoppedBefore>, mut colonists: Query<&mut Busy, With<Job>>) {
    if let Ok(mut busy) = colonists.get_mut(stop.entity) {
        busy.0 = DOOR_SECONDS;
        debug!("a colonist opens the door at {}", stop.tile);
    }
}
