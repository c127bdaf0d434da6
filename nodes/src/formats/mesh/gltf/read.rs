use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;
use std::path::Path;

use glam::{DMat4, Mat4, Quat, Vec3};
use gltf::mesh::Mode;
use gltf::{Accessor, Semantic};
use kiln_graph::eval::files::Sources;
use kiln_graph::value::mesh::{Attribute, Domain, Faces, Values, names};
use kiln_graph::value::{Json, Mesh};
use kiln_graph::{Error, Result, fail};

use super::data::{Views, normalized};
use super::document::File;
use super::materials::Materials;
use super::nodes;
use super::read_rig::RigReader;
use crate::formats::mesh::Selection;
use crate::formats::mesh::scene::deform::{blended, reshaped, skinned};
use crate::formats::mesh::scene::rigging::set_shape;
use crate::formats::mesh::scene::{Object, Scene, Standing};
use crate::geometry::join::join;
use crate::geometry::weights::{Influence, set_influences};

const DRACO: &str = "KHR_draco_mesh_compression";

struct Reader<'a> {
    file: &'a File,
    views: &'a Views,
    materials: Materials<'a>,
    rig: Option<RigReader<'a>>,
}

/// How one node deforms its mesh.
#[derive(Default)]
struct Pose<'a> {
    weights: &'a [f32],
    /// The rig's shape keys for its morph targets.
    shapes: Range<usize>,
    skin: Option<Skin>,
}

/// For each joint: the way from the bind pose to the saved one, and its bone if the rig is kept.
struct Skin {
    matrices: Vec<Mat4>,
    bones: Option<Vec<usize>>,
}

pub fn read(sources: &mut dyn Sources, path: &Path, bytes: &[u8], selection: &Selection) -> Result<Mesh> {
    let (file, blob) = File::parse(bytes)?;
    let unknown = file.unknown_required_extensions();
    let mesh = read_scene(sources, path, &file, blob, selection);
    if unknown.is_empty() {
        return mesh;
    }
    let lack = format!("it requires {}, which Kiln does not know", unknown.join(" and "));
    match mesh {
        Ok(mesh) if !mesh.faces.is_empty() => {
            sources.warn(format!("the file may be misread: {lack}"));
            Ok(mesh)
        }
        Ok(_) => Err(lack.into()),
        Err(error) => Err(error.at(lack)),
    }
}

fn read_scene(
    sources: &mut dyn Sources,
    path: &Path,
    file: &File,
    blob: Option<Vec<u8>>,
    selection: &Selection,
) -> Result<Mesh> {
    let (document, folder) = (&file.document, path.parent().unwrap_or(Path::new("")));
    let views = Views::load(sources, folder, document, blob)?;
    if document.meshes().flat_map(|mesh| mesh.primitives()).any(|primitive| !has_faces(&primitive)) {
        sources.warn("points and lines are left out".into());
    }
    let layout = nodes::lay_out(document, selection, sources)?;
    let placed = selection.choose(layout.objects, sources)?;
    // A file with no nodes is a library of meshes.
    let unplaced = document.meshes().filter(|_| document.nodes().len() == 0).map(|mesh| {
        let name = mesh.name().unwrap_or("mesh");
        Object { name: name.to_owned(), standing: Standing::default().named(name), source: mesh }
    });
    let unplaced = selection.choose(unplaced.collect(), sources)?;

    let rig = if selection.keeps_rig { RigReader::new(file, &views)? } else { None };
    let mut reader = Reader { file, views: &views, materials: Materials::new(sources, folder, file, &views), rig };
    let mut scene = Scene::default();
    let mut shared = HashMap::new();
    for Object { name, source: node, .. } in placed {
        let result = reader.place(&mut scene, &name, &node, &layout.transforms, &mut shared);
        result.map_err(|error| error.at(format_args!("object \"{name}\"")))?;
    }
    for Object { name, source, .. } in unplaced {
        let pose = Pose { weights: source.weights().unwrap_or_default(), ..Pose::default() };
        scene.place(&name, &reader.mesh(&source, &pose)?, DMat4::IDENTITY)?;
    }
    reader.materials.mention_images();
    reader.materials.warn_of_losses();
    let mut rig = reader.rig;
    let animates_others = rig.as_mut().map_or(Ok(false), RigReader::add_clips)?;
    let mesh = scene.joined(rig.map(|rig| rig.rigging))?;
    if animates_others && mesh.rig.is_some() {
        sources.warn(
            "its clips move only nodes and shape keys; their tracks for materials and lights are left out".into(),
        );
    }
    Ok(mesh)
}

