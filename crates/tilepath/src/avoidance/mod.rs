//! Local avoidance: round bodies (*discs*) that flow past each other off the grid.
//!
//! A *pace* is the unit of time here: the ticks that a disc takes to walk its own diameter.
//!
//! | Module | Job |
//! |---|---|
//! | `neighbours` | finds the discs near each disc |
//! | `steering` | bends each wanted move round the discs ahead, which is all that open ground needs |
//! | `contacts` | moves the discs that may touch in order of rank, which keeps them apart and clears doors |
//! | `gathering` | stops the discs whose goal is taken |
//! | `walls`, `half_planes` | the geometry of the limits on a move |
//! | `lanes`, `workers` | process four discs at a time with SIMD, and pieces of a crowd on several threads |

mod contacts;
mod disc;
mod gathering;
mod half_planes;
mod lanes;
mod neighbours;
mod steering;
mod vector;
mod walls;
mod workers;

pub use disc::{Disc, DiscMode};
pub use walls::DiscWalls;
pub use workers::DiscWorkers;

use std::cmp::Reverse;

use prefetch_index::prefetch_index;

use contacts::{Mover, Turn};
use gathering::Gathering;
use lanes::LANES;
use neighbours::{Entry, Neighbours};
use vector::Vector;
use walls::Tiles;

/// The number of discs that a thread takes at a time. A smaller piece is not worth waking a thread for.
const PIECE: usize = 1024;
/// The number of discs that are prefetched together, so that their cache misses overlap.
const BATCH: usize = 16;

/// The rank and the index of a disc that may touch another disc.
type Ranked = (Reverse<u64>, u32);

/// Local avoidance for round bodies. It moves each [`Disc`] as near to its wanted move as other discs and walls allow.
///
/// A step never brings the centres of two discs nearer than 84% of the sum of their radii. Discs at rest move apart to
/// 99% of that sum. The solver is deterministic: the same discs in the same order always make the same moves. It stores
/// only scratch memory, so you can use one solver for any number of floors.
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
    entries: Vec<Entry>,
    /// How many of the grids in `neighbours` contain the discs that stand still during `step_some`.
    standing: usize,
}

impl DiscSolver {
    /// Moves the discs of one floor by one tick.
    ///
    /// `axes` are the offsets from the centre of a cell to the centres of the next cells along the grid's two
    /// [axes](crate::GridShape::to_axial), in the same unit as the discs' positions. The solver uses them to place each
    /// disc's walls.
    ///
    /// An invalid disc is ignored. A disc is invalid if its `radius` is not above zero, if its `max_speed` is negative
    /// or NaN, or if its `position`, `velocity` or `wanted` is not finite.
    pub fn step(&mut self, discs: &mut [Disc], axes: [[f32; 2]; 2]) {
        self.step_with(discs, axes, DiscWorkers::ALONE);
    }

    /// Like `step`, with the same result, but on the caller's threads.
    #[doc(hidden)]
    pub fn step_with(&mut self, discs: &mut [Disc], axes: [[f32; 2]; 2], workers: DiscWorkers) {
        if discs.iter().all(Disc::is_asleep) {
            return;
        }
        self.enter_all(discs, workers);
        self.neighbours.rebuild(0, &self.entries);
        self.mover.turns.resize(discs.len(), Turn::Done);
        let (tiles, neighbours) = (Tiles::new(axes), &self.neighbours);
        let pieces = discs
            .chunks_mut(PIECE)
            .zip(self.mover.turns.chunks_mut(PIECE));
        let orders = workers.share(pieces.enumerate(), |pieces| {
            let mut order = Vec::new();
            for (piece, (discs, turns)) in pieces {
                let (first, places) = ((piece * PIECE) as u32, 0..discs.len() as u32);
                move_clear(
                    (discs, turns, first),
                    places,
                    (neighbours, &tiles),
                    &mut order,
                );
            }
            order.sort_unstable();
            order
        });
        // This sort only merges the threads' lists.
        let mut order = orders.concat();
        order.sort();
        self.move_in_order(discs, &order, &tiles);
    }

