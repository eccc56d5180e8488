//! Finds the nearest free point beside a target or in range of it, and a disc's route there round the other bodies.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::f32::consts::{PI, TAU};

use bevy::prelude::*;
use tilepath::{Disc, DiscMode, NavGoal, NavPos};

use super::floors::Floor;
use crate::components::Zone;
use crate::join::nearest_on_line;
use crate::kinematics::{angle_between, square, unit_vector};
use crate::map::FloorView;

/// The most cells that are searched for a place. Only bodies within the square root of this many tiles are considered.
const MOST_TILES: usize = 400;
/// How many points of a ring are tried on each side of the disc. There are `FINE` points for each whole place.
const MOST_POINTS: i32 = 96;
const FINE: i32 = 4;
/// The least distance at which a route passes a body, as a fraction of the sum of the two radii. The contact solver
/// adds the rest.
const SQUEEZE: f32 = 0.8;

/// A circle that the disc's centre is to keep out of.
#[derive(Clone, Copy)]
struct Circle {
    centre: Vec2,
    radius: f32,
    /// Whether the circle also blocks routes, and is not only a place that is taken.
    is_fixed: bool,
}

pub(super) struct Surroundings<'a> {
    view: &'a FloorView<'a>,
    axes: [[f32; 2]; 2],
    position: Vec2,
    radius: f32,
    zone: Option<&'a Zone>,
    circles: Vec<Circle>,
    /// The claim from which the other places on its ring are measured, so that they all fit.
    anchor: Option<Vec2>,
    /// The middle of the places, and how many other discs have not taken a place yet.
    middle: Vec2,
    coming: usize,
    work: u32,
}

impl<'a> Surroundings<'a> {
    pub(super) fn new(
        floor: &Floor,
        own: usize,
        view: &'a FloorView<'a>,
        position: Vec2,
        zone: Option<&'a Zone>,
    ) -> Self {
        let mut disc = floor.discs[own];
        disc.mode = DiscMode::Walking;
        let reach = MOST_TILES.isqrt() as f32 * view.transform.longest_axis();
        let is_near = |point: Vec2, layers: u32| {
            layers & disc.layers != 0 && point.distance(position) < reach
        };
        let circle = |centre, radius: f32, is_fixed| Circle {
            centre,
            radius: radius + disc.radius,
            is_fixed,
        };
        let claims = || {
            floor
                .claims
                .iter()
                .filter(|claim| is_near(claim.point, claim.layers))
        };
        let mut circles: Vec<_> = claims()
            .map(|claim| circle(claim.point, claim.radius, true))
            .collect();
        let (middle, mut coming) = (disc.places.map_or(disc.position, |(middle, _)| middle), 0);
        for (index, other) in floor.discs.iter().enumerate() {
            let centre = Vec2::from(other.position);
            coming += usize::from(
                index != own
                    && other.places == Some((middle, false))
                    && is_near(centre, other.layers),
            );
            if index != own && other.mode == DiscMode::Resting && is_near(centre, other.layers) {
                let is_fixed = disc.leader == Some(index as u32) || !yields(other, &disc);
                // An idle disc can be pushed away permanently, but a disc that has arrived would come back.
                if is_fixed || other.is_reserved || other.goal == Some(other.position) {
                    circles.push(circle(centre, other.radius, is_fixed));
                }
            }
        }
        let is_on_ring = |point: &Vec2| zone.is_some_and(|zone| view.is_in_zone(zone, *point));
        let anchor = claims()
            .map(|claim| claim.point)
            .filter(is_on_ring)
            .min_by_key(|point| [point.distance(position), point.x, point.y].map(f32::to_bits));
        let work = floor.work() + circles.len() as u32;
        Self {
            view,
            axes: floor.axes(),
            position,
            radius: disc.radius,
            zone,
            circles,
            anchor,
            middle: middle.into(),
            coming,
            work,
        }
    }

    /// The cost of the search so far, in search steps.
    pub(super) fn work(&self) -> u32 {
        self.work
    }

