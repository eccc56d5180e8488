//! Local avoidance: round bodies that flow past each other off the grid.
//!
//! | Module | Job |
//! |---|---|
//! | `neighbours` | finds the discs near each |
//! | `steering` | bends each wanted move round those ahead, which is all that open ground needs |
//! | `contacts` | moves those that may touch in order of rank, which keeps them apart and clears doors |
//! | `gathering` | stops those whose goal is taken |
//! | `walls`, `half_planes` | the geometry of the limits on a move |

mod contacts;
mod disc;
mod gathering;
mod half_planes;
mod neighbours;
mod steering;
mod vector;
mod walls;

pub use disc::{Disc, DiscMode};
pub use walls::DiscWalls;

use std::cmp::Reverse;

use contacts::{Mover, Turn};
use gathering::Gathering;
use neighbours::Neighbours;
use vector::Vector;
use walls::Tiles;

/// Moves [`Disc`]s as they want, as far as each other and their walls allow.
///
/// No step brings two nearer than 84% of the sum of their radii, and those at rest part to 99%. The same discs in the
/// same order always make the same moves. The solver holds only scratch memory, so one serves any number of floors.
///
/// ```
/// use tilepath::{Disc, DiscMode, DiscSolver};
///
/// let mut discs = [-3.0, 3.0].map(|x| {
///     let mut disc = Disc::new([x, 0.0], 0.4);
///     (disc.mode, disc.max_speed) = (DiscMode::Walking, 0.1);
///     disc.wanted = [-0.1 * f32::signum(x), 0.0];
///     disc
/// });
/// let mut solver = DiscSolver::default();
/// for _ in 0..60 {
///     solver.step(&mut discs, [[1.0, 0.0], [0.0, 1.0]]);
/// }
/// assert!(discs[0].position[0] > 2.0 && discs[1].position[0] < -2.0);
/// ```
#[derive(Clone, Debug, Default)]
#[doc(alias = "avoidance", alias = "ORCA", alias = "RVO")]
pub struct DiscSolver {
    neighbours: Neighbours,
    mover: Mover,
    gathering: Gathering,
    /// Those that may touch another, by rank.
    order: Vec<(Reverse<u64>, u32)>,
}

impl DiscSolver {
    /// Moves the discs of one floor for one tick. A disc is left out if its radius is not above zero, its speed is
    /// negative, or its position or a move of it is not finite.
    ///
    /// `axes` are the offsets from a tile's centre to those of the next tiles along the grid's two
    /// [axes](crate::GridShape::to_axial). They place each disc's walls.
    pub fn step(&mut self, discs: &mut [Disc], axes: [[f32; 2]; 2]) {
        if discs.iter().all(Disc::is_asleep) {
            return;
        }
        let tiles = Tiles::new(axes);
        self.neighbours.rebuild(discs);
        self.mover.turns.clear();
        self.mover
            .turns
            .resize(discs.len(), Turn::Waiting(Vector::ZERO));
        for (index, disc) in discs.iter_mut().enumerate() {
            if disc.is_asleep() || !disc.is_valid() {
                continue;
            }
            let motion = steering::steer(disc, index as u32, &self.neighbours);
            let memory = &mut disc.memory;
            (memory.obstacle, memory.was_pushed, memory.has_gathered) = (None, false, false);
            let is_clear = |disc: &Disc, motion| {
                !steering::may_touch(disc, index as u32, motion, &self.neighbours)
            };
            // A wall may turn it towards a neighbour that it would have missed.
            let alone = is_clear(disc, motion)
                .then(|| self.mover.deflect(disc, motion, &tiles))
                .filter(|&deflected| deflected == motion || is_clear(disc, deflected));
            if let Some(deflected) = alone {
                self.mover.move_alone(disc, index, deflected);
            } else {
                self.mover.turns[index] = Turn::Waiting(motion);
                self.order.push((Reverse(disc.rank()), index as u32));
            }
        }
        self.order.sort_unstable();
        for (_, first) in self.order.drain(..) {
            let mut next =
                Some((first, None)).filter(|_| self.mover.turns[first as usize] != Turn::Done);
            while let Some((index, lane)) = next {
                let motion =
                    (self.mover).move_among(discs, (index, lane), &self.neighbours, &tiles);
                (self.gathering).note(discs, index, &self.mover.contacts, motion);
                next = (self.mover.next_pushed()).map(|(index, lane)| (index, Some(lane)));
            }
        }
        self.gathering.finish(discs);
    }
}
