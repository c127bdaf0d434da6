use glam::{Vec2, Vec3Swizzles, Vec4, Vec4Swizzles};
use kiln_graph::Result;
use kiln_graph::eval::Context;
use kiln_graph::node::{Category, Input, NodeType};
use kiln_graph::value::mesh::Domain;
use kiln_graph::value::{Mesh, Type, Value};

use crate::geometry::column::{self, moved_to};
use crate::images::texels::sample_tiled;
use crate::inputs::{name_input, result_input};

const PLACES: &[(&str, &str)] = &[("uv", "UVs"), ("above", "From above"), ("attribute", "An attribute")];
const DOMAINS: &[(&str, &str)] = &[("points", "Points"), ("faces", "Faces"), ("corners", "Corners")];
const CHANNELS: &[(&str, &str)] =
    &[("red", "Red or grey"), ("green", "Green"), ("blue", "Blue"), ("alpha", "Alpha"), ("all", "All")];

pub fn node() -> NodeType {
    NodeType::new(
        "attribute.from_image",
        "Image to Attribute",
        Category::Attribute,
        "Samples an image at each point or face of a mesh.",
    )
    .input(Input::wire("mesh", "Mesh", Type::Mesh).help("The mesh."))
    .input(Input::wire("image", "Image", Type::Image).help("The image. Colour is read as linear light."))
    .input(Input::choice("place", "Place by", PLACES).help(
        "From above lays it over the mesh's bounds. An attribute of one number reads a Colour Ramp from left to right.",
    ))
    .input(
        name_input("attribute", "Attribute", "value")
            .when("place", &["attribute"])
            .help("One or two numbers from 0 to 1, that say where to read."),
    )
    .input(Input::choice("channel", "Channel", CHANNELS).help("One number, or all four for a colour."))
    .input(Input::choice("on", "On", DOMAINS).help("Corners keep the two sides of a UV seam apart."))
    .input(result_input("value"))
    .output("mesh", "Mesh", Type::Mesh, "The mesh, with the samples.", run)
}

fn run(cx: &mut Context) -> Result<Value> {
    let (mut mesh, image, place) = (Mesh::clone(&*cx.mesh("mesh")?), cx.image("image")?, cx.option("place")?);
    let (domain, channel) = ([Domain::Point, Domain::Face, Domain::Corner][cx.option("on")?], cx.option("channel")?);
    let source = match place {
        0 => "uv0".to_owned(),
        1 => column::POSITION.to_owned(),
        _ => cx.text("attribute")?,
    };
    let places = column::read(&mesh, &source)?;
    // A point on a UV seam has two places, so it is the samples that are averaged.
    let places = if domain == Domain::Face { moved_to(&mesh, &places, domain) } else { places };
    let [min, max] = mesh.bounds().filter(|_| place == 1).unwrap_or_default();
    let samples = column::build(&mesh, places.domain, if channel == 4 { 4 } else { 1 }, |element| {
        let at = places.get(element);
        let uv = match places.width() {
            _ if place == 1 => (at.xz() - min.xz()) / (max - min).xz().max(Vec2::splat(1e-9)),
            1 => Vec2::new(at.x, 0.5),
            _ => image.udim.to_image(at.xy()),
        };
        let is_beyond = place == 0 && (uv - 0.5).abs().max_element() > 0.501;
        let texel = if is_beyond { sample_tiled(&image, uv) } else { image.sample(uv.clamp(Vec2::ZERO, Vec2::ONE)) };
        if channel == 4 { texel } else { Vec4::splat(texel[channel]) }
    });
    let (samples, name) = (moved_to(&mesh, &samples, domain), cx.text("result")?);
    cx.note(name.clone());
    column::write(&mut mesh, &name, samples)?;
    Ok(mesh.into())
}
