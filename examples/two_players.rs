//! Two players race squads of discs and occupants for a flag, with rollback netcode by `bevy_ggrs`.
//!
//! With no arguments both play in one window, and every frame is rolled back and played again as a check. Over a
//! network, each player passes a player number, a port and the other player's address:
//!
//! ```sh
//! cargo run --features integrations --example two_players -- 0 7000 127.0.0.1:7001
//! cargo run --features integrations --example two_players -- 1 7001 127.0.0.1:7000
//! ```

use std::net::SocketAddr;

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPrimaryContextPass};
use bevy_ggrs::ggrs::{DesyncDetection, UdpNonBlockingSocket};
use bevy_ggrs::prelude::*;
use bevy_ggrs::{LocalInputs, LocalPlayers};
use bevy_tilepath::prelude::*;
use tilepath_examples::*;

/// The last tile that a player has clicked. GGRS predicts that an input stays as it is, so it is a state and not an event.
type Rally = Option<(i32, i32)>;
type Config = GgrsConfig<Rally>;

const CAMPS: [NavPos; 2] = [NavPos::new(6, 9), NavPos::new(32, 9)];
const FLAGS: [NavPos; 3] = [NavPos::new(11, 9), NavPos::new(27, 9), NavPos::new(8, 13)];
const SQUAD: i32 = 6;

#[derive(Component, Clone, Copy)]
struct Soldier {
    player: usize,
}

#[derive(Component)]
struct Flag;

/// All of the game's own state. It is rolled back along with the characters.
#[derive(Resource, Clone, Copy, Default)]
struct Match {
    rallies: [Rally; 2],
    scores: [usize; 2],
}

impl Match {
    fn flag(&self) -> NavPos {
        FLAGS[self.scores.iter().sum::<usize>() % FLAGS.len()]
    }
}

/// What has been clicked on this machine. Only `read_inputs` may use it.
#[derive(Resource, Default)]
struct Clicks([Rally; 2]);

fn main() -> AppExit {
    let session = match start_session(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(session) => session,
        Err(error) => {
            eprintln!(
                "Give no arguments, or PLAYER PORT ADDRESS, such as 0 7000 127.0.0.1:7001: {error}"
            );
            return AppExit::error();
        }
    };
    window_app("two players")
        .add_plugins((
            GgrsPlugin::<Config>::default(),
            PathfindingPlugin::new(GgrsSchedule),
            PathfindingRollbackPlugin,
        ))
        // A machine that cannot keep up slows the game down, instead of running ever more ticks in a frame.
        .insert_resource(Time::<Virtual>::from_max_delta(
            std::time::Duration::from_millis(100),
        ))
        .insert_resource(session)
        .init_resource::<Match>()
        .init_resource::<Clicks>()
        .rollback_resource_with_copy::<Match>()
        .add_systems(Startup, setup)
        .add_systems(ReadInputs, read_inputs)
        .add_systems(
            GgrsSchedule,
            (
                give_orders.before(PathfindingSystems::Maps),
                take_flag.after(PathfindingSystems::Move),
            ),
        )
        .add_systems(Update, (note_clicks, show_flag, log_session))
        .add_systems(EguiPrimaryContextPass, show_score)
        .add_observer(|mismatch: On<SyncTestMismatch>| {
            error!("desync in {:?}", mismatch.mismatched_frames)
        })
        .run()
}

fn start_session(arguments: &[String]) -> Result<Session<Config>, Box<dyn std::error::Error>> {
    let builder = SessionBuilder::<Config>::new().with_num_players(2)?;
    match arguments {
        [] => Ok(Session::SyncTest(
            builder.with_check_distance(2).start_synctest_session()?,
        )),
        [player, port, other] => {
            let (player, other): (usize, SocketAddr) = (player.parse()?, other.parse()?);
            let builder = builder
                .with_desync_detection_mode(DesyncDetection::On { interval: 10 })
                .add_player(PlayerType::Local, player)?
                .add_player(PlayerType::Remote(other), player ^ 1)?;
            Ok(Session::P2P(builder.start_p2p_session(
                UdpNonBlockingSocket::bind_to_port(port.parse()?)?,
            )?))
        }
        _ => Err("there are too few or too many".into()),
    }
}

