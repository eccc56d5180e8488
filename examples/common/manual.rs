//! The pages of the manual, so that `cargo test` compiles and runs their samples. CI checks that none is missing.

#[doc = include_str!("../../crates/tilepath/README.md")]
struct CoreReadme;

#[doc = include_str!("../../crates/bevy_tilepath/README.md")]
struct PluginReadme;

#[doc = include_str!("../../crates/bevy_tilepath_0_20/README.md")]
struct NewerPluginReadme;

#[doc = include_str!("../../crates/tilepath_cli/README.md")]
struct CommandReadme;

#[doc = include_str!("../../docs/tutorial.md")]
struct Tutorial;

#[doc = include_str!("../../docs/genres.md")]
struct Genres;

#[doc = include_str!("../../docs/faq.md")]
struct Faq;

#[doc = include_str!("../../docs/buildings.md")]
struct Buildings;

#[doc = include_str!("../../docs/command.md")]
struct Command;

#[doc = include_str!("../../docs/edges.md")]
struct Edges;

#[doc = include_str!("../../docs/file-format.md")]
struct FileFormat;

#[doc = include_str!("../../docs/map-rules.md")]
struct MapRules;

#[doc = include_str!("../../docs/queries.md")]
struct Queries;

#[doc = include_str!("../../docs/physics.md")]
struct Physics;

#[doc = include_str!("../../docs/tilemaps.md")]
struct Tilemaps;

#[cfg(feature = "integrations")]
#[doc = include_str!("../../docs/level-editors.md")]
struct LevelEditors;

#[doc = include_str!("../../docs/characters.md")]
struct Characters;

#[doc = include_str!("../../docs/how-to.md")]
struct HowTo;

#[doc = include_str!("../../docs/occupants.md")]
struct Occupants;

#[doc = include_str!("../../docs/avoidance.md")]
struct Avoidance;

#[doc = include_str!("../../docs/meetings.md")]
struct Meetings;

#[doc = include_str!("../../docs/following.md")]
struct Following;

#[doc = include_str!("../../docs/tactics.md")]
struct Tactics;

#[doc = include_str!("../../docs/groups.md")]
struct Groups;

#[doc = include_str!("../../docs/3d.md")]
struct MapsIn3d;

// Its samples need `bevy_ggrs`.
#[cfg(feature = "integrations")]
#[doc = include_str!("../../docs/multiplayer.md")]
struct Multiplayer;

#[doc = include_str!("../../docs/troubleshooting.md")]
struct Troubleshooting;

#[doc = include_str!("../../docs/architecture.md")]
struct Architecture;

#[doc = include_str!("../../README.md")]
struct Readme;

#[doc = include_str!("../../docs/performance.md")]
struct Performance;
