//! Resolves a target to the cells that it currently stands for.

use bevy::ecs::query::QueryData;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use tilepath::{NavGoal, NavPos, SearchOptions};

use crate::components::{
    Avoidance, Body, Chase, MoveRecord, NavFloor, NavObstacle, Occupant, OnMap, Path, Relation,
    Shape, Stop, Target, footprint,
};
use crate::log_once::LogOnce;
use crate::map::{FloorView, NavMap, OFF_MAP, WorldTransforms};

const NO_DESTINATION: &str = "no destination";

#[derive(QueryData)]
struct Followed {
    floor: Option<&'static NavFloor>,
    on_map: Option<&'static OnMap>,
    obstacle: Option<&'static NavObstacle>,
    body: Option<&'static Body>,
    avoidance: Option<&'static Avoidance>,
    record: Option<&'static MoveRecord>,
    is_occupant: Has<Occupant>,
    is_character: Has<Path>,
}

#[derive(SystemParam)]
pub(crate) struct Targets<'w, 's> {
    pub(crate) transforms: WorldTransforms<'w, 's>,
    followed: Query<'w, 's, Followed>,
}

/// The tiles that an order's targets stand for, and what may change them.
#[derive(Clone, Default)]
pub(super) struct Goal {
    /// One cell for each target. A missing target is `OFF_MAP`, so that the other targets keep their indices.
    pub(super) tiles: Vec<NavPos>,
    pub(super) shape: Shape,
    pub(super) any_exists: bool,
    pub(super) has_entity: bool,
    pub(super) has_destination: bool,
}

impl Goal {
    /// Replaces the goal with a single cell that the planner has chosen. The character goes as near to that cell as it
    /// can.
    pub(super) fn replace_by(&mut self, tile: NavPos, is_interim: bool) {
        self.tiles = vec![tile];
        self.shape = Shape {
            nearest: true,
            is_interim,
            ..default()
        };
    }

    pub(super) fn is_met(&self, tile: NavPos, view: &FloorView) -> bool {
        match &self.shape.goals[..] {
            [] => self.tiles.contains(&tile),
            goals => goals
                .iter()
                .any(|goal| view.grid.meets_goal(tile, goal, view.options)),
        }
    }

    /// The shape, or `None` if the cells fully describe the goal.
    pub(super) fn shape(&self) -> Option<&Shape> {
        Some(&self.shape).filter(|shape| !shape.is_plain())
    }
}

/// The character that an order is resolved for.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub(super) map: &'a NavMap,
    /// The map's entity. If it is set, targets on other maps are unreachable.
    pub(super) map_entity: Option<Entity>,
    pub(super) options: &'a SearchOptions,
    /// The character's collision layers if it is an occupant, and otherwise 0.
    pub(super) occupied_layers: u32,
    /// The floor for targets that do not specify a floor.
    pub(super) floor: u16,
    pub(super) chase: Option<&'a Chase>,
    /// Whether to use the predicted position of the entity that the character chases.
    pub(super) looks_ahead: bool,
}

/// The parts of a [`Reader`] that the goal of several targets depends on, unless the reader looks ahead. It is a cache
/// key.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Viewpoint {
    pub(super) map: Option<Entity>,
    pub(super) floor: u16,
    pub(super) size: u32,
    pub(super) occupied_layers: u32,
    pub(super) carries_obstacle: bool,
    pub(super) stops_short: bool,
}

impl Reader<'_> {
    pub(super) fn viewpoint(&self) -> Viewpoint {
        Viewpoint {
            map: self.map_entity,
            floor: self.floor,
            size: footprint(self.options),
            occupied_layers: self.occupied_layers,
            carries_obstacle: self.options.own_obstacle().is_some(),
            stops_short: self.options.stop_within() > 0,
        }
    }
}

impl Targets<'_, '_> {
    /// The tiles that some targets stand for, for a character on this floor.
    pub(crate) fn tiles(
        &self,
        stop: Stop,
        map: &NavMap,
        options: &SearchOptions,
        floor: u16,
    ) -> Vec<NavPos> {
        let mut goal = Goal::default();
        self.resolve(
            stop,
            Reader {
                map,
                map_entity: None,
                options,
                occupied_layers: 0,
                floor,
                chase: None,
                looks_ahead: false,
            },
            &mut goal,
        );
        goal.tiles.retain(|&tile| tile != OFF_MAP);
        goal.tiles
    }

