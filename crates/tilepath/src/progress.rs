//! Measures whether a character is getting closer to its goal. The solvers for occupants and for discs share this.

/// How close a character has come to the goal of one order, and how much time it has lost since it last came closer.
///
/// The *potential* is the smallest remaining distance that the character has had. Only a new order raises it, or a push
/// from a higher-ranking character that is making progress. So the potential can fall only a limited number of times.
/// The timers here keep running until it falls. A solver that makes fewer attempts as the timers grow must therefore
/// terminate.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub struct Progress {
    potential: u32,
    /// The smallest remaining distance on the current route. It is above the potential after a change to a longer
    /// route.
    mark: u32,
    delay: f32,
    standstill: f32,
}

impl Progress {
    /// The progress of a character that starts with this distance to go.
    pub fn new(left: u32) -> Self {
        Self {
            potential: left,
            mark: left,
            ..Self::default()
        }
    }

    /// Records the remaining distance, and returns whether the potential has fallen.
    #[inline]
    pub fn advance(&mut self, left: u32) -> bool {
        self.mark = self.mark.min(left);
        let has_fallen = left < self.potential;
        if has_fallen {
            *self = Self::new(left);
        }
        has_fallen
    }

    /// Records a change of route. The potential does not change.
    pub fn reroute(&mut self, left: u32) {
        self.mark = left;
    }

    /// Raises the potential of a character that was pushed back by a higher-ranking character that is making progress.
    pub fn forgive(&mut self, left: u32) {
        (self.potential, self.mark) = (left.max(self.potential), left.max(self.mark));
    }

    /// Starts the timers of a resting character that was displaced by another character. The standstill timer continues
    /// from the value in `by`, so that two characters cannot displace each other endlessly.
    pub fn disturb(&mut self, by: &Self) {
        (self.delay, self.standstill) = (0.0, by.standstill);
    }

    /// Adds time in which the character waited, or moved without getting closer.
    #[inline]
    pub fn lose(&mut self, time: f32) {
        self.delay += time;
        self.standstill += time;
    }

    /// Lowers the standstill timer to that of another character that this one has met. A whole queue thus learns that
    /// its front is moving. Call [`lose`](Self::lose) afterwards, or two characters could keep resetting each other's
    /// timer.
    #[inline]
    pub fn share(&mut self, other: &Self) {
        self.standstill = self.standstill.min(other.standstill);
    }

    /// The smallest remaining distance that the character has had.
    pub fn potential(&self) -> u32 {
        self.potential
    }

    /// The smallest remaining distance that the character has had on its current route.
    pub fn mark(&self) -> u32 {
        self.mark
    }

    /// The time that the character has lost since its potential fell.
    pub fn delay(&self) -> f32 {
        self.delay
    }

    /// The time that the character has lost since the potential of any character in the same jam fell, including its
    /// own.
    pub fn standstill(&self) -> f32 {
        self.standstill
    }
}
