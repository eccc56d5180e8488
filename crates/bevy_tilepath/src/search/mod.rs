//! Spends each tick's budget of search steps. A *slice* is the steps that a search gets in one go.
//!
//! `turns` divides the budget among searches, groups, flow fields, ranges and preparation. `scheduler` decides which
//! requests get the searches' share, `executor` runs those searches, and `delivery` turns a route into a path.
//!
//! Only `background` depends on time or on threads. Without it, every run gives the same paths on the same ticks.
//! `lockstep` replaces slices and preparation in a game that must also be repeatable after a load.

mod background;
mod backlogs;
mod budget;
mod delivery;
mod executor;
mod flow_fields;
mod groups;
mod job;
mod lockstep;
mod parallel_route;
mod prepare;
mod range;
mod requester;
mod scheduler;
mod slices;
mod turns;

pub use background::BackgroundSearch;
pub(crate) use budget::BudgetUsage;
pub use budget::SearchBudget;
pub use lockstep::Lockstep;
pub use range::NavRange;
pub(crate) use scheduler::Scheduler;

use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::prelude::*;

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<SearchBudget>()
        .register_type::<NavRange>()
        .register_type::<Lockstep>()
        .init_resource::<SearchBudget>()
        .init_resource::<BudgetUsage>()
        .init_resource::<Scheduler>()
        .init_resource::<flow_fields::FlowFields>()
        .init_resource::<groups::Groups>()
        .init_resource::<backlogs::Backlogs>()
        .init_resource::<background::Background>()
        .init_resource::<prepare::MapsToPrepare>()
        // An edit between ticks has ended its map's loan.
        .add_systems(Last, background::lend_maps);
}

pub(crate) fn systems() -> ScheduleConfigs<ScheduleSystem> {
    (
        budget::begin_tick,
        background::start_or_stop,
        lockstep::run_searches.run_if(resource_exists::<Lockstep>),
        (backlogs::catch_up, turns::take_turns)
            .chain()
            .run_if(not(resource_exists::<Lockstep>)),
        background::lend_maps,
    )
        .chain()
}
