use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::mesh::{Domain, names};
use kiln_graph::value::{Footprint, Image, Json, Mesh, Role, Stored, Type, Value};
use kiln_graph::{Result, fail, memory};

use super::effect::{Displace, DisplaceEffect, DisplaceSpace, add_displace, largest_texel};
use crate::choice::choice;
use crate::geometry::rebuild::{as_vertices, triangulated};
use crate::layers;

choice! {
    enum Space {
        Object("object", "Object"),
        Tangent("tangent", "Tangent"),
    }
}

pub fn node() -> NodeType {
    let help = "Moves a flat mesh's points by a baked map, in the vertex shader. It stays right on a mesh that has been moved, turned or scaled.";
    let set = |id, label, default| Input::whole(id, label, default, 0..=7);
    NodeType::new("subdivision.displace", "Displace", Category::Subdivision, help)
        .input(Input::wire("mesh", "Flat", Type::Mesh).help("The flat mesh."))
        .input(
            Input::wire("map", "Displacement", Type::Image)
                .help("Float vectors in metres, packed 8- or 16-bit vectors, or grey heights."),
        )
        .input(
            Input::wire("normals", "Object normals", Type::Image)
                .optional()
                .help("Shades the displaced surface. Without it, the triangles do."),
        )
        .input(
            Input::wire("info", "Info", Type::Data)
                .optional()
                .help("From Subdivide-Bake. It stands in for the four settings after Blend."),
        )
        .input(
            Input::number("blend", "Blend", 1.0, -10.0..=10.0)
                .slider(0.0..=1.0)
                .live()
                .help("0 is flat, and 1 is smooth."),
        )
        .input(Input::choice("space", "Space", Space::OPTIONS).help("What the map's vectors are measured in."))
        .input(
            Input::number("max_displacement", "Packed scale", 1.0, 0.0..=1e6)
                .slider(0.0..=1.0)
                .unit("m")
                .help("The largest displacement, for a map that is not float."),
        )
        .input(set("displacement_uv", "Map's UV set", 1).help("The UV set that reads the displacement."))
        .input(set("normal_uv", "Normals' UV set", 0).help("The UV set that reads the normals."))
        .output("mesh", "Mesh", Type::Mesh, "The mesh, displaced on the GPU.", run)
}

/// The mesh with all that the shader reads on its points.
fn on_points(cx: &mut Context) -> Result<Mesh> {
    let mesh = layers::still_input(cx, "mesh")?.with_normals();
    memory::check(mesh.faces.corners.len(), 60)?;
    let is_ready = mesh.attributes.values().all(|attribute| attribute.domain != Domain::Corner);
    Ok(if is_ready { mesh } else { as_vertices(&triangulated(&mesh)) })
}

struct LargestTexel(f32);

impl Stored for LargestTexel {
    fn measure(&self, _: &mut Footprint) {}
}

fn largest(cx: &mut Context) -> Result<LargestTexel> {
    Ok(LargestTexel(largest_texel(&cx.image("map")?)))
}

fn run(cx: &mut Context) -> Result<Value> {
    let mut mesh = Mesh::clone(&*cx.shared(on_points)?);
    let map = Image { role: Role::Data, ..cx.image("map")? };
    let info = if let Some(Value::Data(info)) = cx.values("info")?.pop() { Json::clone(&info) } else { Json::Null };
    let mut setting = |id: &str| info[id].as_f64().map_or_else(|| cx.number(id), Ok);
    let packed_scale = setting("max_displacement")? as f32;
    let uv_set = setting("displacement_uv")? as usize;
    let normal_uv_set = setting("normal_uv")? as usize;
    let chosen_space = match info["space"].as_str() {
        Some(id) => Space::from_id(id).unwrap_or(Space::Object),
        None => Space::read(cx, "space")?,
    };
    let space = match chosen_space {
        _ if map.channels == 1 => DisplaceSpace::Normal,
        Space::Tangent if mesh.attribute(names::TANGENT).is_none() => {
            fail!("the mesh has no tangents to displace along")
        }
        Space::Tangent => DisplaceSpace::Tangent,
        Space::Object => DisplaceSpace::Object,
    };
    let normal_map = cx.optional_image("normals")?.map(|image| Image { role: Role::Data, ..image });
    for set in [Some(uv_set), normal_map.as_ref().map(|_| normal_uv_set)].into_iter().flatten() {
        if mesh.attribute(&names::uv(set)).is_none_or(|uvs| uvs.domain != Domain::Point) {
            fail!("the mesh has no UV set {set} to read the map with");
        }
    }
    // A packed RGB map holds flat minus smooth, so it is negated. A grey map holds heights. In both, mid-grey is zero.
    let toward = if space == DisplaceSpace::Normal { packed_scale } else { -packed_scale };
    let (scale, bias) = if map.is_float() { (1.0, 0.0) } else { (2.0 * toward, -toward) };
    let blend = cx.live("blend")?;
    let effect = DisplaceEffect {
        record: Displace { map, uv_set, scale, bias, space, blend: blend.now.x, normal_map, normal_uv_set },
        blend: blend.field,
        placement: mesh.placement,
        largest_texel: cx.shared(largest)?.0,
        applied: None,
    };
    add_displace(&mut mesh, effect)?;
    Ok(mesh.into())
}