    /// Moves only the discs in `movers`, for a part of a tick. The other discs stand still.
    ///
    /// Set `is_same` if the previous call was also `step_some` with the same `movers`, and no other disc has changed
    /// since. The time that the call takes then does not depend on the other discs.
    #[doc(hidden)]
    pub fn step_some(
        &mut self,
        discs: &mut [Disc],
        axes: [[f32; 2]; 2],
        movers: &[u32],
        is_same: bool,
    ) {
        if !is_same {
            self.enter_all(discs, DiscWorkers::ALONE);
            for &index in movers {
                self.entries[index as usize] = Entry::default();
            }
            self.standing = self.neighbours.rebuild(0, &self.entries);
            self.mover.turns.clear();
            self.mover.turns.resize(discs.len(), Turn::Done);
        }
        self.entries.clear();
        (self.entries).extend(
            movers
                .iter()
                .map(|&index| Entry::new(&discs[index as usize], index)),
        );
        self.neighbours.rebuild(self.standing, &self.entries);
        let (tiles, mut order) = (Tiles::new(axes), Vec::new());
        let all = (&mut *discs, &mut self.mover.turns[..], 0);
        move_clear(
            all,
            movers.iter().copied(),
            (&self.neighbours, &tiles),
            &mut order,
        );
        order.sort_unstable();
        self.move_in_order(discs, &order, &tiles);
    }

    fn enter_all(&mut self, discs: &[Disc], workers: DiscWorkers) {
        self.entries.resize(discs.len(), Entry::default());
        let pieces = discs.chunks(PIECE).zip(self.entries.chunks_mut(PIECE));
        workers.share(pieces.enumerate(), |pieces| {
            for (piece, (discs, entries)) in pieces {
                for (index, (disc, entry)) in (piece * PIECE..).zip(discs.iter().zip(entries)) {
                    *entry = Entry::new(disc, index as u32);
                }
            }
        });
    }

    /// Moves the discs that may touch, and the discs that they push.
    fn move_in_order(&mut self, discs: &mut [Disc], order: &[Ranked], tiles: &Tiles) {
        for (place, &(_, first)) in order.iter().enumerate() {
            // The order of rank is unrelated to the order in memory, so later discs are prefetched.
            if let Some(&(_, later)) = order.get(place + LANES) {
                discs[later as usize].prefetch();
                prefetch_index(&self.mover.turns, later as usize);
            }
            if let Some(&(_, next)) = order.get(place + LANES / 2) {
                self.neighbours.prefetch(&discs[next as usize]);
            }
            let mut next =
                Some((first, None)).filter(|_| self.mover.turns[first as usize] != Turn::Done);
            while let Some((index, lane)) = next {
                let motion = (self.mover).move_among(discs, (index, lane), &self.neighbours, tiles);
                (self.gathering).note(discs, index, &self.mover.contacts, motion);
                next = (self.mover.next_pushed()).map(|(index, lane)| (index, Some(lane)));
            }
        }
        self.gathering.finish(discs);
    }
}

/// Steers the discs at the indices `places` of a piece. `first` is the index of the piece in the whole crowd. Moves the
/// discs that can touch no other disc, and adds the rest to `order`.
fn move_clear(
    (discs, turns, first): (&mut [Disc], &mut [Turn], u32),
    places: impl Iterator<Item = u32>,
    (neighbours, tiles): (&Neighbours, &Tiles),
    order: &mut Vec<Ranked>,
) {
    let (mut places, mut mover) = (places.peekable(), Mover::default());
    while places.peek().is_some() {
        let (mut awake, mut count) = ([0; BATCH], 0);
        while count < BATCH
            && let Some(place) = places.next()
        {
            let disc = &discs[place as usize];
            turns[place as usize] = Turn::Waiting(Vector::ZERO);
            if !disc.is_asleep() && disc.is_valid() {
                neighbours.prefetch(disc);
                (awake[count], count) = (place, count + 1);
            }
        }
        let mut motions = [Default::default(); BATCH / LANES];
        for (places, motions) in awake[..count].chunks(LANES).zip(&mut motions) {
            *motions = steering::steer(discs, first, places, neighbours);
        }
        for (lane, &place) in awake[..count].iter().enumerate() {
            let (disc, index) = (&mut discs[place as usize], first + place);
            let (motion, memory) = (motions[lane / LANES].lane(lane % LANES), &mut disc.memory);
            (memory.obstacle, memory.was_pushed, memory.has_gathered) = (None, false, false);
            let is_clear =
                |disc: &Disc, motion| !steering::may_touch(disc, index, motion, neighbours);
            // A wall may turn the disc towards a neighbour that it would have missed.
            let alone = is_clear(disc, motion)
                .then(|| mover.deflect(disc, motion, tiles))
                .filter(|&deflected| deflected == motion || is_clear(disc, deflected));
            turns[place as usize] = if let Some(deflected) = alone {
                Mover::move_alone(disc, deflected);
                Turn::Done
            } else {
                order.push((Reverse(disc.rank()), index));
                Turn::Waiting(motion)
            };
        }
    }
}
