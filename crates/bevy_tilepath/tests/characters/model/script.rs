//! A game as plain data. Any part of a script may be deleted, because an action that makes no sense is ignored.

use serde::{Deserialize, Serialize};

/// A tile as x, y and floor.
pub type Spot = (i8, i8, u8);
/// Names a character. A name is given out only once in a game.
pub type Name = u8;
/// A direction along the map. Each part is -1, 0 or 1.
pub type Direction = (i8, i8);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Script {
    #[serde(skip_serializing_if = "is_default")]
    pub shape: Shape,
    #[serde(skip_serializing_if = "is_default")]
    pub plane: Plane,
    /// The width, the height and the number of floors. Every tile is open at first.
    pub size: (i8, i8, u8),
    /// Whether the search budget is so small that requests must wait.
    #[serde(skip_serializing_if = "is_default")]
    pub tight_budget: bool,
    /// For how many ticks the game leaves a character before a door until it calls `let_on`.
    #[serde(skip_serializing_if = "is_default")]
    pub door_delay: u8,
    /// How the portals are taken.
    #[serde(skip_serializing_if = "is_default")]
    pub travel: Travel,
    /// The edits that are made before the first tick.
    #[serde(skip_serializing_if = "is_default")]
    pub ground: Vec<Edit>,
    /// Each action with the tick that it comes before, in order of time.
    pub actions: Vec<(u16, Action)>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    #[default]
    Square,
    /// A square grid that is drawn as isometric diamonds.
    Diamond,
    Staggered,
    HexRows,
    HexOddRows,
    HexEvenRows,
    HexColumns,
    HexOddColumns,
    HexEvenColumns,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Plane {
    #[default]
    Flat,
    Ground,
    Tilted,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Travel {
    #[default]
    Instant,
    Walked,
    /// The game lifts the character off the map, and finishes on one of the next 16 ticks.
    ByGame,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    /// The number is the character's speed.
    Spawn(Name, Spot, Body, u16, Vec<Trait>),
    Tell(Name, Command),
    Group(Group),
    Edit(Edit),
    DisableMap(bool),
    /// Keeps a save for a later `Rewind`.
    Save,
    /// Loads the last save on to the entities that it was made from.
    Rewind,
    /// Saves, and at once loads on to the same entities.
    LoadInPlace,
    /// Saves, and carries on in a new app.
    LoadAfresh,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Body {
    Walker,
    Occupant,
    /// The number is the radius for a footprint of one tile, in hundredths of a tile.
    Disc(u8),
}

/// A setting that a character either has or lacks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Trait {
    /// A footprint of 2×2, on the grids that allow one.
    Big,
    FourWay,
    /// The default search, which takes several ticks, in place of the optimal one.
    SlowSearch,
    FlowField,
    Smoothing,
    Nearest,
    HasKey,
    Swims,
    CutsCorners,
    /// A force of four times the speed, in place of forty times.
    Heavy,
    /// A force that reaches any speed in one tick.
    Nimble,
    WallMargin,
    Priority,
    Team(u8),
    /// On another layer than the rest.
    Flies,
    HoldsGround,
    /// `StopBefore` for doors and traps.
    Cautious,
    TerrainSpeed,
    TakeShortcuts,
    TileEvents,
    Facing,
    /// Stands for a moment at each waypoint of the orders that it gets.
    Rests,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    Go(Goal),
    Through(Vec<Goal>, Repeat),
    Push(Goal),
    RemoveOrder,
    ClearPath,
    Replan,
    Pause(bool),
    Disable(bool),
    Despawn,
    Teleport(Spot),
    Become(Body),
    Toggle(Trait),
    Speed(u16),
    Allow(Option<Allowance>),
    /// Sets or removes `NavHeading`.
    Hold(Option<Direction>),
    Arrive(Spot),
    Seek(Spot),
    Velocity(Direction),
    /// The number is the speed of the throw, in multiples of the character's own.
    Shove(Direction, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Goal {
    Tile(Spot),
    AnyOf(Spot, Spot),
    /// A rectangle of 2×2 with this corner.
    Rect(Spot),
    Follow(Name),
    Beside(Thing),
    /// The least and the most distance, and whether the thing must be in sight.
    Within(Thing, u8, u8, bool),
    Flee(Thing),
    /// The number is the seed.
    Wander(u8),
    /// The same, with a home.
    WanderRound(u8, Spot),
    /// In a leader's steps, so many tiles back.
    Behind(Name, u8),
    /// Takes its turn at a tile.
    Queue(Spot),
    /// A place in a formation, which the plugin chooses. Only a group order gives this goal.
    Slot,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Thing {
    At(Spot),
    Character(Name),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Repeat {
    Once,
    Looping,
    ToAndFro,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Allowance {
    Steps(u16),
    Weight(u16),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub members: Vec<Name>,
    pub to: Spot,
    /// 0 keeps the arrangement, 1 is a line and 2 is a box.
    pub formation: u8,
    pub common_pace: bool,
    pub queued: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    Paint(Spot, Ground),
    /// Sets or clears the edge on the side with this number, counted anticlockwise from the first axis.
    Edge(Spot, u8, Option<Edge>),
    /// The flag makes the portal one-way.
    Portal(Spot, Spot, bool),
    /// Switches the portal with this index on or off.
    TogglePortal(u8),
    RemovePortal(u8),
    /// Inserts open ground of this width and height.
    InsertChunk(Spot, u8, u8),
    RemoveChunk(Spot, u8, u8),
    /// Puts a `NavObstacle` on the tile, or takes away the one that is there.
    ToggleCrate(Spot),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ground {
    Open,
    Wall,
    /// Blocks all but swimmers.
    Water,
    Mud,
    Door,
    Trap,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Edge {
    Wall,
    OneWay,
    /// Costs 1 to cross.
    Door,
    Locked,
}

impl Goal {
    /// The character whose place decides where this goal is.
    pub fn leader(self) -> Option<Name> {
        match self {
            Self::Follow(name)
            | Self::Behind(name, _)
            | Self::Beside(Thing::Character(name))
            | Self::Within(Thing::Character(name), ..)
            | Self::Flee(Thing::Character(name)) => Some(name),
            _ => None,
        }
    }
}
