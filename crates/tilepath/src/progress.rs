//! Whether a character is getting anywhere. The solvers of occupants and of discs share this measure.

/// How far a character has got under one order, and how much time it has lost since it last got further.
///
/// The *potential* is the least distance that the character has had left. Only a new order raises it, or the progress
/// of one that outranks the character, so it can fall only so often. Every clock here runs on until it does, and a solver that tries less and less as the clocks
/// run must therefore come to an end.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub struct Progress {
    potential: u32,
    /// The least distance left on the present route. It is above the potential after a change to a longer route.
    mark: u32,
    delay: f32,
    standstill: f32,
}

impl Progress {
    /// The progress of a character that sets out with this distance to go.
    pub fn new(left: u32) -> Self {
        Self {
            potential: left,
            mark: left,
            ..Self::default()
        }
    }

    /// Notes the distance that is left, and says whether the potential has fallen.
    #[inline]
    pub fn advance(&mut self, left: u32) -> bool {
        self.mark = self.mark.min(left);
        let has_fallen = left < self.potential;
        if has_fallen {
            *self = Self::new(left);
        }
        has_fallen
    }

    /// Notes a change of route, which leaves the potential as it is.
    pub fn reroute(&mut self, left: u32) {
        self.mark = left;
    }

    /// Raises the potential of a character that has been pushed back by one that outranks it, and is getting further.
    pub fn forgive(&mut self, left: u32) {
        (self.potential, self.mark) = (left.max(self.potential), left.max(self.mark));
    }

    /// Starts the clocks of a character that another has moved from its rest. They go on from the other's standstill,
    /// so that two cannot put each other off their places for ever.
    pub fn disturb(&mut self, by: &Self) {
        (self.delay, self.standstill) = (0.0, by.standstill);
    }

    /// Counts time in which the character has waited, or has moved in vain.
    #[inline]
    pub fn lose(&mut self, time: f32) {
        self.delay += time;
        self.standstill += time;
    }

    /// Takes in the progress of another character that this one has met. The whole of a queue thus learns that its
    /// front is moving. Call [`lose`](Self::lose) afterwards, or two could keep each other's hopes up for ever.
    #[inline]
    pub fn share(&mut self, other: &Self) {
        self.standstill = self.standstill.min(other.standstill);
    }

    /// The least distance that the character has had left.
    pub fn potential(&self) -> u32 {
        self.potential
    }

    /// The least distance that the character has had left on its present route.
    pub fn mark(&self) -> u32 {
        self.mark
    }

    /// The time that the character has lost since its potential fell.
    pub fn delay(&self) -> f32 {
        self.delay
    }

    /// The time that it has lost since its potential fell, or that of anyone in the same jam.
    pub fn standstill(&self) -> f32 {
        self.standstill
    }
}
