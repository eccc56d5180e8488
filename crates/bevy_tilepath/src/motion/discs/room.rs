//! Finds a disc a free cell centre from which to take turns. Where there are more bodies than cells, a line of bodies
//! shifts by one cell towards the nearest free cell.

use std::collections::{BTreeMap, VecDeque};

use bevy::prelude::*;
use tilepath::{Disc, NavPos};

use super::Discs;
use super::floors::Floor;
use crate::map::FloorView;
use crate::motion::character::MotionContext;
use crate::motion::occupants::{Crowds, Occupants};

/// The most cells that are searched for a free cell. That is room for a queue of about as many bodies.
const MOST_TILES: usize = 128;

/// A body that is on a tile, or has staked it.
#[derive(Clone, Copy)]
struct Tenant {
    entity: Entity,
    position: Vec2,
    can_shift: bool,
}

/// The bodies round a disc, by tile.
pub(super) struct Room(BTreeMap<NavPos, Vec<Tenant>>);

impl Room {
    pub(super) fn around(
        own: &Disc,
        floor: &Floor,
        discs: &Discs,
        occupants: &Occupants,
        crowds: &mut Crowds,
        context: &MotionContext,
    ) -> Self {
        let (mut tenants, Some(transform)) = (BTreeMap::<_, Vec<_>>::new(), floor.transform) else {
            return Self(default());
        };
        let reach = MOST_TILES.isqrt() as f32 * transform.longest_axis();
        for (other, &entity) in floor.discs.iter().zip(&floor.entities) {
            let position = Vec2::from(other.position);
            if other.layers & own.layers == 0 || position.distance(own.position.into()) > reach {
                continue;
            }
            let (tile, size, can_shift) = if let Ok(disc) = discs.get(entity) {
                let can_shift = disc.may_take_turns(context)
                    && (other.position == own.position || other.yields_to(own));
                (
                    disc.own
                        .staked_centre()
                        .or(can_shift.then_some(disc.own.tile)),
                    disc.character.body.size,
                    can_shift,
                )
            } else if let Ok(member) = occupants.get(entity)
                && let Some((id, crowd)) = member
                    .member
                    .agent
                    .and_then(|agent| Some((agent.id, crowds.of(agent.map)?)))
            {
                let is_crossing = member.character.crossing.is_under_way();
                let makes_way = member.character.intent.would_make_way()
                    && !is_crossing
                    && other.precedence().yields_to(own.precedence(), true);
                let tile = crowd
                    .position(id)
                    .filter(|tile| tile.floor == transform.tile(position).floor && !is_crossing);
                // A big occupant sweeps the cells beside its step, and could not turn round if one of them were taken.
                for cell in crowd
                    .held_cells(id)
                    .filter(|_| member.character.body.size > 1 && crowd.progress(id) > 0.0)
                {
                    tenants.entry(cell).or_default().push(Tenant {
                        entity,
                        position,
                        can_shift: false,
                    });
                }
                (
                    tile,
                    member.character.body.size,
                    makes_way && crowd.progress(id) < 0.5,
                )
            } else {
                continue;
            };
            let cells: Vec<_> = match tile {
                Some(tile) => transform.cells(tile, UVec2::splat(size)).collect(),
                None => transform.tiles_under(position, other.radius).collect(),
            };
            for cell in cells {
                tenants.entry(cell).or_default().push(Tenant {
                    entity,
                    position,
                    can_shift,
                });
            }
        }
        Self(tenants)
    }

    /// The cell that each body must move to, so that the disc on `start` has a cell to itself. The furthest body comes
    /// first.
    pub(super) fn make(
        &self,
        entity: Entity,
        position: Vec2,
        start: NavPos,
        view: &FloorView,
        mut may_go: impl FnMut(Entity, NavPos) -> bool,
    ) -> Option<Vec<(Entity, NavPos)>> {
        let others = |tile| {
            view.footprint(tile)
                .filter_map(|cell| self.0.get(&cell))
                .flatten()
                .filter(|other| other.entity != entity)
                .copied()
        };
        let distance = |tile, point: Vec2| view.transform.centre(tile).distance(point).to_bits();
        // For each cell, the body that would move onto it, and the cell that the body would come from.
        let (mut entries, mut open) = (BTreeMap::new(), VecDeque::from([start]));
        let mut to = loop {
            let tile = open.pop_front().filter(|_| entries.len() <= MOST_TILES)?;
            if others(tile).next().is_none() {
                break tile;
            }
            let mut sides: Vec<_> = view
                .grid
                .neighbors(tile, view.options)
                .filter(|&side| side != start && view.can_step(side, tile))
                .collect();
            sides.sort_by_key(|&side| distance(side, position));
            let is_fixed = others(tile).any(|other| !other.can_shift);
            for side in sides {
                let own = (tile == start).then_some(Tenant {
                    entity,
                    position,
                    can_shift: true,
                });
                let nearest = others(tile)
                    .filter(|_| !is_fixed)
                    .chain(own)
                    .min_by_key(|other| distance(side, other.position));
                if let Some(mover) = nearest
                    .filter(|mover| !entries.contains_key(&side) && may_go(mover.entity, side))
                {
                    entries.insert(side, (mover.entity, tile));
                    open.push_back(side);
                }
            }
        };
        let mut moves = Vec::new();
        while let Some(&(mover, from)) = entries.get(&to) {
            moves.push((mover, std::mem::replace(&mut to, from)));
        }
        if moves.last().is_none_or(|&(last, _)| last != entity) {
            moves.push((entity, start));
        }
        Some(moves)
    }
}
