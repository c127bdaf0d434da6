//! Named objects of stone, tile, wood and glass, gathered into one OBJ file.

use std::error::Error;
use std::path::Path;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec2, Vec3, vec3};
use kiln_graph::value::mesh::{Attribute, Domain, names};
use kiln_graph::value::{Image, Material, Mesh, Role};
use kiln_nodes::formats::mesh::obj;
use kiln_nodes::geometry::{join::join, placing::transformed, shapes};
use kiln_nodes::random::Random;

/// The height of a row of stones.
pub const COURSE: f32 = 0.4;

#[derive(Clone, Copy)]
pub enum Substance {
    Stone,
    Tile,
    Wood,
    Glass,
}

pub struct Site {
    materials: [Arc<Material>; 4],
    objects: Vec<Mesh>,
    pub random: Random,
}

/// Four shades of one colour, side by side, with speckles or grain.
fn material(name: &str, color: Vec3, grain: usize, random: &mut Random) -> Arc<Material> {
    let speckles: Vec<f32> = (0..64 * 64).map(|_| random.between(-1.0, 1.0)).collect();
    let texel = |index: usize| {
        let (x, y) = (index % 64, index / 64);
        let noise =
            0.05 * speckles[index] + 0.05 * speckles[y / 2 * 64 + x / grain] + 0.03 * speckles[y / 5 * 64 + x / 5];
        let shade = [vec3(1.0, 1.0, 1.0), vec3(0.84, 0.85, 0.88), vec3(1.1, 1.05, 0.96), vec3(0.93, 0.9, 0.86)]
            [x / 32 + y / 32 * 2];
        (color * shade * (1.0 + noise)).to_array().map(|value| value as u8)
    };
    let map = Image::from_bytes(64, 64, Role::Color, (0..64 * 64).flat_map(texel).collect());
    Arc::new(Material {
        name: name.into(),
        base_color: glam::Vec4::ONE,
        base_color_map: Some(map.into()),
        roughness: 0.9,
        ..Material::default()
    })
}

impl Site {
    pub fn new() -> Self {
        let mut random = Random::new(3);
        let glass = Material {
            name: "Glass".into(),
            base_color: glam::vec4(0.1, 0.06, 0.02, 1.0),
            emissive: vec3(1.6, 0.75, 0.2),
            ..Material::default()
        };
        let materials = [
            material("Stone", vec3(158.0, 150.0, 138.0), 2, &mut random),
            material("Tile", vec3(160.0, 76.0, 54.0), 2, &mut random),
            material("Wood", vec3(104.0, 72.0, 46.0), 16, &mut random),
            Arc::new(glass),
        ];
        Self { materials, objects: Vec::new(), random }
    }

    pub fn place(&mut self, name: &str, substance: Substance, mesh: Mesh, at: Vec3, turn: Quat) {
        let mut mesh = transformed(&mesh, Affine3A::from_rotation_translation(turn, at));
        mesh.positions = mesh.positions.iter().map(|point| (point * 1e3).round() / 1e3).collect();
        let shade = glam::uvec2(self.random.bits() as u32 & 1, self.random.bits() as u32 & 1).as_vec2() / 2.0;
        let corners =
            [(0.0625, 0.4375), (0.4375, 0.4375), (0.4375, 0.0625), (0.0625, 0.0625)].map(|uv| Vec2::from(uv) + shade);
        let uvs = mesh.faces.iter().flat_map(|face| corners.into_iter().take(face.len())).collect();
        mesh.attributes = [(names::uv(0), Attribute::floats(Domain::Corner, uvs))].into();
        let label = vec![format!("{name}_{}", self.objects.len())];
        mesh.set(names::OBJECT, Attribute::labelled(Domain::Face, vec![0; mesh.faces.len()], label.into()));
        mesh.materials = vec![self.materials[substance as usize].clone()];
        self.objects.push(mesh);
    }

    pub fn block(&mut self, name: &str, substance: Substance, size: Vec3, at: Vec3, turn: Quat) {
        let askew = Quat::from_scaled_axis(self.random.in_cube() * 0.012 / size.max_element().max(1.0));
        self.place(name, substance, shapes::cuboid(size), at, turn * askew);
    }

    pub fn write(&self, folder: &Path, name: &str) -> Result<(), Box<dyn Error>> {
        let mesh = join(&Vec::from_iter(&self.objects))?;
        std::fs::write(folder.join(format!("{name}.obj")), obj::write(&mesh, name)?)?;
        for (ending, encode) in obj::side_files(&mesh, name) {
            std::fs::write(folder.join(format!("{name}{ending}")), encode()?)?;
        }
        Ok(())
    }
}
