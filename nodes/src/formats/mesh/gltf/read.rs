use std::collections::hash_map::{Entry, HashMap};
use std::path::Path;
use std::sync::Arc;

use glam::{DMat4, Mat4, Quat, Vec3};
use gltf::json::validation::Validate;
use gltf::mesh::Mode;
use gltf::{Accessor, Document, Semantic};
use kiln_graph::eval::files::{Sources, decode_text};
use kiln_graph::value::mesh::{Attribute, Domain, Faces, Values, names};
use kiln_graph::value::{Material, Mesh};
use kiln_graph::{Error, Result, fail};

use super::data::{Views, normalized};
use super::materials;
use crate::formats::mesh::Scene;
use crate::geometry::join::join;
use crate::geometry::placing::map_attribute;

const DRACO: &str = "KHR_draco_mesh_compression";

struct Reader<'a> {
    document: &'a Document,
    views: Views,
    materials: Vec<Arc<Material>>,
}

pub fn read(sources: &mut dyn Sources, path: &Path, bytes: &[u8]) -> Result<Mesh> {
    let (document, blob) = parse(bytes)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let views = Views::load(sources, folder, &document, blob)?;
    let reader = Reader { materials: materials::read(sources, folder, &document, &views), document: &document, views };
    if document.meshes().flat_map(|mesh| mesh.primitives()).any(|primitive| !has_faces(&primitive)) {
        sources.warn("points and lines are left out".into());
    }

    let placed = placed_nodes(&document)?;
    let mut scene = Scene::default();
    let mut shared: HashMap<usize, Mesh> = HashMap::new();
    for (node, transform) in document.nodes().filter_map(|node| Some((node.clone(), placed[node.index()]?))) {
        let Some(source) = node.mesh() else { continue };
        let name = node
            .name()
            .filter(|name| !name.is_empty())
            .or(source.name())
            .map_or_else(|| format!("node_{}", node.index()), str::to_owned);
        let mut place = || {
            if let Some(skin) = node.skin() {
                return scene.place(
                    &name,
                    &reader.mesh(&source, Some(&reader.joints(&skin, &placed)?))?,
                    DMat4::IDENTITY,
                );
            }
            let mesh = match shared.entry(source.index()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(slot) => slot.insert(reader.mesh(&source, None)?),
            };
            reader
                .instances(&node)?
                .into_iter()
                .try_for_each(|instance| scene.place(&name, mesh, transform * instance.as_dmat4()))
        };
        place().map_err(|error| error.at(format_args!("object \"{name}\"")))?;
    }
    if document.nodes().len() == 0 {
        document.meshes().try_for_each(|mesh| {
            scene.place(mesh.name().unwrap_or("mesh"), &reader.mesh(&mesh, None)?, DMat4::IDENTITY)
        })?;
    }
    scene.joined()
}

fn parse(bytes: &[u8]) -> Result<(Document, Option<Vec<u8>>)> {
    let (text, blob) = match bytes {
        [b'g', b'l', b'T', b'F', _, _, _, _, a, b, c, d, ..] => {
            let length = u32::from_le_bytes([*a, *b, *c, *d]) as usize;
            if length < 20 || length > bytes.len() {
                fail!("the GLB is cut off: its header says {length} bytes, and it has {}", bytes.len());
            }
            let glb =
                gltf::Glb::from_slice(bytes).map_err(|error| Error::from_cause(error).at("not a readable GLB"))?;
            (glb.json, glb.bin.map(Into::into))
        }
        _ => (bytes.into(), None),
    };
    let root: gltf::json::Root = serde_json::from_str(decode_text(&text).trim_end_matches('\0'))
        .map_err(|error| Error::from_cause(error).at("not readable as glTF"))?;
    // The crate's own check looks these up before it has checked them.
    if root
        .meshes
        .iter()
        .flat_map(|mesh| &mesh.primitives)
        .flat_map(|p| p.attributes.values())
        .any(|index| index.value() >= root.accessors.len())
    {
        fail!("a mesh names an accessor that the file does not have");
    }
    let mut fault = None;
    root.validate(&root, gltf::json::Path::new, &mut |path, error| {
        let path = path().to_string();
        // Only what Kiln reads must be right. Compressed accessors have no view, and custom attributes no known name.
        let is_unread = ["animations", "cameras", "extensions"].iter().any(|part| path.starts_with(part));
        let is_harmless = error != gltf::json::validation::Error::IndexOutOfBounds
            && (path.contains(".attributes")
                || path.starts_with("accessors") && path.ends_with(".bufferView")
                || path.ends_with(".source")
                || path.ends_with(".target"));
        fault = fault.take().or((!is_unread && !is_harmless).then(|| format!("{path}: {error}")));
    });
    match fault {
        Some(fault) => Err(fault.into()),
        None => Ok((Document::from_json_without_validation(root), blob)),
    }
}

/// Each node's transform to the world, if it is in the scene.
fn placed_nodes(document: &Document) -> Result<Vec<Option<DMat4>>> {
    let children: std::collections::HashSet<usize> =
        document.nodes().flat_map(|node| node.children()).map(|child| child.index()).collect();
    let roots: Vec<gltf::Node> = match document.default_scene().or(document.scenes().next()) {
        Some(scene) => scene.nodes().collect(),
        None => document.nodes().filter(|node| !children.contains(&node.index())).collect(),
    };
    let mut placed = vec![None; document.nodes().len()];
    let mut waiting: Vec<_> = roots.into_iter().map(|node| (node, DMat4::IDENTITY)).collect();
    while let Some((node, parent)) = waiting.pop() {
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        if placed[node.index()].replace(transform).is_some() {
            fail!("node {} is in the scene twice, or is its own ancestor", node.index());
        }
        waiting.extend(node.children().map(|child| (child, transform)));
    }
    Ok(placed)
}

