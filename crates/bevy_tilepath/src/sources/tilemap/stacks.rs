//! Sorts a map's layers into stacks, and finds each stack's position on its floor.
//!
//! A *stack* is a set of layers that are on top of one another. A floor that has had two stacks side by side is
//! *joined*. From then on, its cells keep their positions whichever stacks are added or removed.

use bevy::ecs::entity::EntityHashMap;
use bevy::math::Affine2;
use bevy::prelude::*;

use super::layers::{LayerInfo, leave_out};
use crate::log_once::LogOnce;
use crate::map::NavMap;
use crate::sources::writer::{Area, Location, is_offset_hex};

/// How far from the centre of a cell a stack may begin, in cells.
const TOLERANCE: f32 = 0.25;

#[derive(PartialEq)]
pub(super) struct Stack {
    pub(super) area: Area,
    /// From the bottom up.
    pub(super) layers: Vec<Entity>,
    /// The layer whose cell centres the stack uses.
    pub(super) reference: Entity,
}

/// The stacks of one floor.
pub(super) struct FloorPlan {
    pub(super) floor: u16,
    pub(super) placement: Affine2,
    pub(super) is_joined: bool,
    pub(super) stacks: Vec<Stack>,
}

/// A stack that has no place yet.
struct Group<'a> {
    layers: Vec<&'a LayerInfo<'a>>,
    reference: &'a LayerInfo<'a>,
    /// The stack's previous corner, if it had one.
    corner: Option<IVec2>,
}

/// Leaves out the layers that do not fit. `layers` are sorted by floor, and then from the bottom up.
pub(super) fn plan(
    map: &NavMap,
    layers: &[LayerInfo],
    before: &[Stack],
    joined_floors: &[u16],
    has_fixed_origin: bool,
    log: &mut LogOnce,
) -> Vec<FloorPlan> {
    let before: EntityHashMap<_> = before.iter().map(|old| (old.reference, old.area)).collect();
    let mut plans = Vec::new();
    for on_floor in layers.chunk_by(|a, b| a.floor == b.floor) {
        let floor = on_floor[0].floor;
        let mut groups = group(on_floor, &layers[0], &before, log);
        if groups.is_empty() {
            continue;
        }
        let was_joined = has_fixed_origin || joined_floors.contains(&floor);
        let (placement, stacks) = if was_joined {
            // An existing stack must not be displaced by a new stack that overlaps it.
            groups.sort_by_key(|group| group.corner.is_none());
            let placement = joined_placement(&groups, map.placement(floor), has_fixed_origin);
            (placement, place(&mut groups, placement, log))
        } else {
            first_plan(groups, log)
        };
        plans.push(FloorPlan {
            floor,
            placement,
            is_joined: was_joined || stacks.len() > 1,
            stacks,
        });
    }
    plans
}

fn group<'a>(
    layers: &'a [LayerInfo<'a>],
    lowest: &LayerInfo,
    before: &EntityHashMap<Area>,
    log: &mut LogOnce,
) -> Vec<Group<'a>> {
    let mut groups: Vec<Vec<&LayerInfo>> = Vec::new();
    for info in layers {
        if let Some(cause) = info.shape_mismatch(lowest) {
            leave_out(log, info.label(), cause);
        } else if let Some(group) = groups.iter_mut().find(|group| info.lies_on(group[0])) {
            group.push(info);
        } else {
            groups.push(vec![info]);
        }
    }
    let finish = |layers: Vec<&'a LayerInfo<'a>>| {
        // Tiled makes a tilemap for each tileset of a layer, and that of the trees may be shifted.
        let lowest = layers.iter().take_while(|info| info.z == layers[0].z);
        let smallest = lowest.min_by(|a, b| a.picture_span.total_cmp(&b.picture_span));
        let reference = *smallest.unwrap_or(&layers[0]);
        let area = before
            .get(&reference.entity)
            .filter(|area| area.floor == reference.floor);
        Group {
            layers,
            reference,
            corner: area.map(|area| area.corner),
        }
    };
    groups.into_iter().map(finish).collect()
}

/// Plans a floor that was not joined before this tick. Its cells are numbered like those of one of its stacks.
fn first_plan(mut groups: Vec<Group>, log: &mut LogOnce) -> (Affine2, Vec<Stack>) {
    let lowest = groups[0].reference.placement;
    let stacks = place(&mut groups, lowest, log);
    if stacks.len() == 1 {
        return (lowest, stacks);
    }
    let known = groups.iter().find(|group| group.corner.is_some());
    let placement = known
        .unwrap_or_else(|| nearest(&groups))
        .reference
        .placement;
    (placement, place(&mut groups, placement, log))
}

