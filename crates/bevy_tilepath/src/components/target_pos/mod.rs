//! Orders.

mod relation;
mod waypoints;

pub(crate) use relation::Relation;
pub(crate) use waypoints::{Progress, Repeat, Stop, Waypoints};

use std::borrow::Borrow;

use bevy::ecs::entity::MapEntities;
use bevy::prelude::*;
use tilepath::NavPos;

use super::{MovingBehaviour, Path, PathStatus, Planner};

/// An *order*: where a character should go. Adding it also adds every other component that the character needs.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// # let player = Entity::PLACEHOLDER;
/// let point = TargetPos::new(Vec2::new(64.0, 32.0));
/// let upstairs = TargetPos::tile(NavPos::new(4, 2).on_floor(1));
/// let chase = TargetPos::entity(player);
/// let way_out = TargetPos::any_of(["North exit", "South exit"].map(TargetPos::destination));
///
/// let talk = TargetPos::beside(player);
/// let shoot = TargetPos::within(player, 2.0..=5.0).in_sight();
/// let flee = TargetPos::within(player, 8.0..);
/// let escort = TargetPos::behind(player, 2);
/// let buy = TargetPos::destination("Counter").queueing();
/// let graze = TargetPos::wander(6.0, 42).with_home(NavPos::new(9, 9)).looping().with_rest(2.0);
/// let patrol = TargetPos::through([NavPos::new(1, 1), NavPos::new(9, 1)]).looping();
/// ```
///
/// | When you | The character |
/// |---|---|
/// | insert or change it, with a different target tile | searches again, and follows its old path in the meantime |
/// | insert or change it, with the same target tile | continues |
/// | insert it after arrival, failure or [`Path::clear`] | treats it as a new order, even for the same tile |
/// | remove it | stops immediately |
///
/// The component stays on the entity after the character arrives.
///
/// If the target does not exist or the order is invalid, the character's state is
/// [`NoTarget`](crate::PathState::NoTarget), and a warning gives the cause.
#[derive(Component, Reflect, Clone, Debug)]
#[type_path = "bevy_tilepath::character::target"]
#[require(MovingBehaviour, Path, PathStatus, Planner)]
#[component(map_entities)]
#[reflect(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TargetPos {
    pub(crate) targets: Vec<Target>,
    /// The floor that the character was on when the order was first reviewed.
    pub(crate) assumed_floor: Option<u16>,
    /// The group order that this order came from, if any.
    pub(crate) group: Option<GroupKey>,
}

/// What the members of one [`GroupOrder`](crate::GroupOrder) have in common, besides their targets.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct GroupKey {
    /// A hash of the group order's settings and its number of members, used to recognise the same order when it is
    /// given again.
    pub(crate) settings: u64,
    /// The speed of the slowest member when the order was given, if the group has a common pace.
    pub(crate) pace: Option<f32>,
}

/// One target. A floor of `None` means the order's `assumed_floor`.
#[derive(Reflect, Clone, Debug, PartialEq)]
#[reflect(no_field_bounds)]
pub(crate) enum Target {
    Point(Vec2, Option<u16>),
    Tile(NavPos),
    Entity(Entity, Option<u16>),
    Destination(String),
    Point3d(Vec3, Option<u16>),
    /// A rectangle of cells. It only occurs inside `Thing`.
    Rect(NavPos, UVec2),
    /// The parts of a thing, and where to stand relative to it.
    Thing(Vec<Target>, Relation),
    /// The maximum weight and the seed.
    Wander(f64, u64),
    Waypoints(Waypoints),
    Slot(Slot),
    /// Like `Wander`, with a home cell.
    WanderRound(f64, u64, NavPos),
    /// The targets of a waypoint at which characters take turns. This is always that waypoint's only target.
    Queue(Vec<Target>),
    /// The cells of a route, starting with its first. If there are other targets too, only its last cell is used.
    Along(Vec<NavPos>),
}

impl Target {
    /// The maximum weight, the seed and the home, if this is a wandering target.
    pub(crate) fn wander(&self) -> Option<(f64, u64, Option<NavPos>)> {
        match *self {
            Self::Wander(max_weight, seed) => Some((max_weight, seed, None)),
            Self::WanderRound(max_weight, seed, home) => Some((max_weight, seed, Some(home))),
            _ => None,
        }
    }

