//! Reserves the cells under a disc in the crowd of occupants, so that occupants go round the disc or are blocked by it.

use bevy::prelude::*;
use tilepath::{Crowd, CrowdAgent, CrowdAgentId, Disc, DiscMode, NavPos};

use super::WalkerItem;
use super::floors::Floors;
use crate::components::{AgentRef, Stake, StakeKind};
use crate::motion::character::MotionContext;
use crate::motion::occupants::Crowds;

/// Whether a disc stands still and makes way for no occupant.
#[inline]
pub(super) fn stands_fast(disc: &Disc) -> bool {
    disc.mode == DiscMode::Resting
        && (disc.holds_ground || disc.max_speed == 0.0)
        && disc.radius > 0.0
}

/// Whether another agent stands where this agent has been put. An agent that is leaving counts until it is half way
/// out.
fn is_on_another(crowd: &Crowd, id: CrowdAgentId) -> bool {
    let cell = crowd.position(id);
    crowd.neighbours(id).into_iter().any(|other| {
        let count = crowd
            .agent(other)
            .map_or(0, |agent| agent.options().size().pow(2)) as usize;
        let skipped = if crowd.progress(other) < 0.5 {
            0
        } else {
            count
        };
        crowd
            .held_cells(other)
            .skip(skipped)
            .take(count)
            .any(|own| Some(own) == cell)
    })
}

impl WalkerItem<'_, '_> {
    /// Creates, updates or drops the disc's stake for this tick.
    pub(super) fn keep_stake(
        &mut self,
        floors: &Floors,
        has_occupants: bool,
        crowds: &mut Crowds,
        context: &mut MotionContext,
        commands: &mut Commands,
    ) {
        let map = context
            .maps
            .find(self.character.on_map)
            .map(|found| found.entity);
        if self
            .own
            .stake
            .as_ref()
            .is_some_and(|stake| Some(stake.map) != map)
        {
            self.drop_stake(crowds, commands);
            self.own.effort.hindered = None;
        }
        if self.own.staked_centre().is_some()
            && self.walk_to_centre(&floors[self.own.slot.0], context, commands)
        {
            return;
        }
        let crowd = map.and_then(|map| crowds.of(map));
        let is_near_others = |crowd: &Crowd| {
            let mut agents = self
                .own
                .stake
                .iter()
                .filter(|_| self.own.effort.hindered.is_some())
                .flat_map(|stake| &stake.agents);
            agents.any(|&(_, id)| crowd.is_meeting(id))
        };
        let is_wanted = has_occupants && stands_fast(&self.own.disc)
            || crowd
                .is_some_and(|crowd| self.own.effort.is_awaited(crowd) || is_near_others(crowd));
        let kind = StakeKind::Cells(self.own.disc.position, self.character.floor.0);
        self.own.effort.hindered.take_if(|_| !is_wanted);
        if !is_wanted || self.own.staked_centre().is_some() {
            self.drop_stake(crowds, commands);
        }
        if is_wanted
            && self
                .own
                .stake
                .as_ref()
                .is_none_or(|stake| stake.kind != kind)
        {
            self.stake_cells(None, crowds, context);
        }
    }

    pub(super) fn drop_stake(&mut self, crowds: &mut Crowds, commands: &mut Commands) {
        if let Some(Stake { map, agents, .. }) = self.own.stake.take().map(|stake| *stake) {
            agents
                .into_iter()
                .for_each(|(_, id)| crowds.remove(AgentRef { map, id }, commands));
            self.character.body.invalidate();
        }
    }

    /// Reserves the cells under the disc, and the cell `extra`, where an occupant has run into it. Steps into these
    /// cells are revoked.
    pub(super) fn stake_cells(
        &mut self,
        extra: Option<NavPos>,
        crowds: &mut Crowds,
        context: &mut MotionContext,
    ) {
        let (own, floor) = (&mut *self.own, self.character.floor.0);
        let Some((found, crowd)) = context
            .maps
            .find(self.character.on_map)
            .and_then(|found| Some((found, crowds.of(found.entity)?)))
        else {
            return;
        };
        let kind = StakeKind::Cells(own.disc.position, floor);
        let stake = own.stake.get_or_insert_with(|| {
            Box::new(Stake {
                map: found.entity,
                agents: Vec::new(),
                kind,
            })
        });
        let under = found
            .map
            .grid_transform(floor)
            .tiles_under(own.disc.position.into(), own.disc.radius);
        let cells: Vec<_> = under
            .chain(extra)
            .filter(|&cell| found.map.grid().contains(cell))
            .collect();
        if std::mem::replace(&mut stake.kind, kind) != kind {
            stake
                .agents
                .retain(|&(cell, id)| cells.contains(&cell) || !crowd.remove(id));
        }
        let settings = CrowdAgent::default()
            .with_layers(own.disc.layers)
            .with_holds_ground(true)
            .with_wide_body(true);
        for cell in cells {
            if stake.agents.iter().all(|&(held, _)| held != cell) {
                let id = crowd.admit(self.character.entity, settings.clone(), cell);
                crowd.set_speed(id, 0.0);
                if Some(cell) != extra && is_on_another(crowd, id) {
                    crowd.remove(id);
                } else {
                    stake.agents.push((cell, id));
                }
            }
        }
    }
}
