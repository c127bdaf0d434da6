//! Writes a GLB with one mesh, no compression and no transforms but a rig's: a primitive for each material.

use std::borrow::Cow;

use glam::Vec3;
use kiln_graph::value::mesh::{Attribute, Domain, Vertices, names};
use kiln_graph::value::{Json, Mesh, unit_to_byte};
use kiln_graph::{Result, fail, memory};
use serde_json::json;

use super::write_materials::write_materials;
use super::write_nodes::{Object, write_objects};
use crate::geometry::parts::entry_of;

const FLOAT: u32 = 5126;
const BYTE: u32 = 5121;
const SHORT: u32 = 5123;
const INT: u32 = 5125;
const KINDS: [&str; 4] = ["SCALAR", "VEC2", "VEC3", "VEC4"];
const FOR_VERTICES: u32 = 34_962;
const FOR_INDICES: u32 = 34_963;
/// What working out normals takes for each corner, and what sorting the corners into vertices does.
const BYTES_A_NORMAL: usize = 40;
const BYTES_A_CORNER: usize = 36;

/// The document's lists, and its binary chunk.
#[derive(Default)]
pub struct Glb {
    pub root: Json,
    binary: Vec<u8>,
}

impl Glb {
    /// Adds an item to one of the document's lists, and gives its index.
    pub fn push(&mut self, list: &str, item: Json) -> usize {
        match &mut self.root[list] {
            Json::Array(items) => {
                items.push(item);
                items.len() - 1
            }
            missing => {
                *missing = json!([item]);
                0
            }
        }
    }

    /// Makes room for more data and for the header, since growing would copy it all.
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        memory::reserve(&mut self.binary, bytes + (1 << 16))
    }

    pub fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        let mut view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        target.into_iter().for_each(|target| view["target"] = target.into());
        self.binary.extend_from_slice(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn accessor(&mut self, bytes: &[u8], component: u32, width: usize, count: usize) -> usize {
        let are_indices = width == 1 && component != FLOAT;
        let view = self.view(bytes, Some(if are_indices { FOR_INDICES } else { FOR_VERTICES }));
        let kind = KINDS[width - 1];
        let mut accessor = json!({"bufferView": view, "componentType": component, "count": count, "type": kind});
        if component == BYTE {
            accessor["normalized"] = true.into();
        }
        self.push("accessors", accessor)
    }

    pub fn vectors(&mut self, vectors: &[Vec3]) -> usize {
        self.accessor(bytemuck::cast_slice(vectors), FLOAT, 3, vectors.len())
    }

    pub fn joints(&mut self, joints: &[[u16; 4]]) -> usize {
        self.accessor(bytemuck::cast_slice(joints), SHORT, 4, joints.len())
    }

    pub fn weights(&mut self, weights: &[[f32; 4]]) -> usize {
        self.accessor(bytemuck::cast_slice(weights), FLOAT, 4, weights.len())
    }

    /// Vectors with their bounds.
    pub fn positions(&mut self, positions: &[Vec3]) -> usize {
        let accessor = self.vectors(positions);
        for (key, pick) in [("min", Vec3::min as fn(Vec3, Vec3) -> Vec3), ("max", Vec3::max)] {
            self.root["accessors"][accessor][key] =
                json!(positions.iter().copied().reduce(pick).unwrap_or_default().to_array());
        }
        accessor
    }

    /// An animation's values or a skin's matrices, each of `width` numbers.
    pub fn keys(&mut self, numbers: &[f32], width: usize) -> usize {
        let view = self.view(bytemuck::cast_slice(numbers), None);
        let count = numbers.len() / width;
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": FLOAT, "count": count, "type": KINDS.get(width - 1).unwrap_or(&"MAT4")}),
        )
    }

    /// An animation's rising times, with their bounds.
    pub fn times(&mut self, times: &[f32]) -> usize {
        let accessor = self.keys(times, 1);
        self.root["accessors"][accessor]["min"] = json!([times.first()]);
        self.root["accessors"][accessor]["max"] = json!([times.last()]);
        accessor
    }

    pub fn finish(mut self) -> Result<Vec<u8>> {
        if !self.binary.is_empty() {
            self.root["buffers"] = json!([{"byteLength": self.binary.len()}]);
        }
        let mut text = self.root.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let binary_header = if self.binary.is_empty() {
            Vec::new()
        } else {
            [(self.binary.len() as u32).to_le_bytes(), *b"BIN\0"].concat()
        };
        let Ok(length) = u32::try_from(20 + text.len() + binary_header.len() + self.binary.len()) else {
            fail!("a GLB cannot hold more than 4 GiB")
        };
        let header =
            [*b"glTF", 2u32.to_le_bytes(), length.to_le_bytes(), (text.len() as u32).to_le_bytes(), *b"JSON"].concat();
        let front = [header, text, binary_header].concat();
        memory::reserve(&mut self.binary, front.len())?;
        self.binary.splice(0..0, front);
        Ok(self.binary)
    }
}

