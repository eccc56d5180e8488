use super::{NavPos, Role};

/// How a link joins its stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum LinkKind {
    /// Joins each stop to the next. A stop stands for its whole cluster of stairs cells.
    Stairs,
    /// Joins every stop to every other. A stop stands for its whole cluster of elevator cells.
    Elevator,
    /// Joins two single cells.
    Portal,
}

impl LinkKind {
    /// The role that the cell of each stop must have.
    pub(crate) fn role(self) -> Option<Role> {
        match self {
            Self::Stairs => Some(Role::Stairs),
            Self::Elevator => Some(Role::Elevator),
            Self::Portal => None,
        }
    }

    pub(crate) fn default_cost(self) -> f64 {
        match self {
            Self::Stairs | Self::Elevator => 10.0,
            Self::Portal => 1.0,
        }
    }
}

/// How a character gets from one end of a link to the other. No search reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum LinkTravel {
    /// The character is put on the far end at once, as by a teleporter.
    #[default]
    Instant,
    /// The character walks there in a straight line at its own speed, as on a ramp.
    Walked,
    /// The game moves the character, as for a jump or a climb, and says when that is done.
    ByGame,
}

/// A way between cells that are not neighbours: stairs, an elevator or a portal.
///
/// ```
/// use tilepath::{Link, LinkKind, NavPos};
///
/// let (top, bottom) = (NavPos::new(1, 1).on_floor(1), NavPos::new(0, 2));
/// let chute = Link::new("Chute", LinkKind::Portal, [top, bottom])
///     .with_cost(2.0)
///     .with_one_way(true);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub(crate) name: String,
    pub(crate) kind: LinkKind,
    pub(crate) stops: Vec<NavPos>,
    pub(crate) cost: f64,
    pub(crate) one_way: bool,
    pub(crate) key: Option<String>,
    pub(crate) enabled: bool,
    pub(crate) travel: LinkTravel,
    pub(crate) pause: Option<f32>,
}

impl Link {
    /// A link in service both ways. A use costs 10 for stairs and elevators, and 1 for a portal.
    ///
    /// A map makes up a name for a link whose name is empty.
    pub fn new(
        name: impl Into<String>,
        kind: LinkKind,
        stops: impl IntoIterator<Item = NavPos>,
    ) -> Self {
        Self {
            name: name.into(),
            kind,
            stops: stops.into_iter().collect(),
            cost: kind.default_cost(),
            one_way: false,
            key: None,
            enabled: true,
            travel: LinkTravel::Instant,
            pause: None,
        }
    }

    /// Sets the whole cost of one use: from 0 to 10,000, kept to two decimals.
    #[must_use]
    pub fn with_cost(self, cost: f64) -> Self {
        Self { cost, ..self }
    }

    /// Lets the link lead only from earlier stops to later ones.
    #[must_use]
    pub fn with_one_way(self, one_way: bool) -> Self {
        Self { one_way, ..self }
    }

    /// Lets through only those who hold `key`.
    #[must_use]
    pub fn with_key(self, key: impl Into<String>) -> Self {
        Self {
            key: Some(key.into()),
            ..self
        }
    }

    /// Sets how a character gets to the far end.
    #[must_use]
    pub fn with_travel(self, travel: LinkTravel) -> Self {
        Self { travel, ..self }
    }

    /// Sets the seconds that a character waits before it takes the link. A map refuses a pause that is negative or not finite.
    ///
    /// Without one, a character waits its own pause at an instant link, and not at all at any other.
    #[must_use]
    pub fn with_pause(self, seconds: f32) -> Self {
        Self {
            pause: Some(seconds),
            ..self
        }
    }

    /// The name that the map knows the link by.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How the link joins its stops.
    pub fn kind(&self) -> LinkKind {
        self.kind
    }

    /// The stops, in order.
    pub fn stops(&self) -> &[NavPos] {
        &self.stops
    }

    /// The whole cost of one use.
    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// Whether the link leads only from earlier stops to later ones.
    pub fn is_one_way(&self) -> bool {
        self.one_way
    }

    /// The key that the link asks for.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// How a character gets to the far end.
    pub fn travel(&self) -> LinkTravel {
        self.travel
    }

    /// The seconds that a character waits before it takes the link, if the link says.
    pub fn pause(&self) -> Option<f32> {
        self.pause
    }

    /// What is wrong with the pause, if anything.
    pub(crate) fn pause_problem(&self) -> Option<String> {
        let bad = self
            .pause
            .filter(|pause| !(0.0..f32::INFINITY).contains(pause))?;
        Some(format!(
            "pauses for {bad} seconds, but a pause must be finite and at least 0"
        ))
    }

    /// Whether the link is in service.
    pub fn is_enabled(&self) -> bool {
        self.enabled
    }
}
