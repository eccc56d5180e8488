//! Puts the places of a formation on cells. Each place gets its own cell, which a short walk connects to the
//! formation's centre.

use std::collections::VecDeque;

use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use tilepath::{NavPos, SearchOptions};

use crate::kinematics::square;
use crate::map::FloorView;

/// In units of the spacing: how far a slot may move from its place to a free cell, and how far outside the formation
/// the walk to a slot may lead.
const MAX_SHIFT: f32 = 2.0;
/// Where to look for a substitute for an unreachable target: within `NEAR_TARGET` tiles of it, and then at
/// `TRIES_ON_THE_WAY` points on the way to it.
const NEAR_TARGET: f32 = 2.5;
const TRIES_ON_THE_WAY: u32 = 48;
/// A cell counts as behind a wall if the walk to it passes a gap of at most `MAX_GATE` cells, or takes more than
/// `MAX_DETOUR` extra steps. Walking round a tree takes two extra steps.
const MAX_GATE: usize = 4;
const MAX_DETOUR: u32 = 2;

/// Returns the target if it can be reached from `from`, or else a reachable cell near the target.
pub(super) fn reachable_centre(view: &FloorView, from: NavPos, target: NavPos) -> Option<NavPos> {
    let transform = view.transform;
    let (start, end) = (transform.centre(from), transform.centre(target));
    let mut near: Vec<_> = transform
        .tiles_within(end, NEAR_TARGET * transform.shortest_step())
        .collect();
    near.sort_by_key(|&tile| {
        [end, start].map(|point| transform.centre(tile).distance(point).to_bits())
    });
    // The points are dense near the target, and sparser further away.
    let on_the_way = (1..=TRIES_ON_THE_WAY).map(|count| {
        transform.tile(end.lerp(start, square(count as f32 / TRIES_ON_THE_WAY as f32)))
    });
    let mut tiles = near
        .into_iter()
        .chain(on_the_way)
        .filter(|&tile| view.grid.can_enter(tile, view.options));
    tiles.find(|&tile| view.grid.reachable(from, tile, view.options))
}

/// Where a member would stand on open ground.
pub(super) struct Place<'a> {
    /// The offset from the formation's centre.
    pub(super) offset: Vec2,
    /// The side of the square of cells that the member keeps for itself.
    pub(super) span: u32,
    pub(super) options: &'a SearchOptions,
}

/// Returns a cell for each place. If there is too little room, the remaining members get the centre, and gather round
/// it.
pub(super) fn find_slots(
    view: &FloorView,
    centre: NavPos,
    places: &[Place],
    facing: Vec2,
) -> Vec<NavPos> {
    let (transform, middle) = (view.transform, view.transform.centre(centre));
    let shift = |place: &Place| MAX_SHIFT * place.span as f32 * transform.longest_axis();
    let local = |offset: Vec2| Vec2::new(offset.dot(facing), offset.dot(facing.perp()));
    let around = |place: &Place| {
        Rect::from_center_size(local(place.offset), Vec2::splat(2.0 * shift(place)))
    };
    let bounds = places
        .iter()
        .map(around)
        .fold(Rect::default(), |all, one| all.union(one));
    let is_inside = |tile| bounds.contains(local(transform.centre(tile) - middle));
    let area: u32 = places.iter().map(|place| place.span.pow(2)).sum();
    let (open, on_this_side) = flood(view, centre, is_inside, 3 * area as usize);
    let is_open: HashSet<_> = open[..on_this_side].iter().copied().collect();

    let mut taken = HashSet::new();
    let mut take = |tile: NavPos, place: &Place| {
        let cells = || transform.cells(tile, UVec2::splat(place.span));
        let is_free =
            !cells().any(|cell| taken.contains(&cell)) && view.grid.can_enter(tile, place.options);
        if is_free {
            taken.extend(cells());
        }
        is_free
    };
    // Small members go first, and so do members whose ideal cell is free, so that a slot that has to move displaces no
    // other slots.
    let mut order: Vec<_> = (0..places.len()).collect();
    order.sort_by_key(|&index| places[index].span);
    let mut slots = vec![None; places.len()];
    for &index in &order {
        slots[index] = Some(transform.tile(middle + places[index].offset))
            .filter(|&tile| is_open.contains(&tile) && take(tile, &places[index]));
    }
    let mut spare = open.iter().copied();
    for &index in &order {
        let (place, slot) = (&places[index], &mut slots[index]);
        if slot.is_none() {
            let mut near: Vec<_> = transform
                .tiles_within(middle + place.offset, shift(place))
                .filter(|tile| is_open.contains(tile))
                .collect();
            near.sort_by_cached_key(|&tile| {
                transform
                    .centre(tile)
                    .distance(middle + place.offset)
                    .to_bits()
            });
            *slot = near
                .into_iter()
                .chain(&mut spare)
                .find(|&tile| take(tile, place));
        }
    }
    slots
        .into_iter()
        .map(|slot| slot.unwrap_or(centre))
        .collect()
}

