//! A mesh made ready to draw. This is CPU work, which the editor does on its worker.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, Weak};

use glam::{Mat3, Vec2, Vec3, Vec4};
use kiln_graph::eval::{Key, Progress};
use kiln_graph::value::field::{Column, SceneUse};
use kiln_graph::value::mesh::{Attribute, Domain, Vertices, names};
use kiln_graph::value::{Alpha, Buffer, Melt, Mesh};
use kiln_nodes::geometry::boxes::{around, corners_of};
use kiln_nodes::geometry::bvh::{Bvh, Contact};
use kiln_nodes::geometry::rebuild::{sides, undirected};
use kiln_nodes::geometry::skinning;
use kiln_nodes::lava::effect::LavaEffect;
use kiln_nodes::layers::{carried_point, pose_at};
use kiln_nodes::particles;
use kiln_shaders::lower::Program;
use rayon::prelude::*;

use super::collapse::CollapsePreview;
use super::shading::{Shading, Shadings, splitting_columns};

/// Vertex streams in the formats that the GPU reads.
pub struct Geometry {
    pub vertices: Vertices,
    pub positions: Buffer<Vec3>,
    pub normals: Vec<Vec3>,
    /// By UV set; only the sets that the materials use.
    pub uvs: HashMap<usize, Vec<Vec2>>,
    /// Half floats.
    pub colors: Option<Vec<[u16; 4]>>,
    pub tangents: Option<Vec<[i16; 4]>>,
    pub parts: Option<Vec<u32>>,
    pub branches: Option<Vec<u32>>,
    /// `Vertex::along` of the shader.
    pub along: Option<Vec<Vec3>>,
    pub bounds: [Vec3; 2],
    bvh: OnceLock<Bvh>,
}

#[derive(Clone)]
pub struct Model {
    pub mesh: Arc<Mesh>,
    pub geometry: Arc<Geometry>,
    /// Or why its layers cannot be drawn.
    pub(super) shading: Arc<Result<Shading, String>>,
    pub(super) collapse: Option<Arc<CollapsePreview>>,
    pub(super) companions: Vec<Model>,
}

/// Makes models, and shares the geometry of those that differ only in materials or effects.
#[derive(Default)]
pub struct Models {
    geometries: HashMap<Key, Weak<Geometry>>,
    collapses: HashMap<Key, Weak<CollapsePreview>>,
    shadings: Shadings,
}

impl Models {
    pub fn of_mesh(&mut self, mesh: Arc<Mesh>) -> Model {
        let model = self.with_companions(mesh);
        // Each frame needs these. Those of particles take long the first time, which is better spent here.
        model.rest_bounds();
        model
    }

    fn with_companions(&mut self, mesh: Arc<Mesh>) -> Model {
        let program = Program::new(&mesh, None).map_err(|error| error.to_string());
        let drawn = drawn_attributes(&mesh);
        let splitting = Vec::from_iter(program.iter().flat_map(splitting_columns).map(|number| number.column.clone()));
        let key = Key::of((
            Vec::from_iter(drawn.iter().map(|name| (name, mesh.attribute(name).map(Attribute::id)))),
            Vec::from_iter(splitting.iter().map(Column::key)),
            [mesh.positions.id(), mesh.faces.corners.id()],
            mesh.materials.len().max(1),
        ));
        let geometry = shared(&mut self.geometries, key, || Geometry::new(&mesh, &drawn, &splitting));
        let shading = Arc::new(program.map(|program| self.shadings.of(program, &geometry)));
        let collapse = CollapsePreview::key(&mesh)
            .map(|layers| shared(&mut self.collapses, key.then(layers), || CollapsePreview::new(&mesh)));
        let companions =
            mesh.companions.iter().map(|companion| self.with_companions(Arc::new(companion.clone()))).collect();
        Model { mesh, geometry, shading, collapse, companions }
    }

    /// A melt on a plain floor, in the default look.
    pub fn of_melt(&mut self, melt: Melt) -> Model {
        let mut mesh = kiln_nodes::lava::floor_for(&melt);
        // A floor has room for one layer.
        kiln_nodes::lava::effect::add_lava(&mut mesh, melt, "").ok();
        self.of_mesh(Arc::new(mesh))
    }
}