    /// If the target refers to exactly one entity: that entity, the floor given for it, and where to stand. A plain
    /// entity target has no relation.
    pub(crate) fn entity(&self) -> Option<(Entity, Option<u16>, Option<Relation>)> {
        match self {
            &Self::Entity(entity, floor) => Some((entity, floor, None)),
            Self::Thing(parts, relation) => match parts[..] {
                [Self::Entity(entity, floor)] => Some((entity, floor, Some(*relation))),
                _ => None,
            },
            _ => None,
        }
    }
}

/// One character's place in a [`GroupOrder`](crate::GroupOrder).
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Slot {
    pub(crate) tile: NavPos,
    /// The centre of the formation. Members with the same centre share one search.
    pub(crate) centre: NavPos,
    /// The speed of the group's slowest member when the order was given, if the group has a common pace.
    pub(crate) pace: Option<f32>,
    /// The direction that the character faces on arrival.
    pub(crate) facing: Option<Vec2>,
}

/// Calls `visit` with each target, including nested targets.
fn for_each(targets: &mut [Target], visit: &mut impl FnMut(&mut Target)) {
    for target in targets {
        visit(target);
        match target {
            Target::Thing(parts, _) | Target::Queue(parts) => for_each(parts, visit),
            Target::Waypoints(waypoints) => waypoints
                .stops
                .iter_mut()
                .for_each(|stop| for_each(stop, visit)),
            _ => {}
        }
    }
}

impl TargetPos {
    /// Goes to the tile under a point in world space.
    ///
    /// The tile is on the floor that the character is on when it gets the order. The character stops on the centre of
    /// the tile, not on the point.
    pub fn new(point: Vec2) -> Self {
        Self::from_targets(vec![Target::Point(point, None)])
    }

    /// Goes to the tile that is directly above or below a 3D point in world space.
    ///
    /// If the floors are at [different heights](crate::FloorHeights), the tile is on the floor that is nearest to the
    /// point. Otherwise it is on the floor that the character is on when it gets the order.
    pub fn new_3d(point: Vec3) -> Self {
        Self::from_targets(vec![Target::Point3d(point, None)])
    }

    /// Goes to a tile. A character that is larger than one cell puts the bottom left cell of its footprint there.
    pub fn tile(tile: NavPos) -> Self {
        Self::from_targets(vec![Target::Tile(tile)])
    }

    /// Walks exactly these cells, such as the cells of a route that the game has previewed.
    ///
    /// The first cell must be the character's own cell. A step or a link must join each cell to the next.
    ///
    /// If an edit breaks the remaining part, the character stops with [`NoRoute`](crate::PathState::NoRoute). It
    /// continues when another edit repairs that part. An [`Occupant`](crate::Occupant) with this order does not step
    /// aside for other characters, and does not walk round them.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_tilepath::prelude::*;
    /// fn order(range: &NavRange, map: &NavMap, clicked: NavPos) -> Option<TargetPos> {
    ///     let route = range.get()?.route_to(map.grid(), clicked)?;
    ///     Some(TargetPos::along(route.into_tiles()))
    /// }
    /// ```
    #[doc(alias = "follow_path", alias = "preview")]
    pub fn along(tiles: impl IntoIterator<Item: Borrow<NavPos>>) -> Self {
        Self::from_targets(vec![Target::Along(
            tiles.into_iter().map(|tile| *tile.borrow()).collect(),
        )])
    }

    /// Follows an entity: goes to the tile under the entity, wherever the entity moves.
    ///
    /// The tile is on the entity's [`NavFloor`](crate::NavFloor). If the entity has none, the floor is chosen as in
    /// [`new_3d`](Self::new_3d).
    ///
    /// If the entity is a [`NavObstacle`](crate::NavObstacle), the character goes to a place [beside](Self::beside) it,
    /// and the outcome is `Partial`.
    pub fn entity(entity: Entity) -> Self {
        Self::from_targets(vec![Target::Entity(entity, None)])
    }

    /// Goes to a room, an exit or a stop of a link, given by its name in
    /// [`NavGrid::destinations`](crate::NavGrid::destinations).
    pub fn destination(name: impl Into<String>) -> Self {
        Self::from_targets(vec![Target::Destination(name.into())])
    }

