//! Loads and reloads `*.nav.ron` files through the asset server.

use bevy::asset::io::Reader;
use bevy::asset::{AssetEventSystems, AssetLoader, LoadContext};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use tilepath::NavGrid;

use crate::map::NavMap;
use crate::schedule::{MapSystems, TickSchedule};

/// Loads a map from a `*.nav.ron` file.
///
/// The entity gets its [`NavMap`] when the file has loaded, and characters wait until then.
///
/// With Bevy's `file_watcher` feature, saving the file replaces the grid, which discards the game's edits to it.
/// Walking characters then find new routes. If the saved file has a mistake, the error is logged with its line and
/// column, and the map does not change.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_tilepath::prelude::*;
/// fn setup(mut commands: Commands, assets: Res<AssetServer>) {
///     commands.spawn(NavMapFile::new(assets.load("village.nav.ron"), Vec2::splat(16.0)));
/// }
/// ```
///
/// To change level, insert another `NavMapFile` on the same entity.
#[doc(alias = "hot reload")]
// Bevy saves a handle only when it serializes the reflected fields itself, so these fields and `Stage` are the saved
// format. Keep their names and their order, and put new settings in a new component.
#[derive(Component, Reflect, Clone, Debug)]
#[type_path = "bevy_tilepath::asset"]
#[require(Transform)]
#[reflect(Component, Clone, Debug)]
pub struct NavMapFile {
    handle: Handle<NavGridAsset>,
    tile_size: Vec2,
    origin: Vec2,
    floor_origins: Vec<(u16, Vec2)>,
    axes: Option<(Vec2, Vec2)>,
    /// This field is saved too, so that a restored map keeps the edits that were made to it.
    stage: Stage,
    /// The file's reload count when this component last checked it.
    #[reflect(ignore, clone)]
    reloads: Option<u32>,
}

#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[type_path = "bevy_tilepath::asset"]
enum Stage {
    New,
    Applied,
    Outdated,
}

impl NavMapFile {
    /// Creates the component. `tile_size` has the same meaning as in [`NavMap::new`].
    pub fn new(handle: Handle<NavGridAsset>, tile_size: Vec2) -> Self {
        Self {
            handle,
            tile_size,
            origin: Vec2::ZERO,
            floor_origins: Vec::new(),
            axes: None,
            stage: Stage::New,
            reloads: None,
        }
    }

    /// Sets the position of cell (0, 0), like [`NavMap::with_origin`].
    #[must_use]
    pub fn with_origin(self, origin: Vec2) -> Self {
        Self { origin, ..self }
    }

    /// Sets a separate origin for one floor, like [`NavMap::with_floor_origin`].
    #[must_use]
    pub fn with_floor_origin(mut self, floor: u16, origin: Vec2) -> Self {
        self.floor_origins.push((floor, origin));
        self
    }

    /// Sets the offsets between the centres of cells, like [`NavMap::with_axes`].
    #[must_use]
    pub fn with_axes(self, x: Vec2, y: Vec2) -> Self {
        Self {
            axes: Some((x, y)),
            ..self
        }
    }

    /// Returns the handle of the file, for example to get its load state from the asset server.
    pub fn handle(&self) -> &Handle<NavGridAsset> {
        &self.handle
    }

    fn place(&self, grid: NavGrid) -> NavMap {
        let mut map = NavMap::new(grid, self.tile_size).with_origin(self.origin);
        if let Some((x, y)) = self.axes {
            map = map.with_axes(x, y);
        }
        let origins = self.floor_origins.iter();
        origins.fold(map, |map, &(floor, origin)| {
            map.with_floor_origin(floor, origin)
        })
    }
}

/// The asset that a `*.nav.ron` file loads as.
///
/// Each [`NavMapFile`] copies the grid, so edits to a map never change the asset.
#[derive(Asset, TypePath, Clone, Debug, Deref, DerefMut)]
#[type_path = "bevy_tilepath::asset"]
pub struct NavGridAsset(pub NavGrid);

#[derive(TypePath)]
#[type_path = "bevy_tilepath::asset"]
struct NavGridLoader;

impl AssetLoader for NavGridLoader {
    type Asset = NavGridAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        _: &mut LoadContext<'_>,
    ) -> Result<NavGridAsset> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        Ok(NavGridAsset(NavGrid::from_ron_bytes(&bytes)?))
    }

    /// Only untyped loads and folder loads use these extensions. A typed load accepts any file name.
    fn extensions(&self) -> &[&str] {
        &[
            "nav.ron", "NAV.RON", "nav.RON", "NAV.ron", "Nav.Ron", "Nav.ron",
        ]
    }
}

/// Does nothing if there is no asset server, or if it has already run. Bevy's `AssetPlugin` may be added before or
/// after this plugin.
pub(crate) fn plugin(app: &mut App) {
    let world = app.world();
    if !world.contains_resource::<AssetServer>()
        || world.contains_resource::<Assets<NavGridAsset>>()
    {
        return;
    }
    let schedule = TickSchedule::of(app);
    app.init_asset::<NavGridAsset>()
        .register_asset_loader(NavGridLoader)
        .register_type::<NavMapFile>()
        .init_resource::<Reloads>()
        // Every frame, since a schedule that runs seldom would miss messages.
        .add_systems(PostUpdate, count_reloads.after(AssetEventSystems))
        .add_systems(schedule, apply_files.in_set(MapSystems::Sources));
}

/// The number of times that each file has been reloaded. With a count, a map that was disabled during a reload still
/// notices the reload.
#[derive(Resource, Default, Deref, DerefMut)]
pub(super) struct Reloads(HashMap<AssetId<NavGridAsset>, u32>);

fn count_reloads(
    mut events: MessageReader<AssetEvent<NavGridAsset>>,
    mut reloads: ResMut<Reloads>,
) {
    for event in events.read() {
        match *event {
            AssetEvent::Modified { id } => *reloads.entry(id).or_default() += 1,
            AssetEvent::Unused { id } => _ = reloads.remove(&id),
            _ => {}
        }
    }
}

pub(super) fn apply_files(
    mut commands: Commands,
    mut files: Query<(Entity, &mut NavMapFile, Option<&mut NavMap>)>,
    assets: Res<Assets<NavGridAsset>>,
    reloads: Res<Reloads>,
) {
    for (entity, mut file, map) in &mut files {
        let now = reloads.get(&file.handle.id()).copied().unwrap_or(0);
        let before = file.bypass_change_detection().reloads.replace(now);
        if file.stage == Stage::Applied && before.is_some_and(|before| before != now) {
            file.stage = Stage::Outdated;
        }
        let Some(NavGridAsset(grid)) = assets.get(&file.handle) else {
            continue;
        };
        match (file.stage, map) {
            (Stage::Applied, Some(_)) => continue,
            (Stage::Outdated, Some(map)) if map.grid() == grid => {}
            (Stage::Outdated, Some(mut map)) => *map.grid_mut() = grid.clone(),
            _ => {
                commands.entity(entity).try_insert(file.place(grid.clone()));
            }
        }
        file.stage = Stage::Applied;
    }
}
