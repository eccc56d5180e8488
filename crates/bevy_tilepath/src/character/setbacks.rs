//! Two carriers of obstacles that meet head on step aside the same way at the same time, again and again.
//! So one whose routes get no shorter hesitates before its next search, and for another time than the other.

use tilepath::NavPos;

/// The longest wait doubles from this many ticks with each setback, this often.
const FIRST_WAIT: u32 = 8;
const DOUBLINGS: u32 = 3;

/// How the routes for one order have fared.
#[derive(Debug, Default)]
pub(crate) struct Setbacks {
    least_weight: Option<f64>,
    /// The routes since that one.
    count: u32,
    wait: u32,
}

impl Setbacks {
    pub(crate) fn note_route(&mut self, from: NavPos, weight: f64) {
        if self.least_weight.is_none_or(|least| weight < least) {
            (self.least_weight, self.count) = (Some(weight), 0);
        } else {
            self.count = self.count.wrapping_add(1);
        }
        // One setback is an ordinary detour.
        self.wait = self.count.checked_sub(2).map_or(0, |repeats| {
            scatter(from, self.count) % (FIRST_WAIT << repeats.min(DOUBLINGS))
        });
    }

    /// Whether to put off a search for one more tick.
    pub(crate) fn hesitates(&mut self) -> bool {
        let wait = self.wait;
        self.wait = wait.saturating_sub(1);
        wait > 0
    }
}

/// A number that looks random, and is the same on every run and machine.
fn scatter(tile: NavPos, count: u32) -> u32 {
    let mix = |hash: u32, part: u32| (hash ^ part).wrapping_mul(0x9E37_79B9).rotate_left(15);
    [tile.x as u32, tile.y as u32, count]
        .into_iter()
        .fold(0, mix)
}
