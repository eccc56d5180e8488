//! The mouse and fingers as one pointer. A tap or a drag is the left button, a long press is the right button, and two
//! fingers pan and zoom.

use bevy::input::touch::TouchPhase;
use bevy::prelude::*;
use bevy::window::WindowEvent;

/// A finger that moves further than this many pixels drags.
const SLOP: f32 = 10.0;
/// A finger that stays this long makes a long press. Frames count too, so that one slow frame does not turn a tap into a long press.
const LONG_SECONDS: f32 = 0.45;
const LONG_FRAMES: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    /// To a point of the window, or out of it.
    Move(Option<Vec2>),
    Press(MouseButton),
    Release,
    /// By a factor.
    Zoom(f32),
}

#[derive(Default)]
pub(crate) struct Pointer {
    /// Whether a drag with one finger is the middle button, and not the left button.
    pub(crate) finger_pans: bool,
    /// Whether the last press was a finger's.
    pub(crate) is_touch: bool,
    fingers: Vec<(u64, Vec2)>,
    /// Where the only finger went down, with the seconds and the frames since, until it is clear what it does.
    undecided: Option<(Vec2, f32, u32)>,
}

impl Pointer {
    pub(crate) fn read(&mut self, event: &WindowEvent) -> Vec<Action> {
        match event {
            WindowEvent::CursorMoved(moved) => vec![Action::Move(Some(moved.position))],
            WindowEvent::CursorLeft(_) => vec![Action::Move(None)],
            WindowEvent::MouseButtonInput(input) if input.state.is_pressed() => {
                self.is_touch = false;
                vec![Action::Press(input.button)]
            }
            WindowEvent::MouseButtonInput(_) | WindowEvent::KeyboardFocusLost(_) => {
                vec![Action::Release]
            }
            WindowEvent::TouchInput(touch) => self.touch(touch.id, touch.phase, touch.position),
            _ => Vec::new(),
        }
    }

    /// Call it once a frame, after the events.
    pub(crate) fn wait(&mut self, seconds: f32) -> Vec<Action> {
        let is_long = |(_, held, frames): &mut (Vec2, f32, u32)| {
            (*held, *frames) = (*held + seconds, *frames + 1);
            *held >= LONG_SECONDS && *frames >= LONG_FRAMES
        };
        Vec::from_iter(
            self.undecided
                .take_if(is_long)
                .map(|_| Action::Press(MouseButton::Right)),
        )
    }

    fn touch(&mut self, id: u64, phase: TouchPhase, at: Vec2) -> Vec<Action> {
        let index = self.fingers.iter().position(|finger| finger.0 == id);
        match (phase, index) {
            (TouchPhase::Started, None) => {
                self.is_touch = true;
                self.fingers.push((id, at));
                self.undecided = (self.fingers.len() == 1).then_some((at, 0.0, 0));
                let pan = self
                    .undecided
                    .is_none()
                    .then_some(Action::Press(MouseButton::Middle));
                [Action::Release, Action::Move(Some(self.middle()))]
                    .into_iter()
                    .chain(pan)
                    .collect()
            }
            (TouchPhase::Moved, Some(index)) => {
                let spread = self.spread();
                self.fingers[index].1 = at;
                if self
                    .undecided
                    .is_some_and(|(start, ..)| start.distance(at) <= SLOP)
                {
                    return Vec::new();
                }
                let button = if self.finger_pans {
                    MouseButton::Middle
                } else {
                    MouseButton::Left
                };
                let press = self.undecided.take().map(|_| Action::Press(button));
                let zoom = (spread > 0.0).then(|| Action::Zoom(self.spread() / spread));
                press
                    .into_iter()
                    .chain([Action::Move(Some(self.middle()))])
                    .chain(zoom)
                    .collect()
            }
            (TouchPhase::Ended | TouchPhase::Canceled, Some(index)) => {
                self.fingers.remove(index);
                let tap = self.undecided.take().filter(|_| phase == TouchPhase::Ended);
                tap.map(|_| Action::Press(MouseButton::Left))
                    .into_iter()
                    .chain([Action::Release])
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    fn middle(&self) -> Vec2 {
        self.fingers.iter().map(|finger| finger.1).sum::<Vec2>() / self.fingers.len() as f32
    }

    fn spread(&self) -> f32 {
        self.fingers
            .iter()
            .map(|finger| finger.1.distance(self.middle()))
            .sum()
    }
}

#[cfg(test)]
mod tests {
    use super::Action::*;
    use super::*;

    #[test]
    fn a_finger_taps_drags_or_presses_long_and_two_zoom() {
        let (mut pointer, far) = (Pointer::default(), Vec2::X * 40.0);
        pointer.touch(1, TouchPhase::Started, Vec2::ZERO);
        assert_eq!(pointer.wait(2.0), []);
        assert_eq!(
            pointer.touch(1, TouchPhase::Ended, Vec2::ZERO),
            [Press(MouseButton::Left), Release]
        );

        pointer.touch(2, TouchPhase::Started, Vec2::ZERO);
        assert_eq!(pointer.touch(2, TouchPhase::Moved, Vec2::ONE), []);
        let held: Vec<_> = (0..9).flat_map(|_| pointer.wait(0.1)).collect();
        assert_eq!(held, [Press(MouseButton::Right)]);
        assert_eq!(pointer.touch(2, TouchPhase::Ended, Vec2::ONE), [Release]);

        pointer.touch(3, TouchPhase::Started, Vec2::ZERO);
        assert_eq!(
            pointer.touch(3, TouchPhase::Moved, far),
            [Press(MouseButton::Left), Move(Some(far))]
        );
        assert_eq!(
            pointer.touch(4, TouchPhase::Started, -far)[2],
            Press(MouseButton::Middle)
        );
        assert_eq!(
            pointer.touch(4, TouchPhase::Moved, -3.0 * far),
            [Move(Some(-far)), Zoom(2.0)]
        );
    }
}
