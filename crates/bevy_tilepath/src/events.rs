//! The events that the plugin sends to the game. Each event goes to both observers and `MessageReader`s.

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

/// Fires when a character's search has finished and its [`Path`](crate::Path) has been replaced. It also fires if the
/// search found no route.
///
/// It does not fire for a search that a newer order has replaced. Nor does it fire for a retry after an edit, if the
/// retry ends with the same result as before.
#[derive(EntityEvent, Message, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath::events"]
#[non_exhaustive]
pub struct ComputedPath {
    /// The character.
    pub entity: Entity,
    /// How the search ended.
    pub outcome: RouteOutcome,
    /// The number of cells in the route, including both ends. It is 0 if there is no route.
    pub length: usize,
    /// The sum of the costs of the route's steps.
    pub total_weight: f64,
    /// The number of times that the route changes floor.
    pub floor_changes: u32,
    /// The index of the target that the route leads to, among the targets of
    /// [`TargetPos::any_of`](crate::TargetPos::any_of).
    pub target_index: Option<usize>,
    /// The number of search steps that the search took. It is 0 for a route that was read from a shared flow field.
    pub steps: u32,
    /// The number of ticks from the request to the result. It is 1 if both were in the same tick.
    pub ticks: u32,
    /// The time spent searching, without the time spent waiting between ticks. It differs from run to run.
    pub compute_time: Duration,
}

/// Fires when a character has come to rest at the end of its route.
///
/// The end of the route is not always the target, so check [`outcome`](Self::outcome). The event can fire more than
/// once for one order. For example, it fires each time a follower catches up with a target that has stopped.
///
/// For an order with waypoints, it fires only at the last waypoint. For a [`NavHeading`](crate::NavHeading), it fires
/// each time the character comes to rest.
#[derive(EntityEvent, Message, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath::events"]
#[non_exhaustive]
pub struct Arrived {
    /// The character.
    pub entity: Entity,
    /// `Found` if the character has met its order, or `Partial` if it has only come as near as it can.
    ///
    /// The outcome is `Partial` if, for example, other characters have taken the target, or the target cannot be
    /// reached and the character's options ask for the nearest tile.
    pub outcome: RouteOutcome,
    /// The cell that the character stands on.
    pub tile: NavPos,
}

/// Fires when other characters leave an [`Occupant`](crate::Occupant) or a [disc](crate::Avoidance) no way through.
///
/// The character's state has become [`Blocked`](crate::PathState::Blocked). The event fires again if a different
/// character becomes the blocker.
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
    /// The character that is blocked.
    pub entity: Entity,
    /// One of the characters that are in the way.
    pub blocker: Entity,
}

/// Fires when a character starts to cross a link that is walked, or that the game animates. It does not fire for an
/// instant link.
///
/// [`LinkCrossing`](crate::LinkCrossing) has an example.
#[derive(EntityEvent, Message, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath::events"]
#[non_exhaustive]
pub struct LinkStarted {
    /// The character.
    pub entity: Entity,
    /// The end of the link that the character starts from.
    pub from: NavPos,
    /// The end of the link that the character is going to.
    pub to: NavPos,
    /// The index of the link in [`NavGrid::links`](crate::NavGrid::links).
    pub link: Option<usize>,
    /// How the link is crossed. With `ByGame`, the character waits until the game calls
    /// [`LinkCrossing::finish`](crate::LinkCrossing::finish).
    pub travel: LinkTravel,
}

/// Fires when a link (stairs, an elevator or a portal) has put a character at its far end, on the same floor or on
/// another.
///
/// The plugin never makes a character's position jump, except at an instant link.
#[derive(EntityEvent, Message, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath::events"]
#[non_exhaustive]
pub struct LinkTaken {
    /// The character.
    pub entity: Entity,
    /// The end of the link that the character started from.
    pub from: NavPos,
    /// The far end of the link. The character stands there, or next to it if the character is a disc that found no
    /// room.
    pub to: NavPos,
    /// The index of the link in [`NavGrid::links`](crate::NavGrid::links). It is `None` if an edit has just removed the
    /// link.
    pub link: Option<usize>,
}

/// Fires when a link has put a character on another floor, directly after the [`LinkTaken`] for that link.
#[derive(EntityEvent, Message, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath::events"]
#[non_exhaustive]
pub struct FloorChanged {
    /// The character.
    pub entity: Entity,
    /// The cell that the character started from.
    pub from: NavPos,
    /// The far end of the link, on the new floor.
    pub to: NavPos,
}

/// Fires when a character has reached one of the waypoints of [`TargetPos::through`](crate::TargetPos::through).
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
    /// The index of the waypoint in the order's list.
    pub index: usize,
    /// The cell in which the route to that waypoint ended.
    pub tile: NavPos,
}

/// Fires when a character that has [`TileEvents`](crate::TileEvents) has entered another cell.
///
/// [`TileEvents`](crate::TileEvents) has an example.
#[derive(EntityEvent, Message, Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath::events"]
#[non_exhaustive]
pub struct TileEntered {
    /// The character.
    pub entity: Entity,
    /// The cell that the character has left.
    pub from: NavPos,
    /// The cell that the character has entered. For a footprint of several cells, this is the bottom left cell.
    pub tile: NavPos,
}

/// Fires when a character's [`StopBefore`](crate::StopBefore) has stopped it in front of a door or a tile.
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
    /// The cell that has the door, or the tile of a listed kind. For a door in a thin wall, this is the cell behind the
    /// door.
    pub tile: NavPos,
}

/// Fires when a character has stopped short of its target because its [`MoveAllowance`](crate::MoveAllowance) cannot
/// pay for the next step.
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
    /// The cell that the character stands on.
    pub tile: NavPos,
}

/// The events of the current part of the tick. They wait here until statuses are up to date.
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

/// All events go through one command queue, so that observers receive events of different types in order.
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
