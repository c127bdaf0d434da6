//! A prim's shape.

use glam::{Vec3, Vec4Swizzles};
use kiln_graph::value::Mesh;
use kiln_graph::value::mesh::{Attribute, Boundary, Domain, Faces, SubdivisionRules, Values, names};
use kiln_graph::{Result, fail};
use openusd::usd::Prim;

use super::materials::Materials;
use super::rig::RigReader;
use super::skeleton;
use super::values::{kind_of, metadata, numbers, owner_of, strings, texts};
use crate::formats::mesh::{flip_v, set_holes, set_sharpness};
use crate::geometry::rebuild::flipped;

const READ_SHAPES: [&str; 9] =
    ["Mesh", "Cube", "Sphere", "Cylinder", "Cylinder_1", "Cone", "Capsule", "Capsule_1", "Plane"];
const OTHER_SHAPES: [&str; 7] =
    ["BasisCurves", "HermiteCurves", "NurbsCurves", "NurbsPatch", "Points", "TetMesh", "Volume"];

pub fn is_a_shape(kind: &str) -> bool {
    READ_SHAPES.contains(&kind) || OTHER_SHAPES.contains(&kind)
}

/// `None` for a kind of shape that Kiln does not read.
pub fn read(prim: &Prim, materials: &mut Materials, rig: Option<&mut RigReader>) -> Result<Option<Mesh>> {
    let kind = kind_of(prim);
    if kind == "Mesh" {
        return polygons(prim, materials, rig).map(Some);
    }
    let Some(mut mesh) = super::solids::read(prim) else {
        materials.warn(format!("{kind} prims are left out"));
        return Ok(None);
    };
    materials.assign(prim, &mut mesh, &[])?;
    posed(prim, mesh, materials, rig).map(Some)
}

fn posed(prim: &Prim, mut mesh: Mesh, materials: &mut Materials, rig: Option<&mut RigReader>) -> Result<Mesh> {
    if let Some(rig) = rig {
        rig.bind(prim, &mut mesh)?;
    }
    Ok(skeleton::posed(prim, mesh, materials))
}

/// A list of indices that must each be below `count`.
pub fn indices(prim: &Prim, name: &str, count: usize) -> Result<Vec<u32>> {
    let all = numbers(prim, name);
    match all.iter().find(|index| !(0.0..count as f64).contains(index)) {
        Some(index) => fail!("{name} holds {index}, but there are only {count}"),
        None => Ok(all.into_iter().map(|index| index as u32).collect()),
    }
}

fn polygons(prim: &Prim, materials: &mut Materials, rig: Option<&mut RigReader>) -> Result<Mesh> {
    let positions: Vec<Vec3> =
        numbers(prim, "points").as_chunks().0.iter().map(|&at| glam::DVec3::from_array(at).as_vec3()).collect();
    let corners = indices(prim, "faceVertexIndices", positions.len())?;
    let sizes = indices(prim, "faceVertexCounts", corners.len() + 1)?;
    if sizes.iter().map(|&size| size as usize).sum::<usize>() != corners.len() {
        fail!("faceVertexCounts do not add up to the {} faceVertexIndices", corners.len());
    }
    // Faces with too few corners stay until the attributes, which count them, have been read.
    let mut mesh = Mesh::new(positions, Faces::from_sizes(&sizes, corners));
    let uv_names = primvars(prim, &mut mesh, materials);
    subdivision_tags(prim, &mut mesh)?;

    materials.assign(prim, &mut mesh, &uv_names)?;
    let mesh = posed(prim, mesh, materials, rig)?;
    let mesh = crate::geometry::rebuild::keep_faces(&mesh, |face| sizes[face] >= 3);
    Ok(if texts(prim, "orientation") == ["leftHanded"] { flipped(&mesh) } else { mesh })
}

