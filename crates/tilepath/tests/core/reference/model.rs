//! A map as plain data, and what each of its cells means to one walker.

use std::collections::BTreeMap;

use tilepath::{Collision, GridShape, Link, LinkKind, NavPos, ObstacleId, Role, Tile};

use super::{EdgeDef, Rules, neighbours, sides_of};

#[derive(Clone, Copy)]
pub struct TileDef {
    pub symbol: char,
    kind: &'static str,
    collision: Collision,
    weight: f64,
    role: Option<Role>,
    outside: bool,
    accessible: Option<bool>,
    key: Option<&'static str>,
    opaque: Option<bool>,
    /// Each by its place in [`sides_of`] the shape. A square has no fifth or sixth.
    pub(super) sides: &'static [(usize, EdgeDef)],
}

const fn tile(symbol: char, kind: &'static str, collision: Collision) -> TileDef {
    TileDef {
        symbol,
        kind,
        collision,
        weight: 1.0,
        role: None,
        outside: false,
        accessible: None,
        key: None,
        opaque: None,
        sides: &[],
    }
}

pub const PALETTE: &[TileDef] = {
    use Collision::{Block, Fence, Overlay, Passable, Wall};
    &[
        tile('.', "floor", Passable),
        tile('#', "wall", Block),
        tile('f', "fence", Fence),
        TileDef {
            weight: 2.5,
            opaque: Some(false),
            ..tile('w', "water", Block)
        },
        TileDef {
            outside: true,
            ..tile(',', "lawn", Passable)
        },
        TileDef {
            weight: 5.0,
            accessible: Some(false),
            ..tile('~', "swamp", Passable)
        },
        TileDef {
            weight: 0.25,
            ..tile('=', "road", Passable)
        },
        TileDef {
            weight: 0.01,
            ..tile('-', "ice", Passable)
        },
        TileDef {
            weight: 10_000.0,
            ..tile('X', "lava", Passable)
        },
        tile('A', "stone", Wall),
        TileDef {
            weight: 1.37,
            ..tile('a', "stone", Wall)
        },
        tile('B', "timber", Wall),
        TileDef {
            role: Some(Role::Door),
            ..tile('D', "door", Overlay)
        },
        TileDef {
            role: Some(Role::Door),
            key: Some("red"),
            ..tile('K', "gate", Block)
        },
        TileDef {
            role: Some(Role::ExitDoor),
            ..tile('E', "exit", Overlay)
        },
        TileDef {
            role: Some(Role::Stairs),
            ..tile('S', "stairs", Passable)
        },
        TileDef {
            role: Some(Role::Stairs),
            accessible: Some(true),
            ..tile('s', "ramp", Passable)
        },
        TileDef {
            role: Some(Role::Elevator),
            ..tile('L', "lift", Passable)
        },
        TileDef {
            role: Some(Role::Room),
            ..tile('r', "room", Overlay)
        },
        TileDef {
            outside: true,
            weight: 7.0,
            opaque: Some(true),
            ..tile('t', "tree", Overlay)
        },
        TileDef {
            sides: &[(0, EdgeDef::WALL), (1, EdgeDef::WALL), (4, EdgeDef::WALL)],
            ..tile('|', "railing", Overlay)
        },
        TileDef {
            sides: &[
                (3, EdgeDef::ONE_WAY),
                (1, EdgeDef::ONE_WAY.reversed()),
                (5, EdgeDef::ONE_WAY),
            ],
            ..tile('v', "ledge", Passable)
        },
        TileDef {
            sides: &[
                (
                    0,
                    EdgeDef {
                        cost: 0.75,
                        ..EdgeDef::OPEN
                    },
                ),
                (
                    2,
                    EdgeDef {
                        cost: 2.0,
                        key: Some("blue"),
                        ..EdgeDef::OPEN
                    },
                ),
            ],
            ..tile('g', "wicket", Overlay)
        },
    ]
};

