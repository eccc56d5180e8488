//! A character's progress over a link that takes time to cross.

use bevy::prelude::*;
use tilepath::NavPos;

/// Says whether a character is crossing a link that takes time. Every character has this component.
///
/// A link takes time if it is [walked](tilepath::LinkTravel::Walked), or if [the game animates
/// it](tilepath::LinkTravel::ByGame). A crossing begins with [`LinkStarted`](crate::LinkStarted) and ends with
/// [`LinkTaken`](crate::LinkTaken). During the crossing, the character counts as standing on the link's near end. New
/// orders, pauses and steering take effect after the crossing.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// #[derive(Component)]
/// struct Climb(Timer);
///
/// fn start(started: On<LinkStarted>, mut commands: Commands) {
///     if started.travel == LinkTravel::ByGame {
///         commands.entity(started.entity).insert(Climb(Timer::from_seconds(1.0, TimerMode::Once)));
///     }
/// }
///
/// fn climb(mut climbers: Query<(&mut Climb, &mut LinkCrossing)>, time: Res<Time>) {
///     for (mut climb, mut crossing) in &mut climbers {
///         if climb.0.tick(time.delta()).just_finished() {
///             crossing.finish();
///         }
///     }
/// }
/// ```
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[type_path = "bevy_tilepath"]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[doc(
    alias = "jump",
    alias = "climb",
    alias = "ramp",
    alias = "off_mesh_link"
)]
pub struct LinkCrossing(pub(crate) Option<Crossing>);

#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath"]
#[reflect(Serialize, Deserialize)]
pub(crate) struct Crossing {
    pub(crate) from: NavPos,
    pub(crate) to: NavPos,
    /// The link's far end, or a cell near it if a disc found no room there.
    pub(crate) landing: NavPos,
    /// The character's translation at the start of the crossing.
    pub(crate) start: Vec3,
    pub(crate) is_by_game: bool,
    /// From 0 to 1. A crossing that the game animates stays at 0 until the game finishes it.
    pub(crate) progress: f32,
    /// The speed along the slope, in world units per second. It is negative while the character goes back.
    pub(crate) speed: f32,
}

impl LinkCrossing {
    /// Returns the cell that the character started from and the cell that it will land on, or `None` if it is not
    /// crossing a link.
    pub fn ends(&self) -> Option<(NavPos, NavPos)> {
        self.0.map(|own| (own.from, own.landing))
    }

    /// Returns whether the game has to move the character over the link, and has not called [`finish`](Self::finish)
    /// yet.
    pub fn awaits_game(&self) -> bool {
        self.0
            .is_some_and(|own| own.is_by_game && own.progress < 1.0)
    }

    /// Tells the plugin that the game has finished animating the crossing.
    ///
    /// The next tick puts the character on the link's far end, and the character walks on. This method does nothing
    /// unless the crossing [awaits the game](Self::awaits_game).
    pub fn finish(&mut self) {
        if let Some(own) = self.0.as_mut().filter(|own| own.is_by_game) {
            own.progress = 1.0;
        }
    }

    /// Cancels the crossing, and leaves the character where its `Transform` is. [`LinkTaken`](crate::LinkTaken) does
    /// not fire.
    pub fn cancel(&mut self) {
        self.0 = None;
    }

    #[inline]
    pub(crate) fn is_under_way(&self) -> bool {
        self.0.is_some()
    }

    /// The translation that the plugin uses for the character. During a crossing, this is where the crossing started.
    #[inline]
    pub(crate) fn standing(&self, transform: &Transform) -> Vec3 {
        self.0
            .as_ref()
            .map_or(transform.translation, |own| own.start)
    }
}
