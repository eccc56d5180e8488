//! The shapes that a group stands in, on open ground.

use bevy::prelude::*;

/// The most members in one rank of a line.
const MAX_RANK: usize = 32;
/// An arrangement is kept unscaled if it fits in a square whose side is this many times that of a box formation.
const MAX_SPREAD: f32 = 4.0;

/// How the members of a [`GroupOrder`](crate::GroupOrder) are arranged at their target.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// fn form_up(mut commands: Commands, squad: Vec<Entity>) {
///     commands.queue(GroupOrder::new(squad, NavPos::new(8, 3)).with_formation(Formation::Line));
/// }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Formation {
    /// The members keep their current arrangement.
    ///
    /// If they are scattered over more than four times the width of a [`Box`](Self::Box) formation, the arrangement is
    /// scaled down to that size.
    #[default]
    Keep,
    /// The members stand side by side, at right angles to the facing. More than 32 members form several rows.
    Line,
    /// The members form a square.
    Box,
}

impl Formation {
    /// Returns each place's offset from the centre of the formation. `present` has the members' current offsets from
    /// the centre of the group.
    pub(super) fn places(self, present: &[Vec2], facing: Vec2, spacing: f32) -> Vec<Vec2> {
        let count = present.len();
        let side = (count as f32).sqrt().ceil();
        let width = match self {
            Self::Keep => {
                let reach = present
                    .iter()
                    .map(|offset| offset.abs().max_element())
                    .fold(0.0, f32::max);
                let scale = (MAX_SPREAD * side * spacing / 2.0 / reach).min(1.0);
                return present.iter().map(|&offset| offset * scale).collect();
            }
            Self::Line => count.div_ceil(count.div_ceil(MAX_RANK.max(2 * side as usize))),
            Self::Box => side as usize,
        };
        // Whole numbers of spacings, so that a formation along the grid falls on its centres.
        let place = |index: usize| {
            let (rank, file) = (index / width, index % width);
            let in_rank = width.min(count - rank * width);
            let ahead = ((count - 1) / width / 2) as f32 - rank as f32;
            (facing * ahead + facing.perp() * (file as f32 - (in_rank / 2) as f32)) * spacing
        };
        (0..count).map(place).collect()
    }
}
