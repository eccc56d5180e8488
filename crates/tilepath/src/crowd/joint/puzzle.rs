//! A few agents (*pieces*) on a few cells, and the search for single moves that bring each piece to its goal.
//!
//! The search is best-first over the joint positions. The heuristic is the sum of the pieces' distances, plus the moves
//! that each pair would lose to each other if they were alone. It is exact for two pieces, and accounts for dead ends
//! and niches.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use rustc_hash::FxHashSet;

use crate::NavPos;
use crate::crowd::geometry;

pub(super) const MOST_PIECES: usize = 16;
const UNREACHED: u16 = u16::MAX;
/// The weight of the heuristic relative to the moves made. A greedy search finds a plan quickly, and counting the moves
/// keeps the plan short.
const GREED: u32 = 4;

/// An index into the puzzle's tiles.
pub(super) type TileIndex = u8;
type Positions = [TileIndex; MOST_PIECES];

#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Piece {
    pub(super) size: u32,
    pub(super) layers: u32,
    pub(super) start: TileIndex,
    /// `None` if the piece may end anywhere.
    pub(super) goal: Option<TileIndex>,
    /// For each cell, the cells that one move leads to.
    pub(super) exits: Vec<Vec<TileIndex>>,
}

impl Piece {
    /// Whether this piece, on the cell `own`, overlaps the piece `other` on the cell `theirs`.
    #[inline]
    pub fn overlaps(
        &self,
        own: TileIndex,
        other: &Self,
        theirs: TileIndex,
        tiles: &[NavPos],
    ) -> bool {
        let footprint = |tile: TileIndex, size| (tiles[usize::from(tile)], size);
        self.layers & other.layers != 0
            && (own == theirs
                || self.size + other.size > 2
                    && geometry::overlap(footprint(own, self.size), footprint(theirs, other.size)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    /// Each move is a piece and the tile that it goes to.
    Solved(Vec<(usize, TileIndex)>),
    /// These two pieces could not reach their goals even if they were alone. Both indices may name the same piece.
    Opposed(usize, usize),
    Impossible,
    GaveUp,
}

#[derive(Clone, Copy, Debug)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
struct Node {
    positions: Positions,
    parent: u32,
    moves: u16,
    estimate: u32,
    expanded: bool,
}

#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "unstable_serde",
    derive(serde::Serialize, serde::Deserialize)
)]
pub(super) struct Puzzle {
    tiles: Vec<NavPos>,
    pieces: Vec<Piece>,
    /// For each piece and tile, the tiles that one move leads from.
    entries: Vec<Vec<Vec<TileIndex>>>,
    /// For each piece and tile, the moves to its goal.
    alone: Vec<Vec<u16>>,
    /// For each pair of pieces and each pair of tiles, the moves to their goals. Empty until worked out.
    together: Vec<Vec<u16>>,
    /// The pair whose table is being filled, with its frontier.
    filling: Option<((usize, usize), VecDeque<(TileIndex, TileIndex)>)>,
    most_nodes: usize,
    nodes: Vec<Node>,
    seen: FxHashSet<Positions>,
    /// Two open lists. The first has all open nodes. The second has the nodes that put a piece on a cell with a lower
    /// estimate than any before. Alternating between the lists escapes a local minimum of the heuristic without trying
    /// every way round it.
    open: [BinaryHeap<Reverse<(u32, u32)>>; 2],
    lowest: Vec<u32>,
    turn: usize,
}

impl Puzzle {
    pub(super) fn new(tiles: Vec<NavPos>, pieces: Vec<Piece>, most_nodes: usize) -> Self {
        let reverse = |piece: &Piece| {
            let mut entries = vec![Vec::new(); tiles.len()];
            for (from, exits) in piece.exits.iter().enumerate() {
                exits
                    .iter()
                    .for_each(|&to| entries[usize::from(to)].push(from as TileIndex));
            }
            entries
        };
        let mut puzzle = Self {
            entries: pieces.iter().map(reverse).collect(),
            alone: Vec::new(),
            together: vec![Vec::new(); pieces.len() * pieces.len()],
            tiles,
            pieces,
            filling: None,
            most_nodes,
            nodes: Vec::new(),
            seen: FxHashSet::default(),
            open: Default::default(),
            lowest: Vec::new(),
            turn: 0,
        };
        puzzle.alone = (0..puzzle.pieces.len())
            .map(|piece| puzzle.distances(piece))
            .collect();
        puzzle
    }

    /// Lets some pieces end anywhere, and starts the search again.
    pub(super) fn drop_goals(&mut self, pieces: &[usize]) {
        for &piece in pieces {
            self.pieces[piece].goal = None;
            self.alone[piece] = self.distances(piece);
            for other in 0..self.pieces.len() {
                let index = self.pair_index(piece.min(other), piece.max(other));
                self.together[index].clear();
            }
        }
        self.nodes.clear();
        self.seen.clear();
        self.open = Default::default();
    }