    /// Returns the place, the cells that lead there from the disc's cell, and whether they go round any body. `end` is
    /// where the disc's route ends.
    pub(super) fn nearest_place(
        &mut self,
        goals: &[NavGoal],
        end: NavPos,
    ) -> Option<(Vec2, Vec<NavPos>, bool)> {
        let (view, here) = (self.view, self.view.transform.tile(self.position));
        let (point, way) = match self.zone {
            Some(zone) => {
                // The points between two whole places waste room. They are used only where walls, or discs of other
                // sizes, leave no whole place.
                let (whole, fine): (Vec<_>, _) = self
                    .points_in(zone, goals)
                    .into_iter()
                    .partition(|&(_, is_whole)| is_whole);
                [whole, fine]
                    .into_iter()
                    .filter(|points| !points.is_empty())
                    .find_map(|points| {
                        let mut by_tile = BTreeMap::<_, Vec<_>>::new();
                        for (point, _) in points {
                            by_tile
                                .entry(view.transform.tile(point))
                                .or_default()
                                .push(point);
                        }
                        self.flood(here, |_, tile| {
                            by_tile.get(&tile).cloned().unwrap_or_default()
                        })
                    })
            }
            None => {
                let meets = |tile| {
                    goals
                        .iter()
                        .any(|goal| view.grid.meets_goal(tile, goal, view.options))
                };
                let (edge, step) = (
                    view.transform.centre(end).distance(self.middle),
                    view.transform.shortest_step(),
                );
                let inner = edge - self.rings_in(edge, step) * step;
                let has_depth = inner < edge
                    && meets(
                        view.transform
                            .tile(self.middle.move_towards(self.position, inner - step / 2.0)),
                    );
                [has_depth.then_some(inner), Some(f32::INFINITY)]
                    .into_iter()
                    .flatten()
                    .find_map(|most| {
                        self.flood(here, |around, tile| {
                            let suits = |&centre: &Vec2| {
                                centre.distance(around.middle) <= most
                                    && around.is_free(centre)
                                    && meets(tile)
                            };
                            Vec::from_iter(Some(view.transform.centre(tile)).filter(suits))
                        })
                    })
            }
        }?;
        Some((point, way, !is_open(&self.circles, self.position, point)))
    }

    /// How many outer rings of places the disc leaves for later discs, which could not pass through its ring. Each of
    /// those rings is assumed to fill for a third of its circumference.
    fn rings_in(&self, distance: f32, width: f32) -> f32 {
        let rings = (self.coming as f32 * width / (distance * TAU / 3.0)).floor();
        rings.min((distance / width / 2.0).floor()).max(0.0)
    }

    fn is_free(&self, point: Vec2) -> bool {
        self.circles
            .iter()
            .all(|circle| circle.centre.distance(point) >= circle.radius)
    }

    /// The free points on the disc's own ring and on those beside it, each with whether it is a whole place.
    fn points_in(&mut self, zone: &Zone, goals: &[NavGoal]) -> Vec<(Vec2, bool)> {
        let (transform, offset) = (&self.view.transform, self.position - zone.centre);
        let first = self
            .anchor
            .map_or(offset, |anchor| anchor - zone.centre)
            .normalize_or(Vec2::X);
        let stand = |direction| zone.stand(transform.tile_length(direction));
        let edge = stand(offset)[1];
        let depth = self.rings_in(edge, 2.0 * self.radius) * 2.0 * self.radius;
        let mut points = vec![(
            self.position,
            depth == 0.0 && (zone.range.is_some() || self.anchor.is_none()),
        )];
        for inward in [0.0, -1.0, 1.0, -2.0].map(|rings| rings * 2.0 * self.radius) {
            let distance = |direction| {
                let [least, most] = stand(direction);
                Some(offset.length().min(most - depth).max(least) - inward)
                    .filter(|distance| (least..=most).contains(distance))
            };
            let Some(own) = distance(first) else { continue };
            let places = (PI / libm::asinf((1.01 * self.radius / own).min(1.0))).min(1e6) as i32;
            let angle = TAU / (places * FINE) as f32;
            let (nearest, reach) = (
                (angle_between(first, offset.normalize_or(first)) / angle) as i32,
                (places * FINE / 2).min(MOST_POINTS),
            );
            for count in nearest - reach..nearest + reach {
                let direction = unit_vector(count as f32 * angle).rotate(first);
                points.extend(distance(direction).map(|distance| {
                    let point = self.also_by_tiles(zone.centre + direction * distance, zone, goals);
                    (point, count % FINE == 0 && inward == 0.0)
                }));
            }
        }
        self.work += (points.len() * (1 + self.circles.len() / 64)) as u32;
        points.retain(|&(point, _)| {
            let tile = transform.tile(point);
            self.is_free(point)
                && self.view.grid.can_enter(tile, self.view.options)
                && self.view.is_in_zone(zone, point)
                && (point == self.position
                    || self
                        .view
                        .walls(tile, false)
                        .has_room(self.axes, self.radius, point.into()))
        });
        points
    }