/// Reads normals and UV sets. Gives the names of the UV sets, in order.
fn primvars(prim: &Prim, mesh: &mut Mesh, materials: &mut Materials) -> Vec<String> {
    let normals = primvar(prim, "primvars:normals", 3, mesh).or_else(|| primvar(prim, "normals", 3, mesh));
    mesh.attributes.extend(normals.map(|normals| (names::NORMAL.to_owned(), normals)));
    let mut sets = Vec::new();
    for name in prim.property_names().unwrap_or_default() {
        let Some(own_name) = name.as_str().strip_prefix("primvars:") else { continue };
        let Some(width) = uv_width(prim, name.as_str()) else { continue };
        match primvar(prim, name.as_str(), width, mesh) {
            Some(uvs) => sets.push((own_name.to_owned(), uvs)),
            None if numbers(prim, name.as_str()).is_empty() => {}
            None => materials
                .warn(format!("the UVs {own_name} of {} do not fit it, and are left out", prim.path().as_str())),
        }
    }
    sets.sort_by_key(|(name, _)| (name != "st", name.clone()));
    sets.truncate(names::MAX_UV_SETS);
    for (set, (_, uvs)) in sets.iter().enumerate() {
        let flipped = (0..mesh.count(uvs.domain)).map(|element| flip_v(uvs.get(element).xy()));
        mesh.set(names::uv(set), Attribute::floats(uvs.domain, Vec::from_iter(flipped)));
    }
    sets.into_iter().map(|(name, _)| name).collect()
}

/// `None` for a primvar that holds no UVs. Houdini writes them with a third number.
fn uv_width(prim: &Prim, name: &str) -> Option<usize> {
    match prim.attribute(name).type_name().ok()??.as_str() {
        kind if kind.starts_with("texCoord2") || kind == "float2[]" => Some(2),
        kind if kind.starts_with("texCoord3") => Some(3),
        "float3[]" if matches!(name, "primvars:st" | "primvars:uv") => Some(3),
        _ => None,
    }
}

/// `None` if it is absent, or does not fit the mesh.
pub fn primvar(prim: &Prim, name: &str, width: usize, mesh: &Mesh) -> Option<Attribute> {
    let prim = &if name.starts_with("primvars:") { owner_of(prim, name)? } else { prim.clone() };
    let (values, order) = (numbers(prim, name), numbers(prim, &format!("{name}:indices")));
    let count = if order.is_empty() { values.len() / width } else { order.len() };
    let declared = metadata(&prim.attribute(name), "interpolation").map(strings).unwrap_or_default();
    let domain = match declared.first().map(String::as_str) {
        _ if count == 1 => Domain::Face,
        Some("faceVarying") => Domain::Corner,
        Some("uniform") => Domain::Face,
        Some(_) => Domain::Point,
        None => {
            [Domain::Point, Domain::Corner, Domain::Face].into_iter().find(|&domain| mesh.count(domain) == count)?
        }
    };
    if count != 1 && count != mesh.count(domain) {
        return None;
    }
    let mut data = Vec::with_capacity(mesh.count(domain) * width);
    for element in (0..mesh.count(domain)).map(|element| element.min(count - 1)) {
        let first = order.get(element).map_or(element, |&index| index as usize) * width;
        data.extend(values.get(first..first + width)?.iter().map(|&value| value as f32));
    }
    Some(Attribute { domain, values: Values::Floats { width, data: data.into() } })
}

fn subdivision_tags(prim: &Prim, mesh: &mut Mesh) -> Result<()> {
    let count = mesh.positions.len();
    let (points, sharpness) = (indices(prim, "creaseIndices", count)?, numbers(prim, "creaseSharpnesses"));
    let lengths = indices(prim, "creaseLengths", points.len() + 1)?;
    // A crease is a chain of points, with one sharpness for the chain or one for each of its edges.
    let (mut rest, mut creases) = (&points[..], Vec::new());
    for (chain, &length) in lengths.iter().enumerate() {
        let Some(linked) = rest.split_off(..length as usize) else {
            fail!("creaseLengths add up to more than the creaseIndices")
        };
        for edge in linked.windows(2) {
            let slot = if sharpness.len() == lengths.len() { chain } else { creases.len() };
            creases.push(([edge[0], edge[1]], sharpness.get(slot).map_or(0.0, |&value| value as f32)));
        }
    }
    let corners = indices(prim, "cornerIndices", count)?
        .into_iter()
        .zip(numbers(prim, "cornerSharpnesses").into_iter().map(|value| value as f32));
    set_sharpness(mesh, creases, corners);

    let holes = indices(prim, "holeIndices", mesh.faces.len())?;
    if !holes.is_empty() {
        set_holes(mesh, holes.into_iter().map(|face| face as usize));
    }
    let boundary = match texts(prim, "interpolateBoundary").first().map(String::as_str) {
        Some("none") => Boundary::None,
        Some("edgeOnly") => Boundary::Edges,
        _ => Boundary::EdgesAndCorners,
    };
    mesh.rules = SubdivisionRules {
        boundary,
        chaikin: false,
        smooth_triangles: texts(prim, "triangleSubdivisionRule") == ["smooth"],
    };
    Ok(())
}