    /// Works until the budget is spent or the outcome is known.
    pub(super) fn advance(&mut self, budget: &mut i64) -> Option<Outcome> {
        while *budget > 0 {
            let outcome = if self.filling.is_some() {
                self.fill(budget);
                None
            } else if self.nodes.is_empty() {
                *budget -= 2;
                self.prepare(budget)
            } else {
                *budget -= self.pieces.len() as i64;
                self.expand()
            };
            if outcome.is_some() {
                return outcome;
            }
        }
        None
    }

    fn distances(&self, piece: usize) -> Vec<u16> {
        let Some(goal) = self.pieces[piece].goal else {
            return vec![0; self.tiles.len()];
        };
        let (mut moves, mut open) = (
            vec![UNREACHED; self.tiles.len()],
            VecDeque::from([usize::from(goal)]),
        );
        moves[usize::from(goal)] = 0;
        while let Some(tile) = open.pop_front() {
            for from in self.entries[piece][tile]
                .iter()
                .map(|&from| usize::from(from))
            {
                if moves[from] == UNREACHED {
                    moves[from] = moves[tile] + 1;
                    open.push_back(from);
                }
            }
        }
        moves
    }

    fn pair_index(&self, a: usize, b: usize) -> usize {
        a * self.pieces.len() + b
    }

    #[inline]
    fn collide(&self, (a, at): (usize, TileIndex), (b, bt): (usize, TileIndex)) -> bool {
        self.pieces[a].overlaps(at, &self.pieces[b], bt, &self.tiles)
    }

    /// Checks the pairs whose tables are filled. Then begins the next table, or the search if no table is left.
    fn prepare(&mut self, budget: &mut i64) -> Option<Outcome> {
        let (count, tiles) = (self.pieces.len(), self.tiles.len());
        let mut start = Positions::default();
        self.pieces
            .iter()
            .zip(&mut start)
            .for_each(|(piece, tile)| *tile = piece.start);
        if let Some(lost) =
            (0..count).find(|&piece| self.alone[piece][usize::from(start[piece])] == UNREACHED)
        {
            return Some(Outcome::Opposed(lost, lost));
        }
        let mut estimate = (0..count)
            .map(|piece| u32::from(self.alone[piece][usize::from(start[piece])]))
            .sum();
        for (a, b) in (0..count).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let (first, second, index) = (&self.pieces[a], &self.pieces[b], self.pair_index(a, b));
            if first.layers & second.layers != 0
                && first.goal.or(second.goal).is_some()
                && self.together[index].is_empty()
                // Only the pieces nearest to the owner get tables, so that filling them takes no longer than the search
                // may take.
                && (b + 1) * b / 2 * tiles * tiles <= 8 * self.most_nodes
            {
                let ends = |piece: &Piece| {
                    piece
                        .goal
                        .map_or(0..=(tiles - 1) as TileIndex, |goal| goal..=goal)
                };
                let all = ends(first).flat_map(|at| ends(second).map(move |bt| (at, bt)));
                let open: VecDeque<_> = all
                    .filter(|&(at, bt)| !self.collide((a, at), (b, bt)))
                    .collect();
                self.together[index] = vec![UNREACHED; tiles * tiles];
                for &(at, bt) in &open {
                    self.together[index][usize::from(at) * tiles + usize::from(bt)] = 0;
                }
                *budget -= (tiles * tiles / 1024) as i64;
                self.filling = Some(((a, b), open));
                return None;
            }
            match self.loss((a, start[a]), (b, start[b])) {
                Some(loss) => estimate += loss,
                None => return Some(Outcome::Opposed(a, b)),
            }
        }
        self.lowest = vec![u32::MAX; count * tiles];
        self.seen.insert(start);
        self.nodes.push(Node {
            positions: start,
            parent: 0,
            moves: 0,
            estimate,
            expanded: false,
        });
        self.open[0].push(Reverse((0, 0)));
        None
    }

    /// Carries on the breadth-first search back from the goals of one pair.
    fn fill(&mut self, budget: &mut i64) {
        let Some(((a, b), mut open)) = self.filling.take() else {
            return;
        };
        let (index, tiles) = (self.pair_index(a, b), self.tiles.len());
        let mut table = std::mem::take(&mut self.together[index]);
        let place = |(at, bt): (TileIndex, TileIndex)| usize::from(at) * tiles + usize::from(bt);
        for _ in 0..64 {
            let Some((at, bt)) = open.pop_front() else {
                break;
            };
            let moves = table[place((at, bt))].saturating_add(1).min(UNREACHED - 1);
            let by_first = self.entries[a][usize::from(at)]
                .iter()
                .map(|&from| (from, bt));
            let by_second = self.entries[b][usize::from(bt)]
                .iter()
                .map(|&from| (at, from));
            for before in by_first.chain(by_second) {
                if table[place(before)] == UNREACHED {
                    table[place(before)] = moves;
                    // Two pieces that were put on the same cell may move apart, but no piece may move onto another.
                    if !self.collide((a, before.0), (b, before.1)) {
                        open.push_back(before);
                    }
                }
            }
        }
        *budget -= 8;
        self.together[index] = table;
        self.filling = (!open.is_empty()).then_some(((a, b), open));
    }

