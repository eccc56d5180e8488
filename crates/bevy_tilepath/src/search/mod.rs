//! Spends each tick's budget of steps: on ranges, then on requests, and what is spare on preparing maps.
//!
//! Who gets which steps never depends on time or on threads, so every run gives the same paths on the same ticks.

mod budget;
mod deliver;
mod fields;
mod job;
mod prepare;
mod queue;
mod range;
mod serve;

pub use budget::SearchBudget;
pub(crate) use budget::Tally;
pub(crate) use queue::Queue;
pub use range::NavRange;

use bevy::prelude::*;

use crate::PathfindingSystems;
use crate::plugin::TickSchedule;

pub(crate) fn plugin(app: &mut App) {
    let schedule = TickSchedule::of(app);
    let tick = (
        budget::open_tick,
        range::update_ranges,
        prepare::prepare_for_backlog,
        serve::serve_requests,
        prepare::prepare_with_spare,
    );
    app.register_type::<SearchBudget>()
        .register_type::<NavRange>()
        .init_resource::<SearchBudget>()
        .init_resource::<Tally>()
        .init_resource::<Queue>()
        .init_resource::<fields::Fields>()
        .init_resource::<prepare::Wanted>()
        .add_systems(schedule, tick.chain().in_set(PathfindingSystems::Search));
}