fn has_faces(primitive: &gltf::Primitive) -> bool {
    matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)
        && primitive.get(&Semantic::Positions).is_some()
}

impl Reader<'_> {
    /// A node's own place, or each of those that `EXT_mesh_gpu_instancing` lists.
    fn instances(&self, node: &gltf::Node) -> Result<Vec<Mat4>> {
        let Some(extension) = node.extension_value("EXT_mesh_gpu_instancing") else { return Ok(vec![Mat4::IDENTITY]) };
        let list = |name: &str| {
            let accessor =
                extension["attributes"][name].as_u64().and_then(|index| self.document.accessors().nth(index as usize));
            accessor.map_or(Ok(Vec::new()), |accessor| self.views.floats(&accessor))
        };
        let (moves, turns, scales) = (list("TRANSLATION")?, list("ROTATION")?, list("SCALE")?);
        let instance = |index: usize| {
            let vector = |all: &[f32], default| all.as_chunks().0.get(index).map_or(default, |&v| Vec3::from_array(v));
            let turn = turns.as_chunks().0.get(index).map_or(Quat::IDENTITY, |&q| Quat::from_array(q));
            Mat4::from_scale_rotation_translation(vector(&scales, Vec3::ONE), turn, vector(&moves, Vec3::ZERO))
        };
        Ok((0..(moves.len().max(scales.len()) / 3).max(turns.len() / 4)).map(instance).collect())
    }

    fn joints(&self, skin: &gltf::Skin, placed: &[Option<DMat4>]) -> Result<Vec<Mat4>> {
        let binds = skin.inverse_bind_matrices().map_or(Ok(Vec::new()), |accessor| self.views.floats(&accessor))?;
        let binds = binds.as_chunks().0.iter().map(Mat4::from_cols_array).chain(std::iter::repeat(Mat4::IDENTITY));
        Ok(skin
            .joints()
            .zip(binds)
            .map(|(joint, bind)| placed[joint.index()].unwrap_or_default().as_mat4() * bind)
            .collect())
    }

    fn mesh(&self, mesh: &gltf::Mesh, joints: Option<&[Mat4]>) -> Result<Mesh> {
        let pieces: Vec<Mesh> = mesh
            .primitives()
            .filter(has_faces)
            .map(|primitive| self.primitive(&primitive, joints))
            .collect::<Result<_>>()?;
        join(&pieces.iter().collect::<Vec<_>>())
    }

    fn primitive(&self, primitive: &gltf::Primitive, joints: Option<&[Mat4]>) -> Result<Mesh> {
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
        let mut mesh = Mesh::new(
            positions,
            Faces::uniform(3, triangles(indices, if draco.is_some() { Mode::Triangles } else { primitive.mode() })),
        );
        mesh.materials.extend(primitive.material().index().map(|index| self.materials[index].clone()));

        let uvs = (0..names::MAX_UV_SETS).map(|set| (names::uv(set), Semantic::TexCoords(set as u32), 2));
        let colors = (0..names::MAX_COLOR_SETS).map(|set| (names::color(set), Semantic::Colors(set as u32), 4));
        let frame =
            [(names::NORMAL.to_owned(), Semantic::Normals, 3), (names::TANGENT.to_owned(), Semantic::Tangents, 4)];
        for (name, semantic, width) in uvs.chain(colors).chain(frame) {
            match column(semantic, width)? {
                Some(data) if data.len() != count * width => {
                    fail!("{name} has {} values for {count} points", data.len() / width)
                }
                Some(data) => mesh.set(
                    name,
                    Attribute { domain: Domain::Point, values: Values::Floats { width, data: data.into() } },
                ),
                None => {}
            }
        }
        if let (Some(joints), Some(ids), Some(weights)) =
            (joints, column(Semantic::Joints(0), 4)?, column(Semantic::Weights(0), 4)?)
        {
            let blend = |point: usize| -> Mat4 {
                let pulls = ids.iter().zip(&weights).skip(4 * point).take(4);
                pulls.map(|(&joint, &weight)| *joints.get(joint as usize).unwrap_or(&Mat4::IDENTITY) * weight).sum()
            };
            mesh.positions = mesh
                .positions
                .iter()
                .enumerate()
                .map(|(point, &at)| (blend(point) * at.extend(1.0)).truncate())
                .collect();
            map_attribute(&mut mesh, names::NORMAL, |point, normal: Vec3| glam::Mat3::from_mat4(blend(point)) * normal);
            mesh.attributes.remove(names::TANGENT);
        }
        Ok(mesh)
    }

    fn decode_draco(&self, extension: &kiln_graph::value::Json) -> Result<draco_core::Mesh> {
        let bytes = self.views.get(extension["bufferView"].as_u64().unwrap_or(u64::MAX) as usize)?;
        let mut mesh = draco_core::Mesh::new();
        let decoded = draco_core::MeshDecoder::new().decode(&mut draco_core::DecoderBuffer::new(bytes), &mut mesh);
        decoded.map_err(|error| Error::from_cause(error).at("its Draco data is damaged"))?;
        Ok(mesh)
    }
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