    /// Goes to a random tile that the character can reach at a total weight of at most `max_weight`.
    ///
    /// All those tiles are equally likely. The same map, start and seed give the same tile. With
    /// [`looping`](Self::looping), the character picks another tile each time it gets there. A negative weight or NaN
    /// is treated as 0.
    #[doc(alias = "random")]
    pub fn wander(max_weight: f64, seed: u64) -> Self {
        // Not every format can save infinity or NaN.
        let max_weight = if max_weight > 0.0 {
            max_weight.min(f64::MAX)
        } else {
            0.0
        };
        Self::from_targets(vec![Target::Wander(max_weight, seed)])
    }

    /// Keeps a character that [wanders](Self::wander) near a home tile, so that it never drifts away.
    ///
    /// The character picks its tiles among those within `max_weight` of the home. It returns to that area from wherever
    /// it is. This method has no effect on other orders.
    #[must_use]
    #[doc(alias = "leash", alias = "tether")]
    pub fn with_home(mut self, home: NavPos) -> Self {
        for_each(&mut self.targets, &mut |target| {
            if let Some((max_weight, seed, _)) = target.wander() {
                *target = Target::WanderRound(max_weight, seed, home);
            }
        });
        self
    }

    /// Makes the character take turns with the other characters that queue for the same target.
    ///
    /// Characters that find the target taken stand in a line, in the order in which they came. They move up when a
    /// character ahead of them gets another order or is despawned.
    ///
    /// A character in the line is [`Waiting`](crate::PathState::Waiting), and [`Arrived`](crate::Arrived) fires only
    /// when its turn has come. A target of several tiles, such as [`any_of`](Self::any_of) or [`beside`](Self::beside),
    /// takes one character on each tile.
    #[must_use]
    #[doc(alias = "queue", alias = "line")]
    pub fn queueing(mut self) -> Self {
        self.edit_stops(&mut |targets| {
            if !matches!(targets[..], [Target::Queue(_)]) {
                *targets = vec![Target::Queue(std::mem::take(targets))];
            }
        });
        self
    }

    /// Goes to whichever of the targets is cheapest to reach. One search covers all of them.
    ///
    /// [`ComputedPath::target_index`](crate::ComputedPath::target_index) says which target was chosen.
    ///
    /// The order is invalid if the list is empty, or if it combines a [`wander`](Self::wander), a
    /// [`through`](Self::through) or a [`queueing`](Self::queueing) order with other targets.
    pub fn any_of(targets: impl IntoIterator<Item = Self>) -> Self {
        Self::from_targets(
            targets
                .into_iter()
                .flat_map(|target| target.targets)
                .collect(),
        )
    }

    /// Puts the order's points and tiles on this floor. It also applies to target entities that have no
    /// [`NavFloor`](crate::NavFloor).
    #[must_use]
    pub fn on_floor(mut self, floor: u16) -> Self {
        for_each(&mut self.targets, &mut |target| match target {
            Target::Point(_, own) | Target::Point3d(_, own) | Target::Entity(_, own) => {
                *own = Some(floor)
            }
            Target::Tile(tile) | Target::Rect(tile, _) | Target::WanderRound(.., tile) => {
                tile.floor = floor
            }
            Target::Along(tiles) => tiles.iter_mut().for_each(|tile| tile.floor = floor),
            _ => {}
        });
        self
    }

    /// The formation slot that the character is heading for, if its current target is a slot.
    pub(crate) fn slot(&self) -> Option<&Slot> {
        match self.stop().targets {
            [Target::Slot(slot)] => Some(slot),
            _ => None,
        }
    }

    fn from_targets(targets: Vec<Target>) -> Self {
        Self {
            targets,
            assumed_floor: None,
            group: None,
        }
    }
}

impl From<Entity> for TargetPos {
    fn from(entity: Entity) -> Self {
        Self::entity(entity)
    }
}

impl From<NavPos> for TargetPos {
    fn from(tile: NavPos) -> Self {
        Self::tile(tile)
    }
}

impl PartialEq for TargetPos {
    fn eq(&self, other: &Self) -> bool {
        self.targets == other.targets
    }
}

impl MapEntities for TargetPos {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        for_each(&mut self.targets, &mut |target| {
            if let Target::Entity(entity, _) = target {
                *entity = mapper.get_mapped(*entity);
            }
        });
    }
}
