//! An export's code from a list of the four built-in effects, with no mesh.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use kiln_graph::value::effect::{Bend, Displace, DisplaceSpace, Lava, LavaLook, Visibility};
use kiln_graph::value::field::Field;
use kiln_graph::value::layer::{Effect, Layer};
use kiln_graph::value::mesh::{Attribute, Domain, Faces, Hierarchy, Placement, names};
use kiln_graph::value::{Buffer, Image, Melt, MeltRule, Mesh, Role};
use minijinja::{Error, ErrorKind};
use serde::Serialize;

use super::{Engine, Package, Source};
use crate::effects::bend::BendEffect;
use crate::effects::displace::{self, DisplaceEffect};
use crate::effects::lava::{self, LavaEffect};
use crate::effects::visibility::VisibilityEffect;

/// What the code of one export depends on.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Recipe {
    /// Letters, digits and underscores only.
    pub name: String,
    pub lava: bool,
    /// The UV set of each effect's data, or 0 without that effect. The branch's is followed by `curve_u`'s.
    pub part_uv: usize,
    pub branch_uv: usize,
    pub offset_uv: usize,
    pub normal_uv: usize,
    pub uv_sets: usize,
    /// The uniforms' names. The compiler finds them by itself.
    pub textures: Vec<&'static str>,
    pub numbers: Vec<&'static str>,
    pub vectors: Vec<&'static str>,
    /// The sphere around the mesh.
    pub centre: [f32; 3],
    pub radius: f32,
}

impl Recipe {
    /// Whether it has a map of displaced normals, and no bend.
    pub fn has_pixel_normals(&self) -> bool {
        self.normal_uv > 0 && self.branch_uv == 0
    }

    /// One triangle that carries these effects.
    fn stand_in(&self) -> Mesh {
        let mut mesh = Mesh::new(vec![Vec3::ZERO, Vec3::Z, Vec3::X], Faces::uniform(3, vec![0, 1, 2]));
        let uvs = |u: f32| Attribute::floats(Domain::Point, vec![Vec2::new(u, 0.0); 3]);
        let image = || Image::from_bytes(1, 1, Role::Data, vec![255; 3]);
        mesh.set(names::uv(0), uvs(0.0));
        if self.lava {
            let melt = Melt {
                width: 1,
                height: 1,
                start: vec![0; 4].into(),
                arrival: vec![0].into(),
                floor_left: vec![(0, 0)].into(),
                rule: MeltRule { rate: 256, threshold: 127 },
                step_seconds: 0.05,
                clock: None,
            };
            let record = Lava { melt, look: LavaLook::default(), material: String::new() };
            add(&mut mesh, LavaEffect::from(record), [(lava::UV, uvs(0.0))]);
        }
        if self.part_uv > 0 {
            add(&mut mesh, VisibilityEffect::from(Visibility { table: image() }), []);
        }
        if self.offset_uv > 0 {
            let record = Displace {
                map: image(),
                uv_set: self.offset_uv,
                scale: 1.0,
                bias: 0.0,
                space: DisplaceSpace::Object,
                blend: 1.0,
                normal_map: (self.normal_uv > 0).then(image),
                normal_uv_set: self.normal_uv,
            };
            let placement = Placement::default();
            let effect =
                DisplaceEffect { record, blend: Field::number(1.0), placement, largest_texel: 1.0, applied: None };
            add(&mut mesh, effect, [(displace::MAP_UV, uvs(0.25)), (displace::NORMAL_UV, uvs(0.5))]);
        }
        if self.branch_uv > 0 {
            mesh.hierarchy = Some(Hierarchy { branches: Buffer::default(), beads: Buffer::default() });
            mesh.set(names::BRANCH, Attribute::ids(Domain::Point, vec![0; 3]));
            for name in [names::CURVE_U, names::LEAF] {
                mesh.set(name, Attribute::floats(Domain::Point, vec![0.0f32; 3]));
            }
            add(&mut mesh, BendEffect::from(Bend::default()), []);
        }
        mesh
    }
}

fn add<const N: usize>(mesh: &mut Mesh, effect: impl Effect, attributes: [(&str, Attribute); N]) {
    let layer = Layer { effect: Arc::new(effect), id: mesh.layers.len() as u32, placements: Buffer::default() };
    for (name, attribute) in attributes {
        mesh.set(layer.attribute_name(name), attribute);
    }
    mesh.layers.push(layer);
}

/// Every shader, script and scene of an export, and its README. [`Package`] also gives the data that they read.
pub fn sources(engine: Engine, recipe: &Recipe) -> Result<Vec<Source>, Error> {
    let package = Package::new(&recipe.stand_in(), engine, &recipe.name, 0.0);
    let mut package = package.map_err(|error| Error::new(ErrorKind::InvalidOperation, error.to_string()))?;
    package.centre = recipe.centre.into();
    package.manifest.radius = recipe.radius;
    let mut sources = package.sources()?;
    sources.retain(|source| !source.name.ends_with(".import"));
    Ok(sources)
}
