//! The orders, controls, edits and loads that come in the course of a game.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::Union;
use proptest::{bool as flag, option};

use super::{Burst, DISCS, Feature, MANNERS, OPTIONS, Theme, allowance};
use crate::model::script::*;

fn once(action: impl Strategy<Value = Action> + 'static) -> Burst {
    action.prop_map(|action| vec![(0, action)]).boxed()
}

fn edit(edit: impl Strategy<Value = Edit> + 'static) -> Burst {
    once(edit.prop_map(Action::Edit))
}

/// The first action, and the second some ticks later.
fn for_a_while(pair: impl Strategy<Value = (Action, Action)> + 'static) -> Burst {
    let timed = |((first, second), delay)| vec![(0, first), (delay, second)];
    (pair, 1..70_u16).prop_map(timed).boxed()
}

fn direction() -> impl Strategy<Value = Direction> {
    (-1..=1_i8, -1..=1_i8)
}

impl Theme {
    fn goal(&self) -> BoxedStrategy<Goal> {
        let related = |thing: BoxedStrategy<Thing>| {
            let range = (thing.clone(), 0..=2_u8, 2..=4_u8, any::<bool>());
            prop_oneof![
                thing.clone().prop_map(Goal::Beside),
                range.prop_map(|(thing, least, most, in_sight)| Goal::Within(
                    thing, least, most, in_sight
                )),
                thing.prop_map(Goal::Flee),
            ]
        };
        let mut goals = vec![(2, self.spot().prop_map(Goal::Tile).boxed())];
        if self.has(Feature::ShapedGoals) {
            let shaped = prop_oneof![
                1 => (self.spot(), self.spot()).prop_map(|(one, other)| Goal::AnyOf(one, other)),
                1 => self.spot().prop_map(Goal::Rect),
                1 => any::<u8>().prop_map(Goal::Wander),
                1 => (any::<u8>(), self.spot()).prop_map(|(seed, home)| Goal::WanderRound(seed, home)),
                3 => related(self.spot().prop_map(Thing::At).boxed()),
            ];
            goals.push((4, shaped.boxed()));
        }
        if self.has(Feature::Pursuit) {
            // Only a character with a higher name may pursue another, so leaders get the lower names.
            let leader = 0..self.names.div_ceil(3);
            let related = related(leader.clone().prop_map(Thing::Character).boxed());
            let behind =
                (leader.clone(), 1..=3_u8).prop_map(|(name, tiles)| Goal::Behind(name, tiles));
            goals.push((
                4,
                prop_oneof![2 => leader.prop_map(Goal::Follow), 1 => behind, 3 => related].boxed(),
            ));
        }
        if self.has(Feature::Queues) {
            let desks = select(vec![(0, 0, 0), (self.size.0 / 2, self.size.1 / 2, 0)]);
            goals.push((4, desks.prop_map(Goal::Queue).boxed()));
        }
        Union::new_weighted(goals).boxed()
    }

    pub(super) fn order(&self) -> BoxedStrategy<Command> {
        let go = self.goal().prop_map(Command::Go);
        if !self.has(Feature::Waypoints) {
            return go.boxed();
        }
        let repeat = select(
            &[
                Repeat::Once,
                Repeat::Once,
                Repeat::Looping,
                Repeat::ToAndFro,
            ][..],
        );
        let through = (vec(self.goal(), 2..=4), repeat)
            .prop_map(|(goals, repeat)| Command::Through(goals, repeat));
        let roam = any::<u8>()
            .prop_map(|seed| Command::Through(vec![Goal::Wander(seed)], Repeat::Looping));
        prop_oneof![3 => go, 6 => through, 1 => roam].boxed()
    }

    pub(super) fn tell(&self, command: impl Strategy<Value = Command> + 'static) -> Burst {
        once((0..self.names, command).prop_map(|(name, command)| Action::Tell(name, command)))
    }

    fn tell_for_a_while(&self, pair: impl Strategy<Value = (Command, Command)> + 'static) -> Burst {
        let tell =
            |(name, (first, second))| (Action::Tell(name, first), Action::Tell(name, second));
        for_a_while((0..self.names, pair).prop_map(tell))
    }

    fn toggle(&self, traits: &'static [Trait]) -> Burst {
        self.tell(select(traits).prop_map(Command::Toggle))
    }

    fn group(&self) -> Burst {
        let members = vec(0..self.names, 1..=2 * usize::from(self.names));
        let parts = (
            members,
            self.spot(),
            0..3_u8,
            flag::weighted(0.4),
            flag::weighted(0.2),
        );
        once(
            parts.prop_map(|(members, to, formation, common_pace, queued)| {
                Action::Group(Group {
                    members,
                    to,
                    formation,
                    common_pace,
                    queued,
                })
            }),
        )
    }

