//! A list of steps that takes one byte for each step. Routes would otherwise be most of a crowd's memory.

use super::CrowdStep;
use crate::NavPos;

/// The code of a step by a link, or to a distant cell. Every other code stores two offsets of three bits each.
const JUMP: u8 = u8::MAX;
/// Added to each offset, so that none is negative.
const BIAS: i32 = 4;

/// Steps are added and taken at the front.
#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct PackedSteps {
    first: Option<CrowdStep>,
    /// The offset of each later step from the step before it, in reverse order.
    codes: Vec<u8>,
    /// The steps whose code is [`JUMP`], in the same order.
    jumps: Vec<CrowdStep>,
    /// Where the last step leads, if there is one.
    end: NavPos,
}

impl PackedSteps {
    #[inline]
    pub fn len(&self) -> usize {
        self.codes.len() + usize::from(self.first.is_some())
    }

    #[inline]
    pub fn first(&self) -> Option<CrowdStep> {
        self.first
    }

    pub fn end(&self) -> Option<NavPos> {
        self.first.map(|_| self.end)
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = CrowdStep> + Clone {
        let (mut codes, mut jumps, mut last) = (self.codes.iter(), self.jumps.iter(), None);
        // A code is read only when its step is asked for, as most callers want just the first.
        std::iter::from_fn(move || {
            last = Some(match last {
                None => self.first?,
                Some(last) => {
                    decode(last, *codes.next_back()?).or_else(|| jumps.next_back().copied())?
                }
            });
            last
        })
    }

    #[inline]
    pub fn push(&mut self, step: CrowdStep) {
        let Some(after) = self.first.replace(step) else {
            return self.end = step.to();
        };
        let (from, to) = (step.to(), after.to());
        let offset = |from: i32, to: i32| to.wrapping_sub(from).wrapping_add(BIAS) as u8 & 7;
        let code = offset(from.x, to.x) << 3 | offset(from.y, to.y);
        if decode(step, code) == Some(after) {
            self.codes.push(code);
        } else {
            self.codes.push(JUMP);
            self.jumps.push(after);
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<CrowdStep> {
        let first = self.first?;
        self.first =
            (self.codes.pop()).and_then(|code| decode(first, code).or_else(|| self.jumps.pop()));
        Some(first)
    }

    /// Drops all but the last `kept` steps.
    pub fn keep_last(&mut self, kept: usize) {
        while self.len() > kept {
            self.pop();
        }
    }

    /// Puts steps, which are given last first, at the front.
    pub fn extend(&mut self, steps: impl Iterator<Item = CrowdStep>) {
        self.codes.reserve(
            steps
                .size_hint()
                .0
                .saturating_sub(usize::from(self.first.is_none())),
        );
        steps.for_each(|step| self.push(step));
    }
}

/// The step that follows `before`, or `None` if `code` is a jump.
#[inline]
fn decode(before: CrowdStep, code: u8) -> Option<CrowdStep> {
    let from = before.to();
    let shifted = |at: i32, bits: u8| at.wrapping_add(i32::from(bits) - BIAS);
    let (x, y) = (shifted(from.x, code >> 3), shifted(from.y, code & 7));
    (code != JUMP).then(|| CrowdStep::new(NavPos { x, y, ..from }, false))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_steps_come_back_as_they_went_in_and_those_on_foot_take_a_byte() {
        let mut rng = fastrand::Rng::with_seed(0);
        let (mut packed, mut plain) = (PackedSteps::default(), Vec::new());
        for _ in 0..4000 {
            if rng.u8(..5) < 2 {
                assert_eq!(packed.pop(), plain.pop());
            } else {
                let mut near = || [0, i32::MAX][rng.usize(..8) / 7].wrapping_add(rng.i32(-5..5));
                let tile = NavPos::new(near(), near()).on_floor(rng.u16(..8) / 7);
                plain.push(CrowdStep::new(tile, rng.u8(..8) == 0));
                packed.push(plain[plain.len() - 1]);
            }
            assert!(packed.iter().eq(plain.iter().rev().copied()));
            assert_eq!(
                (packed.len(), packed.end()),
                (plain.len(), plain.first().map(|step| step.to()))
            );
        }
        let mut packed = PackedSteps::default();
        packed.extend((0..500).map(|x| CrowdStep::new(NavPos::new(x, x % 3), false)));
        assert_eq!((packed.codes.len(), packed.jumps.capacity()), (499, 0));
    }
}
