//! Puts the places of a formation on tiles: one each, and all joined to the middle by a short way.

use bevy::platform::collections::HashSet;
use bevy::prelude::*;
use tilepath::NavPos;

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
        transform.tile(end.lerp(start, (count as f32 / TRIES_ON_THE_WAY as f32).powi(2)))
    });
    let mut tiles = near
        .into_iter()
        .chain(on_the_way)
        .filter(|&tile| view.grid.can_enter(tile, view.options));
    tiles.find(|&tile| view.grid.reachable(from, tile, view.options))
}

/// A tile for each place, which is an offset from the centre. `span` is the side of the square that each keeps to itself.
///
/// Where there is too little room, those left over get the centre, and gather round it.
pub(super) fn find_slots(
    view: &FloorView,
    centre: NavPos,
    places: &[Vec2],
    facing: Vec2,
    span: u32,
) -> Vec<NavPos> {
    let (transform, middle) = (view.transform, view.transform.centre(centre));
    let shift = MAX_SHIFT * span as f32 * transform.longest_axis();
    let local = |offset: Vec2| Vec2::new(offset.dot(facing), offset.dot(facing.perp()));
    let bounds = places
        .iter()
        .fold(Rect::default(), |bounds, &place| {
            bounds.union_point(local(place))
        })
        .inflate(shift);
    let is_inside = |tile| bounds.contains(local(transform.centre(tile) - middle));
    let open = flood(
        view,
        centre,
        is_inside,
        3 * places.len() * (span * span) as usize,
    );
    let is_open: HashSet<_> = open.iter().copied().collect();

    let mut taken = HashSet::new();
    let mut take = |tile: &NavPos| {
        let cells = || transform.cells(*tile, UVec2::splat(span));
        let is_free = is_open.contains(tile) && !cells().any(|cell| taken.contains(&cell));
        if is_free {
            taken.extend(cells());
        }
        is_free
    };
    // Those whose own tile is free come first, so that a slot that shifts displaces no other.
    let mut slots: Vec<_> = places
        .iter()
        .map(|&place| Some(transform.tile(middle + place)).filter(&mut take))
        .collect();
    for (slot, &place) in slots
        .iter_mut()
        .zip(places)
        .filter(|(slot, _)| slot.is_none())
    {
        let mut near: Vec<_> = transform.tiles_within(middle + place, shift).collect();
        near.sort_by_cached_key(|&tile| transform.centre(tile).distance(middle + place).to_bits());
        *slot = near.into_iter().find(&mut take);
    }
    let mut spare = open.iter().copied();
    slots
        .into_iter()
        .map(|slot| slot.or_else(|| spare.find(&mut take)).unwrap_or(centre))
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
