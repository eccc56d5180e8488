//! Keeps up with a moving target. Before each review, this module records the target's position in the character's
//! [`Chase`].
//!
//! | Module | Job |
//! |---|---|
//! | `pace` | predicts the target's position, and sets the speed that keeps the distance |
//! | `trail` | remembers the target's steps, and extends paths along them |
//! | `aside` | steps out of the way of a leader that the game steers |
//! | `goal` | turns all of this into a goal, as part of a review |

mod aside;
mod goal;
mod pace;
mod trail;

use bevy::ecs::query::QueryData;
use bevy::prelude::*;
use tilepath::{NavPos, Precedence};

use super::dirty::DirtyList;
use super::targets::{Reader, Targets};
use crate::components::{
    Avoidance, Chase, Exemptions, Intent, MoveRecord, MovingBehaviour, NavFloor, NavHeading,
    NavObstacle, Occupant, OnMap, OrderState, Path, Pathfinder, PathfindingPaused, Planner,
    Relation, Target, TargetPos, Zone, footprint,
};
use crate::map::{FloorView, MapLookup, MapRef, NavMap};
use crate::schedule::tick_seconds;
use crate::search::BudgetUsage;

/// The data that is read for a follower, and for its target if that is a character.
#[derive(QueryData)]
pub(super) struct Mover {
    moving: &'static MovingBehaviour,
    intent: &'static Intent,
    record: &'static MoveRecord,
    pathfinder: &'static Pathfinder,
    exemptions: &'static Exemptions,
    path: Option<&'static Path>,
    target: Option<&'static TargetPos>,
    heading: Option<&'static NavHeading>,
    occupant: Option<&'static Occupant>,
    avoidance: Option<&'static Avoidance>,
    floor: &'static NavFloor,
    on_map: Option<&'static OnMap>,
    paused: Has<PathfindingPaused>,
}

impl MoverItem<'_, '_> {
    fn size(&self) -> u32 {
        footprint(&self.pathfinder.options)
    }

    fn is_disc(&self) -> bool {
        self.avoidance.is_some() && self.occupant.is_none()
    }

    /// `None` for a character that is neither an occupant nor a disc.
    fn precedence(&self) -> Option<Precedence> {
        self.occupant
            .map(Occupant::precedence)
            .or(self.avoidance.map(Avoidance::precedence))
    }

    /// The radius that discs use for this character. It is `None` for a character that is neither an occupant nor a
    /// disc.
    fn radius(&self, view: &FloorView) -> Option<f32> {
        let of_occupant = || {
            self.occupant
                .map(|_| Occupant::radius(self.size()) * view.transform.shortest_step())
        };
        self.avoidance
            .and_then(Avoidance::valid_radius)
            .or_else(of_occupant)
    }
}

/// A character and its target, as they are in this tick.
struct Pair<'a> {
    own: &'a MoverItem<'a, 'a>,
    path: &'a Path,
    position: Vec2,
    view: FloorView<'a>,
    /// The target, if it is a character.
    other: Option<&'a MoverItem<'a, 'a>>,
    other_size: UVec2,
    seconds: f32,
}

pub(super) fn watch_targets(
    mut planners: Query<&mut Planner>,
    (movers, obstacles): (Query<Mover>, Query<(), With<NavObstacle>>),
    maps: Query<(Entity, &NavMap)>,
    (targets, dirty, time): (Targets, Res<DirtyList>, Res<Time>),
    mut usage: ResMut<BudgetUsage>,
) {
    let (maps, seconds) = (MapLookup::new(maps), tick_seconds(&time));
    for &entity in dirty.iter() {
        let (Ok(mut planner), Ok(own)) = (planners.get_mut(entity), movers.get(entity)) else {
            continue;
        };
        let (old, is_interim) = (planner.chase.take(), planner.is_interim());
        let found = maps.find(own.on_map).filter(|_| !own.paused);
        let Some((found, path)) = found.zip(own.path) else {
            continue;
        };
        let Some((seen, position)) =
            find_target(&own, found, &targets).zip(targets.transforms.position(entity, found.map))
        else {
            continue;
        };
        let other = movers.get(seen.target).ok();
        let pair = Pair {
            own: &own,
            path,
            position,
            view: found
                .map
                .floor_view(own.floor.0, own.exemptions.options(own.pathfinder)),
            other: other.as_ref(),
            other_size: targets.size_of(seen.target),
            seconds,
        };
        let is_same = |old: &Chase| (old.target, old.relation) == (seen.target, seen.relation);
        let mut chase = match old.filter(|old| is_same(old)) {
            Some(mut chase) => {
                pair.note_move(&mut chase, &seen);
                chase
            }
            None => Box::new(seen),
        };
        pair.note_trail(&mut chase, found.map);
        (chase.arrival).take_if(|&mut (tile, _)| planner.target_inserted || !pair.waits_on(tile));
        // Do not predict an obstacle's position. It blocks the cells that it is about to leave, and a follower would be
        // sent to those cells.
        if !obstacles.contains(chase.target) {
            usage.charge_motion(pair.make_way(&mut chase));
            chase.zone = pair.zone(&chase);
            pair.keep_pace(&mut chase, is_interim);
        }
        planner.chase = Some(chase);
    }
}