/// The value under `key` if a model still holds it, or else a new one.
pub(super) fn shared<T>(known: &mut HashMap<Key, Weak<T>>, key: Key, make: impl FnOnce() -> T) -> Arc<T> {
    known.retain(|_, value| value.strong_count() > 0);
    let value = known.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| Arc::new(make()));
    known.insert(key, Arc::downgrade(&value));
    value
}

fn uv_sets(mesh: &Mesh) -> impl Iterator<Item = usize> {
    let used = mesh.materials.iter().flat_map(|material| material.textures()).map(|texture| texture.uv_set);
    used.chain([0]).collect::<std::collections::BTreeSet<_>>().into_iter()
}

fn drawn_attributes(mesh: &Mesh) -> Vec<String> {
    let fixed = [names::NORMAL, names::COLOR, names::TANGENT, names::MATERIAL, names::PART];
    let of_trees =
        [names::BRANCH, names::CURVE_U, names::LEAF, names::BEND_WEIGHT, names::THIS_BRANCH, names::DESCENDANTS];
    fixed
        .into_iter()
        .chain(of_trees.into_iter().filter(|_| mesh.hierarchy.is_some()))
        .map(String::from)
        .chain(uv_sets(mesh).map(names::uv))
        .collect()
}

impl Geometry {
    fn new(mesh: &Mesh, drawn: &[String], splitting: &[Column]) -> Self {
        let mesh = mesh.with_normals();
        let mut attributes: Vec<&Attribute> =
            drawn.iter().filter(|name| *name != names::MATERIAL).filter_map(|name| mesh.attribute(name)).collect();
        attributes.extend(splitting.iter().map(Column::attribute));
        let vertices = Vertices::new(&mesh, &attributes);
        fn stream<T: Send>(
            mesh: &Mesh,
            vertices: &Vertices,
            name: &str,
            convert: impl Fn(Vec4) -> T + Sync,
        ) -> Option<Vec<T>> {
            let values = mesh.attribute(name)?;
            Some(
                vertices
                    .elements(values.domain)?
                    .par_iter()
                    .with_min_len(1 << 14)
                    .map(|&element| convert(values.get(element as usize)))
                    .collect(),
            )
        }
        let ids = |name| Some(vertices.gather(mesh.attribute(name)?)?.as_ids()?.to_vec());
        let branches = ids(names::BRANCH).filter(|_| mesh.hierarchy.is_some());
        let columns = [names::CURVE_U, names::LEAF, names::BEND_WEIGHT, names::THIS_BRANCH, names::DESCENDANTS]
            .map(|name| mesh.attribute(name).filter(|column| column.domain == Domain::Point));
        let along = |&point: &u32| {
            let [u, leaf, weight, this, descendant] =
                columns.map(|column| column.map_or(0.0, |column| column.get(point as usize).x));
            Vec3::new(u, leaf, if this + descendant > 0.0 { weight } else { -1.0 })
        };
        let along: Option<Vec<Vec3>> = branches.as_ref().map(|_| vertices.points.iter().map(along).collect());
        let uvs = |set| Some((set, stream(&mesh, &vertices, &names::uv(set), |uv| Vec2::new(uv.x, uv.y))?));
        Self {
            positions: vertices.positions(&mesh).into(),
            normals: stream(&mesh, &vertices, names::NORMAL, Vec4::truncate).unwrap_or_default(),
            uvs: uv_sets(&mesh).filter_map(uvs).collect(),
            colors: stream(&mesh, &vertices, names::COLOR, |color| {
                color.to_array().map(|x| half::f16::from_f32(x.clamp(0.0, 1e3)).to_bits())
            }),
            tangents: stream(&mesh, &vertices, names::TANGENT, |tangent| {
                tangent.to_array().map(|x| (x * 32_767.0) as i16)
            }),
            parts: ids(names::PART),
            branches,
            along,
            bounds: mesh.bounds().unwrap_or([Vec3::NEG_ONE, Vec3::ONE]),
            vertices,
            bvh: OnceLock::new(),
        }
    }

