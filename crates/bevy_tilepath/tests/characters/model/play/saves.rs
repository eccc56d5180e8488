//! Saves a game in mid-walk, and loads it in place or into a new app.

use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy_tilepath::prelude::*;

use super::Play;
use super::components::equip;
use crate::model::rules::Model;
use crate::model::script::Action;
use crate::saving::{load_in_place, reload, save};

/// More than the characters and crates of any script.
const MOST_ENTITIES: usize = 128;

pub(super) struct Saved {
    text: String,
    model: Model,
    /// What each entity had of the components that commands add. The map comes first.
    entities: Vec<(Entity, Parts)>,
}

#[derive(Clone, Copy)]
struct Parts {
    path: bool,
    order: bool,
    heading: bool,
}

impl Play<'_> {
    pub(super) fn save_or_load(&mut self, action: &Action) {
        if !self.may_save() {
            return;
        }
        match action {
            Action::Save => self.saved = Some(self.save()),
            Action::Rewind => {
                if let Some(saved) = self.saved.take() {
                    self.rewind(saved);
                }
            }
            Action::LoadInPlace => self.rewind(self.save()),
            _ => {
                self.load_afresh();
                self.note_load();
            }
        }
    }

    /// A game's query for the entities to save would miss those that are disabled.
    pub(super) fn may_save(&self) -> bool {
        !self.model.is_map_disabled && !self.model.characters.values().any(|who| who.is_disabled)
    }

    pub(super) fn entities(&self) -> Vec<Entity> {
        let characters = self.model.characters.values().map(|who| who.entity);
        let crates = self.model.terrain.crates.values().copied();
        [self.game.map]
            .into_iter()
            .chain(characters)
            .chain(crates)
            .collect()
    }

    fn parts(&self, entity: Entity) -> Option<Parts> {
        let entity = self.game.app.world().get_entity(entity).ok()?;
        Some(Parts {
            path: entity.contains::<Path>(),
            order: entity.contains::<TargetPos>(),
            heading: entity.contains::<NavHeading>(),
        })
    }

    fn save(&self) -> Saved {
        let entities = self.entities();
        Saved {
            text: save(&self.game, &entities),
            model: self.model.clone(),
            entities: entities
                .into_iter()
                .map(|entity| (entity, self.parts(entity).unwrap()))
                .collect(),
        }
    }

    fn rewind(&mut self, saved: Saved) {
        // A load in place neither brings an entity back nor takes a first `Path` away.
        let fits = |&(entity, then): &(Entity, Parts)| {
            self.parts(entity).is_some_and(|now| now.path == then.path)
        };
        if !saved.entities.iter().all(fits) {
            return;
        }
        let kept: Vec<_> = saved.entities.iter().map(|&(entity, _)| entity).collect();
        for entity in self
            .entities()
            .into_iter()
            .filter(|entity| !kept.contains(entity))
        {
            self.game.entity(entity).despawn();
        }
        // Bevy removes no component in a load, so the game must remove those that it has added since the save.
        for (who, &(_, parts)) in saved.model.characters.values().zip(&saved.entities[1..]) {
            let mut entity = self.game.entity(who.entity);
            equip(&mut entity, who);
            remove_unless::<TargetPos>(&mut entity, parts.order);
            remove_unless::<NavHeading>(&mut entity, parts.heading);
            remove_unless::<PathfindingPaused>(&mut entity, who.is_paused);
            remove_unless::<MoveAllowance>(&mut entity, who.purse.is_some());
        }
        load_in_place(&mut self.game, &saved.text, &kept);
        self.model = saved.model;
        self.note_load();
    }

    pub(super) fn load_afresh(&mut self) {
        let entities = self.entities();
        assert!(entities.len() <= MOST_ENTITIES);
        // `reload` takes an array. An entity that is listed again is saved only once.
        let old: [_; MOST_ENTITIES] =
            std::array::from_fn(|index| *entities.get(index).unwrap_or(&entities[0]));
        let (game, new) = reload(&mut self.game, old);
        let ids: EntityHashMap<_> = old.into_iter().zip(new).collect();
        (self.game, self.saved) = (game, None);
        self.set_up_app();
        let characters = self.model.characters.values_mut();
        characters
            .flat_map(|who| [&mut who.entity].into_iter().chain(&mut who.heard.blocker))
            .chain(self.model.terrain.crates.values_mut())
            .for_each(|entity| *entity = *ids.get(&*entity).unwrap_or(entity));
    }

    fn note_load(&mut self) {
        self.tally.count("load");
        for who in self.model.characters.values_mut() {
            who.disturb();
            who.heard.tile = None;
        }
    }
}

fn remove_unless<C: Component>(entity: &mut EntityWorldMut, is_kept: bool) {
    if !is_kept {
        entity.remove::<C>();
    }
}
