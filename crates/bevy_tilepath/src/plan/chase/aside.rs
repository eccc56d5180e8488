//! Makes a follower step out of the way of a leader that the game steers. Such a leader has no route, so a crowd cannot
//! clear a way for it.

use bevy::prelude::*;
use tilepath::{MovementRange, NavPos};

use super::{MoverItem, Pair};
use crate::components::{Aside, Chase, Drive, OrderState, Relation};

/// The number of cells that are searched for a cell out of the leader's way.
const NEAR_TILES: u32 = 48;
/// The seconds for which a follower stays aside after its leader has passed, or has stopped moving towards it.
const LINGER: f32 = 0.25;

impl MoverItem<'_, '_> {
    /// The direction in which the game steers this character, which is at `point`. The direction is returned even if
    /// another character is in the way.
    fn driven_towards(&self, point: Vec2) -> Option<Vec2> {
        match self.intent.drive {
            Drive::Steer { point: end, .. } => end - point,
            Drive::Coast => self.moving.velocity,
            _ => {
                self.heading
                    .filter(|_| self.target.is_none() && !self.paused)?
                    .0
            }
        }
        .try_normalize()
    }
}

impl Pair<'_> {
    /// Chooses a cell to step aside to, if needed. Returns the search steps taken.
    pub(super) fn make_way(&self, chase: &mut Chase) -> u32 {
        chase.aside.take_if(|aside| {
            aside.seconds -= self.seconds;
            aside.seconds < 0.0
        });
        let yields = |other: &&MoverItem| {
            let both = self.own.precedence().zip(other.precedence());
            // A disc pushes another disc out of the way without help.
            self.collides()
                && !(self.own.is_disc() && other.is_disc())
                && both.is_some_and(|(own, theirs)| own.yields_to(theirs, true))
        };
        let leader = self.other.filter(|_| {
            chase.floor == self.own.floor.0 && !chase.relation.is_some_and(Relation::flees)
        });
        let Some(heading) = leader
            .filter(yields)
            .and_then(|other| other.driven_towards(chase.point))
        else {
            return 0;
        };
        // `place` gives how far a point is ahead of the leader and to its side, in units of the mean width of the two
        // characters.
        let (transform, sizes) = (&self.view.transform, self.own.size() + self.other_size.x);
        let width = transform.shortest_step() * sizes as f32 / 2.0;
        let place = |point: Vec2| {
            let offset = (point - chase.point) / width;
            (offset.dot(heading), offset.perp_dot(heading).abs())
        };
        let is_in_lane = |(ahead, aside): (f32, f32)| ahead > 0.0 && aside < 0.8;
        let is_in_the_way = |point| is_in_lane(place(point)) && place(point).0 < 2.0;
        let is_at_rest =
            matches!(self.path.state(), OrderState::Arrived(_)) && !self.path.has_tiles_left();
        let mut taken = 0;
        if let Some(aside) = &mut chase.aside {
            if (0.0..4.0).contains(&place(self.position).0) {
                aside.seconds = LINGER;
            }
            if !is_in_the_way(transform.centre(aside.tile)) {
                if !is_at_rest || self.path.goal != [aside.tile] {
                    return 0;
                }
                taken = aside.taken.wrapping_add(1) % 8;
            }
        }
        let end = self
            .path
            .end()
            .filter(|end| chase.is_near && end.floor == chase.floor && self.path.has_tiles_left())
            // A follower that keeps pace behind its leader is heading for a cell that the leader will have left.
            .filter(|_| place(self.position).0 > 0.0);
        if !is_in_the_way(self.position)
            && !end.is_some_and(|end| is_in_the_way(transform.centre(end)))
        {
            return 0;
        }
        let (here, there) = (transform.tile(self.position), transform.tile(chase.point));
        let blocked = self
            .view
            .options
            .blocked_cells()
            .iter()
            .copied()
            .chain(Some(there).filter(|&there| there != here));
        let mut near = MovementRange::new(
            here,
            f64::MAX,
            &self.view.options.clone().with_blocked_cells(blocked),
        );
        near.advance(self.view.grid, NEAR_TILES);
        let tiles = || {
            near.cells()
                .map(|(tile, _)| tile)
                .filter(|tile| tile.floor == here.floor)
        };
        let ahead = |&tile: &NavPos| place(transform.centre(tile)).0;
        let mut clear = tiles().filter(|tile| {
            !is_in_lane(place(transform.centre(*tile)))
                && ahead(tile) > place(self.position).0 - 0.75
        });
        // In a narrow passage, the follower can only back away.
        let tile = clear.nth(taken.into()).or_else(|| {
            tiles()
                .take(NEAR_TILES as usize / 8)
                .max_by(|a, b| ahead(a).total_cmp(&ahead(b)))
        });
        chase.aside = tile.map(|tile| Aside {
            tile,
            seconds: LINGER,
            taken,
        });
        near.steps()
    }
}
