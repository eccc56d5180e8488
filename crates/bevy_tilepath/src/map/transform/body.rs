//! Conversions between a character's `Transform` and its map's plane.
//!
//! Motion writes transforms, so it cannot read the parents' transforms through `WorldTransforms`. It uses the copy in
//! `Body` instead.

use bevy::math::Affine3A;
use bevy::prelude::*;

use crate::components::Body;
use crate::space::{ParentSpace, Plane};

impl Body {
    /// The plane of the character's map, or of its last map.
    #[inline]
    pub(crate) fn plane(&self) -> &Plane {
        (self.space.as_ref()).map_or(&Plane::FLAT, |space| &space.plane)
    }

    pub(crate) fn set_space(&mut self, space: Option<&ParentSpace>) {
        if self.space.as_deref() != space {
            self.space = space.copied().map(Box::new);
            self.invalidate();
        }
    }

    /// Sets the space of a character that has no parent. If `plane` is `None`, the character keeps its current plane.
    #[inline]
    pub(crate) fn set_world_space(&mut self, plane: Option<&Plane>) {
        if self.has_parent || plane.is_some_and(|plane| plane != self.plane()) {
            let plane = *plane.unwrap_or(self.plane());
            self.has_parent = false;
            self.set_space(ParentSpace::new(&Affine3A::IDENTITY, plane).as_ref());
        }
    }

    /// Whether the character is still at the point of the plane where its last tick left it.
    #[inline(always)]
    pub(crate) fn is_where_it_was_left(&self, transform: &Transform) -> bool {
        match &self.space {
            None => self.last_local.xy() == transform.translation.xy(),
            Some(space) => space.is_same_place(self.last_local, transform.translation),
        }
    }

    /// Records the character's translation if the game has moved it, and returns whether the game has.
    #[inline]
    pub(crate) fn notice_push(&mut self, transform: &Transform) -> bool {
        let is_pushed = !self.is_where_it_was_left(transform);
        if is_pushed {
            self.last_local = transform.translation;
            self.note_push();
        }
        is_pushed
    }

    #[inline]
    pub(crate) fn position(&self, transform: &Transform) -> Vec2 {
        self.position_at(transform.translation)
    }

    #[inline]
    pub(crate) fn position_at(&self, local: Vec3) -> Vec2 {
        (self.space.as_ref()).map_or(local.xy(), |space| space.position(local))
    }

    /// Moves the character to a point of the plane, and keeps its height above the plane. It never writes a value that
    /// is not finite.
    #[inline(always)]
    pub(crate) fn set_position(&mut self, point: Vec2, transform: &mut Transform) {
        if let Some(space) = &mut self.space {
            if let Some(local) = space.moved(transform.translation, point) {
                (self.last_local, transform.translation) = (local, local);
            }
        } else if point.is_finite() {
            (self.last_local.x, self.last_local.y) = point.into();
            (transform.translation.x, transform.translation.y) = point.into();
        }
    }

    /// The change of translation that moves the character this far along the plane's normal.
    pub(crate) fn across(&self, distance: f32) -> Vec3 {
        (self.space.as_ref()).map_or(Vec3::Z * distance, |space| space.across(distance))
    }

    /// Moves the character along the plane's normal, for example from one floor to another.
    pub(crate) fn raise(&mut self, distance: f32, transform: &mut Transform) {
        let rise = self.across(distance);
        if rise.is_finite() {
            transform.translation += rise;
            self.last_local = transform.translation;
        }
    }

    /// Whether points of the plane can be converted to the space of the character's parent.
    #[inline]
    pub(crate) fn has_invertible_parent(&self) -> bool {
        self.space.as_deref().is_none_or(ParentSpace::is_invertible)
    }
}
