//! Draws characters walking, smoothly at any frame rate.
//!
//! Characters move once a fixed tick, and frames fall between ticks. A figure is drawn part of the way
//! through its last move. Only its `GlobalTransform` is eased, so the game and the plugin see no change.

use bevy::camera::visibility::VisibilitySystems;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::View;
use crate::art::FRAMES;

/// Between the things on the ground and those overhead.
const DEPTH: f32 = 10.0;
/// The world units walked for each frame of the animation.
const STRIDE: f32 = 6.0;

/// A walking sprite, from [`Art::figure`](crate::Art::figure). It is hidden unless its floor is on view.
/// The figure faces the direction of its `NavFacing`, if it has that component.
#[derive(Component, Default)]
pub struct Figure {
    /// Whether the figure is hidden, even on the floor that is shown.
    pub is_hidden: bool,
    /// Where the last tick began and ended, unless it was a jump.
    step: Option<(Vec2, Vec2)>,
    drawn_at: Vec2,
    facing: Facing,
    walked: f32,
}

impl Figure {
    /// Where the figure is drawn in this frame.
    pub fn drawn_at(&self) -> Vec2 {
        self.drawn_at
    }
}

/// In the order of the sprite sheets.
#[derive(Clone, Copy, Default)]
enum Facing {
    #[default]
    Down,
    Left,
    Right,
    Up,
}

impl Facing {
    /// Favours the sides, so that a diagonal walk does not flicker between two directions.
    fn of(motion: Vec2) -> Self {
        match motion.x.abs() * 1.2 > motion.y.abs() {
            true if motion.x < 0.0 => Self::Left,
            true => Self::Right,
            false if motion.y > 0.0 => Self::Up,
            false => Self::Down,
        }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(FixedFirst, begin_step)
        .add_systems(FixedLast, end_step)
        .add_systems(
            RunFixedMainLoop,
            (ease, animate).in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
        )
        .add_systems(
            PostUpdate,
            (
                hide_on_other_floors.before(VisibilitySystems::VisibilityPropagate),
                place
                    .after(TransformSystems::Propagate)
                    .before(VisibilitySystems::CheckVisibility),
            ),
        );
}

fn begin_step(mut figures: Query<(&mut Figure, &Transform)>) {
    for (mut figure, transform) in &mut figures {
        let at = transform.translation.xy();
        figure.step = Some((at, at));
    }
}

fn end_step(
    mut figures: Query<(&mut Figure, &Transform, Option<&MovingBehaviour>)>,
    time: Res<Time>,
) {
    for (mut figure, transform, moving) in &mut figures {
        let to = transform.translation.xy();
        // A character that moved further than it can walk has taken a link, so its figure jumps.
        let speed = moving.map_or(f32::MAX, |it| it.max_speed.max(it.velocity.length()));
        let walked = |from: Vec2| from.distance(to) <= 2.0 * speed * time.delta_secs();
        let from = figure.step.map(|(from, _)| from);
        figure.step = from.filter(|&from| walked(from)).map(|from| (from, to));
    }
}

fn ease(mut figures: Query<(&mut Figure, &Transform)>, time: Res<Time<Fixed>>) {
    for (mut figure, transform) in &mut figures {
        let at = transform.translation.xy();
        figure.drawn_at = match figure.step {
            Some((from, to)) if to == at => from.lerp(to, time.overstep_fraction()),
            _ => at,
        };
    }
}

fn animate(
    mut figures: Query<(&mut Figure, &mut Sprite, Option<&NavFacing>)>,
    time: Res<Time>,
    tick: Res<Time<Fixed>>,
) {
    for (mut figure, mut sprite, facing) in &mut figures {
        let step = figure.step.map_or(Vec2::ZERO, |(from, to)| to - from);
        let velocity = step / tick.timestep().as_secs_f32();
        if velocity.length() > 2.0 {
            figure.facing = Facing::of(velocity);
            figure.walked = (figure.walked + velocity.length() * time.delta_secs() / STRIDE) % 4.0;
        } else {
            figure.walked = 1.0;
        }
        if let Some(facing) = facing {
            figure.facing = Facing::of(facing.direction());
        }
        if let Some(atlas) = &mut sprite.texture_atlas {
            let row = atlas.index - atlas.index % FRAMES;
            atlas.index = row + 3 * figure.facing as usize + [0, 1, 2, 1][figure.walked as usize];
        }
    }
}

fn hide_on_other_floors(
    mut figures: Query<(&Figure, &NavFloor, &mut Visibility)>,
    view: Res<View>,
) {
    for (figure, floor, mut visibility) in &mut figures {
        visibility.set_if_neq(match floor.0 == view.floor && !figure.is_hidden {
            true => Visibility::Inherited,
            false => Visibility::Hidden,
        });
    }
}

fn place(mut figures: Query<(Ref<Figure>, &Transform, &mut GlobalTransform)>) {
    for (figure, transform, mut global) in &mut figures {
        let at = match figure.is_added() {
            true => transform.translation.xy(),
            false => figure.drawn_at,
        };
        // The lower on the screen, the further in front.
        *global = transform
            .with_translation(at.extend(DEPTH - at.y * 1e-4))
            .into();
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use bevy::time::TimeUpdateStrategy;

    use super::*;
    use crate::TILE;

    #[test]
    fn a_steady_walk_is_drawn_at_a_steady_speed_at_any_frame_rate() {
        const SPEED: f32 = 50.0;
        for rate in [9.0, 30.0, 60.0, 64.0, 75.0, 144.0, 500.0] {
            let frame = Duration::from_secs_f32(1.0 / rate);
            let mut app = App::new();
            app.add_plugins((MinimalPlugins, PathfindingPlugin::default(), plugin))
                .insert_resource(TimeUpdateStrategy::ManualDuration(frame))
                .init_resource::<View>();
            let world = app.world_mut();
            world.spawn(NavMap::new(NavGrid::new(20, 1).unwrap(), TILE));
            let order = TargetPos::tile(NavPos::new(19, 0));
            let legs = MovingBehaviour::new(SPEED, 2000.0);
            let walker = world.spawn((Figure::default(), order, legs)).id();
            let drawn: Vec<_> = (0..rate as usize * 2)
                .map(|_| {
                    app.update();
                    app.world()
                        .get::<GlobalTransform>(walker)
                        .unwrap()
                        .translation()
                        .x
                })
                .collect();
            for pair in drawn[rate as usize..].windows(2) {
                let speed = (pair[1] - pair[0]) * rate;
                assert!(
                    (speed - SPEED).abs() < 0.1,
                    "{speed} at {rate} frames a second"
                );
            }
        }
    }
}