/// The stack that is nearest the map entity's origin.
fn nearest<'a, 'b>(groups: &'a [Group<'b>]) -> &'a Group<'b> {
    let distance = |group: &Group| group.reference.position.length_squared();
    let found = groups
        .iter()
        .min_by(|a, b| distance(a).total_cmp(&distance(b)));
    found.expect("a floor with no stack has no plan")
}

/// A joined floor stays where it is, unless all of its stacks have moved or none fits.
fn joined_placement(groups: &[Group], before: Option<Affine2>, has_fixed_origin: bool) -> Affine2 {
    let known = groups
        .iter()
        .find(|group| group.corner.is_some() && !has_fixed_origin);
    let holds = |floor: &Affine2| {
        groups.iter().any(|group| {
            let LayerInfo {
                placement, shape, ..
            } = *group.reference;
            Location::of(placement, *floor, shape).is_ok_and(|found| match known {
                Some(_) => found.is_exact() && Some(found.corner) == group.corner,
                None => found.error <= TOLERANCE,
            })
        })
    };
    before.filter(holds).unwrap_or_else(|| {
        let info = known.unwrap_or_else(|| nearest(groups)).reference;
        let corner = known.and_then(|group| group.corner).unwrap_or_default();
        let axial = IVec2::from(info.shape.to_axial(corner.x, corner.y)).as_vec2();
        if !has_fixed_origin {
            return info.placement * Affine2::from_translation(-axial);
        }
        // Only the fractional part of the position, in cells, shifts the floor.
        let period = if is_offset_hex(info.shape) { 2.0 } else { 1.0 };
        let cells = info.placement.matrix2.inverse() * info.position / period;
        let rest = cells - cells.round();
        let is_rounding =
            rest.abs().max_element() < 1e-3 + cells.abs().max_element() * 4.0 * f32::EPSILON;
        let rest = if is_rounding {
            Vec2::ZERO
        } else {
            rest * period
        };
        info.at_origin * Affine2::from_translation(rest)
    })
}

/// Drops the groups that have no place on a floor with this placement, and returns the stacks of the others.
fn place(groups: &mut Vec<Group>, floor: Affine2, log: &mut LogOnce) -> Vec<Stack> {
    let mut placed: Vec<(Stack, &LayerInfo)> = Vec::with_capacity(groups.len());
    groups.retain(|group| {
        let info = group.reference;
        match area_of(group, floor, &placed) {
            Ok(area) => {
                let layers = group.layers.iter().map(|info| info.entity).collect();
                let reference = info.entity;
                placed.push((
                    Stack {
                        area,
                        layers,
                        reference,
                    },
                    info,
                ));
                true
            }
            Err(cause) => {
                for info in &group.layers {
                    leave_out(log, info.label(), &cause);
                }
                false
            }
        }
    });
    placed.into_iter().map(|(stack, _)| stack).collect()
}

fn area_of(group: &Group, floor: Affine2, placed: &[(Stack, &LayerInfo)]) -> Result<Area, String> {
    let info = group.reference;
    let area = |corner| Area {
        floor: info.floor,
        corner,
        size: info.size,
    };
    // A floor with a scale of zero has no spacing to compare with.
    if !floor.inverse().is_finite() {
        let corner = group.corner.or(placed.is_empty().then_some(IVec2::ZERO));
        return corner.map(area).ok_or_else(|| {
            "its floor has a scale of zero. Give the tilemaps a scale that is not zero".to_owned()
        });
    }
    let cure = "give this layer a different NavFloor or its own NavTilemap";
    let mismatch = |base: &LayerInfo, problem: &str| {
        let (base, floor) = (base.label(), base.floor);
        format!(
            "it does not match {base} on floor {floor}: {problem}. Make the two match, or {cure}"
        )
    };
    let found = Location::of(info.placement, floor, info.shape).map_err(|problem| match placed
        .first()
    {
        Some((_, base)) => mismatch(base, problem),
        None => problem.to_owned(),
    })?;
    let area = area(found.corner);
    if let Some((_, base)) = placed
        .iter()
        .find(|other| other.0.area.overlap(area).is_some())
    {
        let aside = "its anchor or transform puts it a whole tile or more aside, but they overlap";
        return Err(mismatch(
            base,
            &info.difference(base).unwrap_or(aside.to_owned()),
        ));
    }
    if found.error > TOLERANCE {
        return Err(format!(
            "it is between the cells of floor {}. Put it a whole number of cells from the other layers, or {cure}",
            info.floor
        ));
    }
    Ok(area)
}