    /// Fills `goal`, reusing its memory.
    pub(super) fn resolve(&self, stop: Stop, reader: Reader, goal: &mut Goal) {
        let mut tiles = std::mem::take(&mut goal.tiles);
        tiles.clear();
        *goal = Goal { tiles, ..default() };
        if let [only] = stop.targets
            && let Some((max_weight, seed, home)) = only.wander()
        {
            // Mix the stop's number into the high bits, because the game's next seed may be this seed plus 1.
            let seed = seed ^ u64::from(stop.number) << 32;
            (goal.shape.wander, goal.any_exists) = (Some((max_weight, seed, home)), true);
            return goal.tiles.push(OFF_MAP);
        }
        if fault(stop.targets).is_some() {
            return;
        }
        if let [Target::Along(tiles)] = stop.targets {
            goal.shape.along.clone_from(tiles);
        }
        let size = UVec2::splat(footprint(reader.options));
        for (index, target) in stop.targets.iter().enumerate() {
            let (tile, shaped) = match target {
                Target::Thing(_, Relation::Behind(_))
                    if let Some((tile, missing)) = reader
                        .chase
                        .filter(|_| stop.targets.len() == 1)
                        .and_then(|chase| chase.tile_behind(reader.looks_ahead)) =>
                {
                    (goal.has_entity, goal.shape.nearest) = (true, true);
                    (
                        Some(tile),
                        (missing > 0).then(|| Relation::Behind(missing).apply(NavGoal::tile(tile))),
                    )
                }
                Target::Thing(parts, relation) => {
                    goal.shape.nearest |= relation.flees();
                    let (corner, thing) = self.thing(parts, reader, goal).unzip();
                    (corner, thing.map(|thing| relation.apply(thing)))
                }
                _ => (
                    self.tile(target, size, reader, goal),
                    self.beside_obstacle(target, index, reader, goal),
                ),
            };
            goal.any_exists |= tile.is_some();
            if shaped.is_some() || !goal.shape.goals.is_empty() {
                let earlier = goal.tiles[goal.shape.goals.len()..].iter();
                let own = shaped.unwrap_or_else(|| NavGoal::tile(tile.unwrap_or(OFF_MAP)));
                let plain = earlier.map(|&tile| NavGoal::tile(tile));
                goal.shape.goals.extend(plain.chain([own]));
            }
            goal.tiles.push(tile.unwrap_or(OFF_MAP));
        }
    }

    /// The goal for a target whose own cell the character cannot enter: an obstacle, or a disc that an occupant
    /// follows.
    fn beside_obstacle(
        &self,
        target: &Target,
        index: usize,
        reader: Reader,
        goal: &mut Goal,
    ) -> Option<NavGoal> {
        let &Target::Entity(entity, _) = target else {
            return None;
        };
        let followed = self.followed.get(entity).ok()?;
        let disc = followed.avoidance.filter(|_| !followed.is_occupant);
        let is_in_the_way = disc.is_some_and(|disc| disc.layers & reader.occupied_layers != 0);
        if followed.obstacle.is_none() && !is_in_the_way {
            return None;
        }
        // Several followers of one character compete for the places beside it.
        let may_be_crowded =
            is_in_the_way || followed.is_character && reader.options.own_obstacle().is_some();
        goal.shape.nearest |= may_be_crowded || reader.options.stop_within() > 0;
        if reader.options.stop_within() > 0 {
            return None;
        }
        goal.shape.obstacles.push(index);
        Some(
            self.thing(std::slice::from_ref(target), reader, goal)?
                .1
                .beside(),
        )
    }

    /// The goal that covers the cells of all the parts that exist, and the corner of the first such part.
    fn thing(
        &self,
        parts: &[Target],
        reader: Reader,
        goal: &mut Goal,
    ) -> Option<(NavPos, NavGoal)> {
        let areas = parts.iter().filter_map(|part| {
            let size = match *part {
                Target::Rect(_, size) => size,
                Target::Entity(entity, _) => self.size_of(entity),
                _ => UVec2::ONE,
            };
            let corner = self.tile(part, size, reader, goal)?;
            Some((corner, NavGoal::rect(corner, size.x, size.y)))
        });
        areas.reduce(|(corner, thing), (_, part)| (corner, thing.and(part)))
    }

    pub(super) fn size_of(&self, entity: Entity) -> UVec2 {
        self.followed.get(entity).map_or(UVec2::ONE, |followed| {
            let side = followed.body.map_or(1, |body| body.size);
            (followed.obstacle).map_or(UVec2::splat(side), |obstacle| obstacle.size(side))
        })
    }