/// Flood-fills from the centre. Returns the reachable cells, nearest first, and the number of them that are not behind
/// a wall.
///
/// It takes every such cell for which `is_inside` is true. If that is not enough, it continues outside those bounds,
/// and finally through gates and round the ends of walls.
fn flood(
    view: &FloorView,
    centre: NavPos,
    is_inside: impl Fn(NavPos) -> bool,
    enough: usize,
) -> (Vec<NavPos>, usize) {
    let transform = &view.transform;
    let sides = || transform.edges().map(|(side, _)| side);
    let along = |(q, r): (i32, i32)| width(view, centre, (q, r)).max(width(view, centre, (-q, -r)));
    // A passage that contains the centre does not count as a gate.
    let least_width = sides()
        .map(along)
        .filter(|&width| width > 0)
        .min()
        .unwrap_or(0);
    let fewest_steps = |tile| {
        let offset = transform
            .to_axial(transform.centre(tile) - transform.centre(centre))
            .round();
        let skew = offset.x * offset.y < 0.0 && transform.is_hex();
        (if skew {
            offset.abs().max_element()
        } else {
            offset.abs().element_sum()
        }) as u32
    };
    let (mut open, mut seen, mut on_this_side) = (Vec::new(), HashSet::new(), None);
    let mut queues = [
        VecDeque::from([(centre, 0)]),
        VecDeque::new(),
        VecDeque::new(),
    ];
    while let Some(rank) = queues
        .iter()
        .position(|queue| !queue.is_empty())
        .filter(|&rank| rank == 0 || open.len() < enough)
    {
        let Some((tile, steps)) = queues[rank]
            .pop_front()
            .filter(|&(tile, _)| seen.insert(tile))
        else {
            continue;
        };
        if rank == 2 {
            on_this_side.get_or_insert(open.len());
        }
        open.push(tile);
        for side in sides() {
            let next = transform.offset(tile, side);
            if !seen.contains(&next) && view.can_step(tile, next) {
                let is_beyond = on_this_side.is_some()
                    || steps + 1 > fewest_steps(next) + MAX_DETOUR
                    || width(view, tile, side) < least_width;
                queues[if is_beyond {
                    2
                } else {
                    usize::from(!is_inside(next))
                }]
                .push_back((next, steps + 1));
            }
        }
    }
    let on_this_side = on_this_side.unwrap_or(open.len());
    (open, on_this_side)
}

/// The number of characters that could take this step side by side. It stops counting as soon as the gap is too wide to
/// be a gate.
fn width(view: &FloorView, from: NavPos, (q, r): (i32, i32)) -> usize {
    let transform = &view.transform;
    let across = if transform.is_hex() {
        (-r, q + r)
    } else {
        (-r, q)
    };
    let is_open = |count: i32| {
        let beside = transform.offset(from, (across.0 * count, across.1 * count));
        view.can_step(beside, transform.offset(beside, (q, r)))
            && (count == 0 || view.grid.can_enter(beside, view.options))
    };
    let to_one_side = |sign: i32| {
        (1..)
            .map(move |count| sign * count)
            .take_while(|&count| is_open(count))
    };
    if is_open(0) {
        1 + to_one_side(1).chain(to_one_side(-1)).take(MAX_GATE).count()
    } else {
        0
    }
}
