//! Keeps an occupant's `Path` and its route in the crowd alike.
//!
//! The path's tiles from the next on are the agent's granted steps and then its route, and the tile before them is
//! the one that it is leaving. So the game, the gizmos and a save all see where the occupant is really going.

use tilepath::{Crowd, CrowdAgentId, CrowdStep, NavPos};

use crate::components::{OrderEvent, OrderState, Path, Via};

/// An agent's granted steps, then its route.
fn ahead(crowd: &Crowd, id: CrowdAgentId) -> impl Iterator<Item = CrowdStep> {
    crowd.steps(id).chain(crowd.route(id))
}

/// Whether the path still says what the crowd does.
pub(super) fn is_shown(path: &Path, crowd: &Crowd, id: CrowdAgentId) -> bool {
    let tiles = path.tiles.get(path.next..).unwrap_or_default();
    ahead(crowd, id)
        .map(CrowdStep::to)
        .eq(tiles.iter().copied())
}

/// Gives an agent what is left of a path. `leader` is the agent that it follows, if any.
pub(super) fn give_route(
    path: &mut Path,
    crowd: &mut Crowd,
    id: CrowdAgentId,
    leader: Option<CrowdAgentId>,
) {
    // An occupant takes every step of a smoothed line.
    let mut start = path.next.saturating_sub(1);
    while start > 0 && path.via(start) == Via::Skipped {
        start -= 1;
    }
    let tiles = &path.tiles[start..];
    let is_link = |&index: &usize| path.via(start + index) == Via::Link;
    let links: Vec<_> = (1..path.vias.len().saturating_sub(start))
        .filter(is_link)
        .collect();
    match leader {
        Some(leader) => crowd.follow(id, leader, tiles, &links),
        None => crowd.set_route(id, tiles, &links),
    }
    let origin = crowd.position(id);
    let leaving = (start..=path.next).rfind(|&index| path.tiles.get(index) == origin.as_ref());
    path.next = leaving.map_or(start, |index| index + 1);
    path.unsmooth();
}

/// Replaces what is left of a path by what the crowd now has in store for the agent.
pub(super) fn show_route(path: &mut Path, crowd: &Crowd, id: CrowdAgentId) {
    let Some(origin) = crowd.position(id) else {
        return;
    };
    let is_nudged = !path.is_on_its_way() && ahead(crowd, id).next().is_some();
    // One that is nudged again and again must not gather tiles for ever.
    path.truncate(if is_nudged { 0 } else { path.next });
    if path.tiles.last() != Some(&origin) {
        path.tiles.push(origin);
    }
    path.next = path.tiles.len();
    ahead(crowd, id).for_each(|step| path.push(step.to(), step.is_link()));
    keep_last_tile(path);
}

/// Moves a path on by some finished steps.
#[inline]
pub(super) fn advance(path: &mut Path, steps: u32) {
    path.next = path
        .next
        .saturating_add(steps as usize)
        .min(path.tiles.len());
    keep_last_tile(path);
}

/// A route is followed until the crowd says that the agent has arrived, which may be after its last step.
#[inline]
fn keep_last_tile(path: &mut Path) {
    if matches!(path.state(), OrderState::Following(_)) {
        path.next = path.next.min(path.tiles.len().saturating_sub(1));
    }
}

/// Gives up a path that the agent cannot walk. One that has arrived, and cannot return, stays where it is.
pub(super) fn lose_route(path: &mut Path) {
    if path.is_on_its_way() {
        path.handle(OrderEvent::PathLost);
    }
    path.rest_on(None);
}

/// The step of a path that leads to its current tile, if that is one on foot.
pub(super) fn current_step(path: &Path) -> Option<(NavPos, NavPos)> {
    let to = *path.tiles.get(path.next)?;
    let from = *path.tiles[..path.next].last()?;
    (path.via(path.next) == Via::Step && !path.is_line(path.next)).then_some((from, to))
}