#[derive(Default)]
pub(super) struct Animation {
    samplers: Vec<Json>,
    channels: Vec<Json>,
}

impl Animation {
    pub fn is_empty(&self) -> bool {
        self.channels.is_empty()
    }

    pub fn add_channel(&mut self, node: usize, path: &str, sampler: Json) {
        self.channels.push(json!({"sampler": self.samplers.len(), "target": {"node": node, "path": path}}));
        self.samplers.push(sampler);
    }

    pub fn finish(self, glb: &mut Glb, name: &str) {
        glb.push("animations", json!({"name": name, "samplers": self.samplers, "channels": self.channels}));
    }
}

/// Each glTF attribute, with its width and the mesh's attribute for it. Sets must have no gaps, so those are zeros.
fn columns(mesh: &Mesh) -> Vec<(String, usize, Option<&Attribute>)> {
    let find = |name: &str, width: usize| {
        mesh.attribute(name).filter(|found| found.width() == width && found.as_ids().is_none())
    };
    let textures = mesh.materials.iter().flat_map(|material| material.textures());
    let present = (0..names::MAX_UV_SETS).filter(|&set| find(&names::uv(set), 2).is_some());
    let last_set = present.chain(textures.map(|texture| texture.uv_set)).max().unwrap_or(0).min(names::MAX_UV_SETS - 1);
    let uvs = (0..=last_set).map(|set| (format!("TEXCOORD_{set}"), 2, find(&names::uv(set), 2)));
    // Part ids come first, where engines read them.
    let colors = [names::PART_COLOR.to_owned()].into_iter().chain((0..names::MAX_COLOR_SETS).map(names::color));
    let colors = colors
        .filter_map(|name| find(&name, 4))
        .enumerate()
        .map(|(set, colors)| (format!("COLOR_{set}"), 4, Some(colors)));
    let frame = [("NORMAL", names::NORMAL, 3), ("TANGENT", names::TANGENT, 4)].into_iter();
    frame
        .filter_map(|(semantic, name, width)| Some((semantic.to_owned(), width, Some(find(name, width)?))))
        .chain(uvs)
        .chain(colors)
        .collect()
}

pub fn write_glb(mesh: &Mesh) -> Result<Vec<u8>> {
    if mesh.rig.is_some() {
        return write_objects(&[Object::named("Mesh", mesh.clone())]);
    }
    assemble(mesh)?.0.finish()
}

/// A document with one empty node.
pub(super) fn new_document() -> Glb {
    let root = json!({"asset": {"version": "2.0", "generator": "Kiln"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{}]});
    Glb { root, binary: Vec::new() }
}

/// The document, and the vertices of its primitives.
pub(super) fn assemble(mesh: &Mesh) -> Result<(Glb, Vertices)> {
    let mut glb = new_document();
    let (mut primitives, vertices) = add_primitives(&mut glb, mesh)?;
    let used: Vec<_> = vertices.batches.iter().filter_map(|batch| mesh.materials.get(batch.material)).collect();
    write_materials(&mut glb, &used)?;
    for (index, primitive) in primitives.iter_mut().take(used.len()).enumerate() {
        primitive["material"] = index.into();
    }
    if !primitives.is_empty() {
        glb.root["nodes"][0]["mesh"] = glb.push("meshes", json!({"primitives": primitives})).into();
    }
    Ok((glb, vertices))
}

