//! Occupants and discs keep their distance from each other.

use bevy::prelude::*;

use super::{Fault, Rule, require};
use crate::game::HZ;
use crate::model::play::{Play, Report};
use crate::model::rules::character::Character;
use crate::model::script::Body;

impl Play<'_> {
    /// No move may bring two bodies too near. Those that the game has put too near each other need time to part.
    pub(super) fn check_distances(
        &self,
        before: &[Vec2],
        reports: &[(Entity, Report)],
    ) -> Result<(), Fault> {
        let all: Vec<_> = self.model.characters.iter().zip(before).collect();
        let has_landed = |who: &Character| {
            reports
                .iter()
                .any(|&(entity, report)| entity == who.entity && matches!(report, Report::Link(..)))
        };
        for (index, &((name, one), &was)) in all
            .iter()
            .enumerate()
            .filter(|(_, ((_, one), was))| one.point != **was)
        {
            for (_, &((other_name, other), &other_was)) in
                all.iter().enumerate().filter(|other| other.0 != index)
            {
                let offset = one.point - other.point;
                if offset.x.abs() > 64.0
                    || one.places[0].floor != other.places[0].floor
                    || !one.collides_with(other)
                {
                    continue;
                }
                // A character that has just grown is off its centres, and may have to brush past others to reach one.
                if [one, other].iter().any(|who| {
                    who.resized_on
                        .is_some_and(|tick| self.tick < tick + HZ as u32)
                }) {
                    continue;
                }
                let room = self.room_between(one, other, offset);
                let was_apart = || self.room_between(one, other, was - other_was) >= 1.0;
                require!(
                    room >= 0.99 || !(has_landed(one) || was_apart()),
                    Overlap,
                    "on tick {}, #{name} ({:?}) and #{other_name} ({:?}) have {room} of their least distance",
                    self.tick,
                    one.body,
                    other.body
                );
            }
        }
        Ok(())
    }

    /// The distance between two bodies at a local offset, as a share of the least that they must keep.
    fn room_between(&self, one: &Character, other: &Character, offset: Vec2) -> f32 {
        let touching = offset.length() / (one.radius() + other.radius());
        match (one.body, other.body) {
            (Body::Occupant, Body::Occupant) => {
                let overhang = (one.size() + other.size() - 2) as f32 / 2.0;
                (self.script.shape.in_tiles(offset, 1).abs() - overhang)
                    .max(Vec2::ZERO)
                    .length()
                    / 0.7
            }
            (Body::Disc(_), Body::Disc(_)) => touching / 0.84,
            // The manual gives no figure for a disc and an occupant, and an occupant's steps cannot bend.
            _ => touching / 0.6,
        }
    }
}
