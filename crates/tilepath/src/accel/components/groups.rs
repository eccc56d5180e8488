//! The second level: squares of sectors, whose connected regions are merged into *parts*.

use super::Valve;
use super::level::{Edge, Level, Node};
use super::sectors::Sectors;
use super::union_find::UnionFind;

/// The number of sectors along a side of a group. It is small enough that a `u16` can number all the regions of a
/// group.
const SIDE: usize = 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Groups<G> {
    /// An exit is an edge between regions that has a valve or leaves the group.
    pub(super) level: Level<G, Edge<G>>,
    /// For each group, the part of each region, sector after sector.
    part_of: Vec<Vec<u16>>,
    /// For each sector, its group and the index there of its first region.
    placements: Vec<(u32, u32)>,
}

impl<G: Valve> Groups<G> {
    pub(super) fn new(sectors: &Sectors<G>) -> Self {
        let (count, across) = (sectors.level.blocks.len(), sectors.level.columns);
        let level = Level::unlabelled(across.div_ceil(SIDE), (count / across).div_ceil(SIDE));
        let group = |sector| sector / across / SIDE * level.columns + sector % across / SIDE;
        Self {
            placements: (0..count).map(|sector| (group(sector) as u32, 0)).collect(),
            part_of: vec![Vec::new(); level.blocks.len()],
            level,
        }
    }

    /// Notes that a sector's regions or edges have changed.
    pub(super) fn mark(&mut self, sector: usize) {
        self.level
            .to_label
            .insert(self.placements[sector].0 as usize);
    }

    /// The part that a region is in.
    #[inline]
    pub(super) fn part(&self, (sector, region): Node) -> Node {
        let (group, first) = self.placements[sector as usize];
        (
            group,
            self.part_of[group as usize][first as usize + usize::from(region)],
        )
    }

    /// Merges a group's regions into parts, and returns how many regions it has.
    pub(super) fn label(&mut self, sectors: &Sectors<G>, group: usize) -> u32 {
        let (blocks, across) = (&sectors.level.blocks, sectors.level.columns);
        let (x, y) = (
            group % self.level.columns * SIDE,
            group / self.level.columns * SIDE,
        );
        let members = (y..(blocks.len() / across).min(y + SIDE))
            .flat_map(|y| (x..across.min(x + SIDE)).map(move |x| y * across + x));
        let mut regions = 0;
        for sector in members.clone() {
            self.placements[sector].1 = regions;
            regions += blocks[sector].nodes;
        }
        let (block, part_of) = (&mut self.level.blocks[group], &mut self.part_of[group]);
        let index = |(sector, region): Node| self.placements[sector as usize].1 + u32::from(region);
        let mut union_find = UnionFind::new(regions);
        block.exits.clear();
        for edge in members.flat_map(|sector| &blocks[sector].edges) {
            if edge.joins() && self.placements[edge.to.0 as usize].0 as usize == group {
                union_find.union(index(edge.from), index(edge.to));
            } else {
                block.exits.push(edge.clone());
            }
        }
        block.nodes = 0;
        part_of.clear();
        for region in 0..regions {
            // A parent comes before its children, so only a root has no part yet.
            let inherited = part_of.get(union_find.parent(region) as usize).copied();
            part_of.push(inherited.unwrap_or(block.nodes as u16));
            block.nodes += u32::from(inherited.is_none());
        }
        self.level.to_connect.insert(group);
        self.level.mark_renumbered(group);
        regions
    }

    /// Turns a group's exits into edges.
    pub(super) fn connect(&mut self, group: usize) {
        let edges = self.level.blocks[group].exits.iter().map(|exit| Edge {
            from: self.part(exit.from),
            to: self.part(exit.to),
            valve: exit.valve.clone(),
        });
        self.level.set_edges(group, edges.collect());
    }
}
