//! The raiders' turn. Each in turn heads for the nearest of your units as far as its allowance goes, and strikes if it can.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use super::{Place, Raider, Turn, Unit, can_strike};

pub fn play(
    mut commands: Commands,
    mut raiders: Query<(Entity, &mut Unit, Place, Has<TargetPos>), With<Raider>>,
    mut yours: Query<(Entity, &mut Unit, Place), Without<Raider>>,
    map: Single<&NavMap>,
    mut turn: ResMut<Turn>,
) {
    let waiting = raiders
        .iter_mut()
        .filter(|raider| !raider.1.has_struck && !yours.is_empty());
    match waiting.min_by_key(|raider| raider.0) {
        Some((.., true)) => {}
        Some((_, mut raider, place, _)) if raider.has_moved => {
            raider.has_struck = true;
            if let Some((entity, mut victim, _)) = yours
                .iter_mut()
                .find(|unit| can_strike(&map, place, unit.2))
            {
                victim.take_blow(entity, &mut commands);
            }
        }
        Some((entity, raider, ..)) => {
            let target = TargetPos::any_of(yours.iter().map(|unit| TargetPos::beside(unit.0)));
            commands
                .entity(entity)
                .insert((target, MoveAllowance::weight(raider.reach)));
        }
        None => {
            for mut unit in
                (raiders.iter_mut().map(|own| own.1)).chain(yours.iter_mut().map(|own| own.1))
            {
                (unit.has_moved, unit.has_struck) = (false, false);
            }
            info!("it is your turn");
            *turn = Turn::Yours;
        }
    }
}
