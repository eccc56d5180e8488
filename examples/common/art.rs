//! The pictures in `assets`, as sprites.

use bevy::prelude::*;
use bevy::sprite::Anchor;

use crate::Figure;

/// The size of a tile, in pixels of the art and in world units.
pub const TILE: Vec2 = Vec2::splat(16.0);

/// The columns and rows of `tiles.png`.
pub(crate) const TILE_SHEET: UVec2 = UVec2::new(16, 9);

/// The frames in a row of a character's sheet: three each facing down, left, right and up.
pub(crate) const FRAMES: usize = 12;

/// What a character looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Costume {
    Hero,
    Chaser,
    Villager,
    Visitor,
    Knight,
    Boat,
    /// Two tiles wide and high.
    Ogre,
}

/// A thing that stands on the map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Prop {
    Crate,
    Cart,
    Key,
    Flag,
    Rock = 62,
    Barrel = 82,
    /// It looks left.
    Sheep = 83,
}

/// The sprite sheets.
#[derive(Resource)]
pub struct Art {
    /// The atlas of every map.
    pub tiles: Handle<Image>,
    tile_layout: Handle<TextureAtlasLayout>,
    characters: Handle<Image>,
    character_layout: Handle<TextureAtlasLayout>,
    ogre: Handle<Image>,
    ogre_layout: Handle<TextureAtlasLayout>,
}

impl Art {
    /// An animated character. Spawn it with a `Transform` and no parent; its z does not matter.
    pub fn figure(&self, costume: Costume) -> (Sprite, Anchor, Figure) {
        let (image, layout, row) = match costume {
            Costume::Ogre => (&self.ogre, &self.ogre_layout, 0),
            _ => (&self.characters, &self.character_layout, costume as usize),
        };
        // Feet belong near the middle of a tile, not on its bottom edge.
        let lift = match costume {
            Costume::Boat | Costume::Ogre => 0.0,
            _ => 0.25,
        };
        (
            sprite(image, layout, row * FRAMES + 1),
            Anchor(Vec2::new(0.0, -lift)),
            Figure::default(),
        )
    }

    /// A still picture. A z from 5 to 9 puts it above the ground and below the characters.
    pub fn prop(&self, prop: Prop) -> Sprite {
        sprite(&self.tiles, &self.tile_layout, prop as usize)
    }
}

impl FromWorld for Art {
    fn from_world(world: &mut World) -> Self {
        let assets = world.resource::<AssetServer>();
        let layout = |side, columns, rows| {
            let frame = UVec2::splat(side);
            assets.add(TextureAtlasLayout::from_grid(
                frame, columns, rows, None, None,
            ))
        };
        Self {
            tiles: assets.load("tiles.png"),
            tile_layout: layout(16, TILE_SHEET.x, TILE_SHEET.y),
            characters: assets.load("characters.png"),
            character_layout: layout(16, FRAMES as u32, 6),
            ogre: assets.load("ogre.png"),
            ogre_layout: layout(32, FRAMES as u32, 1),
        }
    }
}

fn sprite(image: &Handle<Image>, layout: &Handle<TextureAtlasLayout>, index: usize) -> Sprite {
    let layout = layout.clone();
    Sprite::from_atlas_image(image.clone(), TextureAtlas { layout, index })
}