    /// The polygons' own edges, without those that triangulation added.
    pub fn edges(&self) -> Vec<[u32; 2]> {
        let (mut edges, mut first) = (Vec::new(), 0);
        for face in self.vertices.triangle_faces.chunk_by(|a, b| a == b) {
            let triangles = &self.vertices.triangles[first..first + face.len()];
            let mut sides_of_face: Vec<_> =
                triangles.iter().flat_map(|triangle| sides(triangle)).map(|[a, b]| undirected(a, b)).collect();
            sides_of_face.sort_unstable();
            edges.extend(sides_of_face.chunk_by(|a, b| a == b).filter(|same| same.len() == 1).map(|same| same[0]));
            first += face.len();
        }
        edges
    }

    /// The value that a vertex stream has on a triangle.
    pub fn id_at(&self, stream: &Option<Vec<u32>>, contact: &Contact) -> Option<u32> {
        Some(stream.as_ref()?[self.vertices.triangles[contact.triangle][0] as usize])
    }

    /// Builds what [`Model::pick`] needs, which takes a while on a large mesh.
    pub fn make_pickable(&self) {
        self.bvh.get_or_init(|| Bvh::new(&self.positions, &self.vertices.triangles));
    }

    /// The nearest place on it within `reach`, in the rest pose.
    pub fn nearest(&self, point: Vec3, reach: f32) -> Option<Contact> {
        self.make_pickable();
        self.bvh.get()?.nearest(point, reach, |_| true)
    }

    pub fn uv_at(&self, contact: &Contact, set: usize) -> Option<Vec2> {
        let uvs = self.uvs.get(&set)?;
        let corners = self.vertices.triangles[contact.triangle].into_iter().zip(contact.weights.to_array());
        Some(corners.map(|(vertex, weight)| uvs[vertex as usize] * weight).sum())
    }
}

impl Model {
    /// Itself, and then each of its companions.
    pub fn with_companions(&self) -> impl Iterator<Item = &Model> {
        std::iter::once(self).chain(&self.companions)
    }

    /// Its bounds at rest, or those of its particles if it is nothing else.
    pub fn rest_bounds(&self) -> [Vec3; 2] {
        let particles = if self.mesh.is_drawn_apart() { particles::extent(&self.mesh) } else { None };
        particles.unwrap_or(self.geometry.bounds)
    }

    /// Its bounds at rest, with the room that its particles mostly take.
    pub fn bounds_with_particles(&self) -> [Vec3; 2] {
        around(self.rest_bounds().into_iter().chain(particles::extent(&self.mesh).into_iter().flatten()))
    }

    /// Whether it, or a companion, reads the solid things behind it.
    pub fn reads_scene(&self) -> bool {
        let reads = |shading: &Shading| shading.program.scene != SceneUse::Nothing;
        self.with_companions().any(|model| model.shading.as_ref().as_ref().is_ok_and(reads))
    }

    /// Whether its picture changes as the timeline runs.
    pub fn follows_time(&self) -> bool {
        self.mesh.follows_time()
    }

    /// The melt that its lava plays.
    pub fn melt(&self) -> Option<&Melt> {
        self.mesh.effect::<LavaEffect>().map(|lava| &lava.melt)
    }

    /// Whether pointing at it tells or does anything.
    pub fn is_worth_picking(&self) -> bool {
        self.melt().is_some() || self.geometry.parts.is_some() || self.geometry.branches.is_some()
    }

    /// The first thing that shows along a ray, in the rest pose. Destroyed parts and cut-out texels let it through.
    pub fn pick(&self, origin: Vec3, direction: Vec3) -> Option<Contact> {
        self.pick_at(origin, direction, "", 0.0)
    }