impl TileDef {
    pub fn to_tile(self, shape: GridShape) -> Tile {
        let mut tile = Tile::new(self.kind)
            .with_collision(self.collision)
            .with_weight(self.weight)
            .with_outside(self.outside);
        if let Some(role) = self.role {
            tile = tile.with_role(role);
        }
        if let Some(accessible) = self.accessible {
            tile = tile.with_accessible(accessible);
        }
        if let Some(opaque) = self.opaque {
            tile = tile.with_opaque(opaque);
        }
        for &(number, edge) in self.sides {
            if let Some(&side) = sides_of(shape).get(number) {
                tile = tile.with_side(side, edge.to_edge());
            }
        }
        self.key.into_iter().fold(tile, Tile::with_key)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CellData {
    pub layers: [Option<char>; 3],
    pub blocked: Option<bool>,
    pub weight: Option<f64>,
    pub key: Option<&'static str>,
}

impl CellData {
    /// The overlays from the top down, and then the deciding tile if there is one.
    pub(super) fn visible(&self) -> Vec<&'static TileDef> {
        let mut tiles = Vec::new();
        for &symbol in self.layers.iter().rev().flatten() {
            let tile = PALETTE.iter().find(|tile| tile.symbol == symbol).unwrap();
            tiles.push(tile);
            if tile.collision != Collision::Overlay {
                break;
            }
        }
        tiles
    }

    pub fn role(&self) -> Option<Role> {
        self.visible().iter().find_map(|tile| tile.role)
    }

    pub fn is_opaque(&self) -> bool {
        let tiles = self.visible();
        let is_door = |role| matches!(role, Some(Role::Door | Role::ExitDoor));
        let is_clear = |tile: &&TileDef| {
            matches!(tile.collision, Collision::Passable | Collision::Fence) || is_door(tile.role)
        };
        let door = is_door(self.role());
        let marked = tiles.iter().find_map(|tile| tile.opaque).or(self.blocked);
        marked.unwrap_or(!door && !tiles.last().is_some_and(is_clear))
    }

    pub(super) fn is_breakable(&self, rules: &Rules) -> bool {
        let is_deciding =
            |tile: &TileDef| tile.collision != Collision::Overlay && self.blocked != Some(true);
        (self.visible().last())
            .is_some_and(|tile| is_deciding(tile) && rules.breakable == Some(tile.kind))
    }
}

#[derive(Clone, Debug)]
pub struct LinkDef {
    pub name: String,
    pub kind: LinkKind,
    pub stops: Vec<NavPos>,
    pub cost: f64,
    pub one_way: bool,
    pub key: Option<&'static str>,
    pub enabled: bool,
}

impl LinkDef {
    pub fn to_link(&self) -> Link {
        let link = Link::new(&self.name, self.kind, self.stops.clone())
            .with_cost(self.cost)
            .with_one_way(self.one_way);
        self.key.into_iter().fold(link, Link::with_key)
    }
}

/// A cell that a walker may stand on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Access {
    pub weight: f64,
    pub rampart: Option<&'static str>,
}

#[derive(Clone, Default)]
pub struct Model {
    pub shape: GridShape,
    /// The bottom left cell of each floor.
    pub origins: Vec<(i32, i32)>,
    pub sizes: Vec<(i32, i32)>,
    /// Floor after floor, row after row.
    pub cell_data: Vec<CellData>,
    /// Each from both its cells.
    pub edges: BTreeMap<(NavPos, NavPos), EdgeDef>,
    pub links: Vec<LinkDef>,
    pub obstacles: Vec<(ObstacleId, Vec<NavPos>)>,
}

impl Model {
    pub fn index(&self, pos: NavPos) -> Option<usize> {
        let &(width, height) = self.sizes.get(usize::from(pos.floor))?;
        let below: i32 = self.sizes[..usize::from(pos.floor)]
            .iter()
            .map(|(w, h)| w * h)
            .sum();
        let (left, bottom) = self.origins[usize::from(pos.floor)];
        let (x, y) = (pos.x - left, pos.y - bottom);
        ((0..width).contains(&x) && (0..height).contains(&y))
            .then(|| (below + y * width + x) as usize)
    }

    pub fn cells(&self) -> impl Iterator<Item = NavPos> {
        let floors = self.origins.iter().zip(&self.sizes).zip(0..);
        floors.flat_map(|((&(left, bottom), &(width, height)), floor)| {
            (0..width * height)
                .map(move |i| NavPos::new(left + i % width, bottom + i / width).on_floor(floor))
        })
    }

