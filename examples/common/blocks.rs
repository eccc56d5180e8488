//! Shaded boxes, for a scene in 3D with no 3D renderer.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

const SUN: Vec3 = vec3(0.15, 0.4, 0.2);

/// Makes boxes that the 2D renderer draws with depth, under a camera of any projection.
#[derive(SystemParam)]
pub struct Blocks<'w> {
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<ColorMaterial>>,
}

impl Blocks<'_> {
    /// A box of this size round a point.
    pub fn block(&mut self, middle: Vec3, size: Vec3, colour: Color) -> impl Bundle + use<> {
        let mesh = Mesh::from(Cuboid::from_size(size));
        let normals = (mesh.attribute(Mesh::ATTRIBUTE_NORMAL)).and_then(|it| it.as_float3());
        let shade = |&normal: &[f32; 3]| {
            let light = 0.6 + SUN.dot(normal.into());
            (colour.to_linear().to_vec3() * light * light).extend(1.0)
        };
        let colours: Vec<_> = normals.unwrap_or_default().iter().map(shade).collect();
        let mesh = mesh.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colours);
        (
            Mesh2d(self.meshes.add(mesh)),
            MeshMaterial2d(self.materials.add(Color::WHITE)),
            Transform::from_translation(middle),
        )
    }
}
