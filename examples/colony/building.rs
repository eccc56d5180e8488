//! The player's blueprints.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

use super::{Kind, QUARRY, STORE};

/// The layer of the map that walls and doors are on.
pub const LAYER: usize = 1;
pub const WALL: char = '#';
pub const DOOR: char = '+';

#[derive(Component, Reflect)]
#[reflect(Component)]
#[require(Kind::Blueprint)]
pub struct Blueprint {
    pub tile: NavPos,
    pub symbol: char,
}

/// What the left button builds, and why it last would not.
#[derive(Resource)]
pub struct Tool {
    pub symbol: Option<char>,
    pub refusal: Option<&'static str>,
}

pub fn plugin(app: &mut App) {
    let tool = Tool {
        symbol: Some(WALL),
        refusal: None,
    };
    app.insert_resource(tool).add_systems(Update, draw_plans);
}

/// Walls round the store's floor, with a door towards the quarry.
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
    blueprints: Query<'w, 's, (Entity, &'static Blueprint)>,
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
    tiles.dedup();
    let walls = site
        .blueprints
        .iter()
        .filter(|(_, plan)| plan.symbol == WALL);
    let mut walls: Vec<_> = walls.map(|(_, plan)| plan.tile).collect();
    for tile in tiles {
        let planned = site.blueprints.iter().find(|(_, plan)| plan.tile == tile);
        let built = site.map.grid().symbol_at(tile, LAYER);
        let is_built = matches!(built, Some(WALL | DOOR));
        tool.refusal = None;
        match tool.symbol {
            None if is_built => site.map.grid_mut().set_tile(tile, LAYER, None)?,
            None => planned
                .into_iter()
                .for_each(|(entity, _)| site.commands.entity(entity).try_despawn()),
            Some(_) if is_built || planned.is_some() => {}
            Some(_) if !site.map.grid().is_walkable(tile) => {
                tool.refusal = Some("Nothing can be built there")
            }
            Some(WALL) if !leaves_a_way(site.map.grid(), &walls, tile) => {
                tool.refusal = Some("That wall would cut the store off from the quarry");
            }
            Some(symbol) => {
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

fn leaves_a_way(grid: &NavGrid, walls: &[NavPos], wall: NavPos) -> bool {
    let options = SearchOptions::optimal().with_stop_within(1);
    let by_quarry = NavPos::new(QUARRY.x - 1, QUARRY.y);
    grid.reachable(
        by_quarry,
        STORE,
        &options.with_blocked_cells(walls.iter().copied().chain([wall])),
    )
}
