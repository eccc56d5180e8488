//! The player's selection and orders.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

use super::Army;
use super::battle::{Fighter, Stance};

/// A right click within this many tiles of an enemy soldier is an order to attack.
const ATTACK_RADIUS: f32 = 2.0;

#[derive(Component)]
pub struct Selected;

#[derive(Resource, Default)]
pub struct Controls {
    pub formation: Formation,
    pub has_common_pace: bool,
    /// Whether the button on the screen that stands for the Shift key is on.
    pub shift: bool,
    /// The cell and the stance of the last order, and of the orders that it was queued after.
    pub marks: Vec<(NavPos, Stance)>,
    /// The corners of the box that is being dragged.
    pub selecting: Option<[Vec2; 2]>,
}

pub fn plugin(app: &mut App) {
    app.init_resource::<Controls>()
        .add_systems(Update, (select, give_orders).chain());
}

fn select(
    mut commands: Commands,
    cursor: Res<Cursor>,
    mut controls: ResMut<Controls>,
    soldiers: Query<(Entity, &Army, &Transform, &Avoidance)>,
) {
    for drag in cursor
        .drags()
        .iter()
        .filter(|drag| drag.button == MouseButton::Left)
    {
        let start = controls
            .selecting
            .filter(|_| !drag.is_press)
            .map_or(drag.from, |[start, _]| start);
        controls.selecting = Some([start, drag.to]);
    }
    let Some([start, end]) = controls.selecting.take_if(|_| !cursor.is_dragging()) else {
        return;
    };
    controls.marks.clear();
    let mut count = 0;
    for (soldier, army, transform, avoidance) in &soldiers {
        let is_inside = Rect::from_corners(start, end)
            .inflate(avoidance.radius)
            .contains(transform.translation.xy());
        if is_inside && *army == Army::Player {
            commands.entity(soldier).insert(Selected);
            count += 1;
        } else {
            commands.entity(soldier).remove::<Selected>();
        }
    }
    info!("{count} are selected");
}

fn give_orders(
    mut commands: Commands,
    cursor: Res<Cursor>,
    keys: Res<ButtonInput<KeyCode>>,
    mut controls: ResMut<Controls>,
    soldiers: Query<(&Army, &Transform)>,
    mut selected: Query<(Entity, &mut Fighter), With<Selected>>,
) {
    let Some(click) = cursor
        .click(MouseButton::Right)
        .filter(|_| !selected.is_empty())
    else {
        return;
    };
    let is_on_enemy = soldiers.iter().any(|(army, transform)| {
        *army == Army::Enemy
            && transform.translation.xy().distance(click.world) < ATTACK_RADIUS * TILE.x
    });
    let stance = if is_on_enemy {
        Stance::Attack
    } else {
        Stance::March
    };
    let has_shift = controls.shift || keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]);
    // A chase has no last waypoint, so an order is never queued after a fight.
    let is_queued = has_shift && selected.iter().all(|(_, fighter)| fighter.foe.is_none());
    let order = GroupOrder::new(selected.iter().map(|(soldier, _)| soldier), click.tile)
        .with_formation(controls.formation)
        .with_common_pace(controls.has_common_pace)
        .with_queued(is_queued);
    commands.queue(order);
    selected
        .iter_mut()
        .for_each(|(_, mut fighter)| fighter.obey(stance));
    if !is_queued {
        controls.marks.clear();
    }
    controls.marks.push((click.tile, stance));
    info!(
        "sent to {} in {:?}, queued: {is_queued}, stance: {stance:?}",
        click.tile, controls.formation
    );
}
