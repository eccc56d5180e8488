//! Random exponential backoff for characters that have a `NavObstacle`.
//!
//! Two such characters that meet head on step to the same side at the same time, again and again. So a character whose
//! routes stop getting cheaper waits for a pseudo-random time before its next search.

use tilepath::NavPos;

/// The upper bound of the wait starts at `FIRST_WAIT` ticks, and doubles at most `DOUBLINGS` times.
const FIRST_WAIT: u32 = 8;
const DOUBLINGS: u32 = 3;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Backoff {
    /// The weight of the cheapest route found so far for this order.
    least_weight: Option<f64>,
    /// The number of routes found since that cheapest route.
    attempts: u32,
    ticks_left: u32,
}

impl Backoff {
    pub(crate) fn note_route(&mut self, from: NavPos, weight: f64) {
        if self.least_weight.is_none_or(|least| weight < least) {
            (self.least_weight, self.attempts) = (Some(weight), 0);
        } else {
            self.attempts = self.attempts.wrapping_add(1);
        }
        // A single longer route is an ordinary detour, and causes no wait.
        self.ticks_left = self.attempts.checked_sub(2).map_or(0, |repeats| {
            jitter(from, self.attempts) % (FIRST_WAIT << repeats.min(DOUBLINGS))
        });
    }

    /// Counts a tick, and says whether the search must still wait.
    pub(crate) fn tick(&mut self) -> bool {
        let waits = self.ticks_left > 0;
        self.ticks_left = self.ticks_left.saturating_sub(1);
        waits
    }
}

/// A number that looks random, and is the same on every run and machine.
fn jitter(tile: NavPos, attempts: u32) -> u32 {
    let mix = |hash: u32, part: u32| (hash ^ part).wrapping_mul(0x9E37_79B9).rotate_left(15);
    [tile.x as u32, tile.y as u32, attempts]
        .into_iter()
        .fold(0, mix)
}
