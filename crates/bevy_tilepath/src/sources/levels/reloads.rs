//! How often each level file has been reloaded.

use bevy::asset::{AssetEventSystems, UntypedAssetId};
use bevy::platform::collections::HashMap;
use bevy::prelude::*;

/// The reload count of each file. With a count, a map that was disabled during a reload still notices the reload.
#[derive(Resource, Default)]
pub(crate) struct Reloads(HashMap<UntypedAssetId, u32>);

/// One state of one file.
pub(crate) type Version = (UntypedAssetId, u32);

impl Reloads {
    pub(crate) fn version(&self, file: impl Into<UntypedAssetId>) -> Version {
        let file = file.into();
        (file, self.0.get(&file).copied().unwrap_or(0))
    }
}

/// Counts the reloads of one asset type. The loader's plugin may be added later, or never.
pub(crate) fn count_reloads<A: Asset>(app: &mut App) {
    let count = |mut events: MessageReader<AssetEvent<A>>, mut reloads: ResMut<Reloads>| {
        for event in events.read() {
            match *event {
                AssetEvent::Modified { id } => *reloads.0.entry(id.untyped()).or_default() += 1,
                AssetEvent::Unused { id } => _ = reloads.0.remove(&id.untyped()),
                _ => {}
            }
        }
    };
    // Every frame, since a schedule that runs seldom would miss messages.
    let count = count.run_if(resource_exists::<Assets<A>>);
    app.init_resource::<Reloads>()
        .add_systems(PostUpdate, count.after(AssetEventSystems));
}
