//! Shows any level file that the command line names, with its blocked cells drawn.

use std::path::PathBuf;

use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use crate::errand::show_title;
use crate::{Art, Costume, View, click_to_walk};

/// The arguments `FILE [KIND=NAME]...`. As a plugin it puts a hero on the map, and fits the map into the window.
#[derive(Resource, Clone)]
pub struct LevelFile {
    /// The file, as an absolute path.
    pub path: PathBuf,
    /// The kind and the name of each further argument.
    pub selectors: Vec<(String, String)>,
}

impl LevelFile {
    /// It is `None` with no arguments. With a wrong one it says what is right, and ends the process.
    pub fn from_arguments(kinds: &[&str]) -> Option<Self> {
        let refuse = |problem: String| -> ! {
            eprintln!(
                "{problem}\nThe arguments are FILE [KIND=NAME]..., where a KIND is one of {kinds:?}."
            );
            std::process::exit(2)
        };
        let mut arguments = std::env::args_os().skip(1);
        let file = PathBuf::from(arguments.next()?);
        let path = (file.canonicalize())
            .unwrap_or_else(|error| refuse(format!("{}: {error}", file.display())));
        let split = |argument: std::ffi::OsString| match argument
            .to_str()
            .and_then(|text| text.split_once('='))
        {
            Some((kind, name)) if kinds.contains(&kind) => (kind.to_owned(), name.to_owned()),
            _ => refuse(format!("{} is no KIND=NAME.", argument.display())),
        };
        Some(Self {
            path,
            selectors: arguments.map(split).collect(),
        })
    }
}

impl Plugin for LevelFile {
    fn build(&self, app: &mut App) {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        app.insert_resource(self.clone())
            .add_plugins((click_to_walk, show_title(name.into_owned())))
            .add_systems(Startup, draw_blocked_cells)
            .add_systems(Update, survey);
    }
}

fn draw_blocked_cells(mut store: ResMut<GizmoConfigStore>) {
    let (_, gizmos) = store.config_mut::<PathGizmos>();
    (gizmos.blocked, gizmos.floor) = (true, Some(0));
}

fn survey(
    mut commands: Commands,
    map: Single<&NavMap, Changed<NavMap>>,
    heroes: Query<(), With<Pathfinder>>,
    art: Res<Art>,
    mut view: ResMut<View>,
) {
    let (grid, floor) = (map.grid(), &map.grid().floors()[0]);
    let cells = || {
        floor
            .rows()
            .flat_map(|y| floor.columns().map(move |x| NavPos::new(x, y)))
    };
    let bounds = cells().fold(Rect::EMPTY, |bounds, cell| {
        bounds.union_point(map.tile_to_world(cell))
    });
    view.bounds = Some(bounds.inflate(16.0));
    let open = || cells().filter(|&cell| grid.is_walkable(cell));
    info!(
        "{} of {} cells are walkable",
        open().count(),
        cells().count()
    );

    let distance = |&cell: &NavPos| map.tile_to_world(cell).distance(bounds.center()) as u32;
    if let Some(start) = open().min_by_key(distance).filter(|_| heroes.is_empty()) {
        commands.spawn((
            art.figure(Costume::Hero),
            Transform::from_translation(map.tile_to_world(start).extend(0.0)),
            TargetPos::tile(start),
            Pathfinder::optimal(),
        ));
    }
}
