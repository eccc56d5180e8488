//! Spends spare steps on making later searches faster.

use bevy::platform::time::Instant;
use bevy::prelude::*;

use super::budget::Tally;
use crate::NavMap;

/// The maps that have been searched by a method that preparation speeds up.
#[derive(Resource, Default)]
pub(super) struct Wanted(Vec<Entity>);

impl Wanted {
    pub(super) fn add(&mut self, map: Entity) {
        if !self.0.contains(&map) {
            self.0.push(map);
        }
    }
}

pub(super) fn prepare_maps(
    mut maps: Query<&mut NavMap>,
    mut wanted: ResMut<Wanted>,
    mut tally: ResMut<Tally>,
) {
    let began = Instant::now();
    // Nobody is waiting for it, so it need not make a tick as long as searches may.
    let reserve = tally.budget / 2;
    wanted.0.retain(|&entity| {
        let Ok(mut map) = maps.get_mut(entity) else {
            return false;
        };
        if !map.grid().is_prepared() {
            let spare = tally.left().saturating_sub(reserve);
            tally.spend(map.bypass_change_detection().grid_mut().prepare(spare));
        }
        true
    });
    tally.time += began.elapsed();
}
