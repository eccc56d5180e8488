//! Proves that an agent need not be blocked, by finding it a way. Finding none proves nothing.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, VecDeque};

use tilepath::{CrowdAgent, CrowdAgentId, CrowdState, NavGrid, NavPos};

use crate::game::{Game, Mode, at};

/// The search of joint positions gives up after this many.
const MAX_POSITIONS: usize = 20_000;
/// At most this many other agents are away from their tiles at once.
const MAX_DISPLACED: usize = 3;

/// Describes a way for an agent to reach its goal in a crowd that is at rest, if one is found.
pub fn why_not_blocked(game: &Game, id: CrowdAgentId, goal: NavPos) -> Option<String> {
    if has_way_round(game, id, goal) {
        return Some("there is a way round the others".into());
    }
    let moves = way_through(game, id, goal)?.into_iter();
    let moves: Vec<_> = moves
        .map(|(id, to)| format!("{} to {to}", id.index()))
        .collect();
    Some(format!("the others can make room: {}", moves.join(", ")))
}

/// The map with the cells of some agents blocked, as far as they share a layer with `walker`.
fn with_walls(game: &Game, walker: &CrowdAgent, walls: impl Fn(CrowdAgentId) -> bool) -> NavGrid {
    let meets = |other| game.crowd.agent(other).unwrap().layers() & walker.layers() != 0;
    let others = game
        .ids()
        .into_iter()
        .filter(|&other| walls(other) && meets(other));
    let cells: BTreeSet<_> = others
        .flat_map(|other| game.crowd.held_cells(other))
        .collect();
    let mut grid = game.grid.clone();
    grid.add_obstacle(cells);
    grid
}

fn has_way_round(game: &Game, id: CrowdAgentId, goal: NavPos) -> bool {
    let (agent, start) = (game.crowd.agent(id).unwrap(), game.tile(id));
    let grid = with_walls(game, agent, |other| other != id);
    grid.can_enter(start, agent.options()) && grid.find_route(start, goal, agent.options()).found()
}

/// Whether the rules let `pusher` nudge `other`.
fn makes_way(game: &Game, other: CrowdAgentId, pusher: &CrowdAgent) -> bool {
    let agent = game.crowd.agent(other).unwrap();
    let is_steered = game.crowd.held_cells(other).count() > agent.options().size().pow(2) as usize;
    !agent.holds_ground()
        && !is_steered
        && agent.team().is_none_or(|team| pusher.team() == Some(team))
}

/// An agent that the search may move.
struct Mover<'a> {
    id: CrowdAgentId,
    agent: &'a CrowdAgent,
    start: NavPos,
    /// The tiles that it can step to from each tile, if only the agents that never move are in its way.
    steps: BTreeMap<NavPos, Vec<NavPos>>,
    /// The steps from each tile to the one where it must end. An idle agent may end anywhere.
    distances: Option<BTreeMap<NavPos, usize>>,
}

impl<'a> Mover<'a> {
    /// It takes no diagonal steps, so that only the tiles that agents stand on matter.
    fn new(game: &'a Game, id: CrowdAgentId, grid: &NavGrid, end: Option<NavPos>) -> Self {
        let (agent, start) = (game.crowd.agent(id).unwrap(), game.tile(id));
        let options = agent.options().clone().with_diagonals(false);
        let mut steps = BTreeMap::new();
        let mut open = Vec::from_iter(grid.can_enter(start, &options).then_some(start));
        while let Some(from) = open.pop() {
            steps.entry(from).or_insert_with(|| {
                let stops = grid.links().iter().flat_map(|link| link.stops()).copied();
                let by_link = stops.filter(|&to| grid.link_weight(from, to, &options).is_some());
                let next: Vec<_> = grid.neighbors(from, &options).chain(by_link).collect();
                open.extend(&next);
                next
            });
        }
        steps.entry(start).or_default();
        let distances = end.map(|end| distances_to(end, &steps));
        Self {
            id,
            agent,
            start,
            steps,
            distances,
        }
    }

    fn steps_left(&self, tile: NavPos) -> Option<usize> {
        (self.distances.as_ref()).map_or(Some(0), |distances| distances.get(&tile).copied())
    }

    /// Whether it comes within `gap` tiles of another mover. With a gap of 0 they overlap.
    fn is_near(&self, own: NavPos, other: &Self, theirs: NavPos, gap: i32) -> bool {
        let [size, other_size] = [self, other].map(|mover| mover.agent.options().size() as i32);
        let near = |a: i32, b: i32| a < b + other_size + gap && b < a + size + gap;
        near(own.x, theirs.x) && near(own.y, theirs.y)
    }
}

