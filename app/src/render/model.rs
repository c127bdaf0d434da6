//! A mesh made ready to draw. This is CPU work, which the editor does on its worker.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, Weak};

use glam::{Vec2, Vec3, Vec4};
use kiln_graph::value::effect::{Lava, LavaLook};
use kiln_graph::value::mesh::{Attribute, Vertices, names};
use kiln_graph::value::{Buffer, BufferId, Melt, Mesh};
use kiln_nodes::mesh::bvh::{Bvh, Contact};

/// Vertex streams in the formats that the GPU reads.
pub struct Geometry {
    pub vertices: Vertices,
    pub positions: Buffer<Vec3>,
    pub normals: Vec<Vec3>,
    /// By UV set; only the sets that the materials use.
    pub uvs: HashMap<usize, Vec<Vec2>>,
    pub colors: Option<Vec<[u16; 4]>>,
    pub tangents: Option<Vec<[i16; 4]>>,
    pub bounds: [Vec3; 2],
    bvh: OnceLock<Bvh>,
}

#[derive(Clone)]
pub struct Model {
    pub mesh: Arc<Mesh>,
    pub geometry: Arc<Geometry>,
}

/// Makes models, and shares the geometry of those that differ only in materials or effects.
#[derive(Default)]
pub struct Models {
    geometries: HashMap<Vec<(String, BufferId)>, Weak<Geometry>>,
}

impl Models {
    pub fn of_mesh(&mut self, mesh: Arc<Mesh>) -> Model {
        let drawn = drawn_attributes(&mesh);
        let named = drawn.iter().filter_map(|name| Some((name.clone(), mesh.attribute(name)?.id())));
        let shape =
            [mesh.positions.id(), mesh.faces.corners.id()].map(|id| (mesh.materials.len().max(1).to_string(), id));
        let key: Vec<_> = named.chain(shape).collect();
        self.geometries.retain(|_, geometry| geometry.strong_count() > 0);
        let geometry =
            self.geometries.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| Arc::new(Geometry::new(&mesh, &drawn)));
        self.geometries.insert(key, Arc::downgrade(&geometry));
        Model { mesh, geometry }
    }

    /// A melt on a plain floor, in the default look.
    pub fn of_melt(&mut self, melt: Melt) -> Model {
        let mut mesh = kiln_nodes::lava::floor_for(&melt);
        mesh.effects.lava = Some(Lava { melt, look: LavaLook::default() });
        self.of_mesh(Arc::new(mesh))
    }
}

fn uv_sets(mesh: &Mesh) -> impl Iterator<Item = usize> {
    let used = mesh.materials.iter().flat_map(|material| material.textures()).map(|texture| texture.uv_set);
    used.chain([0]).collect::<std::collections::BTreeSet<_>>().into_iter()
}

fn drawn_attributes(mesh: &Mesh) -> Vec<String> {
    let fixed = [names::NORMAL, names::COLOR, names::TANGENT, names::MATERIAL];
    fixed.into_iter().map(String::from).chain(uv_sets(mesh).map(names::uv)).collect()
}

impl Geometry {
    fn new(mesh: &Mesh, drawn: &[String]) -> Self {
        let mesh = mesh.with_normals();
        let attributes: Vec<&Attribute> = drawn.iter().filter_map(|name| mesh.attribute(name)).collect();
        let vertices = Vertices::new(&mesh, &attributes);
        fn stream<T>(mesh: &Mesh, vertices: &Vertices, name: &str, convert: impl Fn(Vec4) -> T) -> Option<Vec<T>> {
            let values = vertices.gather(mesh.attribute(name)?)?;
            Some((0..vertices.points.len()).map(|vertex| convert(values.get(vertex))).collect())
        }
        let uvs = |set| Some((set, stream(&mesh, &vertices, &names::uv(set), |uv| Vec2::new(uv.x, uv.y))?));
        Self {
            positions: vertices.positions(&mesh).into(),
            normals: stream(&mesh, &vertices, names::NORMAL, Vec4::truncate).unwrap_or_default(),
            uvs: uv_sets(&mesh).filter_map(uvs).collect(),
            colors: stream(&mesh, &vertices, names::COLOR, |color| color.to_array().map(|x| (x * 65_535.0) as u16)),
            tangents: stream(&mesh, &vertices, names::TANGENT, |tangent| {
                tangent.to_array().map(|x| (x * 32_767.0) as i16)
            }),
            bounds: mesh.bounds().unwrap_or([Vec3::NEG_ONE, Vec3::ONE]),
            vertices,
            bvh: OnceLock::new(),
        }
    }

    /// Builds what [`Geometry::pick`] needs, which takes a while on a large mesh.
    pub fn make_pickable(&self) {
        self.bvh.get_or_init(|| Bvh::new(&self.positions, &self.vertices.triangles));
    }

    /// The first place along a ray that `accept` agrees to, in the rest pose.
    pub fn pick(&self, origin: Vec3, direction: Vec3, accept: impl Fn(&Contact) -> bool) -> Option<Contact> {
        self.bvh.get()?.cast(origin, direction, accept)
    }

    pub fn uv_at(&self, contact: &Contact, set: usize) -> Option<Vec2> {
        let uvs = self.uvs.get(&set)?;
        let corners = self.vertices.triangles[contact.triangle].into_iter().zip(contact.weights.to_array());
        Some(corners.map(|(vertex, weight)| uvs[vertex as usize] * weight).sum())
    }
}

impl Model {
    /// The bounds of all that is drawn, with room for what the effects move.
    pub fn bounds(&self) -> [Vec3; 2] {
        let [min, max] = self.geometry.bounds;
        let margin = self.mesh.effects.lava.as_ref().map_or(0.0, |lava| lava.look.depth);
        [min - margin, max + margin]
    }
}