    fn chunk(&self) -> Burst {
        // The corners are even, because a chunk of hexagons must keep its odd and even rows.
        let corner =
            (-1..=self.size.0 / 2, -1..=self.size.1 / 2).prop_map(|(x, y)| (2 * x, 2 * y, 0));
        let edits = (corner, 1..=3_u8, 1..=3_u8).prop_map(|(corner, width, height)| {
            let both = [Edit::RemoveChunk, Edit::InsertChunk];
            both.map(|edit| Action::Edit(edit(corner, width, height)))
                .into()
        });
        let edits: BoxedStrategy<(Action, Action)> = edits.boxed();
        let (remove, insert) = (
            edits.clone().prop_map(|both| both.0),
            edits.clone().prop_map(|both| both.1),
        );
        prop_oneof![1 => once(remove), 2 => once(insert), 3 => for_a_while(edits)].boxed()
    }

    /// The input that a feature brings in the course of a game.
    pub(super) fn burst(&self, feature: Feature) -> Burst {
        use Command::*;
        match feature {
            Feature::ShapedGoals | Feature::Pursuit | Feature::Queues => self.tell(self.order()),
            Feature::Shoves => {
                self.tell((direction(), 1..=16_u8).prop_map(|(way, times)| Shove(way, times)))
            }
            Feature::Waypoints => self.tell(prop_oneof![self.order(), self.goal().prop_map(Push)]),
            Feature::Groups => self.group(),
            Feature::Pauses => self.tell_for_a_while(Just((Pause(true), Pause(false)))),
            Feature::Disabling => prop_oneof![
                5 => self.tell_for_a_while(Just((Disable(true), Disable(false)))),
                1 => for_a_while(Just((Action::DisableMap(true), Action::DisableMap(false)))),
            ]
            .boxed(),
            Feature::Doors => self.toggle(&[Trait::Cautious]),
            Feature::Allowances => self.tell(option::weighted(0.85, allowance()).prop_map(Allow)),
            Feature::Keys => {
                let release = option::weighted(0.7, Just((0, 0)));
                self.tell_for_a_while(
                    (direction(), release).prop_map(|(key, end)| (Hold(Some(key)), Hold(end))),
                )
            }
            Feature::Terrain => self.toggle(&[Trait::TerrainSpeed]),
            Feature::Steering => self.tell(prop_oneof![
                self.spot().prop_map(Arrive),
                self.spot().prop_map(Seek),
                direction().prop_map(Velocity),
            ]),
            Feature::Teleports => self.tell(self.spot().prop_map(Teleport)),
            Feature::Cancelling => self.tell(select(vec![RemoveOrder, ClearPath, Replan])),
            Feature::Options => self.toggle(&OPTIONS),
            Feature::Footprints => {
                prop_oneof![4 => self.tell(self.order()), 1 => self.toggle(&[Trait::Big])].boxed()
            }
            Feature::Teams => self.toggle(&MANNERS),
            Feature::Speeds => self.tell(self.speed().prop_map(Speed)),
            Feature::Despawns => {
                prop_oneof![1 => self.tell(Just(Despawn)), 3 => self.entrance()].boxed()
            }
            Feature::BodyChanges => {
                self.tell(select(&[Body::Walker, Body::Occupant, DISCS[0]][..]).prop_map(Become))
            }
            Feature::Painting => {
                use Ground::*;
                let ground = select(&[Wall, Wall, Open, Open, Mud, Door][..]);
                edit((self.spot(), ground).prop_map(|(spot, ground)| Edit::Paint(spot, ground)))
            }
            Feature::Edges => edit(self.edge()),
            Feature::Portals => edit(prop_oneof![
                3 => (0..4_u8).prop_map(Edit::TogglePortal),
                2 => self.portal(),
                1 => (0..4_u8).prop_map(Edit::RemovePortal),
            ]),
            Feature::Chunks => self.chunk(),
            Feature::Crates => {
                let toggle = self
                    .spot()
                    .prop_map(|spot| Action::Edit(Edit::ToggleCrate(spot)));
                prop_oneof![
                    once(toggle.clone()),
                    for_a_while(toggle.prop_map(|one| (one.clone(), one)))
                ]
                .boxed()
            }
            Feature::Saves => prop_oneof![
                1 => once(Just(Action::LoadInPlace)),
                1 => once(Just(Action::LoadAfresh)),
                1 => for_a_while(Just((Action::Save, Action::Rewind))),
                // A load is slow, so most of this feature's share goes to orders.
                6 => self.tell(self.order()),
            ]
            .boxed(),
        }
    }
}