fn distances_to(end: NavPos, steps: &BTreeMap<NavPos, Vec<NavPos>>) -> BTreeMap<NavPos, usize> {
    let (mut distances, mut open) = (BTreeMap::from([(end, 0)]), VecDeque::from([(end, 0)]));
    while let Some((to, distance)) = open.pop_front() {
        for (&from, next) in steps {
            if next.contains(&to) && !distances.contains_key(&from) {
                distances.insert(from, distance + 1);
                open.push_back((from, distance + 1));
            }
        }
    }
    distances
}

/// Moves of one agent at a time that bring an agent to its goal, and leave nobody worse off: all that are not idle end
/// where they began.
fn way_through(game: &Game, id: CrowdAgentId, goal: NavPos) -> Option<Vec<(CrowdAgentId, NavPos)>> {
    let pusher = game.crowd.agent(id).unwrap();
    let is_fixed = |other| other != id && !makes_way(game, other, pusher);
    let mover = |own, end| {
        let grid = with_walls(game, game.crowd.agent(own).unwrap(), is_fixed);
        Mover::new(game, own, &grid, end)
    };
    let mut movers = vec![mover(id, Some(goal))];
    movers[0].steps_left(game.tile(id))?;
    for other in game
        .ids()
        .into_iter()
        .filter(|&other| other != id && !is_fixed(other))
    {
        let must_return = game.state(other) != CrowdState::Idle;
        movers.push(mover(other, must_return.then(|| game.tile(other))));
    }
    search(&movers)
}

/// A best-first search of joint positions. The first mover is the blocked agent.
fn search(movers: &[Mover]) -> Option<Vec<(CrowdAgentId, NavPos)>> {
    let steps_left = |tiles: &[NavPos]| -> Option<usize> {
        (movers.iter().zip(tiles))
            .map(|(mover, &tile)| mover.steps_left(tile))
            .sum()
    };
    let start: Vec<_> = movers.iter().map(|mover| mover.start).collect();
    let mut open = BinaryHeap::from([Reverse((0, Vec::new(), start.clone()))]);
    let mut seen = BTreeSet::from([start]);
    while let Some(Reverse((_, moves, tiles))) = open.pop().filter(|_| seen.len() < MAX_POSITIONS) {
        if steps_left(&tiles) == Some(0) {
            return Some(moves);
        }
        let is_away = |index: usize| index == 0 || tiles[index] != movers[index].start;
        let away: Vec<_> = (0..movers.len()).filter(|&index| is_away(index)).collect();
        for (index, mover) in movers.iter().enumerate() {
            let is_near =
                |at, other: usize, gap| mover.is_near(at, &movers[other], tiles[other], gap);
            // An agent leaves its tile only when one that has moved is close by.
            let is_called = away.len() <= MAX_DISPLACED
                && away.iter().any(|&other| is_near(tiles[index], other, 2));
            if !is_away(index) && !is_called {
                continue;
            }
            for &to in &mover.steps[&tiles[index]] {
                let hits = |other: usize| {
                    other != index
                        && movers[other].agent.layers() & mover.agent.layers() != 0
                        && is_near(to, other, 0)
                };
                let mut next = tiles.clone();
                next[index] = to;
                if let Some(left) = steps_left(&next)
                    && !(0..movers.len()).any(hits)
                    && seen.insert(next.clone())
                {
                    let moves = [&moves[..], &[(mover.id, to)]].concat();
                    open.push(Reverse((2 * left + moves.len(), moves, next)));
                }
            }
        }
    }
    None
}

#[test]
fn it_finds_a_way_only_past_an_agent_that_may_move_and_has_room() {
    let finds_way = |map: &str, other: CrowdAgent, has_arrived: bool| {
        let grid = NavGrid::from_ascii(&map.replace('/', "\n")).unwrap();
        let mut game = Game::new(grid, Mode::Turns);
        let (walker, other) = (game.add(at(0, 0)), game.add_with(other, at(2, 0)));
        if has_arrived {
            game.send(other, at(2, 0));
        }
        game.settle(10);
        why_not_blocked(&game, walker, at(3, 0)).is_some()
    };
    let plain = CrowdAgent::default;
    assert!(finds_way("#.##/....", plain(), true));
    assert!(!finds_way(
        "#.##/....",
        plain().with_holds_ground(true),
        false
    ));
    assert!(!finds_way("#.##/....", plain().with_team(1), false));
    assert!(finds_way(
        "#.../....",
        plain().with_holds_ground(true),
        false
    ));
    assert!(!finds_way("....", plain(), false));
    // An idle agent can stay beyond the goal, and one that has arrived could not get back from there.
    assert!(finds_way(".....", plain(), false));
    assert!(!finds_way(".....", plain(), true));
}