/// The entity that a character's order refers to. If there are several targets, only the target nearest to the end of
/// the path counts.
fn find_target(own: &MoverItem, found: &MapRef, targets: &Targets) -> Option<Chase> {
    let order = own.target?;
    let stop = Some(order.stop()).filter(|stop| !stop.is_queue)?;
    let index = match stop.targets {
        [_] => 0,
        _ => {
            let (end, goal) = (own.path?.end()?, &own.path?.goal);
            let apart = |index: usize| {
                let tile = goal[index];
                let [x, y] = [tile.x.abs_diff(end.x), tile.y.abs_diff(end.y)].map(u128::from);
                (tile.floor != end.floor, x * x + y * y)
            };
            (0..goal.len()).min_by_key(|&index| apart(index))?
        }
    };
    let (entity, floor, relation) = stop.targets.get(index).and_then(Target::entity)?;
    let reader = Reader {
        map: found.map,
        map_entity: Some(found.entity),
        options: &own.pathfinder.options,
        occupied_layers: 0,
        floor: order.assumed_floor.unwrap_or(own.floor.0),
        chase: None,
        looks_ahead: false,
    };
    let (point, floor) = targets
        .place_of(entity, floor, reader)
        .filter(|(point, _)| point.is_finite())?;
    Some(Chase::new(entity, relation, point, floor))
}

impl Pair<'_> {
    /// Whether the character stands still on this cell, and the game has not taken control of it.
    fn waits_on(&self, tile: NavPos) -> bool {
        self.own.moving.velocity == Vec2::ZERO
            && self.view.transform.tile(self.position) == tile
            && !self.own.intent.drive.is_from_game()
            && self.path.state() != OrderState::Cleared
    }

    /// Whether the two keep clear of each other.
    fn collides(&self) -> bool {
        let both = self
            .own
            .precedence()
            .zip(self.other.and_then(MoverItem::precedence));
        both.is_some_and(|(own, other)| own.layers & other.layers != 0)
    }

    /// The distance between their centres when they touch, if both have bodies.
    fn touching(&self) -> Option<f32> {
        Some(self.own.radius(&self.view)? + self.other?.radius(&self.view)?)
    }

    /// The ring in which a disc meets its order by exact distance. It is `None` if the order is measured in cells: when
    /// the disc flees, or goes beside a thing that has no body.
    fn zone(&self, chase: &Chase) -> Option<Zone> {
        let radius = self
            .own
            .radius(&self.view)
            .filter(|_| self.own.is_disc() && chase.aside.is_none())?;
        let (touching, range, needs_sight) = match chase.relation? {
            Relation::Beside => (self.touching()?, None, true),
            Relation::Within {
                least,
                most: Some(most),
                in_sight,
            } => {
                // Ranges are measured from the centre of the nearest cell, which is half a tile inside a large body.
                let overhang =
                    |radius: f32| (radius / self.view.transform.shortest_step() - 0.5).max(0.0);
                let theirs = self.other.and_then(|other| other.radius(&self.view));
                let both = overhang(radius)
                    + theirs.map_or((self.other_size.x - 1) as f32 / 2.0, overhang);
                let touching = self.touching().filter(|_| self.collides());
                (
                    touching.unwrap_or(0.0),
                    Some([if least > 0.0 { least + both } else { 0.0 }, most + both]),
                    in_sight,
                )
            }
            _ => return None,
        };
        Some(Zone {
            centre: chase.point,
            floor: chase.floor,
            touching,
            range,
            needs_sight,
        })
    }
}
