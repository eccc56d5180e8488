//! Who gives way to whom. The solvers of occupants and of discs share these settings and this rule.

/// The settings behind the builders of [`CrowdAgent`](crate::CrowdAgent) and the fields of [`Disc`](crate::Disc).
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub struct Precedence {
    /// The higher priority goes first.
    pub priority: i32,
    /// One layer to a bit.
    pub layers: u32,
    /// The only team that may nudge the body while it rests.
    pub team: Option<u32>,
    /// Whether the body never makes way.
    pub holds_ground: bool,
}

impl Default for Precedence {
    fn default() -> Self {
        Self {
            priority: 0,
            layers: 1,
            team: None,
            holds_ground: false,
        }
    }
}

impl Precedence {
    /// Whether a body makes way for another. Teams matter only while the body rests.
    #[inline]
    pub fn yields_to(self, other: Self, is_resting: bool) -> bool {
        !self.holds_ground && (!is_resting || self.team.is_none() || self.team == other.team)
    }
}