    /// Moves a point at the edge of a range a little way inwards if needed, so that a game that measures in whole tiles
    /// also finds it in range.
    fn also_by_tiles(&self, point: Vec2, zone: &Zone, goals: &[NavGoal]) -> Vec2 {
        let (view, step) = (self.view, self.view.transform.shortest_step());
        let meets = |&point: &Vec2| {
            let meets = |goal| {
                view.grid
                    .meets_goal(view.transform.tile(point), goal, view.options)
            };
            goals.iter().any(meets) && view.is_in_zone(zone, point)
        };
        let mut nearer =
            (0..4_u8).map(|count| point.move_towards(zone.centre, f32::from(count) * step / 4.0));
        zone.range.and_then(|_| nearer.find(meets)).unwrap_or(point)
    }

    /// Dijkstra's search from centre to centre, for the nearest of the points that each tile has.
    fn flood(
        &mut self,
        here: NavPos,
        points_of: impl Fn(&Self, NavPos) -> Vec<Vec2>,
    ) -> Option<(Vec2, Vec<NavPos>)> {
        let view = self.view;
        let (mut open, mut came_from) = (
            BinaryHeap::from([Reverse((0, here, here))]),
            BTreeMap::new(),
        );
        let (mut best, mut near) = (None::<(f32, Vec2, NavPos)>, Vec::<Circle>::new());
        while let Some(Reverse((bits, tile, before))) = open.pop() {
            let cost = f32::from_bits(bits);
            if came_from.len() == MOST_TILES || best.is_some_and(|best| best.0 <= cost) {
                break;
            } else if came_from.contains_key(&tile) {
                continue;
            }
            came_from.insert(tile, before);
            self.work += 10 + self.circles.len() as u32 / 32;
            let from = if tile == here {
                self.position
            } else {
                view.transform.centre(tile)
            };
            // No point of a neighbour is as far as three tiles from any point of this one.
            near.clear();
            let reach =
                |circle: &Circle| square(circle.radius + 3.0 * view.transform.longest_axis());
            near.extend(
                self.circles
                    .iter()
                    .filter(|circle| circle.centre.distance_squared(from) < reach(circle)),
            );
            for next in view.grid.neighbors(tile, view.options).chain([tile]) {
                for point in points_of(self, next) {
                    let cost = cost + from.distance(point);
                    if best.is_none_or(|best| cost < best.0) && is_open(&near, from, point) {
                        best = Some((cost, point, tile));
                    }
                }
                let centre = view.transform.centre(next);
                if !came_from.contains_key(&next) && is_open(&near, from, centre) {
                    open.push(Reverse((
                        (cost + from.distance(centre)).to_bits(),
                        next,
                        tile,
                    )));
                }
            }
        }
        let (_, point, last) = best?;
        let back = std::iter::successors(Some(last), |tile| {
            Some(came_from[tile]).filter(|before| before != tile)
        });
        let mut way: Vec<_> = [view.transform.tile(point)]
            .into_iter()
            .chain(back)
            .collect();
        way.dedup();
        way.reverse();
        Some((point, way))
    }
}

/// Whether a resting body would make way for a disc, either immediately or by taking turns.
fn yields(other: &Disc, disc: &Disc) -> bool {
    other.yields_to(disc)
        || other.is_reserved && other.precedence().yields_to(disc.precedence(), true)
}

/// Whether a straight line at most brushes the fixed bodies, and does not pass between two bodies that leave no room.
/// The line may lead out of a body that it begins in.
fn is_open(circles: &[Circle], from: Vec2, to: Vec2) -> bool {
    let mut brushed = [None::<&Circle>; 2];
    for circle in circles.iter().filter(|circle| circle.is_fixed) {
        let gap = nearest_on_line(circle.centre, from, to).distance(circle.centre);
        if gap < (SQUEEZE * circle.radius).min(from.distance(circle.centre)) {
            return false;
        } else if gap < circle.radius.min(from.distance(circle.centre)) {
            brushed[usize::from((to - from).perp_dot(circle.centre - from) > 0.0)] = Some(circle);
        }
    }
    !matches!(brushed, [Some(right), Some(left)] if right.centre.distance(left.centre) < right.radius + left.radius)
}