fn has_faces(primitive: &gltf::Primitive) -> bool {
    matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)
        && primitive.get(&Semantic::Positions).is_some()
}

impl<'a> Reader<'a> {
    /// `shared` holds the meshes that are the same for every node with the same weights.
    fn place(
        &mut self,
        scene: &mut Scene,
        name: &str,
        node: &gltf::Node,
        transforms: &[DMat4],
        shared: &mut HashMap<(usize, Vec<u32>), Mesh>,
    ) -> Result<()> {
        let Some(source) = node.mesh() else { return Ok(()) };
        let mut pose = Pose { weights: node.weights().or(source.weights()).unwrap_or_default(), ..Pose::default() };
        if let Some(rig) = &mut self.rig {
            pose.shapes = rig.add_shapes(node, &source, pose.weights)?;
        }
        if let Some(skin) = node.skin() {
            pose.skin = Some(self.skin(&skin, transforms)?);
            return scene.place(name, &self.mesh(&source, &pose)?, DMat4::IDENTITY);
        }
        let mut mesh = match shared.entry((source.index(), bytemuck::cast_slice(pose.weights).to_vec())) {
            _ if !pose.shapes.is_empty() => self.mesh(&source, &pose)?,
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(slot) => slot.insert(self.mesh(&source, &pose)?).clone(),
        };
        let transform = self.frame(node, transforms)?;
        if let Some(rig) = &mut self.rig {
            let bone = rig.bone(node)?;
            mesh = rig.rigging.hung(&mesh, bone);
        }
        self.instances(node)?
            .into_iter()
            .try_for_each(|instance| scene.place(name, &mesh, transform * instance.as_dmat4()))
    }

    fn frame(&self, node: &gltf::Node, transforms: &[DMat4]) -> Result<DMat4> {
        let exact = transforms[node.index()];
        self.rig.as_ref().map_or(Ok(exact), |rig| Ok(rig.rigging.frame(rig.bone(node)?, exact)))
    }

    /// A node's own place, or each of those that `EXT_mesh_gpu_instancing` lists.
    fn instances(&self, node: &gltf::Node) -> Result<Vec<Mat4>> {
        let Some(extension) = node.extension_value("EXT_mesh_gpu_instancing") else { return Ok(vec![Mat4::IDENTITY]) };
        let list = |name: &str| {
            self.file
                .accessor(&extension["attributes"][name])
                .map_or(Ok(Vec::new()), |accessor| self.views.floats(&accessor))
        };
        let (moves, turns, scales) = (list("TRANSLATION")?, list("ROTATION")?, list("SCALE")?);
        let instance = |index: usize| {
            let vector = |all: &[f32], default| all.as_chunks().0.get(index).map_or(default, |&v| Vec3::from_array(v));
            let turn = turns.as_chunks().0.get(index).map_or(Quat::IDENTITY, |&q| Quat::from_array(q));
            Mat4::from_scale_rotation_translation(vector(&scales, Vec3::ONE), turn, vector(&moves, Vec3::ZERO))
        };
        Ok((0..(moves.len().max(scales.len()) / 3).max(turns.len() / 4)).map(instance).collect())
    }

    fn skin(&mut self, skin: &gltf::Skin, transforms: &[DMat4]) -> Result<Skin> {
        let binds = skin.inverse_bind_matrices().map_or(Ok(Vec::new()), |accessor| self.views.floats(&accessor))?;
        let mut binds = Vec::from_iter(binds.as_chunks().0.iter().map(Mat4::from_cols_array));
        binds.resize(skin.joints().count(), Mat4::IDENTITY);
        let mut matrices = Vec::new();
        for (joint, bind) in skin.joints().zip(&binds) {
            matrices.push(self.frame(&joint, transforms)?.as_mat4() * *bind);
        }
        Ok(Skin { matrices, bones: self.rig.as_mut().map(|rig| rig.add_skin(skin, &binds)).transpose()? })
    }

    fn mesh(&mut self, mesh: &gltf::Mesh, pose: &Pose) -> Result<Mesh> {
        let mut pieces = Vec::new();
        for primitive in mesh.primitives().filter(has_faces) {
            let targets = &self.file.meshes[mesh.index()]["primitives"][primitive.index()]["targets"];
            let mut piece = self.primitive(&primitive, targets, pose)?;
            piece.materials.extend(primitive.material().index().map(|index| self.materials.get(index)));
            pieces.push(piece);
        }
        join(&pieces.iter().collect::<Vec<_>>())
    }