/// Adds a mesh's data, and gives a primitive for each batch of its vertices, as yet with no material.
pub(super) fn add_primitives(glb: &mut Glb, mesh: &Mesh) -> Result<(Vec<Json>, Vertices)> {
    if mesh.attribute(names::NORMAL).is_none() {
        memory::check(mesh.faces.corners.len(), BYTES_A_NORMAL)?;
    }
    let mesh = mesh.with_normals();
    let columns = columns(&mesh);
    let attributes = Vec::from_iter(columns.iter().filter_map(|(.., attribute)| *attribute));
    // At worst each corner becomes a vertex, with a copy of the values that set it apart.
    let splitting = attributes.iter().filter(|attribute| attribute.domain != Domain::Point);
    memory::check(
        mesh.faces.corners.len(),
        BYTES_A_CORNER + splitting.map(|column| 4 * column.width()).sum::<usize>(),
    )?;
    let vertices = Vertices::new(&mesh, &attributes);
    let words = 3 * vertices.triangles.len()
        + (3 + columns.iter().map(|(_, width, _)| width).sum::<usize>()) * vertices.points.len();
    // The positions, the indices and one column lie beside the document on their way into it.
    memory::check(words + 15 * vertices.points.len() + 3 * vertices.triangles.len(), 4)?;
    glb.reserve(4 * words)?;
    let mut primitives: Vec<Json> = vec![json!({"attributes": {}}); vertices.batches.len()];

    let positions = vertices.positions(&mesh);
    for (batch, primitive) in vertices.batches.iter().zip(&mut primitives) {
        primitive["attributes"]["POSITION"] = glb.positions(&positions[batch.vertices.clone()]).into();

        let indices = vertices.triangles[batch.triangles.clone()]
            .as_flattened()
            .iter()
            .map(|index| index - batch.vertices.start as u32);
        let (component, bytes): (_, Vec<u8>) = match batch.vertices.len() < usize::from(u16::MAX) {
            true => (SHORT, indices.flat_map(|index| (index as u16).to_le_bytes()).collect()),
            false => (INT, indices.flat_map(u32::to_le_bytes).collect()),
        };
        primitive["indices"] = glb.accessor(&bytes, component, 1, 3 * batch.triangles.len()).into();
    }
    let mut add = |semantic: &str, width: usize, floats: &[f32]| {
        let (component, bytes) = encode(semantic, floats);
        let size = bytes.len() / positions.len().max(1);
        for (batch, primitive) in vertices.batches.iter().zip(&mut primitives) {
            let of_batch = &bytes[batch.vertices.start * size..batch.vertices.end * size];
            primitive["attributes"][semantic] = glb.accessor(of_batch, component, width, batch.vertices.len()).into();
        }
    };
    for (semantic, width, attribute) in columns {
        let values = attribute.and_then(|attribute| vertices.gather(attribute));
        let words = values
            .as_ref()
            .map_or_else(|| Cow::Owned(vec![0; width * positions.len()]), |values| values.words().into());
        add(&semantic, width, bytemuck::cast_slice(&words));
    }
    // Blender rounds colours to sRGB bytes as it imports them, which changes ids, but it keeps a custom attribute.
    if let Some(colors) = mesh.attribute(names::PART_COLOR).and_then(|colors| vertices.gather(colors))
        && let Some(colors) = colors.as_floats::<[f32; 4]>()
    {
        add("_PART", 1, &colors.iter().map(|&color| entry_of(color.into()).cast_signed() as f32).collect::<Vec<_>>());
    }

    Ok((primitives, vertices))
}

/// Brings values within what glTF allows. Colours that are whole bytes, as ids are, are stored as bytes.
fn encode<'a>(semantic: &str, floats: &'a [f32]) -> (u32, Cow<'a, [u8]>) {
    let owned = |floats: Vec<f32>| (FLOAT, bytemuck::cast_slice(&floats).to_vec().into());
    match semantic {
        "TANGENT" => {
            let unit = |t: &[f32]| {
                let side = if t[3] < 0.0 { -1.0 } else { 1.0 };
                Vec3::from_slice(t).normalize_or(Vec3::X).extend(side).to_array()
            };
            owned(floats.chunks(4).flat_map(unit).collect())
        }
        _ if !semantic.starts_with("COLOR") => (FLOAT, bytemuck::cast_slice(floats).into()),
        _ if floats.iter().all(|&value| f32::from(unit_to_byte(value)) / 255.0 == value) => {
            (BYTE, floats.iter().map(|&v| unit_to_byte(v)).collect())
        }
        _ => owned(floats.iter().map(|value| value.clamp(0.0, 1.0)).collect()),
    }
}
