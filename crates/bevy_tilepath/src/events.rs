//! What the plugin tells the game. Each event reaches both observers and `MessageReader`s.

use std::time::Duration;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use tilepath::{NavPos, RouteOutcome};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<EventBuffer>()
        .add_message::<ComputedPath>()
        .add_message::<Arrived>()
        .add_message::<PathBlocked>()
        .add_message::<LinkTaken>()
        .add_message::<FloorChanged>();
}

/// A character's search has finished, and its [`Path`](crate::Path) has been replaced.
///
/// A search that a newer order replaced fires none. Nor does a second try, after an edit, that ends as the first did.
#[derive(EntityEvent, Message, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath::events"]
#[non_exhaustive]
pub struct ComputedPath {
    /// The character.
    pub entity: Entity,
    /// How the search ended.
    pub outcome: RouteOutcome,
    /// The route's tiles, both ends included. With no route, 0.
    pub length: usize,
    /// The sum of the costs of the route's steps.
    pub total_weight: f64,
    /// How often the route changes floor.
    pub floor_changes: u32,
    /// Which of the targets of [`TargetPos::any_of`](crate::TargetPos::any_of) the route leads to.
    pub target_index: Option<usize>,
    /// The steps that the search took. A route read from a shared flow field took none.
    pub steps: u32,
    /// The ticks from the request to the answer, both included.
    pub ticks: u32,
    /// The time spent searching, without the waits between slices. It differs from run to run.
    pub compute_time: Duration,
}

/// A character has come to rest at the end of its route.
#[derive(EntityEvent, Message, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath::events"]
#[non_exhaustive]
pub struct Arrived {
    /// The character.
    pub entity: Entity,
    /// `Found` at the target, or `Partial` as near to it as can be.
    pub outcome: RouteOutcome,
    /// Where it stands.
    pub tile: NavPos,
}

/// Other occupants leave an [`Occupant`](crate::Occupant) no way through, and its state has become
/// [`Blocked`](crate::PathState::Blocked). It fires again if another becomes the blocker.
#[derive(EntityEvent, Message, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath::events"]
#[non_exhaustive]
pub struct PathBlocked {
    /// The character.
    pub entity: Entity,
    /// An occupant that is in its way.
    pub blocker: Entity,
}

/// Stairs, an elevator or a portal has put a character at its far end, on the same floor or another.
///
/// It is the only time that the plugin makes a character jump.
#[derive(EntityEvent, Message, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath::events"]
#[non_exhaustive]
pub struct LinkTaken {
    /// The character.
    pub entity: Entity,
    /// Where it stood.
    pub from: NavPos,
    /// Where it now stands.
    pub to: NavPos,
}

/// A link has put a character on another floor. It follows that link's [`LinkTaken`].
#[derive(EntityEvent, Message, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath::events"]
#[non_exhaustive]
pub struct FloorChanged {
    /// The character.
    pub entity: Entity,
    /// Where it stood.
    pub from: NavPos,
    /// Where it now stands.
    pub to: NavPos,
}

/// The events of the present part of the tick. They wait here until statuses are up to date.
#[derive(Resource, Default)]
pub(crate) struct EventBuffer(Vec<AnyEvent>);

pub(crate) enum AnyEvent {
    ComputedPath(ComputedPath),
    Arrived(Arrived),
    Blocked(PathBlocked),
    LinkTaken(LinkTaken),
}

impl EventBuffer {
    pub(crate) fn push(&mut self, event: AnyEvent) {
        self.0.push(event);
    }
}

/// Sends an event to both readers and observers.
#[derive(SystemParam)]
pub(crate) struct EventSender<'w, 's, E: Message> {
    commands: Commands<'w, 's>,
    writer: MessageWriter<'w, E>,
}

impl<E: Message + Copy + for<'a> Event<Trigger<'a>: Default>> EventSender<'_, '_, E> {
    fn send(&mut self, event: E) {
        self.writer.write(event);
        self.commands.trigger(event);
    }
}

pub(crate) fn send_events(
    mut buffer: ResMut<EventBuffer>,
    mut paths: EventSender<ComputedPath>,
    mut arrivals: EventSender<Arrived>,
    mut blocks: EventSender<PathBlocked>,
    mut links: EventSender<LinkTaken>,
    mut floor_changes: EventSender<FloorChanged>,
) {
    for event in buffer.0.drain(..) {
        match event {
            AnyEvent::ComputedPath(event) => paths.send(event),
            AnyEvent::Arrived(event) => arrivals.send(event),
            AnyEvent::Blocked(event) => blocks.send(event),
            AnyEvent::LinkTaken(event @ LinkTaken { entity, from, to }) => {
                links.send(event);
                if from.floor != to.floor {
                    floor_changes.send(FloorChanged { entity, from, to });
                }
            }
        }
    }
}
