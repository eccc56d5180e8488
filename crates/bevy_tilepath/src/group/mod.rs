//! One order for a selection of characters.
//!
//! `formation` draws the places, `slots` puts them on tiles, and `matching` gives each character one. From there on
//! each has a `TargetPos` of its own, and `search/groups` lets them share their searching.

mod formation;
mod matching;
mod order;
mod slots;

pub use formation::Formation;

use bevy::prelude::*;

use crate::components::TargetPos;

/// Sends a selection of characters to one target, each to a slot of its own round it. It is a [`Command`].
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
/// Each gets a [`TargetPos`], and fires its own events. Another order for one of them takes it out of the group.
/// They share one search, so each route is close to the cheapest, and need not be that.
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
    /// They keep their arrangement, with its middle on the tile that the target stands for now.
    ///
    /// If that cannot be reached, the middle is the nearest on the way that can. If there is no such tile, as before the
    /// map has loaded, each gets the target itself. So it does for a target that is more than a tile, such as
    /// [`within`](TargetPos::within). An order with [waypoints](TargetPos::through) has a formation at each.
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

    /// How they stand when they are there.
    #[must_use]
    pub fn with_formation(self, formation: Formation) -> Self {
        Self { formation, ..self }
    }

    /// The direction that a line or a box faces, as [`MovingBehaviour::velocity`](crate::MovingBehaviour::velocity)
    /// gives one. By default it is the side of a tile that looks most nearly from the group to the target.
    /// Each [`NavFacing`](crate::NavFacing) turns to it on arrival.
    #[must_use]
    pub fn with_facing(self, facing: impl Into<Option<Vec2>>) -> Self {
        let facing = facing.into().and_then(Vec2::try_normalize);
        Self { facing, ..self }
    }

    /// The tiles from one slot to the next, up to 16. It is never less than most of the members need.
    #[must_use]
    pub fn with_spacing(self, spacing: u32) -> Self {
        Self { spacing, ..self }
    }

    /// Whether all keep to the `max_speed` of the slowest that still has the order.
    #[must_use]
    pub fn with_common_pace(self, has_common_pace: bool) -> Self {
        Self {
            has_common_pace,
            ..self
        }
    }

    /// Whether it comes after their present orders, as a waypoint. That is what a shift-click does.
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
