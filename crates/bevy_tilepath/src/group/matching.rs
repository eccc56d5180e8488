//! Gives each member a slot, so that their ways cross little.

use bevy::prelude::*;

/// Each tries to trade with this many of those that come after it, so many times.
const TRADE_WINDOW: usize = 16;
const TRADE_ROUNDS: usize = 4;

/// For each member, the index of its slot. There are as many of each.
///
/// It halves both sets along the same axis again and again, and then trades between neighbours wherever that lessens the
/// sum of the squared distances. Where no trade would, two that set off together on straight ways never meet.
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

/// Sorts two lists of indices so that those in the same place go together.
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
    // The slant parts those in one rank or file in the same way in both sets.
    let (axis, half) = (axes[longer] + axes[1 - longer] * 1e-3, own.len() / 2);
    for (points, indices) in [(members, &mut *own), (slots, &mut *theirs)] {
        indices.sort_by(|&a, &b| points[a].dot(axis).total_cmp(&points[b].dot(axis)));
    }
    let ((own, own_rest), (theirs, their_rest)) =
        (own.split_at_mut(half), theirs.split_at_mut(half));
    pair_halves((members, own), (slots, theirs), axes);
    pair_halves((members, own_rest), (slots, their_rest), axes);
}
