//! The player's blueprints.

use std::collections::HashSet;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

use super::{Kind, STORE, YARD};

/// The layer of the map that walls and doors are on.
pub const LAYER: usize = 1;
pub const WALL: char = '#';
pub const DOOR: char = '+';

#[derive(Component, Reflect, Clone, Copy)]
#[reflect(Component)]
#[require(Kind::Blueprint)]
pub struct Blueprint {
    pub tile: NavPos,
    pub symbol: char,
}

/// What the left button does.
#[derive(Resource)]
pub struct Tool {
    /// The tile to build. `None` removes a wall, a door or a blueprint.
    pub symbol: Option<char>,
    /// Why the last blueprint was refused.
    pub refusal: Option<&'static str>,
}

pub fn plugin(app: &mut App) {
    let tool = Tool {
        symbol: Some(WALL),
        refusal: None,
    };
    app.insert_resource(tool).add_systems(Update, draw_plans);
}

/// Plans walls round the store's floor, with a door towards the quarry.
pub fn plan_first_house(commands: &mut Commands) {
    for (x, y) in (14..=22).flat_map(|x| (7..=13).map(move |y| (x, y))) {
        if x == 14 || x == 22 || y == 7 || y == 13 {
            let symbol = if (x, y) == (22, 10) { DOOR } else { WALL };
            commands.spawn(Blueprint {
                tile: NavPos::new(x, y),
                symbol,
            });
        }
    }
}

#[derive(SystemParam)]
struct Site<'w, 's> {
    commands: Commands<'w, 's>,
    map: Single<'w, 's, &'static mut NavMap>,
    blueprints: Query<'w, 's, (Entity, &'static mut Blueprint)>,
}

fn draw_plans(cursor: Res<Cursor>, mut tool: ResMut<Tool>, mut site: Site) -> Result {
    let drags = cursor
        .drags()
        .iter()
        .filter(|drag| drag.button == MouseButton::Left);
    let mut tiles: Vec<_> = drags
        .flat_map(Drag::cells)
        .map(|cell| NavPos::new(cell.x, cell.y))
        .collect();
    let mut seen = HashSet::new();
    tiles.retain(|&tile| seen.insert(tile));
    let walls = site
        .blueprints
        .iter()
        .filter(|(_, plan)| plan.symbol == WALL);
    let mut walls: Vec<_> = walls.map(|(_, plan)| plan.tile).collect();
    for tile in tiles {
        let planned = site
            .blueprints
            .iter_mut()
            .find(|(_, plan)| plan.tile == tile);
        let built = site.map.grid().symbol_at(tile, LAYER);
        let is_built = matches!(built, Some(WALL | DOOR));
        tool.refusal = None;
        match (tool.symbol, planned) {
            (None, _) if is_built => site.map.grid_mut().set_tile(tile, LAYER, None)?,
            (None, Some((entity, _))) => site.commands.entity(entity).try_despawn(),
            (Some(DOOR), _) if built == Some(WALL) => {
                site.map.grid_mut().set_tile(tile, LAYER, Some(DOOR))?;
                info!("the wall at {tile} becomes a door");
            }
            (Some(DOOR), Some((_, mut plan))) if plan.symbol == WALL => {
                plan.symbol = DOOR;
                info!("the planned wall at {tile} becomes a door");
            }
            (None, _) | (_, Some(_)) => {}
            _ if is_built => {}
            _ if !site.map.grid().is_walkable(tile) => {
                tool.refusal = Some("Nothing can be built there");
            }
            _ if !site
                .map
                .grid()
                .reachable(YARD, tile, &SearchOptions::optimal()) =>
            {
                tool.refusal = Some("The colonists cannot get there. Add a door first");
            }
            (Some(WALL), _) if !leaves_a_way(site.map.grid(), &walls, tile) => {
                tool.refusal = Some("That wall would cut the store off from the quarry");
            }
            (Some(symbol), _) => {
                walls.extend((symbol == WALL).then_some(tile));
                site.commands.spawn(Blueprint { tile, symbol });
                info!("planned {symbol} at {tile}");
            }
        }
        if let Some(refusal) = tool.refusal {
            info!("refused at {tile}: {refusal}");
        }
    }
    Ok(())
}

/// Whether a route from the quarry to the store remains after the planned walls and one more wall are built.
fn leaves_a_way(grid: &NavGrid, walls: &[NavPos], wall: NavPos) -> bool {
    let options = SearchOptions::optimal().with_blocked_cells(walls.iter().copied().chain([wall]));
    wall != YARD && grid.reachable_goal(YARD, &NavGoal::tile(STORE).beside(), &options)
}
