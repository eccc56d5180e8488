use super::{NavPos, Role};

/// The type of a [`Link`], which decides which of its stops are connected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum LinkKind {
    /// Connects each stop to the next one in the list. A stop includes every [`Role::Stairs`] cell that is connected to
    /// the stop's cell.
    Stairs,
    /// Connects every stop to every other stop. A stop includes every [`Role::Elevator`] cell that is connected to the
    /// stop's cell.
    Elevator,
    /// Connects exactly two cells, which need no role.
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

/// How a character moves from one end of a link to the other. It has no effect on searches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum LinkTravel {
    /// The character is teleported to the far end.
    #[default]
    Instant,
    /// The character walks to the far end in a straight line at its normal speed, as on a ramp.
    Walked,
    /// The game moves the character, for example in a jump or a climb, and tells the plugin when the move is finished.
    ByGame,
}

/// A connection between cells that need not be neighbours: stairs, an elevator or a portal.
///
/// The positions that a link connects are its *stops*. Add a link to a map with
/// [`NavGrid::add_link`](crate::NavGrid::add_link).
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
    /// Creates an enabled, two-way link. One use costs 10 for stairs and elevators, and 1 for a portal.
    ///
    /// If `name` is empty, the map generates a name when the link is added.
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

    /// Sets the total cost of one use of the link. The weight of the cell at the far end is not added.
    ///
    /// The cost must be from 0 to 10,000, or the map refuses the link. The map rounds it to two decimals.
    #[must_use]
    pub fn with_cost(self, cost: f64) -> Self {
        Self { cost, ..self }
    }

    /// With `true`, the link leads only from earlier stops to later stops. The default is `false`.
    #[must_use]
    pub fn with_one_way(self, one_way: bool) -> Self {
        Self { one_way, ..self }
    }

    /// Locks the link, so that only walkers that hold `key` can use it.
    #[must_use]
    pub fn with_key(self, key: impl Into<String>) -> Self {
        Self {
            key: Some(key.into()),
            ..self
        }
    }

    /// Sets how a character moves to the far end. The default is [`LinkTravel::Instant`].
    #[must_use]
    pub fn with_travel(self, travel: LinkTravel) -> Self {
        Self { travel, ..self }
    }

    /// Sets how many seconds a character waits before it takes the link. A map refuses a pause that is negative or not
    /// finite.
    ///
    /// If the link sets no pause, an [instant](LinkTravel::Instant) link uses the character's own pause setting, and
    /// other links have no pause.
    #[must_use]
    pub fn with_pause(self, seconds: f32) -> Self {
        Self {
            pause: Some(seconds),
            ..self
        }
    }

    /// The link's name, which identifies it on a map.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the link is stairs, an elevator or a portal.
    pub fn kind(&self) -> LinkKind {
        self.kind
    }

    /// The stops, in order.
    pub fn stops(&self) -> &[NavPos] {
        &self.stops
    }

    /// The total cost of one use.
    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// Whether the link leads only from earlier stops to later ones.
    pub fn is_one_way(&self) -> bool {
        self.one_way
    }

    /// The key that a walker needs to use the link, if any.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// How a character moves to the far end.
    pub fn travel(&self) -> LinkTravel {
        self.travel
    }

    /// How many seconds a character waits before it takes the link, or `None` if the link sets no pause.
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

    /// Whether the link can be used. See [`NavGrid::set_link_enabled`](crate::NavGrid::set_link_enabled).
    pub fn is_enabled(&self) -> bool {
        self.enabled
    }
}
