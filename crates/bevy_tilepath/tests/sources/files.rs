//! Maps from the asset server, with real files and Bevy's file watcher.

use std::fs;
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_tilepath::prelude::*;
use tempfile::TempDir;

use crate::harness::{Game, at};
use crate::logs;

/// A map file on four lines, the third of which holds the rows.
fn ron(rows: &str) -> String {
    let rows = rows.replace('/', r#"", ""#);
    format!(
        "(version: 1,\n\
         tiles: {{'.': (name: \"floor\"), '#': (name: \"wall\", collision: Block)}},\n\
         floors: [(layers: [[\"{rows}\"]])],\n)"
    )
}

pub struct Folder(TempDir);

impl Folder {
    pub fn with(name: &str, rows: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.save(name, rows);
        folder
    }

    pub fn plugin(&self) -> AssetPlugin {
        AssetPlugin {
            file_path: self.0.path().to_string_lossy().into_owned(),
            watch_for_changes_override: Some(true),
            ..default()
        }
    }

    pub fn game(&self) -> Game {
        Game::with((self.plugin(), PathfindingPlugin::default()))
    }

    pub fn save(&self, name: &str, rows: &str) {
        fs::write(self.0.path().join(name), ron(rows)).unwrap();
    }
}

impl Game {
    fn file(&self, name: &'static str) -> NavMapFile {
        let handle = self.world().resource::<AssetServer>().load(name);
        NavMapFile::new(handle, Vec2::splat(16.0))
    }

    pub fn load(&mut self, name: &'static str) -> Entity {
        let file = self.file(name);
        let handle = file.handle().clone();
        let map = self.spawn(file);
        self.wait_for(|game| game.loaded(&handle).is_some());
        map
    }

    fn loaded(&self, handle: &Handle<NavGridAsset>) -> Option<&NavGridAsset> {
        self.world().resource::<Assets<NavGridAsset>>().get(handle)
    }

    /// Lets other threads work while nobody moves, then takes one tick.
    #[track_caller]
    fn wait_for(&mut self, is_done: impl Fn(&Self) -> bool) {
        let hopeless = Instant::now() + Duration::from_secs(120);
        while !is_done(self) {
            assert!(Instant::now() < hopeless, "the asset server never did it");
            std::thread::sleep(Duration::from_millis(5));
            self.frames_without_a_tick(1);
        }
        self.update();
    }

    #[track_caller]
    pub fn wait_for_rows(&mut self, map: Entity, rows: &str) {
        let handle = self.get::<NavMapFile>(map).handle().clone();
        let wanted = NavGrid::from_ron(&ron(rows)).unwrap();
        self.wait_for(|game| game.loaded(&handle).is_some_and(|file| file.0 == wanted));
    }
}

#[test]
fn a_character_waits_for_the_file_and_then_walks_it() {
    let folder = Folder::with("a.nav.ron", ".../.#.");
    let mut game = folder.game();
    let walker = game.spawn((Transform::default(), TargetPos::tile(at(2, 0))));
    game.ticks(2);
    assert_eq!(game.state(walker), PathState::NoMap);
    game.load("a.nav.ron");
    assert!(game.walk(walker).contains(&at(1, 1)));
}

#[test]
fn a_file_is_placed_as_asked() {
    let folder = Folder::with("a.nav.ron", "../..");
    let mut game = folder.game();
    let file = game.file("a.nav.ron").with_origin(vec2(1.0, 2.0));
    let file = file.with_axes(vec2(16.0, -8.0), vec2(16.0, 8.0));
    let file = file.with_floor_origin(1, vec2(500.0, 0.0));
    let map = game.spawn((file, Transform::from_xyz(100.0, 0.0, 0.0)));
    game.wait_for_rows(map, "../..");
    let map = game.get::<NavMap>(map);
    assert_eq!(map.tile_to_world(at(1, 0)), vec2(117.0, -6.0));
    assert_eq!(map.tile_to_world(at(0, 1).on_floor(1)), vec2(616.0, 8.0));
}

#[test]
fn a_save_reroutes_a_walker_and_replaces_overrides_but_not_obstacles() {
    let folder = Folder::with("a.nav.ron", "......./......./.......");
    let mut game = folder.game();
    let map = game.load("a.nav.ron");
    game.grid_mut(map).set_blocked(at(0, 0), true).unwrap();
    game.spawn((NavObstacle::default(), Transform::from_xyz(96.0, 0.0, 0.0)));
    let walker = game.send(map, at(0, 2), at(6, 2));
    game.ticks(3);
    assert!(game.get::<Path>(walker).remaining().contains(&at(4, 2)));

    folder.save("a.nav.ron", "....#../......./.......");
    game.wait_for_rows(map, "....#../......./.......");
    assert_eq!(game.picture(map, 0), "....#../......./......#");
    let tiles = game.walk(walker);
    assert!(
        tiles.contains(&at(4, 1)) && !tiles.contains(&at(4, 2)),
        "{tiles:?}"
    );
}

#[test]
fn a_broken_save_is_logged_with_its_place_and_keeps_the_last_good_map() {
    let folder = Folder::with("typo.nav.ron", "..../....");
    let mut game = folder.game();
    let map = game.load("typo.nav.ron");
    let walker = game.send(map, at(0, 0), at(3, 0));
    game.ticks(3);

    folder.save("typo.nav.ron", ".?../....");
    game.wait_for(|_| !logs::lines_with("typo.nav.ron").is_empty());
    let line = &logs::lines_with("typo.nav.ron")[0];
    assert!(
        line.contains("line 3, column 23") && line.contains("'?'"),
        "{line}"
    );
    assert_eq!(game.picture(map, 0), "..../....");
    assert_eq!(game.walk(walker).last(), Some(&at(3, 0)));

    folder.save("typo.nav.ron", ".#../....");
    game.wait_for_rows(map, ".#../....");
    assert_eq!(game.picture(map, 0), ".#../....");
}

#[test]
fn a_file_that_is_broken_from_the_start_loads_once_it_is_mended() {
    let folder = Folder::with("ragged.nav.ron", "../...");
    let mut game = folder.game();
    let file = game.file("ragged.nav.ron");
    let map = game.spawn(file);
    game.wait_for(|_| !logs::lines_with("ragged.nav.ron").is_empty());
    assert!(game.world().get::<NavMap>(map).is_none());
    folder.save("ragged.nav.ron", "#../...");
    game.wait_for_rows(map, "#../...");
    assert_eq!(game.picture(map, 0), "#../...");
}

#[test]
fn a_change_to_the_asset_waits_for_a_tick_however_late() {
    let folder = Folder::with("a.nav.ron", "..");
    let mut game = folder.game();
    let map = game.load("a.nav.ron");
    let handle = game.get::<NavMapFile>(map).handle().clone();
    let mut assets = game.world_mut().resource_mut::<Assets<NavGridAsset>>();
    assets
        .get_mut(&handle)
        .unwrap()
        .set_weight(at(0, 0), 5.0)
        .unwrap();
    game.frames_without_a_tick(10);
    game.update();
    assert_eq!(game.picture(map, 0), "5.");
}

#[test]
fn maps_from_one_file_are_edited_apart_and_a_copy_keeps_its_edits() {
    let folder = Folder::with("a.nav.ron", "..");
    let mut game = folder.game();
    let [first, second] = [(); 2].map(|()| game.load("a.nav.ron"));
    game.grid_mut(first).set_blocked(at(0, 0), true).unwrap();
    let copy = game.entity(first).clone_and_spawn();
    game.ticks(3);
    assert_eq!(
        [first, second, copy].map(|map| game.picture(map, 0)),
        ["#.", "..", "#."]
    );
}

#[test]
fn another_file_on_the_same_entity_changes_level() {
    let folder = Folder::with("a.nav.ron", "..");
    folder.save("b.nav.ron", ".#.");
    let mut game = folder.game();
    let map = game.load("a.nav.ron");
    let next = game.file("b.nav.ron");
    game.entity(map).insert(next);
    game.wait_for_rows(map, ".#.");
    assert_eq!(game.picture(map, 0), ".#.");
}

#[test]
fn utf_16_and_an_upper_case_ending_load_as_the_clean_file_does() {
    let folder = Folder::with("a.nav.ron", ".#");
    let text = format!("\u{feff}{}", ron(".#").replace('\n', "\r\n"));
    let bytes: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(folder.0.path().join("B.NAV.RON"), bytes).unwrap();
    let mut game = folder.game();
    let [clean, saved] = ["a.nav.ron", "B.NAV.RON"].map(|name| game.load(name));
    assert_eq!(game.grid(saved), game.grid(clean));
}
