//! Dwarves dig any planned cell that they can stand beside, and sometimes carry the rubble two floors up.

use std::f32::consts::PI;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use super::works::{Plans, Work, hall};

const DIG_SECONDS: f32 = 0.4;
const JUMP_SECONDS: f32 = 0.6;
const DIGS_FOR_A_LOAD: u32 = 4;

#[derive(Component, Default)]
pub struct Dwarf {
    /// What the dwarf is digging, and the seconds that it has spent digging.
    job: Option<(NavPos, Work, f32)>,
    digs: u32,
    is_hauling: bool,
}

/// The seconds that a dwarf has been in the air.
#[derive(Component)]
pub struct Jump(f32);

pub fn dwarf(index: u32) -> impl Bundle {
    (
        Dwarf {
            digs: index,
            ..default()
        },
        Occupant::default(),
        Pathfinder::optimal(),
        MovingBehaviour::new(70.0, 2800.0),
        NavFacing::new(4),
    )
}

pub fn work(
    mut commands: Commands,
    mut dwarves: Query<(Entity, &mut Dwarf, &PathStatus, &CurrentTile, &Pathfinder)>,
    (mut map, mut plans): (Single<&mut NavMap>, ResMut<Plans>),
    time: Res<Time>,
) -> Result {
    plans
        .sites
        .retain(|&(site, work)| work.fits(map.grid(), site));
    let mut taken: Vec<_> = dwarves
        .iter()
        .filter_map(|own| Some(own.1.job?.0))
        .collect();
    for (entity, mut dwarf, status, tile, pathfinder) in &mut dwarves {
        let has_stopped = matches!(
            status.state(),
            PathState::Arrived | PathState::NoRoute(_) | PathState::Blocked
        );
        let Some(here) = tile.get() else { continue };
        match &mut dwarf.job {
            Some((site, work, seconds)) if has_stopped => {
                let (site, work, grid) = (*site, *work, map.grid());
                let can_dig = work.fits(grid, site)
                    && grid.meets_goal(here, &NavGoal::tile(site).beside(), &pathfinder.options);
                *seconds += time.delta_secs();
                if *seconds < DIG_SECONDS {
                    continue;
                }
                (dwarf.job, dwarf.digs) = (None, dwarf.digs + u32::from(can_dig));
                if can_dig {
                    work.dig(map.grid_mut(), site)?;
                    debug!("dug {work:?} at {site}");
                    if work != Work::Tunnel && site.floor == plans.deepest {
                        plans.plan_floor(site.floor + 1);
                        info!("the fortress is {} deep", plans.deepest);
                    }
                    dwarf.is_hauling = dwarf.digs.is_multiple_of(DIGS_FOR_A_LOAD);
                }
                match dwarf.is_hauling {
                    true => commands.entity(entity).insert(TargetPos::rect(
                        hall(site.floor.saturating_sub(2)),
                        11,
                        1,
                    )),
                    false => commands.entity(entity).remove::<TargetPos>(),
                };
            }
            Some(_) => {}
            None => {
                dwarf.is_hauling &= !has_stopped;
                let is_open = |&&(site, work): &&(NavPos, Work)| {
                    !taken.contains(&site)
                        && work.is_ready(map.grid(), site)
                        && map.grid().reachable_goal(
                            here,
                            &NavGoal::tile(site).beside(),
                            &pathfinder.options,
                        )
                };
                if !dwarf.is_hauling
                    && let Some(&(site, work)) = plans.sites.iter().find(is_open)
                {
                    taken.push(site);
                    dwarf.job = Some((site, work, 0.0));
                    commands.entity(entity).insert(TargetPos::beside(site));
                }
            }
        }
    }
    Ok(())
}

pub fn start_jump(started: On<LinkStarted>, mut commands: Commands) {
    if started.travel == LinkTravel::ByGame {
        commands.entity(started.entity).insert(Jump(0.0));
    }
}

/// A dwarf hops into the chute, and shrinks as it falls.
pub fn jump(
    mut commands: Commands,
    mut jumpers: Query<(Entity, &mut Jump, &mut LinkCrossing, &mut Transform)>,
    map: Single<&NavMap>,
    time: Res<Time>,
) {
    for (entity, mut jump, mut crossing, mut transform) in &mut jumpers {
        jump.0 += time.delta_secs();
        let part = jump.0 / JUMP_SECONDS;
        match crossing.ends().filter(|_| part < 1.0) {
            Some((from, to)) => {
                let ground = map.tile_to_world(from).lerp(map.tile_to_world(to), part);
                transform.translation = (ground + Vec2::Y * 14.0 * (PI * part).sin()).extend(0.0);
                transform.scale = Vec3::splat(1.0 - 0.6 * part * part);
            }
            None => {
                transform.scale = Vec3::ONE;
                crossing.finish();
                commands.entity(entity).remove::<Jump>();
            }
        }
    }
}

pub fn log_link(taken: On<LinkTaken>, map: Single<&NavMap>) {
    if let Some(link) = taken.link.map(|index| &map.grid().links()[index]) {
        debug!(
            "a dwarf has come to {} by a link that is {:?}",
            taken.to,
            link.travel()
        );
    }
}