    /// The bottom left cell of a rectangle of this size placed on a plain target, or `None` if the target does not
    /// exist.
    fn tile(
        &self,
        target: &Target,
        size: UVec2,
        reader: Reader,
        goal: &mut Goal,
    ) -> Option<NavPos> {
        let (map, assumed) = (reader.map, reader.floor);
        let under = |point, floor| map.grid_transform(floor).for_footprint(size).tile(point);
        let under_3d = |point, floor: Option<u16>| {
            let floor = floor.unwrap_or_else(|| map.floor_of(point, assumed));
            under(map.plane().project(point).xy(), floor)
        };
        match *target {
            Target::Point(point, floor) => {
                let floor = floor.unwrap_or(assumed);
                Some(under(map.project_game(point, floor), floor))
            }
            Target::Along(ref tiles) => tiles.last().copied(),
            Target::Slot(slot) => {
                (goal.shape.group, goal.shape.nearest) = (Some(slot.centre), true);
                Some(slot.tile)
            }
            Target::Point3d(point, floor) => Some(under_3d(point, floor)),
            Target::Tile(tile) | Target::Rect(tile, _) => Some(tile),
            Target::Entity(entity, floor) => {
                goal.has_entity = true;
                let (point, floor) = self.place_of(entity, floor, reader)?;
                let chase = reader
                    .chase
                    .filter(|chase| reader.looks_ahead && chase.target == entity);
                Some(under(
                    chase.and_then(|chase| chase.ahead).unwrap_or(point),
                    floor,
                ))
            }
            Target::Destination(ref name) => {
                goal.has_destination = true;
                map.grid().find_destination(name).map(|found| found.pos())
            }
            _ => None,
        }
    }

    /// An entity's position on the map's plane, and its floor. The position is NaN if the entity is on another map.
    pub(super) fn place_of(
        &self,
        entity: Entity,
        floor: Option<u16>,
        reader: Reader,
    ) -> Option<(Vec2, u16)> {
        let (map, point, followed) = (
            reader.map,
            self.transforms.translation(entity)?,
            self.followed.get(entity).ok()?,
        );
        if followed
            .on_map
            .zip(reader.map_entity)
            .is_some_and(|(own, map)| own.0 != map)
        {
            return Some((Vec2::NAN, 0));
        }
        // Ignore nudges. Otherwise a character could push its target about and follow it endlessly.
        if let Some(home) = followed.record.and_then(|record| record.home) {
            let transform = map
                .grid_transform(home.floor)
                .for_footprint(self.size_of(entity));
            return Some((transform.centre(home), home.floor));
        }
        let floor = followed.floor.map(|own| own.0).or(floor);
        Some((
            map.plane().project(point).xy(),
            floor.unwrap_or_else(|| map.floor_of(point, reader.floor)),
        ))
    }
}

/// The reason why these targets are invalid, if they are.
fn fault(targets: &[Target]) -> Option<&'static str> {
    targets.iter().find_map(|target| match target {
        Target::Wander(..) | Target::WanderRound(..) | Target::Waypoints(_) => Some(
            "`wander` cannot be inside `any_of`, `beside` or `within`, and `through` cannot be \
             inside `any_of`: make `through` the outermost order, with the others inside it",
        ),
        Target::Queue(_) => Some("`queueing` cannot be inside `any_of`: call it on the `any_of`"),
        Target::Thing(_, relation) if relation.is_empty() => {
            Some("the range of `TargetPos::within` is empty or NaN: use one like `2.0..=5.0`")
        }
        Target::Thing(parts, _) => fault(parts),
        Target::Along(tiles) if tiles.is_empty() => {
            Some("its `TargetPos::along` has no tiles: check that the route was found")
        }
        Target::Rect(_, size) if size.min_element() == 0 => {
            Some("its `TargetPos::rect` has no cells: use a size above 0")
        }
        _ => None,
    })
}

/// Logs why these targets resolve to no cell, and how to fix that.
pub(super) fn explain(entity: Entity, targets: &[Target], map: &NavMap, log: &mut LogOnce) {
    let unknown = targets.iter().find_map(|one| match one {
        Target::Destination(name) if map.grid().find_destination(name).is_none() => Some(name),
        _ => None,
    });
    let (kind, cause) = match (fault(targets), unknown, targets.first()) {
        (Some(fault), ..) => (fault, fault.into()),
        // Building this error is expensive, because it ranks every name on the map by similarity.
        (_, Some(name), _) if log.is_new(NO_DESTINATION) => {
            let error = map.grid().destination(name).err();
            (
                NO_DESTINATION,
                error.map(|error| error.to_string()).unwrap_or_default(),
            )
        }
        (_, Some(_), _) => return,
        (.., Some(Target::Thing(parts, _))) => return explain(entity, parts, map, log),
        (.., Some(Target::Entity(gone, _))) => (
            "no entity",
            format!(
                "its target {gone} is gone, disabled or has no `Transform`: insert another `TargetPos`"
            ),
        ),
        _ => (
            "no targets",
            "its list of targets is empty: give its `TargetPos` at least one target".into(),
        ),
    };
    log.warn(
        kind,
        format_args!("{entity} has no target, because {cause}"),
    );
}
