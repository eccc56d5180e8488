//! Cells with the same tiles and overrides share a class, so the rules are applied once for each.

use std::ops::Index;

use rustc_hash::FxHashMap;

use crate::map::weight::{self, DOOR, ONE, Weight};
use crate::map::{Collision, NavPos, Override, Plan, Role, Tile, TileId};

/// A step is legal between two cells of one surface. Each kind of rampart has its own.
pub(crate) type Surface = u32;
pub(crate) const BARRED: Surface = 0;
pub(crate) const OPEN: Surface = 1;

/// All that decides a cell's class.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Recipe {
    stack: Vec<TileId>,
    blocked: Option<bool>,
    weighed: bool,
    key: Option<String>,
}

impl Recipe {
    pub(super) fn read(&mut self, plan: &Plan, pos: NavPos, set: Option<&Override>) {
        plan.stack(pos, &mut self.stack);
        self.blocked = set.and_then(|set| set.blocked);
        self.weighed = set.is_some_and(|set| set.weight.is_some());
        self.key = set.and_then(|set| set.key.clone());
    }
}

/// What the map rules make of a stack of tiles and its overrides.
#[derive(Clone, Debug)]
pub(crate) struct Class {
    pub(crate) surface: Surface,
    /// Equal for classes that no option and no key can tell apart.
    pub(crate) gate: u32,
    /// The deciding tile's weight, or `None` where each cell's override gives it.
    pub(crate) weight: Option<Weight>,
    pub(crate) role: Option<Role>,
    pub(crate) outside: bool,
    pub(crate) accessible: bool,
    pub(crate) key: Option<String>,
    /// The tiles that count, top first.
    pub(crate) stack: Vec<TileId>,
    /// The tile that decides the cell, unless there is none or an override has blocked the cell.
    pub(crate) ground: Option<TileId>,
    /// How many cells are of this class.
    pub(crate) cells: u32,
}

impl Class {
    pub(crate) fn is_rampart(&self) -> bool {
        self.surface > OPEN
    }

    /// What the cell costs on top of its weight.
    #[inline]
    pub(crate) fn toll(&self) -> Weight {
        if self.role.is_some_and(Role::is_door) {
            DOOR
        } else {
            0
        }
    }
}

/// Every class that the map has had. The first is that of a cell with no tiles.
#[derive(Clone, Debug)]
pub(super) struct Classes {
    list: Vec<Class>,
    ids: FxHashMap<Recipe, u32>,
    /// By kind, or by tile for one that has no name.
    ramparts: FxHashMap<(String, Option<TileId>), Surface>,
    gates: FxHashMap<(bool, bool, Option<String>), u32>,
}

impl Classes {
    pub(super) fn new(plan: &Plan, cells: usize) -> Self {
        let mut classes = Self {
            list: Vec::new(),
            ids: FxHashMap::default(),
            ramparts: FxHashMap::default(),
            gates: FxHashMap::default(),
        };
        classes.intern(plan, &Recipe::default());
        classes.list[0].cells = cells as u32;
        classes
    }

    pub(super) fn all(&self) -> &[Class] {
        &self.list
    }

    #[inline]
    pub(super) fn move_cell(&mut self, from: u32, to: u32) {
        self.list[from as usize].cells -= 1;
        self.list[to as usize].cells += 1;
    }

    pub(super) fn intern(&mut self, plan: &Plan, recipe: &Recipe) -> u32 {
        if let Some(&id) = self.ids.get(recipe) {
            return id;
        }
        let id = self.list.len() as u32;
        let class = self.apply_rules(plan, recipe);
        self.list.push(class);
        self.ids.insert(recipe.clone(), id);
        id
    }

    fn apply_rules(&mut self, plan: &Plan, recipe: &Recipe) -> Class {
        let tile = |id: TileId| &plan.entry(id).1;
        let tiles = || recipe.stack.iter().map(|&id| tile(id));
        let last = recipe.stack.last().copied();
        let ground = last.filter(|&id| tile(id).collision != Collision::Overlay);
        let role = tiles().find_map(Tile::role);
        let marked = |as_such| tiles().any(|tile| tile.accessible == Some(as_such));
        let accessible = !marked(false) && (role != Some(Role::Stairs) || marked(true));
        let outside = tiles().any(Tile::is_outside);
        let key = recipe
            .key
            .as_deref()
            .or_else(|| tiles().find_map(Tile::key));
        let key = key.map(str::to_owned);
        let surface = match (recipe.blocked, ground) {
            (Some(true), _) => BARRED,
            (blocked, ground) => {
                let tiled = ground.map_or(BARRED, |id| self.surface_of(id, tile(id), role));
                if blocked == Some(false) {
                    tiled.max(OPEN)
                } else {
                    tiled
                }
            }
        };
        let next_gate = self.gates.len() as u32;
        let weight = ground.map_or(ONE, |id| weight::hundredths(tile(id).weight));
        Class {
            surface,
            gate: *self
                .gates
                .entry((outside, accessible, key.clone()))
                .or_insert(next_gate),
            weight: (!recipe.weighed).then_some(weight),
            role,
            outside,
            accessible,
            key,
            stack: recipe.stack.clone(),
            ground: ground.filter(|_| recipe.blocked != Some(true)),
            cells: 0,
        }
    }

    fn surface_of(&mut self, id: TileId, ground: &Tile, role: Option<Role>) -> Surface {
        match ground.collision {
            _ if role.is_some_and(Role::is_door) => OPEN,
            Collision::Passable => OPEN,
            Collision::Wall => {
                let next = OPEN + 1 + self.ramparts.len() as Surface;
                let kind = (ground.name.clone(), ground.name.is_empty().then_some(id));
                *self.ramparts.entry(kind).or_insert(next)
            }
            Collision::Block | Collision::Fence | Collision::Overlay => BARRED,
        }
    }
}

impl Index<u32> for Classes {
    type Output = Class;

    #[inline]
    fn index(&self, id: u32) -> &Class {
        &self.list[id as usize]
    }
}
