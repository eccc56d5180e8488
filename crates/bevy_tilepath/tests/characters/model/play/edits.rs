//! Builds the map and edits it.

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use super::Play;
use super::components::{KEY, tile};
use crate::discs::block;
use crate::model::rules::terrain::{MUD_WEIGHT, Portal, Terrain};
use crate::model::script::{Edge, Edit, Ground, Script, Spot, Travel};

fn symbol(ground: Ground) -> char {
    match ground {
        Ground::Open => '.',
        Ground::Wall => '#',
        Ground::Water => 'w',
        Ground::Mud => '~',
        Ground::Door => '+',
        Ground::Trap => 't',
    }
}

/// A map of the script's size and shape whose tiles are all open, and the model of it.
pub(super) fn open_map(script: &Script) -> (NavMap, Terrain) {
    let ((width, height, floors), shape) = (script.size, script.shape);
    let mut grid = NavGrid::new(width as u32, height as u32).unwrap();
    grid.set_shape(shape.grid_shape()).unwrap();
    for (ground, tile) in [
        (
            Ground::Wall,
            Tile::new("wall").with_collision(Collision::Block),
        ),
        (
            Ground::Water,
            Tile::new("water").with_collision(Collision::Block),
        ),
        (Ground::Mud, Tile::new("mud").with_weight(MUD_WEIGHT.into())),
        (Ground::Door, Tile::new("door").with_role(Role::Door)),
        (Ground::Trap, Tile::new("trap")),
    ] {
        grid.define_tile(symbol(ground), tile).unwrap();
    }
    let mut terrain = Terrain { shape, ..default() };
    for floor in 0..u16::from(floors) {
        if floor > 0 {
            grid.add_floor(format!("Floor {floor}"), width as u32, height as u32)
                .unwrap();
        }
        for tile in block(NavPos::new(0, 0), width.into(), height.into()) {
            grid.set_tile(tile.on_floor(floor), 0, Some('.')).unwrap();
            terrain
                .ground
                .insert(shape.cell(tile.on_floor(floor)), Ground::Open);
        }
    }
    let axes = shape.axes();
    (
        NavMap::new(grid, Vec2::ONE).with_axes(axes.x_axis, axes.y_axis),
        terrain,
    )
}

impl Play<'_> {
    pub(super) fn edit(&mut self, edit: Edit) {
        if self.try_edit(edit).is_none() {
            return;
        }
        for who in self.model.characters.values_mut() {
            who.disturb();
            who.settle_purse();
            if who
                .places
                .iter()
                .any(|&place| !self.model.terrain.can_stand(who, place))
            {
                who.outdate_arrival();
            }
        }
    }

    /// Returns `None` for an edit that names a tile or a portal that is not there, and has changed nothing.
    fn try_edit(&mut self, edit: Edit) -> Option<()> {
        let (shape, terrain) = (self.script.shape, &mut self.model.terrain);
        let on_map = |cell| terrain.ground.contains_key(&cell).then_some(cell);
        match edit {
            Edit::Paint(spot, ground) => {
                let cell = on_map(shape.spot(spot))?;
                self.game
                    .grid_mut()
                    .set_tile(tile(spot), 0, Some(symbol(ground)))
                    .unwrap();
                terrain.ground.insert(cell, ground);
                terrain.edited.insert(cell, self.tick);
            }
            Edit::Edge(spot, side, edge) => {
                let from = on_map(shape.spot(spot))?;
                let to = on_map(from.plus(shape.sides()[usize::from(side) % shape.sides().len()]))?;
                let (grid, a, b) = (self.game.grid_mut(), shape.tile(from), shape.tile(to));
                match edge {
                    Some(Edge::Wall) => grid.set_edge(a, b, NavEdge::wall()),
                    Some(Edge::OneWay) => grid.set_edge(a, b, NavEdge::one_way()),
                    Some(Edge::Door) => grid.set_edge(a, b, NavEdge::open().with_cost(1.0)),
                    Some(Edge::Locked) => grid.set_edge(a, b, NavEdge::open().with_key(KEY)),
                    None => grid.clear_edge(a, b),
                }
                .unwrap();
                terrain
                    .edges
                    .retain(|&ends, _| ends != (from, to) && ends != (to, from));
                terrain.edges.extend(edge.map(|edge| ((from, to), edge)));
            }
            Edit::Portal(from, to, is_one_way) => {
                let ends = [on_map(shape.spot(from))?, on_map(shape.spot(to))?];
                let name = format!("{from:?} to {to:?}");
                (from != to && terrain.portals.iter().all(|portal| portal.name != name))
                    .then_some(())?;
                let travel = match self.script.travel {
                    Travel::Instant => LinkTravel::Instant,
                    Travel::Walked => LinkTravel::Walked,
                    Travel::ByGame => LinkTravel::ByGame,
                };
                let link = Link::new(&name, LinkKind::Portal, [from, to].map(tile));
                self.game
                    .grid_mut()
                    .add_link(link.with_one_way(is_one_way).with_travel(travel))
                    .unwrap();
                terrain.has_had_portals = true;
                terrain.portals.push(Portal {
                    name,
                    ends,
                    is_one_way,
                    is_enabled: true,
                });
            }
            Edit::TogglePortal(index) => {
                let portal = terrain.portals.get_mut(usize::from(index))?;
                portal.is_enabled ^= true;
                self.game
                    .grid_mut()
                    .set_link_enabled(&portal.name, portal.is_enabled)
                    .unwrap();
            }
            Edit::RemovePortal(index) => {
                let portal = terrain.portals.get(usize::from(index))?;
                self.game.grid_mut().remove_link(&portal.name).unwrap();
                terrain.portals.remove(index.into());
            }
            Edit::InsertChunk(corner, width, height) => {
                let chunk = NavGrid::new(width.into(), height.into()).unwrap();
                self.game
                    .grid_mut()
                    .insert_chunk(tile(corner), &chunk)
                    .unwrap();
                self.replace_chunk(corner, width, height, Some(Ground::Open));
            }
            Edit::RemoveChunk(corner, width, height) => {
                self.game
                    .grid_mut()
                    .remove_chunk(tile(corner), width.into(), height.into())
                    .unwrap();
                self.replace_chunk(corner, width, height, None);
            }
            Edit::ToggleCrate(spot) => {
                let cell = on_map(shape.spot(spot))?;
                terrain.edited.insert(cell, self.tick);
                if let Some(entity) = terrain.crates.remove(&cell) {
                    self.game.entity(entity).despawn();
                } else {
                    let position = Transform::from_translation(self.position_of(cell, 1));
                    let entity =
                        self.game
                            .spawn((position, NavFloor(cell.floor), NavObstacle::default()));
                    self.model.terrain.crates.insert(cell, entity);
                }
            }
        }
        Some(())
    }

    /// In the model, a rectangle loses its tiles, its edges and the portals that end in it.
    fn replace_chunk(&mut self, corner: Spot, width: u8, height: u8, ground: Option<Ground>) {
        let (corner, terrain) = (tile(corner), &mut self.model.terrain);
        for tile in block(corner, width.into(), height.into()) {
            let cell = terrain.shape.cell(tile.on_floor(corner.floor));
            terrain.ground.remove(&cell);
            terrain.ground.extend(ground.map(|ground| (cell, ground)));
            terrain
                .edges
                .retain(|&(from, to), _| from != cell && to != cell);
            terrain
                .portals
                .retain(|portal| !portal.ends.contains(&cell));
            terrain.edited.insert(cell, self.tick);
        }
    }
}
