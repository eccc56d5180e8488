//! One order for a selection of characters.
//!
//! `formation` computes the places, `slots` puts those places on cells, and `matching` assigns a slot to each
//! character. After that, each character has its own `TargetPos`, and `search/groups` lets the characters share one
//! search.

mod formation;
mod matching;
mod order;
mod slots;

pub use formation::Formation;

use bevy::prelude::*;

use crate::components::TargetPos;

/// A [`Command`] that sends a selection of characters to one target. Each member gets its own *slot*, which is a tile
/// near the target.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// # #[derive(Component)] struct Selected;
/// fn form_up(selected: Query<Entity, With<Selected>>, mut commands: Commands) {
///     let order = GroupOrder::new(&selected, TargetPos::destination("Gate"))
///         .with_formation(Formation::Line)
///         .with_facing(Vec2::Y)
///         .with_common_pace(true);
///     commands.queue(order);
/// }
/// ```
///
/// Each member gets a [`TargetPos`], and fires its own events. Giving a member another order takes it out of the group.
/// The members share one search, so each route is close to the cheapest but may not be the cheapest.
#[derive(Clone, Debug, PartialEq)]
#[doc(alias = "formation", alias = "squad", alias = "selection")]
pub struct GroupOrder {
    members: Vec<Entity>,
    target: TargetPos,
    formation: Formation,
    facing: Option<Vec2>,
    spacing: u32,
    has_common_pace: bool,
    is_queued: bool,
}

impl GroupOrder {
    /// Creates an order that keeps the members' current arrangement, centred on the tile that the target is on when the
    /// command is applied.
    ///
    /// - If that tile cannot be reached, the formation is centred on the nearest reachable tile on the way to it.
    /// - If there is no such tile, for example before the map has loaded, each member gets the target itself as its
    ///   order.
    /// - Each member also gets the target itself if the target is more than a single tile, such as
    ///   [`within`](TargetPos::within).
    /// - An order with [waypoints](TargetPos::through) has a formation at each waypoint.
    /// - Members that have been despawned or disabled are skipped.
    pub fn new(members: impl IntoIterator<Item = Entity>, target: impl Into<TargetPos>) -> Self {
        Self {
            members: members.into_iter().collect(),
            target: target.into(),
            formation: Formation::Keep,
            facing: None,
            spacing: 1,
            has_common_pace: false,
            is_queued: false,
        }
    }

    /// Sets how the members are arranged at the target. The default is [`Formation::Keep`].
    #[must_use]
    pub fn with_formation(self, formation: Formation) -> Self {
        Self { formation, ..self }
    }

    /// Sets the direction that a line or a box faces, in the same axes as
    /// [`MovingBehaviour::velocity`](crate::MovingBehaviour::velocity).
    ///
    /// By default, the formation faces the side of a tile that is closest to the direction from the group to the
    /// target. Each member's [`NavFacing`](crate::NavFacing) turns to the formation's direction on arrival.
    #[must_use]
    pub fn with_facing(self, facing: impl Into<Option<Vec2>>) -> Self {
        let facing = facing.into().and_then(Vec2::try_normalize);
        Self { facing, ..self }
    }

    /// Sets the distance from one slot to the next, in tiles. The default is 1, and values above 16 are treated as 16.
    ///
    /// The spacing is never less than the width of most of the members.
    #[must_use]
    pub fn with_spacing(self, spacing: u32) -> Self {
        Self { spacing, ..self }
    }

    /// Sets whether all members walk at the `max_speed` of the slowest member that still has the order. The default is
    /// `false`.
    #[must_use]
    pub fn with_common_pace(self, has_common_pace: bool) -> Self {
        Self {
            has_common_pace,
            ..self
        }
    }

    /// Sets whether the target is added to the members' current orders as a waypoint, as a shift-click does. The
    /// default is `false`, which replaces their orders.
    #[must_use]
    pub fn with_queued(self, is_queued: bool) -> Self {
        Self { is_queued, ..self }
    }
}

impl Command for GroupOrder {
    type Out = ();

    fn apply(self, world: &mut World) {
        let is_queued = self.is_queued;
        let orders = (world.run_system_cached_with(order::plan_orders, self))
            .expect("it has only queries as parameters");
        for (entity, target) in orders {
            let mut entity = world.entity_mut(entity);
            match entity.get_mut::<TargetPos>().filter(|_| is_queued) {
                Some(mut own) => own.push(target),
                None => _ = entity.insert(target),
            }
        }
    }
}