    fn primitive(&self, primitive: &gltf::Primitive, targets: &Json, pose: &Pose) -> Result<Mesh> {
        let draco = primitive
            .extension_value(DRACO)
            .map(|extension| self.decode_draco(extension).map(|mesh| (mesh, extension)))
            .transpose()?;
        let read = |semantic: &Semantic, accessor: &Accessor| {
            let width = accessor.dimensions().multiplicity();
            let packed = draco.as_ref().and_then(|(mesh, extension)| {
                let attribute =
                    mesh.attribute_by_unique_id(extension["attributes"][semantic.to_string()].as_u64()? as u32)?;
                Some(attribute.read_f32s(mesh.num_points(), width))
            });
            packed.map_or_else(|| self.views.floats(accessor), |numbers| Ok(normalized(accessor, numbers)))
        };
        // As `width` numbers a point, whatever the file has; a colour's missing alpha is 1.
        let column = |semantic: Semantic, width: usize| -> Result<Option<Vec<f32>>> {
            let Some(accessor) = primitive.get(&semantic) else { return Ok(None) };
            let (numbers, stored) = (read(&semantic, &accessor)?, accessor.dimensions().multiplicity());
            let fitted = |element: &[f32]| element.iter().copied().chain([1.0; 4]).take(width).collect::<Vec<_>>();
            Ok(Some(if stored == width { numbers } else { numbers.chunks(stored).flat_map(fitted).collect() }))
        };

        let positions: Vec<Vec3> = bytemuck::cast_slice(&column(Semantic::Positions, 3)?.unwrap_or_default()).to_vec();
        let count = positions.len();
        let indices = match (&draco, primitive.indices()) {
            (Some((mesh, _)), _) => mesh.faces().iter().flatten().map(|point| point.0).collect(),
            (None, Some(accessor)) => self.views.indices(&accessor)?,
            (None, None) => (0..count as u32).collect(),
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= count) {
            fail!("the index {index} names no point; there are {count}");
        }
        let mode = if draco.is_some() { Mode::Triangles } else { primitive.mode() };
        let mut mesh = Mesh::new(positions, Faces::uniform(3, triangles(indices, mode)));

        let uvs = (0..names::MAX_UV_SETS).map(|set| (names::uv(set), Semantic::TexCoords(set as u32), 2));
        let colors = (0..names::MAX_COLOR_SETS).map(|set| (names::color(set), Semantic::Colors(set as u32), 4));
        let frame =
            [(names::NORMAL.to_owned(), Semantic::Normals, 3), (names::TANGENT.to_owned(), Semantic::Tangents, 4)];
        for (name, semantic, width) in uvs.chain(colors).chain(frame) {
            let Some(mut data) = column(semantic.clone(), width)? else { continue };
            if data.len() != count * width {
                fail!("{name} has {} values for {count} points", data.len() / width);
            }
            self.add_targets(&mut data, width, &semantic, targets, pose.weights)?;
            mesh.set(name, Attribute { domain: Domain::Point, values: Values::Floats { width, data: data.into() } });
        }
        if pose.weights.iter().any(|&weight| weight != 0.0) {
            let mut positions = mesh.positions.to_vec();
            self.add_targets(bytemuck::cast_slice_mut(&mut positions), 3, &Semantic::Positions, targets, pose.weights)?;
            let turns_normals = targets.as_array().into_iter().flatten().any(|target| target.get("NORMAL").is_some());
            mesh =
                if turns_normals { Mesh { positions: positions.into(), ..mesh } } else { reshaped(&mesh, positions) };
        }
        for (target, shape) in pose.shapes.clone().enumerate() {
            let [offsets, normals] =
                [Semantic::Positions, Semantic::Normals].map(|of| self.target(targets, target, &of, count));
            let vectors = |numbers: Option<Vec<f32>>| {
                Some(bytemuck::try_cast_slice(&numbers?).ok().filter(|all: &&[Vec3]| all.len() == count)?.to_vec())
            };
            set_shape(&mut mesh, shape, [vectors(offsets?), vectors(normals?)]);
        }
        if let Some(skin) = &pose.skin {
            let mut sets = Vec::new();
            while let Some(ids) = column(Semantic::Joints(sets.len() as u32), 4)?
                && let Some(weights) = column(Semantic::Weights(sets.len() as u32), 4)?
            {
                sets.push((ids, weights));
            }
            if !sets.is_empty() {
                mesh = skin.applied(mesh, &sets)?;
            }
        }
        if mesh.attribute(names::NORMAL).is_none() {
            shade_flat(&mut mesh);
        }
        Ok(mesh)
    }

