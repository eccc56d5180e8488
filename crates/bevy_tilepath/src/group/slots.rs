//! Puts the places of a formation on tiles: one each, and all joined to the middle by a short way.

use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use tilepath::{NavPos, SearchOptions};

use crate::kinematics::square;
use crate::map::FloorView;

/// In spacings: how far a slot may shift to a free tile near its place, and how far outside the formation a way to it may lead.
const MAX_SHIFT: f32 = 2.0;
/// The tiles round a target, and then on the way to it, that are tried in its place.
const NEAR_TARGET: f32 = 2.5;
const TRIES_ON_THE_WAY: u32 = 48;

/// The target if it can be reached from a tile, or else one near it that can.
pub(super) fn reachable_centre(view: &FloorView, from: NavPos, target: NavPos) -> Option<NavPos> {
    let transform = view.transform;
    let (start, end) = (transform.centre(from), transform.centre(target));
    let mut near: Vec<_> = transform
        .tiles_within(end, NEAR_TARGET * transform.shortest_step())
        .collect();
    near.sort_by_key(|&tile| {
        [end, start].map(|point| transform.centre(tile).distance(point).to_bits())
    });
    // Closely near the target, and ever more sparsely.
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
    /// From the middle.
    pub(super) offset: Vec2,
    /// The side of the square of tiles that it keeps to itself.
    pub(super) span: u32,
    pub(super) options: &'a SearchOptions,
}

/// A tile for each place. Where there is too little room, those left over get the centre, and gather round it.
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
    let open = flood(view, centre, is_inside, 3 * area as usize);
    let is_open: HashSet<_> = open.iter().copied().collect();

    let mut taken = HashSet::new();
    let mut take = |tile: NavPos, place: &Place| {
        let cells = || transform.cells(tile, UVec2::splat(place.span));
        let is_free = is_open.contains(&tile)
            && !cells().any(|cell| taken.contains(&cell))
            && view.grid.can_enter(tile, place.options);
        if is_free {
            taken.extend(cells());
        }
        is_free
    };
    // The small come first, and those whose own tile is free, so that one slot that must shift displaces no others.
    let mut order: Vec<_> = (0..places.len()).collect();
    order.sort_by_key(|&index| places[index].span);
    let mut slots = vec![None; places.len()];
    for &index in &order {
        slots[index] = Some(transform.tile(middle + places[index].offset))
            .filter(|&tile| take(tile, &places[index]));
    }
    let mut spare = open.iter().copied();
    for &index in &order {
        let (place, slot) = (&places[index], &mut slots[index]);
        if slot.is_none() {
            let mut near: Vec<_> = transform
                .tiles_within(middle + place.offset, shift(place))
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

/// The tiles that steps inside some bounds lead to, nearest first. If those are too few, it goes on beyond the bounds.
fn flood(
    view: &FloorView,
    centre: NavPos,
    is_inside: impl Fn(NavPos) -> bool,
    enough: usize,
) -> Vec<NavPos> {
    let (mut open, mut seen, mut outside) = (
        vec![centre],
        HashSet::from([centre]),
        std::collections::VecDeque::new(),
    );
    let mut next = 0;
    while let Some(&tile) = open.get(next) {
        for beside in view
            .grid
            .neighbors(tile, view.options)
            .filter(|&beside| seen.insert(beside))
        {
            if is_inside(beside) {
                open.push(beside);
            } else {
                outside.push_back(beside);
            }
        }
        next += 1;
        if next == open.len() && next < enough {
            open.extend(outside.pop_front());
        }
    }
    open
}
