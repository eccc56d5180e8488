//! Moves characters: along their paths in `follow`, or as the game steers them in `free`.
//!
//! Most ticks find a character at rest or in the middle of a leg. `Body` keeps what those need, so that they
//! touch neither the path nor the map.

mod body;
mod follow;
mod free;
mod pace;
mod rail;
mod step;

pub(crate) use body::Body;

use bevy::ecs::batching::BatchingStrategy;
use bevy::prelude::*;
use bevy::tasks::{ComputeTaskPool, TaskPool};
use bevy::utils::Parallel;

use crate::events::Herald;
use crate::map::Atlas;
use crate::plugin::TickSchedule;
use crate::problems::Problems;
use crate::{Arrived, FloorChanged, NavMap, PathfindingSystems};
use step::{Character, News, Tick};

/// Fewer characters than this take less time than waking another thread.
const BATCH: usize = 4096;

pub(crate) fn plugin(app: &mut App) {
    let schedule = TickSchedule::of(app);
    let tick = (body::place_parents, move_characters, announce).chain();
    app.init_resource::<Newsdesk>()
        .add_systems(schedule, tick.in_set(PathfindingSystems::Move));
}

/// What each thread has to tell.
#[derive(Resource, Default)]
struct Newsdesk(Parallel<Vec<(Entity, News)>>);

fn move_characters(
    mut characters: Query<Character>,
    maps: Query<(Entity, &NavMap)>,
    time: Res<Time>,
    news: Res<Newsdesk>,
    mut last_length: Local<f32>,
) {
    let seconds = time.delta_secs();
    let tick = Tick {
        atlas: Atlas::new(maps),
        seconds,
        is_regular: std::mem::replace(&mut *last_length, seconds) == seconds,
        news: &news.0,
    };
    if seconds <= 0.0 {
        return;
    }
    if characters.count() < 2 * BATCH {
        characters
            .iter_mut()
            .for_each(|character| character.step(&tick));
    } else {
        ComputeTaskPool::get_or_init(TaskPool::default);
        characters
            .par_iter_mut()
            .batching_strategy(BatchingStrategy::new().min_batch_size(BATCH))
            .for_each(|character| character.step(&tick));
    }
}

fn announce(
    mut desk: ResMut<Newsdesk>,
    mut arrivals: Herald<Arrived>,
    mut floor_changes: Herald<FloorChanged>,
    mut problems: ResMut<Problems>,
) {
    let mut all = Vec::new();
    desk.0.drain_into(&mut all);
    // Threads finish in any order.
    all.sort_by_key(|(entity, _)| entity.index_u32());
    for (entity, news) in all {
        match news {
            News::Arrived(outcome, tile) => arrivals.announce(Arrived {
                entity,
                outcome,
                tile,
            }),
            News::FloorChanged(from, to) => {
                floor_changes.announce(FloorChanged { entity, from, to })
            }
            News::Fault(cause) => {
                problems.warn(cause, format_args!("{entity} cannot move, as {cause}"))
            }
        }
    }
}