    /// Adds each morph target's offsets of one attribute, which has `width` numbers a point.
    fn add_targets(
        &self,
        data: &mut [f32],
        width: usize,
        of: &Semantic,
        targets: &Json,
        weights: &[f32],
    ) -> Result<()> {
        for (index, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight != 0.0) {
            let count = data.len() / width;
            let Some(offsets) = self.target(targets, index, of, count)? else { continue };
            for (element, offset) in data.chunks_mut(width).zip(offsets.chunks((offsets.len() / count.max(1)).max(1))) {
                element.iter_mut().zip(offset).for_each(|(number, offset)| *number += weight * offset);
            }
        }
        Ok(())
    }

    /// What one morph target adds to an attribute of `count` points.
    fn target(&self, targets: &Json, index: usize, of: &Semantic, count: usize) -> Result<Option<Vec<f32>>> {
        let Some(accessor) = self.file.accessor(&targets[index][of.to_string()]) else { return Ok(None) };
        if accessor.count() != count {
            fail!("morph target {index} has {} values for {count} points", accessor.count());
        }
        self.views.floats(&accessor).map(Some)
    }

    fn decode_draco(&self, extension: &Json) -> Result<draco_core::Mesh> {
        let bytes = self.views.get(extension["bufferView"].as_u64().unwrap_or(u64::MAX) as usize)?;
        let mut mesh = draco_core::Mesh::new();
        let decoded = draco_core::MeshDecoder::new().decode(&mut draco_core::DecoderBuffer::new(bytes), &mut mesh);
        decoded.map_err(|error| Error::from_cause(error).at("its Draco data is damaged"))?;
        Ok(mesh)
    }
}

impl Skin {
    /// Takes each set's joints and weights, four to a point. A point with no weight follows the first joint.
    fn applied(&self, mut mesh: Mesh, sets: &[(Vec<f32>, Vec<f32>)]) -> Result<Mesh> {
        let points = 0..mesh.positions.len();
        let pulls = |point: usize| {
            let all = sets.iter().flat_map(move |(ids, weights)| ids.iter().zip(weights).skip(4 * point).take(4));
            all.filter(|(_, weight)| **weight != 0.0).map(|(&id, &weight)| (id as usize, weight))
        };
        if let Some(bones) = &self.bones {
            if let Some((joint, _)) = points.clone().flat_map(pulls).find(|(joint, _)| *joint >= bones.len()) {
                fail!("its weights name joint {joint}, which is missing: the skin has {}", bones.len());
            }
            let unweighted = Influence::of_bone(bones.first().copied().unwrap_or_default());
            let influence = |point| Influence::strongest(pulls(point).map(|(joint, weight)| (bones[joint], weight)));
            set_influences(
                &mut mesh,
                &Vec::from_iter(points.clone().map(|point| influence(point).unwrap_or(unweighted))),
            );
        }
        let matrix = |joint: usize| self.matrices.get(joint).copied().unwrap_or_default();
        let transform =
            |point| blended(pulls(point).map(|(joint, weight)| (matrix(joint), weight))).unwrap_or(matrix(0));
        Ok(skinned(&mesh, &Vec::from_iter(points.map(transform))))
    }
}

/// What glTF asks for where a mesh has no normals. Its tangents then mean nothing.
fn shade_flat(mesh: &mut Mesh) {
    let normals = (0..mesh.faces.len()).flat_map(|face| [mesh.face_vector(face).normalize_or(Vec3::Y); 3]);
    mesh.set(names::NORMAL, Attribute::floats(Domain::Corner, normals.collect()));
    mesh.attributes.remove(names::TANGENT);
}

fn triangles(mut indices: Vec<u32>, mode: Mode) -> Vec<u32> {
    let runs = indices.windows(3);
    match mode {
        // A strip joins its runs with triangles that repeat a point.
        Mode::TriangleStrip => runs
            .enumerate()
            .map(|(k, run)| if k % 2 == 0 { [run[0], run[1], run[2]] } else { [run[0], run[2], run[1]] })
            .filter(|[a, b, c]| a != b && b != c && a != c)
            .flatten()
            .collect(),
        Mode::TriangleFan => runs.flat_map(|run| [indices[0], run[1], run[2]]).collect(),
        _ => {
            indices.truncate(indices.len() / 3 * 3);
            indices
        }
    }
}
