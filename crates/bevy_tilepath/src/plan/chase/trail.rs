//! Remembers the steps of a target. A *party* walks in those steps. A *horde*, which chases by a flow field, extends
//! its paths along them.

use tilepath::NavPos;

use super::Pair;
use crate::components::Chase;
use crate::map::NavMap;

/// The most tiles that a horde's path is lengthened by between two searches.
const MAX_TRAIL: usize = 512;
/// A chasing character searches again each time its target has moved by about this fraction of the distance between
/// them.
const DRIFT: f32 = 0.25;

impl Pair<'_> {
    pub(super) fn note_trail(&self, chase: &mut Chase, map: &NavMap) {
        let is_in_horde = chase.relation.is_none()
            && self.own.pathfinder.flow_field
            && self
                .own
                .target
                .is_some_and(|order| order.stop().targets.len() == 1);
        let Some(most) = chase
            .tiles_behind()
            .map(|tiles| tiles + 2)
            .or(is_in_horde.then_some(MAX_TRAIL))
        else {
            return chase.trail.clear();
        };
        let view = map.floor_view(chase.floor, self.view.options);
        let (tile, trail) = (view.transform.tile(chase.point), &mut chase.trail);
        let Some(&last) = trail.last() else {
            return trail.push(tile);
        };
        // A diagonal step passes through a corner, where rounding may put the target in a third cell.
        let step = || {
            self.other
                .filter(|other| !other.is_disc())?
                .path?
                .corridor
                .current_step()
        };
        if last == tile || step().is_some_and(|step| view.transform.passes_corner(step, tile)) {
            return;
        }
        let between = || {
            let (q, r) = view.transform.diagonal(last, tile)?;
            let mut sides = [(q, 0), (0, r)]
                .into_iter()
                .map(|side| view.transform.offset(last, side));
            sides.find(|&side| view.can_step(last, side) && view.can_step(side, tile))
        };
        let mut add = |tile: NavPos| match trail.iter().position(|&own| own == tile) {
            Some(index) => trail.truncate(index + 1),
            None => trail.push(tile),
        };
        if view.can_step(last, tile) {
            add(tile);
        } else if let Some(side) = between() {
            [side, tile].into_iter().for_each(add);
        } else {
            *trail = vec![tile];
        }
        trail.drain(..trail.len().saturating_sub(most));
    }
}

impl Chase {
    /// Whether a member of a horde needs a new route, given the tiles left of its extended path. The trail begins at
    /// the goal of its last search, and `before` is the target's cell in the last tick.
    ///
    /// The member searches when its target crosses a border of a grid of squares. The further away the member is, the
    /// larger the squares are. Members at about the same distance therefore search in the same tick, and share one flow
    /// field.
    pub(super) fn is_due(&self, before: NavPos, tiles_left: f32) -> bool {
        let [first, .., last] = self.trail[..] else {
            return false;
        };
        let far = tiles_left - (self.trail.len() - 1) as f32;
        let shift = ((far * DRIFT) as u32).max(1).ilog2();
        let square = |tile: NavPos| (tile.x >> shift, tile.y >> shift);
        let drift = first.x.abs_diff(last.x).max(first.y.abs_diff(last.y));
        square(before) != square(last) && 2 * drift >= 1 << shift || far < 2.0 * drift as f32
    }
}
