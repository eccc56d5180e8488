//! Moves characters: along their paths in `follow`, or as the game steers them in `free`.
//!
//! Most ticks find a character at rest, or walking on undisturbed. `glide` deals with those in one lean pass,
//! from what `Body` keeps, and leaves the few others to `step`.

mod body;
mod follow;
mod free;
mod glide;
mod pace;
mod rail;
mod rows;
mod step;

pub(crate) use body::Body;

use bevy::prelude::*;

use crate::events::Herald;
use crate::map::Atlas;
use crate::plugin::TickSchedule;
use crate::problems::Problems;
use crate::{Arrived, FloorChanged, LinkTaken, NavMap, PathfindingSystems};
use glide::Glide;
use step::{News, Tick};

pub(crate) fn plugin(app: &mut App) {
    let schedule = TickSchedule::of(app);
    let tick = (body::place_parents, move_characters, announce).chain();
    app.init_resource::<Newsdesk>()
        .add_systems(schedule, tick.in_set(PathfindingSystems::Move));
}

/// What this tick has to tell.
#[derive(Resource, Default)]
struct Newsdesk(Vec<(Entity, News)>);

/// The two passes are one system, so that neither takes the other's writes for the game's.
fn move_characters(
    mut characters: ParamSet<(Query<glide::Character>, Query<step::Character>)>,
    maps: Query<(Entity, &NavMap)>,
    time: Res<Time>,
    mut glide: Local<Glide>,
    mut news: ResMut<Newsdesk>,
) {
    let mut tick = Tick {
        atlas: Atlas::new(maps),
        seconds: time.delta_secs(),
        news: &mut news.0,
    };
    glide.run(characters.p0(), &mut tick.atlas, tick.seconds);
    let mut characters = characters.p1();
    for entity in glide.unsettled.drain(..) {
        if let Ok(character) = characters.get_mut(entity) {
            character.step(&mut tick);
        }
    }
}

fn announce(
    mut desk: ResMut<Newsdesk>,
    mut arrivals: Herald<Arrived>,
    mut links: Herald<LinkTaken>,
    mut floor_changes: Herald<FloorChanged>,
    mut problems: ResMut<Problems>,
) {
    for (entity, news) in desk.0.drain(..) {
        match news {
            News::Arrived(outcome, tile) => arrivals.announce(Arrived {
                entity,
                outcome,
                tile,
            }),
            News::Linked(from, to) => {
                links.announce(LinkTaken { entity, from, to });
                if from.floor != to.floor {
                    floor_changes.announce(FloorChanged { entity, from, to });
                }
            }
            News::Fault(cause) => {
                problems.warn(cause, format_args!("{entity} cannot move, as {cause}"))
            }
        }
    }
}