    /// The moves that two pieces lose to each other, or `None` if they cannot both reach their goals.
    #[inline]
    fn loss(&self, first: (usize, TileIndex), second: (usize, TileIndex)) -> Option<u32> {
        let ((a, at), (b, bt)) = (first.min(second), first.max(second));
        let (at, bt) = (usize::from(at), usize::from(bt));
        match self.together[self.pair_index(a, b)].get(at * self.tiles.len() + bt) {
            None => Some(0),
            Some(&UNREACHED) => None,
            Some(&moves) => Some(
                u32::from(moves)
                    .saturating_sub(u32::from(self.alone[a][at]) + u32::from(self.alone[b][bt])),
            ),
        }
    }

    /// One piece's share of the heuristic if it were on a tile.
    fn share(&self, positions: &Positions, piece: usize, tile: TileIndex) -> Option<u32> {
        let alone =
            Some(self.alone[piece][usize::from(tile)]).filter(|&moves| moves != UNREACHED)?;
        let others = (0..self.pieces.len()).filter(|&other| other != piece);
        let losses: Option<u32> = others
            .map(|other| self.loss((piece, tile), (other, positions[other])))
            .sum();
        Some(u32::from(alone) + losses?)
    }

    fn expand(&mut self) -> Option<Outcome> {
        self.turn ^= 1;
        let Some(Reverse((_, index))) = self.open[self.turn].pop().or_else(|| self.open[0].pop())
        else {
            return Some(Outcome::Impossible);
        };
        let node = self.nodes[index as usize];
        if node.estimate == 0 {
            return Some(Outcome::Solved(self.moves_to(index as usize)));
        }
        if std::mem::replace(&mut self.nodes[index as usize].expanded, true) {
            return None;
        }
        for piece in 0..self.pieces.len() {
            let from = node.positions[piece];
            let rest = node.estimate - self.share(&node.positions, piece, from)?;
            for &to in &self.pieces[piece].exits[usize::from(from)] {
                let hits = |other| {
                    other != piece && self.collide((piece, to), (other, node.positions[other]))
                };
                let mut positions = node.positions;
                positions[piece] = to;
                if (0..self.pieces.len()).any(hits) || !self.seen.insert(positions) {
                    continue;
                }
                let Some(share) = self.share(&positions, piece, to) else {
                    continue;
                };
                let (estimate, moves) = (rest + share, node.moves.saturating_add(1));
                let entry = Reverse((estimate * GREED + u32::from(moves), self.nodes.len() as u32));
                self.open[0].push(entry);
                let lowest = &mut self.lowest[piece * self.tiles.len() + usize::from(to)];
                if estimate < *lowest {
                    *lowest = estimate;
                    self.open[1].push(entry);
                }
                self.nodes.push(Node {
                    positions,
                    parent: index,
                    moves,
                    estimate,
                    expanded: false,
                });
            }
        }
        (self.nodes.len() > self.most_nodes).then_some(Outcome::GaveUp)
    }

    /// The moves from the start to a node, without the round trips that made way for no other piece.
    fn moves_to(&self, index: usize) -> Vec<(usize, TileIndex)> {
        let trace = std::iter::successors(Some(index), |&index| {
            (index > 0).then(|| self.nodes[index].parent as usize)
        });
        let mut states: Vec<_> = trace.map(|index| self.nodes[index].positions).collect();
        states.reverse();
        let count = self.pieces.len();
        for (piece, first) in (0..count)
            .flat_map(|piece| (0..states.len()).map(move |first| (piece, first)))
            .collect::<Vec<_>>()
        {
            let tile = states[first][piece];
            if states.get(first + 1).is_none_or(|next| next[piece] == tile) {
                continue;
            }
            let unwanted = |state: &&Positions| {
                !(0..count).any(|other| {
                    other != piece && self.collide((piece, tile), (other, state[other]))
                })
            };
            let free = states[first..].iter().take_while(unwanted).count();
            let back = states[first..first + free]
                .iter()
                .rposition(|state| state[piece] == tile)
                .unwrap_or(0);
            states[first..=first + back]
                .iter_mut()
                .for_each(|state| state[piece] = tile);
        }
        let moved = |pair: &[Positions]| {
            (0..count)
                .find(|&piece| pair[0][piece] != pair[1][piece])
                .map(|piece| (piece, pair[1][piece]))
        };
        states.windows(2).filter_map(moved).collect()
    }
}