fn setup(mut commands: Commands, art: Res<Art>) -> Result {
    let map = NavMap::new(shipped_map("battlefield")?, TILE);
    for (player, costume) in [Costume::Knight, Costume::Chaser].into_iter().enumerate() {
        for index in 0..SQUAD {
            let tile = NavPos::new(CAMPS[player].x + index % 2, CAMPS[player].y - 1 + index / 2);
            let place = Transform::from_translation(map.tile_to_world(tile).extend(0.0));
            let walker = (Pathfinder::optimal(), MovingBehaviour::new(80.0, 2000.0));
            let mut soldier =
                commands.spawn((Soldier { player }, art.figure(costume), place, walker));
            match index % 2 {
                0 => soldier.insert(Occupant::default()),
                _ => soldier.insert(Avoidance::new(0.35 * TILE.x)),
            };
        }
    }
    commands.spawn((Flag, art.prop(Prop::Flag)));
    commands.spawn((map, MapPicture::default()));
    Ok(())
}

fn note_clicks(cursor: Res<Cursor>, players: Res<LocalPlayers>, mut clicks: ResMut<Clicks>) {
    for (&player, button) in players
        .0
        .iter()
        .zip([MouseButton::Left, MouseButton::Right])
    {
        if let Some(click) = cursor.click(button) {
            clicks.0[player] = Some((click.tile.x, click.tile.y));
        }
    }
}

fn read_inputs(mut commands: Commands, players: Res<LocalPlayers>, clicks: Res<Clicks>) {
    let inputs = players.0.iter().map(|&player| (player, clicks.0[player]));
    commands.insert_resource(LocalInputs::<Config>(inputs.collect()));
}

fn give_orders(
    mut commands: Commands,
    inputs: Res<PlayerInputs<Config>>,
    soldiers: Query<(Entity, &Soldier)>,
    mut game: ResMut<Match>,
) {
    for (player, &(rally, _)) in inputs.iter().enumerate() {
        if std::mem::replace(&mut game.rallies[player], rally) != rally
            && let Some((x, y)) = rally
        {
            let squad = soldiers
                .iter()
                .filter(|(_, soldier)| soldier.player == player);
            let order = GroupOrder::new(squad.map(|(entity, _)| entity), NavPos::new(x, y));
            commands.queue(order.with_formation(Formation::Box));
        }
    }
}

fn take_flag(soldiers: Query<(&NavId, &Soldier, &CurrentTile)>, mut game: ResMut<Match>) {
    // The order of a query differs between machines, so ties are broken by id.
    let on_flag = soldiers
        .iter()
        .filter(|(.., tile)| tile.get() == Some(game.flag()));
    if let Some((_, soldier, _)) = on_flag.min_by_key(|&(id, ..)| id) {
        game.scores[soldier.player] += 1;
    }
}

fn show_flag(game: Res<Match>, map: Single<&NavMap>, mut flag: Single<&mut Transform, With<Flag>>) {
    let place = map.tile_to_world(game.flag()).extend(5.0);
    if std::mem::replace(&mut flag.translation, place) != place {
        info!("the score is {:?}", game.scores);
    }
}

fn log_session(mut session: ResMut<Session<Config>>) {
    if let Session::P2P(session) = &mut *session {
        for event in session.events() {
            match event {
                GgrsEvent::DesyncDetected { frame, .. } => error!("desync in {frame}"),
                event => info!("{event:?}"),
            }
        }
    }
}

fn show_score(mut egui: EguiContexts, game: Res<Match>, players: Res<LocalPlayers>) -> Result {
    ui::top_bar(egui.ctx_mut()?, "Two players", |ui| {
        ui.label(format!("West {}, east {}.", game.scores[0], game.scores[1]));
        ui.label(match players.0.len() {
            2 => "Click to send the western squad to the flag, and right-click for the eastern one",
            1 => "Click to send your squad to the flag",
            _ => "Waiting for the other player",
        });
    });
    Ok(())
}
