//! What the plugin tells the game. Each event reaches both observers and `MessageReader`s.

use std::time::Duration;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use tilepath::{LinkTravel, NavPos, RouteOutcome};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<EventBuffer>()
        .add_message::<ComputedPath>()
        .add_message::<Arrived>()
        .add_message::<PathBlocked>()
        .add_message::<LinkStarted>()
        .add_message::<LinkTaken>()
        .add_message::<FloorChanged>()
        .add_message::<WaypointReached>()
        .add_message::<TileEntered>()
        .add_message::<StoppedBefore>()
        .add_message::<AllowanceSpent>();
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

/// Others leave an [`Occupant`](crate::Occupant) or a [disc](crate::Avoidance) no way through, and its state has become
/// [`Blocked`](crate::PathState::Blocked). It fires again if another becomes the blocker.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// App::new().add_observer(|blocked: On<PathBlocked>| println!("{} is in the way", blocked.blocker));
/// ```
#[derive(EntityEvent, Message, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath::events"]
#[non_exhaustive]
pub struct PathBlocked {
    /// The character.
    pub entity: Entity,
    /// A character that is in its way.
    pub blocker: Entity,
}

/// A character has set out over a link that is walked, or that the game animates. An instant link fires none.
///
/// [`LinkCrossing`](crate::LinkCrossing) has an example.
#[derive(EntityEvent, Message, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath::events"]
#[non_exhaustive]
pub struct LinkStarted {
    /// The character.
    pub entity: Entity,
    /// The link's near end.
    pub from: NavPos,
    /// The link's far end.
    pub to: NavPos,
    /// The link, by its index in [`NavGrid::links`](crate::NavGrid::links).
    pub link: Option<usize>,
    /// With `ByGame`, the character waits for [`LinkCrossing::finish`](crate::LinkCrossing::finish).
    pub travel: LinkTravel,
}

/// Stairs, an elevator or a portal has put a character at its far end, on the same floor or another.
///
/// An instant link is the only time that the plugin makes a character jump.
#[derive(EntityEvent, Message, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath::events"]
#[non_exhaustive]
pub struct LinkTaken {
    /// The character.
    pub entity: Entity,
    /// The link's near end.
    pub from: NavPos,
    /// The link's far end. The character now stands there, or beside it if it is a disc that found no room.
    pub to: NavPos,
    /// The link, by its index in [`NavGrid::links`](crate::NavGrid::links). `None` if an edit has just taken it away.
    pub link: Option<usize>,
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

/// A character has come to one of the targets of [`TargetPos::through`](crate::TargetPos::through).
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// App::new().add_observer(|reached: On<WaypointReached>| println!("at post {}", reached.index));
/// ```
#[derive(EntityEvent, Message, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath::events"]
#[non_exhaustive]
pub struct WaypointReached {
    /// The character.
    pub entity: Entity,
    /// Which of them, by its place in their list.
    pub index: usize,
    /// Where its route to that one ended.
    pub tile: NavPos,
}

/// A character with [`TileEvents`](crate::TileEvents) has entered another tile.
///
/// [`TileEvents`](crate::TileEvents) has an example.
#[derive(EntityEvent, Message, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath::events"]
#[non_exhaustive]
pub struct TileEntered {
    /// The character.
    pub entity: Entity,
    /// The tile that it has left.
    pub from: NavPos,
    /// The tile that it is in, or the bottom left of a larger footprint.
    pub tile: NavPos,
}

/// A character has stopped before a tile, as its [`StopBefore`](crate::StopBefore) says.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// fn open_door(stopped: On<StoppedBefore>, mut stops: Query<&mut StopBefore>) -> Result {
///     stops.get_mut(stopped.entity)?.let_on();
///     Ok(())
/// }
/// ```
#[derive(EntityEvent, Message, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath::events"]
#[non_exhaustive]
pub struct StoppedBefore {
    /// The character.
    pub entity: Entity,
    /// The door or the cell of that kind. For a door in a thin wall, it is the cell beyond.
    pub tile: NavPos,
}

/// A character has stopped short of its target, as its [`MoveAllowance`](crate::MoveAllowance) cannot pay for the next step.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// App::new().add_observer(|spent: On<AllowanceSpent>| println!("the turn ends at {}", spent.tile));
/// ```
#[derive(EntityEvent, Message, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath::events"]
#[non_exhaustive]
pub struct AllowanceSpent {
    /// The character.
    pub entity: Entity,
    /// Where it stands.
    pub tile: NavPos,
}

/// The events of the present part of the tick. They wait here until statuses are up to date.
#[derive(Resource, Default)]
pub(crate) struct EventBuffer(Vec<AnyEvent>);

pub(crate) enum AnyEvent {
    ComputedPath(ComputedPath),
    Arrived(Arrived),
    Blocked(PathBlocked),
    LinkStarted(LinkStarted),
    LinkTaken(LinkTaken),
    WaypointReached(WaypointReached),
    TileEntered(TileEntered),
    StoppedBefore(StoppedBefore),
    AllowanceSpent(AllowanceSpent),
}

impl EventBuffer {
    pub(crate) fn push(&mut self, event: AnyEvent) {
        self.0.push(event);
    }

    pub(crate) fn extend(&mut self, events: impl IntoIterator<Item = AnyEvent>) {
        self.0.extend(events);
    }
}

#[derive(SystemParam)]
pub(crate) struct Writers<'w> {
    paths: MessageWriter<'w, ComputedPath>,
    arrivals: MessageWriter<'w, Arrived>,
    blocks: MessageWriter<'w, PathBlocked>,
    link_starts: MessageWriter<'w, LinkStarted>,
    links: MessageWriter<'w, LinkTaken>,
    floor_changes: MessageWriter<'w, FloorChanged>,
    waypoints: MessageWriter<'w, WaypointReached>,
    tiles: MessageWriter<'w, TileEntered>,
    stops: MessageWriter<'w, StoppedBefore>,
    allowances: MessageWriter<'w, AllowanceSpent>,
}

/// One queue of commands serves all, so that observers hear events of different types in order.
pub(crate) fn send_events(
    mut buffer: ResMut<EventBuffer>,
    mut writers: Writers,
    mut commands: Commands,
) {
    let commands = &mut commands;
    for event in buffer.0.drain(..) {
        match event {
            AnyEvent::ComputedPath(event) => send(commands, &mut writers.paths, event),
            AnyEvent::Arrived(event) => send(commands, &mut writers.arrivals, event),
            AnyEvent::Blocked(event) => send(commands, &mut writers.blocks, event),
            AnyEvent::WaypointReached(event) => send(commands, &mut writers.waypoints, event),
            AnyEvent::TileEntered(event) => send(commands, &mut writers.tiles, event),
            AnyEvent::StoppedBefore(event) => send(commands, &mut writers.stops, event),
            AnyEvent::AllowanceSpent(event) => send(commands, &mut writers.allowances, event),
            AnyEvent::LinkStarted(event) => send(commands, &mut writers.link_starts, event),
            AnyEvent::LinkTaken(
                event @ LinkTaken {
                    entity, from, to, ..
                },
            ) => {
                send(commands, &mut writers.links, event);
                if from.floor != to.floor {
                    send(
                        commands,
                        &mut writers.floor_changes,
                        FloorChanged { entity, from, to },
                    );
                }
            }
        }
    }
}

/// Sends an event to both readers and observers.
fn send<E>(commands: &mut Commands, writer: &mut MessageWriter<E>, event: E)
where
    E: Message + Copy + for<'a> Event<Trigger<'a>: Default>,
{
    writer.write(event);
    commands.trigger(event);
}
