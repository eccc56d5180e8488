//! Decides when a disc is as near to a crowded goal as it will get.
//!
//! If each disc stopped at the first resting disc that it touched, they would form a line along their route. So a disc
//! keeps pushing until it is inside the circle that the resting discs would fill.

use rustc_hash::FxHashMap;

use super::contacts::Contact;
use super::vector::{Vector, square};
use super::{Disc, DiscMode};

/// The fraction of that circle that the discs cover.
const PACKING: f32 = 0.8;
/// A disc that has been stalled for this many paces stops where it is.
const GIVE_UP: f32 = 8.0;

#[derive(Clone, Debug, Default)]
pub(super) struct Gathering {
    /// The discs that touch a disc that rests at their goal.
    candidates: Vec<u32>,
    /// For each candidate's goal, the sum of the squared radii of the discs that rest there.
    areas: FxHashMap<[u32; 2], f32>,
}

impl Gathering {
    /// Checks the contacts of a disc that has just moved.
    pub(super) fn note(
        &mut self,
        discs: &mut [Disc],
        index: u32,
        contacts: &[Contact],
        motion: Vector,
    ) {
        let disc = &discs[index as usize];
        let Some(goal) = disc.goal.filter(|_| disc.mode == DiscMode::Walking) else {
            return;
        };
        let (mut is_there, mut is_candidate) = (false, false);
        for contact in contacts.iter().filter(|contact| contact.touches(motion)) {
            let other = &discs[contact.index as usize];
            let covers_goal = (other.centre() - goal.into()).length() < disc.radius + other.radius;
            let is_on_goal = covers_goal && other.mode == DiscMode::Resting;
            is_there |= disc.leader == Some(contact.index) || is_on_goal && !other.yields_to(disc);
            is_candidate |= other.rests_at_goal_of(disc) && other.leader != Some(index);
        }
        let disc = &mut discs[index as usize];
        if is_there || disc.stalled() > GIVE_UP && is_candidate {
            disc.memory.has_gathered = true;
        } else if is_candidate {
            self.candidates.push(index);
            self.areas.insert(key(goal), 0.0);
        }
    }

    /// Decides which candidates have gathered. Call this after all discs have moved.
    pub(super) fn finish(&mut self, discs: &mut [Disc]) {
        if self.candidates.is_empty() {
            return;
        }
        for disc in discs.iter().filter(|disc| disc.mode == DiscMode::Resting) {
            if let Some(area) = disc.goal.and_then(|goal| self.areas.get_mut(&key(goal))) {
                *area += square(disc.radius);
            }
        }
        for index in self.candidates.drain(..) {
            let disc = &mut discs[index as usize];
            if let Some(goal) = disc.goal {
                let radius = (self.areas[&key(goal)] / PACKING).sqrt() + disc.radius;
                disc.memory.has_gathered = (disc.centre() - goal.into()).length() < radius;
            }
        }
        self.areas.clear();
    }
}

fn key(goal: [f32; 2]) -> [u32; 2] {
    goal.map(f32::to_bits)
}
