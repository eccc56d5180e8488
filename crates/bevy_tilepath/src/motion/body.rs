//! What moving a character leaves for the next tick. All of it can be worked out again, so none is saved.

use bevy::math::Affine2;
use bevy::prelude::*;

use super::rail::Rail;
use crate::map::Places;

#[derive(Component, Debug, Default)]
pub(crate) struct Body {
    pub(super) mode: Mode,
    /// Its translation as the last tick left it. If that differs now, the game has moved it.
    pub(super) placed: Vec2,
    /// The velocity that its path last gave it, if it still has that.
    pub(super) driven: Option<Vec2>,
    pub(super) paused: bool,
    /// From its parent's space to the world's.
    pub(super) parent: Option<Box<Affine2>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Mode {
    /// Nothing is known of it yet.
    #[default]
    New,
    /// It has nothing to do until something changes.
    Resting,
    Rolling(Rail),
    /// It is shedding speed that does not lead along its path.
    Skidding,
    /// Each tick must look at it afresh.
    Loose,
}

impl Body {
    /// Drops all that rests on where it is.
    pub(super) fn unsettle(&mut self) {
        if matches!(self.mode, Mode::Resting | Mode::Rolling(_)) {
            self.mode = Mode::Loose;
        }
    }

    #[inline]
    pub(super) fn rail(&mut self) -> Option<&mut Rail> {
        match &mut self.mode {
            Mode::Rolling(rail) => Some(rail),
            _ => None,
        }
    }

    /// Moves it to its place on its rail, after a stride.
    #[inline(always)]
    pub(super) fn roll_on(&mut self, transform: &mut Transform) {
        if let Some(rail) = self.rail() {
            rail.find_calm();
            let position = rail.position();
            self.place(position, transform);
        }
    }

    pub(super) fn to_world(&self, local: Vec2) -> Vec2 {
        self.parent
            .as_ref()
            .map_or(local, |parent| parent.transform_point2(local))
    }

    /// Moves it to a point of the world, and leaves its z alone.
    #[inline]
    pub(super) fn place(&mut self, world: Vec2, transform: &mut Transform) {
        self.placed = self.to_local(world);
        (transform.translation.x, transform.translation.y) = self.placed.into();
    }

    #[inline]
    fn to_local(&self, world: Vec2) -> Vec2 {
        self.parent
            .as_ref()
            .map_or(world, |parent| parent.inverse().transform_point2(world))
    }

    /// Whether a point of the world can be had in its parent's space.
    pub(super) fn has_room(&self) -> bool {
        self.parent
            .as_ref()
            .is_none_or(|parent| parent.matrix2.determinant().is_normal())
    }
}

/// Parents' transforms cannot be read while their children's are being written, so they are noted first.
pub(super) fn place_parents(mut children: Query<(&ChildOf, &mut Body)>, places: Places) {
    for (child_of, mut body) in &mut children {
        let parent = places.transform(child_of.parent());
        let parent = parent.filter(|&parent| parent != Affine2::IDENTITY);
        if body.parent.as_deref() != parent.as_ref() {
            body.parent = parent.map(Box::new);
            body.unsettle();
        }
    }
}
