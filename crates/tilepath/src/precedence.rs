//! Which body moves aside for which. The solvers for occupants and for discs share these settings and this rule.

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
    /// A bit mask of the layers that the body is on.
    pub layers: u32,
    /// If set, only this team may nudge the body while it rests.
    pub team: Option<u32>,
    /// Whether the body never moves aside.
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
    /// Whether this body moves aside for another. Teams matter only while this body rests.
    #[inline]
    pub fn yields_to(self, other: Self, is_resting: bool) -> bool {
        !self.holds_ground && (!is_resting || self.team.is_none() || self.team == other.team)
    }
}
