//! Spends spare steps on making later searches faster.

use bevy::platform::time::Instant;
use bevy::prelude::*;

use super::budget::Tally;
use super::queue::Queue;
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

    /// Takes steps until only `reserve` are left.
    fn prepare(&mut self, mut maps: Query<&mut NavMap>, tally: &mut Tally, reserve: u32) {
        let began = Instant::now();
        self.0.retain(|&entity| {
            let Ok(mut map) = maps.get_mut(entity) else {
                return false;
            };
            if !map.grid().is_prepared() {
                let steps = tally.left().saturating_sub(reserve);
                tally.spend(map.bypass_change_detection().grid_mut().prepare(steps));
            }
            true
        });
        tally.time += began.elapsed();
    }
}

pub(super) fn prepare_with_spare(
    maps: Query<&mut NavMap>,
    mut wanted: ResMut<Wanted>,
    mut tally: ResMut<Tally>,
) {
    // Nobody is waiting for it, so it need not make a tick as long as searches may.
    let reserve = tally.budget / 2;
    wanted.prepare(maps, &mut tally, reserve);
}

/// A backlog leaves nothing spare, yet it is what gains most from preparation. So that gets a quarter.
pub(super) fn prepare_for_backlog(
    maps: Query<&mut NavMap>,
    queue: Res<Queue>,
    mut wanted: ResMut<Wanted>,
    mut tally: ResMut<Tally>,
) {
    if !queue.waiting.is_empty() && queue.fresh.is_empty() {
        let reserve = tally.left() - tally.left() / 4;
        wanted.prepare(maps, &mut tally, reserve);
    }
}
