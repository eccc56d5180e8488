//! The second level: squares of sectors, whose connected regions are merged into *parts*.

use super::sectors::Sectors;
use super::union_find::UnionFind;

/// The sectors along a side of a group. Sixteen bits can number all their regions.
const SIDE: usize = 8;

/// A step from a part of one group to a part of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct GroupCrossing {
    pub(super) group: u32,
    pub(super) from: u16,
    pub(super) to: u16,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Group {
    pub(super) parts: u32,
    pub(super) crossings: Vec<GroupCrossing>,
    /// The part of each region, sector after sector.
    part_of: Vec<u16>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Groups {
    /// Row by row.
    pub(super) list: Vec<Group>,
    columns: usize,
    /// For each sector, its group and the index there of its first region.
    placements: Vec<(u32, u32)>,
}

impl Groups {
    pub(super) fn new(sectors: &Sectors) -> Self {
        let (count, columns) = (sectors.list.len(), sectors.columns.div_ceil(SIDE));
        let group =
            |sector| sector / sectors.columns / SIDE * columns + sector % sectors.columns / SIDE;
        Self {
            list: vec![Group::default(); columns * (count / sectors.columns).div_ceil(SIDE)],
            columns,
            placements: (0..count).map(|sector| (group(sector) as u32, 0)).collect(),
        }
    }

    pub(super) fn group_of(&self, sector: usize) -> usize {
        self.placements[sector].0 as usize
    }

    /// A group, and those whose crossings may lead into it. Some may lie beyond the last.
    pub(super) fn with_bordering(&self, group: usize) -> impl Iterator<Item = usize> + use<> {
        // Crossings are stored on the earlier side, so no group of the next row refers to this one.
        let row = self.columns;
        let earlier = [0, 1, row - 1, row, row + 1].map(|back| group.checked_sub(back));
        earlier.into_iter().flatten().chain([group + 1])
    }

    /// The group of a sector's region, and the part that the region is in.
    pub(super) fn part(&self, sector: usize, region: u8) -> (u32, u16) {
        let (group, first) = self.placements[sector];
        (
            group,
            self.list[group as usize].part_of[first as usize + usize::from(region)],
        )
    }

    fn members(&self, sectors: &Sectors, group: usize) -> impl Iterator<Item = usize> + use<> {
        let (x, y) = (group % self.columns * SIDE, group / self.columns * SIDE);
        let (columns, up) = (sectors.columns, sectors.list.len() / sectors.columns);
        (y..up.min(y + SIDE))
            .flat_map(move |y| (x..columns.min(x + SIDE)).map(move |x| y * columns + x))
    }

    /// Merges a group's regions into parts, and returns how many regions it has.
    pub(super) fn join_regions(&mut self, sectors: &Sectors, group: usize) -> u32 {
        let mut regions = 0;
        for sector in self.members(sectors, group) {
            self.placements[sector].1 = regions;
            regions += sectors.list[sector].regions;
        }
        let mut union_find = UnionFind::new(regions);
        for sector in self.members(sectors, group) {
            for crossing in &sectors.list[sector].crossings {
                let (from, (other_group, to)) = (
                    self.placements[sector].1,
                    self.placements[crossing.sector as usize],
                );
                if other_group as usize == group {
                    union_find.union(from + u32::from(crossing.from), to + u32::from(crossing.to));
                }
            }
        }
        let Group { parts, part_of, .. } = &mut self.list[group];
        *parts = 0;
        part_of.clear();
        for region in 0..regions {
            // A parent comes before its children, so only a root has no part yet.
            let inherited = part_of.get(union_find.parent(region) as usize).copied();
            part_of.push(inherited.unwrap_or(*parts as u16));
            *parts += u32::from(inherited.is_none());
        }
        regions
    }

    pub(super) fn find_crossings(&mut self, sectors: &Sectors, group: usize) {
        self.list[group].crossings = self.crossings(sectors, group);
    }

    fn crossings(&self, sectors: &Sectors, group: usize) -> Vec<GroupCrossing> {
        let leaving = self.members(sectors, group).flat_map(|sector| {
            let crossings = sectors.list[sector].crossings.iter();
            let outward = crossings
                .filter(|crossing| self.placements[crossing.sector as usize].0 as usize != group);
            outward.map(move |crossing| {
                let (group, to) = self.part(crossing.sector as usize, crossing.to);
                GroupCrossing {
                    group,
                    from: self.part(sector, crossing.from).1,
                    to,
                }
            })
        });
        let mut crossings: Vec<_> = leaving.collect();
        crossings.sort_unstable();
        crossings.dedup();
        crossings
    }
}
