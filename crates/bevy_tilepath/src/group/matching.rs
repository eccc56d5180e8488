//! Gives each member a slot, so that their ways cross little.

use bevy::prelude::*;

/// Each member tries to swap slots with the next `TRADE_WINDOW` members, in `TRADE_ROUNDS` rounds.
const TRADE_WINDOW: usize = 16;
const TRADE_ROUNDS: usize = 4;

/// Returns the index of each member's slot. The number of slots equals the number of members.
///
/// It recursively splits both sets in half along the same axis. Then it swaps the slots of neighbours wherever that
/// reduces the sum of the squared distances. If no swap would reduce the sum, two members that start together and walk
/// straight never meet.
pub(super) fn assign(members: &[Vec2], slots: &[Vec2], facing: Vec2) -> Vec<usize> {
    let (mut own, mut theirs): (Vec<_>, Vec<_>) =
        ((0..members.len()).collect(), (0..slots.len()).collect());
    pair_halves(
        (members, &mut own),
        (slots, &mut theirs),
        [facing, facing.perp()],
    );
    for _ in 0..TRADE_ROUNDS {
        for one in 0..own.len() {
            for other in (one + 1..own.len()).take(TRADE_WINDOW) {
                if (members[own[one]] - members[own[other]])
                    .dot(slots[theirs[one]] - slots[theirs[other]])
                    < 0.0
                {
                    theirs.swap(one, other);
                }
            }
        }
    }
    let mut assigned = vec![0; members.len()];
    for (member, slot) in own.into_iter().zip(theirs) {
        assigned[member] = slot;
    }
    assigned
}

/// Sorts two lists of indices, so that the member and the slot at the same position form a pair.
fn pair_halves(
    (members, own): (&[Vec2], &mut [usize]),
    (slots, theirs): (&[Vec2], &mut [usize]),
    axes: [Vec2; 2],
) {
    if own.len() < 2 {
        return;
    }
    let extent = |axis: Vec2| {
        let along = || theirs.iter().map(|&slot| slots[slot].dot(axis));
        along().fold(f32::MIN, f32::max) - along().fold(f32::MAX, f32::min)
    };
    let longer = usize::from(extent(axes[1]) >= extent(axes[0]));
    // The slight slant splits the points of one rank or file in the same way in both sets.
    let (axis, half) = (axes[longer] + axes[1 - longer] * 1e-3, own.len() / 2);
    for (points, indices) in [(members, &mut *own), (slots, &mut *theirs)] {
        indices.sort_by(|&a, &b| points[a].dot(axis).total_cmp(&points[b].dot(axis)));
    }
    let ((own, own_rest), (theirs, their_rest)) =
        (own.split_at_mut(half), theirs.split_at_mut(half));
    pair_halves((members, own), (slots, theirs), axes);
    pair_halves((members, own_rest), (slots, their_rest), axes);
}
