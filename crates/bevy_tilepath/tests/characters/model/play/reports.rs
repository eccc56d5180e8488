//! Collects the plugin's events, both as observers hear them and as message readers do.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::model::rules::geometry::Cell;
use crate::model::script::Shape;

/// An event without its character. `P` is the type of its tiles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Report<P = Cell> {
    Computed(RouteOutcome),
    Arrived(RouteOutcome, P),
    Blocked(Entity),
    Link(P, P),
    Floor(P, P),
    Waypoint(usize, P),
    Entered(P, P),
    Stopped(P),
    Spent(P),
}

type Raw = (Entity, Report<NavPos>);

#[derive(Resource, Default)]
struct Reports {
    observed: Vec<Raw>,
    /// Each takes the messages of one type out of their queue.
    readers: Vec<Box<dyn Fn(&mut World, &mut Vec<Raw>) + Send + Sync>>,
}

pub(super) fn listen(app: &mut App) {
    use Report::*;
    app.init_resource::<Reports>();
    listen_to(app, |e: ComputedPath| (e.entity, Computed(e.outcome)));
    listen_to(app, |e: bevy_tilepath::Arrived| {
        (e.entity, Arrived(e.outcome, e.tile))
    });
    listen_to(app, |e: PathBlocked| (e.entity, Blocked(e.blocker)));
    listen_to(app, |e: LinkTaken| (e.entity, Link(e.from, e.to)));
    listen_to(app, |e: FloorChanged| (e.entity, Floor(e.from, e.to)));
    listen_to(app, |e: WaypointReached| {
        (e.entity, Waypoint(e.index, e.tile))
    });
    listen_to(app, |e: TileEntered| (e.entity, Entered(e.from, e.tile)));
    listen_to(app, |e: StoppedBefore| (e.entity, Stopped(e.tile)));
    listen_to(app, |e: AllowanceSpent| (e.entity, Spent(e.tile)));
}

fn listen_to<E: Event + Message + Copy>(app: &mut App, convert: fn(E) -> Raw) {
    app.add_observer(move |event: On<E>, mut reports: ResMut<Reports>| {
        reports.observed.push(convert(*event))
    });
    let read = move |world: &mut World, read: &mut Vec<Raw>| {
        read.extend(world.resource_mut::<Messages<E>>().drain().map(convert));
    };
    app.world_mut()
        .resource_mut::<Reports>()
        .readers
        .push(Box::new(read));
}

/// The events since the last call: those that observers heard, in order, and those that readers got, by type.
pub(super) fn take(app: &mut App, shape: Shape) -> (Vec<(Entity, Report)>, Vec<(Entity, Report)>) {
    app.world_mut()
        .resource_scope(|world, mut reports: Mut<Reports>| {
            let mut read = Vec::new();
            reports
                .readers
                .iter()
                .for_each(|reader| reader(world, &mut read));
            let convert = |(entity, report): Raw| (entity, report.map(|tile| shape.cell(tile)));
            (
                reports.observed.drain(..).map(convert).collect(),
                read.into_iter().map(convert).collect(),
            )
        })
}

impl<P> Report<P> {
    pub fn map<Q>(self, convert: impl Fn(P) -> Q) -> Report<Q> {
        match self {
            Self::Computed(outcome) => Report::Computed(outcome),
            Self::Arrived(outcome, tile) => Report::Arrived(outcome, convert(tile)),
            Self::Blocked(blocker) => Report::Blocked(blocker),
            Self::Link(from, to) => Report::Link(convert(from), convert(to)),
            Self::Floor(from, to) => Report::Floor(convert(from), convert(to)),
            Self::Waypoint(index, tile) => Report::Waypoint(index, convert(tile)),
            Self::Entered(from, to) => Report::Entered(convert(from), convert(to)),
            Self::Stopped(tile) => Report::Stopped(convert(tile)),
            Self::Spent(tile) => Report::Spent(convert(tile)),
        }
    }
}