    pub fn role(&self, pos: NavPos) -> Option<Role> {
        self.cell_data[self.index(pos)?].role()
    }

    /// The cells of one role that are joined to `at` by sides with no edge on them.
    pub fn patch(&self, at: NavPos, role: Role) -> Vec<NavPos> {
        let (mut patch, mut open) = (Vec::new(), vec![at]);
        while let Some(pos) = open.pop() {
            if self.role(pos) == Some(role) && !patch.contains(&pos) {
                patch.push(pos);
                let is_joined = |&next: &NavPos| self.edges_between(pos, next).is_empty();
                open.extend(neighbours(self.shape, false, pos).filter(is_joined));
            }
        }
        patch
    }

    /// What one cell is to a walker, whatever its size.
    pub fn access(&self, pos: NavPos, rules: &Rules) -> Option<Access> {
        let cell = &self.cell_data[self.index(pos)?];
        let tiles = cell.visible();
        let deciding = tiles
            .last()
            .filter(|tile| tile.collision != Collision::Overlay);
        let has_kind = |kinds: &[&str]| tiles.iter().any(|tile| kinds.contains(&tile.kind));
        let role = cell.role();
        let door = matches!(role, Some(Role::Door | Role::ExitDoor));
        let allowed = deciding.is_some_and(|tile| {
            rules.allowed.contains(&tile.kind)
                || rules.breakable == Some(tile.kind)
                || rules.only.contains(&tile.kind)
        });
        let collision = deciding.map(|tile| {
            if door || allowed {
                Collision::Passable
            } else {
                tile.collision
            }
        });
        let walkable = cell.blocked.map_or(
            matches!(collision, Some(Collision::Passable | Collision::Wall)),
            |blocked| !blocked,
        );
        let marked = |mark| tiles.iter().any(|tile| tile.accessible == Some(mark));
        let accessible = !marked(false) && (role != Some(Role::Stairs) || marked(true));
        let key = cell.key.or(tiles.iter().find_map(|tile| tile.key));
        let excluded = has_kind(&rules.forbidden)
            || (!rules.only.is_empty() && !allowed)
            || (rules.accessible_only && !accessible)
            || (rules.no_outside && tiles.iter().any(|tile| tile.outside))
            || key.is_some_and(|key| !rules.keys.contains(&key))
            || self
                .obstacles
                .iter()
                .any(|(id, cells)| Some(*id) != rules.own_obstacle && cells.contains(&pos));
        let broken = rules.breakable.map(|kind| (kind, Rules::BREAKING));
        let ruled = |tile: &&TileDef| {
            broken
                .iter()
                .chain(&rules.weights)
                .find(|(kind, _)| *kind == tile.kind)
        };
        let own_weight = tiles
            .iter()
            .find_map(ruled)
            .map(|&(_, weight)| weight)
            .or(deciding.map(|tile| tile.weight));
        (walkable && !excluded && !rules.blocked_cells.contains(&pos)).then(|| Access {
            weight: cell.weight.or(own_weight).unwrap_or(1.0) + if door { 3.0 } else { 0.0 },
            rampart: deciding
                .filter(|_| collision == Some(Collision::Wall))
                .map(|tile| tile.kind),
        })
    }

    /// What the footprint with this bottom left cell stands on.
    pub fn footprint(&self, pos: NavPos, rules: &Rules) -> Option<Access> {
        let mut footprint = self.access(pos, rules)?;
        for cell in rules.cells_under(pos).skip(1) {
            let ground = self.access(cell, rules)?;
            let (left, below) = (
                NavPos {
                    x: cell.x - 1,
                    ..cell
                },
                NavPos {
                    y: cell.y - 1,
                    ..cell
                },
            );
            let is_divided = cell.x > pos.x && self.is_wall(left, cell, rules)
                || cell.y > pos.y && self.is_wall(below, cell, rules);
            if ground.rampart != footprint.rampart || is_divided {
                return None;
            }
            footprint.weight = footprint.weight.max(ground.weight);
        }
        Some(footprint)
    }
}
