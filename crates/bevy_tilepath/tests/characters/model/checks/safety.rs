//! The first rule of movement: walls, edges, floors, speeds, doors and allowances.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use super::{Fault, Rule, Seen, require};
use crate::game::HZ;
use crate::model::play::{HEIGHT, Play, Report};
use crate::model::rules::character::{Character, Door};
use crate::model::rules::geometry::{BLUR, Cell};
use crate::model::rules::terrain::{UNIT, ways_round};
use crate::model::script::{Body, Trait};

/// A paused walker or disc has braked after this many ticks.
const BRAKING_TICKS: u32 = 40;
/// How many steps from the ends of a portal a disc may leave and land, if others leave it no room nearer.
const FARTHEST_BOARDING: u32 = 2;
const FARTHEST_LANDING: u32 = 8;

/// One tick's move on one floor, in tiles.
#[derive(Clone, Copy)]
struct Stride {
    from: Vec2,
    to: Vec2,
    /// The longest way that the character can have taken between the two.
    reach: f32,
}

impl Play<'_> {
    /// Checks that a character has come to where it is by legal steps, and updates its places.
    pub(super) fn check_move(&mut self, who: &mut Character, seen: &Seen) -> Result<(), Fault> {
        let (shape, point) = (self.script.shape, seen.position.xy());
        let is_level = seen.position.is_finite() && (seen.position.z - HEIGHT).abs() < 0.02;
        require!(is_level, LeftPlane, "is at {}", seen.position);

        who.former_places = who.places.clone();
        let mut stride = Stride {
            from: shape.in_tiles(who.point, who.size()),
            to: shape.in_tiles(point, who.size()),
            reach: shape.most_tiles(who.top_speed() / HZ),
        };
        let link = seen.reports.iter().find_map(|report| match *report {
            Report::Link(from, to) => Some((from, to)),
            _ => None,
        });
        if let Some((from, to)) = link {
            // A disc lands where there is room, and its event may name the end of the portal all the same.
            let under = shape.cells_at(stride.to, seen.floor, BLUR)[0];
            let landing = if matches!(who.body, Body::Disc(_)) {
                under
            } else {
                to
            };
            self.check_link(who, [from, to], landing)?;
            // A crossing is finished even if its portal or the allowance has gone meanwhile.
            if let Some(purse) = who.purse.as_mut().filter(|_| who.crossing.is_some()) {
                purse.paid_to = None;
            }
            (who.places, stride.from) = (vec![landing], shape.centre(landing));
        } else {
            self.check_speed(who, point)?;
        }
        let ends = self.game.get::<LinkCrossing>(who.entity).ends();
        who.crossing = ends.map(|(from, _)| {
            let far_ends = || self.model.terrain.far_ends(shape.cell(from)).collect();
            who.crossing.take().unwrap_or_else(far_ends)
        });
        require!(
            seen.floor == who.places[0].floor,
            FalseLink,
            "is on floor {} with no link to it",
            seen.floor
        );
        if link.is_some() || point != who.point {
            who.stirred_on = self.tick;
            who.places = self.places_after(who, stride)?;
        }
        if who.places != who.former_places {
            who.moved_on = self.tick;
            self.pass_door(who);
        }
        self.check_allowance(who, seen, stride.to)
    }

    fn check_speed(&self, who: &Character, point: Vec2) -> Result<(), Fault> {
        let (shape, terrain, distance) = (
            self.script.shape,
            &self.model.terrain,
            point.distance(who.point),
        );
        // An occupant finishes the steps that it was granted, however long those take.
        let has_braked = who.is_paused
            && who.quiet_ticks > BRAKING_TICKS
            && who.body == Body::Walker
            && !who.is_steered
            && who.thrown == 0.0
            && who.heard.arrival.is_none_or(|arrival| !arrival.is_outdated)
            && terrain.can_stand(who, who.places[0]);
        let may_move = self.model.is_active(who) && !has_braked;
        require!(
            may_move || distance < 1e-3,
            MovedWhileStopped,
            "moved {distance} while paused or disabled"
        );

        // The plugin learns the weight under a character a tick late, so this waits for a tick with no change.
        let is_slowed = |&place: &Cell| {
            who.has(Trait::TerrainSpeed)
                && who.quiet_ticks > 0
                && who.moved_on + 1 < self.tick
                && terrain.can_stand(who, place)
                && shape.outside(place, shape.in_tiles(point, who.size())) < -BLUR
        };
        let weight = who
            .sure_place()
            .filter(is_slowed)
            .map_or(1, |place| terrain.weight(who, place));
        let most = (who.speed / weight as f32).max(who.thrown) / HZ;
        require!(
            distance <= most * 1.002 + 0.005,
            TooFast,
            "moved {distance}, and may move {most}"
        );
        Ok(())
    }

    fn check_link(
        &mut self,
        who: &Character,
        [from, to]: [Cell; 2],
        landing: Cell,
    ) -> Result<(), Fault> {
        let terrain = &self.model.terrain;
        let is_near = |start: Cell, end: Cell, most: u32| {
            let cost = || {
                terrain.least_cost(
                    who,
                    start,
                    false,
                    |place| place.floor == start.floor,
                    |place| place == end,
                )
            };
            start == end
                || (matches!(who.body, Body::Disc(_))
                    && cost().is_some_and(|cost| cost <= most * UNIT))
        };
        let is_at_portal = who
            .places
            .iter()
            .any(|&place| is_near(place, from, FARTHEST_BOARDING));
        let leads_there =
            |far| (to == far || to == landing) && is_near(far, landing, FARTHEST_LANDING);
        let far_ends = (who.crossing.clone()).unwrap_or_else(|| terrain.far_ends(from).collect());
        let is_legal =
            is_at_portal && far_ends.into_iter().any(leads_there) && self.model.is_active(who);
        require!(
            is_legal,
            FalseLink,
            "took a link from {from:?} to {to:?}, and landed on {landing:?}"
        );
        require!(
            terrain.can_stand(who, landing),
            EnteredWall,
            "landed on {landing:?}"
        );
        let is_door = terrain.enters_door(who, from, landing);
        require!(
            !is_door || self.may_pass_door(who, from, landing),
            DoorUnannounced,
            "landed on {landing:?}"
        );
        self.tally.count("link");
        Ok(())
    }

    /// The places under the end of a stride that legal steps lead to. There must be one.
    fn places_after(&self, who: &Character, stride: Stride) -> Result<Vec<Cell>, Fault> {
        let under = self
            .script
            .shape
            .cells_at(stride.to, who.places[0].floor, BLUR);
        if under == who.places {
            return Ok(under);
        }
        let reached = |heeds_doors| {
            let mut places = self.places_along(who, stride, heeds_doors);
            places.retain(|place| under.contains(place));
            places.sort_unstable_by_key(|place| (place.r, place.q));
            places
        };
        let (places, tile) = (reached(true), self.script.shape.tile(under[0]));
        if places.is_empty() {
            let is_open = under
                .iter()
                .any(|&place| self.model.terrain.can_stand(who, place));
            require!(
                reached(false).is_empty(),
                DoorUnannounced,
                "went on to {tile}, with {:?}",
                who.door
            );
            require!(is_open, EnteredWall, "went on to {tile}");
        }
        require!(
            !places.is_empty(),
            CrossedEdge,
            "went on to {tile}, where no legal steps lead"
        );
        Ok(places)
    }

    /// Floods from a character's places through the cells that a stride can have touched.
    ///
    /// A fast character may turn several corners in one tick, so the straight line between its ends will not do.
    fn places_along(&self, who: &Character, stride: Stride, heeds_doors: bool) -> Vec<Cell> {
        let (shape, terrain) = (self.script.shape, &self.model.terrain);
        let is_near = |place| {
            let detour = shape.outside(place, stride.from).max(0.0)
                + shape.outside(place, stride.to).max(0.0);
            detour <= stride.reach * 1.01 + 2.0 * BLUR
        };
        let mut places = who.places.clone();
        let mut next = 0;
        while let Some(&from) = places.get(next) {
            next += 1;
            let is_allowed = |offset, crosses_door: bool| {
                let to = from.plus(offset);
                !heeds_doors
                    || !(crosses_door || terrain.enters_door(who, from, to))
                    || self.may_pass_door(who, from, to)
            };
            let by_side = |&&side: &&(i32, i32)| {
                is_near(from.plus(side))
                    && (terrain.can_step(who, from, side) || terrain.can_escape(who, from, side))
                    && is_allowed(side, terrain.crosses_door(who, from, side))
            };
            // A diagonal that goes exactly through a corner enters neither of the cells beside it.
            let by_corner = |&&corner: &&(i32, i32)| {
                let has_door = |[first, second]: [(i32, i32); 2]| {
                    terrain.crosses_door(who, from, first)
                        || terrain.crosses_door(who, from.plus(first), second)
                };
                is_near(from.plus(corner))
                    && terrain.can_step_diagonally(who, from, corner)
                    && is_allowed(corner, ways_round(corner).into_iter().all(has_door))
            };
            for &offset in shape
                .sides()
                .iter()
                .filter(by_side)
                .chain(shape.corners().iter().filter(by_corner))
            {
                if !places.contains(&from.plus(offset)) {
                    places.push(from.plus(offset));
                }
            }
        }
        places
    }

    fn may_pass_door(&self, who: &Character, from: Cell, to: Cell) -> bool {
        let is_let_on = matches!(who.door, Some(Door::Open(cell) | Door::Entered(cell)) if to.covers(who.size(), cell));
        is_let_on
            || !who.has(Trait::Cautious)
            || who.is_steered
            || !self.model.terrain.can_stand(who, from)
    }

    /// A call of `let_on` is good for one visit, so it lapses when the character has entered the door and left it.
    fn pass_door(&mut self, who: &mut Character) {
        let count_on = |cell| {
            who.places
                .iter()
                .filter(|place| place.covers(who.size(), cell))
                .count()
        };
        match who.door {
            Some(Door::Open(cell)) if count_on(cell) == who.places.len() => {
                who.door = Some(Door::Entered(cell));
                self.tally.count("door passed");
            }
            Some(Door::Entered(cell)) if count_on(cell) == 0 => who.door = None,
            _ => {}
        }
    }

    /// Charges the least that the way can have cost, each time that a character on its way is well inside a new tile.
    fn check_allowance(
        &mut self,
        who: &mut Character,
        seen: &Seen,
        point: Vec2,
    ) -> Result<(), Fault> {
        use PathState::*;
        let Some(mut purse) = who.purse else {
            return Ok(());
        };
        let shown = self.game.get::<MoveAllowance>(who.entity).left();
        let rests = who.state == seen.state
            && matches!(seen.state, Idle | Arrived)
            && seen
                .reports
                .iter()
                .all(|report| matches!(report, Report::Entered(..)));
        require!(
            !rests || who.is_steered || shown == purse.shown,
            AllowanceLost,
            "paid {} at rest",
            purse.shown - shown
        );
        purse.shown = shown;

        let is_on_its_way = |state| matches!(state, Walking | Waiting | Halted | AtLink);
        let pays = !who.is_steered
            && who.thrown == 0.0
            && is_on_its_way(who.state)
            && (is_on_its_way(seen.state) || seen.state == Arrived);
        let inside = who
            .sure_place()
            .filter(|&place| self.script.shape.outside(place, point) < -0.2);
        match (purse.paid_to, inside) {
            (Some(from), Some(to)) if pays && from != to => {
                let cost = self.model.terrain.least_cost(
                    who,
                    from,
                    purse.by_weight,
                    |_| true,
                    |place| place == to,
                );
                purse.left -= cost
                    .filter(|_| self.model.terrain.can_stand(who, from))
                    .map_or(0, i64::from);
                require!(
                    purse.left >= 0,
                    AllowanceExceeded,
                    "came from {from:?}, and owes {}",
                    -purse.left
                );
                purse.paid_to = inside;
                self.tally.count("step paid");
            }
            (Some(_), _) if pays => {}
            _ => purse.paid_to = who.sure_place(),
        }
        who.purse = Some(purse);
        Ok(())
    }
}