    /// [`Model::pick`] with the rig's pose at `time`, and each part where it has fallen by then.
    /// The contact is still given in the rest pose.
    /// Unless `name` is empty, the ray passes through all materials but that one.
    pub fn pick_at(&self, origin: Vec3, direction: Vec3, name: &str, time: f64) -> Option<Contact> {
        let geometry = &*self.geometry;
        let part_at = |contact: &Contact| geometry.id_at(&geometry.parts, contact);
        let material = |contact: &Contact| {
            let batch = geometry.vertices.batches.iter().find(|batch| batch.triangles.contains(&contact.triangle))?;
            self.mesh.materials.get(batch.material)
        };
        let is_wanted =
            |contact: &Contact| name.is_empty() || material(contact).is_some_and(|material| material.name == name);
        let alpha = |contact: &Contact| {
            let map = material(contact).filter(|material| material.alpha != Alpha::Opaque)?.base_color_map.as_ref()?;
            Some(map.sample(map.transform.transform_point2(geometry.uv_at(contact, map.uv_set)?)).w)
        };
        let shows = |contact: &Contact| is_wanted(contact) && alpha(contact).is_none_or(|alpha| alpha > 0.3);
        let stands = |contact: &Contact| part_at(contact).is_none_or(|part| self.stands(part, time));
        let posed = geometry.bvh.get().and_then(|_| self.posed_bvh(time));
        let bvh = posed.as_ref().or(geometry.bvh.get())?;
        let mut contacts = Vec::from_iter(bvh.cast(origin, direction, |contact| stands(contact) && shows(contact)));
        let rays = self.collapse.iter().flat_map(|collapse| collapse.rays_at_rest(origin, direction, time));
        for ray in rays.filter(|ray| !self.is_destroyed(ray.part)) {
            let is_on_part = |contact: &Contact| part_at(contact) == Some(ray.part);
            contacts.extend(bvh.cast(ray.origin, ray.direction, |contact| is_on_part(contact) && shows(contact)));
        }
        let mut contact = contacts.into_iter().min_by(|a, b| a.distance.total_cmp(&b.distance))?;
        let corners = geometry.vertices.triangles[contact.triangle].map(|vertex| geometry.positions[vertex as usize]);
        contact.point = Mat3::from_cols(corners[0], corners[1], corners[2]) * contact.weights;
        Some(contact)
    }

    /// For a mesh that plays a clip.
    fn posed_bvh(&self, time: f64) -> Option<Bvh> {
        let vertices = &self.geometry.vertices;
        let posed = self.mesh.plays_clip().then(|| skinning::posed(&self.mesh, time))?;
        Some(Bvh::new(&vertices.positions(&posed), &vertices.triangles))
    }

    /// The bounds at rest, where live Transforms have taken them.
    pub(super) fn carried_bounds(&self, time: f64) -> [Vec3; 2] {
        let carried = |corner| carried_point(&self.mesh, corner).map_or(corner, |point| point.at(time).truncate());
        around(corners_of(self.rest_bounds()).into_iter().map(carried))
    }

    /// Where its rig and its layers hold it at `time`, and at other moments of the timeline as far as those are near.
    /// `None` for a still one, and for one whose parts may be hidden or in flight.
    pub(super) fn moving_bounds(&self, time: f64, timeline: Option<f64>) -> Option<[Vec3; 2]> {
        /// For the other moments together, so that framing never stalls.
        const MAX_POINTS: usize = 300_000;
        const MAX_MOMENTS: usize = 13;
        let (mesh, effects) = (&self.mesh, || self.mesh.layers.iter().map(|layer| &layer.effect));
        let moves = mesh.plays_clip() || effects().any(|effect| effect.moves());
        if !moves || mesh.is_drawn_apart() || self.collapse.is_some() || effects().any(|effect| effect.gives_health()) {
            return None;
        }
        let at = |time| pose_at(mesh.clone(), time, &Progress::default()).ok()?.bounds();
        let [min, max] = at(time).filter(|ends| ends.iter().all(|end| end.is_finite()))?;
        let furthest = 2.0 * min.distance(max);
        let Some(seconds) = timeline.filter(|_| mesh.follows_time()) else { return Some([min, max]) };
        let moments = MAX_MOMENTS.min(MAX_POINTS / mesh.positions.len().max(1));
        let others = (0..moments).filter_map(|moment| at(seconds * moment as f64 / moments as f64)).flatten();
        let near = others.filter(|end| end.is_finite()).map(|end| end.clamp(min - furthest, max + furthest));
        Some(around(near.chain([min, max])))
    }

    /// The bounds of all that is drawn, with room for what its layers move.
    pub fn bounds(&self, time: f64) -> [Vec3; 2] {
        let [min, max] = self.carried_bounds(time);
        let margin = self.mesh.layers.iter().map(|layer| layer.effect.reach()).fold(0.0, f32::max);
        // Stray debris must not spread the shadows thin.
        let furthest = 0.7 * min.distance(max);
        let [least, most] = self.collapse.as_ref().and_then(|collapse| collapse.swept).unwrap_or([min, max]);
        [(min - margin).min(least.max(min - furthest)), (max + margin).max(most.min(max + furthest))]
    }
}
