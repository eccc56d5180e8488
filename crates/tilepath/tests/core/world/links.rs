//! Links, added to both copies of a map and taken out of them.

use fastrand::Rng;
use tilepath::{LinkKind, NavPos};

use super::World;
use crate::harness::{one_in, pick};
use crate::reference::LinkDef;

const SHAFTS: &[(LinkKind, char)] = &[
    (LinkKind::Stairs, 'S'),
    (LinkKind::Stairs, 's'),
    (LinkKind::Elevator, 'L'),
];

impl World {
    /// Adds a link at a cell, or removes one, or changes its service or the cells round one of its stops.
    pub fn edit_link(&mut self, rng: &mut Rng, pos: NavPos) {
        let Some(index) = rng
            .choice(0..self.model.links.len())
            .filter(|_| !one_in(rng, 3))
        else {
            return match rng.bool() {
                true => self.add_portal(rng, pos),
                false => {
                    let others = pick(rng, &[1, 1, 2, 7]);
                    let mut stops: Vec<_> = (0..others).map(|_| self.any_cell(rng)).collect();
                    stops.insert(rng.usize(..=others), pos);
                    self.add_shaft(rng, stops, (1, 1));
                }
            };
        };
        let link = &mut self.model.links[index];
        match rng.u32(..3) {
            0 => {
                let name = self.model.links.swap_remove(index).name;
                assert_eq!(self.grid.remove_link(&name).unwrap().name(), name);
            }
            1 => {
                link.enabled ^= true;
                self.grid
                    .set_link_enabled(&link.name, link.enabled)
                    .unwrap();
            }
            _ => {
                let stops = link.stops.clone();
                let pos = self.cell_near(rng, &stops);
                self.set_tile(pos, 2, pick(rng, &[Some('S'), Some('L'), None]));
            }
        }
    }

    pub(super) fn connect(&mut self, rng: &mut Rng, portals: usize) {
        let floors = self.model.sizes.len();
        for _ in 0..rng.usize(..=floors + 1) {
            let first = rng.usize(..floors);
            let stops = (0..rng.usize(2..=floors.max(2)))
                .map(|stop| self.cell_on(rng, (first + stop) % floors))
                .collect();
            self.add_shaft(rng, stops, (3, 2));
        }
        for _ in 0..portals {
            let from = self.any_cell(rng);
            self.add_portal(rng, from);
        }
    }

    /// Adds stairs or an elevator, on new clusters of at most some size.
    fn add_shaft(&mut self, rng: &mut Rng, stops: Vec<NavPos>, (width, height): (i32, i32)) {
        let (kind, symbol) = pick(rng, SHAFTS);
        for &stop in &stops {
            self.paint(stop, (rng.i32(1..=width), rng.i32(1..=height)), 2, symbol);
        }
        let cost = pick(rng, &[10.0, 10.0, 0.0, 2.5]);
        self.join(rng, kind, stops, cost);
    }

    pub fn add_portal(&mut self, rng: &mut Rng, from: NavPos) {
        let mut stops = vec![from, self.any_cell(rng)];
        rng.shuffle(&mut stops);
        let cost = pick(rng, &[0.0, 0.01, 1.0, 7.25, 30.0, 10_000.0]);
        self.join(rng, LinkKind::Portal, stops, cost);
    }

    fn join(&mut self, rng: &mut Rng, kind: LinkKind, stops: Vec<NavPos>, cost: f64) {
        if (1..stops.len()).any(|i| stops[..i].contains(&stops[i])) {
            return;
        }
        let link = LinkDef {
            name: format!("link {}", rng.u64(..)),
            kind,
            stops,
            cost,
            one_way: one_in(rng, 4),
            key: one_in(rng, 8).then_some("blue"),
            enabled: !one_in(rng, 8),
        };
        self.grid.add_link(link.to_link()).unwrap();
        self.grid
            .set_link_enabled(&link.name, link.enabled)
            .unwrap();
        self.model.links.push(link);
    }
}
